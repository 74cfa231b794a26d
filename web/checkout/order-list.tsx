import type { JSX } from 'preact';
import { dateTime, money } from '../shared/format';
import { messages } from '../shared/language';
import { StatusBadge } from '../shared/orders';
import { link } from '../shared/route';
import { jwt, type Order } from './api';
import { List } from './loading';
import { KindTile } from './pictures';
import { ProductName } from './products';

const t = messages({
  en: {
    title: 'My orders',
    empty: 'You have no orders yet.',
    guest: 'You are a guest, so your orders can be found in this browser only, and only while it keeps its cookies.',
  },
  zh: {
    title: '我的订单',
    empty: '还没有订单。',
    guest: '您以游客身份购买，订单只能在当前浏览器中查看，清除 Cookie 后将无法找回。',
  },
});

export function OrderLine({ order }: { order: Order }): JSX.Element {
  return (
    <>
      <KindTile kind={order.kind} />
      <div class="grow">
        {order.items.map(({ sku, quantity }) => (
          <p key={sku}>
            <strong>
              <ProductName sku={sku} />
            </strong>{' '}
            ×&nbsp;{quantity}
          </p>
        ))}
        <p class="muted small">{dateTime(order.created_at)}</p>
      </div>
      <div class="number">
        <p>
          <strong>{money(order.amount, order.currency)}</strong>
        </p>
        <StatusBadge status={order.status} />
      </div>
    </>
  );
}

export function OrderList(): JSX.Element {
  return (
    <section class="stack narrow">
      <h1>{t.title}</h1>
      <List<Order> route="orders" empty={t.empty}>
        {(order) => (
          <a key={order.order_no} class="card line" href={link(['orders', order.order_no])}>
            <OrderLine order={order} />
          </a>
        )}
      </List>
      {!jwt && <p class="muted small">{t.guest}</p>}
    </section>
  );
}

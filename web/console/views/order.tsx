import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { money } from '../../shared/format';
import { messages } from '../../shared/language';
import { kindNames, StatusBadge } from '../../shared/orders';
import { CopyButton, Notice } from '../../shared/widgets';
import { path } from '../kit/api';
import { Loaded, useLoad } from '../kit/loading';
import { Card, Facts, Ref, Time, View, words } from '../kit/parts';
import type { OrderInFull } from '../kit/types';
import { OrderActions, ReplaceKey } from './order-actions';
import { Timeline } from './timeline';

const t = messages({
  en: {
    orders: 'Orders',
    details: 'Details',
    items: 'Items',
    discount: 'Discount',
    total: 'Total',
    refunded: 'Refunded or on its way',
    provider: 'Provider',
    placed: 'Placed',
    paid: 'Paid',
    payBy: 'Pay by',
    requestNo: 'Idempotency key',
    metadata: 'Metadata',
    keys: 'Card keys',
    show: 'Show keys',
    hide: 'Hide keys',
    failures: {
      reported: 'This order could not be fulfilled, so its money is returned.',
      declined: 'The provider declined this booking, so its money is returned.',
      not_accepted: 'No provider accepted this booking in time, so its money is returned.',
    },
  },
  zh: {
    orders: '订单',
    details: '订单信息',
    items: '商品',
    discount: '优惠',
    total: '合计',
    refunded: '已退款及退款中',
    provider: '服务者',
    placed: '下单时间',
    paid: '支付时间',
    payBy: '支付期限',
    requestNo: '幂等键',
    metadata: '附加数据',
    keys: '卡密',
    show: '显示卡密',
    hide: '隐藏卡密',
    failures: {
      reported: '此订单无法履约，款项将退回。',
      declined: '服务者已拒单，款项将退回。',
      not_accepted: '超时无人接单，款项将退回。',
    },
  },
});

type Props = { order: OrderInFull };

function Items({ order }: Props): JSX.Element {
  const line = (name: JSX.Element | string, amount: number, key: string): JSX.Element => (
    <li key={key} class={key === 'total' ? 'total' : ''}>
      <span class="words">{name}</span>
      <span class="number">{money(amount, order.currency)}</span>
    </li>
  );
  const returned = order.paid_at ? order.amount - order.left_to_refund : 0;
  return (
    <Card title={t.items}>
      <ul class="lines">
        {order.items.map(({ sku, quantity, unit_price }) =>
          line(
            <>
              <Ref to="products" id={sku} /> × {quantity}
            </>,
            quantity * unit_price,
            `sku ${sku}`,
          ),
        )}
        {order.coupon && line(`${t.discount} · ${order.coupon}`, -order.discount, 'discount')}
        {line(t.total, order.amount, 'total')}
        {returned > 0 && line(t.refunded, -returned, 'refunded')}
      </ul>
    </Card>
  );
}

// Hidden at first, since an operator's screen is often shared or photographed.
function Keys({ order }: Props): JSX.Element {
  const [isShown, setShown] = useState(false);
  const toggle = (
    <button type="button" class="button small" onClick={() => setShown(!isShown)}>
      {isShown ? t.hide : t.show}
    </button>
  );
  return (
    <Card title={t.keys} tools={toggle}>
      <ul class="lines">
        {order.keys.map((key) => (
          <li key={key}>
            <code>{isShown ? key : '••••••••••••'}</code>
            <span class="row tight">
              <CopyButton text={key} />
              <ReplaceKey order={order} cardKey={key} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Details({ order }: Props): JSX.Element {
  return (
    <Card title={t.details}>
      <Facts
        of={[
          [words.status, <StatusBadge key="" status={order.status} />],
          [words.kind, kindNames[order.kind]],
          [words.buyer, <Ref key="" to="buyers" id={order.user_id} />],
          [t.provider, order.provider_id && <Ref to="providers" id={order.provider_id} />],
          [t.placed, <Time key="" at={order.created_at} />],
          [t.paid, order.paid_at && <Time at={order.paid_at} />],
          [t.payBy, order.status === 'pending' && <Time at={order.pay_by} />],
          [t.requestNo, <code key="">{order.request_no}</code>],
          [t.metadata, order.metadata && <pre>{JSON.stringify(order.metadata, null, 2)}</pre>],
        ]}
      />
    </Card>
  );
}

export function OrderView({ id }: { id: string }): JSX.Element {
  const load = useLoad<OrderInFull>(path`v1/orders/${id}`, { polls: true });
  return (
    <View title={id} up={[t.orders, 'orders']} tools={load.body && <OrderActions order={load.body} />}>
      <Loaded load={load}>
        {(order) => (
          <>
            {order.failure && <Notice tone="warn">{t.failures[order.failure]}</Notice>}
            <div class="halves">
              <div class="stack">
                <Details order={order} />
                <Items order={order} />
                {order.keys.length > 0 && <Keys order={order} />}
              </div>
              <Timeline order={order} />
            </div>
          </>
        )}
      </Loaded>
    </View>
  );
}

// One order: it waits for the payment, and then shows what was bought.
import { Fragment, type JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { dateTime, money } from '../shared/format';
import { messages } from '../shared/language';
import type { Status } from '../shared/orders';
import { link } from '../shared/route';
import { CopyButton, download, Notice, type Tone } from '../shared/widgets';
import { jwt, type OrderInFull, problemIn, readOrder } from './api';
import { Totals } from './confirm';
import { type Loaded, Pending, Trouble, useLoad } from './loading';
import { Pay } from './pay';
import { type Shape, Tile } from './pictures';
import { ProductName } from './products';
import { Steps } from './steps';

type Ending = Exclude<Status, 'pending'> | 'booked' | 'delivered' | 'failed';

const t = messages({
  en: {
    endings: {
      paid: ['Payment received', 'The shop is preparing your order.'],
      booked: ['Payment received', 'Waiting for a provider to accept. If nobody does, you are refunded.'],
      accepted: ['Booking accepted', 'Your provider has taken the booking.'],
      delivered: ['Here are your card keys', 'Thank you for your purchase.'],
      completed: ['Order completed', 'Thank you for your purchase.'],
      failed: ['This order cannot be fulfilled', 'Your payment is being refunded.'],
      cancelled: ['Order cancelled', 'You can order again at any time.'],
      expired: ['Order expired', 'It was not paid in time. A late payment is honoured or refunded.'],
      refunded: ['Order refunded', 'The money has been sent back.'],
    } satisfies Record<Ending, [string, string]>,
    keys: 'Card keys',
    copyAll: 'Copy all',
    download: 'Download',
    saveKeys: 'Save them now: as a guest, you can find them again in this browser only.',
    details: 'Order details',
    number: 'Order number',
    placed: 'Placed',
    provider: 'Provider',
    note: 'Note',
    refund: { pending: 'Refund on its way', succeeded: 'Refunded', failed: 'Refund failed: contact the shop' },
    missing: 'Order not found',
    missingWhy: 'An order opens only for the account, or the guest’s browser, that placed it.',
    shop: 'Back to the shop',
  },
  zh: {
    endings: {
      paid: ['支付成功', '商家正在为您备货。'],
      booked: ['支付成功', '正在等待接单，无人接单将自动退款。'],
      accepted: ['已接单', '服务者已接受您的预约。'],
      delivered: ['卡密已发放', '感谢您的购买。'],
      completed: ['订单已完成', '感谢您的购买。'],
      failed: ['订单无法完成', '正在为您退款。'],
      cancelled: ['订单已取消', '您可以随时重新下单。'],
      expired: ['订单已过期', '未在时限内支付。迟到的付款会照常发货或自动退款。'],
      refunded: ['订单已退款', '款项已退回。'],
    },
    keys: '卡密',
    copyAll: '全部复制',
    download: '下载',
    saveKeys: '请及时保存：游客订单只能在当前浏览器中找回。',
    details: '订单详情',
    number: '订单号',
    placed: '下单时间',
    provider: '服务者',
    note: '备注',
    refund: { pending: '退款处理中', succeeded: '已退款', failed: '退款失败，请联系商家' },
    missing: '找不到这个订单',
    missingWhy: '订单只能由下单的账号，或游客下单时所用的浏览器查看。',
    shop: '返回商店',
  },
});

const LOOKS: Record<Ending, [Shape, Tone]> = {
  paid: ['done', 'good'],
  booked: ['clock', 'info'],
  accepted: ['done', 'good'],
  delivered: ['done', 'good'],
  completed: ['done', 'good'],
  failed: ['back', 'warn'],
  cancelled: ['cross', 'plain'],
  expired: ['clock', 'plain'],
  refunded: ['back', 'plain'],
};

const QUICK_POLL_MS = 1500;
const SLOW_POLL_MS = 6000;
// An order may hold 100,000. The rest are in the copy and the download.
const MOST_KEYS_SHOWN = 50;

function endingOf({ status, kind, keys, failure }: OrderInFull): Ending | undefined {
  if (status === 'pending') return undefined;
  if (failure && status !== 'refunded') return 'failed';
  if (status === 'completed' && keys.length > 0) return 'delivered';
  return status === 'paid' && kind === 'service' ? 'booked' : status;
}

/** Reads the order again for as long as it may change by itself, and at once when the buyer comes back to the tab. */
function useWatching({ data, error, reload }: Loaded<OrderInFull>): void {
  useEffect(() => {
    if (!data) return undefined;
    const isAtRest =
      ['completed', 'cancelled', 'refunded'].includes(data.status) &&
      data.refunds.every(({ status }) => status !== 'pending');
    const look = (): void => void (document.hidden || reload());
    const pause = data.status === 'pending' ? QUICK_POLL_MS : SLOW_POLL_MS;
    const timer = isAtRest || problemIn(error)?.code === 'unauthorized' ? undefined : setTimeout(look, pause);
    document.addEventListener('visibilitychange', look);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', look);
    };
  }, [data, error]);
}

export function Headline(props: { look: [Shape, Tone]; title: string; children: string }): JSX.Element {
  return (
    <div class="stack tight centred headline" aria-live="polite">
      <Tile shape={props.look[0]} tone={props.look[1]} />
      <h1>{props.title}</h1>
      <p class="muted">{props.children}</p>
    </div>
  );
}

function Keys({ order: { keys, order_no } }: { order: OrderInFull }): JSX.Element {
  const save = (): void => download(`${order_no}.txt`, new Blob([`${keys.join('\n')}\n`], { type: 'text/plain' }));
  return (
    <div class="stack ruled">
      <div class="row spread">
        <h2>
          {t.keys} <span class="muted">×&nbsp;{keys.length}</span>
        </h2>
        <div class="row tight">
          {keys.length > 1 && <CopyButton text={keys.join('\n')} label={t.copyAll} />}
          <button type="button" class="button small" onClick={save}>
            {t.download}
          </button>
        </div>
      </div>
      <ul class="stack tight keys">
        {keys.slice(0, MOST_KEYS_SHOWN).map((key) => (
          <li key={key} class="line inset">
            <code class="grow" translate={false}>
              {key}
            </code>
            <CopyButton text={key} />
          </li>
        ))}
        {keys.length > MOST_KEYS_SHOWN && <li class="muted centred">… +{keys.length - MOST_KEYS_SHOWN}</li>}
      </ul>
      {!jwt && <Notice tone="warn">{t.saveKeys}</Notice>}
    </div>
  );
}

function Details({ order }: { order: OrderInFull }): JSX.Element {
  const { currency } = order;
  const note = order.metadata?.note;
  return (
    <div class="card stack">
      <h2>{t.details}</h2>
      {order.items.map(({ sku, quantity, unit_price }) => (
        <p key={sku} class="line">
          <span class="grow">
            <ProductName sku={sku} /> <span class="muted">×&nbsp;{quantity}</span>
          </span>
          <span class="number">{money(unit_price * quantity, currency)}</span>
        </p>
      ))}
      <Totals subtotal={order.amount + order.discount} discount={order.discount} currency={currency} />
      <dl class="facts ruled details small">
        <dt>{t.number}</dt>
        <dd>
          <code>{order.order_no}</code>
        </dd>
        <dt>{t.placed}</dt>
        <dd>{dateTime(order.created_at)}</dd>
        {order.provider_id && (
          <>
            <dt>{t.provider}</dt>
            <dd>{order.provider_id}</dd>
          </>
        )}
        {typeof note === 'string' && (
          <>
            <dt>{t.note}</dt>
            <dd>{note}</dd>
          </>
        )}
        {order.refunds.map(({ refund_no, amount, status }) => (
          <Fragment key={refund_no}>
            <dt>{t.refund[status]}</dt>
            <dd>{money(amount, currency)}</dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
}

export function OrderPage({ orderNo, query }: { orderNo: string; query: URLSearchParams }): JSX.Element {
  const loaded = useLoad(() => readOrder(orderNo));
  useWatching(loaded);
  const { data: order, error } = loaded;
  const toShop = (
    <a class="button" href={link([])}>
      {t.shop}
    </a>
  );
  if (problemIn(error)?.code === 'not_found') {
    return (
      <section class="card stack narrow">
        <Headline look={['lock', 'plain']} title={t.missing}>
          {t.missingWhy}
        </Headline>
        {toShop}
      </section>
    );
  }
  if (!order) return <Pending loaded={loaded} />;
  const ending = endingOf(order);
  return (
    <section class="stack narrow">
      {ending !== 'cancelled' && ending !== 'expired' && <Steps at={ending ? 'result' : 'pay'} />}
      {error !== undefined && <Trouble problem={problemIn(error)} />}
      {ending ? (
        <div class="card stack">
          <Headline look={LOOKS[ending]} title={t.endings[ending][0]}>
            {t.endings[ending][1]}
          </Headline>
          {order.keys.length > 0 && <Keys order={order} />}
        </div>
      ) : (
        <Pay order={order} mayBePaid={query.has('paid')} onChange={loaded.reload} />
      )}
      <Details order={order} />
      {ending && toShop}
    </section>
  );
}

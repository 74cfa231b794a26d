import type { JSX } from 'preact';
import { money } from '../../shared/format';
import { messages } from '../../shared/language';
import { StatusBadge, statusNames } from '../../shared/orders';
import { link, type Route } from '../../shared/route';
import { Notice } from '../../shared/widgets';
import { submitting } from '../kit/actions';
import { withQuery } from '../kit/api';
import { Loaded, useLoad } from '../kit/loading';
import { Aside, Card, Ref, reportedMoney, Tabs, Time, View, words } from '../kit/parts';
import { Store, useStore } from '../kit/store';
import { type Column, PagedTable, Table } from '../kit/table';
import type { Order, Payment } from '../kit/types';

const t = messages({
  en: {
    title: 'Orders',
    search: 'Search',
    clear: 'Clear',
    label: 'Search orders',
    hint: 'Order number, buyer, transaction id, card key or idempotency key',
    items: 'Items',
    none: 'No orders here yet.',
    noMatch: 'Nothing matches. The whole text must be equal, not only a part of it.',
    hasMore: "There are more matches than these. A buyer's page lists all of their orders.",
    stray: (amount: string, channel: string) =>
      `${channel} reported a payment of ${amount} with this transaction id, for no order of this shop.`,
    toCases: 'See the money to settle',
    matchedBy: {
      order_no: 'Found by order number',
      refund_no: 'Found by refund number',
      attempt_no: "Found by the channel's order number",
      transaction_id: 'Found by transaction id',
      card_key: 'Found by card key',
      request_no: 'Found by idempotency key',
      user_id: 'Found by buyer',
    },
  },
  zh: {
    title: '订单',
    search: '搜索',
    clear: '清除',
    label: '搜索订单',
    hint: '订单号、买家、支付流水号、卡密或幂等键',
    items: '商品',
    none: '暂无订单。',
    noMatch: '没有匹配的订单。请输入完整内容，不支持模糊搜索。',
    hasMore: '匹配结果不止这些。买家的全部订单可在买家页面查看。',
    stray: (amount, channel) => `${channel} 通知过这笔 ${amount} 的支付，但它不属于本店的任何订单。`,
    toCases: '查看待处理款项',
    matchedBy: {
      order_no: '匹配订单号',
      refund_no: '匹配退款单号',
      attempt_no: '匹配商户订单号',
      transaction_id: '匹配支付流水号',
      card_key: '匹配卡密',
      request_no: '匹配幂等键',
      user_id: '匹配买家',
    },
  },
});

type Match = Order & { matched_by?: keyof typeof t.matchedBy };
type Matches = { data: Match[]; stray_payments: Payment[]; has_more: boolean };

const COLUMNS: Column<Match>[] = [
  [
    words.order,
    (order) => (
      <>
        <Ref to="orders" id={order.order_no} />
        <Aside>{order.matched_by && t.matchedBy[order.matched_by]}</Aside>
      </>
    ),
  ],
  [words.buyer, (order) => <Ref to="buyers" id={order.user_id} />],
  [
    t.items,
    ({ items }) =>
      items
        .slice(0, 3)
        .map(({ sku, quantity }) => `${sku} × ${quantity}`)
        .join(', ') + (items.length > 3 ? '…' : ''),
  ],
  [words.amount, (order) => money(order.amount, order.currency), 'number'],
  [words.status, (order) => <StatusBadge status={order.status} />],
  [words.time, (order) => <Time at={order.created_at} />],
];

export function OrderList({ filter }: { filter: Record<string, string> }): JSX.Element {
  const columns = COLUMNS.filter(([heading]) => !filter.user_id || heading !== words.buyer);
  return (
    <PagedTable
      url={withQuery('v1/orders', filter)}
      columns={columns}
      empty={t.none}
      keyOf={(order) => order.order_no}
    />
  );
}

function Results({ text }: { text: string }): JSX.Element {
  return (
    <Loaded load={useLoad<Matches>('admin/v1/orders/search', { query: { text } })}>
      {({ data, stray_payments, has_more }) => (
        <>
          {stray_payments.map(({ amount, currency, channel, created_at }) => (
            <Notice key={created_at} tone="warn">
              {t.stray(reportedMoney(amount, currency), channel)} <a href={link(['cases'])}>{t.toCases}</a>
            </Notice>
          ))}
          <Table rows={data} columns={COLUMNS} empty={t.noMatch} />
          <Aside>{has_more && t.hasMore}</Aside>
        </>
      )}
    </Loaded>
  );
}

// In memory, so that Back returns to the results. Never in the address, since it may be a card key.
const searched = new Store('');

export function Orders({ query }: Route): JSX.Element {
  const text = useStore(searched);
  const status = query.get('status') ?? '';
  return (
    <View title={t.title}>
      <form
        class="row search"
        aria-label={t.label}
        onSubmit={submitting((values) => searched.set(values.text('text') ?? ''))}
      >
        <input
          key={text}
          name="text"
          type="search"
          defaultValue={text}
          aria-label={t.hint}
          placeholder={t.hint}
          autocomplete="off"
        />
        <button type="submit" class="button primary">
          {t.search}
        </button>
        {text && (
          <button type="button" class="button" onClick={() => searched.set('')}>
            {t.clear}
          </button>
        )}
      </form>
      <Card>
        {text ? (
          <Results text={text} />
        ) : (
          <>
            <Tabs
              label={words.status}
              names={{ '': words.all, ...statusNames }}
              current={status}
              hrefOf={(value) => link(['orders'], { status: value })}
            />
            <OrderList filter={{ status }} />
          </>
        )}
      </Card>
    </View>
  );
}

import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { Aside, Card, None, Ref, Time, View, wordFor, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import type { Action } from '../kit/types';

const t = messages({
  en: {
    title: 'Activity',
    lead: 'Every change that an operator made, here or through the API.',
    what: 'Change',
    about: 'About',
    who: 'Operator',
    none: 'No changes yet.',
    actions: {
      products: 'Saved a product',
      'products/stock': 'Changed stock',
      'products/withdraw': 'Took a product off sale',
      'products/keys': 'Checked or imported card keys',
      'key-batches/withdraw': 'Withdrew a batch of keys',
      coupons: 'Saved a coupon',
      'coupons/withdraw': 'Withdrew a coupon',
      'orders/refunds': 'Requested a refund',
      'orders/cancel': 'Cancelled the order',
      'orders/complete': 'Completed the order',
      'orders/fail': 'Called the order off',
      'orders/reassign': 'Reassigned the booking',
      'orders/replace-key': 'Replaced a card key',
      'buyers/block': 'Blocked a buyer',
      'buyers/unblock': 'Unblocked a buyer',
      'cases/resolve': 'Settled a case',
      'events/resend': 'Resent an event',
      'events/discard': 'Discarded an event',
      'receivers/resend': 'Resent events',
      'receivers/forget': 'Forgot a receiver',
      'requests/release': 'Released a request',
      'requests/close': 'Closed a request',
    },
  },
  zh: {
    title: '操作记录',
    lead: '管理员在后台或通过 API 所做的每一项更改。',
    what: '操作',
    about: '相关对象',
    who: '操作人',
    none: '暂无操作记录。',
    actions: {
      products: '保存商品',
      'products/stock': '调整库存',
      'products/withdraw': '下架商品',
      'products/keys': '预检或导入卡密',
      'key-batches/withdraw': '撤回卡密批次',
      coupons: '保存优惠券',
      'coupons/withdraw': '停用优惠券',
      'orders/refunds': '发起退款',
      'orders/cancel': '取消订单',
      'orders/complete': '完成订单',
      'orders/fail': '终止订单',
      'orders/reassign': '改派订单',
      'orders/replace-key': '更换卡密',
      'buyers/block': '拉黑买家',
      'buyers/unblock': '解除拉黑',
      'cases/resolve': '处理款项',
      'events/resend': '重发事件',
      'events/discard': '放弃事件',
      'receivers/resend': '批量重发事件',
      'receivers/forget': '移除接收方',
      'requests/release': '放行请求',
      'requests/close': '关闭请求',
    },
  },
});

/** An action is recorded as its method and path, or as a command. A POST has its verb last. */
export function describeAction(action: string): { what: string; subject?: string } {
  const [, kind = '', subject, verb] =
    /^PUT \/admin\/v1\/([\w-]+)\/(.+)$/.exec(action) ??
    /^POST (?:\/admin)?\/v1\/([\w-]+)\/(.+)\/([\w-]+)$/.exec(action) ??
    [];
  const name = verb ? `${kind}/${verb}` : kind;
  const what = wordFor(t.actions, name);
  return what === name ? { what: action } : { what, subject };
}

const COLUMNS: Column<Action>[] = [
  [t.what, ({ action }) => describeAction(action).what],
  [
    t.about,
    ({ action, order_no }) =>
      order_no ? <Ref to="orders" id={order_no} /> : (describeAction(action).subject ?? <None />),
  ],
  [
    t.who,
    ({ actor, address }) => (
      <>
        {actor}
        <Aside>{address}</Aside>
      </>
    ),
  ],
  [words.time, (action) => <Time at={action.created_at} />],
];

export function Activity(): JSX.Element {
  return (
    <View title={t.title} lead={t.lead}>
      <Card>
        <PagedTable url="admin/v1/actions" columns={COLUMNS} empty={t.none} keyOf={({ id }) => id} />
      </Card>
    </View>
  );
}

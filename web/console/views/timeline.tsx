import type { ComponentChildren, JSX } from 'preact';
import { messages } from '../../shared/language';
import type { Tone } from '../../shared/widgets';
import { path } from '../kit/api';
import { Loaded, useLoad } from '../kit/loading';
import { Aside, Card, reportedMoney, State, type States, Time, wordFor } from '../kit/parts';
import type { Action, Alert, DeliveredEvent, Interception, OrderInFull, Payment, Refund } from '../kit/types';
import { describeAction } from './activity';
import { alertNames, describeAlert } from './alerts';
import { Deliveries, Resend } from './events';
import { causeNames, layerNames, reasonNames } from './interceptions';

const t = messages({
  en: {
    title: 'Timeline',
    hasMore: 'Only the first 100 entries of each kind are shown.',
    delivered: 'Card keys delivered',
    notice: (amount: string) => `Payment notice for ${amount}`,
    refund: (amount: string) => `Refund of ${amount}`,
    repeat: (times: number): string => (times > 1 ? `${times} repeats stopped` : 'A repeat stopped'),
    by: (name: string | null) => `${name ?? 'An operator'}: `,
    steps: {
      'order.created': 'Order submitted',
      'order.paid': 'Paid',
      'order.accepted': 'Accepted by a provider',
      'order.declined': 'Declined by the provider',
      'order.reassigned': 'Given to another provider',
      'order.completed': 'Completed',
      'order.cancelled': 'Cancelled',
      'order.expired': 'Expired unpaid',
      'order.failed': 'Called off',
      'order.refunded': 'Refunded in full',
      'order.key_replaced': 'A card key was replaced',
      'refund.requested': 'The merchant is asked to pay the refund out',
      'refund.started': 'The refund goes to the payment channel',
      'refund.succeeded': 'The refund was paid out',
    },
    payments: {
      applied: ['Applied', 'good'],
      refund_due: ['To be returned', 'warn'],
      mismatch: ['Mismatch', 'bad'],
    } as States<Payment['result']>,
    refunds: { pending: ['Pending', 'warn'], succeeded: ['Paid out', 'good'], failed: ['Failed', 'bad'] } as States<
      Refund['status']
    >,
  },
  zh: {
    title: '时间线',
    hasMore: '每类记录只显示最早的 100 条。',
    delivered: '卡密已发货',
    notice: (amount) => `收到 ${amount} 的支付通知`,
    refund: (amount) => `退款 ${amount}`,
    repeat: (times) => `拦截了 ${times} 次重复请求`,
    by: (name) => `${name ?? '管理员'}：`,
    steps: {
      'order.created': '提交订单',
      'order.paid': '支付成功',
      'order.accepted': '服务者已接单',
      'order.declined': '服务者已拒单',
      'order.reassigned': '已改派给其他服务者',
      'order.completed': '订单完成',
      'order.cancelled': '订单取消',
      'order.expired': '超时未支付',
      'order.failed': '订单终止',
      'order.refunded': '已全额退款',
      'order.key_replaced': '已更换卡密',
      'refund.requested': '通知商户退还款项',
      'refund.started': '向支付渠道发起退款',
      'refund.succeeded': '退款已到账',
    },
    payments: { applied: ['已入账', 'good'], refund_due: ['应退回', 'warn'], mismatch: ['不匹配', 'bad'] },
    refunds: { pending: ['退款中', 'warn'], succeeded: ['已退款', 'good'], failed: ['退款失败', 'bad'] },
  },
});

type Entry = { at: string } & (
  | { kind: 'step'; step: { type: string; event: DeliveredEvent | null } }
  | { kind: 'payment'; payment: Payment }
  | { kind: 'refund'; refund: Refund & { currency: string } }
  | { kind: 'repeat'; repeat: Interception }
  | { kind: 'action'; action: Action }
  | { kind: 'alert'; alert: Alert }
);

type Told = { tone: Tone; title: string; state?: [string, Tone]; more?: ComponentChildren };

function tell(entry: Entry, order: OrderInFull): Told {
  switch (entry.kind) {
    case 'step': {
      const { type, event } = entry.step;
      const title = type === 'order.completed' && order.kind === 'keys' ? t.delivered : wordFor(t.steps, type);
      const more = event && event.deliveries.length > 0 && (
        <div class="row tight">
          <Deliveries event={event} />
          <Resend id={event.id} look="small quiet" />
        </div>
      );
      return { tone: 'good', title, more };
    }
    case 'payment': {
      const { amount, currency, channel, transaction_id, result } = entry.payment;
      const more = <Aside>{`${channel} · ${transaction_id}`}</Aside>;
      return { tone: 'info', title: t.notice(reportedMoney(amount, currency)), state: t.payments[result], more };
    }
    case 'refund': {
      const { amount, currency, status, refund_no } = entry.refund;
      const more = <Aside>{refund_no}</Aside>;
      return { tone: 'info', title: t.refund(reportedMoney(amount, currency)), state: t.refunds[status], more };
    }
    case 'repeat': {
      const { count, cause, layer, reason } = entry.repeat;
      const more = <Aside>{[causeNames[cause], layerNames[layer], wordFor(reasonNames, reason)].join(' · ')}</Aside>;
      return { tone: 'warn', title: t.repeat(count), more };
    }
    case 'action':
      return { tone: 'plain', title: t.by(entry.action.actor) + describeAction(entry.action.action).what };
    case 'alert':
      return {
        tone: 'bad',
        title: wordFor(alertNames, entry.alert.kind),
        more: <Aside>{describeAlert(entry.alert.detail)}</Aside>,
      };
  }
}

export function Timeline({ order }: { order: OrderInFull }): JSX.Element {
  const url = path`admin/v1/orders/${order.order_no}/timeline`;
  return (
    <Card title={t.title}>
      <Loaded load={useLoad<{ data: Entry[]; has_more: boolean }>(url, { polls: true })}>
        {({ data, has_more }) => (
          <>
            <ol class="timeline">
              {data.map((entry, index) => {
                const { tone, title, state, more } = tell(entry, order);
                return (
                  <li key={(entry.kind === 'step' && entry.step.event?.id) || index} data-tone={tone}>
                    <div class="row spread tight">
                      <span class="words">
                        <strong>{title}</strong> {state && <State is={state} />}
                      </span>
                      <span class="muted small">
                        <Time at={entry.at} />
                      </span>
                    </div>
                    {more}
                  </li>
                );
              })}
            </ol>
            <Aside>{has_more && t.hasMore}</Aside>
          </>
        )}
      </Loaded>
    </Card>
  );
}

// What both pages know of an order.
import type { JSX } from 'preact';
import { messages } from './language';
import { Badge, type Tone } from './widgets';

export type Kind = 'goods' | 'keys' | 'service';
export type Status = 'pending' | 'paid' | 'accepted' | 'completed' | 'cancelled' | 'expired' | 'refunded';

export const kindNames = messages<Record<Kind, string>>({
  en: { goods: 'Goods', keys: 'Card keys', service: 'Service' },
  zh: { goods: '实物商品', keys: '卡密', service: '预约服务' },
});

export const statusNames = messages<Record<Status, string>>({
  en: {
    pending: 'Unpaid',
    paid: 'Paid',
    accepted: 'Accepted',
    completed: 'Completed',
    cancelled: 'Cancelled',
    expired: 'Expired',
    refunded: 'Refunded',
  },
  zh: {
    pending: '待支付',
    paid: '已支付',
    accepted: '已接单',
    completed: '已完成',
    cancelled: '已取消',
    expired: '已过期',
    refunded: '已退款',
  },
});

const TONES: Record<Status, Tone> = {
  pending: 'warn',
  paid: 'info',
  accepted: 'info',
  completed: 'good',
  cancelled: 'plain',
  expired: 'plain',
  refunded: 'plain',
};

export function StatusBadge({ status }: { status: Status }): JSX.Element {
  return <Badge tone={TONES[status]}>{statusNames[status]}</Badge>;
}

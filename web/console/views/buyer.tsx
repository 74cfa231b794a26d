import type { JSX } from 'preact';
import { dateTime } from '../../shared/format';
import { messages } from '../../shared/language';
import { Notice } from '../../shared/widgets';
import { ActionButton } from '../kit/actions';
import { path, post } from '../kit/api';
import { Field } from '../kit/fields';
import { Loaded, useLoad } from '../kit/loading';
import { Card, View, words } from '../kit/parts';
import { AlertList } from './alerts';
import { InterceptionList } from './interceptions';
import { OrderList } from './orders';

export const buyerWords = messages({
  en: {
    block: 'Block',
    blockLead: 'They can place no new order. Orders that they have can still be paid, delivered and refunded.',
    unblock: 'Unblock',
    unblockLead: 'They can order again at once.',
    blockedSince: (time: string) => `Blocked since ${time}.`,
    orders: 'Orders',
    alerts: 'Alerts',
    repeats: 'Repeats stopped',
  },
  zh: {
    block: '拉黑',
    blockLead: '该买家将无法下单，已有订单仍可支付、发货和退款。',
    unblock: '解除拉黑',
    unblockLead: '该买家将立即恢复下单。',
    blockedSince: (time) => `已于 ${time} 拉黑。`,
    orders: '订单',
    alerts: '告警',
    repeats: '拦截记录',
  },
});
const t = buyerWords;

export type Standing = { user_id: string; blocked: boolean; blocked_at: string | null; note: string | null };

export function BlockButton({ buyer: { user_id, blocked }, look }: { buyer: Standing; look?: string }): JSX.Element {
  const url = path`admin/v1/buyers/${user_id}`;
  const label = blocked ? t.unblock : t.block;
  return (
    <ActionButton
      key={label}
      label={label}
      title={`${label} ${user_id}`}
      look={look}
      isGrave={!blocked}
      submit={(values) => (blocked ? post(`${url}/unblock`) : post(`${url}/block`, { note: values.text('note') }))}
    >
      <p>{blocked ? t.unblockLead : t.blockLead}</p>
      {!blocked && <Field label={words.note} name="note" placeholder={words.optional} maxLength={160} />}
    </ActionButton>
  );
}

export function Buyer({ id }: { id: string }): JSX.Element {
  const load = useLoad<Standing>(path`admin/v1/buyers/${id}`);
  return (
    <View title={id} lead={words.buyer} tools={load.body && <BlockButton buyer={load.body} look="" />}>
      <Loaded load={load}>
        {({ blocked_at, note }) =>
          blocked_at && <Notice tone="warn">{`${t.blockedSince(dateTime(blocked_at))} ${note ?? ''}`}</Notice>
        }
      </Loaded>
      <Card title={t.orders}>
        <OrderList filter={{ user_id: id }} />
      </Card>
      <Card title={t.alerts}>
        <AlertList buyer={id} />
      </Card>
      <Card title={t.repeats}>
        <InterceptionList buyer={id} />
      </Card>
    </View>
  );
}

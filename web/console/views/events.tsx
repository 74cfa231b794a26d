import type { JSX } from 'preact';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { link, type Route } from '../../shared/route';
import { Badge } from '../../shared/widgets';
import { ActionButton } from '../kit/actions';
import { path, post } from '../kit/api';
import { Field, localTime } from '../kit/fields';
import { Loaded, useLoad } from '../kit/loading';
import { Aside, Card, isShop, None, Ref, State, type States, Tabs, Time, View, words } from '../kit/parts';
import { type Column, PagedTable, Table } from '../kit/table';
import type { DeliveredEvent, Delivery, Page, Receiver, ShopEvent } from '../kit/types';

const t = messages({
  en: {
    title: 'Events',
    lead: "What is sent to your webhooks and queues. An order's own events are on its timeline.",
    receivers: 'Receivers',
    receiver: 'Receiver',
    noReceivers: 'No receiver is set up. Add [[events.webhook]] or [events.amqp] to the settings.',
    unsent: 'Unsent',
    lastSent: 'Last sent',
    event: 'Event',
    delivery: 'Delivery',
    none: 'No events here.',
    failingAt: (receiver: string) => `Failing at ${receiver}`,
    tries: 'Tries',
    resend: 'Resend',
    resendLead: 'It is sent again under the same id, so a receiver that has handled it can tell.',
    discard: 'Discard',
    discardLead: 'It is no longer retried. You can still resend it while it is kept.',
    resendSince: 'Resend since…',
    since: 'Send every kept event again from',
    forget: 'Forget',
    forgetLead: 'This receiver has left the settings. Its unsent events are dropped.',
    deliveries: {
      waiting: ['Waiting', 'info'],
      sent: ['Sent', 'good'],
      retrying: ['Retrying', 'warn'],
      discarded: ['Discarded', 'plain'],
    } as States<Delivery['status']>,
    states: { ok: ['Working', 'good'], failing: ['Failing', 'bad'], removed: ['Removed', 'warn'] } as States<
      Receiver['status']
    >,
  },
  zh: {
    title: '事件',
    lead: '发往 Webhook 和消息队列的事件。单个订单的事件请看该订单的时间线。',
    receivers: '接收方',
    receiver: '接收方',
    noReceivers: '尚未配置接收方。请在配置中添加 [[events.webhook]] 或 [events.amqp]。',
    unsent: '未发送',
    lastSent: '最近发送',
    event: '事件',
    delivery: '投递情况',
    none: '暂无事件。',
    failingAt: (receiver) => `${receiver} 投递失败`,
    tries: '尝试次数',
    resend: '重发',
    resendLead: '将以相同的 ID 再次发送，已处理过的接收方可据此去重。',
    discard: '放弃',
    discardLead: '将不再自动重试。保留期内仍可手动重发。',
    resendSince: '批量重发…',
    since: '重发此时间之后保留的全部事件',
    forget: '移除',
    forgetLead: '该接收方已不在配置中，其未发送的事件将被丢弃。',
    deliveries: {
      waiting: ['待发送', 'info'],
      sent: ['已送达', 'good'],
      retrying: ['重试中', 'warn'],
      discarded: ['已放弃', 'plain'],
    },
    states: { ok: ['正常', 'good'], failing: ['故障', 'bad'], removed: ['已移出配置', 'warn'] },
  },
});

export const receiverStates = t.states;

export function Deliveries({ event }: { event: DeliveredEvent }): JSX.Element {
  if (event.deliveries.length === 0) return <None />;
  return (
    <span class="row tight">
      {event.deliveries.map(({ receiver, status }) => (
        <Badge key={receiver} tone={t.deliveries[status][1]}>{`${receiver} · ${t.deliveries[status][0]}`}</Badge>
      ))}
    </span>
  );
}

export function Resend({ id, receiver, look }: { id: string; receiver?: string; look?: string }): JSX.Element {
  return (
    <ActionButton label={t.resend} look={look} submit={() => post(path`admin/v1/events/${id}/resend`, { receiver })}>
      <p>{t.resendLead}</p>
    </ActionButton>
  );
}

function ReceiverButton({ receiver: { name, status } }: { receiver: Receiver }): JSX.Element {
  const url = path`admin/v1/receivers/${name}`;
  return status === 'removed' ? (
    <ActionButton key="forget" label={t.forget} isGrave submit={() => post(`${url}/forget`)}>
      <p>{t.forgetLead}</p>
    </ActionButton>
  ) : (
    <ActionButton
      label={t.resendSince}
      confirm={t.resend}
      submit={(values) => post(`${url}/resend`, { since: values.time('since') })}
    >
      <Field label={t.since} name="since" type="datetime-local" step={1} max={localTime(Date.now())} required />
    </ActionButton>
  );
}

const RECEIVERS: Column<Receiver>[] = [
  [
    t.receiver,
    ({ name, kind, status, last_error }) => (
      <>
        <strong>{name}</strong>
        <Aside>{status === 'failing' ? last_error : kind}</Aside>
      </>
    ),
  ],
  [words.status, ({ status }) => <State is={t.states[status]} />],
  [t.unsent, ({ unsent }) => count(unsent), 'number'],
  [t.lastSent, (receiver) => <Time at={receiver.last_sent_at} />],
  ['', (receiver) => <ReceiverButton receiver={receiver} />],
];

const EVENT: Column<ShopEvent>[] = [
  [
    t.event,
    ({ type, data }) => (
      <>
        <code>{type}</code>
        <Aside>{isShop() && data.order_no && <Ref to="orders" id={data.order_no} />}</Aside>
      </>
    ),
  ],
  [words.time, (event) => <Time at={event.timestamp} />],
];

const KEPT: Column<DeliveredEvent>[] = [
  ...EVENT,
  [t.delivery, (event) => <Deliveries event={event} />],
  ['', (event) => event.deliveries.length > 0 && <Resend id={event.id} />],
];

function Failing({ receiver }: { receiver: string }): JSX.Element {
  const columns: Column<ShopEvent & Delivery>[] = [
    ...EVENT,
    [t.tries, ({ attempts, last_error }) => [attempts, last_error].filter(Boolean).join(' · ')],
    [
      '',
      ({ id }) => (
        <>
          <Resend id={id} receiver={receiver} />
          <ActionButton
            label={t.discard}
            isGrave
            submit={() => post(path`admin/v1/events/${id}/discard`, { receiver })}
          >
            <p>{t.discardLead}</p>
          </ActionButton>
        </>
      ),
    ],
  ];
  return (
    <PagedTable
      url={path`admin/v1/receivers/${receiver}/retries`}
      columns={columns}
      empty={t.none}
      keyOf={({ id }) => id}
    />
  );
}

export function Events({ query }: Route): JSX.Element {
  const load = useLoad<Page<Receiver>>('admin/v1/receivers', { polls: true });
  const failingAt = query.get('failing') ?? '';
  const troubled = load.body?.data.filter(({ name, retrying }) => retrying > 0 || name === failingAt) ?? [];
  const names = Object.fromEntries([['', words.all], ...troubled.map(({ name }) => [name, t.failingAt(name)])]);
  return (
    <View title={t.title} lead={isShop() && t.lead}>
      <Card title={t.receivers}>
        <Loaded load={load}>
          {({ data }) => <Table rows={data} columns={RECEIVERS} empty={t.noReceivers} keyOf={({ name }) => name} />}
        </Loaded>
      </Card>
      <Card title={t.title}>
        {troubled.length > 0 && (
          <Tabs
            label={t.delivery}
            names={names}
            current={failingAt}
            hrefOf={(failing) => link(['events'], { failing })}
          />
        )}
        {failingAt ? (
          <Failing receiver={failingAt} />
        ) : (
          <PagedTable url="admin/v1/events" columns={KEPT} empty={t.none} keyOf={({ id }) => id} />
        )}
      </Card>
    </View>
  );
}

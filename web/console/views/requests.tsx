import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { link, type Route } from '../../shared/route';
import { ActionButton } from '../kit/actions';
import { path, post, withQuery } from '../kit/api';
import { Field } from '../kit/fields';
import { Aside, Card, None, State, type States, Tabs, Time, View, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';

const t = messages({
  en: {
    title: 'Requests',
    lead: 'A request that was sent but never answered stays blocked until you look in the backend and say what happened.',
    tabs: { unknown: 'Outcome unknown', in_flight: 'In flight', all: 'All' },
    none: 'No such requests.',
    request: 'Request',
    key: 'Key',
    release: 'It had no effect',
    releaseLead:
      'The next repeat is forwarded to the backend. If the first did take effect, it will then happen twice.',
    close: 'It took effect',
    closeLead: 'It is never forwarded again, and repeats are refused as duplicates.',
    confirm: { release: 'Release it', close: 'Close it' },
    states: {
      in_flight: ['In flight', 'info'],
      unknown: ['Unknown', 'warn'],
      answered: ['Answered', 'good'],
      freed: ['Free to retry', 'plain'],
      released: ['Released', 'plain'],
      closed: ['Closed', 'plain'],
    } as States<Guarded['state']>,
  },
  zh: {
    title: '请求',
    lead: '已发出但没有收到响应的请求会一直被拦住，直到你在后端核实并确认结果。',
    tabs: { unknown: '结果未知', in_flight: '处理中', all: '全部' },
    none: '没有这类请求。',
    request: '请求',
    key: '幂等键',
    release: '没有生效',
    releaseLead: '下一次重试将转发给后端。如果首次请求其实已经生效，就会重复执行。',
    close: '已经生效',
    closeLead: '该请求不会再被转发，重试将按重复请求拒绝。',
    confirm: { release: '放行', close: '关闭' },
    states: {
      in_flight: ['处理中', 'info'],
      unknown: ['结果未知', 'warn'],
      answered: ['已响应', 'good'],
      freed: ['可重试', 'plain'],
      released: ['已放行', 'plain'],
      closed: ['已关闭', 'plain'],
    },
  },
});

type Guarded = Record<'id' | 'method' | 'path' | 'created_at', string> &
  Record<'key' | 'caller' | 'note', string | null> & {
    state: 'in_flight' | 'unknown' | 'answered' | 'freed' | 'released' | 'closed';
    status: number | null;
  };

function Settle({ request, verdict }: { request: Guarded; verdict: 'release' | 'close' }): JSX.Element {
  return (
    <ActionButton
      label={t[verdict]}
      confirm={t.confirm[verdict]}
      isGrave={verdict === 'release'}
      submit={(values) => post(path`admin/v1/requests/${request.id}/${verdict}`, { note: values.text('note') })}
    >
      <code>{`${request.method} ${request.path}`}</code>
      <p>{t[`${verdict}Lead`]}</p>
      <Field label={words.note} name="note" placeholder={words.optional} maxLength={160} />
    </ActionButton>
  );
}

const COLUMNS: Column<Guarded>[] = [
  [
    t.request,
    (request) => (
      <>
        <code>{`${request.method} ${request.path}`}</code>
        <Aside>{request.note}</Aside>
      </>
    ),
  ],
  [
    t.key,
    ({ key, caller }) => (
      <>
        {key ? <code>{key}</code> : <None />}
        <Aside>{caller && `${words.caller} ${caller}`}</Aside>
      </>
    ),
  ],
  [words.status, ({ state, status }) => <State is={[`${t.states[state][0]} ${status ?? ''}`, t.states[state][1]]} />],
  [words.time, (request) => <Time at={request.created_at} />],
  [
    '',
    (request) =>
      request.state === 'unknown' && (
        <>
          <Settle request={request} verdict="close" />
          <Settle request={request} verdict="release" />
        </>
      ),
  ],
];

export function Requests({ query }: Route): JSX.Element {
  const tab = query.get('state') ?? 'unknown';
  return (
    <View title={t.title} lead={t.lead}>
      <Card>
        <Tabs label={words.status} names={t.tabs} current={tab} hrefOf={(state) => link(['requests'], { state })} />
        <PagedTable
          url={withQuery('admin/v1/requests', { state: tab === 'all' ? '' : tab })}
          columns={COLUMNS}
          empty={t.none}
          keyOf={({ id }) => id}
        />
      </Card>
    </View>
  );
}

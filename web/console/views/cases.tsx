import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { link, type Route } from '../../shared/route';
import { ActionButton } from '../kit/actions';
import { path, post } from '../kit/api';
import { Field } from '../kit/fields';
import { Aside, Card, currency, Ref, reportedMoney, Tabs, Time, View, wordFor, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import { alertNames, describeAlert } from './alerts';

const t = messages({
  en: {
    title: 'Money to settle',
    lead: 'Payments and refunds that only a person can decide about.',
    states: { open: 'Open', resolved: 'Settled' },
    none: { open: 'Nothing is waiting. All money is accounted for.', resolved: 'Nothing has been settled yet.' },
    what: 'What happened',
    outcome: 'Outcome',
    byItself: 'Settled by itself',
    noteHint: 'What you checked. It is kept with the case.',
    actions: {
      refund: 'Refund',
      retry: 'Try again',
      mark_paid_out: 'Mark paid out',
      mark_failed: 'Mark failed',
      dismiss: 'Dismiss',
    },
    leads: {
      refund: (amount: string) => `The whole payment of ${amount} goes back to the payer. This cannot be undone.`,
      retry: (amount: string) => `The refund of ${amount} is sent again.`,
      mark_paid_out: (amount: string) => `You confirm that the buyer has received ${amount}. No money is sent.`,
      mark_failed: (amount: string) =>
        `You confirm that ${amount} did not reach the buyer and will not. It can then be refunded anew.`,
      dismiss: (amount: string) => `The case is closed, and nothing is done about the ${amount}.`,
    },
  },
  zh: {
    title: '待处理款项',
    lead: '需要人工判断的收款和退款。',
    states: { open: '待处理', resolved: '已处理' },
    none: { open: '没有待处理的款项。', resolved: '还没有处理过的款项。' },
    what: '情况',
    outcome: '处理结果',
    byItself: '已自动解决',
    noteHint: '写明核实情况，会随记录保存。',
    actions: { refund: '退款', retry: '重试', mark_paid_out: '标记已退', mark_failed: '标记失败', dismiss: '忽略' },
    leads: {
      refund: (amount) => `这笔 ${amount} 的付款将全额退回付款人，此操作不可撤销。`,
      retry: (amount) => `将重新发起 ${amount} 的退款。`,
      mark_paid_out: (amount) => `你确认买家已收到 ${amount}。系统不会再付款。`,
      mark_failed: (amount) => `你确认 ${amount} 没有也不会到达买家。之后可以重新退款。`,
      dismiss: (amount) => `将关闭这条记录，不对这 ${amount} 做任何处理。`,
    },
  },
});

type Way = keyof typeof t.actions;
type Case = {
  id: string;
  kind: string;
  order_no: string | null;
  amount: number;
  currency: string | null;
  detail: string;
  created_at: string;
  actions: Way[];
  action: Way | null;
  note: string | null;
};

const amountOf = (shown: Case): string => reportedMoney(shown.amount, shown.currency ?? currency());

function Resolve({ open, action }: { open: Case; action: Way }): JSX.Element {
  const movesMoney = action === 'refund' || action === 'retry';
  return (
    <ActionButton
      label={t.actions[action]}
      isGrave={movesMoney}
      submit={(values) => post(path`admin/v1/cases/${open.id}/resolve`, { action, note: values.text('note') })}
    >
      <p>{t.leads[action](amountOf(open))}</p>
      <Aside>{describeAlert(open.detail)}</Aside>
      <Field
        label={words.note}
        hint={movesMoney ? words.optional : t.noteHint}
        name="note"
        required={!movesMoney}
        maxLength={300}
      />
    </ActionButton>
  );
}

const COLUMNS: Column<Case>[] = [
  [
    t.what,
    ({ kind, detail }) => (
      <>
        <strong>{wordFor(alertNames, kind)}</strong>
        <Aside>{describeAlert(detail)}</Aside>
      </>
    ),
    'wide',
  ],
  [
    words.order,
    ({ order_no, created_at }) => (
      <>
        <Ref to="orders" id={order_no} />
        <Aside>
          <Time at={created_at} />
        </Aside>
      </>
    ),
  ],
  [words.amount, amountOf, 'number'],
];

const LAST_COLUMN: Record<'open' | 'resolved', Column<Case>> = {
  open: ['', (open) => open.actions.map((action) => <Resolve key={action} open={open} action={action} />)],
  resolved: [
    t.outcome,
    ({ action, note }) => (
      <>
        {action ? t.actions[action] : t.byItself}
        <Aside>{note}</Aside>
      </>
    ),
  ],
};

export function Cases({ query }: Route): JSX.Element {
  const state = query.get('state') === 'resolved' ? 'resolved' : 'open';
  return (
    <View title={t.title} lead={t.lead}>
      <Card>
        <Tabs
          label={words.status}
          names={t.states}
          current={state}
          hrefOf={(value) => link(['cases'], { state: value })}
        />
        <PagedTable
          url={`admin/v1/cases?state=${state}`}
          columns={[...COLUMNS, LAST_COLUMN[state]]}
          empty={t.none[state]}
          keyOf={({ id }) => id}
        />
      </Card>
    </View>
  );
}

import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { ActionButton, save } from '../kit/actions';
import { path, withQuery } from '../kit/api';
import { Field, type Values } from '../kit/fields';
import { Card, price, Ref, Time, View, wordFor, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';

const t = messages({
  en: {
    title: 'Providers',
    lead: 'Those who have earned from a completed booking.',
    provider: 'Provider',
    last: 'Last entry',
    none: 'No booking has been completed yet.',
    noEntries: 'This provider has earned nothing yet.',
    balance: 'Earned in all',
    net: 'Booking',
    commission: 'Commission',
    earning: 'Earning',
    kinds: { settlement: 'Settlement', refund: 'Refund' },
    statement: 'Download statement',
    statementLead: 'A CSV file with a running balance, in minor units such as fen. With no dates it covers all time.',
    from: 'First day',
    to: 'Last day',
  },
  zh: {
    title: '服务者',
    lead: '已有完成订单收入的服务者。',
    provider: '服务者',
    last: '最近入账',
    none: '还没有已完成的预约。',
    noEntries: '这位服务者还没有收入。',
    balance: '累计收入',
    net: '订单金额',
    commission: '平台抽成',
    earning: '收入',
    kinds: { settlement: '结算', refund: '退款' },
    statement: '下载对账单',
    statementLead: 'CSV 文件，含逐笔余额，金额单位为分。不选日期则导出全部。',
    from: '开始日期',
    to: '结束日期',
  },
});

type Listed = { provider_id: string; last_entry_at: string };
type Entry = Record<'id' | 'order_no' | 'kind' | 'created_at', string> &
  Record<'net' | 'commission' | 'earning', number>;

const PROVIDERS: Column<Listed>[] = [
  [t.provider, (row) => <Ref to="providers" id={row.provider_id} />],
  [t.last, (row) => <Time at={row.last_entry_at} />],
];

const ENTRIES: Column<Entry>[] = [
  [words.order, (entry) => <Ref to="orders" id={entry.order_no} />],
  [words.kind, (entry) => wordFor(t.kinds, entry.kind)],
  [t.net, (entry) => price(entry.net), 'number'],
  [t.commission, (entry) => price(entry.commission), 'number'],
  [t.earning, (entry) => price(entry.earning), 'number'],
  [words.time, (entry) => <Time at={entry.created_at} />],
];

export function Providers(): JSX.Element {
  return (
    <View title={t.title} lead={t.lead}>
      <Card>
        <PagedTable url="admin/v1/providers" columns={PROVIDERS} empty={t.none} keyOf={(row) => row.provider_id} />
      </Card>
    </View>
  );
}

export function Provider({ id }: { id: string }): JSX.Element {
  const url = path`admin/v1/providers/${id}`;
  const download = (values: Values): Promise<undefined> => {
    // Days are the reader's own, and 24:00 is the midnight after the last.
    const at = (day: string | undefined, time: string): string | undefined =>
      day && new Date(`${day}T${time}`).toISOString();
    const period = { from: at(values.text('from'), '00:00'), to: at(values.text('to'), '24:00') };
    return save(withQuery(`${url}/statement`, period), `statement-${id}.csv`);
  };
  const statement = (
    <ActionButton label={t.statement} look="" submit={download}>
      <p>{t.statementLead}</p>
      <div class="pairs">
        <Field label={t.from} name="from" type="date" />
        <Field label={t.to} name="to" type="date" />
      </div>
    </ActionButton>
  );
  return (
    <View title={id} up={[t.title, 'providers']} tools={statement}>
      <Card>
        <PagedTable<Entry, { balance: number }>
          url={`${url}/ledger`}
          columns={ENTRIES}
          empty={t.noEntries}
          keyOf={(entry) => entry.id}
          above={({ balance }) => (
            <dl class="totals">
              <div>
                <dt class="muted small">{t.balance}</dt>
                <dd>{price(balance)}</dd>
              </div>
            </dl>
          )}
        />
      </Card>
    </View>
  );
}

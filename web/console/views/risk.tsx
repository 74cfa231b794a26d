import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { link, type Route } from '../../shared/route';
import { ActionButton } from '../kit/actions';
import { path, post } from '../kit/api';
import { Field } from '../kit/fields';
import { useLoad } from '../kit/loading';
import { Card, isShop, None, Ref, Tabs, Time, View, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import { AlertList } from './alerts';
import { BlockButton, buyerWords, type Standing } from './buyer';
import { InterceptionList } from './interceptions';

const t = messages({
  en: {
    title: 'Risk',
    blocked: 'Blocked buyers',
    none: 'Nobody is blocked.',
    blockOne: 'Block a buyer',
    id: 'Buyer id',
  },
  zh: { title: '风控', blocked: '黑名单', none: '黑名单为空。', blockOne: '拉黑买家', id: '买家 ID' },
});

const BLOCKED: Column<Standing>[] = [
  [words.buyer, (buyer) => <Ref to="buyers" id={buyer.user_id} />],
  [words.note, (buyer) => buyer.note ?? <None />],
  [words.time, (buyer) => <Time at={buyer.blocked_at} />],
  ['', (buyer) => <BlockButton buyer={buyer} />],
];

function BlockOrUnblock({ id }: { id: string }): JSX.Element | null {
  const { body } = useLoad<Standing>(path`admin/v1/buyers/${id}`);
  return body ? <BlockButton buyer={body} /> : null;
}

function BlockAnyone(): JSX.Element {
  return (
    <ActionButton
      label={t.blockOne}
      confirm={buyerWords.block}
      look=""
      isGrave
      submit={(values) => post(path`admin/v1/buyers/${values.text('id') ?? ''}/block`, { note: values.text('note') })}
    >
      <p>{buyerWords.blockLead}</p>
      <Field label={t.id} name="id" required />
      <Field label={words.note} name="note" placeholder={words.optional} maxLength={160} />
    </ActionButton>
  );
}

export function Risk({ query }: Route): JSX.Element {
  const names = { alerts: buyerWords.alerts, repeats: buyerWords.repeats, ...(isShop() && { blocked: t.blocked }) };
  const tab = Object.keys(names).find((name) => name === query.get('tab')) ?? 'alerts';
  return (
    <View title={t.title} tools={isShop() && <BlockAnyone />}>
      <Card>
        <Tabs label={t.title} names={names} current={tab} hrefOf={(value) => link(['risk'], { tab: value })} />
        {tab === 'alerts' && <AlertList buttons={(id) => <BlockOrUnblock id={id} />} />}
        {tab === 'repeats' && <InterceptionList />}
        {tab === 'blocked' && (
          <PagedTable url="admin/v1/blocked-buyers" columns={BLOCKED} empty={t.none} keyOf={(buyer) => buyer.user_id} />
        )}
      </Card>
    </View>
  );
}

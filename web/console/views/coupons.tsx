import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { ActionButton, ActionDialog, Opener } from '../kit/actions';
import { ask, path, post, type Written, write } from '../kit/api';
import { Choice, Field, localTime, scaledText, type Values } from '../kit/fields';
import { Aside, Card, price, State, type States, Time, View, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import { requireAbsent } from './products';

const t = messages({
  en: {
    title: 'Coupons',
    create: 'New coupon',
    none: 'No coupons yet.',
    code: 'Code',
    discount: 'Discount',
    ways: { amount_off: 'Amount off', percent_off: 'Percent off' },
    off: (what: string) => `${what} off`,
    from: (amount: string) => `On orders from ${amount}`,
    least: 'Least order amount',
    uses: 'Uses',
    mostUses: 'Uses in all',
    perBuyer: 'Uses per buyer',
    expires: 'Expires',
    stop: 'Withdraw',
    stopLead: 'No new order can use it. Orders that have it keep their discount.',
    restore: 'Reactivate',
    restoreLead: 'New orders can use it again.',
    states: {
      active: ['Active', 'good'],
      withdrawn: ['Withdrawn', 'plain'],
      expired: ['Expired', 'plain'],
      usedUp: ['Used up', 'warn'],
    } as States<CouponState>,
  },
  zh: {
    title: '优惠券',
    create: '新建优惠券',
    none: '还没有优惠券。',
    code: '券码',
    discount: '优惠',
    ways: { amount_off: '立减金额', percent_off: '减免百分比' },
    off: (what) => `减 ${what}`,
    from: (amount) => `满 ${amount} 可用`,
    least: '最低消费',
    uses: '已用',
    mostUses: '总使用次数',
    perBuyer: '每人限用次数',
    expires: '到期时间',
    stop: '停用',
    stopLead: '新订单不能再使用，已使用的订单不受影响。',
    restore: '启用',
    restoreLead: '新订单将可以重新使用。',
    states: {
      active: ['可用', 'good'],
      withdrawn: ['已停用', 'plain'],
      expired: ['已过期', 'plain'],
      usedUp: ['已用完', 'warn'],
    },
  },
});

type CouponState = 'active' | 'withdrawn' | 'expired' | 'usedUp';
type Coupon = {
  code: string;
  amount_off: number | null;
  percent_off: number | null;
  max_uses: number | null;
  per_user: number;
  min_amount: number;
  expires_at: string | null;
  active: boolean;
  uses: number;
};

function stateOf({ active, expires_at, uses, max_uses }: Coupon): CouponState {
  if (!active) return 'withdrawn';
  if (expires_at && Date.parse(expires_at) <= Date.now()) return 'expired';
  return max_uses !== null && uses >= max_uses ? 'usedUp' : 'active';
}

function CouponDialog({ coupon, onClose }: { coupon?: Coupon; onClose: () => void }): JSX.Element {
  const [way, setWay] = useState<keyof typeof t.ways>(coupon?.percent_off ? 'percent_off' : 'amount_off');
  const submit = async (values: Values): Promise<Written> => {
    const code = coupon?.code ?? values.text('code') ?? '';
    const url = path`admin/v1/coupons/${code}`;
    const body = {
      amount_off: values.money('amount_off'),
      percent_off: values.number('percent_off'),
      max_uses: values.number('most'),
      per_user: values.number('each'),
      min_amount: values.money('least'),
      expires_at: values.time('expires'),
    };
    if (!coupon) await requireAbsent(url, code);
    return write('PUT', url, { body });
  };
  const size = way === 'amount_off' ? scaledText(coupon?.amount_off) : scaledText(coupon?.percent_off, 0);
  return (
    <ActionDialog
      title={coupon ? `${words.edit} ${coupon.code}` : t.create}
      confirm={words.save}
      submit={submit}
      onClose={onClose}
    >
      {!coupon && <Field label={t.code} name="code" required />}
      <div class="pairs">
        <Choice label={words.kind} options={t.ways} value={way} onChoose={setWay} />
        <Field key={way} label={t.ways[way]} name={way} inputMode="decimal" defaultValue={size} required />
        <Field
          label={t.mostUses}
          name="most"
          inputMode="numeric"
          placeholder={words.unlimited}
          defaultValue={scaledText(coupon?.max_uses, 0)}
        />
        <Field
          label={t.perBuyer}
          name="each"
          inputMode="numeric"
          defaultValue={String(coupon?.per_user ?? 1)}
          required
        />
      </div>
      <Field
        label={t.least}
        name="least"
        inputMode="decimal"
        placeholder={words.optional}
        defaultValue={scaledText(coupon?.min_amount || null)}
      />
      <Field
        label={t.expires}
        hint={words.optional}
        name="expires"
        type="datetime-local"
        step={1}
        defaultValue={coupon?.expires_at ? localTime(coupon.expires_at) : ''}
      />
    </ActionDialog>
  );
}

// With its terms as they are now, since the page may have been open for long.
async function reactivate(url: string): Promise<Written> {
  const { code: _code, uses: _uses, ...terms } = await ask<Coupon>('GET', url);
  return write('PUT', url, { body: { ...terms, active: true } });
}

function Buttons({ coupon }: { coupon: Coupon }): JSX.Element {
  const { code, active } = coupon;
  const url = path`admin/v1/coupons/${code}`;
  const label = active ? t.stop : t.restore;
  return (
    <>
      <Opener label={words.edit}>{(close) => <CouponDialog coupon={coupon} onClose={close} />}</Opener>
      <ActionButton
        key={label}
        label={label}
        title={`${label} ${code}`}
        submit={() => (active ? post(`${url}/withdraw`) : reactivate(url))}
      >
        <p>{active ? t.stopLead : t.restoreLead}</p>
      </ActionButton>
    </>
  );
}

const COLUMNS: Column<Coupon>[] = [
  [t.code, ({ code }) => <strong>{code}</strong>],
  [
    t.discount,
    ({ amount_off, percent_off, min_amount }) => (
      <>
        {t.off(amount_off === null ? `${percent_off}%` : price(amount_off))}
        <Aside>{min_amount > 0 && t.from(price(min_amount))}</Aside>
      </>
    ),
  ],
  [t.uses, ({ uses, max_uses }) => count(uses) + (max_uses === null ? '' : ` / ${count(max_uses)}`), 'number'],
  [t.expires, (coupon) => <Time at={coupon.expires_at} />],
  [words.status, (coupon) => <State is={t.states[stateOf(coupon)]} />],
  ['', (coupon) => <Buttons coupon={coupon} />],
];

export function Coupons(): JSX.Element {
  const create = (
    <Opener label={t.create} look="primary">
      {(close) => <CouponDialog onClose={close} />}
    </Opener>
  );
  return (
    <View title={t.title} tools={create}>
      <Card>
        <PagedTable url="admin/v1/coupons" columns={COLUMNS} empty={t.none} keyOf={({ code }) => code} />
      </Card>
    </View>
  );
}

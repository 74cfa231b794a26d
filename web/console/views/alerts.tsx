import type { JSX } from 'preact';
import { language, messages } from '../../shared/language';
import { withQuery } from '../kit/api';
import { Aside, isShop, None, price, Ref, reportedMoney, Time, wordFor, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import type { Alert } from '../kit/types';

const t = messages({
  en: { alert: 'Alert', about: 'About', none: 'No alerts.' },
  zh: { alert: '告警', about: '相关对象', none: '暂无告警。' },
});

export const alertNames = messages({
  en: {
    repeated_requests: 'Many repeated requests',
    low_stock: 'Stock is low',
    redis_down: 'Redis is down',
    outcome_unknown: "A request's outcome is unknown",
    payment_mismatch: 'A payment does not match',
    refund_mismatch: 'A refund notice does not match',
    refund_failed: 'A refund failed',
    refund_overdue: 'A refund is overdue',
    refund_stuck: 'A refund cannot reach the buyer',
  },
  zh: {
    repeated_requests: '频繁重复请求',
    low_stock: '库存不足',
    redis_down: 'Redis 不可用',
    outcome_unknown: '请求结果未知',
    payment_mismatch: '支付与订单不符',
    refund_mismatch: '退款通知不符',
    refund_failed: '退款失败',
    refund_overdue: '退款超时未到账',
    refund_stuck: '退款无法退回买家',
  },
});

// The server words its details in English. These are the common ones; the rest is shown as it is.
const IN_CHINESE: [RegExp, string][] = [
  [/^(\d+) interceptions within (\S+) s$/, '$2 秒内被拦截 $1 次'],
  [/^(\d+) interceptions within (\S+) s from (\S+)$/, '$3 在 $2 秒内被拦截 $1 次'],
  [/^product (.+) has (\d+) left$/, '商品 $1 仅剩 $2 件'],
  [
    /^(\w+) reported (.+?) in transaction (.+), but the order is for (.+)$/,
    '$1 通知收款 $2（流水号 $3），但订单金额为 $4',
  ],
  [
    /^(\w+) reported (.+?) in transaction (.+), but there is no such order$/,
    '$1 通知收款 $2（流水号 $3），但订单不存在',
  ],
  [/^refund (\w+) on (\w+) failed/, '$2 渠道的退款 $1 失败'],
];

/** An alert's or a case's detail, whose amounts are in minor units, as a person would read it. */
export function describeAlert(detail: string): string {
  const text = detail
    .replace(
      /\b(reported|is for) (\d+) ([A-Z]{3})\b/g,
      (_, verb, amount, currency) => `${verb} ${reportedMoney(Number(amount), currency)}`,
    )
    .replace(/its amount is (\d+)$/, (_, amount) => `its amount is ${price(Number(amount))}`);
  const known = language === 'zh' && IN_CHINESE.find(([pattern]) => pattern.test(text));
  return known ? text.replace(...known) : text;
}

function subjectOf({ user_id, order_no }: Alert): JSX.Element {
  if (user_id) return <Ref to="buyers" id={user_id} />;
  return order_no ? <Ref to="orders" id={order_no} /> : <None />;
}

export function AlertList({
  buyer,
  buttons,
}: {
  buyer?: string;
  buttons?: (buyer: string) => JSX.Element;
}): JSX.Element {
  const columns: Column<Alert>[] = [
    [
      t.alert,
      ({ kind, detail }) => (
        <>
          <strong>{wordFor(alertNames, kind)}</strong>
          <Aside>{describeAlert(detail)}</Aside>
        </>
      ),
      'wide',
    ],
    ...(buyer ? [] : [[t.about, subjectOf] as Column<Alert>]),
    [words.time, (alert) => <Time at={alert.created_at} />],
  ];
  if (buttons && isShop()) columns.push(['', ({ user_id }) => user_id && buttons(user_id)]);
  return (
    <PagedTable
      url={withQuery('admin/v1/alerts', { user_id: buyer })}
      columns={columns}
      empty={t.none}
      keyOf={({ id }) => id}
    />
  );
}

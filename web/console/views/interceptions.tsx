import type { JSX } from 'preact';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { withQuery } from '../kit/api';
import { Aside, isShop, Ref, Time, wordFor, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import type { Cause, Interception, Layer } from '../kit/types';

const t = messages({
  en: {
    outcome: 'Outcome',
    cause: 'Likely cause',
    layer: 'Stopped by',
    times: 'Times',
    none: 'No repeats have been stopped.',
  },
  zh: { outcome: '处理结果', cause: '可能原因', layer: '拦截层', times: '次数', none: '暂无拦截记录。' },
});

export const causeNames = messages<Record<Cause, string>>({
  en: { user: 'Clicked again', retry: 'Network retry', channel: 'Channel resend', script: 'Script' },
  zh: { user: '用户重复点击', retry: '网络重试', channel: '渠道重复通知', script: '脚本' },
});

export const layerNames = messages<Record<Layer, string>>({
  en: {
    claim: 'Token claim',
    database: 'Database',
    callback_log: 'Callback log',
    limits: 'Rate limits',
    lock: 'Business lock',
  },
  zh: { claim: '令牌校验', database: '数据库', callback_log: '回调记录', limits: '限流', lock: '业务锁' },
});

export const reasonNames = messages({
  en: {
    forwarded: 'Forwarded',
    replayed: 'First answer replayed',
    duplicate_order: 'Refused as a duplicate',
    in_progress: 'First request still running',
    key_missing: 'No key',
    key_invalid: 'Key not valid',
    key_reused: 'Key used for other content',
    token_expired: 'Token expired',
    rate_limited: 'Throttled',
    outcome_unknown: 'Outcome unknown',
    response_too_large: 'Done, answer not kept',
    caller_missing: 'Caller not known',
  },
  zh: {
    forwarded: '已转发',
    replayed: '返回首次结果',
    duplicate_order: '按重复下单拒绝',
    in_progress: '首次请求处理中',
    key_missing: '缺少幂等键',
    key_invalid: '幂等键无效',
    key_reused: '幂等键用于其他内容',
    token_expired: '令牌已过期',
    rate_limited: '已限流',
    outcome_unknown: '结果未知',
    response_too_large: '已处理，响应未保存',
    caller_missing: '无法识别调用方',
  },
});

export function InterceptionList({ buyer }: { buyer?: string }): JSX.Element {
  const sender: Column<Interception> = [
    isShop() ? words.buyer : words.caller,
    ({ user_id, address }) => (user_id || !address ? <Ref to="buyers" id={user_id} /> : address),
  ];
  const columns: Column<Interception>[] = [
    [
      t.outcome,
      ({ reason, route, order_no }) => (
        <>
          {wordFor(reasonNames, reason)}
          <Aside>{order_no ? <Ref to="orders" id={order_no} /> : route}</Aside>
        </>
      ),
    ],
    ...(buyer ? [] : [sender]),
    [t.cause, ({ cause }) => causeNames[cause]],
    [t.layer, ({ layer }) => layerNames[layer]],
    [t.times, (row) => count(row.count), 'number'],
    [words.time, (row) => <Time at={row.created_at} />],
  ];
  return (
    <PagedTable
      url={withQuery('admin/v1/interceptions', { user_id: buyer })}
      columns={columns}
      empty={t.none}
      keyOf={({ id }) => id}
    />
  );
}

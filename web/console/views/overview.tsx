import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { count, decimalsOf } from '../../shared/format';
import { messages } from '../../shared/language';
import { link, type Route } from '../../shared/route';
import { withQuery } from '../kit/api';
import { Chart, type Series, sum } from '../kit/chart';
import { Loaded, useLoad } from '../kit/loading';
import { Aside, Card, currency, isShop, node, price, State, type States, Tabs, View } from '../kit/parts';
import type { Cause, Layer, NodeStatus, Page, Receiver } from '../kit/types';
import { receiverStates } from './events';
import { causeNames, layerNames } from './interceptions';

const t = messages({
  en: {
    title: 'Overview',
    period: 'Period',
    periods: { '6h': '6 hours', '24h': '24 hours', '7d': '7 days', '30d': '30 days', '90d': '90 days' },
    orders: 'Orders',
    placed: 'Placed',
    payments: 'Payments',
    revenue: 'Revenue',
    beforeRefunds: 'Received, before refunds',
    requests: 'Guarded requests',
    stopped: 'Repeats stopped',
    byCause: 'Repeats by cause',
    byLayer: 'Repeats by the layer that stopped them',
    health: 'Health',
    database: 'Database',
    pace: (ms: number, queued: number) => `Reads in ${ms} ms · ${queued} writes queued`,
    noRedis: 'One node needs none',
    receivers: 'Event receivers',
    noReceivers: 'Events are kept, and sent nowhere',
    unsent: (events: string) => `${events} unsent`,
    states: { up: ['Working', 'good'], down: ['Down', 'bad'], unused: ['Not set up', 'plain'] } as States<Health>,
  },
  zh: {
    title: '总览',
    period: '时间范围',
    periods: { '6h': '6 小时', '24h': '24 小时', '7d': '7 天', '30d': '30 天', '90d': '90 天' },
    orders: '订单',
    placed: '下单数',
    payments: '支付笔数',
    revenue: '收入',
    beforeRefunds: '收款额（未扣除退款）',
    requests: '受保护的请求',
    stopped: '已拦截的重复请求',
    byCause: '拦截原因',
    byLayer: '各层防线的拦截量',
    health: '运行状况',
    database: '数据库',
    pace: (ms, queued) => `读取耗时 ${ms} 毫秒 · ${queued} 个写入排队中`,
    noRedis: '单节点无需 Redis',
    receivers: '事件接收方',
    noReceivers: '事件会保存，但不会发送',
    unsent: (events) => `${events} 条未发送`,
    states: { up: ['正常', 'good'], down: ['故障', 'bad'], unused: ['未配置', 'plain'] },
  },
});

type Health = 'up' | 'down' | 'unused';
type Figures = Record<'orders' | 'payments' | 'revenue' | 'requests', number[]> & {
  interceptions_by_cause: Record<Cause, number[]>;
  interceptions_by_layer: Record<Layer, number[]>;
};

const MINUTE = 60_000;
const DAY = 1440;
const PERIODS: Record<string, [minutes: number, bars: number]> = {
  '6h': [15, 24],
  '24h': [60, 24],
  '7d': [DAY, 7],
  '30d': [DAY, 30],
  '90d': [DAY, 90],
};

// The last bar is the present one, and bars begin on the reader's own hours and midnights.
function startOfBars(minutes: number, bars: number): number {
  const zone = new Date().getTimezoneOffset();
  return ((Math.floor((Date.now() / MINUTE - zone) / minutes) - bars + 1) * minutes + zone) * MINUTE;
}

const named = (names: Record<string, string>, values: Record<string, number[]>): Series[] =>
  Object.entries(names).map(([key, name]) => ({ name, values: values[key] ?? [] }));

function Charts({ figures, times, isDaily }: { figures: Figures; times: number[]; isDaily: boolean }): JSX.Element {
  const series = useMemo(
    () => ({
      orders: [{ name: t.placed, values: figures.orders }],
      revenue: [{ name: t.beforeRefunds, values: figures.revenue }],
      requests: [{ name: t.requests, values: figures.requests }],
      causes: named(causeNames, figures.interceptions_by_cause),
      layers: named(layerNames, figures.interceptions_by_layer),
    }),
    [figures],
  );
  const stopped = [t.stopped, count(sum(Object.values(figures.interceptions_by_cause).flat()))];
  const totals = isShop()
    ? [
        [t.orders, count(sum(figures.orders))],
        [t.payments, count(sum(figures.payments))],
        [t.revenue, price(sum(figures.revenue))],
        stopped,
      ]
    : [[t.requests, count(sum(figures.requests))], stopped];
  const axis = { times, isDaily, format: count };
  return (
    <>
      <dl class="totals">
        {totals.map(([name, value]) => (
          <div key={name} class="card">
            <dt class="muted small">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="charts">
        {isShop() ? (
          <>
            <Chart {...axis} title={t.orders} series={series.orders} />
            <Chart
              {...axis}
              title={t.revenue}
              series={series.revenue}
              format={price}
              unit={10 ** decimalsOf(currency())}
              firstColour={2}
            />
          </>
        ) : (
          <Chart {...axis} title={t.requests} series={series.requests} />
        )}
        <Chart {...axis} title={t.byCause} series={series.causes} />
        <Chart {...axis} title={t.byLayer} series={series.layers} />
      </div>
    </>
  );
}

function Part(props: { name: string; state: States<Health>[Health]; children: ComponentChildren }): JSX.Element {
  return (
    <li>
      <div class="row tight">
        <strong class="words">{props.name}</strong>
        <State is={props.state} />
      </div>
      <Aside>{props.children}</Aside>
    </li>
  );
}

function HealthCard({ status: { database, redis } }: { status: NodeStatus }): JSX.Element {
  const { body, error } = useLoad<Page<Receiver>>('admin/v1/receivers', { polls: true });
  return (
    <Card title={t.health}>
      <ul class="health">
        <Part
          name={`${t.database} · ${database.kind === 'mysql' ? 'MySQL' : 'SQLite'}`}
          state={t.states[error ? 'down' : 'up']}
        >
          {error?.message ?? t.pace(database.read_ms, database.queued_writes)}
        </Part>
        <Part name="Redis" state={t.states[redis ? (redis.up ? 'up' : 'down') : 'unused']}>
          {redis ? !redis.up && redis.last_failure : database.kind === 'sqlite' && t.noRedis}
        </Part>
        {body?.data.length === 0 && (
          <Part name={t.receivers} state={t.states.unused}>
            {t.noReceivers}
          </Part>
        )}
        {body?.data.map(({ name, status, unsent }) => (
          <Part key={name} name={name} state={receiverStates[status]}>
            <a href={link(['events'])}>{t.unsent(count(unsent))}</a>
          </Part>
        ))}
      </ul>
    </Card>
  );
}

export function Overview({ query }: Route): JSX.Element {
  const period = Object.keys(PERIODS).find((name) => name === query.get('period')) ?? '24h';
  const [minutes, bars] = PERIODS[period] as [number, number];
  const from = startOfBars(minutes, bars);
  const axis = { from: new Date(from).toISOString(), step: `${minutes}m`, steps: String(bars) };
  const load = useLoad<Figures>(withQuery('admin/v1/figures', axis), { polls: true });
  // A day is named after its noon, since its start may have moved with summer time.
  const times = Array.from({ length: bars }, (_, i) => from + (minutes === DAY ? i + 0.5 : i) * minutes * MINUTE);
  const hrefOf = (value: string): string => link(['overview'], { period: value });
  return (
    <View title={t.title} tools={<Tabs label={t.period} names={t.periods} current={period} hrefOf={hrefOf} />}>
      <Loaded load={load}>{(figures) => <Charts figures={figures} times={times} isDaily={minutes === DAY} />}</Loaded>
      {node.value && <HealthCard status={node.value} />}
    </View>
  );
}

import type { JSX } from 'preact';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { Badge } from '../../shared/widgets';
import { Loaded, useLoad } from '../kit/loading';
import { Aside, Card, Facts, None, Time, View, wordFor, words } from '../kit/parts';
import { type Column, Table } from '../kit/table';
import type { Page } from '../kit/types';
import { reasonNames } from './interceptions';

const t = messages({
  en: {
    title: 'Routes',
    lead: "From this node's settings. The first that matches a request wins.",
    upstream: 'Backend',
    route: 'Route',
    others: 'Any other write',
    key: 'Key',
    rules: 'Rules',
    mode: 'Mode',
    guarding: 'Guarding',
    observing: 'Observing',
    keys: {
      optional: 'Used if sent',
      required: 'Required',
      token: 'An issued token',
      content: 'The content',
      fields: 'Fields of the body',
    },
    report: 'Observe report',
    reportLead: 'What the routes with observe = true would have done. They stopped nothing.',
    noReport: 'Nothing has been observed. Set observe = true on a route to try it without stopping anything.',
    outcome: 'Would have been',
    stopped: 'Stopped',
    passed: 'Let through',
    times: 'Requests',
    last: 'Last seen',
  },
  zh: {
    title: '路由',
    lead: '来自本节点的配置，按顺序匹配，第一条命中的生效。',
    upstream: '后端',
    route: '路由',
    others: '其他写请求',
    key: '幂等键',
    rules: '规则',
    mode: '模式',
    guarding: '防护中',
    observing: '观察中',
    keys: {
      optional: '有则使用',
      required: '必须提供',
      token: '须为签发的令牌',
      content: '按请求内容',
      fields: '按请求体字段',
    },
    report: '观察报告',
    reportLead: '设置了 observe = true 的路由本会如何处理。它们没有拦截任何请求。',
    noReport: '暂无观察记录。给路由设置 observe = true，即可在不拦截的情况下试运行。',
    outcome: '本会',
    stopped: '拦截',
    passed: '放行',
    times: '请求数',
    last: '最近一次',
  },
});

type AnswerRule = { status: number[]; body: string | null; pointer: string | null; in: string[] };
type GatewayRoute = Record<'key_fields' | 'same_when' | 'ignore', string[]> &
  Record<'key_header' | 'key_field', string | null> &
  Record<'retry_when' | 'success_when', AnswerRule | null> & {
    match: string;
    key: string;
    window_ms: number;
    observe: boolean;
  };
type Observation = Record<'route' | 'outcome' | 'last_at', string> & {
  would_stop: boolean;
  count: number;
  last_key: string | null;
};

const ruleText = (rule: AnswerRule | null): string | null =>
  rule &&
  [rule.status.join(', '), rule.body, rule.pointer && `${rule.pointer} ∈ ${rule.in.join(', ')}`]
    .filter(Boolean)
    .join('; ');

// Under the names that they have in the settings.
function Rules({ route }: { route: GatewayRoute }): JSX.Element {
  const hasWindow = route.key === 'content' || route.same_when.length > 0;
  const rules = Object.entries({
    key_header: route.key_header,
    key_field: route.key_field,
    key_fields: route.key_fields.join(', '),
    same_when: route.same_when.join(', '),
    window: hasWindow && `${route.window_ms / 1000} s`,
    ignore: route.ignore.join(', '),
    retry_when: ruleText(route.retry_when),
    success_when: ruleText(route.success_when),
  }).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return rules.length > 0 ? <pre>{rules.join('\n')}</pre> : <None />;
}

const routeName = (match: string): JSX.Element | string => (match === '*' ? t.others : <code>{match}</code>);

const ROUTES: Column<GatewayRoute>[] = [
  [t.route, ({ match }) => routeName(match)],
  [t.key, ({ key }) => wordFor(t.keys, key)],
  [t.rules, (route) => <Rules route={route} />],
  [t.mode, ({ observe }) => <Badge tone={observe ? 'info' : 'good'}>{observe ? t.observing : t.guarding}</Badge>],
];

const OBSERVATIONS: Column<Observation>[] = [
  [t.route, ({ route }) => routeName(route)],
  [
    t.outcome,
    ({ would_stop, outcome }) => (
      <>
        <Badge tone={would_stop ? 'warn' : 'plain'}>{would_stop ? t.stopped : t.passed}</Badge>{' '}
        {would_stop && wordFor(reasonNames, outcome)}
      </>
    ),
  ],
  [t.times, (row) => count(row.count), 'number'],
  [
    t.last,
    ({ last_at, last_key }) => (
      <>
        <Time at={last_at} />
        <Aside>{last_key}</Aside>
      </>
    ),
  ],
];

export function Routes(): JSX.Element {
  const routes = useLoad<Page<GatewayRoute> & { upstream: string; caller: string }>('admin/v1/routes');
  const report = useLoad<Page<Observation>>('admin/v1/observations', { polls: true });
  return (
    <View title={t.title} lead={t.lead}>
      <Card>
        <Loaded load={routes}>
          {({ upstream, caller, data }) => (
            <>
              <Facts
                of={[
                  [t.upstream, upstream],
                  [words.caller, caller],
                ]}
              />
              <Table rows={data} columns={ROUTES} empty="" />
            </>
          )}
        </Loaded>
      </Card>
      <Card title={t.report}>
        <Aside>{t.reportLead}</Aside>
        <Loaded load={report}>{({ data }) => <Table rows={data} columns={OBSERVATIONS} empty={t.noReport} />}</Loaded>
      </Card>
    </View>
  );
}

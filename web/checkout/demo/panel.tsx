import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messages } from '../../shared/language';
import { Badge } from '../../shared/widgets';
import { useAction } from '../loading';
import { useVisit } from '../visit';
import { EXPERIMENTS, type Experiment, type Finding, type Layer } from './experiments';

const t = messages({
  en: {
    title: 'Try to break it',
    intro: 'Each attempt hits the real API, and shows which layer stopped the repeats.',
    runAll: 'Run all',
    run: 'Run',
    experiments: {
      clicks: ['Twenty clicks', 'An impatient buyer hammers the button.'],
      unguardedClicks: ['Twenty clicks, no client guard', 'All twenty requests reach the server.'],
      tabs: ['Two tabs', 'Two tokens for one purchase, sent together.'],
      lostReply: ['A lost reply', 'The order is made, its reply is dropped, and the page retries.'],
      notices: ['Repeated notices', 'The payment channel reports one payment five times.'],
    } satisfies Record<Experiment, [string, string]>,
    layers: {
      client: 'Client guard',
      limits: 'Rate limit',
      claim: 'Token claim',
      lock: 'Business lock',
      database: 'Database',
      callback_log: 'Callback log',
    } satisfies Record<Layer, string>,
    stopped: (layer: string, count: number) => `${layer} stopped ${count}`,
    orders: (count: number) => (count === 1 ? '1 order' : `${count} orders`),
    keys: (count: number) => (count === 1 ? '1 card key' : `${count} card keys`),
  },
  zh: {
    title: '试试能不能重复下单',
    intro: '每一项都请求真实接口，并显示由哪一层拦截。',
    runAll: '全部运行',
    run: '运行',
    experiments: {
      clicks: ['连点 20 次', '心急的买家狂点提交按钮。'],
      unguardedClicks: ['绕过前端连点 20 次', '20 个请求全部到达服务器。'],
      tabs: ['两个标签页', '同一笔购买，两个令牌同时提交。'],
      lostReply: ['响应丢失', '订单已生成，但响应丢了，页面自动重试。'],
      notices: ['重复的支付通知', '支付渠道把同一笔付款通知了 5 次。'],
    },
    layers: {
      client: '前端防重',
      limits: '限流',
      claim: '令牌校验',
      lock: '业务锁',
      database: '数据库',
      callback_log: '回调日志',
    },
    stopped: (layer, count) => `${layer}拦截 ${count} 次`,
    orders: (count) => `${count} 个订单`,
    keys: (count) => `${count} 张卡密`,
  },
});

const ALL = Object.keys(EXPERIMENTS) as Experiment[];

function Result({ name, finding: { made, stopped } }: { name: Experiment; finding: Finding }): JSX.Element {
  return (
    <p class="row tight">
      <Badge tone={made === 1 ? 'good' : 'bad'}>{(name === 'notices' ? t.keys : t.orders)(made)}</Badge>
      {Object.entries(stopped).map(([layer, count]) => (
        <Badge key={layer} tone="info">
          {t.stopped(t.layers[layer as Layer], count)}
        </Badge>
      ))}
    </p>
  );
}

export function BreakPanel(): JSX.Element {
  const { user } = useVisit();
  const { run, isBusy, trouble } = useAction();
  const [findings, setFindings] = useState<Partial<Record<Experiment, Finding>>>({});
  const [current, setCurrent] = useState<Experiment>();
  const start = (names: Experiment[]) => (): void =>
    run(async () => {
      for (const name of names) {
        setCurrent(name);
        setFindings((earlier) => ({ ...earlier, [name]: undefined }));
        const finding = await EXPERIMENTS[name](user);
        setFindings((earlier) => ({ ...earlier, [name]: finding }));
      }
    });
  return (
    <section class="card stack experiments">
      <div class="line">
        <div class="grow">
          <h2>{t.title}</h2>
          <p class="muted small">{t.intro}</p>
        </div>
        <button type="button" class="button primary" disabled={isBusy} onClick={start(ALL)}>
          {t.runAll}
        </button>
      </div>
      {trouble}
      <ul aria-live="polite">
        {ALL.map((name) => (
          <li key={name} class="line ruled">
            <div class="grow">
              <h3>{t.experiments[name][0]}</h3>
              <p class="muted small">{t.experiments[name][1]}</p>
              {findings[name] && <Result name={name} finding={findings[name]} />}
            </div>
            <button
              type="button"
              class="button small"
              aria-busy={isBusy && current === name}
              aria-label={`${t.run}: ${t.experiments[name][0]}`}
              disabled={isBusy}
              onClick={start([name])}
            >
              {t.run}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

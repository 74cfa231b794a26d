// Getting data into a view, and saying what went wrong.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Problem } from '../guard/src';
import { language, messages } from '../shared/language';
import { Loading, Notice } from '../shared/widgets';
import { call, type Page, problemIn } from './api';

const t = messages({
  en: {
    offline: 'The shop cannot be reached. Check your connection.',
    retry: 'Try again',
    reload: 'Reload',
    more: 'Show more',
    advice: {
      unauthorized: 'Your session has ended, or this browser blocks cookies.',
      too_many_unpaid: 'Pay or cancel one under “My orders” first.',
      price_changed: 'Check the new total, and place the order again.',
      coupon_unavailable: 'Check its code, date and minimum total. It may be used up, or held by an unpaid order.',
      out_of_stock: 'Try a smaller quantity.',
      rate_limited: 'Wait a moment, and try again.',
      channel_refused: 'Try again, or pay in another way.',
    } as Record<string, string>,
  },
  zh: {
    offline: '无法连接商店，请检查网络。',
    retry: '重试',
    reload: '刷新页面',
    more: '查看更多',
    advice: {
      unauthorized: '登录已过期，或浏览器禁用了 Cookie。',
      too_many_unpaid: '请先在“我的订单”中支付或取消一笔。',
      price_changed: '请确认新的金额后重新提交。',
      coupon_unavailable: '请检查券码、有效期和最低消费；它也可能已用完，或被未支付的订单占用。',
      out_of_stock: '请减少购买数量。',
      rate_limited: '请稍后再试。',
      channel_refused: '请重试，或换一种支付方式。',
    },
  },
});

/** The server words a problem's title in the reader's language, and its detail in English. */
export function Trouble({ problem, onRetry }: { problem?: Problem; onRetry?: () => void }): JSX.Element {
  const isSignedOut = problem?.code === 'unauthorized';
  const action = isSignedOut ? (): void => location.reload() : onRetry;
  const advice = problem && (t.advice[problem.code] ?? (language === 'en' ? `(${problem.detail})` : ''));
  return (
    <Notice tone="bad">
      <div class="row spread">
        <p>
          <strong>{problem?.title ?? t.offline}</strong> {advice}
        </p>
        {action && (
          <button type="button" class="button small" onClick={action}>
            {isSignedOut ? t.reload : t.retry}
          </button>
        )}
      </div>
    </Notice>
  );
}

export interface Loaded<Data> {
  /** The last that arrived. It stays while newer data is on its way, or has failed. */
  data?: Data;
  error?: unknown;
  reload: () => void;
}

/** Loads once, and again on `reload`. */
export function useLoad<Data>(load: () => Promise<Data>): Loaded<Data> {
  const [state, setState] = useState<{ data?: Data; error?: unknown }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    load().then(
      (data) => isCurrent && setState({ data }),
      (error) => isCurrent && setState(({ data }) => ({ data, error })),
    );
    return () => {
      isCurrent = false;
    };
  }, [round]);
  return { ...state, reload: () => setRound((last) => last + 1) };
}

/** What stands in for data that has not arrived. */
export function Pending({ loaded: { error, reload } }: { loaded: Loaded<unknown> }): JSX.Element {
  return <div class="waiting">{error ? <Trouble problem={problemIn(error)} onRetry={reload} /> : <Loading />}</div>;
}

interface ListProps<Row> {
  route: string;
  empty: string;
  cursor?: string;
  children: (row: Row) => ComponentChildren;
}

/** One page of a list of the API, and a button for the next. */
export function List<Row>(props: ListProps<Row>): JSX.Element {
  const { route, empty, cursor, children } = props;
  const page = useLoad(() => call<Page<Row>>('GET', [route], { query: { limit: '30', ...(cursor && { cursor }) } }));
  const [wantsMore, setWantsMore] = useState(false);
  if (!page.data) return <Pending loaded={page} />;
  const { data, next_cursor } = page.data;
  return (
    <>
      {data.map(children)}
      {!cursor && data.length === 0 && <p class="card empty muted">{empty}</p>}
      {next_cursor && wantsMore && <List {...props} cursor={next_cursor} />}
      {next_cursor && !wantsMore && (
        <button type="button" class="button" onClick={() => setWantsMore(true)}>
          {t.more}
        </button>
      )}
    </>
  );
}

/** A step that a button starts. While it runs, further presses do nothing. */
export function useAction(): {
  run: (step: () => Promise<unknown>) => void;
  isBusy: boolean;
  trouble: ComponentChildren;
} {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown }>({ isBusy: false });
  const run = (step: () => Promise<unknown>): void => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    step().then(
      () => setState({ isBusy: false }),
      (error) => setState({ isBusy: false, error }),
    );
  };
  return { run, isBusy: state.isBusy, trouble: state.error ? <Trouble problem={problemIn(state.error)} /> : null };
}

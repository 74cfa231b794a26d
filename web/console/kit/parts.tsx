// The pieces that every view is laid out with.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { dateTime, money } from '../../shared/format';
import { messages } from '../../shared/language';
import { link } from '../../shared/route';
import { Badge, type Tone } from '../../shared/widgets';
import { Store } from './store';
import type { NodeStatus } from './types';

/** Words that many views share. */
export const words = messages({
  en: {
    time: 'Time',
    order: 'Order',
    buyer: 'Buyer',
    caller: 'Caller',
    status: 'Status',
    amount: 'Amount',
    kind: 'Kind',
    note: 'Note',
    all: 'All',
    edit: 'Edit',
    save: 'Save',
    unlimited: 'Unlimited',
    optional: 'Optional',
  },
  zh: {
    time: '时间',
    order: '订单',
    buyer: '买家',
    caller: '调用方',
    status: '状态',
    amount: '金额',
    kind: '类型',
    note: '备注',
    all: '全部',
    edit: '编辑',
    save: '保存',
    unlimited: '不限',
    optional: '选填',
  },
});

/** Set before any view is shown. */
export const node = new Store<NodeStatus | undefined>(undefined);
export const isShop = (): boolean => node.value?.service === 'shop';
export const currency = (): string => node.value?.currency ?? 'CNY';
export const price = (minorUnits: number): string => money(minorUnits, currency());

/** A channel may report any text as the currency, and several currencies share a symbol. */
export function reportedMoney(amount: number, code: string): string {
  if (!/^[a-z]{3}$/i.test(code)) return `${amount} ${code}`;
  return code.toUpperCase() === currency() ? price(amount) : `${money(amount, code)} ${code.toUpperCase()}`;
}

/** The word for a name that the server gave, or the name itself if it is from a later release. */
export const wordFor = (names: Record<string, string>, name: string): string =>
  Object.keys(names).includes(name) ? (names[name] as string) : name;

type ViewProps = {
  title: string;
  lead?: ComponentChildren;
  up?: [name: string, path: string];
  tools?: ComponentChildren;
  children: ComponentChildren;
};

export function View({ title, lead, up, tools, children }: ViewProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · orderonce`;
  }, [title]);
  return (
    <>
      <header class="row spread view-head">
        <div class="words">
          {up && (
            <a class="up small" href={link([up[1]])}>
              {up[0]}
            </a>
          )}
          <h1>{title}</h1>
          {lead && <div class="muted">{lead}</div>}
        </div>
        {tools && <div class="row tight">{tools}</div>}
      </header>
      {children}
    </>
  );
}

export function Card(props: { title?: string; tools?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card stack">
      {props.title && (
        <div class="row spread">
          <h2>{props.title}</h2>
          {props.tools && <div class="row tight">{props.tools}</div>}
        </div>
      )}
      {props.children}
    </section>
  );
}

type TabsProps = { label: string; names: Record<string, string>; current: string; hrefOf: (value: string) => string };

export function Tabs({ label, names, current, hrefOf }: TabsProps): JSX.Element {
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(names).map(([value, name]) => (
        <a key={value} href={hrefOf(value)} aria-current={value === current ? 'true' : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

/** Terms with no value are left out. */
export function Facts({ of }: { of: [term: string, value: ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value || value === 0)
        .flatMap(([term, value]) => [<dt key={term}>{term}</dt>, <dd key={`${term}:`}>{value}</dd>])}
    </dl>
  );
}

export function Time({ at }: { at: string | null }): JSX.Element {
  return at ? <time dateTime={at}>{dateTime(at)}</time> : <None />;
}

export const None = (): JSX.Element => <span class="muted">—</span>;

export const Aside = ({ children }: { children: ComponentChildren }): JSX.Element | null =>
  children ? <p class="muted small">{children}</p> : null;

export type States<Name extends string> = Record<Name, [word: string, tone: Tone]>;

export const State = ({ is: [word, tone] }: { is: [string, Tone] }): JSX.Element => <Badge tone={tone}>{word}</Badge>;

/** A gateway has no pages for orders or buyers, so there it is plain text. */
export function Ref({ to, id }: { to: string; id: string | null | undefined }): JSX.Element {
  if (!id) return <None />;
  const text = to === 'orders' ? <code class="order-no">{id}</code> : id;
  return isShop() ? <a href={link([to, id])}>{text}</a> : <span>{text}</span>;
}

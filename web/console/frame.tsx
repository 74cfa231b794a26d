// The menu, and the choice of the view beside it.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { messages } from '../shared/language';
import { link, type Route, useRoute } from '../shared/route';
import { LanguageSwitch } from '../shared/widgets';
import { say, Toast } from './kit/actions';
import { logOut } from './kit/api';
import { Icon, type IconName } from './kit/icons';
import { Empty, Loaded, useLoad } from './kit/loading';
import { node, View } from './kit/parts';
import type { NodeStatus, Page } from './kit/types';
import { Activity } from './views/activity';
import { Buyer } from './views/buyer';
import { Cases } from './views/cases';
import { Coupons } from './views/coupons';
import { Events } from './views/events';
import { OrderView } from './views/order';
import { Orders } from './views/orders';
import { Overview } from './views/overview';
import { ProductView } from './views/product';
import { Products } from './views/products';
import { Provider, Providers } from './views/providers';
import { Requests } from './views/requests';
import { Risk } from './views/risk';
import { Routes } from './views/routes';

const t = messages({
  en: {
    menu: 'Main menu',
    logOut: 'Log out',
    notFound: 'There is no such page',
    useMenu: 'Choose one from the menu.',
    service: { shop: 'Order service', gateway: 'Gateway' },
    sections: {
      overview: 'Overview',
      orders: 'Orders',
      products: 'Products',
      coupons: 'Coupons',
      cases: 'Money to settle',
      requests: 'Requests',
      routes: 'Routes',
      risk: 'Risk',
      providers: 'Providers',
      events: 'Events',
      activity: 'Activity',
    },
  },
  zh: {
    menu: '主菜单',
    logOut: '退出登录',
    notFound: '页面不存在',
    useMenu: '请从菜单中选择。',
    service: { shop: '订单服务', gateway: '网关' },
    sections: {
      overview: '总览',
      orders: '订单',
      products: '商品',
      coupons: '优惠券',
      cases: '待处理款项',
      requests: '请求',
      routes: '路由',
      risk: '风控',
      providers: '服务者',
      events: '事件',
      activity: '操作记录',
    },
  },
});

type Section = {
  name: keyof typeof t.sections;
  icon: IconName;
  only?: NodeStatus['service'];
  list: (route: Route) => JSX.Element;
  one?: (props: { id: string }) => JSX.Element;
  /** A list of what waits for a person, whose length is shown in the menu. */
  waiting?: string;
};

const SECTIONS: Section[] = [
  { name: 'overview', icon: 'overview', list: Overview },
  { name: 'orders', icon: 'orders', only: 'shop', list: Orders, one: OrderView },
  { name: 'products', icon: 'products', only: 'shop', list: Products, one: ProductView },
  { name: 'coupons', icon: 'coupons', only: 'shop', list: Coupons },
  { name: 'cases', icon: 'attention', only: 'shop', list: Cases, waiting: 'admin/v1/cases?state=open' },
  { name: 'requests', icon: 'attention', only: 'gateway', list: Requests, waiting: 'admin/v1/requests?state=unknown' },
  { name: 'routes', icon: 'routes', only: 'gateway', list: Routes },
  { name: 'risk', icon: 'risk', list: Risk },
  { name: 'providers', icon: 'providers', only: 'shop', list: Providers, one: Provider },
  { name: 'events', icon: 'events', list: Events },
  { name: 'activity', icon: 'log', list: Activity },
];

function Waiting({ url }: { url: string }): JSX.Element | null {
  const { body } = useLoad<Page<unknown>>(`${url}&limit=99`, { polls: true });
  return body?.data.length ? (
    <span class="badge warn">{`${body.data.length}${body.next_cursor ? '+' : ''}`}</span>
  ) : null;
}

function Menu({ sections, current }: { sections: Section[]; current: string }): JSX.Element {
  const menu = useRef<HTMLElement>(null);
  // On a phone it is one row that scrolls.
  useLayoutEffect(
    () => void menu.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' }),
    [current, sections.length],
  );
  return (
    <nav ref={menu} class="menu" aria-label={t.menu}>
      {sections.map(({ name, icon, waiting }) => (
        <a key={name} href={link([name])} aria-current={name === current ? 'page' : undefined}>
          <Icon name={icon} />
          {t.sections[name]}
          {waiting && <Waiting url={waiting} />}
        </a>
      ))}
    </nav>
  );
}

function Content({ route, section }: { route: Route; section?: Section }): JSX.Element {
  const [name, id] = route.path;
  useLayoutEffect(() => void scrollTo(0, 0), [name, id]);
  if (id && name === 'buyers') return <Buyer key={id} id={id} />;
  if (id && section?.one) return <section.one key={id} id={id} />;
  if (section) return <section.list {...route} />;
  return (
    <View title={t.notFound}>
      <Empty>{t.useMenu}</Empty>
    </View>
  );
}

export function Frame({ operator }: { operator: string }): JSX.Element {
  const route = useRoute();
  const load = useLoad<NodeStatus>('admin/v1/status', { polls: true });
  const status = load.body;
  node.value = status;
  const sections = SECTIONS.filter(({ only }) => status && (!only || only === status.service));
  const current = route.path[0] ?? 'overview';
  return (
    <div class="frame">
      <header class="side">
        <div class="brand">
          <img src="assets/icon.svg" alt="" width={28} height={28} />
          <div>
            <strong>orderonce</strong>
            <p class="muted small">{status && `${t.service[status.service]} ${status.version}`}</p>
          </div>
        </div>
        <Menu sections={sections} current={current} />
        <div class="account">
          {operator && <p class="muted small">{operator}</p>}
          <LanguageSwitch />
          <button
            type="button"
            class="button quiet small"
            onClick={() => logOut().catch((error) => say(error.message))}
          >
            {t.logOut}
          </button>
        </div>
      </header>
      <main class="stack">
        <Loaded load={load}>
          {() => <Content route={route} section={sections.find(({ name }) => name === current)} />}
        </Loaded>
        <Toast />
      </main>
    </div>
  );
}

import '../shared/look.css';
import './checkout.css';
import { type JSX, render } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { messages } from '../shared/language';
import { link, type Route, useRoute } from '../shared/route';
import { LanguageSwitch } from '../shared/widgets';
import { jwt, type Shop, signOut } from './api';
import { Confirm } from './confirm';
import { BreakPanel } from './demo/panel';
import { Pending, useLoad } from './loading';
import { Headline, OrderPage } from './order';
import { OrderList } from './order-list';
import { Products } from './products';
import { type Arrival, arrive, rememberView, restoreView, VisitContext } from './visit';

const t = messages({
  en: {
    checkout: 'Checkout',
    demo: 'orderonce demo',
    orders: 'My orders',
    signIn: 'Sign in',
    signOut: 'Sign out',
    asGuest: 'Go on as a guest',
    signedInAs: 'Signed in as',
    stranger: 'Sign in to buy',
    lapsed: 'Your login has expired',
    strangerWhy: 'Your orders and card keys are kept under your account.',
    closed: 'This checkout is not open',
    closedWhy: 'Please order through the shop’s own site or app.',
    closedHow: 'If this is your server, set one of these to open it:',
  },
  zh: {
    checkout: '收银台',
    demo: 'orderonce 演示',
    orders: '我的订单',
    signIn: '登录',
    signOut: '退出',
    asGuest: '以游客身份继续',
    signedInAs: '当前账号',
    stranger: '请登录后购买',
    lapsed: '登录已过期',
    strangerWhy: '订单和卡密会保存在您的账号下。',
    closed: '收银台未开放',
    closedWhy: '请通过商家的网站或应用下单。',
    closedHow: '如果这是您的服务器，设置以下任意一项即可开放：',
  },
});

const isDemo = (shop?: Shop): boolean => shop?.pay_with.includes('practice') ?? false;

function SignIn({ url, look }: { url: string; look: string }): JSX.Element {
  return (
    <a class={`button ${look}`} href={url} onClick={rememberView}>
      {t.signIn}
    </a>
  );
}

function View({ arrival, route: { path, query } }: { arrival: Arrival; route: Route }): JSX.Element {
  if (arrival.kind === 'closed') {
    return (
      <section class="card stack narrow">
        <Headline look={['lock', 'plain']} title={t.closed}>
          {t.closedWhy}
        </Headline>
        <p class="muted small ruled centred">
          {t.closedHow} <code>checkout.guests</code>, <code>checkout.login_url</code>
        </p>
      </section>
    );
  }
  const { shop } = arrival;
  if (arrival.kind === 'stranger') {
    return (
      <section class="card stack narrow">
        <Headline look={['lock', 'info']} title={jwt ? t.lapsed : t.stranger}>
          {t.strangerWhy}
        </Headline>
        {shop.login_url && <SignIn url={shop.login_url} look="primary large" />}
        {shop.guests && (
          <button type="button" class="button" onClick={signOut}>
            {t.asGuest}
          </button>
        )}
      </section>
    );
  }
  const [section, name] = path;
  return (
    <VisitContext.Provider value={arrival}>
      {section === 'buy' && name ? (
        <Confirm key={`${name}?${query}`} sku={name} query={query} />
      ) : section === 'orders' && name ? (
        <OrderPage key={name} orderNo={name} query={query} />
      ) : section === 'orders' ? (
        <OrderList />
      ) : (
        <div class={isDemo(shop) ? 'two-columns' : 'shelf'}>
          <Products />
          {isDemo(shop) && <BreakPanel />}
        </div>
      )}
    </VisitContext.Provider>
  );
}

function Checkout(): JSX.Element {
  const loaded = useLoad(arrive);
  const route = useRoute();
  const arrival = loaded.data;
  const shop = arrival?.kind === 'closed' ? undefined : arrival?.shop;
  const buyer = arrival?.kind === 'buyer' ? arrival : undefined;
  const name = shop?.name ?? (isDemo(shop) ? t.demo : t.checkout);
  document.title = name;

  // As after a real page load, so that keyboards and screen readers start at the new view.
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.path.join('/')]);

  return (
    <>
      <header>
        <nav class="line">
          <a class="brand line grow" href={link([])}>
            <img src="assets/icon.svg" alt="" width={28} height={28} />
            <span>{name}</span>
          </a>
          {buyer && (
            <a class="button quiet small" href={link(['orders'])}>
              {t.orders}
            </a>
          )}
          {buyer && !jwt && shop?.login_url && <SignIn url={shop.login_url} look="quiet small" />}
          <LanguageSwitch />
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        {arrival ? <View arrival={arrival} route={route} /> : <Pending loaded={loaded} />}
      </main>
      {buyer && jwt && (
        <footer class="muted small centred">
          {t.signedInAs} <strong>{buyer.user}</strong>
          <button type="button" class="button quiet small" onClick={signOut}>
            {t.signOut}
          </button>
        </footer>
      )}
    </>
  );
}

restoreView();
render(<Checkout />, document.body);

// Choosing, confirming, paying, and finding the order again.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { jwt, Shop, succeeded, times } from '../e2e/support/index.mjs';
import { assertAccessible, launch, originOf, PHONE, visit } from './support/browser.mjs';
import { button, choose, GUESTS, heading, merchantSite, ordersOf, placeOrder, shownOrder } from './support/buyer.mjs';

const MARKUP = `<img src=x onerror=alert(1)>"'&amp;`;

test('the checkout', async (t) => {
  const shop = await Shop.open(t, `${GUESTS}name = ${JSON.stringify(MARKUP)}`);
  const browser = await launch(t);

  await t.test('card keys appear once the notice comes, for their buyer alone, and markup stays text', async (t) => {
    const sku = 'a/b?c#<i>%';
    const keys = [`${MARKUP}  two spaces`, `卡密----${'x'.repeat(200)}`];
    await shop.product(encodeURIComponent(sku), { kind: 'keys', name: MARKUP, game: '<u>game</u>' });
    succeeded(await shop.importKeys(encodeURIComponent(sku), keys.join('\n')));
    await shop.coupon(encodeURIComponent('<b>'), { percent_off: 10 });
    const page = await visit(t, browser, shop.port, { ...PHONE, permissions: ['clipboard-read'] });
    const check = async () => {
      await page.getByRole('main').getByText(MARKUP).first().waitFor();
      assert.equal(await page.locator('img[onerror], b, i, u').count(), 0);
      await assertAccessible(page);
    };
    await page.goto('/');
    await check();
    assert.equal(await page.title(), MARKUP);

    await choose(page, MARKUP);
    await page.getByLabel('Quantity').fill('2');
    await page.getByLabel('Coupon').fill('wrong');
    await page.getByText('Check its code').waitFor();
    assert.ok(await button(page, 'Place order').isDisabled());
    await check();
    await page.getByLabel('Coupon').fill(' <b> ');
    await page.getByText('¥18.00').waitFor();
    const order_no = await placeOrder(page);
    await check();

    await shop.pay({ order_no, amount: 1800 });
    await heading(page, 'Here are your card keys');
    await check();
    const shown = await page.locator('.keys code').allInnerTexts();
    assert.deepEqual([...shown].sort(), keys);
    await button(page, 'Copy all').click();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), shown.join('\n'));
    const [file] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
    assert.equal(readFileSync(await file.path(), 'utf8'), `${shown.join('\n')}\n`);

    const later = await page.context().newPage();
    await later.goto('/');
    await later.getByRole('link', { name: 'My orders' }).click();
    await later.getByRole('link', { name: 'Completed' }).waitFor();
    await assertAccessible(later);
    await later.getByRole('link', { name: 'Completed' }).click();
    await heading(later, 'Here are your card keys');

    const stranger = await visit(t, browser, shop.port);
    await stranger.goto(page.url());
    await heading(stranger, 'Order not found');
    await stranger.getByRole('link', { name: 'My orders' }).click();
    await stranger.getByText('You have no orders yet.').waitFor();
  });

  await t.test('a booking from a link keeps its provider, in Chinese and in the dark', async (t) => {
    await shop.product('hour', { kind: 'service' });
    const page = await visit(t, browser, shop.port, { locale: 'zh-CN', colorScheme: 'dark' });
    await page.goto(`/#/buy/hour?provider=${encodeURIComponent(MARKUP)}`);
    await page.getByLabel('优惠券').fill('无');
    await page.getByText('优惠券不可用').waitFor();
    await assertAccessible(page);
    await page.getByLabel('优惠券').fill('');
    await page.getByLabel('备注').fill(' 今晚八点 ');
    await button(page, '提交订单').click();
    await heading(page, '订单待支付');
    const [order] = await ordersOf(shop, 'hour');
    assert.deepEqual(order.metadata, { note: '今晚八点' });
    await shop.pay(order);
    await page.getByText('正在等待接单').waitFor();
    await assertAccessible(page);
    succeeded(await shop.step(order, 'decline', { provider_id: MARKUP }));
    await button(page, 'English').click();
    await heading(page, 'This order cannot be fulfilled');
    await page.getByRole('main').getByText(MARKUP).waitFor();
    await page.getByText('Refund on its way').waitFor();
  });

  await t.test('a price that changes under the buyer is shown before it is charged', async (t) => {
    await shop.product('pad');
    const page = await visit(t, browser, shop.port);
    await choose(page, 'pad');
    await shop.product('pad', { price: 1250 });
    await button(page, 'Place order').click();
    await page.getByText('The price has changed').waitFor();
    await page.getByText('¥12.50').waitFor();
    assert.deepEqual(await ordersOf(shop, 'pad'), []);
    await placeOrder(page);
    assert.equal((await ordersOf(shop, 'pad'))[0].amount, 1250);
  });

  await t.test("the countdown goes by the server's clock", async (t) => {
    await shop.product('cup');
    const page = await visit(t, browser, shop.port);
    await page.clock.setSystemTime(Date.now() + 3_600_000);
    await choose(page, 'cup');
    await placeOrder(page);
    assert.match(await page.getByRole('timer').innerText(), /^1[345]:\d\d$/);
  });

  await t.test('an order that is not paid in time expires while its page is open', async (t) => {
    const hasty = await Shop.open(t, `${GUESTS}[orders]\npay_within = "500ms"`);
    await hasty.product('cup');
    const page = await visit(t, browser, hasty.port);
    await choose(page, 'cup');
    await placeOrder(page);
    await heading(page, 'Order expired');
  });

  await t.test("a buyer comes from the merchant's login, and the JWT is in no address or log", async (t) => {
    const token = jwt({ sub: MARKUP });
    const site = await merchantSite(
      t,
      (url) => `<form method=post action="${originOf(members.port)}/v1/logins${url === '/account' ? '#/orders' : ''}">
             <input type=hidden name=jwt value="${token}"><button>Log in</button></form>`,
    );
    const members = await Shop.open(t, `[checkout]\nlogin_url = "${site.url}/login"`);
    await members.product('cup');
    const page = await visit(t, browser, members.port, { origins: [site.url] });
    const seen = [];
    page.on('request', (request) => seen.push(request.url(), request.headers().referer));
    page.on('framenavigated', (frame) => seen.push(frame.url()));
    await page.goto('/#/buy/cup?quantity=3');
    await heading(page, 'Sign in to buy');
    await assertAccessible(page);
    await page.getByRole('link', { name: 'Sign in' }).click();
    await button(page, 'Log in').click();
    await button(page, 'Place order').click();
    await shownOrder(page);
    await page.getByText(MARKUP).waitFor();
    const [order] = await ordersOf(members, 'cup');
    assert.deepEqual([order.user_id, order.amount], [MARKUP, 3000]);
    await button(page, 'Sign out').click();
    await heading(page, 'Sign in to buy');
    await page.goto(`${site.url}/account`);
    await button(page, 'Log in').click();
    await page.getByRole('link', { name: 'Unpaid' }).waitFor();
    assert.ok(![...seen, members.output].join().includes(token.split('.')[2]));
  });

  await t.test('a buyer whose login has expired does not become a guest unawares', async (t) => {
    const page = await visit(t, browser, shop.port);
    const value = jwt({ sub: 'ann', exp: 1 });
    await page.context().addCookies([{ name: 'orderonce_login', value, url: originOf(shop.port) }]);
    await page.goto('/');
    await heading(page, 'Your login has expired');
    await button(page, 'Go on as a guest').click();
    await heading(page, 'Choose a product');
  });

  await t.test('a long list comes in pages, and what is sold out cannot be bought', async (t) => {
    await times(30, (i) => shop.product(`x${i}`));
    await shop.product('z', { initial_stock: 0 });
    const page = await visit(t, browser, shop.port);
    await page.goto('/');
    await button(page, 'Show more').click();
    const last = page.getByRole('article').filter({ has: page.getByRole('heading', { name: 'z', exact: true }) });
    await last.getByText('Sold out').waitFor();
    assert.equal(await last.getByRole('link').count(), 0);
  });
});

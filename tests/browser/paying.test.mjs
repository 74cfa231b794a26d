// Each way to pay, against the channels' simulators.
import assert from 'node:assert/strict';
import test from 'node:test';
import { encode } from '../../web/node_modules/uqr/dist/index.mjs';
import { NO_QUERIES, PayingShop } from '../e2e/support/channels/index.mjs';
import { startDemo, temporaryFolder } from '../e2e/support/index.mjs';
import { assertAccessible, launch, PHONE, visit } from './support/browser.mjs';
import { button, choose, GUESTS, heading, merchantSite, placeOrder } from './support/buyer.mjs';

const DELIVERED = 'Here are your card keys';
const WAITING = 'Waiting for your payment to be confirmed';

async function assertCodeShows(page, name, text) {
  const path = await page.getByRole('img', { name }).locator('path').getAttribute('d');
  const { data } = encode(text(), { ecc: 'M', border: 4 });
  assert.deepEqual(
    data,
    data.map((row, y) => row.map((_, x) => path.includes(`M${x} ${y}h`))),
  );
}

test('paying', async (t) => {
  const site = await merchantSite(t, () => '<h1>Our cashier</h1>');
  const open = async (settings) => {
    const shop = await PayingShop.open(t, { payments: NO_QUERIES, tables: GUESTS + settings });
    await shop.keyProduct('card', 5);
    return shop;
  };
  const [shop, browser] = await Promise.all([open(`pay_url = "${site.url}/pay/{order_no}"`), launch(t)]);
  const unpaid = async (t, at, options) => {
    const page = await visit(t, browser, at.port, { origins: [site.url, at.alipay.url], ...options });
    await choose(page, 'card');
    const order_no = await placeOrder(page);
    return { page, order_no, attempt_no: `${order_no}_1` };
  };

  await t.test('by QR code, with one attempt however often the button is pressed', async (t) => {
    const scanning = await open('alipay_qr = true');
    for (const [channel, way, app] of [
      [scanning.wechat, 'WeChat Pay', 'WeChat'],
      [scanning.alipay, 'Alipay', 'Alipay'],
    ]) {
      const { page, order_no, attempt_no } = await unpaid(t, scanning);
      await button(page, `Pay with ${way}`).evaluate((element) => [element.click(), element.click()]);
      await assertCodeShows(page, `Scan with ${app} to pay`, () => channel.trades.get(attempt_no).code);
      await assertAccessible(page);
      assert.equal(await scanning.attemptStates({ order_no }), 'open');
      await channel.notify(scanning, channel.pay({ attempt_no }));
      await heading(page, DELIVERED);
    }
  });

  await t.test('a buyer who is back from Alipay before its notice waits, and then sees the keys', async (t) => {
    const { page, attempt_no } = await unpaid(t, shop, { ...PHONE, userAgent: 'Mozilla/5.0 (iPhone) Mobile' });
    await page.route(`${shop.alipay.url}/**`, (route) =>
      route.fulfill({ contentType: 'text/html', body: '<h1>Alipay' }),
    );
    await button(page, 'Pay with Alipay').click();
    await heading(page, 'Alipay');
    assert.equal(shop.alipay.visit(page.url()).fields.method, 'alipay.trade.wap.pay');
    const trade = shop.alipay.pay({ attempt_no });
    await page.goto(`/?out_trade_no=${attempt_no}&total_amount=10.00&sign=unchecked`);
    await page.getByText(WAITING).waitFor();
    assert.equal(new URL(page.url()).search, '');
    await shop.alipay.notify(shop, trade);
    await heading(page, DELIVERED);
  });

  await t.test("at the merchant's own cashier, which is not told the page's address", async (t) => {
    const { page, order_no } = await unpaid(t, shop);
    await button(page, 'Go to payment').click();
    await heading(page, 'Our cashier');
    assert.deepEqual([site.calls[0].url, site.calls[0].headers.referer], [`/pay/${order_no}`, undefined]);
    await page.goBack();
    await page.getByText(WAITING).waitFor();
    await shop.pay({ order_no, amount: 1000 });
    await heading(page, DELIVERED);
  });

  await t.test('in the demo, whose panel breaks nothing even with an unpaid order in its way', async (t) => {
    const { port } = await startDemo(t, temporaryFolder(t));
    const page = await visit(t, browser, port);
    await choose(page, 'Gift card 礼品卡');
    await placeOrder(page);
    await page.goBack();
    await button(page, 'Run all').click();
    await page.getByText('Callback log stopped').waitFor();
    const findings = await page.locator('.experiments .row').allInnerTexts();
    const expected = [
      /^1 order\s+Client guard stopped 19$/,
      /^1 order\s+Token claim stopped 19$/,
      /^1 order\s+(Business lock|Database) stopped 1$/,
      /^1 order\s+Token claim stopped 1$/,
      /^1 card key\s+Callback log stopped 4$/,
    ];
    for (const [index, pattern] of expected.entries()) assert.match(findings[index], pattern);
    await assertAccessible(page);

    await page.goForward();
    await button(page, 'Pay at the practice cashier').click();
    await button(page, 'Pay ¥19.90').click();
    await page.getByText(/^DEMO-\w{12}$/).waitFor();
  });
});

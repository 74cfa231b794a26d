// An operator's day in the order service's console. The steps share one shop and one page, and run in turn.
import assert from 'node:assert/strict';
import test from 'node:test';
import iconv from 'iconv-lite';
import { about, webhook } from '../e2e/support/events.mjs';
import { basket, eventually, refused, Shop, succeeded, times } from '../e2e/support/index.mjs';
import { WORKBOOK, workbook } from '../e2e/support/workbook.mjs';
import { assertAccessible, launch, PHONE } from './support/browser.mjs';
import { Operator } from './support/console.mjs';

const MARKUP = '<img src=x onerror=alert(1)>/?#&"';
const BUYER = `ann ${MARKUP}`;
const KEY = `甲${MARKUP}`;

test("an operator's day", async (t) => {
  const hook = await webhook(t);
  const shop = await Shop.open(t, `[risk]\nalert_after = 3\n${hook.settings('name = "erp"')}`);
  const browser = await launch(t);
  const operator = await Operator.logIn(t, browser, shop);
  const { page } = operator;
  const addresses = [];
  page.on('request', (request) => addresses.push(request.url(), request.frame().url()));
  const upload = (name, mimeType, buffer) =>
    page.getByLabel('Or choose a file').setInputFiles({ name, mimeType, buffer });
  let order;

  await t.test('makes a product, at exactly the price that was typed', async () => {
    await operator.open('products');
    await operator.sees('No products yet');
    await operator.begin('New product', { Name: MARKUP, SKU: 'card', Price: '19.905' });
    await operator.confirmation.click();
    await operator.sees('Price: enter a number with at most 2 decimals');
    await assertAccessible(page);
    await operator.dialog.getByLabel('Price').fill('１９.９');
    await operator.confirmation.click();
    await page.getByRole('heading', { name: MARKUP }).waitFor();
    assert.equal(succeeded(await shop.admin('GET', '/products/card')).price, 1990);

    await operator.open('products');
    await operator.begin('New product', { Name: 'Another', SKU: 'card', Price: '1' });
    await operator.confirmation.click();
    await operator.sees('card exists already');
    await operator.button('Back').click();
  });

  await t.test('imports keys from a GBK table, a workbook and pasted text, each after its preview', async () => {
    await operator.open('products', 'card');
    await upload('进货.csv', 'application/vnd.ms-excel', iconv.encode(`序号,卡号,密码\n1,001,甲\n2,002,乙\n`, 'gbk'));
    await operator.sees('choose its encoding above');
    await page.getByLabel('Encoding').selectOption('GB18030');
    for (const column of ['卡号', '密码']) await page.getByLabel(column).check();
    await operator.sees('001----甲');
    await operator.sees('New keys: 2.');
    await assertAccessible(page);
    assert.equal(await shop.stock('card'), 0);
    await operator.button('Import 2 keys').dblclick();
    await operator.sees('Keys now on sale: 2 more');
    await operator.act('Withdraw');
    assert.equal(await shop.stock('card'), 0);

    await page.getByLabel('Paste keys').fill(`${KEY}\n\nSECRET-2\n${KEY}`);
    await operator.button('Preview').click();
    await operator.sees('Line 4: earlier in this file');
    // Two keys are stored too fast to be watched, so the import is held back and its batch is made up.
    const held = new Promise((resolve) => page.route('**/card/keys', resolve, { times: 1 }));
    await page.route('**/key-batches?sku=card&limit=1', (route) =>
      route.fulfill({ json: { data: [{ progress: 40 }] } }),
    );
    await operator.button('Import 2 keys').click();
    await operator.sees('Storing the keys 40%');
    await (await held).continue();

    await upload('keys.xlsx', WORKBOOK, workbook({ old: [['key'], ['SECRET-2']], new: [['key'], ['SECRET-3']] }));
    await operator.sees('Line 2: already in stock');
    assert.ok(await operator.button('Import 0 keys').isDisabled());
    await page.getByLabel('Sheet').selectOption('new');
    await operator.button('Import 1 key').click();
    await operator.sees('Keys now on sale: 1 more');
    assert.match(await operator.download('Export unsold'), /onerror.*\r?\n.*SECRET-2.*\r?\n.*SECRET-3/);
  });

  await t.test('makes a coupon, withdraws it and brings it back', async () => {
    await operator.open('coupons');
    await operator.act('New coupon', { Code: MARKUP, 'Amount off': '0.29', 'Uses in all': '5' });
    await operator.act('Withdraw');
    await operator.act('Reactivate');
    await operator.sees('Active');
    const [{ code, amount_off, max_uses, active }] = await shop.list('/coupons');
    assert.deepEqual([code, amount_off, max_uses, active], [MARKUP, 29, 5, true]);
  });

  await t.test('finds an order by its card key, reads its story, and replaces the key', async () => {
    [order] = await times(4, async () => succeeded(await shop.submit(BUYER, MARKUP, basket('card')), 201));
    await times(2, () => shop.pay(order, { transaction_id: MARKUP }));
    await operator.open('orders');
    await page.getByRole('searchbox').fill(KEY);
    await page.keyboard.press('Enter');
    await operator.sees('Found by card key');
    await page.getByRole('link', { name: order.order_no }).click();
    for (const text of ['Order submitted', 'Channel resend', 'Payment notice for ¥19.90', 'Card keys delivered', BUYER])
      await operator.sees(text);
    assert.ok(!(await page.content()).includes('甲'));
    await operator.act('Replace');
    await operator.button('Show keys').click();
    await operator.sees('SECRET-2');
    await operator.sees('小李: Replaced a card key');
    await assertAccessible(page);
    assert.ok(!addresses.some((address) => address.includes(encodeURIComponent('甲'))));
  });

  await t.test('refunds once for a double click, and once for a lost reply and a reload', async () => {
    const refunds = async () => (await shop.read(order)).refunds.map(({ amount }) => amount);
    await operator.begin('Refund', { 'Amount to refund': '8.8' });
    assert.deepEqual(await refunds(), []);
    await operator.button('Refund ¥8.80').evaluate((button) => [button.click(), button.click()]);
    await operator.sees('Refund of ¥8.80');

    await page.route('**/refunds', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await operator.begin('Refund', { 'Amount to refund': '1' });
    await operator.confirmation.dblclick();
    await operator.sees('It may have gone through');
    await page.reload();
    await operator.act('Refund', { 'Amount to refund': '1' });
    await operator.sees('This had already gone through');
    assert.deepEqual(await refunds(), [880, 100]);

    await operator.act('Refund', { 'Amount to refund': '1' });
    // The next dialog proposes what is left, so the page must have loaded again.
    await operator.sees('¥10.80');
    await operator.act('Refund');
    assert.deepEqual(await refunds(), [880, 100, 100, 910]);
    await operator.button('Refund').waitFor({ state: 'detached' });
  });

  await t.test('resends an event from the timeline', async () => {
    await operator.act('Resend', {}, page.locator('.timeline li', { hasText: 'Order submitted' }));
    await hook.takes('it comes twice', () => hook.taken.filter(about(order, 'order.created')).length === 2);
  });

  await t.test('blocks the buyer behind an alert, and unblocks them', async () => {
    await eventually('the alert is raised', async () =>
      (await shop.list('/alerts?limit=1000')).some(({ user_id }) => user_id),
    );
    await operator.open('risk');
    await operator.act('Block', { Note: MARKUP }, operator.row('Many repeated requests'));
    refused(await shop.buy(BUYER, 'card'), 403, 'buyer_blocked');
    await page.getByRole('link', { name: BUYER }).first().click();
    await operator.sees(/Blocked since .*onerror/);
    await operator.row('Completed').waitFor();
    await operator.act('Unblock');
    await shop.order(BUYER, 'card');

    // A block whose reply was lost must not swallow a later one.
    await page.route('**/block', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await operator.act('Block');
    await operator.act('Unblock');
    await operator.act('Block');
    refused(await shop.buy(BUYER, 'card'), 403, 'buyer_blocked');
    await operator.act('Unblock');
  });

  await t.test('returns a payment that does not match its order', async () => {
    await shop.pay(order, { transaction_id: 'short', amount: 990, currency: 'USD' });
    await operator.open('cases');
    await operator.row('short').getByText('$9.90 USD', { exact: true }).waitFor();
    await operator.sees('signed reported $9.90 USD in transaction short, but the order is for ¥19.90');
    await operator.act('Refund');
    await operator.sees('Nothing is waiting');
    const refund = (await shop.read(order)).refunds.at(-1);
    assert.equal(refund.amount, 990);

    succeeded(await shop.notify('refund.failed', { refund_no: refund.refund_no }));
    await operator.open(`orders/${order.order_no}`);
    await operator.sees('Refund of $9.90 USD');
    await operator.open('cases');
    await operator.row(refund.refund_no).getByText('$9.90 USD', { exact: true }).waitFor();
  });

  await t.test("reassigns a booking, completes it, and downloads the provider's statement", async () => {
    await shop.product('hour', { kind: 'service', commission_bps: 1500 });
    const booking = await shop.order('bo', 'hour', { provider_id: 'lee' });
    await shop.pay(booking);
    await operator.open('orders', booking.order_no);
    await operator.act('Reassign', { 'Provider id': MARKUP });
    await operator.act('Mark completed');
    await operator.open('providers');
    await page.getByRole('link', { name: MARKUP }).click();
    await operator.sees('¥8.50');
    assert.match(await operator.download('Download statement'), new RegExp(`${booking.order_no}.*,1000,150,850,850`));
    const past = await operator.download('Download statement', { 'Last day': '2025-06-30' });
    assert.ok(past.includes('balance') && !past.includes(booking.order_no));
  });

  await t.test('changes stock, pages through orders, and reads the figures', async () => {
    await shop.product('pad', { initial_stock: 0 });
    await operator.open('products', 'pad');
    await operator.act('Change stock', { 'Units to add': '20' });
    await times(20, (i) => shop.order(`u${i}`, 'pad'));
    await operator.open('orders?status=pending');
    assert.equal(await page.locator('.list tbody tr').count(), 20);
    await operator.button('Next').click();
    await operator.row(BUYER).waitFor();
    assert.equal(await page.locator('.list tbody tr').count(), 1);

    await operator.open('overview');
    await page.locator('.totals', { hasText: /Orders23Payments2Revenue¥29\.90Repeats stopped5/ }).waitFor();
    await page.locator('.health li', { hasText: 'erp' }).getByText('Working').waitFor();
    assert.equal(await page.locator('canvas').count(), 4);
    await assertAccessible(page);
    await shop.audit();
  });

  await t.test(
    'on a phone, in Chinese and in the dark, each view fits, is accessible and shows markup as text',
    async (t) => {
      const phone = await Operator.logIn(t, browser, shop, { ...PHONE, locale: 'zh-CN', colorScheme: 'dark' });
      const views = ['overview', 'orders', `orders/${order.order_no}`, 'products', 'products/card', 'coupons'];
      views.push('cases?state=resolved', `buyers/${encodeURIComponent(BUYER)}`, 'events', 'activity');
      for (const view of views) {
        await phone.open(view);
        assert.match(await phone.page.locator('main').innerText(), /\p{Script=Han}/u);
        assert.equal(await phone.page.locator('main img, [role=alert]').count(), 0);
        await assertAccessible(phone.page);
      }
    },
  );
});

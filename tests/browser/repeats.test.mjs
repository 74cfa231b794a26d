// One purchase gives one order, whatever the buyer and the network do.
import assert from 'node:assert/strict';
import test from 'node:test';
import { eventually, Shop } from '../e2e/support/index.mjs';
import { assertAccessible, launch, visit } from './support/browser.mjs';
import { button, choose, GUESTS, heading, ORDERS, ordersOf, placeOrder, shownOrder } from './support/buyer.mjs';

const ASKED = 'You have already ordered this';

/** Holds back the page's next submit. Gives its Playwright route. */
async function submitHeld(page) {
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  await page.route(ORDERS, (route) => hold(route), { times: 1 });
  await button(page, 'Place order').click();
  return held;
}

async function secondTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await button(tab, 'Place order').waitFor();
  return tab;
}

// Each starts on the confirmation of a product of its own, and gives the numbers of all the orders that should exist.
const CASES = {
  async 'a double click sends one request'(page) {
    const sent = [];
    page.on('request', (request) => request.url().endsWith('/v1/orders') && sent.push(request));
    await button(page, 'Place order').dblclick();
    const orderNo = await shownOrder(page);
    assert.equal(sent.length, 1);
    return [orderNo];
  },

  async 'a refresh while the reply is slow leads to the order'(page) {
    const route = await submitHeld(page);
    const { order_no } = await (await route.fetch()).json();
    assert.ok(await button(page, 'Placing your order…').isDisabled());
    await page.reload();
    assert.equal(await shownOrder(page), order_no);
    return [order_no];
  },

  async 'a refresh while the request is slow makes the order, and the late request no other'(page) {
    await button(page, 'One more').click();
    const late = (await submitHeld(page)).request();
    await page.reload();
    const orderNo = await shownOrder(page);
    const reply = await page.request.post(late.url(), { headers: late.headers(), data: late.postData() });
    assert.deepEqual([(await reply.json()).order_no, (await reply.json()).amount], [orderNo, 2000]);
    return [orderNo];
  },

  async 'Back skips the form, and submitting it again offers the first order'(page, { sku }) {
    const orderNo = await placeOrder(page);
    await page.goBack();
    await heading(page, 'Choose a product');
    await choose(page, sku);
    // The second half of a double click may land on the dialog.
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const another = document.querySelector('dialog .halves button');
        another?.click();
        if (another) observer.disconnect();
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
    await button(page, 'Place order').click();
    await heading(page, ASKED);
    await assertAccessible(page);
    await button(page, 'See that order').click();
    assert.equal(await shownOrder(page), orderNo);
    return [orderNo];
  },

  async 'two tabs that submit together show the same order'(page) {
    const tab = await secondTab(page);
    const routes = [await submitHeld(page), await submitHeld(tab)];
    await Promise.all(routes.map((route) => route.continue()));
    const orderNo = await shownOrder(page);
    assert.equal(await shownOrder(tab), orderNo);
    return [orderNo];
  },

  async 'a forgotten tab asks first, even when the server would take a new order'(page, { shop }) {
    const tab = await secondTab(page);
    const order_no = await placeOrder(page);
    await shop.pay({ order_no, amount: 1000 });
    await button(tab, 'One more').click();
    await button(tab, 'Place order').click();
    await tab.getByRole('dialog').getByText('Paid').waitFor();
    await button(tab, 'See that order').click();
    assert.equal(await shownOrder(tab), order_no);
    return [order_no];
  },

  async 'a dropped reply is retried, and the risk log calls it a retry'(page, { shop }) {
    const route = await submitHeld(page);
    const { order_no, user_id } = await (await route.fetch()).json();
    await route.abort('connectionreset');
    assert.equal(await shownOrder(page), order_no);
    const row = await eventually('it is logged', async () => (await shop.list(`/interceptions?user_id=${user_id}`))[0]);
    assert.deepEqual([row.reason, row.cause], ['replayed', 'retry']);
    return [order_no];
  },

  async 'a buyer who waits in vain is told to press again, and gets the first order'(page) {
    const route = await submitHeld(page);
    const { order_no } = await (await route.fetch()).json();
    await route.fulfill({ status: 503, headers: { 'retry-after': '600' } });
    await page.getByText('you will not get two').waitFor();
    assert.equal(await placeOrder(page), order_no);
    return [order_no];
  },

  async '"Buy another" gives exactly one more'(page, { sku }) {
    const first = await placeOrder(page);
    await page.goBack();
    await choose(page, sku);
    await button(page, 'Place order').click();
    await button(page, 'Buy another').dblclick();
    return [first, await shownOrder(page)];
  },

  async 'after a cancel, the same form makes a new order without asking'(page) {
    const form = page.url();
    const first = await placeOrder(page);
    await button(page, 'Cancel order').click();
    await button(page, 'Yes, cancel it').click();
    await heading(page, 'Order cancelled');
    await page.goto(form);
    return [first, await placeOrder(page)];
  },
};

test('repeats in the checkout', async (t) => {
  // A paid order blocks nothing here, so what stops its repeat is the page.
  const shop = await Shop.open(t, `${GUESTS}[orders]\nrepeat_window = "1ms"`);
  const browser = await launch(t);
  for (const [index, [name, act]] of Object.entries(CASES).entries()) {
    await t.test(name, async (t) => {
      const sku = `product-${index}`;
      await shop.product(sku);
      const page = await visit(t, browser, shop.port);
      await choose(page, sku);
      const expected = await act(page, { shop, sku });
      assert.deepEqual(
        (await ordersOf(shop, sku)).map(({ order_no }) => order_no),
        expected,
      );
    });
  }
  await shop.audit();
});

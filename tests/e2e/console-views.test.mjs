import assert from 'node:assert/strict';
import test from 'node:test';
import { pastDay } from './support/console.mjs';
import { DELIVERY_MS, webhook } from './support/events.mjs';
import { basket, eventually, refused, Shop, succeeded, times } from './support/index.mjs';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const timelineOf = (shop, order) => shop.list(`/orders/${order.order_no}/timeline`);
const story = (entries) => entries.map((entry) => entry.step?.type ?? entry.kind);

test('an order is found by whatever a buyer might paste', async (t) => {
  const shop = await Shop.open(t, '[limits]\nunpaid_orders = 0');
  const [key, unsold] = await shop.keyProduct('k', 2);
  const order = succeeded(await shop.submit('ann', 'cart-7', basket('k')), 201);
  const { attempt_no } = succeeded(await shop.step(order, 'payments', { channel: 'signed' }), 201);
  await shop.pay(order, { transaction_id: 'tx-1' });
  await shop.pay({ order_no: 'nobody', amount: 5 }, { transaction_id: 'tx-2' });
  const { refund_no } = succeeded(await shop.refund(order, 1), 201);
  const search = async (text) => succeeded(await shop.admin('POST', '/orders/search', { text }));

  const texts = { order_no: order.order_no.toLowerCase(), refund_no, attempt_no, transaction_id: 'tx-1' };
  for (const [by, text] of Object.entries({ ...texts, card_key: key, request_no: 'cart-7', user_id: 'ann' })) {
    const { data } = await search(` ${text}\u3000\n`);
    const isOrderNo = text === order.order_no;
    assert.deepEqual(
      data.map((found) => [found.matched_by, found.order_no]),
      [[isOrderNo ? 'order_no' : by, order.order_no]],
    );
  }
  const wrongTail = order.order_no.slice(0, -1) + (order.order_no.endsWith('0') ? '1' : '0');
  for (const text of [unsold, 'cart', 'tx-', '%', 'cart-7\tann', wrongTail])
    assert.deepEqual(await search(text), { data: [], stray_payments: [], has_more: false });
  assert.equal((await search('tx-2')).stray_payments[0].amount, 5);
  for (const text of [' ', 7]) refused(await shop.admin('POST', '/orders/search', { text }), 400, 'invalid_request');

  await shop.product('a');
  await times(21, (i) => shop.submit(`u${i}`, 'shared', basket('a')));
  const shared = await search('shared');
  assert.deepEqual([shared.data.length, shared.has_more], [20, true]);
  assert.ok(!shop.output.includes(key));
});

test("a timeline tells one order's story in order, with each event's delivery", async (t) => {
  const hook = await webhook(t);
  const shop = await Shop.open(t, hook.settings());
  const [key] = await shop.keyProduct('k', 3);
  const [order, other] = await times(2, async (i) => succeeded(await shop.submit(`u${i}`, 'k', basket('k')), 201));
  await shop.submit('u0', 'k', basket('k'));
  await shop.cancel(other);
  await shop.pay(order);
  await shop.pay(order);
  await shop.admin('POST', `/orders/${order.order_no}/replace-key`, { key });
  await shop.notify('refund.succeeded', { refund_no: (await shop.refund(order, 400)).json.refund_no });
  await shop.refund(order, 600);
  await shop.pay(order, { transaction_id: 'odd', amount: 1 });

  const entries = await eventually(
    'the repeats are written and the events sent',
    async () => {
      const all = await timelineOf(shop, order);
      const isSent = all.every(({ step }) => !step || step.event.deliveries[0].status === 'sent');
      return isSent && all.filter(({ repeat }) => repeat).length === 2 && all;
    },
    DELIVERY_MS,
  );
  assert.deepEqual(story(entries), [
    ...['order.created', 'repeat', 'payment', 'order.paid', 'order.completed', 'repeat'],
    ...['action', 'order.key_replaced', 'refund', 'refund.requested', 'refund.succeeded'],
    ...['refund', 'refund.requested', 'payment', 'alert'],
  ]);
  const listed = (await shop.list(`/events?order_no=${order.order_no}`)).filter(({ type }) => type !== 'alert.raised');
  assert.deepEqual(
    entries.filter(({ step }) => step).map(({ step }) => step.event),
    listed.reverse(),
  );
  assert.deepEqual(story(await timelineOf(shop, other)), ['order.created', 'order.cancelled']);
  assert.doesNotMatch(JSON.stringify(entries), /CARD-/);
  refused(await shop.admin('GET', '/orders/nothing/timeline'), 404, 'not_found');
});

test('the steps of an order outlast its events', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('hour', { kind: 'service' });
  const order = await shop.order('ann', 'hour');
  await shop.pay(order);
  await shop.step(order, 'accept', { provider_id: 'lee' });
  await shop.step(order, 'complete');
  const steps = ['order.created', 'order.paid', 'order.accepted', 'order.completed'];
  const events = async () => (await timelineOf(shop, order)).flatMap(({ step }) => step?.event?.type ?? []);
  assert.deepEqual(await events(), steps);
  assert.equal((await shop.list('/providers'))[0].provider_id, 'lee');

  shop.configure({ tables: '[retention]\nevents = "1s"' });
  await shop.crashAndRestart();
  await eventually('the events are retired', async () => (await events()).length === 0);
  assert.deepEqual(story(await timelineOf(shop, order)).sort(), [...steps, 'payment'].sort());
});

test('the figures count each row once, over a crash, and also a row that committed late', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const totals = async () => {
    const figures = succeeded(await shop.admin('GET', `/figures${pastDay()}`));
    const { interceptions_by_cause: causes, interceptions_by_layer: layers } = figures;
    const series = [figures.orders, figures.payments, figures.revenue, causes.channel, layers.callback_log];
    return series.map(sum).join();
  };
  const reaches = (wanted) => eventually(`the totals are ${wanted}`, async () => (await totals()) === wanted, 30_000);
  const orders = await times(9, (i) => shop.order(`u${i}`, 'a'));
  for (const index of [0, 1, 1, 1]) await shop.pay(orders[index]);
  await shop.pay(orders[2], { amount: 1 });
  await reaches('9,2,2000,2,2');
  await shop.crashAndRestart();
  await shop.order('ann', 'a');
  await reaches('10,2,2000,2,2');

  // As a node would write it whose clock is an hour behind.
  const id = BigInt(Date.now() - 3_600_000 - Date.UTC(2025, 0)) * 1000n * 2048n;
  await shop.sql(
    `INSERT INTO interceptions VALUES (${id}, '', '', '', '', '', 'replayed', 'callback_log', 'channel', 5)`,
  );
  await reaches('10,2,2000,7,7');

  for (const query of ['', '?from=2027-01-01T00:01:00Z', '?from=2027-01-01T00:00:00Z&step=20m'])
    refused(await shop.admin('GET', `/figures${query}`), 400, 'invalid_request');
  const ancient = succeeded(await shop.admin('GET', '/figures?from=1950-01-01T00:00:00%2B08:00&step=1d&steps=2'));
  assert.deepEqual(ancient.orders, [0, 0]);
});

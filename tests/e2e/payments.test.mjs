import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, distinct, eventually, payment, Shop, succeeded, times, uuid } from './support/index.mjs';

test('fifty copies of a notice deliver once, also after a crash', async (t) => {
  const shop = await Shop.open(t);
  await shop.keyProduct('k', 10);
  const order = succeeded(await shop.submit('ann', uuid(), basket('k', 3)), 201);
  assert.deepEqual((await shop.read(order)).keys ?? [], []);
  const results = await times(50, () => shop.pay(order));
  assert.deepEqual(results.sort(), ['applied', ...Array(49).fill('duplicate')]);
  await shop.crashAndRestart();
  assert.equal(await shop.pay(order), 'duplicate');
  const now = await shop.read(order);
  assert.deepEqual(
    [now.status, distinct(now.keys), now.payments.length, await shop.stock('k')],
    ['completed', 3, 1, 7],
  );
  await shop.audit();
});

test('an unsigned, stale or wrong notice delivers nothing', async (t) => {
  const shop = await Shop.open(t);
  await shop.keyProduct('k', 1);
  const order = await shop.order('ann', 'k');
  assert.equal((await shop.notify('payment.succeeded', payment(order), { signature: 'v1,AAAA' })).status, 401);
  assert.equal((await shop.notify('payment.succeeded', payment(order), { age: 3600 })).status, 401);
  assert.equal(succeeded(await shop.notify('payment.pending', payment(order))).result, 'ignored');
  assert.equal(await shop.pay(order, { transaction_id: 'short', amount: 999 }), 'mismatch');
  assert.equal(await shop.pay(order, { transaction_id: 'dollars', currency: 'USD' }), 'mismatch');
  assert.equal((await shop.read(order)).status, 'pending');
  await eventually('an alert names the order', async () =>
    succeeded(await shop.admin('GET', '/alerts')).data.some((alert) => alert.order_no === order.order_no),
  );
  assert.equal(await shop.pay(order), 'applied');
});

test('paying twice gives one delivery and one refund', async (t) => {
  const shop = await Shop.open(t);
  await shop.keyProduct('k', 5);
  const order = await shop.order('ann', 'k');
  const results = await times(2, (i) => shop.pay(order, { transaction_id: `tx${i}` }));
  assert.deepEqual(results.sort(), ['applied', 'refund_due']);
  const [refund, ...others] = (await shop.read(order)).refunds;
  assert.deepEqual([refund.amount, others], [1000, []]);
  succeeded(await shop.notify('refund.succeeded', { refund_no: refund.refund_no }));
  const now = await shop.read(order);
  assert.deepEqual([now.status, now.keys.length, now.refunds[0].status], ['completed', 1, 'succeeded']);
  await shop.audit();
});

test('a late payment is honoured while stock lasts, and refunded after that', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "1s"');
  await shop.keyProduct('k', 1);
  const lapse = async (user) => {
    const order = await shop.order(user, 'k');
    await eventually('the order expires', async () => (await shop.read(order)).status === 'expired');
    return order;
  };
  const [first, second] = [await lapse('ann'), await lapse('bo')];
  assert.deepEqual(
    [await shop.pay(first), await shop.pay(second), await shop.stock('k')],
    ['applied', 'refund_due', 0],
  );
  await shop.audit();
});

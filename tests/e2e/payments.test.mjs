import assert from 'node:assert/strict';
import test from 'node:test';
import {
  basket,
  distinct,
  eventually,
  invalid,
  payment,
  refused,
  Shop,
  succeeded,
  times,
  uuid,
} from './support/index.mjs';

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
  assert.deepEqual(await shop.refundEvents(order), ['refund.requested']);
  succeeded(await shop.notify('refund.succeeded', { refund_no: refund.refund_no }));
  const now = await shop.read(order);
  assert.deepEqual([now.status, now.keys.length, now.refunds[0].status], ['completed', 1, 'succeeded']);
  await eventually('the success has an event', async () =>
    (await shop.refundEvents(order)).includes('refund.succeeded'),
  );
  await shop.audit();
});

test('a late payment is honoured while stock lasts, and refunded after that', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "100ms"');
  await shop.keyProduct('k', 1);
  const lapse = async (user) => shop.reaches(await shop.order(user, 'k'), 'expired');
  const [first, second] = [await lapse('ann'), await lapse('bo')];
  assert.deepEqual(
    [await shop.pay(first), await shop.pay(second), await shop.stock('k')],
    ['applied', 'refund_due', 0],
  );
  await shop.audit();
});

test('a payment for a cancelled order, or past late_grace, is refunded once', async (t) => {
  const shop = await Shop.open(t, '[orders]\nlate_grace = "0s"');
  await shop.keyProduct('k', 2);
  const cancelled = await shop.order('ann', 'k');
  succeeded(await shop.cancel(cancelled));
  shop.configure({ env: { ORDERONCE_ORDERS_PAY_WITHIN: '1ms' } });
  await shop.stop();
  await shop.start();
  const expired = await shop.reaches(await shop.order('bo', 'k'), 'expired');
  for (const order of [cancelled, expired]) {
    assert.deepEqual([await shop.pay(order), await shop.pay(order)], ['refund_due', 'duplicate']);
    const { keys, refunds } = await shop.read(order);
    assert.deepEqual([keys, refunds.map((refund) => refund.amount)], [[], [1000]]);
  }
  assert.equal(await shop.stock('k'), 2);
  await shop.audit();
});

test('a resend moves nothing, and a known transaction with other content stands before the operator', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const [paid, other] = [await shop.order('ann', 'a'), await shop.order('bo', 'a')];
  await shop.pay(paid, { transaction_id: 'tx' });
  const before = await shop.read(paid);
  assert.equal(await shop.pay(paid, { transaction_id: 'tx' }), 'duplicate');
  assert.deepEqual(await shop.read(paid), before);
  for (const [order, fields] of [
    [other, { transaction_id: 'tx' }],
    [paid, { transaction_id: 'tx', amount: 1 }],
    [{ order_no: 'unknown', amount: 5 }, {}],
  ])
    assert.deepEqual([await shop.pay(order, fields), await shop.pay(order, fields)], ['mismatch', 'duplicate']);
  assert.equal((await shop.list('/cases?state=open')).length, 3);
  assert.equal((await shop.read(other)).status, 'pending');
  assert.equal(await shop.pay(other, { transaction_id: 'TX' }), 'applied');

  invalid(await shop.notify('payment.succeeded', payment(other, { amount: '10.00' })), /amount/);
  refused(await shop.notify('payment.succeeded', payment(other), { age: -3600 }), 401, 'unauthorized');
  refused(await shop.call(null, 'POST', '/callbacks/signed', {}), 401, 'unauthorized');
  refused(await shop.call(null, 'POST', '/callbacks/other', {}), 404, 'not_found');
  await shop.audit();
});

test('pending refunds count against what is left, failed ones do not, and confirmed ones close the order', async (t) => {
  const shop = await Shop.open(t);
  await shop.keyProduct('k', 1);
  const order = await shop.order('ann', 'k');
  await shop.pay(order);
  const settle = async (type, { refund_no }) => succeeded(await shop.notify(`refund.${type}`, { refund_no })).result;
  const race = await times(5, () => shop.refund(order, 600));
  assert.deepEqual(race.map((reply) => reply.status).sort(), [201, 409, 409, 409, 409]);
  const failing = race.find((reply) => reply.status === 201).json;
  assert.deepEqual([await settle('failed', failing), await settle('failed', failing)], ['applied', 'duplicate']);
  assert.equal((await shop.list('/cases'))[0].kind, 'refund_failed');
  for (const [amount, status] of [
    [997, 'completed'],
    [3, 'refunded'],
  ]) {
    const refund = succeeded(await shop.refund(order, amount), 201);
    assert.deepEqual([await settle('succeeded', refund), await settle('succeeded', refund)], ['applied', 'duplicate']);
    assert.equal((await shop.read(order)).status, status);
  }
  assert.equal(await settle('succeeded', { refund_no: 'unknown' }), 'mismatch');
  assert.equal(await shop.stock('k'), 0, 'a key that was shown never goes back on sale');
  await shop.audit();
});

test('a notice that fails in the database is not acknowledged, and its resend is applied', async (t) => {
  const shop = await Shop.open(t);
  const keys = await shop.keyProduct('k', 1);
  const order = await shop.order('ann', 'k');
  await shop.sql(`INSERT INTO deliveries (key_id, order_id, sku) VALUES (1, 0, 'in the way')`);
  assert.ok((await shop.notify('payment.succeeded', payment(order))).status >= 500);
  assert.deepEqual((await shop.read(order)).payments, []);
  await shop.sql('DELETE FROM deliveries');
  assert.equal(await shop.pay(order), 'applied');
  assert.deepEqual((await shop.read(order)).keys, keys);
});

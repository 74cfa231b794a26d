import assert from 'node:assert/strict';
import test from 'node:test';
import { count, eventually, Shop, succeeded, times } from './support/index.mjs';

test('a rush oversells neither stock nor coupon, and cancelling returns each once', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 10 });
  await shop.product('b');
  succeeded(await shop.admin('PUT', '/coupons/ONE', { amount_off: 300, max_uses: 1 }));
  assert.equal(count(await times(200, (i) => shop.buy(`s${i}`, 'a')), 201), 10);
  const winners = (await times(50, (i) => shop.buy(`c${i}`, 'b', { coupon: 'ONE' }))).filter((r) => r.status === 201);
  assert.deepEqual(
    winners.map((r) => r.json.amount),
    [700],
  );
  for (const order of await shop.orders()) assert.equal(count(await times(3, () => shop.cancel(order)), 200), 3);
  assert.equal(await shop.stock('a'), 10);
  assert.equal(count(await times(20, (i) => shop.buy(`d${i}`, 'b', { coupon: 'ONE' })), 201), 1);
  await shop.audit();
});

test('an unpaid order expires and returns its stock, also across a crash', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "1s"');
  await shop.product('a', { initial_stock: 1 });
  const order = await shop.order('ann', 'a');
  await shop.crashAndRestart();
  await eventually('the order expires', async () => (await shop.read(order)).status === 'expired');
  assert.equal(await shop.stock('a'), 1);
});

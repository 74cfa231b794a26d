import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, count, eventually, refused, Shop, succeeded, times, uuid } from './support/index.mjs';

test('two tabs give one order; a confirmed repeat gives one more; cancelling frees the buyer', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const tabs = await times(10, () => shop.buy('ann', 'a'));
  assert.equal(count(tabs, 201), 1);
  const first = tabs.find((r) => r.status === 201).json;
  for (const reply of tabs.filter((r) => r.status !== 201)) {
    refused(reply, 409, 'duplicate_order');
    assert.equal(reply.json.order_no, first.order_no);
  }
  const repeats = await times(10, () => shop.buy('ann', 'a', { repeat_of: first.order_no }));
  assert.equal(count(repeats, 201), 1);
  for (const order of await shop.orders('ann')) succeeded(await shop.cancel(order));
  await shop.order('ann', 'a');
  assert.equal((await shop.orders('ann')).length, 3);
});

test('the same purchase is the buyer, provider and set of SKUs, and is refused before all else', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 3 });
  await shop.product('b');
  await shop.product('hour', { kind: 'service' });
  const both = (skus, quantity, extra) =>
    shop.submit('ann', uuid(), { items: skus.map((sku) => ({ sku, quantity })), ...extra });
  const first = succeeded(await both(['a', 'b'], 1), 201);
  refused(await both(['b', 'a'], 9, { coupon: 'NONE', expected_amount: 1 }), 409, 'duplicate_order');
  refused(await both(['a', 'b'], 1, { repeat_of: 'other' }), 409, 'duplicate_order');
  const second = succeeded(await both(['a', 'b'], 1, { repeat_of: first.order_no }), 201);
  assert.equal((await both(['a', 'b'], 1, { repeat_of: first.order_no })).json.order_no, second.order_no);
  await shop.order('ann', 'a');
  for (const provider_id of ['lee', 'max']) await shop.order('ann', 'hour', { provider_id });
  // Ann is now at her cap of unpaid orders too.
  refused(await shop.buy('ann', 'hour', { provider_id: 'lee' }), 409, 'duplicate_order');
  await shop.order('bo', 'hour', { provider_id: 'lee' });
});

test('a paid order blocks for repeat_window or until it is refunded', async (t) => {
  const shop = await Shop.open(t, '[orders]\nrepeat_window = "1h"');
  await shop.product('a');
  const order = await shop.order('ann', 'a');
  await shop.pay(order);
  refused(await shop.buy('ann', 'a'), 409, 'duplicate_order');
  const { refund_no } = succeeded(await shop.refund(order, 1000), 201);
  succeeded(await shop.notify('refund.succeeded', { refund_no }));
  await shop.order('ann', 'a');
});

test('past repeat_window, only an unpaid order blocks', async (t) => {
  const shop = await Shop.open(t, '[orders]\nrepeat_window = "200ms"');
  await shop.product('a');
  await shop.order('ann', 'a');
  const paid = await shop.order('bo', 'a');
  await shop.pay(paid);
  const next = await eventually('the window passes', async () => {
    const reply = await shop.submit('bo', 'next', basket('a'));
    return reply.status === 201 && reply.json;
  });
  assert.ok(Date.parse(next.created_at) - Date.parse(paid.created_at) >= 200);
  refused(await shop.buy('ann', 'a'), 409, 'duplicate_order');
});

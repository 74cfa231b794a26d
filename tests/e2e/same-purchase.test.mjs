import assert from 'node:assert/strict';
import test from 'node:test';
import { count, refused, Shop, succeeded, times } from './support/index.mjs';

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

import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, refused, Shop, uuid } from './support/index.mjs';

test('bad input gets a clear error and changes nothing', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 5 });
  for (const body of [
    '{',
    '[]',
    { items: [] },
    basket('a', 0),
    basket('a', -1),
    basket('a', 1.5),
    '{"items":[{"sku":"a","quantity":1e30}]}',
    '['.repeat(5000),
  ])
    refused(await shop.submit('ann', uuid(), body), 400, 'invalid_request');
  refused(await shop.submit('ann', 'k'.repeat(256), basket('a')), 400, 'key_invalid');
  refused(await shop.buy('ann', 'nope'), 422, 'unknown_product');
  assert.deepEqual([await shop.orders(), await shop.stock('a')], [[], 5]);
});

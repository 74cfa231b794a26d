import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, invalid, refused, Shop, succeeded, uuid } from './support/index.mjs';

test('a bad order gets an error that names the cause, changes nothing and keeps its key', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 5 });
  await shop.product('dear', { price: 1e12, max_quantity: 100_000 });
  await shop.product('hour', { kind: 'service' });
  await shop.product('day', { kind: 'service' });
  const items = (...skus) => ({ items: skus.map((sku) => ({ sku, quantity: 1 })) });
  const key = uuid();
  for (const [body, cause] of [
    ['{', /JSON/],
    ['{"items":[]} and more', /JSON/],
    [Buffer.from('{"coupon":"\xff"}', 'latin1'), /JSON/],
    ['['.repeat(5000), /deep|nest/],
    ['[]', /object/],
    [undefined, /items/],
    [{ items: [] }, /items/],
    [{ items: ['a'] }, /items\[0\]/],
    ...[0, -1, 1.5, '1', null, 11].map((quantity) => [basket('a', quantity), /items\[0\]\.quantity/]),
    ['{"items":[{"sku":"a","quantity":1e30}]}', /quantity/],
    ['{"items":[{"sku":"a","quantity":18446744073709551617}]}', /quantity/],
    ['{"items":[{"sku":"a","quantity":1,"quantity":2}]}', /quantity.*twice/],
    [basket(7), /sku/],
    [basket('a\0'), /sku/],
    [basket('dear', 100_000), /total/],
    [basket('a', 1, { expected_amout: 1 }), /expected_amout/],
    [{ items: [{ sku: 'a', quantity: 1, unit_price: 1 }] }, /unit_price/],
    [basket('a', 1, { metadata: 'note' }), /metadata/],
    [basket('a', 1, { provider_id: 'pro' }), /provider_id/],
    [items('a', 'a'), /twice/],
    [items('a', 'hour'), /one kind/],
    [items('hour', 'day'), /one service/],
  ])
    invalid(await shop.submit('ann', key, body), cause);
  invalid(await shop.submit(null, key, basket('a')), /X-User-Id/);
  refused(await shop.submit('ann', key, basket('nope')), 422, 'unknown_product');
  refused(await shop.submit('ann', key, ' '.repeat(2 ** 20 + 1)), 413, 'too_large');
  assert.deepEqual([await shop.orders(), await shop.stock('a')], [[], 5]);
  succeeded(await shop.submit('ann', key, JSON.stringify(basket('a')).padEnd(2 ** 20)), 201);
});

test('a bad product, coupon or list query names its field', async (t) => {
  const shop = await Shop.open(t);
  const product = { name: 'A', kind: 'goods', price: 1 };
  for (const change of [{ price: -1 }, { price: 19.9 }, { kind: 'cards' }, { name: '' }, { commission_bps: 10_001 }])
    invalid(await shop.admin('PUT', '/products/a', { ...product, ...change }), new RegExp(Object.keys(change)[0]));
  for (const [coupon, cause] of [
    [{}, /amount_off/],
    [{ amount_off: 1, percent_off: 1 }, /only one/],
    [{ percent_off: 101 }, /percent_off/],
    [{ amount_off: 1, expires_at: '2030-01-01 00:00' }, /expires_at/],
  ])
    invalid(await shop.admin('PUT', '/coupons/C', coupon), cause);
  for (const query of ['limit=0', 'limit=1001', 'status=lost', 'cursor=%27'])
    invalid(await shop.call(null, 'GET', `/orders?${query}`), new RegExp(query.split('=')[0]));
  assert.deepEqual([await shop.list('/products'), await shop.list('/coupons')], [[], []]);
});

test('text that looks like SQL, markup or a path stays text', async (t) => {
  const shop = await Shop.open(t);
  const text = `月卡 '); DROP TABLE orders; -- <b>\\"%_/? 😀`;
  succeeded(await shop.admin('PUT', `/products/${encodeURIComponent(text)}`, { name: text, kind: 'goods', price: 1 }));
  const order = await shop.read(await shop.order(`o'neil\\`, text, { metadata: { [text]: text } }));
  assert.deepEqual([order.user_id, order.items[0].sku, order.metadata], [`o'neil\\`, text, { [text]: text }]);
  await shop.audit();
});

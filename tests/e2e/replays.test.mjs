import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, count, distinct, eventually, refused, Shop, succeeded, times, uuid } from './support/index.mjs';

test('sixty simultaneous submits of one token make one order, and all learn it', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 10 });
  const token = await shop.token('ann');
  const replies = await times(60, () => shop.submit('ann', token, basket('a', 2)));
  assert.equal(count(replies, 201), 60);
  assert.equal(distinct(replies.map((r) => r.text)), 1);
  assert.equal(replies.filter((r) => !r.replayed).length, 1);
  assert.deepEqual([replies[0].json.amount, replies[0].json.request_no, await shop.stock('a')], [2000, token, 8]);
  await shop.audit();
});

test('every spelling of the key and the body replays; other content is refused', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const key = uuid();
  const first = await shop.submit('ann', key, basket('a'));
  succeeded(first, 201);
  for (const header of [{ 'idempotency-key': `"${key}"` }, { 'x-idempotency-key': key }, { 'x-order-token': key }]) {
    const again = await shop.call('ann', 'POST', '/orders', '{ "items": [ {"quantity": 1, "sku": "a"} ] }', header);
    assert.deepEqual([again.status, again.text, again.replayed], [201, first.text, true]);
  }
  refused(await shop.submit('ann', key, basket('a', 2)), 422, 'key_reused');
  refused(await shop.call('ann', 'POST', '/orders', basket('a')), 400, 'key_missing');
  assert.notEqual(succeeded(await shop.submit('bo', key, basket('a')), 201).order_no, first.json.order_no);
});

test('a token belongs to its buyer and expires, but still replays its order', async (t) => {
  const shop = await Shop.open(t, '[orders]\ntoken_ttl = "2s"');
  await shop.product('a');
  const [used, unused] = [await shop.token('ann'), await shop.token('ann')];
  const first = succeeded(await shop.submit('ann', used, basket('a')), 201);
  refused(await shop.submit('bo', unused, basket('a')), 400, 'key_invalid');
  refused(await shop.submit('ann', 'ot_madeup', basket('a')), 400, 'key_invalid');
  // An unknown product is refused without using up the token, so this can ask until the token expires.
  await eventually(
    'the token expires',
    async () => (await shop.submit('ann', unused, basket('nope'))).json.code === 'token_expired',
  );
  refused(await shop.submit('ann', unused, basket('a')), 400, 'token_expired');
  assert.equal(succeeded(await shop.submit('ann', used, basket('a')), 201).order_no, first.order_no);
});

test('a refusal does not use up the key', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 0 });
  const token = await shop.token('ann');
  refused(await shop.submit('ann', token, basket('a')), 409, 'out_of_stock');
  await times(3, async () =>
    succeeded(await shop.admin('POST', '/products/a/stock', { add: 2 }, { 'idempotency-key': 'restock-1' })),
  );
  refused(await shop.submit('ann', token, basket('a', 1, { expected_amount: 999 })), 409, 'price_changed');
  succeeded(await shop.submit('ann', token, basket('a')), 201);
  assert.equal(await shop.stock('a'), 1);
});

test('keys are compared as bytes, and a malformed or disputed one is refused', async (t) => {
  const shop = await Shop.open(t, '[orders]\nrepeat_window = "0s"\n[limits]\nunpaid_orders = 0');
  await shop.product('a');
  const keys = ['key', 'KEY', '"key "', '"a\\"b"', 'k'.repeat(255)];
  for (const key of keys) assert.equal((await shop.submit('ann', key, basket('a'))).replayed, false, key);
  for (const user of ['Ann', 'an']) assert.equal((await shop.submit(user, 'key', basket('a'))).replayed, false);
  const stored = (await shop.orders('ann')).map((order) => order.request_no);
  assert.deepEqual(stored.sort(), ['key', 'KEY', 'key ', 'a"b', 'k'.repeat(255)].sort());

  const byQuery = (key, headers) => shop.call('ann', 'POST', `/orders?idempotencyKey=${key}`, basket('a'), headers);
  assert.ok((await byQuery('key', { 'x-order-token': '"key"' })).replayed);
  refused(await byQuery('key', { 'x-order-token': 'other' }), 400, 'key_invalid');
  for (const key of ['', '%22open', '%E9%94%AE', 'a%09b', 'k'.repeat(256)])
    refused(await byQuery(key), 400, 'key_invalid');
});

test('a replay has the first bytes after the order, the price and the process have changed', async (t) => {
  const shop = await Shop.open(t);
  await shop.keyProduct('k', 2);
  await shop.coupon('LAST', { amount_off: 1, max_uses: 1 });
  const body = (id) => `{"items":[{"sku":"k","quantity":1}],"coupon":"LAST","metadata":{"id":${id},"by":"月"}}`;
  const first = await shop.submit('ann', 'key', body('9007199254740993'));
  assert.match(first.text, /9007199254740993/);
  await shop.pay(first.json);
  await shop.product('k', { kind: 'keys', price: 5, on_sale: false });
  await shop.crashAndRestart();
  refused(await shop.submit('ann', 'key', body('9007199254740992')), 422, 'key_reused');
  const again = await shop.submit('ann', 'key', body('9007199254740993').replace('月', '\\u6708'));
  assert.deepEqual([again.status, again.text, again.replayed], [201, first.text, true]);
  assert.deepEqual((await shop.read(first.json)).refunds, []);
});

test('every write route takes a key, which is scoped to its path', async (t) => {
  const shop = await Shop.open(t);
  const key = { 'idempotency-key': 'one-for-all' };
  const product = { name: 'A', kind: 'goods', price: 1000, initial_stock: 3 };
  const twice = async (request) => {
    const [first, again] = [await request(), await request()];
    assert.ok(first.status < 300 && !first.replayed, first.text);
    assert.deepEqual([again.status, again.text, again.replayed], [first.status, first.text, true]);
    return first.json;
  };
  for (const sku of ['a', 'b']) {
    await twice(() => shop.admin('PUT', `/products/${sku}`, product, key));
    await twice(() => shop.admin('POST', `/products/${sku}/stock`, { add: 2 }, key));
  }
  await twice(() => shop.admin('PUT', '/coupons/C', { amount_off: 1 }, key));
  const [kept, dropped] = [await shop.order('ann', 'a'), await shop.order('ann', 'b')];
  await shop.pay(kept);
  await twice(() => shop.step(dropped, 'cancel', undefined, key));
  await twice(() => shop.step(kept, 'complete', undefined, key));
  await twice(() => shop.step(kept, 'refunds', { amount: 1 }, key));
  refused(await shop.step(kept, 'refunds', { amount: 2 }, key), 422, 'key_reused');
  refused(await shop.step(kept, 'refunds', { amount: 2 }), 400, 'key_missing');
  refused(await shop.admin('POST', '/products/a/stock', { add: 2 }), 400, 'key_missing');
  assert.deepEqual([await shop.stock('a'), await shop.stock('b'), (await shop.read(kept)).refunds.length], [4, 5, 1]);
});

test('the database alone settles every race when claims are switched off', async (t) => {
  const shop = await Shop.open(t, '[guard]\nclaims = false');
  await shop.product('last', { initial_stock: 1 });
  await shop.product('a', { initial_stock: 10 });
  const [repeats, tabs, restocks] = await Promise.all([
    times(30, () => shop.submit('ann', 'key', basket('last'))),
    times(20, () => shop.buy('bo', 'a')),
    times(20, () => shop.admin('POST', '/products/a/stock', { add: 5 }, { 'idempotency-key': 'key' })),
  ]);
  assert.deepEqual([count(repeats, 201), distinct(repeats.map((r) => r.text))], [30, 1]);
  assert.equal(repeats.filter((r) => !r.replayed).length, 1);
  assert.deepEqual([count(tabs, 201), count(tabs, 409), distinct(tabs.map((r) => r.json.order_no))], [1, 19, 1]);
  assert.deepEqual([count(restocks, 200), await shop.stock('a')], [20, 14]);
  await shop.audit();
});

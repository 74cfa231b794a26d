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

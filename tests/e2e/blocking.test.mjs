import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, count, refused, Shop, succeeded, times } from './support/index.mjs';

test('a blocked buyer places no order, but their repeats replay and their payments count', async (t) => {
  const shop = await Shop.open(t);
  for (const sku of ['a', 'b']) await shop.product(sku);
  const order = succeeded(await shop.submit('ann', 'first', basket('a')), 201);
  const blocked = succeeded(await shop.admin('POST', '/buyers/ann/block', { note: 'a script' }));
  assert.deepEqual(succeeded(await shop.admin('POST', '/buyers/ann/block')), blocked);
  await shop.crashAndRestart();

  for (const sku of ['a', 'b']) refused(await shop.submit('ann', 'second', basket(sku)), 403, 'buyer_blocked');
  assert.deepEqual(succeeded(await shop.submit('ann', 'first', basket('a')), 201), order);
  assert.equal(await shop.pay(order), 'applied');
  await shop.order('bo', 'a');
  assert.deepEqual(await shop.list('/blocked-buyers'), [blocked]);
  assert.deepEqual([blocked.blocked, blocked.note], [true, 'a script']);

  await times(2, async () => succeeded(await shop.admin('POST', '/buyers/ann/unblock')));
  succeeded(await shop.submit('ann', 'second', basket('b')), 201);
  assert.equal(succeeded(await shop.admin('GET', '/buyers/ann')).blocked, false);
  assert.deepEqual(await shop.list('/blocked-buyers'), []);
  await shop.audit();
});

test('a block that races a first order holds from its reply on, on every node', async (t) => {
  const shop = await Shop.open(t);
  for (const sku of ['a', 'b']) await shop.product(sku);
  const later = await times(20, async (i) => {
    const [, block] = await Promise.all([shop.buy(`u${i}`, 'a'), shop.admin('POST', `/buyers/u${i}/block`)]);
    succeeded(block);
    return shop.buy(`u${i}`, 'b');
  });
  assert.equal(count(later, 403), 20);
  succeeded(await shop.admin('POST', '/buyers/stranger/block'));
  assert.deepEqual(await shop.orders('stranger'), []);
  refused(await shop.admin('POST', '/buyers/%09127.0.0.1/block'), 400, 'invalid_request');
  await shop.audit();
});

import test from 'node:test';
import { failed, Shop, succeeded } from './support/index.mjs';

// The promise that must fail, and a table, a change and the rows that it is made to. Without a change they are deleted.
const DAMAGE = [
  ['every order adds up', 'orders', 'amount = amount + 1', `user_id = 'waiting'`],
  ['every order adds up', 'orders', 'due_at = NULL', `user_id = 'waiting'`],
  ['every order adds up', 'orders', null, `user_id = 'waiting'`],
  ['stock is conserved', 'products', 'stock = stock + 1', `sku = 'a'`],
  ['stock is conserved', 'orders', `status = 'cancelled'`, `user_id = 'waiting'`],
  ['coupon uses', 'coupons', 'uses = 0'],
  ['coupon uses', 'coupon_uses', null],
  ['card keys are conserved', 'card_keys', null, 'id = 3'],
  ['card keys are conserved', 'key_digests', null, 'key_id = 1'],
  ['card keys are conserved', 'products', 'keys_left = keys_left + 1', `sku = 'k'`],
  ['every card key opens', 'card_keys', `sealed = 'x'`, 'id = 2'],
  ['each paid order has its card keys', 'key_batches', 'sold = 0'],
  ['each paid order has its card keys', 'deliveries', 'order_id = 1'],
  ['every payment', 'payments', null, `result = 'applied'`],
  ['every payment', 'payments', 'amount = 1', `result = 'applied'`],
  ['every payment', 'refunds', null, 'surplus = 1'],
  ['every payment', 'cases', null],
  ['refunds stay within', 'refunds', 'amount = 2000', 'surplus = 0'],
];

test('audit fails for a damaged row of each kind, and names the promise', async (t) => {
  const shop = await Shop.open(t, '', { nodes: 1 });
  await shop.product('a', { initial_stock: 5 });
  await shop.keyProduct('k', 3);
  await shop.coupon('C', { amount_off: 1 });
  await shop.order('waiting', 'a', { coupon: 'C' });
  const paid = await shop.order('ann', 'k');
  for (const fields of [{}, { transaction_id: 'second' }, { transaction_id: 'short', amount: 1 }])
    await shop.pay(paid, fields);
  succeeded(await shop.refund(paid, 100), 201);
  await shop.stop();

  const breaks = async (promise) => failed(await shop.run(['audit']), new RegExp(`^FAILED +${promise}`, 'm'));
  for (const table of new Set(DAMAGE.map(([, name]) => name)))
    await shop.sql(`CREATE TABLE sound_${table} AS SELECT * FROM ${table}`);
  for (const [promise, table, change, rows = '1 = 1'] of DAMAGE) {
    await shop.sql(`${change ? `UPDATE ${table} SET ${change}` : `DELETE FROM ${table}`} WHERE ${rows}`);
    await breaks(promise);
    await shop.sql(`DELETE FROM ${table}`);
    await shop.sql(`INSERT INTO ${table} SELECT * FROM sound_${table}`);
  }
  await shop.audit();

  await shop.sql(`DROP INDEX orders_by_key${shop.database ? ' ON orders' : ''}`);
  await shop.sql(`UPDATE orders SET request_key = 'same'`);
  await breaks('one order for each buyer and key');
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { Shop, succeeded } from '../support/index.mjs';

test('audit fails on a damaged ledger entry, key replacement, booking or failure', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('duo', { kind: 'service', price: 1999, commission_bps: 1500 });
  const [dead] = await shop.keyProduct('k', 3);
  const orders = {};
  for (const user of ['settled', 'waiting', 'failed', 'keys']) {
    orders[user] = await shop.order(user, user === 'keys' ? 'k' : 'duo');
    await shop.pay(orders[user]);
  }
  succeeded(await shop.step(orders.settled, 'accept', { provider_id: 'p' }));
  succeeded(await shop.step(orders.settled, 'complete'));
  const { refund_no } = succeeded(await shop.refund(orders.settled, 999), 201);
  succeeded(await shop.notify('refund.succeeded', { refund_no }));
  succeeded(await shop.step(orders.failed, 'fail'));
  succeeded(await shop.admin('POST', `/orders/${orders.keys.order_no}/replace-key`, { key: dead }));
  await shop.stop();
  await shop.audit();

  for (const [table, change, finding] of [
    ['ledger', 'UPDATE ledger SET earning = earning + 1', /does not add up/],
    [
      'ledger',
      'UPDATE ledger SET earning = earning + 1, commission = commission - 1 WHERE ordinal = 0',
      /not settled once/,
    ],
    ['ledger', "UPDATE ledger SET provider_id = 'q' WHERE ordinal = 1", /no booking that its provider completed/],
    ['ledger', 'DELETE FROM ledger WHERE ordinal = 1', /not settled once/],
    ['ledger', 'DELETE FROM ledger', /not settled once/],
    ['key_replacements', 'UPDATE key_replacements SET new_key_id = new_key_id + 1', /was not replaced by another/],
    ['key_replacements', 'DELETE FROM key_replacements', /more or fewer keys/],
    ['orders', "UPDATE orders SET due_at = NULL WHERE user_id = 'waiting'", /wait for a provider for ever/],
    ['orders', "UPDATE orders SET status = 'accepted' WHERE user_id = 'waiting'", /with no provider/],
    ['orders', "UPDATE orders SET failure = 'reported' WHERE user_id = 'waiting'", /is not being refunded/],
    ['orders', "UPDATE orders SET completed_at = NULL WHERE user_id = 'settled'", /time of completion/],
  ]) {
    await shop.sql(`CREATE TABLE intact AS SELECT * FROM ${table}`);
    await shop.sql(change);
    const { status, output } = await shop.run(['audit']);
    assert.equal(status, 1, change);
    assert.match(output, finding, change);
    for (const undo of [`DELETE FROM ${table}`, `INSERT INTO ${table} SELECT * FROM intact`, 'DROP TABLE intact'])
      await shop.sql(undo);
  }
  await shop.audit();
});

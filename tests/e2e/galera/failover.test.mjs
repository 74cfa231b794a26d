// Run by scripts/test-databases, last of all, since it leaves the cluster without its first member.
import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, distinct, fromEnvironment, Shop, succeeded, times, untilSettled } from '../support/index.mjs';

const CALLERS = 20;
const ORDERS_EACH = 30;
const ORDERS = CALLERS * ORDERS_EACH;

test('losing the Galera writer under load loses no acknowledged order, and retries add none', async (t) => {
  const writerPid = Number(fromEnvironment('TEST_GALERA_WRITER_PID'));
  assert.ok(writerPid > 1, 'TEST_GALERA_WRITER_PID is not a pid');
  const shop = await Shop.open(t, '', { profile: 'cluster' });
  await shop.product('a', { initial_stock: ORDERS + 1 });
  const submit = (i) => untilSettled(() => shop.submit(`u${i}`, `key-${i}`, basket('a')));

  const acknowledged = new Map();
  await times(CALLERS, async (caller) => {
    for (let i = caller; i < ORDERS; i += CALLERS) {
      const reply = await submit(i);
      succeeded(reply, 201);
      acknowledged.set(i, reply);
      if (acknowledged.size === ORDERS / 3) process.kill(writerPid, 'SIGKILL');
    }
  });

  const [size] = await shop.sql("SHOW GLOBAL STATUS LIKE 'wsrep_cluster_size'");
  assert.equal(size.Value, '2');
  for (const [i, first] of acknowledged) {
    const again = await submit(i);
    assert.deepEqual([again.text, again.replayed], [first.text, true]);
  }
  // From the table, since Redis could replay an order that the database had lost.
  const stored = await shop.sql('SELECT order_no FROM orders');
  const promised = [...acknowledged.values()].map((reply) => reply.json.order_no);
  assert.deepEqual(stored.map((row) => String(row.order_no)).sort(), promised.sort());
  assert.deepEqual([distinct(promised), await shop.stock('a')], [ORDERS, 1]);
  await shop.audit();
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, eventually, Shop, succeeded, uuid } from './support/index.mjs';

test('stock that crosses its threshold gives one alert, and another only after a real restock', async (t) => {
  const shop = await Shop.open(t);
  const add = async (sku, units) =>
    succeeded(await shop.admin('POST', `/products/${sku}/stock`, { add: units }, { 'idempotency-key': uuid() }));
  // A new product runs low last, so its alert shows that the job has seen all that came before.
  async function alerts() {
    const marker = `marker-${uuid()}`;
    await shop.product(marker, { initial_stock: 6 });
    await add(marker, -1);
    const details = await eventually(
      'the marker is reported',
      async () => {
        const { data } = succeeded(await shop.admin('GET', '/alerts'));
        const all = data.filter((alert) => alert.kind === 'low_stock').map((alert) => alert.detail);
        return all.some((detail) => detail.includes(marker)) && all;
      },
      30_000,
    );
    return details.filter((detail) => !detail.includes('marker')).sort();
  }

  await shop.product('cup', { initial_stock: 6 });
  await shop.product('bulk', { initial_stock: 101, low_stock: 100 });
  await shop.product('above', { initial_stock: 7 });
  await shop.product('muted', { initial_stock: 1, low_stock: 0 });
  await shop.product('rare', { initial_stock: 2 });
  await shop.product('unlimited');
  await shop.keyProduct('key', 6);
  for (const sku of ['bulk', 'above', 'muted', 'rare', 'unlimited', 'key']) await shop.order(uuid(), sku);
  const order = await shop.order('ann', 'cup');
  const first = ['product bulk has 100 left', 'product cup has 5 left', 'product key has 5 left'];
  assert.deepEqual(await alerts(), first);

  succeeded(await shop.cancel(order));
  await shop.order('ann', 'cup');
  await add('bulk', 1);
  await shop.order('ann', 'bulk');
  assert.deepEqual(await alerts(), first);

  await add('cup', 6);
  succeeded(await shop.submit('bob', uuid(), basket('cup', 9)), 201);
  await shop.sql("UPDATE products SET alerted_at = alerted_at - 3600000 WHERE sku IN ('bulk', 'key')");
  assert.deepEqual(await alerts(), [...first, 'product bulk has 100 left', 'product cup has 2 left'].sort());
});

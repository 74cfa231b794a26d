import assert from 'node:assert/strict';
import test from 'node:test';
import { refused, Shop, succeeded, times } from './support/index.mjs';

test("each change by an operator is recorded once, and refusals, replays and buyers' orders are not", async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 1 });
  const headers = { 'idempotency-key': 'k', 'x-operator': encodeURIComponent('小李') };
  await times(5, async () => succeeded(await shop.admin('POST', '/products/a/stock', { add: 2 }, headers)));
  refused(await shop.admin('POST', '/products/b/stock', { add: 2 }, headers), 404, 'not_found');
  await shop.order('ann', 'a');
  await shop.product('k', { kind: 'keys' });
  assert.equal((await shop.run(['keys', 'import', 'k', '-'], { input: 'CARD-1\nCARD-2\n' })).status, 0);

  const actions = await shop.list('/actions');
  assert.deepEqual(
    actions.map(({ action, actor }) => [action, actor]),
    [
      ['keys import k', null],
      ['PUT /admin/v1/products/k', null],
      ['POST /admin/v1/products/a/stock', '小李'],
      ['PUT /admin/v1/products/a', null],
    ],
  );
  assert.deepEqual([actions[0].result.added, actions[2].result.stock], [2, 3]);
  assert.doesNotMatch(JSON.stringify(actions), /CARD-/);
});

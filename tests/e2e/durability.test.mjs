import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, Shop, succeeded, times } from './support/index.mjs';

test('kill -9 under load loses no acknowledged order, and retries add none', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 1000 });
  const submit = (i) => shop.submit(`u${i}`, `key-${i}`, basket('a'));
  let answered = 0;
  const before = await times(300, (i) =>
    submit(i).then(
      (r) => {
        if (++answered === 50) shop.stop('SIGKILL');
        return r;
      },
      () => null,
    ),
  );
  await shop.crashAndRestart();
  for (const [i, first] of before.entries()) {
    const again = await submit(i);
    succeeded(again, 201);
    if (first?.status === 201) assert.equal(again.text, first.text);
  }
  assert.deepEqual([(await shop.orders()).length, await shop.stock('a')], [300, 700]);
  await shop.audit();
});

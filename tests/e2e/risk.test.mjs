import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, count, eventually, Shop, times } from './support/index.mjs';

/** A buyer's rows of the risk log, once they add up to `total`. */
function interceptions(shop, user, total) {
  return eventually(`${total} interceptions of ${user} are logged`, async () => {
    const rows = await shop.list(`/interceptions?user_id=${user}&limit=1000`);
    return rows.reduce((sum, row) => sum + row.count, 0) === total && rows;
  });
}

test('the risk log tells a second click from a retry, a resend and a script', async (t) => {
  // One node, which remembers the first request's id without Redis.
  const shop = (await Shop.open(t)).on(0);
  await shop.product('a');
  const submit = (user, headers) =>
    shop.call(user, 'POST', '/orders', basket('a'), { 'idempotency-key': 'key', ...headers });
  const id = (value) => ({ 'x-request-id': value });
  const stories = {
    clicker: [id('1'), id('2'), 'replayed user'],
    proxy: [id('1'), id('1'), 'replayed retry'],
    client: [{ 'x-attempt': 1 }, { 'x-attempt': 2 }, 'replayed retry'],
    tabs: [{}, { 'idempotency-key': 'other' }, 'duplicate_order user'],
    forger: [{}, { 'idempotency-key': 'ot_forged' }, 'key_invalid script'],
  };
  for (const [user, [first, second]] of Object.entries(stories)) {
    await submit(user, first);
    await submit(user, second);
  }
  const order = await shop.order('payer', 'a');
  await times(2, () => shop.pay(order));

  const read = async (user) => (await interceptions(shop, user, 1)).map((row) => `${row.reason} ${row.cause}`)[0];
  for (const [user, [, , expected]] of Object.entries(stories)) assert.equal(await read(user), expected, user);
  assert.equal(await read('payer'), 'replayed channel');
  assert.equal(await shop.metric('orderonce_interceptions_total', { reason: 'replayed' }), 4);
  assert.deepEqual(await shop.list('/alerts?user_id=clicker'), []);
});

test('a storm of repeats is counted in full, with few rows, few commits and one alert', async (t) => {
  const shop = await Shop.open(t, '[limits]\nbuyer_rate = 0');
  await shop.product('a');
  const commands = () => shop.metric('orderonce_batch_size_sum');
  const [before, start] = [await commands(), Date.now()];
  for (let wave = 0; wave < 10; wave++)
    assert.equal(count(await times(60, () => shop.submit('bot', 'key', basket('a'))), 201), 60);
  // Background jobs and the risk log write by the clock. The first wave may outwait a slow first request.
  const allowance = () => 60 + ((Date.now() - start) / 1000) * 10 * shop.nodes.length;
  const written = (await commands()) - before;
  assert.ok(written < allowance(), `${written} commands reached the writer`);
  const rows = await interceptions(shop, 'bot', 599);
  assert.ok(rows.length < allowance(), `${rows.length} rows`);
  assert.ok(rows.some((row) => row.cause === 'script'));
  await eventually('an alert is raised', async () => (await shop.list('/alerts?user_id=bot')).length > 0);
  assert.equal((await shop.list('/alerts?user_id=bot')).length, 1);
});

test('a storm under ever new keys makes few rows too', async (t) => {
  const shop = await Shop.open(t, '[limits]\nbuyer_rate = 0');
  const start = Date.now();
  await times(300, (i) => shop.submit('bot', `ot_${i}`, basket('a')));
  const rows = await interceptions(shop, 'bot', 300);
  assert.ok(rows.length <= (2 + (Date.now() - start) / 500) * 10 * shop.nodes.length, `${rows.length} rows`);
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { API_KEY, basket, eventually, failed, requestHead, Shop, succeeded, times, Wire } from './support/index.mjs';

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

test('SIGTERM finishes a request that has begun, closes idle connections and saves the risk log', async (t) => {
  const shop = await Shop.open(t, '[limits]\nclient_timeout = "1m"', { nodes: 1 });
  await shop.keyProduct('k', 2);
  await shop.pay(await shop.order('bo', 'k'));
  const body = JSON.stringify(basket('k'));
  const headers = { authorization: `Bearer ${API_KEY}`, 'x-user-id': 'ann', 'idempotency-key': 'key' };
  const head = requestHead('POST /v1/orders', { ...headers, 'content-length': body.length, expect: '100-continue' });
  const [idle, busy] = [await Wire.open(t, shop.port), await Wire.open(t, shop.port, head)];
  await eventually('the request is accepted', () => busy.received.includes('100 Continue'));
  await shop.submit('cy', 'ot_forged', body);

  const stopped = shop.stop();
  await eventually('the idle connection is closed', () => idle.isClosed);
  busy.socket.write(body);
  const reply = await busy.lastReply();
  succeeded(reply, 201);
  assert.equal((await stopped)[0].status, 0, shop.output);
  await shop.start();
  assert.equal((await shop.submit('ann', 'key', body)).text, reply.text);
  assert.equal((await shop.list('/interceptions?user_id=cy')).length, 1);
});

test('a master key that does not fit, or a database from a newer release, stops the start', async (t) => {
  const shop = await Shop.open(t, '', { nodes: 1 });
  await shop.stop();
  failed(
    await shop.run(['serve'], { env: { ORDERONCE_SECRETS_MASTER_KEY: 'x'.repeat(40) } }),
    /master_key does not fit/,
  );
  await shop.sql(`INSERT INTO orderonce_migrations (feature, version, applied_at) VALUES ('orders', 999, 0)`);
  for (const command of ['serve', 'audit']) failed(await shop.run([command]), /newer release/);
});

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import {
  ADMIN_KEY,
  API_KEY,
  basket,
  eventually,
  HOOK_SECRET,
  JWT_SECRET,
  jwt,
  MASTER_KEY,
  Redis,
  Shop,
  send,
  succeeded,
} from '../support/index.mjs';

test('logs are JSON lines with the key and its outcome, and metrics hold no buyer data', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 1 });
  const key = 'a"},{"event":"forged';
  const { order_no } = succeeded(await shop.submit('buyer-ann', key, basket('a')), 201);
  await shop.submit('buyer-ann', key, basket('a'));
  await shop.submit('buyer-bo', key, basket('a'));
  await shop.read({ order_no });
  const outcomes = (event) =>
    shop
      .logged(event)
      .filter((line) => line.key === key)
      .map((line) => [line.user_id, line.outcome, line.order_no]);
  await eventually('the replay is logged', () => outcomes('intercepted').length > 0 && outcomes('write').length > 1);
  assert.deepEqual(outcomes('intercepted'), [['buyer-ann', 'replayed', order_no]]);
  assert.deepEqual(outcomes('write'), [
    ['buyer-ann', 'done', order_no],
    ['buyer-bo', 'out_of_stock', undefined],
  ]);

  const { text } = await send(shop.adminPort, 'GET', '/metrics');
  assert.match(text, /^orderonce_queue_depth \d+$/m);
  assert.doesNotMatch(text, new RegExp(`buyer-|${order_no}`));
  assert.equal(await shop.metric('orderonce_request_seconds_count', { route: 'POST /v1/orders' }), 3);
  assert.ok((await shop.metric('orderonce_batch_size_count')) >= 3);

  await shop.stop();
  for (const line of shop.output.trimEnd().split('\n'))
    assert.deepEqual(Object.keys(JSON.parse(line)).slice(0, 3), ['time', 'level', 'event']);
});

test('no secret or card key reaches the log, the metrics, Redis or the database files', async (t) => {
  const redis = await Redis.open(t, ['--appendonly', 'yes', '--appendfsync', 'always']);
  // Events are rows of the database, so they are searched too.
  const shop = await Shop.open(t, '', { redis: redis.url });
  const keys = await shop.keyProduct('k', 3);
  const login = jwt({ sub: 'buyer-ann' });
  for (const query of ['', '?dry_run=true']) {
    const headers = { 'content-type': 'text/plain', 'idempotency-key': `again${query}` };
    succeeded(await shop.admin('POST', `/products/k/keys${query}`, keys.join('\n'), headers));
  }
  const refusal = await shop.importKeys('k', `${keys[0]}\x01`);
  await shop.coupon('FREE', { percent_off: 100 });
  await shop.order('bo', 'k', { coupon: 'FREE' });
  const order = await shop.order('buyer-ann', 'k');
  await shop.pay(order);
  await shop.step(order, 'complete', undefined, { 'idempotency-key': 'done' });
  assert.equal(
    succeeded(await shop.as({ authorization: `Bearer ${login}` })('GET', `/orders/${order.order_no}`)).keys.length,
    1,
  );
  await shop.as({ authorization: `Bearer ${API_KEY}x` })('GET', '/orders');
  const metrics = (await send(shop.adminPort, 'GET', '/metrics')).text;
  await shop.stop();

  const filesIn = (folder) =>
    readdirSync(folder, { withFileTypes: true })
      .map((entry) => (entry.isDirectory() ? filesIn : readFileSync)(join(folder, entry.name), 'latin1'))
      .join('');
  const places = { log: shop.output, redis: filesIn(redis.folder), database: filesIn(shop.nodes[0].dataDir) };
  for (const [name, content] of Object.entries(places)) assert.ok(content.includes(order.order_no), `${name} was read`);
  for (const [name, content] of Object.entries({ ...places, metrics, refusal: refusal.text }))
    for (const secret of [...keys, login, API_KEY, ADMIN_KEY, MASTER_KEY, JWT_SECRET, HOOK_SECRET])
      assert.ok(!content.includes(secret), `${name} holds ${secret}`);
});

// Run by scripts/make-sample. One database is filled through the API, dumped, moved to MySQL, and dumped again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { ran } from '../e2e/support/backups.mjs';
import { listEvents } from '../e2e/support/events.mjs';
import { basket, freshDatabase, parseMysqlUrl, recorder, succeeded } from '../e2e/support/index.mjs';
import { makeCall, SAMPLES, sampleShop, storedSamples, versionsOf } from '../e2e/support/samples.mjs';

/** Makes calls, and keeps each with its answer. */
function recording(shop) {
  const calls = [];
  async function record(as, method, path, body) {
    const call = { as, method, path, body, ...(method === 'POST' && { key: `key ${calls.length}` }) };
    const { status, text, json } = await makeCall(shop, call);
    assert.ok(status < 300, text);
    calls.push({ ...call, status, ...(call.key ? { text } : { json }) });
    return json;
  }
  return { calls, record };
}

async function trade(shop) {
  const { calls, record } = recording(shop);
  const cardKeys = await shop.keyProduct('card', 6);
  await shop.product('cup', { name: '杯子', initial_stock: 20 });
  await shop.product('duo', { kind: 'service', price: 1999, commission_bps: 1500, game: 'lol' });
  await shop.coupon('TEN', { percent_off: 10, max_uses: 5 });
  await record('operator', 'POST', '/products/cup/stock', { add: 5 });

  const order = (buyer, ...wanted) => record(buyer, 'POST', '/orders', basket(...wanted));
  const orders = {
    delivered: await order('ann', 'card', 2, { coupon: 'TEN', metadata: { note: "备注 it's \\ 😀" } }),
    refunded: await order('bo', 'cup'),
    booked: await order('cy', 'duo'),
    cancelled: await order('di', 'cup', 3),
    pending: await order('ed', 'card'),
  };
  for (const paid of [orders.delivered, orders.refunded, orders.booked]) assert.equal(await shop.pay(paid), 'applied');
  const step = ({ order_no }, name, body) => record('merchant', 'POST', `/orders/${order_no}/${name}`, body);
  const { refund_no } = await step(orders.refunded, 'refunds', { amount: 300 });
  succeeded(await shop.notify('refund.succeeded', { refund_no }));
  await step(orders.refunded, 'refunds', { amount: 200 });
  await step(orders.booked, 'accept', { provider_id: 'pro' });
  await step(orders.booked, 'complete');
  await step(orders.cancelled, 'cancel');
  assert.equal(await shop.pay(orders.pending, { amount: 1, transaction_id: 'too-little' }), 'mismatch');

  for (const { order_no } of Object.values(orders)) await record('merchant', 'GET', `/orders/${order_no}`);
  for (const path of ['/products', '/coupons', '/cases', '/providers/pro/ledger'])
    await record('operator', 'GET', path);
  const events = (await listEvents(shop)).map(({ id, type }) => ({ id, type }));
  return { calls, delivered: orders.delivered, pending: orders.pending, nextCardKey: cardKeys[2], events };
}

async function guard(shop) {
  const { calls, record } = recording(shop);
  await record('client', 'POST', '/pay?x=1', { amount: 1 });
  const unknown = { as: 'client', method: 'POST', path: '/lost', key: 'unanswered' };
  assert.equal((await makeCall(shop, unknown)).status, 504);
  await record('operator', 'GET', '/requests');
  return { calls, unknown };
}

function answer({ url }, response, n) {
  if (url === '/lost') return response.destroy();
  response.writeHead(201).end(JSON.stringify({ n, text: '好' }));
}

function dumpMysql({ url, name }) {
  const [{ host, port, user }] = parseMysqlUrl(url.slice(0, url.lastIndexOf('/')));
  const options = ['--no-defaults', '--compact', '--hex-blob', `--host=${host}`, `--port=${port}`, `--user=${user}`];
  return execFileSync('mariadb-dump', [...options, name], { encoding: 'utf8' }).replace(/^\/\*.*\n/gm, '');
}

test('make the sample of this schema', async (t) => {
  // The receiver takes nothing, so every event is still owed when the sample is opened.
  const hook = await recorder(t, (_call, response) => response.writeHead(503).end());
  const shop = await sampleShop(t, { profile: 'sqlite', hook, backend: await recorder(t, answer) });
  await shop.start();
  const versions = await versionsOf(shop);
  // Migrations are only ever added, so their number names the schema.
  const migrations = Object.values(versions).reduce((sum, version) => sum + version);
  const name = `schema-${String(migrations).padStart(3, '0')}`;
  assert.ok(!storedSamples().some((sample) => sample.name === name), `${name} is there already, and is never remade`);

  const sample = { versions, shop: await trade(shop) };
  await shop.asGateway();
  sample.gateway = await guard(shop);
  await shop.stop();
  const database = await freshDatabase(t);
  ran(await shop.run(['migrate-data'], { env: { ORDERONCE_DATABASE: database.url } }));

  const files = {
    'sqlite.sql': execFileSync('sqlite3', ['-init', '/dev/null', join(shop.nodes[0].dataDir, 'orderonce.db'), '.dump']),
    'mysql.sql': dumpMysql(database),
    'calls.json': JSON.stringify(sample, null, 2),
  };
  const folder = join(SAMPLES, name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  execFileSync('node_modules/.bin/biome', ['format', '--write', folder]);
  t.diagnostic(`made ${folder}`);
});

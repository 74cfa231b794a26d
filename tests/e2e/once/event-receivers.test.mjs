import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { describe, test } from 'node:test';
import {
  allSent,
  DELIVERY_MS,
  listEvents,
  receivers,
  receiverWhere,
  selling,
  webhook,
  webhookSettings,
} from '../support/events.mjs';
import { defer, distinct, eventually, freePort, Shop, succeeded, times } from '../support/index.mjs';
import { loopbackCertificate } from '../support/rabbitmq.mjs';

async function restartWith(shop, tables) {
  await shop.stop();
  shop.configure({ tables });
  await shop.start();
}

const deadWebhook = async () => webhookSettings(`http://127.0.0.1:${await freePort()}/`);
const ordersIn = (events) => events.map(({ data }) => data.order_no).sort();
const numbersOf = (...orders) => orders.map(({ order_no }) => order_no).sort();

describe('receivers', { concurrency: 3 }, () => {
  test('a new receiver starts from now, and its backlog follows a changed URL', async (t) => {
    const shop = await selling(Shop.open(t));
    const before = await shop.sell();
    assert.deepEqual(ordersIn(await listEvents(shop, `order_no=${before.order_no}`)), numbersOf(before));
    await restartWith(shop, await deadWebhook());
    const owed = await shop.sell();
    const hook = await webhook(t);
    await restartWith(shop, hook.settings());
    await allSent(shop);
    assert.deepEqual([ordersIn(hook.taken), (await receivers(shop)).length], [numbersOf(owed), 1]);
  });

  test('a removed receiver is owed its events until it is forgotten', async (t) => {
    const hook = await webhook(t, () => 500);
    const shop = await selling(Shop.open(t, hook.settings('name = "erp"')));
    const first = await shop.sell();
    await receiverWhere(shop, 'a retry', ({ retrying }) => retrying === 1);
    await restartWith(shop, '');
    const second = await shop.sell();
    const [removed] = await receivers(shop);
    assert.deepEqual([removed.status, removed.unsent], ['removed', 2]);
    hook.answer = () => 204;
    await restartWith(shop, hook.settings('name = "erp"'));
    await hook.takesAll([first, second]);

    await restartWith(shop, '');
    succeeded(await shop.admin('POST', '/receivers/erp/forget'));
    await eventually('it is forgotten', async () => (await receivers(shop)).length === 0);
  });

  test('a receiver that stays removed does not keep the outbox growing', async (t) => {
    const hook = await webhook(t, () => 500);
    const shop = await selling(Shop.open(t, hook.settings()));
    await shop.sell();
    await receiverWhere(shop, 'a retry', ({ retrying }) => retrying === 1);
    await restartWith(shop, '[retention]\nevents = "1s"');
    await shop.sell();
    const rows = 'SELECT id FROM events UNION SELECT id FROM event_pages UNION SELECT attempts FROM event_retries';
    await eventually('nothing is left', async () => (await shop.sql(rows)).length === 0, DELIVERY_MS);
    await eventually('the log says so', () => shop.output.includes('receiver_forgotten'));
  });

  test('when the sending node dies under load, the other sends all that was left', async (t) => {
    const hook = await webhook(t);
    const shop = await selling(Shop.open(t, hook.settings(), { profile: 'cluster', redis: null }));
    await hook.takesAll([await shop.sell()]);
    await allSent(shop);
    const sender = (await shop.on(0).metric('orderonce_events_sent_total')) > 0 ? 0 : 1;
    hook.answer = () => (hook.tried.length < 100 ? 204 : null);
    const orders = await times(400, shop.sell);
    await eventually('calls are under way', () => hook.tried.length > 100, DELIVERY_MS);
    await shop.nodes[sender].kill();
    hook.answer = () => 204;
    await hook.takesAll([...orders, await shop.sell()]);
    assert.equal(distinct(hook.tried.map(({ id }) => id)), 402);
  });

  test('Retry-After is respected, a redirect is not followed, and alerts travel as events', async (t) => {
    const calledAt = [];
    const hook = await webhook(t, (_event, response) => {
      calledAt.push(performance.now());
      response.setHeader('retry-after', '4').setHeader('location', '/elsewhere');
      return [429, 307][calledAt.length - 1] ?? 200;
    });
    const shop = await Shop.open(t, hook.settings('types = ["alert.*"]'));
    assert.equal(await shop.pay({ order_no: 'unknown', amount: 1 }), 'mismatch');
    await hook.takes('the alert', ({ type }) => type === 'alert.raised');
    assert.ok(calledAt[1] - calledAt[0] >= 4000);
    assert.deepEqual(
      hook.calls.map(({ url }) => url),
      ['/hook', '/hook', '/hook'],
    );
  });

  test('an https webhook gets events only once its certificate is trusted', async (t) => {
    const { cert, key } = await loopbackCertificate(t);
    let calls = 0;
    const server = https.createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (_request, response) => {
      calls++;
      response.end('thanks');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    defer(t, () => server.close());
    const url = `https://127.0.0.1:${server.address().port}/`;
    const shop = await selling(Shop.open(t, webhookSettings(url)));
    await times(20, shop.sell);
    await receiverWhere(shop, 'the cause is shown', ({ last_error }) => /certificate/.test(last_error));
    assert.equal(calls, 0);
    await restartWith(shop, webhookSettings(url, `tls_ca = "${cert}"`));
    await allSent(shop);
    assert.equal(calls, 20);
  });

  test('a search by order goes on by its cursor past what one request may read', async (t) => {
    const shop = await selling(Shop.open(t));
    const order = await shop.sell();
    await shop.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200010)
      INSERT INTO events SELECT (SELECT MIN(id) FROM events) + i, 'order.created', '{}' FROM n`);
    const query = `order_no=${order.order_no}`;
    assert.deepEqual(succeeded(await shop.admin('GET', `/events?${query}`)).data, []);
    assert.deepEqual(ordersIn(await listEvents(shop, query)), numbersOf(order));
  });

  test('a wrong setting stops the start, and is named', async (t) => {
    const hook = (more) => webhookSettings('http://127.0.0.1:1/', more);
    const shop = await Shop.open(t, '', { start: false });
    for (const [tables, message] of [
      [webhookSettings('shop.example/hook'), /events\.webhook\.0\.url must look like/],
      [hook().replace('whsec_', ''), /events\.webhook\.0\.secret must be whsec_/],
      [hook() + hook(), /events\.webhook\.1\.name must differ/],
      [hook('types = ["paid"]'), /events\.webhook\.0\.types must list/],
      ['[events.amqp]\nurl = "http://127.0.0.1/"', /events\.amqp\.url must look like/],
      ['[events.amqp]\nurl = "amqps://127.0.0.1:1"\ntls_ca = "missing.pem"', /missing\.pem/],
    ]) {
      shop.configure({ tables });
      const { status, output } = await shop.run(['serve']);
      assert.notEqual(status, 0);
      assert.match(output, message);
    }
  });
});

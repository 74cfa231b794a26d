import assert from 'node:assert/strict';
import test from 'node:test';
import {
  basket,
  eventually,
  freshDatabase,
  MariaDb,
  payment,
  refused,
  Shop,
  send,
  succeeded,
  TcpProxy,
  times,
  untilSettled,
} from '../support/index.mjs';
import { Traffic } from '../support/traffic.mjs';

const readiness = (shop, status) =>
  eventually(
    `/readyz answers ${status} on every node`,
    async () =>
      (await Promise.all(shop.nodes.map((node) => send(node.adminPort, 'GET', '/readyz')))).every(
        (r) => r.status === status,
      ),
    30_000,
  );

async function openThroughProxy(t, profile) {
  const database = await freshDatabase(t);
  const port = Number(database.url.match(/:(\d+)[,/]/)[1]);
  const proxy = await TcpProxy.open(t, port);
  return [await Shop.open(t, '', { profile, database: { ...database, url: proxy.via(database.url) } }), proxy];
}

test('MariaDB killed and restarted under load loses no acknowledged order, and doubles none', async (t) => {
  const server = await MariaDb.open(t);
  const shop = await Shop.open(t, '', { profile: 'cluster', database: await server.database() });
  const traffic = await Traffic.start(t, shop);
  await server.kill();
  await readiness(shop, 503);
  await server.start();
  await traffic.goesOn();
  await traffic.verify();
});

test('a node killed under load loses no acknowledged order, and the other goes on', async (t) => {
  const shop = await Shop.open(t, '', { profile: 'cluster' });
  const traffic = await Traffic.start(t, shop);
  for (const node of shop.nodes) {
    await node.kill();
    await traffic.goesOn();
    await node.start();
    await traffic.goesOn();
  }
  await traffic.verify();
});

test('a frozen node cannot keep its locks from the other', async (t) => {
  const shop = await Shop.open(t, '', { profile: 'cluster' });
  const traffic = await Traffic.start(t, shop);
  await shop.nodes[0].freeze();
  succeeded(await untilSettled(() => shop.on(1).submit('ann', 'k', basket('k'))), 201);
  const [order] = await shop.on(1).orders('ann');
  succeeded(await untilSettled(() => shop.on(1).notify('payment.succeeded', payment(order))));
  await shop.nodes[0].thaw();
  await traffic.goesOn();
  await traffic.verify([order]);
});

test('connections cut around COMMIT under load lose no order, and double none', async (t) => {
  const [shop, proxy] = await openThroughProxy(t, 'cluster');
  const traffic = await Traffic.start(t, shop);
  for (const table of ['orders', 'payments', 'orders', 'payments']) {
    for (const cut of ['cutAfter', 'cutBefore']) {
      const before = proxy.cuts;
      proxy[cut]([`INSERT INTO ${table}`, 'COMMIT']);
      await eventually('a connection is cut', () => proxy.cuts > before);
    }
  }
  await traffic.goesOn();
  await traffic.verify();
});

test('a caller never notices that the answer to its commit was lost', async (t) => {
  const [shop, proxy] = await openThroughProxy(t, 'mysql');
  await shop.product('k', { kind: 'keys' });
  const withLostAnswer = async (marker, request) => {
    const before = proxy.cuts;
    proxy.cutAfter([marker, 'COMMIT']);
    const reply = await request();
    assert.deepEqual([proxy.cuts, reply.replayed], [before + 1, false], marker);
    return reply;
  };
  for (const [i, marker] of [
    'INSERT INTO key_batches',
    'INSERT INTO card_keys',
    'INSERT INTO key_digests',
    'UPDATE products',
  ].entries()) {
    assert.equal(succeeded(await withLostAnswer(marker, () => shop.importKeys('k', `A-${i}\nB-${i}`))).added, 2);
  }
  const order = succeeded(await withLostAnswer('INSERT INTO orders', () => shop.buy('ann', 'k')), 201);
  const paid = await withLostAnswer('INSERT INTO payments', () => shop.notify('payment.succeeded', payment(order)));
  assert.equal(succeeded(paid).result, 'applied');
  succeeded(await withLostAnswer('INSERT INTO refunds', () => shop.refund(order, 100)), 201);

  const now = await shop.read(order);
  assert.deepEqual([now.keys, now.payments.length, now.refunds.length, await shop.stock('k')], [['A-0'], 1, 1, 7]);
  await shop.audit();
});

test('with the database dead or frozen, callers get 503 and notices no acknowledgement, until it is back', async (t) => {
  const server = await MariaDb.open(t);
  const shop = await Shop.open(t, '', { profile: 'mysql', database: await server.database() });
  await shop.keyProduct('k', 10);
  for (const [user, harm, heal] of [
    ['ann', () => server.kill(), () => server.start()],
    ['bo', () => server.freeze(), () => server.thaw()],
  ]) {
    const order = await shop.order(user, 'k');
    await harm();
    const replies = await Promise.all([
      shop.submit(`${user}-friend`, 'k', basket('k')),
      shop.notify('payment.succeeded', payment(order)),
      shop.call(user, 'GET', '/orders'),
      send(shop.adminPort, 'GET', '/readyz'),
    ]);
    for (const reply of replies) refused(reply, 503, 'unavailable');
    assert.ok(replies[0].headers['retry-after']);
    succeeded(await send(shop.adminPort, 'GET', '/healthz'));

    await heal();
    await readiness(shop, 200);
    assert.equal(
      succeeded(await untilSettled(() => shop.notify('payment.succeeded', payment(order)))).result,
      'applied',
    );
    succeeded(await untilSettled(() => shop.submit(`${user}-friend`, 'k', basket('k'))), 201);
  }
  await shop.audit();
});

test('each job runs on one node, and passes to the other when that dies', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "1s"', { profile: 'cluster', start: false });
  const expiryOwner = async () =>
    (await shop.sql("SELECT CAST(owner AS CHAR) AS owner FROM leases WHERE job = 'expire orders'"))[0]?.owner;
  await shop.nodes[0].start();
  const first = await eventually('the first node takes the job', expiryOwner);
  await shop.nodes[1].start();
  await shop.product('a', { initial_stock: 20 });
  const orders = await times(20, (i) => shop.order(`u${i}`, 'a'));
  await shop.nodes[0].kill();
  for (const order of orders) await shop.reaches(order, 'expired');
  const [{ events }] = await shop.sql("SELECT COUNT(*) AS events FROM events WHERE type = 'order.expired'");
  assert.deepEqual([await shop.stock('a'), events], [20, 20]);
  await eventually('the second node has the job', async () => (await expiryOwner()) !== first);
  await shop.audit();
});

import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import test from 'node:test';
import {
  basket,
  count,
  defer,
  eventually,
  freePort,
  Redis,
  refused,
  Shop,
  succeeded,
  times,
  uuid,
} from '../support/index.mjs';
import { Traffic } from '../support/traffic.mjs';

async function open(t, tables = '', options = []) {
  const redis = await Redis.open(t, options);
  return [await Shop.open(t, tables, { profile: 'cluster', redis: redis.url }), redis];
}

const nodesUsingRedis = (shop, nodes) =>
  eventually(`${nodes} nodes use Redis`, async () => (await shop.metric('orderonce_redis_up')) === nodes, 30_000);
const redisAlert = (shop, cause) =>
  eventually('an alert says why Redis is not in use', async () =>
    (await shop.list('/alerts')).some((alert) => alert.kind === 'redis_down' && cause.test(alert.detail)),
  );

test('orders go on, once each, while Redis is frozen, flushed and killed, and it comes back by itself', async (t) => {
  const [shop, redis] = await open(t);
  const traffic = await Traffic.start(t, shop);
  for (const [harm, heal] of [
    [() => redis.freeze(), () => redis.thaw()],
    [() => redis.kill(), () => redis.start()],
  ]) {
    await harm();
    await nodesUsingRedis(shop, 0);
    await traffic.goesOn();
    await heal();
    await nodesUsingRedis(shop, 2);
    await traffic.goesOn();
  }
  for (const flush of [['FLUSHALL'], ['SCRIPT', 'FLUSH'], ['FLUSHALL']]) {
    await redis.command(...flush);
    await traffic.goesOn();
  }
  await eventually('Redis holds claims again', () => redis.command('KEYS', '*:k:*'));
  await redisAlert(shop, /did not answer in time|is slow/);
  await traffic.verify();
});

test('a full or read-only Redis is taken off the path', async (t) => {
  const [shop, redis] = await open(t);
  await shop.product('a');
  for (const [harm, heal, cause] of [
    [['CONFIG', 'SET', 'maxmemory', '1'], ['CONFIG', 'SET', 'maxmemory', '0'], /OOM/],
    [['REPLICAOF', '127.0.0.1', await freePort()], ['REPLICAOF', 'NO', 'ONE'], /READONLY/],
  ]) {
    await nodesUsingRedis(shop, 2);
    await redis.command(...harm);
    await nodesUsingRedis(shop, 0);
    const [user, key] = [uuid(), uuid()];
    const replies = await times(10, () => shop.submit(user, key, basket('a')));
    assert.deepEqual([count(replies, 201), (await shop.orders(user)).length], [10, 1]);
    await redisAlert(shop, cause);
    await redis.command(...heal);
  }
  await nodesUsingRedis(shop, 2);
});

test('a Redis that answers, but slowly, is taken off the path', async (t) => {
  const redis = await Redis.open(t);
  let delay = 0;
  const link = net.createServer((client) => {
    const server = net.connect(redis.port, '127.0.0.1');
    for (const socket of [client, server]) socket.on('error', () => {});
    client.pipe(server);
    server.on('data', (chunk) => setTimeout(() => client.write(chunk), delay));
  });
  await once(link.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => link.close());
  const shop = await Shop.open(t, '', { profile: 'mysql', redis: `redis://127.0.0.1:${link.address().port}` });
  delay = 150;
  await nodesUsingRedis(shop, 0);
  delay = 0;
  await nodesUsingRedis(shop, 1);
});

test('passwords and ACL users work, and a wrong password is named but not shown', async (t) => {
  const password = 'p@ss:w/rd#?';
  const acl = [
    'on',
    `>${password}`,
    '~orderonce:*',
    '+evalsha',
    '+eval',
    '+script|load',
    '+select',
    '+get',
    '+set',
    '+del',
    '+incrby',
    '+time',
  ];
  const redis = await Redis.open(t, ['--requirepass', 'everything', '--user', 'shop', ...acl]);
  const keysIn = (db) => redis.command('--no-auth-warning', '--pass', 'everything', '-n', db, 'KEYS', '*:k:*');
  for (const [credentials, db] of [
    [`shop:${password}`, 1],
    [`shop:${encodeURIComponent(password)}`, 2],
    [':everything', 3],
  ]) {
    const shop = await Shop.open(t, '', {
      profile: 'mysql',
      redis: `redis://${credentials}@127.0.0.1:${redis.port}/${db}`,
    });
    await shop.product('a');
    await eventually('Redis keeps a reply', () => shop.order(uuid(), 'a').then(() => keysIn(db)));
  }
  const shop = await Shop.open(t, '', { profile: 'mysql', redis: `redis://shop:mistyped@127.0.0.1:${redis.port}` });
  await redisAlert(shop, /WRONGPASS/);
  assert.doesNotMatch(shop.output, /mistyped/);
});

test("the nodes share a buyer's rate and risk counters", async (t) => {
  const [shop] = await open(t, '[limits]\nbuyer_rate = 1\n[risk]\nalert_after = 6');
  await shop.product('a');
  // A stall of the machine can take Redis off the path, and refills the allowance; a new buyer then tries again.
  const user = await eventually('one node refuses a buyer who used up the burst on the other', async () => {
    const buyer = uuid();
    await times(5, () => shop.on(0).call(buyer, 'POST', '/tokens'));
    const replies = await times(6, (i) => shop.on(i % 2).call(buyer, 'POST', '/tokens'));
    return count(replies, 429) === 6 && buyer;
  });
  const alerts = await eventually('three interceptions on each node raise an alert', async () => {
    const found = await shop.list(`/alerts?user_id=${user}`);
    return found.length && found;
  });
  assert.equal(alerts.length, 1);
});

test('the requests that passed before Redis was told count against the shared burst', async (t) => {
  const [shop] = await open(t, '[limits]\nbuyer_rate = 10');
  await eventually('two nodes together allow one burst, and what a node lets pass untold', async () => {
    const [buyer, start] = [uuid(), Date.now()];
    const allowed = count(await times(100, (i) => shop.on(i % 2).call(buyer, 'POST', '/tokens')), 201);
    return allowed >= 50 && allowed <= 52 + (Date.now() - start) / 100 && allowed < 90;
  });
});

test('one node replays from Redis what the other made, and refuses other content there', async (t) => {
  const [shop, redis] = await open(t);
  await shop.product('a');
  const first = await shop.on(0).submit('ann', 'k', basket('a'));
  await eventually('Redis keeps the reply', async () =>
    (await redis.command('EVAL', "return redis.call('GET', redis.call('KEYS', '*:k:*')[1] or '')", 0)).includes(
      first.text,
    ),
  );
  assert.equal((await shop.on(1).submit('ann', 'k', basket('a'))).text, first.text);
  refused(await shop.on(1).submit('ann', 'k', basket('a', 2)), 422, 'key_reused');
  const rows = await eventually('both are logged', async () => {
    const found = await shop.list('/interceptions?user_id=ann');
    return found.length === 2 && found;
  });
  assert.deepEqual(
    rows.map((row) => row.layer),
    ['claim', 'claim'],
  );
});

test('a claim that nobody will finish only delays its key', async (t) => {
  const [shop, redis] = await open(t);
  await shop.product('a');
  const first = await shop.on(0).submit('ann', 'k', basket('a'));
  const stick = "for _, key in ipairs(redis.call('KEYS', '*:k:*')) do redis.call('SET', key, 'o1') end";
  await eventually('the claim is finished', async () => (await redis.command('KEYS', '*:l:*')) === '');
  await redis.command('EVAL', stick, 0);
  assert.deepEqual(succeeded(await shop.on(1).submit('ann', 'k', basket('a')), 201), first.json);
});

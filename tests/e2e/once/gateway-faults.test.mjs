// The gateway with its nodes, Redis and the database failing.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { holding, openGuarded, requestsIn, route } from '../support/backend.mjs';
import {
  counting,
  eventually,
  freshDatabase,
  MariaDb,
  parseMysqlUrl,
  Redis,
  refused,
  succeeded,
  TcpProxy,
  times,
  untilSettled,
} from '../support/index.mjs';

/** A call on the first of two nodes, which then stalls until the other has given up on it. */
async function stallOwner(t) {
  const backend = holding();
  const [gateway, calls] = await openGuarded(t, backend, { profile: 'cluster', settings: 'lease = "1s"' });
  const stalled = gateway.on(0).post('k');
  await backend.reached(1);
  gateway.nodes[0].freeze();
  refused(await gateway.on(1).post('k'), 409, 'outcome_unknown');
  backend.finish(1);
  return { gateway, calls, backend, stalled };
}

test('a stalled owner that wakes after its key was released and claimed again changes nothing', async (t) => {
  const { gateway, calls, backend, stalled } = await stallOwner(t);
  const other = gateway.on(1);
  const [{ id }] = await requestsIn(other, 'unknown');
  succeeded(await other.admin('POST', `/requests/${id}/release`));
  const second = other.post('k');
  await backend.reached(2);
  gateway.nodes[0].thaw();
  assert.equal((await stalled).json.n, 1);
  assert.deepEqual(
    succeeded(await other.admin('GET', '/requests')).data.map((r) => r.state),
    ['in_flight', 'released'],
  );
  backend.finish(2);
  const replies = [await second, ...(await times(4, () => gateway.post('k')))];
  assert.deepEqual([replies.map((reply) => reply.json.n), calls.length], [[2, 2, 2, 2, 2], 2]);
  await gateway.audit();
});

test('a stalled owner that wakes before an operator has acted settles the unknown outcome', async (t) => {
  const { gateway, stalled } = await stallOwner(t);
  gateway.nodes[0].thaw();
  succeeded(await stalled, 201);
  assert.deepEqual([(await gateway.on(1).post('k')).json, await requestsIn(gateway, 'unknown')], [{ n: 1 }, []]);
});

for (const nodes of [1, 2]) {
  test(`Redis holds no clear answer, and flushing or stopping it forwards nothing again (${nodes} nodes)`, async (t) => {
    const redis = await Redis.open(t, ['--rdbcompression', 'no']);
    const answer = (_call, response) => response.end('card-key-1234');
    const [gateway, calls] = await openGuarded(t, answer, { profile: 'mysql', nodes, redis: redis.url });
    const replaysEverywhere = async () => {
      for (const reply of await times(2, () => gateway.post('k')))
        assert.deepEqual([reply.replayed, reply.text], [true, 'card-key-1234']);
    };
    await gateway.post('k');
    await eventually('Redis answers a repeat', async () => {
      await replaysEverywhere();
      return succeeded(await gateway.admin('GET', '/interceptions')).data.some((row) => row.layer === 'claim');
    });
    const copy = join(redis.folder, 'copy.rdb');
    await redis.command('config', 'set', 'repl-diskless-sync-delay', '0');
    await redis.command('--rdb', copy);
    assert.match(readFileSync(copy, 'latin1'), /orderonce:/);
    assert.doesNotMatch(readFileSync(copy, 'latin1'), /card-key|Bearer/);
    await redis.command('flushall');
    await replaysEverywhere();
    await redis.kill();
    await replaysEverywhere();
    assert.equal(calls.length, 1);
  });

  test(`with the database down nothing guarded is forwarded, and no answer is lost (${nodes} nodes)`, async (t) => {
    const server = await MariaDb.open(t);
    const held = holding();
    const answer = (call, response, n) => (n === 1 ? held : counting())(call, response, n);
    const settings = route('POST /watched', 'observe = true');
    const [gateway, calls] = await openGuarded(t, answer, { nodes, settings, database: await server.database() });
    const first = gateway.post('first');
    await held.reached(1);
    await server.kill();
    for (const reply of await times(4, () => gateway.post('k'))) refused(reply, 503, 'unavailable');
    held.finish(1);
    refused(await first, 503, 'unavailable');
    assert.equal(calls.length, 1);
    succeeded(await gateway.post(null), 201);
    succeeded(await gateway.post('k', {}, { path: '/watched' }), 201);

    await server.start();
    await eventually('the answer is stored', async () => (await gateway.post('first')).json.n === 1, 60_000);
    assert.equal((await untilSettled(() => gateway.post('k'))).json.n, 4);
  });
}

test('a lost answer to either commit gives one forward and its answer', async (t) => {
  const database = await freshDatabase(t);
  const proxy = await TcpProxy.open(t, parseMysqlUrl(process.env.TEST_MYSQL_URL)[0].port);
  const backend = holding();
  const [gateway, calls] = await openGuarded(t, backend, { database: { ...database, url: proxy.via(database.url) } });
  const loseCommit = (statement) => proxy.cutAfter([`${statement} gateway_requests`, 'COMMIT']);
  loseCommit('INTO');
  const first = gateway.post('k');
  await backend.reached(1);
  loseCommit('UPDATE');
  backend.finish(1);
  assert.deepEqual(
    [(await first).json, (await gateway.post('k')).replayed, proxy.cuts, calls.length],
    [{ n: 1 }, true, 2, 1],
  );
});

test('more large answers at once than their memory holds are all delivered and kept', async (t) => {
  const large = Buffer.alloc(4 << 20, 'answer');
  const [gateway, calls] = await openGuarded(t, (_call, response) => response.end(large), {
    settings: `max_answer = ${large.length}`,
  });
  for (const isReplay of [false, true]) {
    const replies = await times(24, (i) => untilSettled(() => gateway.post(`k${i}`)));
    assert.ok(replies.every((reply) => reply.bytes.equals(large) && (reply.replayed || !isReplay)));
  }
  assert.equal(calls.length, 24);
});

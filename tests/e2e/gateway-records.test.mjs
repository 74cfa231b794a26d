// Leases, unknown outcomes, limits and retention.
import assert from 'node:assert/strict';
import test from 'node:test';
import { holding, openGuarded, requestsIn, route } from './support/backend.mjs';
import { count, counting, distinct, eventually, refused, succeeded, times, untilSettled } from './support/index.mjs';

const UNLIMITED = '\n[limits]\nbuyer_rate = 0';
const firstUnknown = (gateway) =>
  eventually('a request is unknown', async () => (await requestsIn(gateway, 'unknown'))[0]);

test('a backend that takes three leases is called once, while retries keep coming', async (t) => {
  const backend = holding();
  const [gateway, calls] = await openGuarded(t, backend, { settings: `lease = "1s"${UNLIMITED}` });
  const tries = [gateway.post('k')];
  await backend.reached(1);
  const leaseEnd = async () => (await gateway.sql('SELECT lease_until FROM gateway_requests'))[0].lease_until;
  const firstEnd = await leaseEnd();
  await eventually('the lease has been renewed for three periods', async () => {
    tries.push(untilSettled(() => gateway.post('k')));
    return (await leaseEnd()) > firstEnd + 3000;
  });
  backend.finish(1);
  const replies = await Promise.all(tries);
  assert.deepEqual([calls.length, count(replies, 201), distinct(replies.map((r) => r.text))], [1, tries.length, 1]);
});

test('other content under a key is refused in flight, from memory or Redis, and from the database', async (t) => {
  const backend = holding();
  const [gateway, calls] = await openGuarded(t, backend);
  const refusedOnEachNode = async () => {
    for (const reply of await times(2, () => gateway.post('k', { amount: 2 }))) refused(reply, 422, 'key_reused');
  };
  const first = gateway.post('k');
  await backend.reached(1);
  await refusedOnEachNode();
  backend.finish(1);
  succeeded(await first, 201);
  await refusedOnEachNode();

  await gateway.stop();
  gateway.configure({ env: { ORDERONCE_GUARD_CLAIMS: 'false' } });
  await gateway.start();
  await refusedOnEachNode();
  const replies = await times(2, () => gateway.post('k'));
  assert.deepEqual([replies.map((reply) => reply.replayed), calls.length], [[true, true], 1]);
});

test('with the gate off, the database alone forwards each key and each purchase once', async (t) => {
  const settings = `${route('POST /book', 'same_when = ["/seat"]', 'window = "1h"')}\n[guard]\nclaims = false${UNLIMITED}`;
  const [gateway, calls] = await openGuarded(t, counting(20), { settings });
  const repeats = await times(100, (i) => untilSettled(() => gateway.post(`k${Math.floor(i / 10)}`)));
  assert.deepEqual([calls.length, count(repeats, 201), distinct(repeats.map((r) => r.text))], [10, 100, 10]);
  const tabs = await times(20, (i) => untilSettled(() => gateway.post(`tab${i % 5}`, { seat: 1 }, { path: '/book' })));
  assert.deepEqual([calls.length, count(tabs, 201), count(tabs, 409)], [11, 4, 16]);
  await gateway.audit();
});

test('operators are alerted to each unknown outcome, and inspect, release or close it', async (t) => {
  const faults = {
    '/silent': () => {},
    '/broken': (response) => response.writeHead(201, { 'content-length': 10 }).write('half', () => response.destroy()),
    '/lost': (response) => response.writeHead(502).end('from a proxy'),
  };
  const answer = (call, response, n) => (n <= 3 ? faults[call.url](response) : counting()(call, response, n));
  const [gateway, calls] = await openGuarded(t, answer, { settings: 'timeout = "1500ms"' });
  const post = (path) => gateway.post('k', {}, { path });
  refused(await post('/silent'), 504, 'outcome_unknown');
  refused(await post('/broken'), 504, 'outcome_unknown');
  assert.equal((await post('/lost')).text, 'from a proxy');
  for (const path of Object.keys(faults)) refused(await post(path), 409, 'outcome_unknown');

  const [lost, broken, silent] = await requestsIn(gateway, 'unknown');
  assert.deepEqual(succeeded(await gateway.admin('GET', `/requests/${silent.id}`)), silent);
  assert.deepEqual(
    [silent.method, silent.path, silent.key, silent.note],
    ['POST', '/silent', 'k', 'the backend did not answer in time'],
  );
  const page = succeeded(await gateway.admin('GET', '/requests?state=unknown&limit=2'));
  assert.deepEqual(succeeded(await gateway.admin('GET', `/requests?cursor=${page.next_cursor}`)).data, [silent]);
  const alerts = succeeded(await gateway.admin('GET', '/alerts')).data;
  assert.deepEqual(
    alerts.map((alert) => [alert.kind, alert.detail.split(' ')[1]]),
    [lost, broken, silent].map(({ id }) => ['outcome_unknown', id]),
  );

  const settle = (record, how, body) => gateway.admin('POST', `/requests/${record.id}/${how}`, body);
  assert.equal(succeeded(await settle(silent, 'close', { note: 'order 7 exists' })).note, 'order 7 exists');
  refused(await post('/silent'), 409, 'duplicate_order');
  refused(await settle(silent, 'release'), 409, 'wrong_state');
  succeeded(await settle(broken, 'close', { status: 201, body: { order: 8 } }));
  assert.deepEqual(succeeded(await post('/broken'), 201), { order: 8 });
  succeeded(await settle(lost, 'release'));
  assert.equal(succeeded(await post('/lost'), 201).n, 4);
  // Releasing it again must not free the request that has taken the key since.
  succeeded(await settle(lost, 'release'));
  assert.deepEqual([(await post('/lost')).replayed, calls.length], [true, 4]);
  refused(await settle({ id: 'nothing' }, 'release'), 404, 'not_found');
  refused(await gateway.admin('GET', '/requests?state=lost'), 400, 'invalid_request');
  refused(await gateway.admin('GET', '/requests', undefined, { authorization: 'Bearer ann' }), 401, 'unauthorized');
  await gateway.audit();
});

test('a dead node leaves an unknown outcome with no retry needed, but never an unknown notice', async (t) => {
  const backend = holding();
  const notices = route(
    'POST /notify',
    'key = "fields"',
    'key_fields = ["/trade"]',
    'success_when = { status = [201] }',
  );
  const [gateway] = await openGuarded(t, backend, { settings: `lease = "1s"${notices}` });
  const notify = () => gateway.post(null, { trade: 1 }, { path: '/notify' });
  for (const call of [gateway.post('k'), notify()]) call.catch(() => {});
  await backend.reached(2);
  await gateway.crashAndRestart();
  assert.equal((await firstUnknown(gateway)).path, '/pay');
  const resent = notify();
  await backend.reached(3);
  backend.finish(3);
  succeeded(await resent, 201);
  assert.equal(succeeded(await gateway.admin('GET', '/alerts')).data.length, 1);
});

test('only answers that say "not now" free the key', async (t) => {
  const answer = (call, response) => response.writeHead(...JSON.parse(call.body)).end();
  const [gateway] = await openGuarded(t, answer);
  const isKept = async (...head) => {
    const key = JSON.stringify(head);
    assert.equal((await gateway.post(key, head)).status, head[0]);
    return (await gateway.post(key, head)).replayed;
  };
  const freeing = [
    [401],
    [403],
    [408],
    [425],
    [429],
    [503, { 'retry-after': '1' }],
    [308, { location: 'http://shop/pay/' }],
  ];
  for (const head of freeing) assert.equal(await isKept(...head), false, head);
  for (const head of [
    [204],
    [303, { location: '/pay' }],
    [307, { location: '/cashier' }],
    [400],
    [409],
    [500],
    [503],
  ]) {
    assert.equal(await isKept(...head), true, head);
  }
});

test('an answer past the limit reaches its caller whole, and the request is never forwarded again', async (t) => {
  const answer = (call, response) => {
    const { size, chunked } = JSON.parse(call.body);
    response.writeHead(200, chunked ? {} : { 'content-length': size }).end(Buffer.alloc(size, 'answer'));
  };
  const [gateway, calls] = await openGuarded(t, answer);
  const limit = 1 << 20;
  for (const chunked of [false, true]) {
    for (const size of [limit, limit + 1, 5 * limit]) {
      const post = () => gateway.post(`${size}${chunked}`, { size, chunked });
      const whole = Buffer.alloc(size, 'answer');
      assert.ok((await post()).bytes.equals(whole));
      if (size > limit) refused(await post(), 409, 'response_too_large');
      else assert.ok((await post()).bytes.equals(whole));
    }
  }
  refused(await gateway.post('big', Buffer.alloc(limit + 1)), 413, 'too_large');
  assert.equal(calls.length, 6);
  await gateway.audit();
});

test('records and keys go after their retention, except what is unknown', async (t) => {
  const answer = (call, response, n) => {
    if (n === 1) return response.destroy();
    return n === 2 ? response.end('large'.repeat(20_000)) : counting()(call, response, n);
  };
  const settings = `retention = "500ms"${route('POST /pay', 'same_when = ["/seat"]', 'window = "500ms"')}${UNLIMITED}`;
  const [gateway] = await openGuarded(t, answer, { settings });
  refused(await gateway.post('lost'), 504, 'outcome_unknown');
  for (let round = 0; round < 6; round++) await times(100, (i) => gateway.post(`${round}-${i}`, { seat: [round, i] }));
  await eventually('only the unknown request is left', async () => {
    const [{ total }] = await gateway.sql(
      'SELECT (SELECT COUNT(*) FROM gateway_requests) + COUNT(*) AS total FROM gateway_keys',
    );
    return total === 2;
  });
  assert.deepEqual(await gateway.sql('SELECT request_id FROM gateway_large_answers'), []);
  refused(await gateway.post('lost'), 409, 'outcome_unknown');
  assert.equal(succeeded(await gateway.post('0-0'), 201).n, 602);
  await gateway.audit();
});

test('a stalled owner changes nothing once its key was released and claimed again', async (t) => {
  const backend = holding();
  const [gateway, calls] = await openGuarded(t, backend, { settings: 'lease = "1h"\n[guard]\nclaims = false' });
  const stalled = gateway.post('k');
  await backend.reached(1);
  await gateway.sql('UPDATE gateway_requests SET lease_until = 0');
  succeeded(await gateway.admin('POST', `/requests/${(await firstUnknown(gateway)).id}/release`));
  const second = gateway.post('k');
  await backend.reached(2);
  backend.finish(1);
  assert.equal((await stalled).json.n, 1);
  const states = succeeded(await gateway.admin('GET', '/requests')).data.map((record) => record.state);
  assert.deepEqual(states, ['in_flight', 'released']);
  backend.finish(2);
  assert.deepEqual([(await second).json.n, (await gateway.post('k')).json.n, calls.length], [2, 2, 2]);
  await gateway.audit();
});

test('a freed record goes within minutes, with its keys, while an answered one stays', async (t) => {
  const answer = (call, response) => response.writeHead(JSON.parse(call.body).status).end();
  const [gateway] = await openGuarded(t, answer, { settings: route('POST /pay', 'key = "content"') });
  for (const status of [201, 401]) await gateway.post(`k${status}`, { status });
  const ids = "CASE state WHEN 'freed' THEN 1 ELSE 2 END";
  for (const table of ['gateway_keys', 'gateway_aliases'])
    await gateway.sql(`UPDATE ${table} SET request_id = (SELECT ${ids} FROM gateway_requests WHERE id = request_id)`);
  await gateway.sql(`UPDATE gateway_requests SET id = ${ids}, settled_at = settled_at - 180000`);
  await eventually('the freed record is gone', async () => (await requestsIn(gateway, 'freed')).length === 0);
  assert.deepEqual(await gateway.sql('SELECT request_id FROM gateway_aliases'), [{ request_id: 2 }]);
  assert.equal((await requestsIn(gateway, 'answered')).length, 1);
  await gateway.audit();
});

test('a node that is told to stop finishes and keeps what it has forwarded', async (t) => {
  const backend = holding();
  const [gateway] = await openGuarded(t, backend);
  const first = gateway.post('k');
  await backend.reached(1);
  const stopped = gateway.stop();
  await eventually('it is stopping', () => gateway.nodes[0].output.includes('"stopping"'));
  backend.finish(1);
  succeeded(await first, 201);
  for (const { status } of await stopped) assert.equal(status, 0);
  await gateway.start();
  assert.ok((await gateway.post('k')).replayed);
});

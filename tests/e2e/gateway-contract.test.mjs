// The gateway's contract, as outside checks see it.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { openGuarded as open } from './support/backend.mjs';
import {
  count,
  counting,
  distinct,
  eventually,
  freePort,
  Gateway,
  recorder,
  refused,
  send,
  succeeded,
  times,
} from './support/index.mjs';

test('sixty simultaneous repeats reach the backend once and share its answer, also after a crash', async (t) => {
  const [gateway, calls] = await open(t, counting(200));
  const replies = await times(60, () => gateway.post('k'));
  await gateway.crashAndRestart();
  replies.push(await gateway.post('k'));
  assert.deepEqual([calls.length, count(replies, 201), distinct(replies.map((r) => r.text))], [1, 61, 1]);
  assert.equal(replies.filter((r) => !r.replayed).length, 1);
  assert.equal(calls[0].headers['idempotency-key'], 'k');
});

test('a key belongs to one caller, one path and one content', async (t) => {
  const [gateway, calls] = await open(t, counting());
  succeeded(await gateway.post('k', '{"a":1,"id":9007199254740992}'), 201);
  assert.ok((await gateway.post('k', '{ "id":9007199254740992, "a":1 }')).replayed);
  refused(await gateway.post('k', '{"a":1,"id":9007199254740993}'), 422, 'key_reused');
  refused(await gateway.post('k', '{"a":1,"id":9007199254740992}', { path: '/pay?x=1' }), 422, 'key_reused');
  assert.equal((await gateway.post('k', {}, { headers: { authorization: 'Bearer bo' } })).json.n, 2);
  assert.equal((await gateway.post('k', {}, { path: '/refund' })).json.n, 3);
  refused(await send(gateway.port, 'POST', '/pay', { headers: { 'idempotency-key': 'k' } }), 401, 'caller_missing');
  await times(2, () => gateway.post(null));
  assert.equal(calls.length, 5);
});

test('a replay keeps bytes and headers, but no cookie', async (t) => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
  const [gateway] = await open(t, (_call, response) => {
    response.writeHead(201, {
      location: '/orders/7',
      'set-cookie': 'session=secret',
      'content-type': 'application/octet-stream',
    });
    response.write(bytes.subarray(0, 100));
    response.end(bytes.subarray(100));
  });
  const [first, again] = [await gateway.post('k'), await gateway.post('k')];
  assert.deepEqual([first.bytes, again.bytes, again.headers.location], [bytes, bytes, '/orders/7']);
  assert.deepEqual([first.headers['set-cookie'], again.headers['set-cookie']], [['session=secret'], undefined]);
});

test('a request that was never sent, or was told "not now", can be retried', async (t) => {
  const port = await freePort();
  const gateway = await Gateway.open(t, `http://127.0.0.1:${port}`);
  refused(await gateway.post('k'), 502, 'upstream_unavailable');
  await recorder(t, (_call, response, n) => response.writeHead(n === 1 ? 429 : 500).end(), port);
  assert.equal((await gateway.post('k')).status, 429);
  const [failed, again] = [await gateway.post('k'), await gateway.post('k')];
  assert.deepEqual([failed.status, failed.replayed, again.status, again.replayed], [500, false, 500, true]);
});

test('a client that hangs up gets the answer on its retry', async (t) => {
  const [gateway, calls] = await open(t, counting(700));
  const client = new AbortController();
  const first = gateway.post('k', undefined, { signal: client.signal }).catch(() => {});
  await eventually('the backend is called', () => calls.length);
  client.abort();
  await first;
  assert.deepEqual([succeeded(await gateway.post('k'), 201).n, calls.length], [1, 1]);
});

test('an unanswered request is never sent again until an operator releases it', async (t) => {
  const [gateway, calls] = await open(t, (call, response, n) =>
    n === 1 ? response.destroy() : counting()(call, response, n),
  );
  refused(await gateway.post('k'), 504, 'outcome_unknown');
  refused(await gateway.post('k'), 409, 'outcome_unknown');
  assert.equal(calls.length, 1);
  const [record] = succeeded(await gateway.admin('GET', '/requests?state=unknown')).data;
  succeeded(await gateway.admin('POST', `/requests/${record.id}/release`));
  assert.equal(succeeded(await gateway.post('k'), 201).n, 2);
});

test('a crash in flight leaves the key unknown, not free and not stuck', async (t) => {
  const [gateway, calls] = await open(t, () => {}, { settings: 'lease = "1s"' });
  gateway.post('k').catch(() => {});
  await eventually('the backend is called', () => calls.length);
  await gateway.crashAndRestart();
  refused(await gateway.post('k'), 409, 'outcome_unknown');
  assert.equal(calls.length, 1);
});

test('routes guard clients that send no key, business duplicates, and failures dressed as 200', async (t) => {
  const settings = `
[[gateway.route]]
match = "POST /content"
key = "content"
window = "2s"
ignore = ["/nonce"]
[[gateway.route]]
match = "POST /book/{game}"
key = "required"
same_when = ["/player", "/service"]
[[gateway.route]]
match = "POST /legacy"
retry_when = { pointer = "/code", in = [40001] }`;
  const [gateway, calls] = await open(
    t,
    (_call, response, n) =>
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ n, code: n === 4 ? 40001 : 0 })),
    { settings },
  );
  await times(10, (nonce) => gateway.post(null, { sku: 'a', nonce }, { path: '/content' }));
  assert.equal(calls.length, 1);
  await sleep(2500);
  assert.equal((await gateway.post(null, { sku: 'a' }, { path: '/content' })).json.n, 2);

  refused(await gateway.post(null, {}, { path: '/book/lol' }), 400, 'key_missing');
  succeeded(await gateway.post('tab-1', { player: 7, service: 1, note: 'x' }, { path: '/book/lol' }));
  refused(
    await gateway.post('tab-2', { player: 7, service: 1, note: 'y' }, { path: '/book/lol' }),
    409,
    'duplicate_order',
  );

  const legacy = async () => (await gateway.post('k', {}, { path: '/legacy' })).json.n;
  assert.deepEqual([await legacy(), await legacy(), await legacy()], [4, 5, 5]);
});

// Callers, the kinds of key, what counts as the same request, and observing.
import assert from 'node:assert/strict';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { holding, openGuarded, requestsIn, route } from './support/backend.mjs';
import { count, counting, eventually, jwt, refused, send, succeeded, times } from './support/index.mjs';

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const bearer = (token) => ({ authorization: `Bearer ${token}` });

function upload(boundary, file) {
  const part = (disposition, text) =>
    `--${boundary}\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${text}\r\n`;
  const body = `${part('name="title"', 'receipt')}${part('name="file"; filename="a.txt"', file)}--${boundary}--\r\n`;
  return [body, { headers: { 'content-type': `multipart/form-data; boundary=${boundary}` } }];
}

test('requests are compared by meaning, and reach the backend as they were sent', async (t) => {
  const [gateway, calls] = await openGuarded(t, counting(), {
    settings: route('POST /orders/{id}', 'key = "required"'),
  });
  const check = async (key, first, same, other) => {
    succeeded(await gateway.post(key, ...first), 201);
    assert.deepEqual(calls.at(-1).body, Buffer.from(first[0]));
    assert.ok((await gateway.post(key, ...same)).replayed, key);
    refused(await gateway.post(key, ...other), 422, 'key_reused');
  };
  const form = (text) => [text, { headers: FORM }];
  await check('form', form('a=x+y&b=%31'), form('b=1&a=x%20y'), form('a=x%2By&b=1'));
  await check('gbk', form('name=%D5%C5'), form('name=%d5%c5'), form('name=%C0%EE'));
  await check('upload', upload('one', 'paid'), upload('two', 'paid'), upload('one', 'void'));
  const packed = (text) => [gzipSync(text), { headers: { 'content-encoding': 'gzip' } }];
  await check('gzip', packed('{"a":1}'), ['{ "a": 1.0 }'], packed('{"a":2}'));
  await check('query', ['', { path: '/pay?a=1&b=2' }], ['', { path: '/pay?b=2&a=%31' }], ['', { path: '/pay?a=1' }]);

  succeeded(await gateway.post('path', {}, { path: '/orders/7' }), 201);
  for (const path of [
    '/%6Frders/7',
    '//orders/7/',
    '/x/../orders/./7',
    '/orders/7;jsessionid=1',
    'http://shop/orders/7',
  ]) {
    assert.ok((await gateway.post('path', {}, { path })).replayed, path);
    refused(await gateway.post(null, {}, { path }), 400, 'key_missing');
  }
  assert.equal(calls.length, 6);
});

test('a key may travel in any usual place, or where its route says', async (t) => {
  const settings =
    route('POST /header', 'key = "required"', 'key_header = "X-Request-No"') +
    route('POST /field', 'key_field = "/head/no"');
  const [gateway, calls] = await openGuarded(t, counting(), { settings });
  const post = (path, headers, body = {}) => gateway.post(null, body, { path, headers });
  succeeded(await gateway.post('"k"', {}), 201);
  assert.equal(calls[0].headers['idempotency-key'], '"k"');
  assert.ok((await post('/pay', { 'x-idempotency-key': 'k' })).replayed);
  assert.ok((await post('/pay', { 'x-order-token': 'k' })).replayed);
  assert.ok((await post('/pay?idempotencyKey=k')).replayed);
  refused(await post('/pay', { 'idempotency-key': 'k', 'x-order-token': 'j' }), 400, 'key_invalid');

  refused(await post('/header', { 'idempotency-key': 'k' }), 400, 'key_missing');
  await times(3, () => post('/header', { 'x-request-no': 'k' }));
  await times(3, () => post('/field', {}, { head: { no: 17 } }));
  assert.equal(calls.length, 3);
  await times(2, () => post('/field', {}, { head: {} }));
  await times(2, () => send(gateway.port, 'GET', '/pay', { headers: { 'idempotency-key': 'k' } }));
  assert.deepEqual([calls.length, `${calls[3].body}`], [7, '{"head":{}}']);
});

test('a JWT caller outlasts a refreshed login, and tokens are bound to the caller and expire', async (t) => {
  const settings = `${route('POST /pay', 'key = "token"')}\n[orders]\ntoken_ttl = "2s"`;
  const [gateway, calls] = await openGuarded(t, counting(), { settings, caller: 'jwt:uid' });
  const ann = bearer(jwt({ uid: 7 }));
  const issue = (headers) => send(gateway.port, 'POST', '/.orderonce/tokens', { headers });
  refused(await issue({}), 401, 'caller_missing');
  const { token } = succeeded(await issue(ann), 201);
  succeeded(await gateway.post(token, {}, { headers: ann }), 201);
  for (const login of [
    jwt({ uid: 7 }, { secret: 'other' }),
    jwt({ uid: 7 }, { alg: 'none' }),
    jwt({ uid: 7, exp: 1 }),
    jwt({}),
  ]) {
    refused(await gateway.post(token, {}, { headers: bearer(login) }), 401, 'caller_missing');
  }
  refused(await gateway.post(token, {}, { headers: bearer(jwt({ uid: 8 })) }), 400, 'key_invalid');
  refused(await gateway.post('my-own', {}, { headers: ann }), 400, 'key_invalid');
  assert.equal(calls.length, 1);

  let path = 0;
  const elsewhere = () => gateway.post(token, {}, { path: `/other/${path++}`, headers: ann });
  await eventually('the token expires', async () => (await elsewhere()).json.code === 'token_expired');
  assert.ok((await gateway.post(token, {}, { headers: bearer(jwt({ uid: 7, again: true })) })).replayed);
  const logged = async () => succeeded(await gateway.admin('GET', '/interceptions?user_id=7')).data;
  await eventually('the replay is logged', async () => (await logged()).some((row) => row.reason === 'replayed'));
});

test('a cookie caller ignores other cookies, is rate-limited, and stays secret, as does the answer', async (t) => {
  const answer = (_call, response) => response.end('card-key-1234');
  const [gateway] = await openGuarded(t, answer, { caller: 'cookie:SESSION', settings: '[limits]\nbuyer_rate = 1' });
  const post = (cookie) => gateway.post('k', {}, { headers: { cookie } });
  refused(await post('theme=dark'), 401, 'caller_missing');
  await post('SESSION=ann-secret; seen=1');
  assert.ok((await post('seen=2; SESSION=ann-secret')).replayed);
  assert.ok(!(await post('SESSION=bo-secret')).replayed);
  assert.ok(count(await times(30, () => post('SESSION=ann-secret')), 429) > 0);

  const rows = await gateway.sql('SELECT HEX(answer) AS answer, caller FROM gateway_requests');
  const stored = rows.map((row) => `${Buffer.from(row.answer, 'hex')}${row.caller}`).join();
  await gateway.stop();
  assert.equal(rows.length, 2);
  assert.doesNotMatch(stored + gateway.output, /ann-secret|card-key/);
});

test('the same purchase blocks while in flight or unknown, but not when missing, refused or past its window', async (t) => {
  const held = holding();
  const answer = (call, response, n) => {
    const { seat } = JSON.parse(call.body);
    if (seat === 'lost') return response.destroy();
    if (seat === 'refused') return response.writeHead(400).end();
    return (n === 1 ? held : counting())(call, response, n);
  };
  const [gateway] = await openGuarded(t, answer, {
    settings: route('POST /pay', 'same_when = ["/seat"]', 'window = "1ms"'),
  });
  const first = gateway.post('a', { seat: 1 });
  await held.reached(1);
  refused(await gateway.post('b', { seat: 1 }), 409, 'duplicate_order');
  refused(await gateway.post(null, { seat: 1 }), 409, 'duplicate_order');
  succeeded(await gateway.post('b', { seat: 1 }, { headers: bearer('bo') }), 201);
  held.finish(1);
  await first;
  await eventually('the window has passed', async () => (await gateway.post('b', { seat: 1 })).status === 201);
  assert.equal(count(await times(4, (i) => gateway.post(`none-${i}`, i % 2 ? {} : { seat: null })), 201), 4);
  for (const key of ['c', 'd']) assert.equal((await gateway.post(key, { seat: 'refused' })).status, 400);
  await gateway.post('e', { seat: 'lost' });
  refused(await gateway.post('f', { seat: 'lost' }), 409, 'duplicate_order');
});

test('notices go one at a time, replay after a success, and are never blocked by a forged or failed one', async (t) => {
  let [running, most] = [0, 0];
  const answer = (call, response) => {
    const sign = new URLSearchParams(`${call.body}`).get('sign');
    most = Math.max(most, ++running);
    setTimeout(() => {
      running--;
      if (sign === 'crash') response.destroy();
      else response.writeHead(sign === 'error' ? 500 : 200).end(sign === 'forged' ? 'fail' : 'success\n');
    }, 10);
  };
  const settings = route(
    'POST /notify',
    'key = "fields"',
    'key_fields = ["/trade_no"]',
    'success_when = { body = "success" }',
  );
  const [gateway, calls] = await openGuarded(t, answer, { settings });
  const notify = (body, query = '') => send(gateway.port, 'POST', `/notify${query}`, { body, headers: FORM });
  await times(6, (i) => notify(`trade_no=1&sign=${['forged', 'crash', 'error'][i % 3]}`));
  // A real notice of another trade, with this trade's number added where a backend would not look.
  await notify('trade_no=1&trade_no=2&sign=real');
  await notify('trade_no=1', '?trade_no=2&sign=real');
  assert.equal(calls.length, 8);

  const real = await times(10, (i) => notify(`trade_no=1&sign=real&notify_time=${i}`));
  assert.deepEqual([calls.length, most, real.filter((reply) => reply.text === 'success\n').length], [9, 1, 10]);
  assert.equal((await notify('sign=forged')).text, 'fail');
  assert.deepEqual(await requestsIn(gateway, 'unknown'), []);
});

test('every value of a cookie counts, and logins that differ are refused', async (t) => {
  const [[bySession], [byLogin]] = await Promise.all([
    openGuarded(t, counting(), { caller: 'cookie:sid' }),
    openGuarded(t, counting(), { caller: 'jwt:sub', settings: 'jwt_from = "cookie:sid"' }),
  ]);
  const post = (gateway, ...values) =>
    gateway.post('k', {}, { headers: { cookie: values.map((value) => `sid=${value}`).join('; ') } });
  const seen = [];
  for (const values of [['bob', 'ann'], ['bob'], ['ann'], ['bob', 'ann']])
    seen.push((await post(bySession, ...values)).json.n);
  assert.deepEqual(seen, [1, 2, 3, 1]);
  const [ann, bob] = [jwt({ sub: 'ann' }), jwt({ sub: 'bob' })];
  refused(await post(byLogin, bob, ann), 401, 'caller_missing');
  succeeded(await post(byLogin, ann, ann), 201);
  assert.ok((await post(byLogin, ann)).replayed);
});

test('on a content route, each key that got an answer keeps it after the window', async (t) => {
  const [gateway, calls] = await openGuarded(t, counting(20), {
    settings: `${route('POST /pay', 'key = "content"', 'window = "1h"')}\n[guard]\nclaims = false`,
  });
  const answersTo = async (...keys) => (await times(keys.length, (i) => gateway.post(keys[i]))).map((r) => r.json.n);
  assert.deepEqual(await answersTo('a', 'b', 'a', null), [1, 1, 1, 1]);
  assert.deepEqual(await answersTo('c'), [1]);
  await gateway.sql('UPDATE gateway_requests SET settled_at = settled_at - 7200000');
  assert.deepEqual(await answersTo('a', 'b', 'c'), [1, 1, 1]);
  assert.deepEqual(await answersTo('d', null), [2, 2]);
  assert.deepEqual(await answersTo('a', 'b', 'd'), [1, 1, 2]);
  refused(await gateway.post('b', { amount: 2 }), 422, 'key_reused');
  assert.equal(calls.length, 2);
  await gateway.audit();
});

test('a 404 for another spelling frees the key, and HEAD does not go round a guarded GET', async (t) => {
  const answer = (call, response) => response.writeHead(['/strict', '/watched'].includes(call.url) ? 201 : 404).end();
  const settings = route('GET /buy', 'key = "required"') + route('GET /watched', 'observe = true');
  const [gateway, calls] = await openGuarded(t, answer, { settings });
  const post = (path) => gateway.post('k', {}, { path });
  for (const path of ['/strict/', '/%73trict', '/missing']) assert.equal((await post(path)).status, 404);
  assert.deepEqual([(await post('/strict')).status, (await post('/missing')).replayed], [201, true]);
  const { status, headers } = await send(gateway.port, 'HEAD', '/buy/');
  assert.deepEqual([status, headers.allow, calls.length], [405, 'GET', 4]);
  assert.equal((await send(gateway.port, 'HEAD', '/watched')).status, 201);
});

test('an observed answer streams, for longer than the timeout', async (t) => {
  const open = [];
  const answer = (_call, response) => {
    open.push(response);
    const dripping = setInterval(() => response.writableEnded || response.write('.'), 50);
    response.on('close', () => clearInterval(dripping));
  };
  const settings = `observe = true\ntimeout = "2s"${route('POST /ruled', 'retry_when = { body = "busy" }')}`;
  const [gateway] = await openGuarded(t, answer, { settings });
  const start = (path) =>
    fetch(`http://127.0.0.1:${gateway.port}${path}`, {
      method: 'POST',
      headers: { ...bearer('ann'), 'idempotency-key': 'k' },
    });
  // The rule holds its answer back until the timeout, by when the other has long been streaming.
  const replies = [await start('/pay'), await start('/ruled')];
  for (const response of open) response.end('done');
  for (const reply of replies) assert.match(`${reply.status} ${await reply.text()}`, /^200 \.+done$/);
});

test('observing stops nothing, and reports what would have been stopped', async (t) => {
  const settings = `observe = true\nmax_body = 100${route('POST /pay', 'key = "required"', 'same_when = ["/seat"]', 'window = "1h"')}`;
  const [gateway, calls] = await openGuarded(t, counting(), { settings });
  const large = 'x'.repeat(200_000);
  const tries = [
    ['k', { seat: 1 }],
    ['k', { seat: 1 }],
    ['k', { seat: 1 }],
    ['k', { seat: 2 }],
    ['j', { seat: 1 }],
    [null],
    ['big', large],
  ];
  for (const [i, args] of tries.entries()) assert.equal(succeeded(await gateway.post(...args), 201).n, i + 1);
  assert.equal(`${calls.at(-1).body}`, large);
  await gateway.stop();
  gateway.configure({ env: { ORDERONCE_GATEWAY_OBSERVE: 'false' } });
  await gateway.start();

  const report = succeeded(await gateway.admin('GET', '/observations')).data;
  assert.deepEqual(Object.fromEntries(report.map((row) => [row.outcome, row.count])), {
    duplicate_order: 1,
    forwarded: 1,
    key_missing: 1,
    key_reused: 1,
    replayed: 2,
    too_large: 1,
  });
  const routes = succeeded(await gateway.admin('GET', '/routes')).data;
  assert.deepEqual(
    routes.map((r) => [r.match, r.key, r.same_when, r.observe]),
    [
      ['POST /pay', 'required', ['/seat'], false],
      ['*', 'optional', [], false],
    ],
  );
  const guarded = await times(2, () => gateway.post('k', { seat: 1 }));
  assert.deepEqual(
    guarded.map((reply) => reply.json.n),
    [8, 8],
  );
});

// The gateway as a plain proxy.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { connect, openGuarded, requestsIn, route } from './support/backend.mjs';
import { counting, defer, eventually, Gateway, refused, send, succeeded } from './support/index.mjs';

const head = (line, ...headers) => [`${line} HTTP/1.1`, 'Host: shop.example', ...headers, '', ''].join('\r\n');
const KEYED = ['Authorization: Bearer ann', 'Idempotency-Key: k'];

/** A gateway before a backend that gets each request as soon as its head arrives. */
async function openStreaming(t, handle, options) {
  const server = http.createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => {
    server.close();
    server.closeAllConnections();
  });
  return [await Gateway.open(t, `http://127.0.0.1:${server.address().port}`, options), server];
}

test('bodies stream both ways at once, at any size, and a cut answer stays cut', async (t) => {
  const [gateway] = await openStreaming(t, (request, response) => {
    if (request.url === '/cut') return response.write('half', () => response.destroy());
    if (request.url === '/early') return response.writeHead(413).end('too much');
    if (request.url === '/drop') return response.destroy();
    return request.pipe(response);
  });
  const wire = await connect(t, gateway.port);
  wire.write(`${head('POST /echo', 'Transfer-Encoding: chunked')}5\r\nfirst\r\n`);
  await wire.until(/first/);
  wire.write('6\r\nsecond\r\n0\r\n\r\n');
  await wire.until(/second\r\n0\r\n\r\n$/);

  const large = randomBytes(20 << 20);
  assert.ok((await send(gateway.port, 'PUT', '/echo', { body: large })).bytes.equals(large));
  await assert.rejects(send(gateway.port, 'GET', '/cut'));
  refused(await send(gateway.port, 'POST', '/drop'), 504, 'outcome_unknown');
  const early = await connect(t, gateway.port);
  early.write(`${head('POST /early', 'Content-Length: 9000000')}only the start`);
  await early.until(/^HTTP\/1.1 413.*too much/s);
});

test('HEAD, 204, 304, interim, compressed and chunked answers keep their shape on one connection', async (t) => {
  const packed = gzipSync('an answer');
  const answer = (call, response) => {
    if (call.url === '/packed') return response.writeHead(200, { 'content-encoding': 'gzip' }).end(packed);
    if (call.url === '/200') response.writeProcessing();
    return response
      .writeHead(Number(call.url.slice(1)), call.url === '/200' ? { 'content-length': 5 } : {})
      .end('hello');
  };
  const [gateway] = await openGuarded(t, answer);
  const wire = await connect(t, gateway.port);
  wire.write(head('HEAD /200') + head('GET /304') + head('DELETE /204', ...KEYED).repeat(2) + head('GET /200'));
  await wire.until(/hello$/);
  const parts = wire.text.split('\r\n\r\n');
  assert.deepEqual(
    parts.map((part) => part.slice(0, 12)),
    [...[200, 304, 204, 204, 200].map((s) => `HTTP/1.1 ${s}`), 'hello'],
  );
  assert.match(parts[0], /content-length: 5/i);
  assert.doesNotMatch(parts[2] + parts[3], /content-length|transfer-encoding/i);
  assert.match(parts[3], /Idempotent-Replayed: true/);

  for (const key of [null, 'gz', 'gz']) {
    const reply = await gateway.post(key, {}, { path: '/packed' });
    assert.deepEqual([reply.bytes, reply.headers['content-encoding']], [packed, 'gzip']);
  }
  const old = await connect(t, gateway.port);
  old.write('GET /packed HTTP/1.0\r\n\r\n');
  await old.closed();
  assert.ok(old.text.endsWith(`\r\n\r\n${packed.toString('latin1')}`));
});

test('100-continue and chunked requests work guarded or not, and ambiguous framing is refused', async (t) => {
  const [gateway, calls] = await openGuarded(t);
  for (const keyed of [[], KEYED]) {
    const wire = await connect(t, gateway.port);
    wire.write(head('POST /pay', 'Expect: 100-continue', 'Transfer-Encoding: chunked', ...keyed));
    await wire.until(/^HTTP\/1.1 100/);
    wire.write('2\r\nab\r\n1\r\nc\r\n0\r\nX-Trailer: 1\r\n\r\n');
    await wire.until(/HTTP\/1.1 201/);
    assert.deepEqual([`${calls.at(-1).body}`, calls.at(-1).headers['x-trailer']], ['abc', undefined]);
  }
  for (const headers of [
    ['Content-Length: 5', 'Transfer-Encoding: chunked'],
    ['Transfer-Encoding: chunked', 'Content-Length: 5'],
    ['Content-Length: 5', 'Content-Length: 0'],
    ['Content-Length: +5'],
    ['Transfer-Encoding: gzip, chunked'],
    ['Transfer-Encoding: identity'],
    ['Transfer-Encoding : chunked'],
    ['Host: other.example'],
  ]) {
    const wire = await connect(t, gateway.port);
    wire.write(`${head('POST /pay', ...headers)}0\r\n\r\n`);
    await wire.until(/\r\n\r\n/);
    assert.match(wire.text, /^HTTP\/1.1 400/, headers.join());
  }
  assert.equal(calls.length, 2);
});

test('cookies pass, hop-by-hop headers do not, and only trusted proxies set X-Forwarded-*', async (t) => {
  const answer = (_call, response) =>
    response.writeHead(200, { 'set-cookie': ['a=1', 'b=2'], connection: 'x-hop', 'x-hop': '1', 'x-end': '2' }).end();
  const [gateway, calls] = await openGuarded(t, answer);
  const headers = {
    host: 'shop.example',
    cookie: 'a=1; b=2',
    connection: 'x-private, upgrade',
    'x-private': '1',
    te: 'trailers',
    upgrade: 'h2c',
    'x-forwarded-for': '192.0.2.1',
    'x-forwarded-proto': 'https',
    'x-forwarded-host': 'www.example',
  };
  const seen = (...names) => names.map((name) => calls.at(-1).headers[name]);
  const forwarding = () => seen('host', 'x-forwarded-for', 'x-forwarded-proto', 'x-forwarded-host');
  for (const key of [null, 'k']) {
    const reply = await gateway.post(key, {}, { headers, path: '/a%20b//c?x=%2F' });
    assert.deepEqual(
      [reply.headers['set-cookie'], reply.headers['x-hop'], reply.headers['x-end']],
      [['a=1', 'b=2'], undefined, '2'],
    );
    assert.deepEqual(
      [calls.at(-1).url, ...seen('cookie', 'x-private', 'te', 'upgrade')],
      ['/a%20b//c?x=%2F', 'a=1; b=2', undefined, undefined, undefined],
    );
    assert.deepEqual(forwarding(), ['shop.example', '192.0.2.1, 127.0.0.1', 'http', 'shop.example']);
  }
  await gateway.stop();
  gateway.configure({
    env: { ORDERONCE_LIMITS_TRUSTED_PROXIES: '127.0.0.1', ORDERONCE_GATEWAY_PRESERVE_HOST: 'false' },
  });
  await gateway.start();
  await gateway.post(null, {}, { headers });
  assert.deepEqual(forwarding().slice(1), ['192.0.2.1, 127.0.0.1', 'https', 'www.example']);
  assert.match(forwarding()[0], /^127\.0\.0\.1:\d+$/);
});

test('a WebSocket carries bytes both ways until either side leaves', async (t) => {
  const [gateway, server] = await openStreaming(t, () => {});
  const sockets = [];
  server.on('upgrade', (request, socket) => {
    sockets.push(socket.on('error', () => {}));
    const accept = `Sec-WebSocket-Accept: for-${request.headers['sec-websocket-key']}`;
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n${accept}\r\n\r\nwelcome`,
    );
    socket.pipe(socket);
  });
  const open = async () => {
    const wire = await connect(t, gateway.port);
    wire.write(head('GET /chat', 'Connection: keep-alive, Upgrade', 'Upgrade: websocket', 'Sec-WebSocket-Key: me'));
    await wire.until(/^HTTP\/1.1 101.*Upgrade: websocket.*for-me\r\n\r\nwelcome$/s);
    wire.write('\x81\xffping');
    await wire.until(/welcome\x81\xffping$/);
    return wire;
  };
  (await open()).destroy();
  await eventually('the backend sees the client leave', () => sockets[0].destroyed);
  const wire = await open();
  sockets[1].destroy();
  await wire.closed();
});

test("a page on another origin can send a key, and read replays, tokens and the gateway's errors", async (t) => {
  const origin = 'https://app.example';
  const answer = (call, response) => {
    const allowed = { 'access-control-allow-origin': origin, 'access-control-allow-headers': 'authorization' };
    response.writeHead(200, call.headers.origin === origin ? allowed : {}).end();
  };
  const [gateway] = await openGuarded(t, answer, { settings: `cors_origins = ["${origin}"]` });
  const preflight = async (path, from) => {
    const asked = {
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization,idempotency-key',
    };
    const { headers } = await send(gateway.port, 'OPTIONS', path, { headers: { origin: from, ...asked } });
    return [headers['access-control-allow-origin'], /idempotency-key/i.test(headers['access-control-allow-headers'])];
  };
  for (const path of ['/pay', '/.orderonce/tokens']) {
    assert.deepEqual(await preflight(path, origin), [origin, true]);
    assert.deepEqual(await preflight(path, 'https://other.example'), [undefined, false]);
  }
  const post = async (body) => (await gateway.post('k', body, { headers: { origin } })).headers;
  await post({});
  const [replay, error] = [await post({}), await post({ other: 1 })];
  assert.deepEqual(
    [replay['access-control-allow-origin'], replay['access-control-expose-headers']],
    [origin, 'Idempotent-Replayed'],
  );
  assert.deepEqual([error['access-control-allow-origin'], error['access-control-allow-credentials']], [origin, 'true']);
});

test('connections to the backend are reused, and one that it closed makes no unknown outcome', async (t) => {
  const settings = route('POST /pay', 'retry_when = { pointer = "/code", in = [1] }');
  const [all, calls, server] = await openGuarded(t, counting(), { settings, top: 'threads = 1' });
  const gateway = all.on(0);
  let [opened, closed] = [0, 0];
  server.on('connection', (socket) => {
    opened++;
    socket.on('close', () => closed++);
  });
  for (let i = 0; i < 10; i++) {
    succeeded(await gateway.post(`k${i}`, {}, { headers: { 'accept-encoding': 'gzip' } }), 201);
    if (i % 2 === 0) continue;
    server.closeAllConnections();
    await eventually('the backend has closed its connections', () => closed === opened);
  }
  assert.ok(opened < 10);
  assert.deepEqual([await requestsIn(gateway, 'unknown'), calls[0].headers['accept-encoding']], [[], 'identity']);
});

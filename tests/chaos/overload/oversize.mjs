// Input past each stated limit, and more input within the limits than memory would hold.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import {
  ADMIN_KEY,
  count,
  eventually,
  invalid,
  refused,
  requestHead,
  succeeded,
  times,
  untilSettled,
  Wire,
} from '../../e2e/support/index.mjs';
import { inTurns, RECOVERY_MS } from '../load.mjs';
import { MIB, Target } from './target.mjs';

const SIZES = {
  full: { bodies: 1500, heads: 4000, streamMib: 1024, answers: 300 },
  short: { bodies: 400, heads: 1000, streamMib: 16, answers: 20 },
};
// A node holds up to 320 MiB of large bodies, and a gateway holds each again as it sends it on.
const capMib = ({ isGateway }) => (isGateway ? 1024 : 768);
const SPACES = Buffer.alloc(MIB, ' ');
const NESTED = '['.repeat(200_000) + ']'.repeat(200_000);
const MANY_VALUES = `{"items":[${'0,'.repeat(MIB / 2 - 8)}0]}`;
const CHUNKED = { 'transfer-encoding': 'chunked' };

const write = ({ socket }, bytes) => new Promise((resolve) => socket.write(bytes, resolve));

async function replyOn(wire) {
  await eventually('an answer comes', () => wire.isClosed, RECOVERY_MS);
  return wire.lastReply();
}

/** Sends a body that has no end until it is refused, which must be soon after `limitMib`. */
async function sendEndless(t, port, head, limitMib) {
  const wire = await Wire.open(t, port, head);
  const chunk = Buffer.concat([Buffer.from(`${MIB.toString(16)}\r\n`), SPACES, Buffer.from('\r\n')]);
  for (let sent = 0; !wire.received && sent < limitMib + 2; sent++) await write(wire, chunk);
  refused(await replyOn(wire), 413, 'too_large');
}

async function passTheCommonLimits(target) {
  const { t, node } = target;
  const manyHeaders = Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`h${i}`, '']));
  for (const [headers, query] of [[{ cookie: 'x'.repeat(MIB) }], [{}, `?${'x'.repeat(MIB)}`], [manyHeaders]]) {
    const head = target.purchase().head({ ...headers, connection: 'close' }, query);
    refused(await replyOn(await Wire.open(t, node.port, head)), 413, 'too_large');
  }
  // Refused on its head alone, with none of the body sent.
  const announced = await Wire.open(t, node.port, target.purchase().head({ 'content-length': MIB + 1 }));
  refused(await replyOn(announced), 413, 'too_large');
  await sendEndless(t, node.port, target.purchase().head(CHUNKED), 1);
}

/** Opens them all, each one byte short of whole. Honest buyers come, and then each gets its last byte. */
async function holdAtOnce(target, number, begin) {
  const wires = [];
  await inTurns(Array(number), async () => {
    const wire = await Wire.open(target.t, target.node.port);
    for (const bytes of begin()) await write(wire, bytes);
    wires.push(wire);
  });
  await target.assertServes();
  for (const wire of wires) if (!wire.received) wire.socket.write(' ');
  const replies = await Promise.all(wires.map(replyOn));
  // The service finds that they are not orders.
  const done = target.rig.isGateway ? 201 : 400;
  assert.equal(count(replies, done) + count(replies, 503), number, `${[...new Set(replies.map((r) => r.status))]}`);
  assert.ok(count(replies, done) > 0, 'all were refused');
  return count(replies, 503);
}

async function holdManyLarge(target, { bodies, heads }) {
  const head = (length, query) => target.purchase().head({ 'content-length': length, connection: 'close' }, query);
  const refusedBodies = await holdAtOnce(target, bodies, () => [head(MIB), SPACES.subarray(1)]);
  assert.ok(refusedBodies > 0, 'more was held than the limit allows');
  // Small on the wire, and large once they are taken apart.
  const refusedHeads = await holdAtOnce(target, heads, () => [head(1, `?${'a&'.repeat(7000)}`)]);
  return `${refusedBodies} of ${bodies} large bodies and ${refusedHeads} of ${heads} large heads told to retry`;
}

async function passTheShopsLimits(target, { isShort }) {
  const { t, app, node } = target;
  invalid(await target.purchase().send(NESTED), /nested more than/);
  for (const reply of await times(20, () => target.purchase().send(MANY_VALUES)))
    invalid(reply, /more than \d+ values/);
  await app.product('k', { kind: 'keys' });
  const head = (headers) =>
    requestHead('POST /admin/v1/products/k/keys', {
      authorization: `Bearer ${ADMIN_KEY}`,
      'content-type': 'text/plain',
      ...headers,
    });
  const announced = await Wire.open(t, node.adminPort, head({ 'content-length': 256 * MIB + 1 }));
  refused(await replyOn(announced), 413, 'too_large');
  invalid(await app.importKeys('k', 'K'.repeat(8193)), /8,?192/);
  if (!isShort) {
    await sendEndless(t, node.adminPort, head(CHUNKED), 256);
    const tooMany = await app.importKeys('k', 'K1\n'.repeat(10_000_001));
    assert.match(tooMany.text, /10,?000,?000/);
  }
  assert.equal(await app.stock('k'), 0);
}

/** Counts the answer's bytes, and keeps none of them. */
async function download(port, headers) {
  const request = http.request({ host: '127.0.0.1', port, method: 'POST', path: '/pay', headers, agent: false });
  const [response] = await once(request.end(), 'response');
  let size = 0;
  for await (const piece of response) size += piece.length;
  return [response.statusCode, size];
}

async function passTheGatewaysLimits(target, { streamMib, answers }) {
  const { rig, app, node } = target;
  // The gateway does not judge a body, so these are forwarded, and a repeat is known for one.
  const bomb = gzipSync(Buffer.alloc(Math.min(streamMib, 256) * MIB));
  for (const [body, headers] of [[NESTED], [MANY_VALUES], [bomb, { 'content-encoding': 'gzip' }]]) {
    const { send } = target.purchase();
    const replies = await times(4, () => untilSettled(() => send(body, headers)));
    assert.deepEqual([count(replies, 201), replies.filter((reply) => reply.replayed).length], [4, 3]);
  }
  const plainly = rig.answer;
  rig.answer = (_call, response) => Readable.from(Array(streamMib).fill(SPACES)).pipe(response);
  const headers = { authorization: 'Bearer ann', 'idempotency-key': 'endless' };
  assert.deepEqual(await download(node.port, headers), [200, streamMib * MIB]);
  refused(await app.post('endless', ''), 409, 'response_too_large');

  rig.answer = (_call, response) => response.writeHead(200, { 'x-large': 'x'.repeat(MIB) }).end();
  refused(await target.purchase().send(), 504, 'outcome_unknown');

  rig.answer = (_call, response) => response.end(SPACES);
  const all = await times(answers, (i) => download(node.port, { authorization: `Bearer ${i}`, 'idempotency-key': i }));
  assert.deepEqual(all, Array(answers).fill([200, MIB]));
  rig.answer = plainly;
  succeeded(await target.purchase().send(), 201);
}

export async function oversize(t, { setup, isShort }) {
  const sizes = { ...SIZES[isShort ? 'short' : 'full'], isShort };
  const target = await Target.open(t, setup, { capMib: capMib(setup), tables: '[limits]\nclient_timeout = "10m"' });
  await passTheCommonLimits(target);
  await (setup.isGateway ? passTheGatewaysLimits : passTheShopsLimits)(target, sizes);
  const held = await holdManyLarge(target, sizes);
  await target.assertServes();
  await target.app.audit();
  return { note: `${held}; ${target.memory}` };
}

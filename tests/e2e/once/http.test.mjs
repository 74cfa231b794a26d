import assert from 'node:assert/strict';
import test from 'node:test';
import {
  API_KEY,
  basket,
  defer,
  eventually,
  invalid,
  refused,
  requestHead,
  Shop,
  succeeded,
  Wire,
} from '../support/index.mjs';

const BODY = JSON.stringify(basket('a'));
const orderHead = (headers) =>
  requestHead('POST /v1/orders', {
    authorization: `Bearer ${API_KEY}`,
    'x-user-id': 'ann',
    'idempotency-key': 'key',
    ...headers,
  });
const CHUNKED = { 'transfer-encoding': 'chunked' };
const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;

test('broken HTTP gets a problem reply and changes nothing', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const answer = async (bytes) => (await Wire.open(t, shop.port, bytes)).lastReply();
  for (const bytes of [
    'hello\r\n\r\n',
    'GET /v1/orders HTTP/9.9\r\n\r\n',
    orderHead({ 'bad name': 'x' }),
    orderHead({ 'content-length': -1 }),
    orderHead({ 'content-length': 1, 'Content-Length': BODY.length }) + BODY,
    orderHead({ 'content-length': BODY.length, ...CHUNKED }) + BODY,
    orderHead({ 'transfer-encoding': 'gzip' }) + BODY,
    `${orderHead(CHUNKED)}zz\r\n${BODY}\r\n0\r\n\r\n`,
  ])
    invalid(await answer(bytes), /not valid HTTP/);
  refused(await answer(orderHead({ cookie: 'x'.repeat(40_000) })), 413, 'too_large');
  const manyHeaders = Object.fromEntries(Array.from({ length: 253 }, (_, i) => [`h${i}`, '']));
  refused(await answer(orderHead(manyHeaders)), 413, 'too_large');
  refused(await answer(orderHead({ 'content-length': 2 ** 40 })), 413, 'too_large');
  refused(await answer(orderHead(CHUNKED) + chunk(' '.repeat(2 ** 20 + 1))), 413, 'too_large');

  const cutShort = await Wire.open(t, shop.port, orderHead({ 'content-length': BODY.length + 1 }) + BODY);
  cutShort.socket.end();
  invalid(await cutShort.lastReply(), /ended/);
  assert.deepEqual(await shop.orders(), []);
});

test('chunked and pipelined requests are served in turn', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const chunked = orderHead(CHUNKED) + [BODY.slice(0, 9), BODY.slice(9), ''].map(chunk).join('');
  const plain = orderHead({ 'content-length': BODY.length, connection: 'close' }) + BODY;
  const last = await (await Wire.open(t, shop.port, chunked + plain)).lastReply();
  assert.deepEqual([last.status, last.headers['idempotent-replayed']], [201, 'true']);
});

test('a silent, stalled or dripping client is cut off', async (t) => {
  const shop = await Shop.open(t, '[limits]\nclient_timeout = "1s"');
  const [silent, ...slow] = await Promise.all(
    [
      '',
      'POST /v1/ord',
      orderHead({ 'content-length': 9 }),
      'GET / HTTP/1.1\r\nx: ',
      orderHead({ 'content-length': 9999 }),
    ].map((bytes) => Wire.open(t, shop.port, bytes)),
  );
  const drip = setInterval(() => {
    for (const wire of slow.slice(2)) wire.socket.write(' ');
  }, 50);
  defer(t, () => clearInterval(drip));
  succeeded(await shop.call(null, 'GET', '/orders'));
  for (const wire of slow) refused(await wire.lastReply(), 408, 'timeout');
  await eventually('the silent connection is closed', () => silent.isClosed);
});

test('a title is in the language that the caller prefers, and a wrong method names the right ones', async (t) => {
  const shop = await Shop.open(t);
  const title = async (language) => (await shop.as({ 'accept-language': language })('GET', '/nowhere')).json.title;
  for (const language of ['zh-CN,zh;q=0.9,en;q=0.8', 'fr, en;q=0.1, ZH;q=0.5'])
    assert.equal(await title(language), '未找到');
  for (const language of ['en-US,zh;q=0.9', 'fr', 'zh;q=0']) assert.equal(await title(language), 'Not found');
  const wrong = await shop.call(null, 'DELETE', '/orders');
  refused(wrong, 405, 'method_not_allowed');
  assert.deepEqual(wrong.headers.allow.split(', ').sort(), ['GET', 'POST']);
});

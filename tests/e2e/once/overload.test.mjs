// Who is served when there is no room for all. scripts/chaos has the large sizes and the bounds on memory.
import assert from 'node:assert/strict';
import test from 'node:test';
import { holding, openGuarded } from '../support/backend.mjs';
import {
  ADMIN_KEY,
  count,
  counting,
  eventually,
  refused,
  requestHead,
  Shop,
  send,
  succeeded,
  times,
  untilSettled,
  Wire,
} from '../support/index.mjs';

const ONE_LOOP = 'threads = 1';
const PATIENT = 'client_timeout = "10m"\nidle_timeout = "10m"';
const STALLED = [
  '',
  requestHead('GET /', {}),
  'GET / HTTP/1.1\r\nx: ',
  requestHead('POST /v1/callbacks/signed', { 'content-length': 9 }),
];

test('past the limit, a new connection takes the place of one that waits for its client', async (t) => {
  const shop = await Shop.open(t, `[limits]\nconnections = 1\n${PATIENT}`, { top: ONE_LOOP, start: false });
  for (const bytes of STALLED) {
    await shop.crashAndRestart();
    const stalled = await Wire.open(t, shop.port, bytes);
    succeeded(await untilSettled(() => shop.call(null, 'GET', '/orders')));
    await eventually('the stalled one is closed', () => stalled.isClosed);
  }
});

test('past the limit, with all being served, a new connection gets 503, and the admin listener answers', async (t) => {
  const backend = holding();
  const [gateway] = await openGuarded(t, backend, { settings: '[limits]\nconnections = 2', top: ONE_LOOP });
  const busy = times(2, (i) => gateway.post(`k${i}`));
  await backend.reached(2);
  // Also once they are old enough to make room, if they were stalled.
  for (const end = Date.now() + 500; Date.now() < end;) refused(await gateway.post('more'), 503, 'unavailable');
  succeeded(await gateway.admin('GET', '/routes'));
  for (const n of [1, 2]) backend.finish(n);
  assert.equal(count(await busy, 201), 2);
});

test('stalled connections cannot use up the open files that buyers and probes need', async (t) => {
  const shop = await Shop.open(t, `[limits]\n${PATIENT}`, { top: ONE_LOOP, openFiles: 500 });
  for (let wave = 0; wave < 4; wave++) {
    await times(400, (i) => Wire.open(t, shop.port, STALLED[i % STALLED.length]));
    succeeded(await untilSettled(() => shop.call(null, 'GET', '/orders')));
    succeeded(await untilSettled(() => send(shop.adminPort, 'GET', '/readyz')));
  }
});

test('a full queue refuses only what has not been forwarded', async (t) => {
  const [gateway, calls] = await openGuarded(t, counting(), { settings: '[limits]\nqueue = 1\nbuyer_rate = 0' });
  const replies = [];
  await eventually(
    'many are served, and many refused',
    async () => {
      replies.push(...(await times(40, (i) => gateway.post(`k${replies.length + i}`))));
      return count(replies, 201) >= 40 && count(replies, 503) >= 40;
    },
    60_000,
  );
  assert.equal(calls.length, count(replies, 201));
});

test('large replies that nobody reads are bounded, and small ones still go out', async (t) => {
  const shop = await Shop.open(t, `[limits]\n${PATIENT}`);
  await shop.product('k', { kind: 'keys' });
  // 10 MB, of which the sockets take a little. Fourteen fill the 128 MiB.
  const keys = Array.from({ length: 1250 }, (_, i) => `K${i}-`.padEnd(7999, 'K'));
  succeeded(await shop.importKeys('k', keys.join('\n')));
  const readers = await times(14, async () => {
    const head = requestHead('GET /admin/v1/products/k/keys', { authorization: `Bearer ${ADMIN_KEY}` });
    const wire = await Wire.open(t, shop.adminPort, head);
    wire.socket.once('data', () => wire.socket.pause());
    await eventually('its reply begins', () => wire.received.startsWith('HTTP/1.1 200'), 60_000);
    return wire;
  });
  refused(await shop.admin('GET', '/products/k/keys'), 503, 'unavailable');
  assert.equal(await shop.stock('k'), keys.length);
  readers[0].socket.destroy();
  assert.equal((await untilSettled(() => shop.admin('GET', '/products/k/keys'))).bytes.length, 10_000_000);
});

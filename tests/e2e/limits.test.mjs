import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, count, eventually, refused, Shop, succeeded, times, untilSettled } from './support/index.mjs';

test('a script is throttled, logged and reported, and others can still buy', async (t) => {
  const shop = await Shop.open(t, '[limits]\nbuyer_rate = 10');
  await shop.product('a');
  const replies = await times(200, () => shop.submit('bot', 'same', basket('a')));
  refused(
    replies.find((r) => r.status !== 201),
    429,
    'rate_limited',
  );
  await shop.order('ann', 'a');
  await eventually(
    'all 199 interceptions are counted',
    async () =>
      succeeded(await shop.admin('GET', '/interceptions?user_id=bot&limit=1000')).data.reduce(
        (sum, row) => sum + row.count,
        0,
      ) === 199,
  );
  await eventually(
    'one alert names the buyer',
    async () =>
      succeeded(await shop.admin('GET', '/alerts')).data.filter((alert) => alert.user_id === 'bot').length === 1,
  );
  assert.ok((await shop.metric('orderonce_interceptions_total', { reason: 'rate_limited' })) > 0);
});

const from = (address) => ({ 'x-forwarded-for': address });

test('failed logins and guests are limited by address; known callers and signed notices are not', async (t) => {
  const limits = '[limits]\naddress_rate = 1\ntrusted_proxies = ["127.0.0.0/8", "10.0.0.0/8"]';
  const shop = await Shop.open(t, `[checkout]\nguests = true\n${limits}`);
  await shop.product('a');
  const failLogin = (address) => shop.as(from(address))('GET', '/orders');
  // What a client wrote itself stands to the left of what our proxies added.
  const replies = await times(30, (i) => failLogin(`198.51.100.${i}, 192.0.2.1, 10.0.0.${i}`));
  assert.ok(count(replies, 401) >= 5);
  const throttled = replies.find((reply) => reply.status !== 401);
  refused(throttled, 429, 'rate_limited');
  assert.ok(throttled.headers['retry-after'] >= 1);
  refused(await failLogin('192.0.2.2'), 401, 'unauthorized');

  const guest = await shop.guest(from('192.0.2.3'));
  assert.ok(count(await times(30, () => guest('GET', '/orders')), 429) > 0);
  assert.ok(count(await times(30, (i) => failLogin(`2001:db8::${i}`)), 429) > 0, 'one IPv6 network is one address');

  await times(30, () => shop.as()('GET', '/orders'));
  assert.deepEqual(await times(20, async (i) => shop.pay(await shop.order(`u${i}`, 'a'))), Array(20).fill('applied'));
});

test('X-Forwarded-For counts for nothing unless the peer is a trusted proxy', async (t) => {
  const shop = await Shop.open(t, '[limits]\naddress_rate = 1');
  assert.ok(count(await times(30, (i) => shop.as(from(`192.0.2.${i}`))('GET', '/orders')), 429) > 0);
});

test('a buyer has a burst of five times their rate, and zero switches the limit off', async (t) => {
  const [limited, free] = await times(2, (i) => Shop.open(t, `[limits]\nbuyer_rate = ${1 - i}`));
  const start = Date.now();
  const allowed = count(await times(40, () => limited.call('ann', 'POST', '/tokens')), 201);
  assert.ok(allowed >= 5 && allowed <= 6 + (Date.now() - start) / 1000, `${allowed} were allowed`);
  assert.equal(count(await times(150, () => free.call('ann', 'POST', '/tokens')), 201), 150);
});

test('a full queue sheds load with 503, and the same keys then make one order each', async (t) => {
  const shop = await Shop.open(t, '[limits]\nqueue = 1');
  succeeded(await untilSettled(() => shop.admin('PUT', '/products/a', { name: 'a', kind: 'goods', price: 1 })));
  const submit = (i) => shop.submit(`u${i}`, 'key', basket('a'));
  let sent = 0;
  const shed = await eventually('the queue overflows', async () =>
    (await times(40, () => submit(sent++))).find((reply) => reply.status !== 201),
  );
  refused(shed, 503, 'unavailable');
  assert.ok(shed.headers['retry-after'] >= 1);
  for (let i = 0; i < sent; i++) succeeded(await untilSettled(() => submit(i)), 201);
  assert.equal((await shop.orders()).length, sent);
});

import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import test from 'node:test';
import { openGuarded } from './support/backend.mjs';
import {
  ADMIN_KEY,
  API_KEY,
  basket,
  checkOut,
  counting,
  invalid,
  JWT_SECRET,
  jwt,
  refused,
  Shop,
  send,
  succeeded,
  uuid,
} from './support/index.mjs';

test('each caller reaches only what is theirs', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  const order = await shop.order('ann', 'a');
  const as = (bearer, method, path, headers, body) =>
    send(shop.port, method, path, { body, headers: { authorization: `Bearer ${bearer}`, ...headers } });
  const path = `/v1/orders/${order.order_no}`;
  succeeded(await as(jwt({ sub: 'ann' }), 'GET', path));
  refused(await as(jwt({ sub: 'bo' }), 'GET', path, { 'x-user-id': 'ann' }), 404, 'not_found');
  refused(await as(jwt({ sub: 'ann' }), 'POST', `${path}/complete`), 403, 'forbidden');
  refused(
    await as(jwt({ sub: 'bo' }), 'POST', '/v1/orders', { 'idempotency-key': uuid() }, basket('a')),
    400,
    'key_invalid',
  );
  for (const bad of ['wrong', jwt({ sub: 'ann', exp: 1 }), jwt({ sub: 'ann' }, { alg: 'none' })])
    refused(await as(bad, 'GET', path), 401, 'unauthorized');
  assert.equal((await as(API_KEY, 'GET', '/admin/v1/products/a')).status, 404);
  refused(await shop.admin('GET', '/products/a', undefined, { authorization: `Bearer ${API_KEY}` }), 403, 'forbidden');
});

test('a buyer orders with a token and sees only their own orders; a number alone shows no card key', async (t) => {
  const shop = await Shop.open(t);
  const keys = await shop.keyProduct('k', 1);
  const [ann, bo] = ['ann', 'bo'].map((sub) =>
    shop.as({ authorization: `Bearer ${jwt({ sub })}`, 'x-user-id': 'ann' }),
  );
  const issued = await bo('POST', '/tokens');
  assert.deepEqual([issued.json.user_id, issued.json.expires_in], ['bo', 600]);
  assert.match(issued.headers['cache-control'], /no-store/);

  const order = succeeded(await checkOut(ann, basket('k')), 201);
  const path = `/orders/${order.order_no}`;
  refused(await bo('POST', `${path}/cancel`), 404, 'not_found');
  await shop.pay(order);
  assert.deepEqual(succeeded(await ann('GET', path)).keys, keys);
  assert.ok(!(await ann('GET', '/orders')).text.includes(keys[0]));
  assert.deepEqual(succeeded(await bo('GET', `/orders?request_no=${order.request_no}`)).data, []);
  refused(await bo('GET', path), 404, 'not_found');
  refused(await shop.call('bo', 'GET', path), 404, 'not_found');
  refused(await shop.as({ 'x-user-id': 'ann' })('GET', path), 401, 'unauthorized');
  refused(await ann('POST', `${path}/refunds`, { amount: 1 }), 403, 'forbidden');
  // A backend that lost its buyer's id must not get everyone's orders.
  invalid(await shop.call(null, 'GET', '/orders', undefined, { 'x-user-id': '' }), /X-User-Id/);
});

test('a login is signed by the algorithm that it names, and has nothing added', async (t) => {
  const shop = await Shop.open(t);
  const list = (login) => shop.as({ authorization: `Bearer ${login}` })('GET', '/orders');
  const part = (text) => Buffer.from(text).toString('base64url');
  const login = (header, hash, claims = '{"sub":"安?>>~~","exp":9999999999}') => {
    const text = `${part(JSON.stringify(header))}.${part(claims)}`;
    return `${text}.${createHmac(hash, JWT_SECRET).update(text).digest('base64url')}`;
  };
  for (const bits of [256, 384, 512]) succeeded(await list(login({ alg: `HS${bits}` }, `sha${bits}`)));
  const good = login({ alg: 'HS256' }, 'sha256');
  for (const wrong of [
    login({ alg: 'HS512' }, 'sha256'),
    login({ alg: 'RS256' }, 'sha256'),
    login({ alg: 'none' }, 'sha256'),
    login({}, 'sha256'),
    login({ alg: 'HS256', crit: ['b64'], b64: false }, 'sha256'),
    login({ alg: 'HS256' }, 'sha256', '{"sub":"ann","exp":9999999999,"exp":1}'),
    login({ alg: 'HS256' }, 'sha256', '{"sub":"ann","exp":9999999999,"nbf":9999999998}'),
    `${good}.AAAA`,
    good.slice(0, -3),
    good.replace(/\.[^.]*$/, ''),
    '..',
  ])
    refused(await list(wrong), 401, 'unauthorized');
});

test('a login needs its subject, expiry and signature; the admin key works on its own listener only', async (t) => {
  const shop = await Shop.open(t);
  const wrongLogins = [jwt({}), jwt({ sub: 'ann', exp: undefined }), jwt({ sub: 'ann' }, { secret: 'x'.repeat(40) })];
  for (const bearer of [...wrongLogins, ADMIN_KEY])
    refused(await shop.as({ authorization: `Bearer ${bearer}` })('GET', '/orders'), 401, 'unauthorized');
  succeeded(await send(shop.adminPort, 'GET', '/v1/orders', { headers: { authorization: `Bearer ${ADMIN_KEY}` } }));
  refused(await send(shop.adminPort, 'GET', '/admin/v1/products'), 401, 'unauthorized');
  for (const path of ['/healthz', '/readyz', '/metrics']) {
    succeeded(await send(shop.adminPort, 'GET', path));
    refused(await send(shop.port, 'GET', path), 404, 'not_found');
  }
  refused(await shop.as()('POST', '/guests'), 403, 'forbidden');
});

test("with an audience set, a token for another one is no buyer's login", async (t) => {
  const env = { ORDERONCE_JWT_AUDIENCE: 'shop' };
  const shop = await Shop.open(t, '', { env });
  const [gateway] = await openGuarded(t, counting(), { caller: 'jwt:sub', env });
  for (const [aud, isOurs] of [
    ['shop', true],
    [['staff', 'shop'], true],
    ['staff'],
    [['staff']],
    [{ a: 'shop' }],
    [],
  ]) {
    const headers = { authorization: `Bearer ${jwt({ sub: '1', aud })}` };
    const replies = [await shop.as(headers)('POST', '/tokens'), await gateway.post('k', {}, { headers })];
    assert.deepEqual(
      replies.map(({ status }) => status),
      isOurs ? [201, 201] : [401, 401],
    );
  }
});

test("another site's page cannot replace a guest's cookie", async (t) => {
  const shop = await Shop.open(t, '[checkout]\nguests = true');
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  for (const headers of [{ 'sec-fetch-site': 'cross-site' }, { ...form, origin: 'http://other.example' }])
    refused(await shop.as(headers)('POST', '/guests'), 403, 'forbidden');
  succeeded(await shop.as(form)('POST', '/guests'), 201);
});

test('a guest is known by a signed cookie, and their unpaid orders are capped by address', async (t) => {
  const shop = await Shop.open(t, '[checkout]\nguests = true\n[limits]\nunpaid_per_address = 2');
  await shop.product('a');
  const welcome = await shop.as()('POST', '/guests');
  assert.match(welcome.headers['set-cookie'][0], /HttpOnly; SameSite=Lax/);
  const forged = welcome.headers['set-cookie'][0].replace('=guest-', '=guest-0');
  refused(await shop.as({ cookie: forged })('GET', '/orders'), 401, 'unauthorized');

  const [first, second, third] = [await shop.guest(), await shop.guest(), await shop.guest()];
  const order = succeeded(await checkOut(first, basket('a')), 201);
  assert.equal(succeeded(await first('POST', '/guests'), 201).user_id, order.user_id);
  refused(await second('GET', `/orders/${order.order_no}`), 404, 'not_found');
  refused(await second('POST', '/orders', basket('a'), { 'idempotency-key': uuid() }), 400, 'key_invalid');
  succeeded(await checkOut(second, basket('a')), 201);
  refused(await checkOut(third, basket('a')), 409, 'too_many_unpaid');
  await shop.order('ann', 'a');
  succeeded(await first('POST', `/orders/${order.order_no}/cancel`));
  succeeded(await checkOut(third, basket('a')), 201);
  await shop.audit();
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { API_KEY, basket, jwt, refused, Shop, send, succeeded, uuid } from './support/index.mjs';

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

// Who may reach the order service from a browser.
import assert from 'node:assert/strict';
import test from 'node:test';
import { API_KEY, failed, invalid, jwt, refused, Shop, send, succeeded } from '../support/index.mjs';

const SITE = 'https://shop.example';

const handOver = (shop, token, headers) =>
  shop.as({ 'content-type': 'application/x-www-form-urlencoded', ...headers })('POST', '/logins', `jwt=${token}`);

test('by default the checkout says only that it is closed, and no other origin may call', async (t) => {
  const shop = await Shop.open(t, '[checkout]\nname = "Secret Shop"');
  const reply = await shop.as({ origin: SITE })('GET', '/checkout');
  assert.deepEqual([succeeded(reply), reply.headers['access-control-allow-origin']], [{ open: false }, undefined]);
  refused(await handOver(shop, jwt({ sub: 'ann' }), { origin: SITE }), 403, 'forbidden');
  refused(await shop.call('ann', 'GET', '/demo/orders/x/interceptions'), 404, 'not_found');
});

test("a login is taken from the merchant's own pages only, and its cookie alone opens nothing", async (t) => {
  const shop = await Shop.open(t, '[checkout]\nlogin_url = "https://Shop.example:443/login?next=pay"');
  const token = jwt({ sub: 'ann' });
  const { status, headers } = await handOver(shop, token, { origin: SITE, 'x-forwarded-proto': 'https' });
  assert.deepEqual(
    [status, headers.location, headers['set-cookie']],
    [303, '../', [`orderonce_login=${token}; Path=/; SameSite=Lax; Secure`]],
  );
  refused(await shop.as({ cookie: `orderonce_login=${token}` })('GET', '/orders'), 401, 'unauthorized');

  for (const from of [{}, { origin: 'null' }, { origin: `${SITE}.other.example` }])
    refused(await handOver(shop, token, from), 403, 'forbidden');
  for (const wrong of [API_KEY, jwt({ sub: 'ann', exp: 1 }), `${token}%0D%0Aa:b`])
    refused(await handOver(shop, wrong, { origin: SITE }), 401, 'unauthorized');
  invalid(await handOver(shop, jwt({ sub: 'ann', more: 'x'.repeat(4000) }), { origin: SITE }), /4000 bytes/);
  await shop.stop();
  assert.ok(!shop.output.includes(token.split('.')[2]));
});

test('listed origins may send keys and read refusals, on the public listener alone', async (t) => {
  const shop = await Shop.open(t, `[checkout]\ncors_origins = ["${SITE}/"]`);
  const asked = { 'access-control-request-method': 'POST', 'access-control-request-headers': 'idempotency-key' };
  const allowed = async (port, method, origin) => {
    const { status, headers } = await send(port, method, '/v1/orders', { headers: { origin, ...asked } });
    return [status, headers['access-control-allow-origin']];
  };
  assert.deepEqual(await allowed(shop.port, 'OPTIONS', SITE), [204, SITE]);
  assert.deepEqual(await allowed(shop.port, 'POST', SITE), [401, SITE]);
  assert.deepEqual(await allowed(shop.port, 'OPTIONS', 'https://other.example'), [405, undefined]);
  assert.deepEqual(await allowed(shop.adminPort, 'OPTIONS', SITE), [405, undefined]);
});

test('a checkout setting that cannot work stops the start', async (t) => {
  const shop = await Shop.open(t, '', { start: false, secrets: { jwt_secret: null } });
  for (const [line, cause] of [
    ['cors_origins = ["*"]', /cors_origins must list origins/],
    [`cors_origins = ["${SITE}/app"]`, /cors_origins must list origins/],
    ['login_url = "javascript://a/%0Aalert(1)"', /login_url must be an http/],
    [`login_url = "${SITE}"`, /login_url needs secrets.jwt_secret/],
    [`pay_url = "${SITE}/pay"`, /pay_url must hold \{order_no\}/],
    [`pay_url = "${SITE}/pay/{order_no}"`, /pay_url needs \[payments.signed\]/],
  ]) {
    shop.configure({ tables: `[checkout]\n${line}` });
    failed(await shop.run(['serve']), cause);
  }
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { logIn, tryLogin } from '../support/console.mjs';
import { ADMIN_KEY, API_KEY, count, eventually, refused, Shop, send, succeeded, times } from '../support/index.mjs';

const status = (shop, headers) => send(shop.adminPort, 'GET', '/admin/v1/status', { headers });

test('a session holds on every node and over a restart, until its logout', async (t) => {
  const shop = await Shop.open(t, '', { profile: 'cluster' });
  const [session, other] = [await logIn(shop), await logIn(shop)];
  await shop.crashAndRestart();
  for (const reply of await times(2, () => status(shop, session))) assert.equal(succeeded(reply).redis.up, true);

  const logout = await send(shop.adminPort, 'POST', '/admin/v1/logout', { headers: session });
  assert.match(logout.headers['set-cookie'][0], new RegExp(`^${session.cookie.split('=')[0]}=; .*Max-Age=0;`));
  for (const reply of await times(2, () => status(shop, session))) refused(reply, 401, 'unauthorized');
  succeeded(await status(shop, other));
  for (const secret of [ADMIN_KEY, session['x-console-token'], session.cookie])
    assert.ok(!shop.output.includes(secret));
});

test('half a session opens nothing, and a whole one nothing on the public listener', async (t) => {
  const shop = await Shop.open(t, '[checkout]\nguests = true');
  const [session, other] = [await logIn(shop), await logIn(shop)];
  const { cookie, 'x-console-token': token } = session;
  const renamed = `${cookie.split('=')[0]}=${other.cookie.split('=')[1]}`;
  for (const headers of [
    { cookie },
    { 'x-console-token': token },
    { cookie, 'x-console-token': token.split('.')[0] },
    { cookie, 'x-console-token': '' },
    { ...session, cookie: renamed },
  ]) {
    refused(await status(shop, headers), 401, 'unauthorized');
    const body = { name: 'a', kind: 'goods', price: 0 };
    refused(await send(shop.adminPort, 'PUT', '/admin/v1/products/a', { headers, body }), 401, 'unauthorized');
  }
  refused(await shop.as(session)('GET', '/orders'), 401, 'unauthorized');
  refused(await send(shop.port, 'POST', '/admin/v1/login', { body: { admin_key: ADMIN_KEY } }), 404, 'not_found');

  // The browser that tried the checkout on the next port sends the guest's cookie too.
  const guest = (await shop.as({})('POST', '/guests')).headers['set-cookie'][0].split(';')[0];
  succeeded(await status(shop, { ...session, cookie: `${guest}; ${cookie}` }));
  const flags = async (headers) => (await tryLogin(shop, ADMIN_KEY, headers)).headers['set-cookie'][0];
  assert.match(await flags(), /; Max-Age=43200; HttpOnly; SameSite=Strict$/);
  assert.match(await flags({ origin: 'https://ops.example' }), /; Secure$/);
});

test('after ten wrong keys an address learns nothing more, while right ones do not count', async (t) => {
  const shop = await Shop.open(t, '', { profile: 'cluster' });
  const session = await logIn(shop);
  for (let i = 0; i < 12; i++) await logIn(shop);
  const guesses = await times(30, () => tryLogin(shop, API_KEY));
  assert.deepEqual([count(guesses, 401), count(guesses, 429)], [10, 20]);
  refused(await tryLogin(shop, ADMIN_KEY), 429, 'rate_limited');
  succeeded(await status(shop, session));
});

test('a session ends with its admin key, and with its time', async (t) => {
  const shop = await Shop.open(t);
  const newKey = 'the-next-admin-key-of-32-characters';
  const before = await logIn(shop);
  shop.configure({ secrets: { admin_key: newKey, old_admin_key: ADMIN_KEY } });
  await shop.crashAndRestart();
  const during = await logIn(shop, newKey);
  succeeded(await status(shop, before));

  shop.configure({ secrets: { admin_key: newKey } });
  await shop.crashAndRestart();
  refused(await status(shop, before), 401, 'unauthorized');
  succeeded(await status(shop, during));

  shop.configure({ tables: '[console]\nsession_ttl = "1s"' });
  await shop.crashAndRestart();
  await eventually('the session ends', async () => (await status(shop, during)).status === 401);
  await eventually('its row goes', async () => (await shop.sql('SELECT id FROM console_sessions')).length === 0);
});

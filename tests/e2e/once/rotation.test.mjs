import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { Webhook } from 'standardwebhooks';
import { openGuarded } from '../support/backend.mjs';
import { DELIVERY_MS } from '../support/events.mjs';
import {
  ADMIN_KEY,
  API_KEY,
  basket,
  checkOut,
  defer,
  eventually,
  HOOK_SECRET,
  JWT_SECRET,
  jwt,
  payment,
  recorder,
  refused,
  Shop,
  send,
  startDemo,
  storedSecret,
  succeeded,
  temporaryFolder,
  times,
  uuid,
} from '../support/index.mjs';

const hookSecret = (letter) => `whsec_${Buffer.alloc(32, letter).toString('base64')}`;
const OLD = { api: API_KEY, admin: ADMIN_KEY, jwt: JWT_SECRET, notice: HOOK_SECRET, event: hookSecret('f') };
const NEW = {
  api: 'new-api-'.padEnd(40, 'g'),
  admin: 'new-admin-'.padEnd(40, 'h'),
  jwt: 'new-jwt-'.padEnd(40, 'i'),
  notice: hookSecret('j'),
  event: hookSecret('k'),
};
const bearer = (key) => ({ authorization: `Bearer ${key}` });

function settingsWith(url, current, old) {
  const secret = (name) => `secret = "${current[name]}"\n${old ? `old_secret = "${old[name]}"` : ''}`;
  return {
    secrets: {
      api_key: current.api,
      admin_key: current.admin,
      jwt_secret: current.jwt,
      ...(old && { old_api_key: old.api, old_admin_key: old.admin, old_jwt_secret: old.jwt }),
    },
    tables: `[payments.signed]\n${secret('notice')}\n[[events.webhook]]\nurl = "${url}"\n${secret('event')}`,
  };
}

/** Sends SIGHUP, and gives the log line that answers it. */
async function reload(server, event = 'secrets_reloaded') {
  const before = server.logged(event).length;
  server.nodes[0].process.kill('SIGHUP');
  return eventually(`${event} is logged`, () => server.logged(event)[before]);
}

function isSignedWith(secret, { body, headers }) {
  const expected = new Webhook(secret).sign(headers['webhook-id'], new Date(headers['webhook-timestamp'] * 1000), body);
  return headers['webhook-signature'].split(' ').includes(expected);
}

function notify(shop, secret, order) {
  const [id, time, body] = [uuid(), new Date(), JSON.stringify({ type: 'payment.succeeded', data: payment(order) })];
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': Math.floor(time / 1000),
    'webhook-signature': new Webhook(secret).sign(id, time, body),
  };
  return send(shop.port, 'POST', '/v1/callbacks/signed', { body, headers });
}

/** One purchase, which uses each incoming secret once. */
async function purchase(shop, keys) {
  const buyer = shop.as(bearer(jwt({ sub: uuid() }, { secret: keys.jwt })));
  const order = succeeded(await checkOut(buyer, basket('a')), 201);
  assert.equal(succeeded(await notify(shop, keys.notice, order)).result, 'applied');
  succeeded(await shop.as(bearer(keys.api))('POST', `/orders/${order.order_no}/complete`));
  succeeded(await shop.admin('GET', '/products/a', undefined, bearer(keys.admin)));
  return order;
}

test('every secret is rotated under traffic, and no request fails', async (t) => {
  let keys = OLD;
  const unverified = [];
  const hook = await recorder(t, (call, response) => {
    if (!isSignedWith(keys.event, call)) unverified.push(call);
    response.writeHead(204).end();
  });
  const shop = await Shop.open(t, '', { start: false });
  shop.configure(settingsWith(hook.url, OLD));
  await shop.start();
  await shop.product('a');

  const rounds = [0, 0, 0, 0];
  const orders = [];
  let stopping = false;
  const traffic = times(rounds.length, async (caller) => {
    for (; !stopping; rounds[caller]++) orders.push(await purchase(shop, keys));
  });
  defer(t, () => {
    stopping = true;
  });
  // Until every purchase and event that began before now has ended.
  async function goesOn() {
    const goals = rounds.map((round) => round + 3);
    const bought = eventually('purchases go on', () => rounds.every((round, i) => round >= goals[i]), DELIVERY_MS);
    await Promise.race([traffic, bought]);
    const { order_no } = orders.at(-1);
    await eventually('events go on', () => hook.calls.some(({ body }) => body.includes(order_no)), DELIVERY_MS);
  }

  await goesOn();
  shop.configure(settingsWith(hook.url, NEW, OLD));
  assert.equal(
    (await reload(shop)).changed,
    'secrets.api_key, secrets.admin_key, secrets.jwt_secret, events.webhook.0.secret, payments.signed.secret',
  );
  await goesOn();
  keys = NEW;
  await goesOn();
  const oldUses = (secret) => shop.metric('orderonce_old_secret_uses_total', secret && { secret });
  for (const secret of ['secrets.api_key', 'secrets.admin_key', 'secrets.jwt_secret', 'payments.signed.secret'])
    assert.ok((await oldUses(secret)) > 0, secret);
  const used = await oldUses();
  await goesOn();
  assert.equal(await oldUses(), used);

  shop.configure(settingsWith(hook.url, NEW));
  await reload(shop);
  await goesOn();
  stopping = true;
  await traffic;
  assert.deepEqual(unverified, []);
  assert.ok(!isSignedWith(OLD.event, hook.calls.at(-1)));
  for (const key of [OLD.api, jwt({ sub: 'ann' })])
    refused(await shop.as(bearer(key))('GET', '/orders'), 401, 'unauthorized');
  refused(await shop.admin('GET', '/products/a'), 401, 'unauthorized');
  refused(await notify(shop, OLD.notice, orders[0]), 401, 'unauthorized');
  assert.ok([...Object.values(OLD), ...Object.values(NEW)].every((secret) => !shop.output.includes(secret)));
});

test('a reload that finds a fault changes no secret, and says why', async (t) => {
  const { url } = await recorder(t, (_call, response) => response.writeHead(204).end());
  const shop = await Shop.open(t, '', { start: false });
  shop.configure(settingsWith(url, OLD));
  await shop.start();
  await shop.product('a');
  const next = settingsWith(url, NEW);
  for (const [fault, cause] of [
    [{ top: 'currency = CNY' }, /orderonce\.toml, line 4/],
    [{ secrets: { ...next.secrets, old_admin_key: 'short' } }, /secrets\.old_admin_key .*32/],
    [{ secrets: { ...next.secrets, old_admin_key: NEW.api } }, /admin_key must differ/],
    [{ secrets: { ...next.secrets, api_key: null, old_api_key: OLD.api } }, /old_api_key needs api_key/],
    [{ secrets: { ...next.secrets, api_key: null } }, /secrets\.api_key was removed/],
    [{ secrets: { ...next.secrets, master_key: NEW.jwt } }, /master_key cannot be changed/],
    [settingsWith(`${url}/other`, NEW), /events\.webhook\.0\.secret now belongs to another url/],
    [
      { tables: `${next.tables}\n[[events.webhook]]\nurl = "${url}/2"\nsecret = "${NEW.event}"` },
      /1\.secret was added/,
    ],
  ]) {
    shop.configure({ top: '', ...next, ...fault });
    assert.match((await reload(shop, 'secrets_not_reloaded')).cause, cause);
    await purchase(shop, OLD);
  }
  assert.equal(await shop.metric('orderonce_secrets_reload_failed'), 1);
  shop.configure(settingsWith(url, OLD));
  assert.equal((await reload(shop)).changed, 'none');
  assert.equal(await shop.metric('orderonce_secrets_reload_failed'), 0);
});

test('a key that the first run made is rotated in secrets.env, and its requests still replay', async (t) => {
  const shop = await Shop.open(t, '', { secrets: { api_key: null } });
  await shop.product('a');
  const file = join(shop.nodes[0].dataDir, 'secrets.env');
  const made = storedSecret(shop.nodes[0].dataDir, 'API_KEY');
  const submit = (key) => shop.call('ann', 'POST', '/orders', basket('a'), { ...bearer(key), 'idempotency-key': 'k' });
  const first = await submit(made);

  appendFileSync(file, `# 新密钥\r\n\r\nORDERONCE_SECRETS_API_KEY = ${NEW.api}  # since May\r\n`);
  assert.match((await reload(shop, 'secrets_not_reloaded')).cause, /secrets\.env, line 4: .* given once/);
  writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replace('_API_KEY', '_OLD_API_KEY')}`);
  assert.equal((await reload(shop)).changed, 'secrets.api_key');
  for (const key of [made, NEW.api]) assert.deepEqual(succeeded(await submit(key), 201), first.json);
});

test('the gateway knows one caller by either JWT secret', async (t) => {
  const [gateway, calls] = await openGuarded(t, undefined, { caller: 'jwt:sub' });
  const post = (secret) => gateway.post('k', undefined, { headers: bearer(jwt({ sub: 'ann' }, { secret })) });
  succeeded(await post(OLD.jwt), 201);
  gateway.configure({ secrets: { jwt_secret: NEW.jwt, old_jwt_secret: OLD.jwt } });
  await reload(gateway);
  for (const secret of [OLD.jwt, NEW.jwt]) assert.ok((await post(secret)).replayed);
  gateway.configure({ secrets: { jwt_secret: NEW.jwt } });
  await reload(gateway);
  refused(await post(OLD.jwt), 401, 'caller_missing');
  assert.equal(calls.length, 1);
});

test('the demo ends with its terminal', async (t) => {
  const { child } = await startDemo(t, temporaryFolder(t));
  assert.equal((await child.stop('SIGHUP')).status, 0);
});

// Setting the gateway up: its settings, certificates and keys, its description, and the example.
import assert from 'node:assert/strict';
import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import YAML from 'yaml';
import { openGuarded, route } from '../support/backend.mjs';
import {
  Child,
  counting,
  defer,
  eventually,
  freePort,
  Gateway,
  jwt,
  orderonce,
  refused,
  send,
  spawnOrderonce,
  succeeded,
  temporaryFolder,
} from '../support/index.mjs';

const inProject = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

test('a wrong setting stops the start, and names the route and the cause', async (t) => {
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  for (const [options, message] of [
    [{ caller: 'session' }, /gateway.caller must be jwt:CLAIM/],
    [{ caller: 'jwt:sub', secrets: { jwt_secret: null } }, /jwt_secret or gateway.jwt_public_key_file is required/],
    [{ env: { ORDERONCE_GATEWAY_UPSTREAM: `${nowhere}/api` } }, /gateway.upstream .*with no path/],
    [{ settings: route('/pay') }, /route "\/pay".*a method and a path/],
    [{ settings: route('POST /api/**') }, /route "POST \/api\/\*\*".*one whole segment/],
    [{ settings: route('PUT /pay', 'key = "content"') }, /route "PUT \/pay".*POST only/],
    [{ settings: route('POST /pay', 'key = "content"'), caller: 'none' }, /route "POST \/pay".*caller = "none"/],
    [{ settings: route('POST /pay', 'same_when = ["/a"]'), caller: 'none' }, /same_when cannot be combined/],
    [{ settings: route('POST /pay', 'ignore = ["nonce"]') }, /route "POST \/pay".*ignore takes JSON pointers/],
    [{ settings: route('POST /pay', 'retry_when = { pointer = "/code" }') }, /retry_when needs both/],
    [{ settings: route('POST /pay', 'key = "fields"', 'key_fields = ["/no"]') }, /success_when is required/],
    [{ settings: route('POST /{any}') + route('POST /pay') }, /route "POST \/pay".*never reached/],
    [{ settings: route('POST /pay', 'keys = "token"') }, /route "POST \/pay".*gateway.route.0.keys is not known/],
  ]) {
    const gateway = await Gateway.open(t, nowhere, { ...options, start: false });
    const { status, stderr } = await gateway.run(['gateway']);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
  const { stderr } = await orderonce(['gateway', '--upstream', nowhere], { cwd: temporaryFolder(t) });
  assert.match(stderr, /--caller\) is required/);
});

test('an HTTPS backend is used only if its certificate is trusted and names its host', async (t) => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(temporaryFolder(t), name));
  const options =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=shop -addext subjectAltName=IP:127.0.0.1';
  assert.equal((await new Child('openssl', [...options.split(' '), '-keyout', key, '-out', cert]).exited).status, 0);
  let calls = 0;
  const server = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    calls++;
    request.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => {
    server.close();
    server.closeAllConnections();
  });
  const open = (host, settings) => Gateway.open(t, `https://${host}:${server.address().port}`, { settings });
  const trusting = `ca_file = "${cert}"`;
  refused(await (await open('127.0.0.1')).post('k'), 502, 'upstream_unavailable');
  refused(await (await open('localhost', trusting)).post('k'), 502, 'upstream_unavailable');

  const gateway = await open('127.0.0.1', trusting);
  for (const key of ['a', 'a', 'b']) assert.deepEqual(succeeded(await gateway.post(key, { key })), { key });
  const large = Buffer.alloc(8 << 20, 'secure');
  assert.ok((await gateway.post(null, large)).bytes.equals(large));
  assert.equal(calls, 3);
  assert.equal((await gateway.stop())[0].status, 0);
});

test('a JWT may be verified by a public key, and come in a header of its own', async (t) => {
  const file = join(temporaryFolder(t), 'login.pem');
  const options = { caller: 'jwt:sub', settings: `jwt_public_key_file = "${file}"\njwt_from = "header:Token"` };
  for (const [type, shape, algorithms] of [
    ['rsa', { modulusLength: 2048 }, ['RS256', 'RS384', 'RS512']],
    ['ec', { namedCurve: 'P-256' }, ['ES256']],
    ['ec', { namedCurve: 'P-384' }, ['ES384']],
    ['ec', { namedCurve: 'P-521' }, ['ES512']],
  ]) {
    const [ours, theirs] = [generateKeyPairSync(type, shape), generateKeyPairSync(type, shape)];
    writeFileSync(file, ours.publicKey.export({ type: 'spki', format: 'pem' }));
    const [gateway] = await openGuarded(t, counting(), options);
    const post = (token) => gateway.post('k', {}, { headers: { token } });
    for (const alg of algorithms) {
      const textOf = (sub, named = alg) => jwt({ sub }, { alg: named }).replace(/\.[^.]*$/, '');
      const signed = (text, { privateKey: key } = ours, over = text) =>
        `${text}.${sign(`sha${alg.slice(2)}`, Buffer.from(over), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url')}`;
      succeeded(await post(signed(textOf('ann'))), 201);
      for (const wrong of [
        signed(textOf('ann'), theirs),
        signed(textOf('bo'), ours, textOf('ann')),
        signed(textOf('ann', type === 'rsa' ? 'ES256' : 'RS256')),
        signed(textOf('ann')).slice(0, -4),
        `${textOf('ann')}.${'A'.repeat(86)}`,
        jwt({ sub: 'ann' }, { secret: readFileSync(file) }),
        jwt({ sub: 'ann' }, { alg: 'none' }),
      ])
        refused(await post(wrong), 401, 'caller_missing');
    }
  }
  writeFileSync(file, '-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n');
  const damaged = await Gateway.open(t, `http://127.0.0.1:${await freePort()}`, { ...options, start: false });
  assert.match((await damaged.run(['gateway'])).stderr, /jwt_public_key_file: cannot read/);
});

test('the description has the operator routes as they are served, and only on the admin listener', async (t) => {
  const [gateway, calls] = await openGuarded(t, (_call, response) => response.destroy(), {
    settings: route('POST /seen', 'observe = true'),
  });
  const { paths, components } = YAML.parse((await send(gateway.adminPort, 'GET', '/openapi.yaml')).text);
  await gateway.post('k');
  await gateway.post('k', {}, { path: '/seen' });
  for (const [path, schema] of [
    ['/requests', 'Request'],
    ['/routes', 'Route'],
    ['/observations', 'Observation'],
  ]) {
    const row = await eventually(`${path} has a row`, async () => succeeded(await gateway.admin('GET', path)).data[0]);
    assert.deepEqual(Object.keys(row).sort(), Object.keys(components.schemas[schema].properties).sort());
  }
  for (const [path, methods] of Object.entries(paths).filter(([name]) => name.startsWith('/admin'))) {
    const method = Object.keys(methods)[0].toUpperCase();
    refused(await send(gateway.adminPort, method, path.replace('{id}', '1')), 401, 'unauthorized');
  }
  await send(gateway.port, 'GET', '/admin/v1/requests');
  assert.equal(calls.at(-1).url, '/admin/v1/requests');
});

test("the example's shop doubles an order under retries, and makes one behind the gateway", async (t) => {
  const [shopPort, port, adminPort] = [await freePort(), await freePort(), await freePort()];
  const run = (script, ...args) => new Child(process.execPath, [inProject(`examples/gateway/${script}`), ...args]);
  const shop = run('shop.mjs', shopPort);
  const gateway = spawnOrderonce(
    ['gateway', '--config', inProject('examples/gateway/orderonce.toml'), '--upstream', `http://127.0.0.1:${shopPort}`],
    {
      env: {
        ORDERONCE_LISTEN: `127.0.0.1:${port}`,
        ORDERONCE_ADMIN_LISTEN: `127.0.0.1:${adminPort}`,
        ORDERONCE_DATA_DIR: temporaryFolder(t),
      },
    },
  );
  defer(t, async () => {
    await Promise.all([shop.stop('SIGKILL'), gateway.stop('SIGTERM')]);
    gateway.assertSound();
  });
  await eventually('both listen', () => shop.output && gateway.output.includes('"started"'), 60_000);
  assert.match((await run('buyer.mjs', shopPort).exited).output, /Orders made: 2\n$/);
  assert.match((await run('buyer.mjs', port).exited).output, /Orders made: 1\n$/);
});

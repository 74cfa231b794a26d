// scripts/test-package unpacks the package, and runs these on its binary.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { ran } from '../support/backups.mjs';
import {
  ADMIN_KEY,
  API_KEY,
  basket,
  Child,
  counting,
  failed,
  fromEnvironment,
  Gateway,
  HOOK_SECRET,
  recorder,
  Shop,
  send,
  succeeded,
  temporaryFolder,
} from '../support/index.mjs';

const inPackage = (path) => join(fromEnvironment('TEST_PACKAGE'), path);
const packaged = (path) => readFileSync(inPackage(path), 'utf8');
const unitText = (unit) => packaged(`lib/systemd/system/${unit}.service`);
const UNITS = ['orderonce', 'orderonce-gateway'];

/** Has the node run what the unit runs, on the example settings as `edit` leaves them, in its own folder and ports. */
function runAsUnit({ nodes: [node] }, unit, edit) {
  const [, command, file] = unitText(unit).match(/^ExecStart=\/usr\/bin\/orderonce (\w+) --config (.+)$/m);
  assert.match(
    packaged(file),
    new RegExp(`^data_dir = "/var/lib/${unitText(unit).match(/^StateDirectory=(.+)/m)[1]}"`, 'm'),
  );
  const env = {
    ORDERONCE_LISTEN: `127.0.0.1:${node.port}`,
    ORDERONCE_ADMIN_LISTEN: `127.0.0.1:${node.adminPort}`,
    ORDERONCE_DATA_DIR: node.dataDir,
    ORDERONCE_SECRETS_API_KEY: API_KEY,
    ORDERONCE_SECRETS_ADMIN_KEY: ADMIN_KEY,
  };
  node.configure({ env });
  node.command = command;
  writeFileSync(node.config, edit(packaged(file)));
}

test('the service starts on its example settings, and an order is placed and paid once', async (t) => {
  const shop = await Shop.open(t, '', { start: false });
  runAsUnit(shop, 'orderonce', (example) => example);
  await shop.start();
  const [cardKey] = await shop.keyProduct('card', 3);
  const order = succeeded(await shop.submit('ann', 'k', basket('card')), 201);
  assert.equal((await send(shop.port, 'GET', '/openapi.yaml')).status, 200);
  await shop.stop();

  // No two shops may share a secret, so the example leaves that line to fill in.
  const channel = `[payments.signed]\nsecret = "${HOOK_SECRET}"`;
  runAsUnit(shop, 'orderonce', (example) => example.replace(/^# \[payments\.signed\]\n# secret.*/m, channel));
  await shop.start();
  assert.deepEqual([await shop.pay(order), await shop.pay(order)], ['applied', 'duplicate']);
  assert.ok((await shop.submit('ann', 'k', basket('card'))).replayed);
  assert.deepEqual((await shop.read(order)).keys, [cardKey]);
  await shop.audit();
});

test('the gateway asks for its backend, and then forwards a key once', async (t) => {
  const backend = await recorder(t, counting());
  const gateway = await Gateway.open(t, '', { start: false });
  runAsUnit(gateway, 'orderonce-gateway', (example) => example);
  failed(await gateway.run(['gateway']), /gateway\.upstream .* is required/);
  runAsUnit(gateway, 'orderonce-gateway', (example) =>
    example.replace(/^# upstream.*\n# /m, `upstream = "${backend.url}"\n`),
  );
  await gateway.start();
  succeeded(await gateway.post('k'), 201);
  assert.deepEqual([(await gateway.post('k')).replayed, backend.calls.length], [true, 1]);
});

test('systemd accepts the units, and rates their exposure at 2 of 10 or less', async (t) => {
  const analyze = async (...args) => ran(await new Child('systemd-analyze', args).exited);
  for (const unit of UNITS) {
    const file = join(temporaryFolder(t), `${unit}.service`);
    writeFileSync(file, unitText(unit).replace('/usr/bin/orderonce', inPackage('usr/bin/orderonce')));
    assert.doesNotMatch((await analyze('verify', '--man=no', file)).output, /orderonce/);
    await analyze('security', '--offline=true', '--threshold=20', file);
  }
});

test('it names its libraries, keeps edited settings, owns no data, and carries the licences', () => {
  const depends = packaged('DEBIAN/control').match(/^Depends: (.*)/m)[1];
  for (const name of ['ca-certificates', 'libc6', 'libmariadb3', 'libsqlite3-0', 'libssl3'])
    assert.match(depends, new RegExp(`\\b${name}\\b`));
  assert.doesNotMatch(depends, /-dev\b|-server\b/);

  const settings = UNITS.map((unit) => `/etc/orderonce/${unit}.toml`);
  assert.deepEqual(packaged('DEBIAN/conffiles').trim().split('\n'), settings);
  for (const file of settings) assert.equal(statSync(inPackage(file)).mode & 0o007, 0);
  assert.deepEqual(readdirSync(inPackage('.')).sort(), ['DEBIAN', 'etc', 'lib', 'usr']);

  assert.match(packaged('usr/share/doc/orderonce/copyright'), /Apache License/);
  const licenses = 'usr/share/doc/orderonce/licenses';
  const owners = readdirSync(inPackage(licenses));
  for (const owner of ['libcli11-dev', 'preact']) assert.ok(owners.includes(owner), owner);
  for (const owner of owners) {
    const texts = readdirSync(inPackage(join(licenses, owner))).map((file) => packaged(join(licenses, owner, file)));
    assert.match(texts.join(''), /copyright/i, owner);
  }
});

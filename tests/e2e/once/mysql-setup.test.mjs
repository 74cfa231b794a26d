import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import {
  basket,
  eventually,
  failed,
  freePort,
  freshDatabase,
  MariaDb,
  Shop,
  succeeded,
  TcpProxy,
  temporaryFolder,
  untilSettled,
} from '../support/index.mjs';

const unstarted = (t, database, tables = '', options = {}) =>
  Shop.open(t, tables, { profile: 'mysql', database, start: false, ...options });

async function sells(shop) {
  await shop.start();
  await shop.product('a');
  await shop.order('ann', 'a');
  await shop.stop('SIGTERM');
}

function selfSigned(folder, name, address) {
  const [certificate, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=IP:${address}`];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', ...subject, '-out', certificate, '-keyout', key],
    { stdio: 'pipe' },
  );
  chmodSync(key, 0o644);
  return { certificate, options: [`--ssl-cert=${certificate}`, `--ssl-key=${key}`] };
}

test('a password may hold any character, and is never shown', async (t) => {
  const server = await MariaDb.open(t);
  const password = "p@ss:w/rd#?'密码 %";
  await server.sql(`CREATE USER shop@'127.0.0.1' IDENTIFIED BY '${password.replace("'", "''")}'`);
  await server.sql("GRANT ALL ON *.* TO shop@'127.0.0.1'");
  const as = async (credentials, tables) => {
    const database = await server.database();
    return unstarted(t, { ...database, url: database.url.replace('root', () => credentials) }, tables);
  };
  await sells(await as(`shop:${password}`));
  await sells(await as(`shop:${encodeURIComponent(password)}`));
  await sells(await as('shop', `[mysql]\npassword = ${JSON.stringify(password)}`));
  const result = await (await as('shop:mistyped')).run(['serve']);
  failed(result, /Access denied/);
  assert.doesNotMatch(result.output, /mistyped/);
});

test('TLS is verified, and never falls back to plain text', async (t) => {
  const folder = temporaryFolder(t);
  const [ours, other] = [selfSigned(folder, 'ours', '127.0.0.1'), selfSigned(folder, 'other', '127.0.0.9')];
  const server = await MariaDb.open(t, ours.options);
  await server.sql("CREATE USER shop@'127.0.0.1' REQUIRE SSL");
  await server.sql("GRANT ALL ON *.* TO shop@'127.0.0.1'");
  const withTls = async (settings, user = 'shop') => {
    const database = await server.database();
    return unstarted(t, { ...database, url: database.url.replace('root', user) }, `[mysql]\n${settings}`);
  };
  const refusedWith = async (cause, ...settings) => failed(await (await withTls(...settings)).run(['serve']), cause);

  await sells(await withTls(`tls_ca = "${ours.certificate}"`));
  await sells(await withTls('tls = "encrypt"'));
  await refusedWith(/Access denied/, 'tls = "off"');
  await refusedWith(/mysql\.tls/, 'tls = "verify"');
  await refusedWith(/mysql\.tls/, `tls_ca = "${other.certificate}"`);

  // Trusted, but made out to another address.
  server.options = other.options;
  await server.crashAndRestart();
  await refusedWith(/mysql\.tls/, `tls_ca = "${other.certificate}"`);

  server.options = ['--skip-ssl'];
  await server.crashAndRestart();
  for (const mode of ['verify', 'encrypt']) await refusedWith(/mysql\.tls/, `tls = "${mode}"`, 'root');
});

test('a server whose commits are not durable is refused, unless a setting accepts that', async (t) => {
  const server = await MariaDb.open(t, ['--innodb-flush-log-at-trx-commit=2']);
  failed(await (await unstarted(t, await server.database())).run(['serve']), /innodb_flush_log_at_trx_commit is 2/);
  await sells(await unstarted(t, await server.database(), '[mysql]\naccept_lost_commits = true'));
});

test('of several hosts, a dead one and a read-only one are passed over, and the next takes over', async (t) => {
  const [primary, replica] = await Promise.all([MariaDb.open(t), MariaDb.open(t, ['--read-only'])]);
  const database = await primary.database();
  await replica.sql(`CREATE DATABASE ${database.name}`);
  // Two ways to one server stand for two members of a cluster.
  const first = await TcpProxy.open(t, primary.port);
  const hosts = [await freePort(), replica.port, first.port, primary.port].map((port) => `127.0.0.1:${port}`);
  const shop = await Shop.open(t, '', {
    profile: 'mysql',
    database: { ...database, url: `mysql://root@${hosts}/${database.name}` },
  });
  await shop.product('a');
  const before = await shop.submit('ann', 'k', basket('a'));
  first.close();
  succeeded(await untilSettled(() => shop.submit('bo', 'k', basket('a'))), 201);
  assert.deepEqual(await shop.orders('ann'), [before.json]);
  assert.deepEqual(await replica.sql(`SHOW TABLES FROM ${database.name}`), []);
});

test('after a switchover, reads follow the writes to the new primary', async (t) => {
  const [old, next] = await Promise.all([MariaDb.open(t), MariaDb.open(t)]);
  const database = await old.database();
  await next.sql(`CREATE DATABASE ${database.name}`);
  for (const server of [old, next]) {
    await server.sql("CREATE USER shop@'127.0.0.1'");
    await server.sql(`GRANT ALL ON ${database.name}.* TO shop@'127.0.0.1'`);
  }
  const on = (...servers) => ({
    ...database,
    url: `mysql://shop@${servers.map(({ port }) => `127.0.0.1:${port}`)}/${database.name}`,
  });
  // Set up alike, as replication would have left them.
  await sells(await unstarted(t, on(next)));
  const shop = await Shop.open(t, '', { profile: 'mysql', database: on(old, next) });
  await shop.product('a');
  await shop.read(await shop.order('ann', 'a'));

  await old.sql('SET GLOBAL read_only = 1');
  const order = succeeded(await untilSettled(() => shop.submit('bo', 'k', basket('a'))), 201);
  assert.equal((await shop.read(order)).order_no, order.order_no);
});

test('nodes may migrate together, and after one that died halfway', async (t) => {
  const database = await freshDatabase(t);
  const proxy = await TcpProxy.open(t, Number(database.url.match(/:(\d+)[,/]/)[1]));
  const dying = await unstarted(t, { ...database, url: proxy.via(database.url) });
  for (const statement of [
    'CREATE TABLE orderonce_migrations',
    'CREATE TABLE orders',
    'CREATE UNIQUE INDEX orders_by_key',
  ]) {
    proxy.cutAfter(statement);
    failed(await dying.run(['serve']), /MySQL error/);
  }
  const shop = await Shop.open(t, '', { profile: 'mysql', database, nodes: 4 });
  await shop.product('a');
  await shop.order('ann', 'a');
  const indexes = await database.sql("SHOW INDEX FROM orders WHERE Key_name = 'orders_by_key'");
  assert.deepEqual(
    indexes.map((index) => index.Non_unique),
    [0],
  );
  await shop.audit();
});

test("another program's database is refused untouched", async (t) => {
  const database = await freshDatabase(t);
  await database.sql('CREATE TABLE orders (id INT PRIMARY KEY)');
  failed(await (await unstarted(t, database)).run(['serve']), /another program's tables, such as orders/);
  assert.equal((await database.sql('SHOW TABLES')).length, 1);
});

test('nodes on MySQL make no secrets of their own', async (t) => {
  const shop = await unstarted(t, await freshDatabase(t), '', { secrets: { master_key: null } });
  failed(await shop.run(['serve']), /secrets\.master_key is required/);
});

test('migrate-data moves a shop whole, also after a copy that broke off', async (t) => {
  const shop = await Shop.open(t, '', { profile: 'sqlite', secrets: { master_key: null } });
  await shop.keyProduct('k', 5000);
  await shop.coupon(encodeURIComponent('减十'), { amount_off: 10 });
  const request = basket('k', 2, { coupon: '减十', metadata: { note: "it's \\ 😀 \u0000 ?" } });
  const first = await shop.submit('ann', '"key "', request);
  await shop.pay(first.json);
  const paid = await shop.read(first.json);
  const token = await shop.token('bo');

  const database = await freshDatabase(t);
  const proxy = await TcpProxy.open(t, Number(database.url.match(/:(\d+)[,/]/)[1]));
  shop.configure({ database: proxy.via(database.url) });
  failed(await shop.run(['migrate-data']), /another server is using/);
  await shop.stop('SIGTERM');
  proxy.cutAfter(['INSERT INTO card_keys', 'COMMIT']);
  failed(await shop.run(['migrate-data']), /MySQL error/);
  failed(await shop.run(['serve']), /only part of a shop/);

  const moved = await shop.run(['migrate-data']);
  assert.equal(moved.status, 0, moved.output);
  assert.match(moved.output, /Copying 100%/);
  assert.match(moved.stdout, /All promises hold/);
  failed(await shop.run(['migrate-data']), /not empty/);

  await shop.start();
  const again = await shop.submit('ann', '"key "', request);
  assert.deepEqual([again.text, again.replayed, await shop.read(paid)], [first.text, true, paid]);
  const next = succeeded(await shop.submit('bo', token, basket('k')), 201);
  assert.equal(await shop.pay(next), 'applied');
  assert.deepEqual((await shop.read(next)).keys, ['CARD-k-00000002']);
  await eventually('MySQL holds both orders', async () => (await database.sql('SELECT id FROM orders')).length === 2);
});

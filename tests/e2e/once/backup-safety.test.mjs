import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import { backUp, folderContent, ran, restoreInto, storedContent } from '../support/backups.mjs';
import {
  BINARY,
  basket,
  Child,
  defer,
  failed,
  freshDatabase,
  MASTER_KEY,
  Shop,
  storedSecret,
  succeeded,
  TcpProxy,
  temporaryFolder,
} from '../support/index.mjs';

const empty = (t, options) => Shop.open(t, '', { start: false, ...options });
const REQUEST = basket('k', 2, { metadata: { note: "it's \\ 😀 \u0000 ?" } });

/** A shop that has sold two card keys. `isIn(copy)` starts a copy and looks for that sale in it. */
async function shopWithSale(t, { keys = 10, ...options } = {}) {
  const shop = await Shop.open(t, '', options);
  await shop.keyProduct('k', keys);
  const first = await shop.submit('ann', '"key "', REQUEST);
  await shop.pay(first.json);
  const paid = await shop.read(first.json);
  shop.isIn = async (copy) => {
    await copy.start();
    const again = await copy.submit('ann', '"key "', REQUEST);
    assert.deepEqual([again.text, again.replayed, await copy.read(paid)], [first.text, true, paid]);
    assert.equal(succeeded(await copy.importKeys('k', paid.keys.join('\n'))).duplicates, 2);
  };
  return shop;
}

test('a backup of either database restores into the other', async (t) => {
  const shop = await shopWithSale(t);
  const onMysql = await empty(t, { profile: 'mysql' });
  await restoreInto(onMysql, await backUp(t, shop));
  await shop.isIn(onMysql);
  await onMysql.sql('CREATE TABLE my_report (id INT PRIMARY KEY)');
  const file = join(temporaryFolder(t), 'second');
  assert.match(ran(await onMysql.run(['backup', file])).stderr, /my_report is not orderonce's, and is left out/);
  const onSqlite = await empty(t);
  await restoreInto(onSqlite, file);
  await shop.isIn(onSqlite);
});

test('a cut, damaged or foreign file is refused before anything is made', async (t) => {
  const shop = await shopWithSale(t, { keys: 5000 });
  const file = await backUp(t, shop);
  const whole = readFileSync(file);
  const plain = gunzipSync(whole);
  const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
  const END_FRAME = 40;
  const copy = await empty(t);
  for (const [bytes, cause = /cut short or damaged/] of [
    ...[20, whole.length >> 1, whole.length - 1].map((size) => [whole.subarray(0, size)]),
    ...[whole.length >> 1, whole.length - 6].map((at) => [flipped(whole, at)]),
    // Sound as gzip, so that only the frames' own digests can tell.
    ...[20, 26, 60, plain.length >> 1, plain.length - 1].map((at) => [gzipSync(flipped(plain, at))]),
    [gzipSync(plain.subarray(0, -END_FRAME))],
    [Buffer.concat([whole, whole])],
    [flipped(plain, 'orderonce backup '.length), /newer release/],
    ['', /not a file that orderonce backup made/],
    [readFileSync(join(shop.nodes[0].dataDir, 'orderonce.db')), /not a file that orderonce backup made/],
  ]) {
    writeFileSync(file, bytes);
    failed(await copy.run(['restore', file]), cause);
    assert.ok(!existsSync(copy.nodes[0].dataDir));
  }
  failed(await copy.run(['restore', '--check', '-'], { input: whole.subarray(0, -1) }), /cut short/);
  assert.match(ran(await copy.run(['restore', '--check', '-'], { input: whole })).stdout, /is whole.* with secrets/);
  assert.ok(!existsSync(copy.nodes[0].dataDir));
  // Unpacked, as some browsers leave a download.
  await restoreInto(copy, '-', { input: plain });
  await shop.isIn(copy);
});

for (const profile of ['sqlite', 'mysql']) {
  test(`a restore never touches a shop that has data, serving or not: ${profile}`, async (t) => {
    const shop = await shopWithSale(t, { profile });
    const file = await backUp(t, shop);
    const later = await shop.order('bo', 'k');
    failed(await shop.run(['restore', file]), profile === 'mysql' ? /not empty/ : /another server .* --data-dir/);
    await shop.read(later);
    await shop.stop('SIGKILL');
    const before = await storedContent(shop);
    failed(await shop.run(['restore', file]), /not empty/);
    assert.deepEqual(await storedContent(shop), before);
  });

  test(`orders go on while a backup waits for its reader, and stay out of it: ${profile}`, async (t) => {
    // Far more than a pipe holds.
    const shop = await shopWithSale(t, { profile, keys: 20_000 });
    const backup = spawn(BINARY, ['backup', '-', '--config', shop.nodes[0].config], {
      env: {},
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    defer(t, () => backup.kill('SIGKILL'));
    const closed = once(backup, 'close');
    await once(backup.stdout, 'readable');
    assert.equal(await shop.pay(await shop.order('bo', 'k')), 'applied');
    assert.equal(backup.exitCode, null);
    const input = Buffer.concat(await backup.stdout.toArray());
    assert.deepEqual(await closed, [0, null]);

    const copy = await empty(t);
    await restoreInto(copy, '-', { input });
    await shop.isIn(copy);
    assert.deepEqual(await copy.orders('bo'), []);
  });
}

test('a backup replaces no file, and leaves none when it cannot finish', async (t) => {
  const shop = await shopWithSale(t, { keys: 5000 });
  const file = await backUp(t, shop);
  const before = folderContent(dirname(file));
  failed(await shop.run(['backup', file]), /exists already/);
  failed(await shop.run(['backup', join(file, 'inside')]), /cannot write/);
  const next = ['backup', `${file} 2`, '--config', shop.nodes[0].config];
  const withSmallFiles = ['-c', 'trap "" XFSZ; ulimit -f 100; exec "$@"', 'sh', BINARY, ...next];
  failed(await new Child('sh', withSmallFiles, { env: { PATH: process.env.PATH } }).exited, /cannot write .*too large/);
  failed(await shop.run(next.slice(0, 2), { env: { ORDERONCE_SECRETS_MASTER_KEY: 'x'.repeat(32) } }), /does not fit/);
  assert.deepEqual(folderContent(dirname(file)), before);
});

test("the folder's secrets come back, and never replace those that are there", async (t) => {
  const made = { api_key: null, master_key: null };
  const shop = await Shop.open(t, '', { secrets: made });
  const { dataDir } = shop.nodes[0];
  const file = await backUp(t, shop);
  const beside = join(temporaryFolder(t), 'restored');
  ran(await shop.run(['restore', file, '--data-dir', beside]));
  assert.equal(folderContent(beside)['secrets.env'], folderContent(dataDir)['secrets.env']);

  const copy = await empty(t, { secrets: made });
  const folder = copy.nodes[0].dataDir;
  mkdirSync(folder);
  writeFileSync(join(folder, 'secrets.env'), `ORDERONCE_SECRETS_MASTER_KEY=${MASTER_KEY}\n`);
  failed(await copy.run(['restore', file]), /master key .* is not the backup's/);
  assert.deepEqual(readdirSync(folder), ['secrets.env']);
  const rotated = 'r'.repeat(32);
  writeFileSync(join(folder, 'secrets.env'), `ORDERONCE_SECRETS_API_KEY=${rotated}`);
  await restoreInto(copy, file);
  assert.deepEqual(
    [storedSecret(folder, 'API_KEY'), storedSecret(folder, 'MASTER_KEY')],
    [rotated, storedSecret(dataDir, 'MASTER_KEY')],
  );
});

test('a master key with spaces, quotes and a # comes back as it was', async (t) => {
  const shop = await shopWithSale(t, { secrets: { master_key: " it's a long # passphrase, 也有中文 in it " } });
  const copy = await empty(t, { secrets: { master_key: null } });
  await restoreInto(copy, await backUp(t, shop));
  await shop.isIn(copy);
});

test('a backup without secrets opens no card key, and restores with the master key', async (t) => {
  const shop = await shopWithSale(t);
  const file = await backUp(t, shop, '--without-secrets');
  for (const secret of [MASTER_KEY, 'CARD-k']) assert.ok(!gunzipSync(readFileSync(file)).includes(secret));
  const copy = await empty(t, { secrets: { master_key: null } });
  failed(await copy.run(['restore', file]), /made without secrets/);
  copy.configure({ secrets: {} });
  await restoreInto(copy, file);
  await shop.isIn(copy);
});

test('the log of a database that was moved away is not destroyed', async (t) => {
  const shop = await shopWithSale(t);
  const file = await backUp(t, shop);
  await shop.stop('SIGKILL');
  const { dataDir } = shop.nodes[0];
  renameSync(join(dataDir, 'orderonce.db'), join(dataDir, 'aside.db'));
  const before = folderContent(dataDir);
  failed(await shop.run(['restore', file]), /orderonce\.db-wal holds/);
  assert.deepEqual(folderContent(dataDir), before);
});

test('nothing uses a restore that broke off, and running it again finishes it', async (t) => {
  const shop = await shopWithSale(t, { keys: 5000 });
  const file = await backUp(t, shop);
  const database = await freshDatabase(t);
  const proxy = await TcpProxy.open(t, Number(database.url.match(/:(\d+)[,/]/)[1]));
  const copy = await empty(t, { profile: 'mysql', database: { ...database, url: proxy.via(database.url) } });
  for (const statement of ['CREATE TABLE orders', ['INSERT INTO card_keys', 'COMMIT'], 'DROP TABLE orders']) {
    proxy.cutAfter(statement);
    failed(await copy.run(['restore', file]), /MySQL error/);
  }
  for (const command of [['serve'], ['audit'], ['backup', `${file} 2`]])
    failed(await copy.run(command), /only part of a shop/);
  await restoreInto(copy, file);
  await shop.isIn(copy);
});

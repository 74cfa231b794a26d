import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import iconv from 'iconv-lite';
import { eventually, failed, Shop, succeeded } from '../support/index.mjs';

async function openShop(t) {
  const shop = await Shop.open(t);
  await shop.product('k', { kind: 'keys' });
  const keys = async (args, input) => {
    const { status, stdout, output } = await shop.run(['keys', ...args], { input });
    assert.equal(status, 0, output);
    return stdout;
  };
  return { shop, keys, inFolder: (name) => join(shop.nodes[0].folder, name) };
}

test('the command imports, exports and withdraws keys beside a running server', async (t) => {
  const { shop, keys, inFolder } = await openShop(t);
  const file = 'A-1\nB-2\nA-1\nC-3\n';
  assert.match(await keys(['import', 'k', '-', '--dry-run'], file), /would add 3 keys/);
  assert.equal(await shop.stock('k'), 0);
  const report = await keys(['import', 'k', '-'], file);
  assert.match(report, /^line 3: skipped, repeats line 1$/m);
  const order = await shop.order('ann', 'k');
  await shop.pay(order);

  assert.equal(await keys(['export', 'k', '-']), 'B-2\nC-3\n');
  await keys(['export', 'k', 'sold.csv', '--state', 'sold']);
  assert.match(readFileSync(inFolder('sold.csv'), 'utf8'), new RegExp(`A-1.*${order.order_no}`));
  assert.equal(statSync(inFolder('sold.csv')).mode & 0o777, 0o600);
  failed(await shop.run(['keys', 'export', 'k', 'sold.csv']), /exists already/);

  assert.match(
    await keys(['withdraw', report.match(/keys withdraw (\w+)/)[1]]),
    /Withdrew 2 keys of k; 1 had been sold/,
  );
  assert.equal(await shop.stock('k'), 0);
  failed(await shop.run(['keys', 'withdraw', 'nope']), /no such batch/);
  failed(await shop.run(['keys', 'import', 'nope', '-'], { input: file }), /no product/);
  failed(await shop.run(['keys', 'import', 'k', 'absent.txt']), /cannot read absent\.txt/);
  await shop.audit();
});

test('a sheet from Chinese Windows is refused with the options that then read it', async (t) => {
  const { shop, keys, inFolder } = await openShop(t);
  const sheet = iconv.encode('一月进货,,\r\n序号,卡号,密码\r\n1,000123,甲\r\n', 'gbk');
  writeFileSync(inFolder('卡密.CSV'), sheet);
  const command = ['import', 'k', '卡密.CSV'];
  failed(await shop.run(['keys', ...command]), /line 1 .*--charset=GBK/);
  failed(await shop.run(['keys', ...command, '--charset=GBK']), /--column=2,3/);
  await keys([...command, '--charset=GBK', '--column=2,3']);
  assert.equal(await keys(['export', 'k', '-']), '000123----甲\n');
  const path = `/products/k/keys?column=${encodeURIComponent('卡号,密码')}`;
  assert.equal(
    succeeded(await shop.admin('POST', path, sheet, { 'content-type': 'text/csv; charset=gbk' })).duplicates,
    1,
  );
});

test('an import of 100,000 keys that is cut off adds none, and its retry adds all', async (t) => {
  const { shop } = await openShop(t);
  const file = Array.from({ length: 100_000 }, (_, i) => `KEY-${i}\n`).join('');
  const upload = shop.importKeys('k', file).catch(() => null);
  await eventually('it is under way', async () => (await shop.list('/key-batches')).length > 0, 60_000);
  await shop.crashAndRestart();
  await upload;
  const stock = await shop.stock('k');
  assert.ok(stock === 0 || stock === 100_000, `${stock} keys are on sale`);
  // Spares the test the wait for the dead import's lease.
  await shop.sql('UPDATE key_batches SET lease_until = 0');
  assert.equal(succeeded(await shop.importKeys('k', file)).added, 100_000 - stock);
  assert.equal(await shop.stock('k'), 100_000);
  await shop.audit();
});

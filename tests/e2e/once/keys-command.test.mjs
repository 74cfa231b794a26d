import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import iconv from 'iconv-lite';
import { eventually, failed, invalid, Shop, succeeded } from '../support/index.mjs';
import { WORKBOOK, workbook } from '../support/workbook.mjs';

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

test('a workbook is imported by the command and by the route, a sheet at a time', async (t) => {
  const { shop, keys, inFolder } = await openShop(t);
  const file = workbook({
    一月: [['一月进货'], [], ['序号', '卡密'], [1, '000123'], [2, 123456789012345]],
    二月: [['B-2']],
    Rounded: [[6901234567890120000]],
  });
  writeFileSync(inFolder('keys.xlsx'), file);
  assert.match(
    await keys(['import', 'k', 'keys.xlsx']),
    /Read the sheet "一月", one of 3.*\nAdded 2 keys, from line 4/,
  );
  failed(await shop.run(['keys', 'import', 'k', '-', '--sheet', 'rounded'], { input: file }), /line 1 .*15 digits/);
  const report = succeeded(await shop.admin('POST', '/products/k/keys?sheet=2', file, { 'content-type': WORKBOOK }));
  assert.deepEqual([report.added, report.sheet, report.preview], [1, '二月', undefined]);
  assert.equal(await keys(['export', 'k', '-']), '000123\n123456789012345\nB-2\n');

  writeFileSync(inFolder('page.xls'), '<html>\n<td>A-1</td>');
  failed(await shop.run(['keys', 'import', 'k', 'page.xls']), /no workbook/);
  failed(await shop.run(['keys', 'export', 'k', 'out.xlsx']), /text or CSV/);
});

test('a dry run shows the top of a file, also while its charset or column is unclear', async (t) => {
  const { shop } = await openShop(t);
  const tryFile = (file, query, type = 'text/csv') =>
    shop.admin('POST', `/products/k/keys?dry_run=true${query}`, file, { 'content-type': type });
  const sheet = iconv.encode(`一月进货\n序号,卡号,密码\n1,000123,甲\n2,000124,${'乙'.repeat(70)}`, 'gbk');
  const undecoded = await tryFile(sheet, '');
  invalid(undecoded, /charset=GBK/);
  assert.deepEqual([undecoded.json.preview.charset, undecoded.json.preview.rows], ['UTF-8', []]);

  const unclear = await tryFile(sheet, '&charset=GBK');
  invalid(unclear, /column=2,3/);
  assert.deepEqual(unclear.json.preview, {
    format: 'csv',
    charset: 'GBK',
    sheet: null,
    sheets: [],
    header_line: 2,
    columns: ['序号', '卡号', '密码'],
    key_columns: [],
    rows: [
      { line: 1, cells: ['一月进货', '', ''] },
      { line: 2, cells: ['序号', '卡号', '密码'] },
      { line: 3, cells: ['1', '000123', '甲'] },
      { line: 4, cells: ['2', '000124', `${'乙'.repeat(66)}…`] },
    ],
    keys: [],
  });
  const { added, preview } = succeeded(await tryFile(sheet, '&charset=GBK&column=2,3'));
  assert.deepEqual([added, preview.key_columns, preview.keys[0]], [2, [2, 3], '000123----甲']);

  assert.equal(succeeded(await tryFile(Buffer.from('\ufeffA-1', 'utf16le'), '')).preview.charset, 'UTF-16LE');
  const empty = (await tryFile(workbook({ Notes: [], Keys: [['A-1']] }), '', WORKBOOK)).json.preview;
  assert.deepEqual([empty.sheet, empty.sheets], ['Notes', ['Notes', 'Keys']]);
  invalid(await tryFile('A-1', '&dry_run=false'), /dry_run is wrong/);
  assert.equal(await shop.stock('k'), 0);
});

test('an import of 100,000 keys that is cut off adds none, and its retry adds all', async (t) => {
  const { shop } = await openShop(t);
  const file = Array.from({ length: 100_000 }, (_, i) => `KEY-${i}\n`).join('');
  const upload = shop.importKeys('k', file).catch(() => null);
  const { progress } = await eventually(
    'it reports progress',
    async () => {
      const [batch] = await shop.list('/key-batches');
      return batch?.progress !== 0 && batch;
    },
    60_000,
  );
  assert.ok(progress > 0 && progress < 100, `it is at ${progress}%`);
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

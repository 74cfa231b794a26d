import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, invalid, refused, Shop, succeeded, times, uuid } from './support/index.mjs';

test('a hundred payers get a hundred different keys', async (t) => {
  const shop = await Shop.open(t);
  const keys = await shop.keyProduct('k', 100);
  const orders = (await times(130, (i) => shop.buy(`u${i}`, 'k'))).filter((r) => r.status === 201).map((r) => r.json);
  await Promise.all(orders.map((order) => shop.pay(order)));
  const delivered = await Promise.all(orders.map(async (order) => (await shop.read(order)).keys));
  assert.deepEqual(delivered.flat().sort(), keys);
});

test('a key file gives the same keys however it was saved, and only once', async (t) => {
  const shop = await Shop.open(t);
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const files = {
    plain: (keys) => keys.join('\n'),
    notepad: (keys) => `\ufeff${keys.join('\r\n')}\r\n`,
    spaced: (keys) => `\n${keys.map((key) => `  ${key} `).join('\n\n')}\n\n`,
    unicode: (keys) => utf16(keys.join('\r\n')),
  };
  for (const [sku, save] of Object.entries(files)) {
    const keys = [`000123${sku}`, `账号 ${sku}----pass word`, `12345678901234567890${sku}`];
    await shop.product(sku, { kind: 'keys' });
    const first = succeeded(await shop.importKeys(sku, save(keys)));
    const again = succeeded(await shop.importKeys(sku, files.plain(keys)));
    assert.deepEqual([first.added, again.added, again.duplicates], [3, 0, 3], sku);
    const order = succeeded(await shop.submit('ann', uuid(), basket(sku, 3)), 201);
    await shop.pay(order);
    assert.deepEqual((await shop.read(order)).keys.sort(), keys.sort(), sku);
  }
});

const exported = (shop, sku, query = '') => shop.admin('GET', `/products/${sku}/keys${query}`);

test('a bad line refuses a whole large file, and a retried upload adds nothing', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('k', { kind: 'keys' });
  const file = Array.from({ length: 5000 }, (_, i) => `KEY-${i}\n`).join('');
  invalid(await shop.importKeys('k', `${file}6.9E+17`), /line 5001 .*spreadsheet/);
  const dryRun = succeeded(
    await shop.admin('POST', '/products/k/keys?dry_run=true', file, { 'content-type': 'text/plain' }),
  );
  assert.deepEqual([dryRun.added, await shop.stock('k')], [5000, 0]);
  const uploads = await times(2, async () => succeeded(await shop.importKeys('k', file)).added);
  assert.deepEqual([uploads.sort(), await shop.stock('k')], [[0, 5000], 5000]);
  await shop.audit();
});

test('keys that are sold, in stock or repeated are skipped and reported by line', async (t) => {
  const shop = await Shop.open(t);
  const [sold, unsold] = await shop.keyProduct('k', 2);
  const [elsewhere] = await shop.keyProduct('other', 1);
  await shop.pay(await shop.order('ann', 'k'));
  const report = succeeded(
    await shop.importKeys('k', ['new-1', sold, '', unsold, elsewhere, 'new-1', 'NEW-1'].join('\n')),
  );
  assert.deepEqual([report.added, report.duplicates], [2, 4]);
  assert.deepEqual(report.duplicate_lines, [
    { line: 2, cause: 'sold' },
    { line: 4, cause: 'in_stock' },
    { line: 5, cause: 'other_product', sku: 'other' },
    { line: 6, cause: 'repeated_in_file', first_line: 1 },
  ]);
});

test('exported keys give the same keys in an empty shop, as text and as CSV', async (t) => {
  const [shop, empty] = await times(2, () => Shop.open(t));
  const keys = ['000123', '=1+1', 'a,b;"c"', 'tab\tand space', '账号----密码1', 'code', '12345678901234567890'];
  for (const each of [shop, empty]) await each.product('k', { kind: 'keys' });
  succeeded(await shop.importKeys('k', keys.join('\n')));
  for (const [format, type] of Object.entries({ text: 'text/plain', csv: 'text/csv' })) {
    const file = await exported(shop, 'k', `?format=${format}`);
    const { batch_id } = succeeded(await empty.importKeys('k', file.bytes, type));
    assert.equal((await exported(empty, 'k')).text, `${keys.join('\n')}\n`, format);
    succeeded(await empty.admin('POST', `/key-batches/${batch_id}/withdraw`));
  }
});

test('a withdrawn batch keeps its sold keys, frees the others, and refunds an order that it leaves short', async (t) => {
  const shop = await Shop.open(t);
  const keys = await shop.keyProduct('wrong', 3);
  await shop.product('right', { kind: 'keys' });
  const [paid, unpaid] = [await shop.order('ann', 'wrong'), await shop.order('bo', 'wrong')];
  await shop.pay(paid);
  const [{ batch_id }] = await shop.list('/key-batches?sku=wrong');
  await times(2, async () => succeeded(await shop.admin('POST', `/key-batches/${batch_id}/withdraw`)));
  refused(await shop.buy('cy', 'wrong'), 409, 'out_of_stock');
  assert.equal(await shop.pay(unpaid), 'refund_due');
  assert.equal(succeeded(await shop.importKeys('right', keys.join('\n'))).added, 2);
  assert.deepEqual((await shop.read(paid)).keys, [keys[0]]);
  assert.equal((await exported(shop, 'wrong', '?state=sold')).text, `${keys[0]}\n`);
  await shop.audit();
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, Shop, succeeded, times, uuid } from './support/index.mjs';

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

// How the pages are served, and that the browser tests notice what they claim to.
import assert from 'node:assert/strict';
import test from 'node:test';
import { gunzipSync } from 'node:zlib';
import { refused, Shop, send } from '../e2e/support/index.mjs';
import { assertAccessible, launch, visit } from './support/browser.mjs';

test('pages', async (t) => {
  const shop = await Shop.open(t);
  const browser = await launch(t);

  await t.test('files come under a strict policy, compressed if wanted, and only once', async () => {
    for (const path of ['/', '/assets/main.js', '/assets/main.css', '/assets/icon.svg']) {
      const { status, headers, bytes } = await send(shop.port, 'GET', path);
      assert.equal(status, 200);
      assert.match(headers['content-security-policy'], /^default-src 'none'; .*frame-ancestors 'none'/);
      assert.doesNotMatch(headers['content-security-policy'], /unsafe/);
      assert.deepEqual([headers['x-content-type-options'], headers['referrer-policy']], ['nosniff', 'no-referrer']);
      const packed = await send(shop.port, 'GET', path, { headers: { 'accept-encoding': 'br, gzip' } });
      assert.deepEqual(gunzipSync(packed.bytes), bytes);
      assert.equal((await send(shop.port, 'GET', path, { headers: { 'if-none-match': headers.etag } })).status, 304);
    }
    refused(await send(shop.port, 'GET', '/assets/..%2F..%2Fconsole%2Findex.html'), 404, 'not_found');
  });

  await t.test('the browser refuses markup from a script, and the test fails for it', async () => {
    let finish;
    const page = await visit({ after: (step) => (finish = step) }, browser, shop.port);
    await page.goto('/');
    await page.getByRole('heading', { level: 1 }).waitFor();
    await assertAccessible(page);
    await assert.rejects(page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b>')));
    await page.evaluate(() => document.body.append(document.createElement('button')));
    await assert.rejects(assertAccessible(page), /button-name/);
    await assert.rejects(finish(), /Trusted/);
  });
});

// How the pages are served, and that the browser tests notice what they claim to.
import assert from 'node:assert/strict';
import test from 'node:test';
import { gunzipSync } from 'node:zlib';
import { openGuarded } from '../e2e/support/backend.mjs';
import { basket, jwt, refused, Shop, send } from '../e2e/support/index.mjs';
import { assertAccessible, launch, originOf, visit } from './support/browser.mjs';
import { heading, merchantSite } from './support/buyer.mjs';

test('pages', async (t) => {
  const site = await merchantSite(t, (url) => `<button>Buy</button><script src="${url.slice(2)}"></script>`);
  const shop = await Shop.open(t, `[checkout]\ncors_origins = ["${site.url}"]`);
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
    await heading(page, 'This checkout is not open');
    await assertAccessible(page);
    await assert.rejects(page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b>')));
    await page.evaluate(() => document.body.append(document.createElement('button')));
    await assert.rejects(assertAccessible(page), /button-name/);
    await assert.rejects(finish(), /Trusted/);
  });

  /** The merchant's page loads the guard from the server on `port`, and submits. Its first reply is dropped. */
  async function submitAcrossOrigins(t, port, { path, gateway }) {
    const baseUrl = originOf(port);
    const page = await visit(t, browser, port, { origins: [site.url] });
    await page.goto(`${site.url}/?${baseUrl}/.orderonce/client.js`);
    return page.evaluate(
      async ({ options, path, authorization, body }) => {
        const button = document.querySelector('button');
        const { send, storage } = orderonce.browser();
        const greyed = [];
        const lossy = async (request) => {
          const reply = await send(request);
          if (request.body && greyed.push(button.disabled) === 1) throw new Error('dropped');
          return reply;
        };
        const platform = { send: lossy, storage };
        const guard = orderonce.createGuard({ ...options, platform, headers: () => ({ authorization }) });
        const { kind, reply } = await guard.intent('cart', { path, button }).submit(body);
        return [kind, reply?.replayed, ...greyed, button.disabled];
      },
      { options: { baseUrl, gateway }, path, authorization: `Bearer ${jwt({ sub: 'ann' })}`, body: basket('a') },
    );
  }

  await t.test("the service's script retries from another origin", async (t) => {
    await shop.product('a');
    assert.deepEqual(await submitAcrossOrigins(t, shop.port, {}), ['done', true, true, true, false]);
    assert.equal((await shop.orders('ann')).length, 1);
  });

  await t.test("the gateway's does, to a backend that has never heard of the guard's headers", async (t) => {
    const allowed = {
      'access-control-allow-origin': site.url,
      'access-control-allow-headers': 'authorization, content-type',
    };
    const [gateway, calls] = await openGuarded(t, (call, response) =>
      response
        .writeHead(call.method === 'POST' && call.url === '/moved' ? 303 : 200, { ...allowed, location: '/' })
        .end(),
    );
    const submit = (path) => submitAcrossOrigins(t, gateway.port, { path, gateway: true });
    assert.deepEqual(await submit('/pay'), ['done', true, true, true, false]);
    assert.equal(calls.filter(({ method }) => method === 'POST').length, 1);
    assert.equal((await submit('/moved'))[0], 'unknown', 'a redirect is not taken for success');
  });
});

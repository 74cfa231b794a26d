// The console's login as a browser holds it, and the gateway's views.
import assert from 'node:assert/strict';
import test from 'node:test';
import { openGuarded, route } from '../e2e/support/backend.mjs';
import { ADMIN_KEY, API_KEY, counting, recorder, refused, send, succeeded, times } from '../e2e/support/index.mjs';
import { assertAccessible, launch, originOf } from './support/browser.mjs';
import { Operator } from './support/console.mjs';

test("a gateway's console", async (t) => {
  let isSilent = true;
  const [gateway, calls] = await openGuarded(
    t,
    (call, response, n) => (isSilent && call.url === '/pay' ? response.destroy() : counting()(call, response, n)),
    { settings: route('POST /cart', 'key = "content"', 'observe = true') },
  );
  const stranger = await recorder(t, (_call, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(),
  );
  const origins = [stranger.url, originOf(gateway.port)];
  const operator = await Operator.logIn(t, await launch(t), gateway, { origins });
  const { page } = operator;
  const unknown = () => gateway.list('/requests?state=unknown');

  await t.test('the start says where the console and its key are, and not what the key is', () => {
    const [{ url, log_in_with }] = gateway.logged('console');
    assert.deepEqual([url, log_in_with], [`${originOf(gateway.adminPort)}/`, 'the setting secrets.admin_key']);
    assert.ok(!gateway.output.includes(ADMIN_KEY));
  });

  await t.test('a page on another port gets the cookie sent for it, and can do nothing with it', async () => {
    for (const key of ['<b>first</b>', 'second']) refused(await gateway.post(key), 504, 'outcome_unknown');
    const release = `/admin/v1/requests/${(await unknown())[0].id}/release`;
    const other = await page.context().newPage();
    await other.goto(stranger.url);
    const [forged] = await Promise.all([
      other.waitForResponse((response) => response.url().endsWith(release)),
      other.evaluate(
        (url) => void fetch(url, { method: 'POST', mode: 'no-cors', credentials: 'include' }),
        originOf(gateway.adminPort) + release,
      ),
    ]);
    assert.equal(forged.status(), 401);
    assert.deepEqual(await other.evaluate(() => [document.cookie, localStorage.length]), ['', 0]);

    await other.goto(`${originOf(gateway.port)}/home`);
    const { cookie } = calls.find(({ url }) => url === '/home').headers;
    assert.match(cookie, /^orderonce_console_/);
    refused(await send(gateway.adminPort, 'POST', release, { headers: { cookie } }), 401, 'unauthorized');
    assert.equal((await unknown()).length, 2);
    await other.close();
  });

  await t.test('unknown outcomes are settled either way', async () => {
    await operator.open('requests');
    await operator.row('<b>first</b>').waitFor();
    await assertAccessible(page);
    await operator.act('It had no effect', { Note: 'not in the backend' }, operator.row('first'));
    await operator.act('It took effect', {}, operator.row('second'));
    await operator.sees('No such requests');
    isSilent = false;
    succeeded(await gateway.post('<b>first</b>'), 201);
    refused(await gateway.post('second'), 409, 'duplicate_order');
    await operator.open('activity');
    await operator.row('Released a request').getByText('小李').waitFor();
  });

  await t.test('routes, the observe report and the figures are shown, and no view of a shop', async () => {
    await times(3, () => gateway.post(null, { sku: 'a' }, { path: '/cart' }));
    await operator.open('routes');
    await operator.row('Observing').getByText('POST /cart').waitFor();
    await operator.row('Stopped').getByText('2', { exact: true }).waitFor();
    await assertAccessible(page);
    await operator.open('overview');
    await page.locator('.totals', { hasText: /Guarded requests[1-9]/ }).waitFor();
    await operator.open('orders');
    await operator.sees('There is no such page');
  });

  await t.test('a view that cannot load says so, and recovers', async () => {
    await gateway.stop();
    await operator.open('risk');
    await operator.sees('The server did not answer');
    await gateway.start();
    await operator.button('Try again').last().click();
    await operator.sees("A request's outcome is unknown");
  });

  await t.test('a logout ends the session on the server and in every tab, and a wrong key stays out', async () => {
    const second = await page.context().newPage();
    const [request] = await Promise.all([second.waitForRequest('**/status'), second.goto('/')]);
    const { cookie, 'x-console-token': token } = await request.allHeaders();
    const replay = () =>
      send(gateway.adminPort, 'GET', '/admin/v1/status', { headers: { cookie, 'x-console-token': token } });
    succeeded(await replay());
    await operator.button('Log out').click();
    await second.getByRole('heading', { name: 'Log in to the console' }).waitFor();
    refused(await replay(), 401, 'unauthorized');
    assert.deepEqual(await page.context().cookies(), []);
    await second.close();

    await operator.enterKey(API_KEY);
    await operator.sees('that is not the admin key');
    await assertAccessible(page);
    await operator.enterKey(ADMIN_KEY);
    await page.getByRole('heading', { name: 'Risk' }).waitFor();
    assert.ok(!JSON.stringify(await page.context().storageState()).includes(ADMIN_KEY));
  });

  await t.test('a session that ends elsewhere leads back to the login', async () => {
    await gateway.sql('DELETE FROM console_sessions');
    await page.getByRole('link', { name: 'Events' }).click();
    await operator.sees('Your session has ended');
  });
});

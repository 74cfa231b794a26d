// A new route needs its lines in openapi.yaml and one successful call in a tour below.
import assert from 'node:assert/strict';
import test from 'node:test';
import { logIn, pastDay } from '../support/console.mjs';
import { DELIVERY_MS, webhook } from '../support/events.mjs';
import {
  basket,
  checkOut,
  eventually,
  jwt,
  Shop,
  send,
  startDemo,
  succeeded,
  temporaryFolder,
  times,
  watchCalls,
} from '../support/index.mjs';
import { assertConforms, OPENAPI, OPERATIONS } from '../support/openapi.mjs';

const SETTINGS = '[checkout]\nguests = true\nlogin_url = "https://shop.example"';
// They are no part of the API.
const PAGES = ['GET /', 'GET /assets/{file}'];

// They run in turn on one shop. Every call that they make is checked.
const TOURS = {
  async catalogue(shop) {
    await shop.product('a', { initial_stock: 5, max_quantity: 9, game: 'lol', on_sale: true });
    await shop.product('old');
    await shop.admin('POST', '/products/a/stock', { add: 1 }, { 'idempotency-key': 'more' });
    await shop.admin('POST', '/products/old/withdraw');
    await shop.coupon('C', {
      amount_off: 1,
      max_uses: 9,
      per_user: 2,
      min_amount: 1,
      expires_at: '2999-01-01T00:00:00Z',
    });
    await shop.coupon('OLD', { percent_off: 5 });
    await shop.admin('POST', '/coupons/OLD/withdraw');
    for (const path of ['/products/a', '/products?limit=1', '/coupons/C', '/coupons']) await shop.admin('GET', path);
  },

  async orders(shop) {
    const order = await shop.order('ann', 'a', { coupon: 'C', expected_amount: 999, metadata: { note: ['x'] } });
    await shop.step(order, 'payments', { channel: 'signed' });
    for (const path of ['', '/payments']) await shop.call('ann', 'GET', `/orders/${order.order_no}${path}`);
    for (const transaction_id of ['first', 'first', 'second']) await shop.pay(order, { transaction_id });
    await shop.pay(order, { amount: 1 });
    await shop.step(order, 'complete');
    await shop.notify('refund.failed', { refund_no: (await shop.refund(order, 1)).json.refund_no });
    await shop.read(order);
    await shop.cancel(succeeded(await checkOut(await shop.guest(), basket('a')), 201));
    await shop.call(null, 'GET', '/orders?limit=1&status=completed');
  },

  async checkout(shop) {
    for (const path of ['/checkout', '/products?limit=1', '/products/a']) await shop.call('ann', 'GET', path);
    await shop.call('ann', 'POST', '/quotes', basket('a'));
    const form = { origin: 'https://shop.example', 'content-type': 'application/x-www-form-urlencoded' };
    await shop.as(form)('POST', '/logins', `jwt=${jwt({ sub: 'ann' })}`);
    await send(shop.port, 'GET', '/.orderonce/client.js');
  },

  async fulfilment(shop) {
    await shop.product('hour', { kind: 'service', commission_bps: 1500, low_stock: 1 });
    const [booked, declined] = await times(2, (i) => shop.order(`guest-of-${i}`, 'hour', { provider_id: 'lee' }));
    const failing = await shop.order('unlucky', 'a');
    for (const order of [booked, declined, failing]) await shop.pay(order);
    await shop.read(booked);
    await shop.step(booked, 'accept', { provider_id: 'lee' });
    await shop.admin('POST', `/orders/${booked.order_no}/reassign`, { provider_id: 'max' });
    await shop.step(booked, 'complete', { provider_id: 'max' });
    await shop.step(declined, 'decline', { provider_id: 'lee' });
    await shop.step(failing, 'fail', { restock: false });
    for (const path of ['ledger', 'statement']) await shop.admin('GET', `/providers/max/${path}`);
    const { id } = (await shop.list('/cases')).find(({ kind }) => kind === 'payment_mismatch');
    await shop.admin('POST', `/cases/${id}/resolve`, { action: 'dismiss', note: 'a test' });
  },

  async refusals(shop) {
    await times(2, () => shop.buy('bo', 'a'));
    await shop.buy('cy', 'old');
    await shop.submit('cy', 'big', ' '.repeat(2 ** 20 + 1));
    await shop.submit('cy', 'ot_forged', basket('a'));
    await eventually('a script is throttled', async () =>
      (await times(50, () => shop.call('bot', 'POST', '/tokens'))).some((reply) => reply.status === 429),
    );
  },

  async blocking(shop) {
    await shop.admin('POST', '/buyers/bot/block', { note: 'a script' });
    for (const path of ['/buyers/bot', '/blocked-buyers']) await shop.admin('GET', path);
    await shop.admin('POST', '/buyers/bot/unblock');
  },

  async cardKeys(shop) {
    const [key] = await shop.keyProduct('k', 3);
    const order = await shop.order('ann', 'k');
    await shop.pay(order);
    await shop.read(order);
    await shop.admin('POST', `/orders/${order.order_no}/replace-key`, { key });
    await shop.admin('POST', '/products/k/keys?dry_run=true&column=1', `${key}\n${key}`, {
      'content-type': 'text/csv',
    });
    await shop.admin('POST', '/products/k/keys?dry_run=true', '卡号,密码\n1,2', { 'content-type': 'text/csv' });
    for (const query of ['', '?state=sold&format=csv']) await shop.admin('GET', `/products/k/keys${query}`);
    await shop.admin('POST', `/key-batches/${(await shop.list('/key-batches?sku=k'))[0].batch_id}/withdraw`);
  },

  async console(shop) {
    for (const text of ['ann', 'first']) await shop.admin('POST', '/orders/search', { text });
    for (const { order_no } of await shop.orders()) await shop.admin('GET', `/orders/${order_no}/timeline`);
    for (const path of ['/status', `/figures${pastDay()}`, '/providers']) await shop.admin('GET', path);
    await send(shop.adminPort, 'POST', '/admin/v1/logout', { headers: await logIn(shop) });
  },

  async operations(shop) {
    for (const path of ['/cases?state=open', '/interceptions', '/alerts', '/actions'])
      await eventually(`${path} has rows`, async () => (await shop.list(path)).length > 0);
    for (const path of ['/healthz', '/readyz', '/metrics']) await send(shop.adminPort, 'GET', path);
    assert.equal((await send(shop.port, 'GET', '/openapi.yaml')).text, OPENAPI);
  },

  async events(_shop, t) {
    const hook = await webhook(t, () => 500);
    const shop = await Shop.open(t, hook.settings());
    await shop.product('a');
    const { order_no } = await shop.order('ann', 'a');
    const [{ name }] = await eventually('the receiver is known', async () => {
      const receivers = await shop.list('/receivers');
      return receivers.length > 0 && receivers;
    });
    const receiver = `/receivers/${encodeURIComponent(name)}`;
    const { id } = await eventually('it fails', async () => (await shop.list(`${receiver}/retries`))[0], DELIVERY_MS);
    for (const path of [`/events?order_no=${order_no}`, `/events/${id}`]) await shop.admin('GET', path);
    await shop.admin('POST', `/events/${id}/discard`);
    await shop.admin('POST', `/events/${id}/resend`, { receiver: name });
    await shop.admin('POST', `${receiver}/resend`, { since: '2020-01-01T00:00:00Z' });
    shop.configure({ tables: '' });
    await shop.crashAndRestart();
    await shop.admin('POST', `${receiver}/forget`);
  },

  async demo(_shop, t) {
    const { ann } = await startDemo(t, temporaryFolder(t));
    const { order_no } = (await checkOut(ann, basket('gift-card'))).json;
    await ann('POST', `/demo/cashier/${order_no}`);
    await ann('GET', `/demo/orders/${order_no}/interceptions`);
  },
};

test('every operation is reached, and its requests and replies conform', async (t) => {
  const shop = await Shop.open(t, SETTINGS);
  const unreached = new Set(OPERATIONS.map(({ name }) => name));
  watchCalls(t, (request, reply) => {
    const { name } = assertConforms(request, reply);
    if (reply.status < 400) unreached.delete(name);
  });
  for (const tour of Object.values(TOURS)) await tour(shop, t);
  assert.deepEqual([...unreached], []);
});

test('an operation asks for credentials exactly when it says so, and its refusal conforms', async (t) => {
  const shop = await Shop.open(t, '[limits]\naddress_rate = 0');
  watchCalls(t, assertConforms);
  for (const { name, security } of OPERATIONS.filter(({ name }) => !name.includes('/demo/'))) {
    const { status } = await send(shop.adminPort, ...name.replace(/\{\w+\}/g, 'x').split(' '));
    assert.equal(status === 401, security?.length !== 0, `${name} gave ${status}`);
  }
});

test('every route that the server has is described', async (t) => {
  const shop = await Shop.open(t, SETTINGS);
  const { text } = await send(shop.adminPort, 'GET', '/metrics');
  const served = [...text.matchAll(/^orderonce_request_seconds_count\{route="(.+)"\}/gm)].map(([, route]) => route);
  assert.ok(served.includes('POST /v1/orders'));
  assert.deepEqual(served.filter((route) => !OPERATIONS.some(({ name }) => name === route)).sort(), PAGES);
});

test('the check notices a missing, mistyped or undescribed member', () => {
  const check = (body) =>
    assertConforms(
      { method: 'GET', path: '/v1/orders' },
      { status: 200, headers: { 'content-type': 'application/json' }, text: JSON.stringify(body) },
    );
  check({ data: [], next_cursor: null });
  assert.throws(() => check({ data: [{}], next_cursor: null }), /order_no/);
  assert.throws(() => check({ data: [], next_cursor: 1 }), /next_cursor/);
  assert.throws(() => check({ data: [], next_cursor: null, total: 0 }), /total/);
});

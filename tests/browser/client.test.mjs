// The client guard, installed from its package, against the real order service and gateway.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import test from 'node:test';
import { runInNewContext } from 'node:vm';
import { openGuarded, requestsIn, route } from '../e2e/support/backend.mjs';
import { basket, eventually, jwt, Shop, succeeded, times, uuid } from '../e2e/support/index.mjs';
import { originOf } from './support/browser.mjs';
import { inProject, installClient, run } from './support/package.mjs';
import { answerWith, dropReply, loseOutcome, outage, Wx } from './support/wx.mjs';

const USE = `import { createGuard, type Outcome } from 'orderonce-client';
export const order: Promise<Outcome<{ order_no: string }>> = createGuard().intent<{ order_no: string }>('a').submit({});
// @ts-expect-error
createGuard({ timeoutMs: 'long' });`;

const attempts = (wx) => wx.writes.map(({ attempt }) => attempt).join();

// Each gets `open`, which starts the app afresh on one phone and gives its intent; the `wx`; and the buyer's `orders`.
const WITH_THE_SERVICE = {
  async 'twenty taps send one request, and the button is grey meanwhile'({ open, wx, orders }) {
    const [button, shown] = [{ disabled: false }, []];
    const intent = open({}, { button, onBusy: (isBusy) => shown.push([isBusy, button.disabled]) });
    await eventually('a token is fetched before any tap', () => wx.items.size === 1);
    const outcomes = await times(20, () => intent.submit(basket('a')));
    assert.ok(outcomes.every(({ kind, isRepeat }) => kind === 'done' && !isRepeat));
    assert.deepEqual([attempts(wx), shown.join(), await orders()], ['1', 'true,true,false,false', 1]);
  },

  async 'retries keep the key, are marked, and wait as asked'({ open, wx, orders }) {
    wx.faults = [dropReply, answerWith(429, { 'retry-after': '1' })];
    const { kind, reply } = await open().submit(basket('a'));
    assert.deepEqual(
      [kind, reply.replayed, attempts(wx), wx.keys.length, await orders()],
      ['done', true, '1,2,3', 1, 1],
    );
    assert.ok(wx.writes[2].time - wx.writes[1].time >= 1000);
  },

  async 'a request that hangs frees the button, and keeps its key'({ open, wx }) {
    const button = { disabled: false };
    open();
    await eventually('a token is fetched', () => wx.items.size === 1);
    wx.faults = [() => new Promise(() => {})];
    assert.equal((await open({ timeoutMs: 100 }, { button }).submit(basket('a'))).kind, 'unknown');
    assert.deepEqual([button.disabled, (await open().submit(basket('a'))).kind, wx.keys.length], [false, 'done', 1]);
  },

  async 'after a restart it learns what became of an open submit'({ open, wx, orders }) {
    wx.faults = [loseOutcome];
    assert.equal((await open().submit(basket('a'))).kind, 'unknown');
    open().finish();
    const { kind, reply } = await open().resume();
    assert.deepEqual([kind, reply.replayed, attempts(wx), await orders()], ['done', true, '1,2', 1]);
    assert.equal(await open().resume(), undefined);
    assert.equal((await open().submit(basket('a'))).isRepeat, true);
  },

  async 'other content under an open key finds the first order, and only the buyer may add one'({ open, wx, orders }) {
    wx.faults = [loseOutcome];
    const intent = open();
    await intent.submit(basket('a'));
    const { kind, orderNo } = await intent.submit(basket('a', 2));
    assert.deepEqual([kind, await orders()], ['duplicate', 1]);
    wx.faults = [loseOutcome];
    const another = () => intent.submitAnother(basket('a', 2, { repeat_of: orderNo }));
    assert.deepEqual([(await another()).kind, (await another()).kind], ['unknown', 'done']);
    assert.deepEqual([wx.keys.length, await orders()], [2, 2]);
  },

  async 'a refusal keeps the key, and a lapsed login after a lost reply is no refusal'({ open, wx, orders }) {
    const intent = open();
    const { kind, problem } = await intent.submit(basket('nothing'));
    assert.deepEqual([kind, problem.code], ['refused', 'unknown_product']);
    wx.faults = [dropReply, answerWith(401), answerWith(404)];
    const kinds = [];
    for (let i = 0; i < 3; i++) kinds.push((await intent.submit(basket('a'))).kind);
    assert.deepEqual([kinds, wx.keys.length, await orders()], [['unknown', 'unknown', 'done'], 1, 1]);
  },

  async "another buyer's unused token is replaced"({ open, wx, orders }) {
    open({ headers: () => ({ Authorization: `Bearer ${jwt({ sub: 'earlier' })}` }) });
    await eventually('a token is fetched', () => wx.items.size === 1);
    assert.deepEqual([(await open().submit(basket('a'))).kind, wx.keys.length, await orders()], ['done', 2, 1]);
  },

  async 'with a full storage, the key lasts as long as the app'({ open, wx, orders }) {
    wx.setStorageSync = () => assert.fail('full');
    wx.faults = [loseOutcome];
    const intent = open();
    await intent.submit(basket('a'));
    assert.deepEqual([(await intent.submit(basket('a'))).kind, wx.keys.length, await orders()], ['done', 1, 1]);
  },

  async 'old and damaged entries are removed, and others are left'({ open, wx }) {
    wx.items
      .set('cart', 'mine')
      .set('orderonce:intent:damaged', '{')
      .set('orderonce:intent:old', '{"entry":{},"until":1}');
    await open().submit(basket('a'));
    assert.deepEqual([wx.items.size, wx.items.get('cart')], [2, 'mine']);
  },
};

// The backend answers with the `status` and `code` in the body, or hangs up. `orders` counts the buyer's calls of it.
const WITH_THE_GATEWAY = {
  async 'a lost reply and a restart reach the backend once'({ open, wx, orders }) {
    wx.faults = [dropReply, outage];
    assert.equal((await open().submit({})).kind, 'unknown');
    const { kind, reply } = await open().resume();
    assert.deepEqual([kind, reply.replayed, await orders()], ['done', true, 1]);
    const intent = open();
    intent.finish();
    assert.deepEqual([(await intent.submit({})).reply.replayed, await orders()], [false, 2]);
  },

  async "the backend's refusal is kept under its key, so the mended form takes a new one"({ open, wx }) {
    const intent = open({}, { isRefusal: ({ data }) => data.code === 40001 });
    const kinds = [];
    for (const body of [{ status: 400 }, { code: 40001 }, { status: 401 }, {}])
      kinds.push((await intent.submit(body)).kind);
    assert.deepEqual([kinds, wx.keys.length], [['refused', 'refused', 'refused', 'done'], 3]);
  },

  async "the backend's 500 may have made an order, so its key stays until the buyer wants another"({
    open,
    wx,
    orders,
  }) {
    const intent = open();
    assert.equal((await intent.submit({ status: 500 })).kind, 'duplicate');
    assert.equal((await intent.submit({ status: 500 })).kind, 'duplicate');
    assert.deepEqual([wx.keys.length, await orders()], [1, 1]);
    assert.deepEqual([(await intent.submitAnother({})).kind, await orders()], ['done', 2]);
  },

  async 'an unknown outcome waits for the operator'({ open, wx, orders, server }) {
    const intent = open();
    const { kind, problem } = await intent.submit({ hangsUp: true });
    assert.deepEqual([kind, problem.code, attempts(wx)], ['unknown', 'outcome_unknown', '1']);
    const [{ id }] = await requestsIn(server, 'unknown');
    succeeded(await server.admin('POST', `/requests/${id}/close`));
    assert.deepEqual([(await intent.resume()).kind, await orders()], ['duplicate', 1]);
    assert.equal((await intent.submitAnother({})).kind, 'done');
  },

  async 'a new login cannot learn what the old one did, so the buyer is asked'({ open, wx }) {
    wx.faults = [loseOutcome];
    await open().submit({});
    const intent = open({ headers: () => ({ Authorization: 'refreshed' }) });
    assert.deepEqual([(await intent.submit({})).kind, wx.keys.length], ['duplicate', 1]);
  },
};

test('the client guard', { concurrency: true }, async (t) => {
  const folder = await installClient(t);
  // Like a mini program, this has no fetch, URL, AbortController or window.
  const module = {};
  const entry = createRequire(join(folder, 'app.js')).resolve('orderonce-client');
  runInNewContext(readFileSync(entry, 'utf8'), { module, setTimeout, clearTimeout });
  const { createGuard, miniProgram } = module.exports;

  function phone(server, { path, ordersBy }) {
    const [user, wx] = [uuid(), new Wx()];
    const credential = `Bearer ${jwt({ sub: user })}`;
    const usual = { baseUrl: `${originOf(server.port)}/`, gateway: Boolean(path), platform: miniProgram(wx) };
    const open = (options, intentOptions) =>
      createGuard({ ...usual, headers: async () => ({ Authorization: credential }), ...options }).intent('cart', {
        path,
        ...intentOptions,
      });
    return { open, wx, server, orders: () => ordersBy(user, credential) };
  }
  async function service(settings) {
    const shop = await Shop.open(t, settings);
    await shop.product('a');
    return () => phone(shop, { ordersBy: async (user) => (await shop.orders(user)).length });
  }
  const [atService, atHastyService] = [await service(''), await service('[orders]\ntoken_ttl = "2s"')];
  const answer = (call, response) => {
    const { status = 201, code, hangsUp } = JSON.parse(call.body);
    return hangsUp ? response.destroy() : response.writeHead(status).end(JSON.stringify({ code }));
  };
  const [gateway, calls] = await openGuarded(t, answer, { settings: route('POST /pay', 'key = "token"') });
  const ordersBy = (_user, credential) => calls.filter(({ headers }) => headers.authorization === credential).length;

  await Promise.all([
    ...Object.entries(WITH_THE_SERVICE).map(([name, act]) => t.test(`service: ${name}`, () => act(atService()))),
    ...Object.entries(WITH_THE_GATEWAY).map(([name, act]) =>
      t.test(`gateway: ${name}`, () => act(phone(gateway, { path: '/pay', ordersBy }))),
    ),

    t.test('an expired token is replaced only if it made no order', async () => {
      const [made, unmade] = [atHastyService(), atHastyService()];
      unmade.wx.faults = [outage];
      await unmade.open().submit(basket('a'));
      await eventually('an order is made in time', async () => {
        made.wx.faults = [loseOutcome];
        await made.open().submit(basket('a'));
        return (await made.orders()) === 1;
      });
      const [expiry, keys] = [Date.now() + 2000, made.wx.keys.length];
      await eventually('both tokens have expired', () => Date.now() > expiry);
      assert.equal((await made.open().submit(basket('a'))).reply.replayed, true);
      assert.deepEqual([made.wx.keys.length, await made.orders()], [keys, 1]);
      assert.equal((await unmade.open().submit(basket('a'))).kind, 'done');
      assert.deepEqual([unmade.wx.keys.length, await unmade.orders()], [2, 1]);
    }),

    t.test('the package has no dependencies, loads as a module, and has types', async () => {
      const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json')));
      assert.deepEqual(Object.keys(packages), ['', 'node_modules/orderonce-client']);
      const script = "console.log(Object.keys(await import('orderonce-client')).join())";
      assert.equal(
        await run(folder, process.execPath, '--input-type=module', '-e', script),
        'browser,createGuard,miniProgram',
      );
      const files = ['use.mts', 'use.cts'];
      for (const file of files) writeFileSync(join(folder, file), USE);
      const options = ['--noEmit', '--strict', '--module', 'node16', '--lib', 'es2017'];
      await run(folder, inProject('node_modules/.bin/tsc'), ...options, ...files);
    }),
  ]);
});

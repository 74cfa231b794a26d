import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  about,
  allSent,
  DELIVERY_MS,
  listEvents,
  receiverWhere,
  selling,
  webhook,
  webhookSettings,
} from './support/events.mjs';
import { distinct, eventually, freePort, refused, Shop, succeeded, times } from './support/index.mjs';

// Without Redis: on a busy machine it answers late, and the alert about that would be one event more.
const open = (t, tables) => Shop.open(t, tables, { redis: null });

// These mostly wait for retries and leases, so they wait together.
describe('webhooks', { concurrency: 4 }, () => {
  test('events are signed, keep their id, and outlast a failing receiver and a crash', async (t) => {
    const hook = await webhook(t, () => 500);
    const shop = await open(t, hook.settings());
    const [key] = await shop.keyProduct('k', 1);
    const order = await shop.order('ann', 'k');
    await times(5, () => shop.pay(order));
    await eventually('a first attempt', () => hook.tried.some(about(order, 'order.paid')), DELIVERY_MS);
    await shop.crashAndRestart();
    hook.answer = () => 204;
    const paid = await hook.takes('order.paid arrives', about(order, 'order.paid'));
    for (const attempt of hook.tried.filter(about(order, 'order.paid'))) assert.deepEqual(attempt, paid);
    assert.deepEqual(Object.keys(paid), ['id', 'type', 'timestamp', 'data']);
    assert.ok(Math.abs(Date.parse(paid.timestamp) - Date.parse(order.created_at)) < 60_000);
    for (const { body } of hook.calls) assert.ok(!body.includes(key));
  });

  test("notices are acknowledged and deliver once while the merchant's webhook is down", async (t) => {
    const port = await freePort();
    const shop = await open(t, webhookSettings(`http://127.0.0.1:${port}/hook`));
    await shop.keyProduct('k', 5);
    const order = await shop.order('ann', 'k');
    assert.equal(await shop.pay(order), 'applied');
    const down = await receiverWhere(shop, 'the outage is shown', ({ status }) => status === 'failing');
    assert.deepEqual([down.unsent, down.retrying, down.last_sent_at], [3, 0, null]);
    assert.match(down.last_error, /refused/i);
    assert.deepEqual(await times(10, () => shop.pay(order)), Array(10).fill('duplicate'));
    assert.deepEqual([(await shop.read(order)).keys.length, await shop.stock('k')], [1, 4]);

    // Killed before any send.
    await shop.crashAndRestart();
    const hook = await webhook(t, undefined, port);
    await allSent(shop);
    assert.deepEqual(hook.taken.map(({ type }) => type).sort(), ['order.completed', 'order.created', 'order.paid']);
    await receiverWhere(shop, 'the recovery is shown', ({ status }) => status === 'ok');
    await shop.audit();
  });

  test('a kill after a send repeats that event under its id, and a clean stop repeats nothing', async (t) => {
    const hook = await webhook(t, () => null);
    const shop = await selling(open(t, hook.settings()));
    const order = await shop.sell();
    await eventually('the event is sent', () => hook.tried.length, DELIVERY_MS);
    await shop.stop('SIGKILL');
    hook.answer = () => 204;
    await shop.start();
    assert.deepEqual(await hook.takes('it is sent again', about(order)), hook.tried[0]);
    for (const { status } of await shop.stop()) assert.equal(status, 0);
    await shop.start();
    await hook.takesAll([await shop.sell()]);
    assert.equal(hook.taken.filter(about(order)).length, 1);
  });

  test('a hanging receiver holds up neither orders nor another receiver', async (t) => {
    const [hanging, healthy] = [await webhook(t, () => null), await webhook(t)];
    const shop = await selling(open(t, hanging.settings('timeout = "1h"') + healthy.settings('name = "good"')));
    await healthy.takesAll(await times(300, shop.sell));
    await receiverWhere(shop, 'one is up to date', ({ name, unsent }) => name === 'good' && unsent === 0);
    await receiverWhere(shop, 'the other is owed them all', ({ unsent }) => unsent === 300);
    assert.equal(distinct(healthy.taken.map(({ id }) => id)), 300);
    assert.equal(distinct((await listEvents(shop, 'limit=70')).map(({ id }) => id)), 300);
    assert.ok(distinct(hanging.tried.map(({ id }) => id)) <= 16);
    assert.ok((await shop.metric('orderonce_events_sent_total', { receiver: 'good' })) >= 300);
    await eventually('the gauge shows it', async () => (await shop.on(0).metric('orderonce_events_unsent')) === 300);
  });

  test('events that are refused or hang do not hold up the rest, and are retried until discarded', async (t) => {
    const answers = { refused: 400, hangs: null };
    const hook = await webhook(t, ({ data }) => (data.user_id in answers ? answers[data.user_id] : 204));
    const shop = await selling(open(t, hook.settings('name = "erp"\ntimeout = "3s"')));
    const [bad, slow] = [await shop.order('refused', 'a'), await shop.order('hangs', 'a')];
    await hook.takesAll(await times(40, shop.sell));
    await receiverWhere(shop, 'only those two are left', ({ unsent, retrying }) => unsent === 2 && retrying === 2);
    await eventually('a retry', () => hook.tried.filter(about(bad)).length > 1);
    const [first, second] = succeeded(await shop.admin('GET', '/receivers/erp/retries')).data.sort((a, b) =>
      b.data.user_id.localeCompare(a.data.user_id),
    );
    assert.deepEqual([first.data.order_no, first.status, first.last_error], [bad.order_no, 'retrying', 'HTTP 400']);

    assert.deepEqual(succeeded(await shop.admin('POST', `/events/${first.id}/discard`)).receivers, ['erp']);
    delete answers.hangs;
    succeeded(await shop.admin('POST', `/events/${second.id}/resend`));
    await hook.takesAll([slow]);
    await allSent(shop);
    assert.equal(succeeded(await shop.admin('GET', `/events/${first.id}`)).deliveries[0].status, 'discarded');
  });

  test('an event that commits after later ones is still sent, also when its row id was used before', async (t) => {
    const hook = await webhook(t);
    const shop = await selling(open(t, hook.settings()));
    await hook.takesAll([await shop.sell()]);
    // As from a node whose commit was slow, or whose clock is behind.
    for (const order_no of ['late', 'twin']) {
      await shop.sql(`INSERT INTO events (id, type, data) VALUES (4096, 'order.paid', '{"order_no":"${order_no}"}')`);
      const { id } = await hook.takes('the late event arrives', about({ order_no }));
      assert.equal(succeeded(await shop.admin('GET', `/events/${id}`)).data.order_no, order_no);
    }
    assert.equal(distinct(hook.taken.map(({ id }) => id)), 3);
  });

  test('an operator lists events, by order too, and sends one or all of them again', async (t) => {
    const [all, paidOnly] = [await webhook(t), await webhook(t)];
    const settings = all.settings('name = "all"') + paidOnly.settings('name = "paid"\ntypes = ["order.paid"]');
    const shop = await selling(open(t, settings));
    const [order] = await times(20, shop.sell);
    await shop.pay(order);
    await allSent(shop);
    const listed = await listEvents(shop, 'limit=3');
    assert.deepEqual(listed.map(({ id }) => id).sort(), all.taken.map(({ id }) => id).sort());
    assert.equal(listed.length, 21);
    const [paid, created, ...others] = await listEvents(shop, `order_no=${order.order_no}&limit=1`);
    const sentTo = (...names) => names.map((receiver) => ({ receiver, status: 'sent' }));
    assert.deepEqual(paid, { ...paidOnly.taken[0], deliveries: sentTo('all', 'paid') });
    assert.deepEqual([created.type, created.deliveries, others], ['order.created', sentTo('all'), []]);
    assert.deepEqual(await listEvents(shop, 'order_no=none'), []);

    const resend = () =>
      shop.admin('POST', `/events/${paid.id}/resend`, { receiver: 'paid' }, { 'idempotency-key': 'k' });
    succeeded(await resend());
    await allSent(shop);
    assert.ok((await resend()).replayed);
    succeeded(await shop.admin('POST', '/receivers/all/resend', { since: '2000-01-01T00:00:00Z' }));
    await allSent(shop);
    assert.deepEqual([paidOnly.taken.map(({ id }) => id), all.taken.length], [[paid.id, paid.id], 42]);

    refused(await shop.admin('POST', `/events/${order.order_no}/resend`), 404, 'not_found');
    refused(await shop.admin('POST', `/events/${paid.id}/resend`, { receiver: 'nobody' }), 404, 'not_found');
    refused(await shop.admin('POST', `/events/${paid.id}/discard`), 409, 'wrong_state');
    refused(await shop.admin('POST', '/receivers/all/resend', {}), 400, 'invalid_request');
    refused(await shop.admin('POST', '/receivers/all/forget'), 409, 'wrong_state');
  });

  test('retention removes what is sent or owed to nobody, and never what is unsent', async (t) => {
    const retention = '[retention]\nevents = "1s"\n';
    const shop = await selling(open(t, retention));
    const isEmpty = (why) => eventually(why, async () => (await listEvents(shop)).length === 0, DELIVERY_MS);
    await times(3, shop.sell);
    await isEmpty('events go when there is no receiver');

    const port = await freePort();
    const refusing = await webhook(t, () => 500);
    await shop.stop();
    shop.configure({ tables: retention + refusing.settings() + webhookSettings(`http://127.0.0.1:${port}/`) });
    await shop.start();
    const order = await shop.sell();
    // The third attempt comes after several rounds of retention.
    await eventually('three attempts', () => refusing.tried.length >= 3, DELIVERY_MS);
    await (await webhook(t, undefined, port)).takesAll([order]);
    await isEmpty('the sent event goes');
    refusing.answer = () => 204;
    succeeded(await shop.admin('POST', `/events/${refusing.tried[0].id}/resend`));
    await refusing.takesAll([order]);
  });
});

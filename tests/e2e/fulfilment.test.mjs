import assert from 'node:assert/strict';
import test from 'node:test';
import {
  basket,
  count,
  distinct,
  eventually,
  jwt,
  refused,
  Shop,
  send,
  succeeded,
  times,
  uuid,
} from './support/index.mjs';

const DUO = { kind: 'service', price: 1999, commission_bps: 1500 };
const by = (provider_id) => ({ provider_id });
const ledger = async (shop, provider, query = '') =>
  succeeded(await shop.admin('GET', `/providers/${encodeURIComponent(provider)}/ledger${query}`));
const reassign = (shop, order, provider) => shop.admin('POST', `/orders/${order.order_no}/reassign`, by(provider));
const replaceKey = (shop, order, key, headers) =>
  shop.admin('POST', `/orders/${order.order_no}/replace-key`, { key }, headers);
const refundsOf = async (shop, order) => (await shop.read(order)).refunds.map((refund) => refund.amount);

async function paid(shop, user, sku, extra) {
  const order = await shop.order(user, sku, extra);
  assert.equal(await shop.pay(order), 'applied');
  return order;
}

async function refundAndConfirm(shop, order, amount) {
  const { refund_no } = succeeded(await shop.refund(order, amount), 201);
  await times(3, () => shop.notify('refund.succeeded', { refund_no }));
}

test('goods', async (t) => {
  const shop = await Shop.open(t, '[orders]\nrepeat_window = "1h"');

  await t.test('are completed once, and then cannot fail', async () => {
    await shop.product('cup');
    const order = await shop.order('ann', 'cup');
    for (const step of ['complete', 'fail']) refused(await shop.step(order, step), 409, 'wrong_state');
    await shop.pay(order);
    refused(await shop.step(order, 'accept', by('p')), 409, 'wrong_state');
    assert.equal(
      distinct((await times(5, () => shop.step(order, 'complete'))).map((r) => succeeded(r).completed_at)),
      1,
    );
    refused(await shop.step(order, 'fail'), 409, 'wrong_state');
  });

  await t.test('a failure refunds what is left once, and frees the unit and the buyer', async () => {
    await shop.product('top-up', { initial_stock: 1 });
    const order = await paid(shop, 'ann', 'top-up');
    await refundAndConfirm(shop, order, 300);
    refused(await shop.buy('ann', 'top-up'), 409, 'duplicate_order');
    assert.equal(count(await times(10, () => shop.step(order, 'fail')), 200), 10);
    assert.deepEqual([await refundsOf(shop, order), await shop.stock('top-up')], [[300, 700], 1]);
    await shop.order('ann', 'top-up');

    const { refund_no } = (await shop.read(order)).refunds[1];
    await shop.notify('refund.failed', { refund_no });
    refused(await shop.step(order, 'complete'), 409, 'wrong_state');
    await shop.notify('refund.succeeded', { refund_no });
    const { status, failure } = await shop.read(order);
    assert.deepEqual([status, failure], ['refunded', 'reported']);
  });

  await t.test('a free order that fails gives its coupon back, and its unit can be written off', async () => {
    await shop.product('gift', { initial_stock: 2 });
    succeeded(await shop.admin('PUT', '/coupons/FREE', { percent_off: 100 }));
    const order = await shop.order('ann', 'gift', { coupon: 'FREE' });
    assert.equal(succeeded(await shop.step(order, 'fail', { restock: false })).status, 'refunded');
    assert.deepEqual([await refundsOf(shop, order), await shop.stock('gift')], [[], 1]);
    assert.equal((await shop.order('ann', 'gift', { coupon: 'FREE' })).amount, 0);
  });

  await t.test('completion and failure race to one outcome', async () => {
    await times(10, async (i) => {
      const order = await paid(shop, `racer${i}`, 'cup');
      const [completed, failed] = await Promise.all([shop.step(order, 'complete'), shop.step(order, 'fail')]);
      assert.deepEqual([completed.status, failed.status].sort(), [200, 409]);
      assert.deepEqual(await refundsOf(shop, order), failed.status === 200 ? [1000] : []);
    });
  });

  await t.test('a buyer can take none of these steps', async () => {
    const { order_no } = await paid(shop, 'bob', 'cup');
    const headers = { authorization: `Bearer ${jwt({ sub: 'bob' })}` };
    for (const step of ['accept', 'decline', 'complete', 'fail']) {
      refused(await send(shop.port, 'POST', `/v1/orders/${order_no}/${step}`, { headers }), 403, 'forbidden');
    }
  });
  await shop.audit();
});

test('bookings', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('duo', DUO);

  await t.test('one provider wins a booking, is settled once, and gives back on refund', async () => {
    const order = await shop.order('ann', 'duo');
    refused(await shop.step(order, 'accept', by('p0')), 409, 'wrong_state');
    await shop.pay(order);
    refused(await shop.step(order, 'complete'), 409, 'wrong_state');
    assert.equal(count(await times(20, (i) => shop.step(order, 'accept', by(`p${i}`))), 200), 1);
    const { provider_id } = await shop.read(order);
    succeeded(await shop.step(order, 'accept', by(provider_id)));
    const balance = async () => (await ledger(shop, provider_id)).balance;
    assert.equal(count(await times(10, () => shop.step(order, 'complete')), 200), 10);
    assert.equal(await balance(), 1700);
    const refunds = await times(10, () => shop.refund(order, 1999, 'refund-1'));
    assert.equal(distinct(refunds.map((r) => succeeded(r, 201).refund_no)), 1);
    refused(await shop.refund(order, 1), 409, 'wrong_state');
    await times(3, () => shop.notify('refund.succeeded', { refund_no: refunds[0].json.refund_no }));
    assert.deepEqual([await balance(), (await shop.read(order)).status], [0, 'refunded']);
    assert.equal(succeeded(await shop.step(order, 'complete')).status, 'refunded');
  });

  await t.test("only the named provider may accept, and that one's decline refunds the buyer", async () => {
    const order = await paid(shop, 'bob', 'duo', by('star'));
    refused(await shop.step(order, 'accept', by('other')), 409, 'wrong_state');
    assert.equal(succeeded(await shop.step(order, 'decline', by('other'))).failure, undefined);
    assert.equal(count(await times(5, () => shop.step(order, 'decline', by('star'))), 200), 5);
    assert.deepEqual([(await shop.read(order)).failure, await refundsOf(shop, order)], ['declined', [1999]]);
    refused(await shop.step(order, 'accept', by('star')), 409, 'wrong_state');
    refused(await reassign(shop, order, 'other'), 409, 'wrong_state');
    const again = await paid(shop, 'bob', 'duo', by('star'));
    assert.equal(succeeded(await shop.step(again, 'accept', by('star'))).status, 'accepted');
  });

  await t.test('a winner who declines leaves the booking to the others, with its first deadline', async () => {
    const order = await paid(shop, 'cat', 'duo');
    const { accept_by, paid_at } = await shop.read(order);
    assert.equal(Date.parse(accept_by) - Date.parse(paid_at), 30 * 60_000);
    succeeded(await shop.step(order, 'accept', by('first')));
    const reopened = succeeded(await shop.step(order, 'decline', by('first')));
    assert.deepEqual([reopened.status, reopened.provider_id, reopened.accept_by], ['paid', null, accept_by]);
    refused(await shop.step(order, 'accept', by('first')), 409, 'wrong_state');
    succeeded(await shop.step(order, 'accept', by('second')));
    assert.equal(succeeded(await shop.step(order, 'decline', by('first'))).provider_id, 'second');
  });

  await t.test('a provider whom an operator removed comes back only by a reassignment', async () => {
    const order = await paid(shop, 'cid', 'duo');
    succeeded(await shop.step(order, 'accept', by('aa')));
    for (const provider of ['bb', 'cc']) succeeded(await reassign(shop, order, provider));
    succeeded(await shop.step(order, 'decline', by('cc')));
    for (const provider of ['aa', 'bb', 'cc'])
      refused(await shop.step(order, 'accept', by(provider)), 409, 'wrong_state');
    succeeded(await shop.step(order, 'accept', by('a')));
    succeeded(await reassign(shop, order, 'aa'));
    assert.equal(succeeded(await shop.step(order, 'accept', by('aa'))).provider_id, 'aa');

    const { data } = await eventually('the decline has an event', async () =>
      (await shop.list(`/events?order_no=${order.order_no}`)).find((event) => event.type === 'order.declined'),
    );
    assert.deepEqual([data.status, data.provider_id], ['paid', 'cc']);
  });

  await t.test('after a reassignment only the new provider completes, and earns', async () => {
    const order = await paid(shop, 'dan', 'duo', by('old'));
    succeeded(await shop.step(order, 'accept', by('old')));
    assert.equal(count(await times(3, () => reassign(shop, order, 'new')), 200), 3);
    for (const body of [by('old'), undefined]) refused(await shop.step(order, 'complete', body), 409, 'wrong_state');
    succeeded(await shop.step(order, 'complete', by('new')));
    refused(await shop.step(order, 'complete', by('old')), 409, 'wrong_state');
    refused(await reassign(shop, order, 'old'), 409, 'wrong_state');
    assert.deepEqual([(await ledger(shop, 'old')).balance, (await ledger(shop, 'new')).balance], [0, 1700]);
  });

  await t.test('a booking that is being refunded in full cannot be accepted', async () => {
    const order = await paid(shop, 'eve', 'duo');
    succeeded(await shop.refund(order, 1999), 201);
    refused(await shop.step(order, 'accept', by('late')), 409, 'wrong_state');
  });

  await t.test('each refund is posted at the rate of the order, and the statement shows it', async () => {
    const provider = '=大神,"1"';
    const order = await paid(shop, 'fay', 'duo');
    await shop.product('duo', { ...DUO, commission_bps: 9000 });
    assert.equal(succeeded(await reassign(shop, order, provider)).status, 'accepted');
    await refundAndConfirm(shop, order, 999);
    succeeded(await shop.step(order, 'complete'));
    await eventually(
      'the clock moves on',
      async () => Date.now() > Date.parse((await ledger(shop, provider)).data[0].created_at),
    );
    for (const amount of [1, 3]) await refundAndConfirm(shop, order, amount);

    const { balance, data, next_cursor } = await ledger(shop, provider, '?limit=2');
    const [settled] = (await ledger(shop, provider, `?cursor=${next_cursor}`)).data;
    const splits = [settled, ...data.reverse()].map((entry) => [
      entry.kind,
      entry.net,
      entry.commission,
      entry.earning,
    ]);
    assert.deepEqual(splits, [
      ['settlement', 1000, 150, 850],
      ['refund', -1, -1, 0],
      ['refund', -3, 0, -3],
    ]);
    assert.equal(balance, 847);

    const statement = (query) => shop.admin('GET', `/providers/${encodeURIComponent(provider)}/statement${query}`);
    const head = '\ufeffcreated_at,provider_id,order_no,kind,net,commission,earning,balance\r\n';
    const line = (entry, rest) => `${entry.created_at},"\t=大神,""1""","\t${order.order_no}",${rest}\r\n`;
    const first = line(settled, 'settlement,1000,150,850,850');
    const later = line(data[0], 'refund,-1,-1,0,850') + line(data[1], 'refund,-3,0,-3,847');
    assert.equal((await statement('')).text, head + first + later);
    assert.equal((await statement(`?from=${data[0].created_at}&to=9999-01-01T00:00:00%2B08:00`)).text, head + later);
    assert.equal((await statement(`?to=${data[0].created_at}`)).text, head + first);
    for (const query of ['?from=yesterday', `?form=${settled.created_at}`])
      refused(await statement(query), 400, 'invalid_request');
  });
  await shop.audit();
});

test('a booking that nobody accepts in time is refunded once, across a crash', async (t) => {
  const shop = await Shop.open(t, '[orders]\naccept_within = "300ms"');
  await shop.product('duo', { ...DUO, initial_stock: 20 });
  await shop.product('trial', { ...DUO, price: 0 });
  const orders = await times(10, (i) => paid(shop, `u${i}`, 'duo'));
  const accepts = await Promise.all(orders.slice(0, 5).map((order) => shop.step(order, 'accept', by('p'))));
  const free = await shop.order('ann', 'trial');
  await shop.crashAndRestart();
  await eventually('the last one lapses', async () => (await shop.read(free)).status === 'refunded', 30_000);
  for (const [i, order] of orders.entries()) {
    const expected = accepts[i]?.status === 200 ? [undefined, []] : ['not_accepted', [1999]];
    assert.deepEqual([(await shop.read(order)).failure, await refundsOf(shop, order)], expected);
  }
  refused(await shop.step(orders[9], 'accept', by('p')), 409, 'wrong_state');
  assert.equal(await shop.stock('duo'), 20 - count(accepts, 200));
  await shop.order('u9', 'duo');
  await shop.audit();
});

test('a dead card key is replaced once, from the free keys, and is shown nowhere', async (t) => {
  const shop = await Shop.open(t);
  const keys = await shop.keyProduct('k', 5);
  const order = succeeded(await shop.submit('ann', uuid(), basket('k', 2)), 201);
  await shop.pay(order);
  const waiting = await shop.order('bob', 'k');

  const replies = await times(10, () => replaceKey(shop, order, ` ${keys[0]}\n`, { 'idempotency-key': uuid() }));
  assert.equal(distinct(replies.map((reply) => succeeded(reply).replaced_at)), 1);
  assert.deepEqual([(await shop.read(order)).keys, await shop.stock('k')], [[keys[1], keys[2]], 1]);
  succeeded(await replaceKey(shop, order, keys[2]));
  refused(await replaceKey(shop, order, keys[1]), 409, 'out_of_stock');
  await shop.pay(waiting);
  assert.deepEqual([(await shop.read(order)).keys, (await shop.read(waiting)).keys], [[keys[1], keys[3]], [keys[4]]]);

  for (const key of [keys[4], 'CARD-unknown']) refused(await replaceKey(shop, order, key), 404, 'not_found');
  refused(await replaceKey(shop, order, 7), 400, 'invalid_request');
  succeeded(await shop.importKeys('k', 'CARD-spare'));
  succeeded(await shop.refund(order, 2000), 201);
  refused(await replaceKey(shop, order, keys[1]), 409, 'wrong_state');

  const stored = [await shop.sql('SELECT body FROM replies'), await shop.sql('SELECT data FROM events')];
  assert.doesNotMatch(JSON.stringify([replies.map((reply) => reply.text), stored, shop.output]), /CARD-/);
  await shop.audit();
});

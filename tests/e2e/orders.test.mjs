import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, refused, Shop, succeeded, uuid } from './support/index.mjs';

test('goods go from pending to paid to completed, and a step that was taken can be asked again', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { price: 250, game: 'lol' });
  await shop.product('b', { price: 3 });
  const items = [
    { sku: 'a', quantity: 2 },
    { sku: 'b', quantity: 10 },
  ];
  const order = succeeded(await shop.submit('ann', uuid(), { items, expected_amount: 530 }), 201);
  assert.deepEqual(
    [order.status, order.amount, order.discount, order.currency, order.game, order.items.map((i) => i.unit_price)],
    ['pending', 530, 0, 'CNY', 'lol', [250, 3]],
  );
  assert.equal(Date.parse(order.pay_by) - Date.parse(order.created_at), 15 * 60_000);
  refused(await shop.step(order, 'complete'), 409, 'wrong_state');
  refused(await shop.refund(order, 1), 409, 'wrong_state');
  await shop.product('a', { price: 999 });
  assert.equal(await shop.pay(order), 'applied');
  assert.equal((await shop.read(order)).status, 'paid');
  refused(await shop.cancel(order), 409, 'wrong_state');
  const done = succeeded(await shop.step(order, 'complete'));
  assert.deepEqual([done.status, done.amount], ['completed', 530]);
  assert.deepEqual(succeeded(await shop.step(order, 'complete')), done);
});

test('a discount rounds down, and a coupon keeps to its conditions', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { price: 999 });
  await shop.product('b', { price: 999 });
  await shop.coupon('PART', { percent_off: 15 });
  await shop.coupon('BIG', { amount_off: 100, min_amount: 1998 });
  await shop.coupon('OLD', { amount_off: 1, expires_at: '2020-01-01T08:00:00+08:00' });
  await shop.coupon('GONE', { amount_off: 1 });
  succeeded(await shop.admin('POST', '/coupons/GONE/withdraw'));
  for (const coupon of ['BIG', 'OLD', 'GONE', 'NONE'])
    refused(await shop.buy('ann', 'a', { coupon }), 409, 'coupon_unavailable');
  assert.equal(succeeded(await shop.submit('bo', uuid(), basket('a', 2, { coupon: 'BIG' })), 201).amount, 1898);

  const order = await shop.order('ann', 'a', { coupon: 'PART' });
  assert.deepEqual([order.discount, order.amount], [149, 850]);
  await shop.coupon('PART', { percent_off: 50 });
  refused(await shop.buy('ann', 'b', { coupon: 'PART' }), 409, 'coupon_unavailable');
  succeeded(await shop.cancel(order));
  assert.equal((await shop.order('ann', 'b', { coupon: 'PART' })).discount, 499);
  await shop.audit();
});

test('a coupon worth more than the order makes it free, and it is delivered with no payment', async (t) => {
  const shop = await Shop.open(t);
  const keys = await shop.keyProduct('k', 1);
  await shop.product('gift', { price: 0 });
  await shop.coupon('ALL', { amount_off: 5000 });
  const order = await shop.order('ann', 'k', { coupon: 'ALL' });
  assert.deepEqual([order.status, order.amount, order.discount], ['completed', 0, 1000]);
  const now = await shop.read(order);
  assert.deepEqual([now.keys, now.payments], [keys, []]);
  assert.equal((await shop.order('ann', 'gift')).status, 'paid');
  await shop.audit();
});

test('a product can be changed and withdrawn without touching its stock or its orders', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 2 });
  await shop.product('b');
  const order = await shop.order('ann', 'a');
  succeeded(await shop.admin('POST', '/products/a/withdraw'));
  await shop.product('a', { initial_stock: 50, price: 7 });
  refused(await shop.buy('bo', 'a'), 422, 'unknown_product');
  assert.equal(await shop.pay(order), 'applied');
  assert.deepEqual(
    (await shop.list('/products')).map(({ sku, price, stock, on_sale }) => [sku, price, stock, on_sale]),
    [
      ['a', 7, 1, false],
      ['b', 1000, null, true],
    ],
  );
  await shop.product('a', { on_sale: true });
  await shop.order('bo', 'a');
  refused(await shop.admin('PUT', '/products/a', { name: 'a', kind: 'keys', price: 1 }), 409, 'wrong_state');
});

test('lists run newest first, page by page, and filter by buyer, status and key', async (t) => {
  const shop = await Shop.open(t, '[orders]\nrepeat_window = "0s"');
  await shop.product('a');
  const made = [];
  // One node, since only one clock orders what happens within a millisecond.
  for (const [user, key] of ['ann k1', 'bo k1', 'ann k10', 'ann k2', 'bo k3'].map((pair) => pair.split(' ')))
    made.push(succeeded(await shop.on(0).submit(user, key, basket('a')), 201));
  for (const i of [0, 3, 4]) await shop.pay(made[i]);
  const pages = async (user, query) => {
    const found = [];
    for (let cursor = ''; cursor !== null;) {
      const page = succeeded(await shop.call(user, 'GET', `/orders?limit=2&${query}&cursor=${cursor}`));
      found.push(page.data.map((order) => made.findIndex((other) => other.order_no === order.order_no)).join(''));
      cursor = page.next_cursor;
    }
    return found.join(' ');
  };
  assert.equal(await pages(null, ''), '43 21 0');
  assert.equal(await pages('ann', ''), '32 0');
  assert.equal(await pages(null, 'status=paid'), '43 0');
  assert.equal(await pages('ann', 'status=paid'), '30');
  assert.equal(await pages(null, 'request_no=k1'), '10');
  assert.equal(await pages('ann', 'request_no=k1'), '0');
  assert.equal(await pages('bo', 'request_no=k1&status=paid'), '');
  assert.equal(await pages(null, 'user_id=bo&_=1'), '41');
  refused(await shop.call('ann', 'GET', '/orders?user_id=bo'), 403, 'forbidden');
  for (const query of ['requestNo=k1', 'request_no=', 'user_id='])
    refused(await shop.call(null, 'GET', `/orders?${query}`), 400, 'invalid_request');
  refused(await shop.admin('GET', '/products/a/keys?stat=sold'), 400, 'invalid_request');
});

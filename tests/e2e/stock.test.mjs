import assert from 'node:assert/strict';
import test from 'node:test';
import { count, eventually, refused, Shop, succeeded, times } from './support/index.mjs';

test('a rush oversells neither stock nor coupon, and cancelling returns each once', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a', { initial_stock: 10 });
  await shop.product('b');
  succeeded(await shop.admin('PUT', '/coupons/ONE', { amount_off: 300, max_uses: 1 }));
  assert.equal(count(await times(200, (i) => shop.buy(`s${i}`, 'a')), 201), 10);
  const winners = (await times(50, (i) => shop.buy(`c${i}`, 'b', { coupon: 'ONE' }))).filter((r) => r.status === 201);
  assert.deepEqual(
    winners.map((r) => r.json.amount),
    [700],
  );
  for (const order of await shop.orders()) assert.equal(count(await times(3, () => shop.cancel(order)), 200), 3);
  assert.equal(await shop.stock('a'), 10);
  assert.equal(count(await times(20, (i) => shop.buy(`d${i}`, 'b', { coupon: 'ONE' })), 201), 1);
  await shop.audit();
});

test('a deadline that passes while the server is down returns stock and coupon once', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "500ms"');
  await shop.product('a', { initial_stock: 1 });
  await shop.coupon('ONE', { amount_off: 1, max_uses: 1 });
  const order = await shop.order('ann', 'a', { coupon: 'ONE' });
  await shop.stop();
  await eventually('the deadline passes', () => Date.now() > Date.parse(order.pay_by));
  await shop.start();
  await shop.reaches(order, 'expired');
  await shop.crashAndRestart();
  refused(await shop.cancel(order), 409, 'wrong_state');
  assert.deepEqual([await shop.stock('a'), (await shop.list('/coupons'))[0].uses], [1, 0]);
  await shop.order('ann', 'a', { coupon: 'ONE' });
  await shop.audit();
});

test('when cancel, expiry and payment race, each order has one outcome and its money is accounted for', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "400ms"');
  await shop.keyProduct('k', 30);
  const outcomes = await times(30, async (i) => {
    const order = await shop.order(`u${i}`, 'k');
    await eventually('its turn comes', () => Date.now() > Date.parse(order.pay_by) + (i - 15) * 20);
    const steps = [() => shop.cancel(order), () => shop.pay(order)];
    const answers = await Promise.all((i % 2 ? steps : steps.reverse()).map((step) => step()));
    const [cancel, result] = i % 2 ? answers : answers.reverse();
    const now = await shop.read(order);
    assert.deepEqual(
      [cancel.status, result, now.keys.length, now.refunds.map((refund) => refund.amount)],
      now.status === 'cancelled' ? [200, 'refund_due', 0, [1000]] : [409, 'applied', 1, []],
    );
    return now.status;
  });
  assert.equal(await shop.stock('k'), outcomes.filter((status) => status === 'cancelled').length);
  await shop.audit();
});

test("one buyer's unpaid orders cannot hold all the stock", async (t) => {
  const shop = await Shop.open(t, '[orders]\nrepeat_window = "0s"');
  await shop.product('a', { initial_stock: 8 });
  const replies = await times(8, () => shop.buy('hoarder', 'a'));
  assert.equal(count(replies, 201), 5);
  for (const reply of replies.filter((r) => r.status !== 201)) refused(reply, 409, 'too_many_unpaid');
  await shop.order('ann', 'a');
  await shop.pay(replies.find((r) => r.status === 201).json);
  await shop.order('hoarder', 'a');
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { forEachChannel, PayingShop, scenarios, TOGETHER } from './support/channels/index.mjs';
import { refused, succeeded, times, uuid } from './support/index.mjs';

test('a refund that the channel refuses', TOGETHER, async (t) => {
  const shop = await PayingShop.open(t);
  const onEach = forEachChannel(shop, (channel) => ({
    async 'it comes back to the queue until a retry goes through, under the same number'() {
      const { order, trade } = await shop.paidThrough(channel);
      const mend = channel.on('before', 'refund', '', (call) => channel.refusal(call, 'NOT_ENOUGH'));
      const number = await shop.startRefund(order, 1000);
      const found = await shop.untilCase(order, 'refund_failed');
      assert.match(found.detail, /NOT_ENOUGH/);
      assert.deepEqual([found.refund_no, found.actions], [number, ['retry', 'mark_paid_out', 'dismiss']]);
      succeeded(await shop.resolve(found, 'retry'));
      await shop.untilCase(order, 'refund_failed');
      mend();
      succeeded(await shop.resolve(found, 'retry'));
      assert.equal((await shop.untilRefunds(order, 'succeeded')).status, 'refunded');
      assert.deepEqual([channel.paidBack(trade), await shop.openCases(order)], [[1000], []]);
    },
  }));
  await scenarios(t, shop, onEach);
});

test("the operator's queue", TOGETHER, async (t) => {
  const shop = await PayingShop.open(t, { payments: 'query_after = "100ms"\nrefund_overdue = "200ms"' });
  const refunding = async () => {
    const order = await shop.newOrder();
    await shop.pay(order);
    return { order, refund_no: await shop.startRefund(order, 1000) };
  };
  await scenarios(t, shop, {
    async 'a payment of the wrong amount is sent back through its channel, once'() {
      const order = await shop.newOrder();
      const attempt = await shop.attempt(order, shop.wechat);
      const trade = Object.assign(shop.wechat.pay(attempt), { amount: 999 });
      const found = await shop.untilCase(order, 'payment_mismatch');
      for (const reply of await times(5, () => shop.resolve(found, 'refund'))) succeeded(reply);
      assert.equal((await shop.untilRefunds(order, 'succeeded')).status, 'pending');
      assert.deepEqual(shop.wechat.paidBack(trade), [999]);
      refused(await shop.resolve(found, 'dismiss', 'too late'), 409, 'wrong_state');
    },

    async 'a payment for no order can be sent back too'() {
      const order = { order_no: uuid(), amount: 5 };
      await shop.pay(order);
      succeeded(await shop.resolve(await shop.untilCase(order, 'payment_mismatch'), 'refund'));
      const { refund_no } = await shop.untilCase(order, 'refund_overdue');
      assert.equal(succeeded(await shop.notify('refund.succeeded', { refund_no })).result, 'applied');
      assert.deepEqual(await shop.openCases(order), []);
    },

    async 'a second report of one transaction can only be dismissed, with a note'() {
      const order = await shop.newOrder();
      await shop.pay(order);
      await shop.pay(order, { amount: 1 });
      const found = await shop.untilCase(order, 'payment_mismatch');
      refused(await shop.resolve(found, 'refund'), 409, 'wrong_state');
      refused(await shop.resolve(found, 'retry'), 409, 'wrong_state');
      refused(await shop.resolve(found, 'dismiss'), 400, 'invalid_request');
      refused(await shop.resolve({ id: 'nonsense' }, 'retry'), 404, 'not_found');
      const { state, action, note } = succeeded(await shop.resolve(found, 'dismiss', '测试通知'));
      assert.deepEqual([state, action, note], ['resolved', 'dismiss', '测试通知']);
      await shop.pay(order, { amount: 1 });
      assert.deepEqual(await shop.openCases(order), []);
    },

    async 'a case replays under its key, whatever its payment named as the order, and keeps its currency'() {
      const stray = { order_no: 'ORDER 1 2', amount: 5 };
      await shop.pay(stray, { currency: 'JPY' });
      const found = await shop.untilCase(stray, 'payment_mismatch');
      assert.equal(found.currency, 'JPY');
      const resolve = () =>
        shop.admin('POST', `/cases/${found.id}/resolve`, { action: 'refund' }, { 'idempotency-key': 'k' });
      assert.deepEqual(succeeded(await resolve()), succeeded(await resolve()));
    },

    async 'an overdue refund stays in the queue until its outcome is known'() {
      const { order } = await refunding();
      const found = await shop.untilCase(order, 'refund_overdue');
      refused(await shop.resolve(found, 'dismiss', 'never mind'), 409, 'wrong_state');
      succeeded(await shop.resolve(found, 'retry'));
      await shop.untilCase(order, 'refund_overdue');
      succeeded(await shop.resolve(found, 'mark_failed', 'the account is closed'));
      succeeded(await shop.resolve(await shop.untilCase(order, 'refund_failed'), 'mark_paid_out', 'in cash'));
      assert.deepEqual([(await shop.read(order)).status, await shop.openCases(order)], ['refunded', []]);
    },

    async 'a failed refund that another has replaced is not paid again'() {
      const { order, refund_no } = await refunding();
      succeeded(await shop.notify('refund.failed', { refund_no }));
      await shop.startRefund(order, 1000);
      const found = await shop.untilCase(order, 'refund_failed');
      for (const action of ['retry', 'mark_paid_out'])
        refused(await shop.resolve(found, action, 'x'), 409, 'wrong_state');
      succeeded(await shop.resolve(found, 'dismiss', 'refunded anew'));
    },
  });
});

test("a merchant's late and repeated reports of refunds", TOGETHER, async (t) => {
  const shop = await PayingShop.open(t);
  const report = async (outcome, refund_no, options) =>
    succeeded(await shop.notify(`refund.${outcome}`, { refund_no }, options)).result;
  const failedRefund = async (options) => {
    const order = await shop.newOrder();
    await shop.pay(order);
    const number = await shop.startRefund(order, 300);
    assert.equal(await report('failed', number, options), 'applied');
    return { order, number, found: await shop.untilCase(order, 'refund_failed') };
  };
  await scenarios(t, shop, {
    async 'a payout after an operator marked it paid out is shown, once'() {
      const { order, number, found } = await failedRefund();
      succeeded(await shop.resolve(found, 'mark_paid_out', 'in cash'));
      assert.equal(await report('failed', number), 'mismatch');
      succeeded(await shop.resolve(await shop.untilCase(order, 'refund_mismatch'), 'dismiss', 'known'));
      assert.deepEqual(
        [await report('succeeded', number), await report('succeeded', number)],
        ['mismatch', 'duplicate'],
      );
      assert.match((await shop.untilCase(order, 'refund_mismatch')).detail, /paid twice/);
    },

    async 'a failed part that was refunded anew is not paid again, although it would fit'() {
      const { order, number, found } = await failedRefund();
      await shop.startRefund(order, 300);
      refused(await shop.resolve(found, 'retry'), 409, 'wrong_state');
      assert.equal(await report('succeeded', number), 'mismatch');
      await shop.untilCase(order, 'refund_mismatch');
      await shop.untilRefunds(order, 'failed,pending');
    },

    async 'a resent failure does not undo a retry, and a new one does'() {
      const ids = [uuid(), uuid()];
      const { order, number, found } = await failedRefund({ id: ids[0] });
      succeeded(await shop.resolve(found, 'retry'));
      assert.equal(await report('failed', number, { id: ids[0] }), 'duplicate');
      assert.equal(await report('failed', number, { id: ids[1] }), 'applied');
      succeeded(await shop.resolve(found, 'retry'));
      for (const id of ids) assert.equal(await report('failed', number, { id }), 'duplicate');
      await shop.untilRefunds(order, 'pending');
    },
  });
});

test('the audit finds attempts and refunds that nothing looks after', async (t) => {
  const shop = await PayingShop.open(t);
  const order = await shop.newOrder();
  await shop.attempt(order, { name: 'signed' });
  await shop.pay(order);
  await shop.startRefund(order, 1);
  await shop.stop();
  const damages = [
    ["UPDATE attempts SET state = 'open'", /is open, but its order is not pending/],
    ["UPDATE attempts SET state = 'closing'", /nothing will close it/],
    ["UPDATE attempts SET state = 'paid', channel = 'wechat'", /no payment is recorded/],
    ['DELETE FROM attempts', /does not know all its attempts/],
    ['UPDATE refunds SET waiting_since = NULL', /nothing will follow it up/],
    ['UPDATE refunds SET amount = 1001', /transaction \S+ is refunded past its amount/],
    ["UPDATE refunds SET status = 'failed'", /failed, and no operator was shown it/],
  ];
  for (const [damage, finding] of damages) {
    await shop.sql(damage);
    const { status, output } = await shop.run(['audit']);
    assert.equal(status, 1);
    assert.match(output, finding);
  }
});

import assert from 'node:assert/strict';
import test from 'node:test';
import { forEachChannel, NO_QUERIES, PayingShop, scenarios, soon, TOGETHER } from './support/channels/index.mjs';
import { refused, times } from './support/index.mjs';

test('refunds through the channels', TOGETHER, async (t) => {
  const shop = await PayingShop.open(t);
  const onEach = forEachChannel(shop, (channel) => ({
    async 'small amounts are exact, there and back'() {
      await times(4, async (i) => {
        const price = [3, 29, 880, 1990][i];
        const { order, trade } = await shop.paidThrough(channel, { price });
        await shop.startRefund(order, price);
        const now = await shop.untilRefunds(order, 'succeeded');
        assert.deepEqual([trade.amount, now.payments[0].amount, channel.paidBack(trade)], [price, price, [price]]);
      });
    },

    async 'partial refunds add up to a refunded order'() {
      const { order, trade } = await shop.paidThrough(channel);
      await shop.startRefund(order, 300);
      assert.equal((await shop.untilRefunds(order, 'succeeded')).status, 'paid');
      await times(2, () => shop.startRefund(order, 350));
      refused(await shop.refund(order, 1), 409, 'wrong_state');
      assert.equal((await shop.untilRefunds(order, 'succeeded,succeeded,succeeded')).status, 'refunded');
      assert.deepEqual(channel.paidBack(trade), [300, 350, 350]);
    },

    async 'the merchant is not asked to pay out what the channel pays, and hears of its success'() {
      const { order } = await shop.paidThrough(channel);
      await shop.startRefund(order, 300);
      await soon('it has succeeded', async () => (await shop.refundEvents(order)).includes('refund.succeeded'));
      assert.deepEqual((await shop.refundEvents(order)).sort(), ['refund.started', 'refund.succeeded']);
    },

    async 'a refusal after a lost answer does not fail a refund that was made'() {
      const { order, trade } = await shop.paidThrough(channel, { price: 777 });
      const mend = channel.on('after', 'refund', '', (call) => {
        if (channel.refunds.get(call.number).trade !== trade) return undefined;
        return channel.count('refund', call.number) === 1 ? { status: 502 } : channel.refusal(call, 'NOT_ENOUGH');
      });
      await shop.startRefund(order, 500);
      await shop.untilRefunds(order, 'succeeded');
      mend();
      assert.deepEqual([channel.paidBack(trade), await shop.openCases(order)], [[500], []]);
    },
  }));

  await scenarios(t, shop, {
    ...onEach,
    async 'paying on both channels delivers once, and returns the other payment'() {
      const order = await shop.newOrder({ kind: 'keys' });
      const attempts = await times(2, (i) => shop.attempt(order, shop.channels[i]));
      const trades = shop.channels.map((channel, i) => channel.pay(attempts[i]));
      await times(6, (i) => shop.channels[i % 2].notify(shop, trades[i % 2]));
      const now = await shop.untilRefunds(order, 'succeeded');
      assert.deepEqual([now.status, now.keys.length], ['completed', 1]);
      assert.deepEqual(
        shop.channels.flatMap((channel, i) => channel.paidBack(trades[i])),
        [1000],
      );
    },
  });
});

test("WeChat Pay's notices of refunds", TOGETHER, async (t) => {
  const shop = await PayingShop.open(t, { payments: NO_QUERIES });
  const { wechat } = shop;
  const refunding = async () => {
    const { order, trade } = await shop.paidThrough(wechat);
    const number = await shop.startRefund(order, 1000);
    await soon('the refund is sent', () => wechat.refunds.has(number));
    const tell = async (status, changes) =>
      wechat.acknowledged(await wechat.notifyRefund(shop, number, status, changes));
    return { order, trade, tell };
  };
  await scenarios(t, shop, {
    async 'an accepted refund is pending until its notice comes'() {
      const { order, tell } = await refunding();
      assert.equal((await shop.read(order)).refunds[0].status, 'pending');
      await times(3, () => tell('SUCCESS'));
      assert.equal((await shop.read(order)).status, 'refunded');
    },

    async 'another amount or merchant settles nothing'() {
      for (const changes of [{ amount: { refund: 1 } }, { mchid: '1' }]) {
        const { order, tell } = await refunding();
        await tell('SUCCESS', changes);
        await shop.untilCase(order, 'refund_mismatch');
        assert.equal((await shop.read(order)).refunds[0].status, 'pending');
      }
    },

    async 'an abnormal refund keeps its amount, and needs a person until it succeeds'() {
      const { order, tell } = await refunding();
      await tell('ABNORMAL');
      await shop.untilCase(order, 'refund_stuck');
      refused(await shop.refund(order, 1), 409, 'wrong_state');
      await tell('SUCCESS');
      assert.deepEqual([(await shop.read(order)).status, await shop.openCases(order)], ['refunded', []]);
    },
  });
});

test('the waits that the channels ask for', TOGETHER, async (t) => {
  const shop = await PayingShop.open(t, { payments: 'query_after = "400ms"' });
  const { wechat, alipay } = shop;
  wechat.refundsEndAs = 'PROCESSING';
  await scenarios(t, shop, {
    async 'a refused resend does not fail a refund that Alipay is slow to show'() {
      const { order, trade } = await shop.paidThrough(alipay);
      let refusedAt;
      alipay.on('after', 'refund', '', (call) => {
        if (alipay.count('refund', call.number) === 1) return { status: 502 };
        refusedAt = Date.now();
        return alipay.refusal(call, 'ACQ.SELLER_BALANCE_NOT_ENOUGH');
      });
      alipay.on('before', 'queryRefund', '', (call) =>
        Date.now() - refusedAt < 390 ? alipay.answer(call, {}) : undefined,
      );
      await shop.startRefund(order, 500);
      await shop.untilRefunds(order, 'succeeded');
      assert.deepEqual([alipay.paidBack(trade), await shop.openCases(order)], [[500], []]);
    },

    async 'two refunds of one payment reach WeChat Pay six gaps apart'() {
      const { order, trade } = await shop.paidThrough(wechat);
      const sentAt = new Map();
      wechat.on('before', 'refund', '', ({ number }) => void sentAt.set(number, Date.now()));
      const numbers = await times(2, () => shop.startRefund(order, 100));
      await soon('both are sent', () => wechat.paidBack(trade).length === 2);
      assert.ok(Math.abs(sentAt.get(numbers[0]) - sentAt.get(numbers[1])) >= 2390);
    },

    async 'a refund that WeChat Pay closed is retried under a new number, once'() {
      const { order, trade } = await shop.paidThrough(wechat);
      const number = await shop.startRefund(order, 1000);
      await soon('the refund is sent', () => wechat.refunds.has(number));
      wechat.acknowledged(await wechat.notifyRefund(shop, number, 'CLOSED'));
      const found = await shop.untilCase(order, 'refund_failed');
      await times(3, () => shop.resolve(found, 'retry'));
      const { refunds } = await shop.untilRefunds(order, 'failed,pending');
      await soon('the new one is sent', () => wechat.refunds.has(refunds[1].refund_no));
      assert.deepEqual(wechat.paidBack(trade), [1000]);
    },
  });
});

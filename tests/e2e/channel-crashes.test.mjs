// Each call to a channel is held just before or just after the channel acts on it, and every node is killed there.
import assert from 'node:assert/strict';
import test from 'node:test';
import { PayingShop, soon, TOGETHER } from './support/channels/index.mjs';
import { succeeded } from './support/index.mjs';

// Each starts the call, and gives what must hold after the restart.
const CALLS = {
  async create(shop, channel, hold) {
    const order = await shop.newOrder();
    hold(order.order_no);
    shop.askToPay(order, channel).catch(() => {});
    return async () => {
      const { attempt_no, pay } = await shop.attempt(order, channel);
      assert.deepEqual([attempt_no, pay.qr_code], [`${order.order_no}_1`, channel.trades.get(attempt_no).code]);
      assert.equal(await shop.attemptStates(order), 'open');
    };
  },

  async query(shop, channel, hold) {
    const order = await shop.newOrder({ kind: 'keys' });
    const attempt = await shop.attempt(order, channel);
    channel.pay(attempt);
    hold(order.order_no);
    return async () => {
      await shop.untilAttempts(order, 'paid');
      const now = await shop.read(order);
      assert.deepEqual([now.keys.length, now.payments.length, now.refunds], [1, 1, []]);
    };
  },

  async close(shop, channel, hold) {
    const order = await shop.newOrder();
    const attempt = await shop.attempt(order, channel);
    channel.scan?.(attempt);
    hold(order.order_no);
    succeeded(await shop.cancel(order));
    return async () => {
      await shop.untilAttempts(order, 'closed');
      assert.equal(channel.trades.get(attempt.attempt_no).state, 'closed');
    };
  },

  async refund(shop, channel, hold) {
    const { order, trade } = await shop.paidThrough(channel);
    hold('');
    await shop.startRefund(order, 400);
    return async () => {
      await shop.untilRefunds(order, 'succeeded');
      assert.deepEqual(channel.paidBack(trade), [400]);
    };
  },

  queryRefund(shop, channel, hold) {
    channel.hidesFundChange = true;
    return CALLS.refund(shop, channel, hold);
  },
};

async function killAt(t, moment, operations) {
  const shop = await PayingShop.open(t, { wechat: { timeout: '2s' }, alipay: { timeout: '2s' } });
  const releases = [];
  const begin = async (channel, operation) => {
    let isHeld = false;
    const forEver = () => {
      isHeld = true;
      return new Promise(() => {});
    };
    const hold = (number) => releases.push(channel.on(moment, operation, number, forEver));
    const check = await CALLS[operation](shop, channel, hold);
    await soon(`${operation} reaches ${channel.name}`, () => isHeld);
    return check;
  };
  const checks = await Promise.all(shop.channels.flatMap((channel) => operations.map((one) => begin(channel, one))));
  await shop.stop('SIGKILL');
  for (const release of releases) release();
  await shop.start();
  await Promise.all(checks.map((check) => check()));
  await shop.audit();
}

test('a kill leads to no second charge, delivery or refund', TOGETHER, async (t) => {
  // A held call holds up the others of its job, so those are in different rounds.
  const rounds = [
    ['create', 'close', 'refund'],
    ['query', 'queryRefund'],
  ];
  const at = (moment) =>
    rounds.map((round) => t.test(`${moment} ${round.join(', ')}`, (sub) => killAt(sub, moment, round)));
  await Promise.all([...at('before'), ...at('after')]);
});

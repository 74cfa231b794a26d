import assert from 'node:assert/strict';
import test from 'node:test';
import {
  forEachChannel,
  NO_QUERIES,
  PayingShop,
  STRANGER,
  scenarios,
  soon,
  TOGETHER,
} from './support/channels/index.mjs';
import { distinct, refused, succeeded, times, uuid } from './support/index.mjs';

const SIGNED = { name: 'signed' };

test('paying, and being told by a notice', TOGETHER, async (t) => {
  const shop = await PayingShop.open(t, { payments: NO_QUERIES });
  const onEach = forEachChannel(shop, (channel) => ({
    async 'ten clicks give one attempt, whose code still works'() {
      const order = await shop.newOrder();
      const replies = await times(10, () => shop.attempt(order, channel));
      assert.equal(distinct(replies.map((reply) => JSON.stringify(reply))), 1);
      assert.equal(replies[0].pay.qr_code, channel.trades.get(`${order.order_no}_1`).code);
      assert.deepEqual([channel.count('create', order.order_no), await shop.attemptStates(order)], [1, 'open']);
    },

    async 'copies of a notice deliver once, and a later one does not move the paid time'() {
      const { order, trade } = await shop.paidUnseen(channel, { kind: 'keys' });
      for (const reply of await times(10, () => channel.notify(shop, trade))) channel.acknowledged(reply);
      const paid = await shop.read(order);
      assert.deepEqual([paid.status, paid.keys.length, paid.payments.length], ['completed', 1, 1]);
      channel.acknowledged(await channel.notify(shop, trade));
      assert.deepEqual(await shop.read(order), paid);
      assert.equal(await shop.attemptStates(order), 'paid');
      refused(await shop.askToPay(order, channel), 409, 'wrong_state');
    },

    async 'a notice that overtakes the answer to our create call pays the order'() {
      const order = await shop.newOrder();
      channel.on('after', 'create', order.order_no, async ({ number }) => {
        channel.acknowledged(await channel.notify(shop, channel.pay({ attempt_no: number })));
      });
      refused(await shop.askToPay(order, channel), 409, 'wrong_state');
      assert.deepEqual([(await shop.read(order)).status, await shop.attemptStates(order)], ['paid', 'paid']);
    },

    async 'a buyer who is back before the notice sees a pending order, and then the keys'() {
      const { order, trade } = await shop.paidUnseen(channel, { kind: 'keys' });
      const look = async () => {
        const { status, keys } = succeeded(await shop.call(order.user_id, 'GET', `/orders/${order.order_no}`));
        return [status, keys.length];
      };
      assert.deepEqual(await look(), ['pending', 0]);
      channel.acknowledged(await channel.notify(shop, trade));
      assert.deepEqual(await look(), ['completed', 1]);
    },

    async 'a notice under another key changes nothing'() {
      const { order, trade } = await shop.paidUnseen(channel);
      const signer = { ...STRANGER, serial: channel.settings.public_key_id };
      refused(await channel.notify(shop, trade, {}, { signer }), 401, 'unauthorized');
      assert.deepEqual((await shop.read(order)).payments, []);
    },

    async "a refusal is passed on in the channel's words, and the buyer can try again"() {
      const order = await shop.newOrder();
      const mend = channel.on('before', 'create', order.order_no, (call) => channel.refusal(call, 'NO_AUTH'));
      const reply = await shop.askToPay(order, channel);
      refused(reply, 502, 'channel_refused');
      assert.match(reply.json.detail, /NO_AUTH: 请求被拒绝/);
      mend();
      assert.equal((await shop.attempt(order, channel)).attempt_no, `${order.order_no}_1`);
    },
  }));

  await scenarios(t, shop, {
    ...onEach,
    async 'signed: ten clicks give one attempt, which ends with the order'() {
      const [paid, cancelled] = await times(2, () => shop.newOrder());
      const replies = await times(10, () => shop.attempt(paid, SIGNED));
      assert.equal(distinct(replies.map((reply) => reply.attempt_no)), 1);
      assert.deepEqual([replies[0].amount, replies[0].expires_at], [1000, paid.pay_by]);
      await shop.attempt(cancelled, SIGNED);
      await shop.pay(paid);
      await shop.cancel(cancelled);
      assert.deepEqual([await shop.attemptStates(paid), await shop.attemptStates(cancelled)], ['paid', 'closed']);
    },

    async 'a key replays the reply with no call'() {
      const order = await shop.newOrder();
      const headers = { 'idempotency-key': uuid() };
      const first = await shop.step(order, 'payments', { channel: 'wechat' }, headers);
      const again = await shop.step(order, 'payments', { channel: 'wechat' }, headers);
      assert.deepEqual([again.status, again.replayed, again.text], [201, true, first.text]);
      assert.equal(shop.wechat.count('create', order.order_no), 1);
    },

    async 'a bad request opens no attempt'() {
      const order = await shop.newOrder();
      const faults = [
        [{ channel: 'paypal' }, /channel .* alipay, signed, wechat/],
        [{ method: 'h5' }, /method/],
        [{ method: 'jsapi' }, /openid/],
        [{ amount: 1 }, /amount/],
      ];
      for (const [fields, detail] of faults) {
        const reply = await shop.askToPay(order, shop.wechat, fields);
        refused(reply, 400, 'invalid_request');
        assert.match(reply.json.detail, detail);
      }
      for (const channel of [shop.wechat, SIGNED]) {
        refused(await shop.askToPay({ ...order, user_id: 'eve' }, channel), 404, 'not_found');
      }
      refused(await shop.call('eve', 'GET', `/orders/${order.order_no}/payments`), 404, 'not_found');
      assert.equal(await shop.attemptStates(order), '');
    },

    async 'an order has at most twenty attempts'() {
      const order = await shop.newOrder();
      await times(20, (i) => shop.attempt(order, shop.wechat, { method: 'jsapi', openid: `o${i}` }));
      refused(await shop.askToPay(order, shop.alipay), 409, 'wrong_state');
      await shop.attempt(order, shop.wechat, { method: 'jsapi', openid: 'o0' });
    },
  });
});

test('asking the channel, and closing attempts', TOGETHER, async (t) => {
  const shop = await PayingShop.open(t);
  const onEach = forEachChannel(shop, (channel) => ({
    async 'a lost notice is found'() {
      const { order, trade } = await shop.paidUnseen(channel, { kind: 'keys' });
      await shop.untilAttempts(order, 'paid');
      const now = await shop.read(order);
      assert.deepEqual([now.status, now.keys.length, now.payments[0].transaction_id], ['completed', 1, trade.id]);
    },

    async 'a notice that races our query makes one change'() {
      const order = await shop.newOrder({ kind: 'keys' });
      const attempt = await shop.attempt(order, channel);
      let notice;
      channel.on('before', 'query', order.order_no, () => {
        notice ??= channel.notify(shop, channel.pay(attempt));
      });
      await shop.untilAttempts(order, 'paid');
      channel.acknowledged(await notice);
      const now = await shop.read(order);
      assert.deepEqual([now.keys.length, now.payments.length, now.refunds], [1, 1, []]);
    },

    async 'cancelling closes the attempt at the channel'() {
      const order = await shop.newOrder();
      const attempt = await shop.attempt(order, channel);
      channel.scan?.(attempt);
      succeeded(await shop.cancel(order));
      await shop.untilAttempts(order, 'closed');
      assert.equal(channel.trades.get(attempt.attempt_no).state, 'closed');
    },

    async 'an attempt that the channel has closed makes way for a new one'() {
      const order = await shop.newOrder();
      channel.trades.get((await shop.attempt(order, channel)).attempt_no).state = 'closed';
      await shop.untilAttempts(order, 'closed');
      assert.equal((await shop.attempt(order, channel)).attempt_no, `${order.order_no}_2`);
    },

    async 'a payment that beats our close is found and refunded'() {
      const order = await shop.newOrder();
      const attempt = await shop.attempt(order, channel);
      let trade;
      channel.on('before', 'close', order.order_no, () => {
        trade ??= channel.pay(attempt);
      });
      succeeded(await shop.cancel(order));
      const now = await shop.untilRefunds(order, 'succeeded');
      assert.deepEqual(
        [now.status, now.payments[0].result, channel.paidBack(trade)],
        ['cancelled', 'refund_due', [1000]],
      );
    },

    async 'an altered answer pays nothing'() {
      const order = await shop.newOrder();
      const alter = (_call, answer) => ({ ...answer, body: answer.body.replace('4200', '4201') });
      const mend = channel.on('after', 'query', order.order_no, alter);
      const trade = channel.pay(await shop.attempt(order, channel));
      const before = channel.count('query', order.order_no);
      await soon('it is asked twice more', () => channel.count('query', order.order_no) >= before + 2);
      assert.deepEqual((await shop.read(order)).payments, []);
      mend();
      await shop.untilAttempts(order, 'paid');
      assert.equal((await shop.read(order)).payments[0].transaction_id, trade.id);
    },
  }));

  await scenarios(t, shop, {
    ...onEach,
    async 'paying on one channel closes the attempt on the other'() {
      const order = await shop.newOrder();
      await shop.attempt(order, shop.wechat);
      shop.alipay.pay(await shop.attempt(order, shop.alipay));
      await shop.untilAttempts(order, 'closed,paid');
    },

    async 'a trade that Alipay says does not exist is not taken as closed'() {
      const order = await shop.newOrder();
      const attempt = await shop.attempt(order, shop.alipay);
      succeeded(await shop.cancel(order));
      await soon('it is tried again', () => shop.alipay.count('close', order.order_no) >= 2);
      assert.equal(await shop.attemptStates(order), 'closing');
      const trade = shop.alipay.pay(attempt);
      await shop.untilRefunds(order, 'succeeded');
      assert.deepEqual(shop.alipay.paidBack(trade), [1000]);
    },

    async 'such a trade is given up once its deadline is well past'() {
      const order = await shop.newOrder();
      await shop.attempt(order, shop.alipay);
      await soon('it ends', async () => {
        await shop.sql(`UPDATE attempts SET expires_at = 1 WHERE attempt_no = '${order.order_no}_1'`).catch(() => {});
        return (await shop.attemptStates(order)) === 'closed';
      });
    },
  });
});

test('an attempt that was never created is replaced when its deadline is near', async (t) => {
  const shop = await PayingShop.open(t, { payments: NO_QUERIES });
  const order = await shop.newOrder();
  const mend = shop.wechat.on('before', 'create', '', () => ({ status: 502 }));
  refused(await shop.askToPay(order, shop.wechat), 503, 'unavailable');
  mend();
  await shop.sql(`UPDATE attempts SET expires_at = ${Date.now() + 50_000}`);
  const { attempt_no, expires_at } = await shop.attempt(order, shop.wechat);
  assert.deepEqual([attempt_no, expires_at], [`${order.order_no}_2`, order.pay_by]);
  await shop.audit();
});

test('expiry closes the attempt at the channel', async (t) => {
  const shop = await PayingShop.open(t, { payments: NO_QUERIES, tables: '[orders]\npay_within = "2s"' });
  const order = await soon('an attempt is opened in time', async () => {
    const made = await shop.newOrder();
    return (await shop.askToPay(made, shop.wechat)).status === 201 && made;
  });
  await shop.untilAttempts(order, 'closed');
  assert.equal(shop.wechat.trades.get(`${order.order_no}_1`).state, 'closed');
  await shop.audit();
});

test('a notice that fails in the database is not acknowledged, and its resend is applied', async (t) => {
  const shop = await PayingShop.open(t, { payments: NO_QUERIES });
  for (const channel of shop.channels) {
    const { order, trade } = await shop.paidUnseen(channel);
    await shop.sql('ALTER TABLE payments RENAME TO mislaid');
    assert.ok((await channel.notify(shop, trade)).status >= 500);
    await shop.sql('ALTER TABLE mislaid RENAME TO payments');
    await soon('a resend is taken', async () => (await channel.notify(shop, trade)).status < 300);
    assert.equal((await shop.read(order)).status, 'paid');
  }
  await shop.audit();
});

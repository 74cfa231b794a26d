import assert from 'node:assert/strict';
import test from 'node:test';
import iconv from 'iconv-lite';
import {
  alipaySdk,
  CHANNEL,
  fileWith,
  MERCHANT,
  NO_QUERIES,
  PayingShop,
  STRANGER,
  scenarios,
  TLS,
  TOGETHER,
} from './support/channels/index.mjs';
import { refused } from './support/index.mjs';

const AWKWARD = '点卡 100% A+B&c=d %2B';

test('Alipay with keys', TOGETHER, async (t) => {
  const return_url = 'https://shop.example/done?from=alipay';
  const shop = await PayingShop.open(t, { payments: NO_QUERIES, alipay: { return_url } });
  const { alipay } = shop;
  await scenarios(t, shop, {
    async 'page and wap give a signed link, whatever the subject holds'() {
      for (const [method, product] of Object.entries({ page: 'FAST_INSTANT_TRADE_PAY', wap: 'QUICK_WAP_WAY' })) {
        const order = await shop.newOrder({ name: AWKWARD, price: 1990 });
        const attempt = await shop.attempt(order, alipay, { method });
        const { fields, body } = alipay.visit(attempt.pay.url);
        assert.deepEqual([fields.method, fields.return_url], [`alipay.trade.${method}.pay`, return_url]);
        assert.deepEqual([body.subject, body.total_amount, body.product_code], [AWKWARD, '19.90', product]);
        alipay.acknowledged(await alipay.notify(shop, alipay.pay(attempt), { passback_params: '' }));
        assert.equal((await shop.read(order)).status, 'paid');
      }
    },

    async 'a notice in GBK verifies over its own bytes'() {
      const { order, trade } = await shop.paidUnseen(alipay, { name: AWKWARD });
      alipay.acknowledged(await alipay.notify(shop, trade, { charset: 'GBK' }));
      assert.equal((await shop.read(order)).status, 'paid');
    },

    async 'an altered notice is refused'() {
      const { order, trade } = await shop.paidUnseen(alipay);
      const tampers = [
        (body) => `${body}&total_amount=0.01`,
        (body) => `${body}&extra=1`,
        (body) => body.replace(/sign_type=.*/, 'sign_type=RSA'),
        (body) => body.replace(/&sign=[^&]*/, ''),
      ];
      for (const tamper of tampers) refused(await alipay.notify(shop, trade, {}, { tamper }), 401, 'unauthorized');
      assert.deepEqual((await shop.read(order)).payments, []);
    },

    async 'a trade that is waiting or closed pays nothing'() {
      const { order, trade } = await shop.paidUnseen(alipay);
      for (const trade_status of ['WAIT_BUYER_PAY', 'TRADE_CLOSED']) {
        alipay.acknowledged(await alipay.notify(shop, trade, { trade_status }));
      }
      assert.deepEqual((await shop.read(order)).payments, []);
    },

    async 'a partial refund as TRADE_SUCCESS, and then TRADE_FINISHED, leave one payment'() {
      const { order, trade } = await shop.paidThrough(alipay);
      const out_biz_no = await shop.startRefund(order, 300);
      await shop.untilRefunds(order, 'succeeded');
      alipay.acknowledged(await alipay.notify(shop, trade, { out_biz_no, refund_fee: '3.00' }));
      alipay.acknowledged(await alipay.notify(shop, trade, { trade_status: 'TRADE_FINISHED' }));
      const now = await shop.read(order);
      assert.deepEqual([now.status, now.payments.length, await shop.openCases(order)], ['paid', 1, []]);
    },

    async 'another app id, seller id or amount goes before an operator'() {
      const faults = [
        [{ app_id: '2021' }, /another app id/],
        [{ seller_id: '2088' }, /another seller id/],
        [{ total_amount: '9.99' }, /the order is for 1000 CNY/],
      ];
      for (const [changes, detail] of faults) {
        const { order, trade } = await shop.paidUnseen(alipay, { kind: 'keys' });
        alipay.acknowledged(await alipay.notify(shop, trade, changes));
        assert.match((await shop.untilCase(order, 'payment_mismatch')).detail, detail);
        assert.deepEqual((await shop.read(order)).keys, []);
      }
    },

    async 'an unsigned error in GBK is shown by its code'() {
      const order = await shop.newOrder();
      const error_response = { code: '40002', sub_code: 'isv.invalid-signature', sub_msg: '验签出错' };
      alipay.on('before', 'create', order.order_no, () => ({
        body: iconv.encode(JSON.stringify({ error_response }), 'GBK'),
      }));
      const reply = await shop.askToPay(order, alipay);
      refused(reply, 502, 'channel_refused');
      assert.match(reply.json.detail, /isv\.invalid-signature/);
    },
  });
});

test('Alipay with certificates names them as the SDK does', async (t) => {
  // As in Alipay's own bundle, one root is not RSA.
  const roots = TLS.certificate + CHANNEL.certificate + STRANGER.certificate;
  const shop = await PayingShop.open(t, {
    alipay: {
      alipay_public_key: undefined,
      app_certificate_file: MERCHANT.certificateFile,
      alipay_certificate_file: fileWith(CHANNEL.certificate + STRANGER.certificate),
      root_certificate_file: fileWith(roots),
    },
  });
  const { order } = await shop.paidThrough(shop.alipay);
  assert.equal((await shop.read(order)).status, 'paid');
  const { config } = alipaySdk({
    appCertContent: MERCHANT.certificate,
    alipayPublicCertContent: CHANNEL.certificate,
    alipayRootCertContent: roots,
  });
  const { fields } = shop.alipay.calls[0];
  assert.match(fields.alipay_root_cert_sn, /^\w{32}_\w{32}$/);
  assert.deepEqual([fields.app_cert_sn, fields.alipay_root_cert_sn], [config.appCertSn, config.alipayRootCertSn]);
});

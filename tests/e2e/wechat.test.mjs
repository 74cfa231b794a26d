import assert from 'node:assert/strict';
import test from 'node:test';
import {
  identity,
  MERCHANT,
  NO_QUERIES,
  PayingShop,
  STRANGER,
  scenarios,
  soon,
  TOGETHER,
} from './support/channels/index.mjs';
import { refused } from './support/index.mjs';

test('WeChat Pay with its public key and its certificates together', TOGETHER, async (t) => {
  const shop = await PayingShop.open(t, { payments: NO_QUERIES, wechat: { platform_certificates: true } });
  const { wechat } = shop;
  await scenarios(t, shop, {
    async 'JSAPI gives signed parameters, for one openid'() {
      const order = await shop.newOrder();
      const { attempt_no, pay } = await shop.attempt(order, wechat, { method: 'jsapi', openid: 'oUpF8uMuAJO' });
      assert.ok(wechat.takes(pay.parameters));
      assert.equal(pay.parameters.package, `prepay_id=wx${attempt_no}`);
      assert.deepEqual(wechat.trades.get(attempt_no).request.payer, { openid: 'oUpF8uMuAJO' });
    },

    async 'a long name is cut between characters, and loses its emoji'() {
      const { trade } = await shop.paidUnseen(wechat, { name: `🎁"${'卡'.repeat(50)}` });
      assert.equal(trade.request.description, `"${'卡'.repeat(42)}`);
    },

    async 'both kinds of key verify, and a probe or a stale notice is refused'() {
      const { order, trade } = await shop.paidUnseen(wechat);
      const probe = { 'wechatpay-signature': 'WECHATPAY/SIGNTEST/c0k+ZP6cSbveFpn0U5Bhq1Evz0A0rmmhGyuFXGqAtrlspDr3' };
      for (const options of [{ headers: probe }, { age: 400 }, { age: -400 }, { signer: MERCHANT }]) {
        refused(await wechat.notify(shop, trade, {}, options), 401, 'unauthorized');
      }
      assert.equal((await shop.read(order)).status, 'pending');
      await soon(
        'a certificate verifies',
        async () => (await wechat.notify(shop, trade, {}, { signer: STRANGER })).status === 204,
      );
      wechat.acknowledged(await wechat.notify(shop, trade));
      assert.deepEqual(
        (await shop.read(order)).payments.map((payment) => payment.result),
        ['applied'],
      );
    },

    async 'another app id, merchant id, amount or currency goes before an operator'() {
      const faults = [
        [{ appid: 'wx0000' }, /another app id/],
        [{ mchid: '1' }, /another merchant id/],
        [{ amount: { total: 999, currency: 'CNY' } }, /the order is for 1000 CNY/],
        [{ amount: { total: 1000, currency: 'HKD' } }, /the order is for 1000 CNY/],
      ];
      for (const [changes, detail] of faults) {
        const { order, trade } = await shop.paidUnseen(wechat, { kind: 'keys' });
        wechat.acknowledged(await wechat.notify(shop, trade, changes));
        assert.match((await shop.untilCase(order, 'payment_mismatch')).detail, detail);
        assert.deepEqual((await shop.read(order)).keys, []);
      }
    },
  });
});

test('WeChat Pay with certificates alone follows their renewal', async (t) => {
  const byCertificate = { certificate_serial: undefined, certificate_file: MERCHANT.certificateFile };
  const shop = await PayingShop.open(t, {
    payments: NO_QUERIES,
    wechat: { ...byCertificate, public_key: undefined, public_key_id: undefined },
  });
  const { order, trade } = await shop.paidUnseen(shop.wechat);
  const signer = identity('renewed');
  shop.wechat.platformCertificates.push(signer);
  await soon(
    'the new one is fetched',
    async () => (await shop.wechat.notify(shop, trade, {}, { signer })).status === 204,
  );
  assert.equal((await shop.read(order)).status, 'paid');
});

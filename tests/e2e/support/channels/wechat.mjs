// WeChat Pay v3. Signatures and encryption are wechatpay-axios-plugin's.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import plugin from 'wechatpay-axios-plugin';
import { send } from '../http.mjs';
import { CHANNEL, MERCHANT, STRANGER } from './keys.mjs';
import { Simulator } from './simulator.mjs';

const { Aes, Formatter, Rsa } = plugin;
const APP_ID = 'wxd678efh567hg6787';
const MCH_ID = '1230000109';
const API_V3_KEY = '0123456789abcdef0123456789abcdef';
const TRADE_STATES = { unpaid: 'NOTPAY', paid: 'SUCCESS', closed: 'CLOSED' };
const ROUTES = {
  create: /^POST \/v3\/pay\/transactions\/(?:native|jsapi)$/,
  query: new RegExp(`^GET /v3/pay/transactions/out-trade-no/(\\w+)\\?mchid=${MCH_ID}$`),
  close: /^POST \/v3\/pay\/transactions\/out-trade-no\/(\w+)\/close$/,
  refund: /^POST \/v3\/refund\/domestic\/refunds$/,
  queryRefund: /^GET \/v3\/refund\/domestic\/refunds\/(\w+)$/,
  listCertificates: /^GET \/v3\/certificates$/,
};

export const WECHAT_PUBLIC_KEY = { ...CHANNEL, serial: 'PUB_KEY_ID_0112300001092025' };

function sealed(text, associated_data) {
  const nonce = Formatter.nonce(12);
  const ciphertext = Aes.AesGcm.encrypt(text, API_V3_KEY, nonce, associated_data);
  return { algorithm: 'AEAD_AES_256_GCM', nonce, associated_data, ciphertext };
}

function signed(content, signer, age = 0) {
  const body = content ? JSON.stringify(content) : '';
  const [timestamp, nonce] = [Formatter.timestamp() - age, Formatter.nonce()];
  const headers = {
    'wechatpay-serial': signer.serial,
    'wechatpay-timestamp': timestamp,
    'wechatpay-nonce': nonce,
    'wechatpay-signature': Rsa.sign(Formatter.response(timestamp, nonce, body), signer.privateKey),
  };
  return { status: content ? 200 : 204, headers, body };
}

export class Wechat extends Simulator {
  name = 'wechat';
  /** The method that needs a call to the channel. */
  calledMethod = 'native';
  platformCertificates = [STRANGER];
  settings = {
    app_id: APP_ID,
    mch_id: MCH_ID,
    api_v3_key: API_V3_KEY,
    private_key: MERCHANT.privatePem,
    certificate_serial: MERCHANT.serial,
    public_key: CHANNEL.publicPem,
    public_key_id: WECHAT_PUBLIC_KEY.serial,
  };

  get baseUrl() {
    return this.url;
  }

  read({ method, url, headers }, text) {
    const [, pairs] = headers.authorization.match(/^WECHATPAY2-SHA256-RSA2048 (.*)$/);
    const auth = Object.fromEntries([...pairs.matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1)));
    const message = Formatter.request(method, url, auth.timestamp, auth.nonce_str, text);
    assert.ok(Rsa.verify(message, auth.signature, MERCHANT.publicKey), 'the signature of a request');
    assert.deepEqual([auth.mchid, auth.serial_no, headers.accept], [MCH_ID, MERCHANT.serial, 'application/json']);
    assert.ok(headers['user-agent'] && Math.abs(auth.timestamp - Formatter.timestamp()) < 300);

    const [operation, route] = Object.entries(ROUTES).find(([, pattern]) => pattern.test(`${method} ${url}`));
    const body = JSON.parse(text || '{}');
    const number = `${method} ${url}`.match(route)[1] ?? body.out_refund_no ?? body.out_trade_no ?? '';
    const asksForKey = headers['wechatpay-serial'] === WECHAT_PUBLIC_KEY.serial;
    return { operation, number, url, body, signer: asksForKey ? WECHAT_PUBLIC_KEY : this.platformCertificates[0] };
  }

  refusal(_call, code, status = 403) {
    return { status, body: JSON.stringify({ code, message: '请求被拒绝' }) };
  }

  create(call) {
    const { number, body } = call;
    assert.match(number, /^[\w*|-]{6,32}$/);
    assert.deepEqual([body.appid, body.mchid, body.amount.currency], [APP_ID, MCH_ID, 'CNY']);
    assert.ok(Buffer.byteLength(body.description) <= 127 && body.notify_url.endsWith('/v1/callbacks/wechat'));
    assert.ok(body.time_expire.endsWith('+08:00') && Date.parse(body.time_expire) > Date.now() + 60_000);
    const trade = this.trades.get(number) ?? { number, amount: body.amount.total, state: 'unpaid', request: body };
    assert.deepEqual(body, trade.request, 'a repeated create must be the same');
    if (trade.state !== 'unpaid') return this.refusal(call, trade.state === 'paid' ? 'ORDER_PAID' : 'ORDER_CLOSED');
    // Each answer voids the one before.
    trade.code = `weixin://wxpay/bizpayurl?pr=${randomUUID()}`;
    this.trades.set(number, trade);
    return signed(call.url.endsWith('jsapi') ? { prepay_id: `wx${number}` } : { code_url: trade.code }, call.signer);
  }

  transaction(trade) {
    return {
      appid: APP_ID,
      mchid: MCH_ID,
      out_trade_no: trade.number,
      transaction_id: trade.id,
      trade_state: TRADE_STATES[trade.state],
      amount: { total: trade.amount, payer_total: trade.amount - 1, currency: 'CNY' },
    };
  }

  query(call) {
    const trade = this.trades.get(call.number);
    return trade ? signed(this.transaction(trade), call.signer) : this.refusal(call, 'ORDER_NOT_EXIST', 404);
  }

  close(call) {
    assert.deepEqual(call.body, { mchid: MCH_ID });
    const trade = this.trades.get(call.number);
    if (!trade || trade.state === 'paid') return this.refusal(call, trade ? 'ORDERPAID' : 'ORDER_NOT_EXIST', 400);
    trade.state = 'closed';
    return signed(null, call.signer);
  }

  #refundAnswer({ number, amount, status }, signer) {
    return signed({ out_refund_no: number, status, amount: { refund: amount } }, signer);
  }

  refund({ number, body, signer }) {
    const refund = this.book(number, body.transaction_id, body.amount.refund, 'PROCESSING');
    assert.deepEqual([body.amount.total, body.amount.currency], [refund.trade.amount, 'CNY']);
    return this.#refundAnswer(refund, signer);
  }

  /** A refund that is being processed ends as `refundsEndAs` when it is first asked about. */
  refundsEndAs = 'SUCCESS';

  queryRefund(call) {
    const refund = this.refunds.get(call.number);
    if (!refund) return this.refusal(call, 'RESOURCE_NOT_EXISTS', 404);
    if (refund.status === 'PROCESSING') refund.status = this.refundsEndAs;
    return this.#refundAnswer(refund, call.signer);
  }

  listCertificates({ signer }) {
    const entry = ({ serial, certificate }) => ({
      serial_no: serial,
      encrypt_certificate: sealed(certificate, 'certificate'),
    });
    return signed({ data: this.platformCertificates.map(entry) }, signer);
  }

  #send(shop, event_type, resource, { signer = WECHAT_PUBLIC_KEY, age, headers } = {}) {
    const envelope = { id: randomUUID(), event_type, resource: sealed(JSON.stringify(resource), 'transaction') };
    const message = signed(envelope, signer, age);
    return send(shop.port, 'POST', '/v1/callbacks/wechat', {
      body: message.body,
      headers: { ...message.headers, ...headers },
    });
  }

  notify(shop, trade, changes, options) {
    return this.#send(shop, 'TRANSACTION.SUCCESS', { ...this.transaction(trade), ...changes }, options);
  }

  notifyRefund(shop, out_refund_no, refund_status, changes) {
    const refund = Object.assign(this.refunds.get(out_refund_no), { status: refund_status });
    const resource = { mchid: MCH_ID, out_refund_no, refund_status, amount: { refund: refund.amount }, ...changes };
    return this.#send(shop, `REFUND.${refund_status}`, resource);
  }

  acknowledged(reply) {
    assert.deepEqual([reply.status, reply.text], [204, '']);
  }

  /** Whether wx.requestPayment would take these. */
  takes({ appId, timeStamp, nonceStr, package: prepay, signType, paySign }) {
    const message = Formatter.joinedByLineFeed(APP_ID, timeStamp, nonceStr, prepay);
    const isWellFormed = appId === APP_ID && typeof timeStamp === 'string' && signType === 'RSA';
    return isWellFormed && Rsa.verify(message, paySign, MERCHANT.publicKey);
  }
}

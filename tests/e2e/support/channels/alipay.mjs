// Alipay's gateway.do. The official alipay-sdk checks our signatures and the simulator's own; Node's crypto signs.
import assert from 'node:assert/strict';
import { randomUUID, sign } from 'node:crypto';
import { AlipaySdk } from 'alipay-sdk';
import iconv from 'iconv-lite';
import { send } from '../http.mjs';
import { CHANNEL, MERCHANT } from './keys.mjs';
import { Simulator } from './simulator.mjs';

const APP_ID = '2021000122671234';
const SELLER_ID = '2088102177846880';
const TRADE_STATES = { unpaid: 'WAIT_BUYER_PAY', paid: 'TRADE_SUCCESS', closed: 'TRADE_CLOSED' };
const OPERATIONS = {
  'alipay.trade.page.pay': 'create',
  'alipay.trade.wap.pay': 'create',
  'alipay.trade.precreate': 'create',
  'alipay.trade.query': 'query',
  'alipay.trade.close': 'close',
  'alipay.trade.refund': 'refund',
  'alipay.trade.fastpay.refund.query': 'queryRefund',
};

export const alipaySdk = (options) =>
  new AlipaySdk({ appId: APP_ID, privateKey: MERCHANT.privatePem, keyType: 'PKCS8', ...options });
const asMerchant = alipaySdk({ alipayPublicKey: CHANNEL.publicPem });
const asAlipay = alipaySdk({ alipayPublicKey: MERCHANT.publicPem });

const yuan = (fen) => String(fen).padStart(3, '0').replace(/..$/, '.$&');
function fen(text) {
  assert.match(text, /^\d+\.\d\d$/);
  return Number(text.replace('.', ''));
}
const inChina = (text) => Date.parse(`${text.replace(' ', 'T')}+08:00`);
const toSign = (fields) =>
  Object.keys(fields)
    .sort()
    .map((name) => `${name}=${fields[name]}`)
    .join('&');

export class Alipay extends Simulator {
  name = 'alipay';
  calledMethod = 'precreate';
  settings = {
    app_id: APP_ID,
    seller_id: SELLER_ID,
    private_key: MERCHANT.privateKey.export({ type: 'pkcs1', format: 'der' }).toString('base64'),
    alipay_public_key: CHANNEL.publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
  };

  get baseUrl() {
    return `${this.url}/gateway.do`;
  }

  read(request, text) {
    const url = new URL(request.url, this.url);
    assert.equal(`${url.origin}${url.pathname} ${url.searchParams.get('charset')}`, `${this.baseUrl} utf-8`);
    const { sign: signature, ...fields } = Object.fromEntries([...url.searchParams, ...new URLSearchParams(text)]);
    // The SDK would also take a signature that leaves sign_type out, which the gateway does not.
    assert.ok(asAlipay.rsaCheck(toSign(fields), signature, 'RSA2'), 'the signature of a request');
    assert.deepEqual([fields.app_id, fields.sign_type, fields.version], [APP_ID, 'RSA2', '1.0']);
    assert.ok(Math.abs(inChina(fields.timestamp) - Date.now()) < 300_000);
    const body = JSON.parse(fields.biz_content);
    return { operation: OPERATIONS[fields.method], number: body.out_request_no ?? body.out_trade_no, fields, body };
  }

  /** As Alipay writes it: with escaped slashes, which the signature covers. */
  answer({ fields }, content, signer = CHANNEL) {
    const name = `${fields.method.replaceAll('.', '_')}_response`;
    const inner = JSON.stringify({ code: '10000', msg: 'Success', ...content }).replaceAll('/', '\\/');
    const signature = sign('sha256', Buffer.from(inner), signer.privateKey).toString('base64');
    const body = `{"${name}":${inner},"alipay_cert_sn":"0a1b","sign":"${signature}"}`;
    if (signer === CHANNEL) asMerchant.checkResponseSign(body, name, signature);
    return { body };
  }

  refusal(call, code) {
    return this.answer(call, { code: '40004', msg: 'Business Failed', sub_code: code, sub_msg: '请求被拒绝{}' });
  }

  create(call) {
    const { number, body, fields } = call;
    assert.ok(inChina(body.time_expire) > Date.now() + 60_000 && fields.notify_url.endsWith('/v1/callbacks/alipay'));
    const trade = this.trades.get(number) ?? { number, amount: fen(body.total_amount), state: 'unseen', request: body };
    assert.deepEqual(body, trade.request, 'a repeated create must be the same');
    trade.code = `https://qr.alipay.example/${number}`;
    this.trades.set(number, trade);
    return this.answer(call, { out_trade_no: number, qr_code: trade.code });
  }

  /** A browser follows the link of a page or wap payment. Gives the request that it made. */
  visit(url) {
    const call = this.read({ url }, '');
    this.create(call);
    this.scan({ attempt_no: call.number });
    return call;
  }

  /** Until now, Alipay says that the trade does not exist. */
  scan({ attempt_no }) {
    this.trades.get(attempt_no).state = 'unpaid';
  }

  #describe({ number, id, state, amount }) {
    return { out_trade_no: number, trade_no: id, trade_status: TRADE_STATES[state], total_amount: yuan(amount) };
  }

  query(call) {
    const trade = this.trades.get(call.number);
    if (!TRADE_STATES[trade?.state]) return this.refusal(call, 'ACQ.TRADE_NOT_EXIST');
    return this.answer(call, this.#describe(trade));
  }

  close(call) {
    const trade = this.trades.get(call.number);
    if (!TRADE_STATES[trade?.state]) return this.refusal(call, 'ACQ.TRADE_NOT_EXIST');
    if (trade.state !== 'unpaid') return this.refusal(call, 'ACQ.TRADE_STATUS_ERROR');
    trade.state = 'closed';
    return this.answer(call, { out_trade_no: call.number });
  }

  /** True makes a refund's answer leave its result to a query. */
  hidesFundChange = false;

  refund(call) {
    const isNew = !this.refunds.has(call.number);
    const { trade } = this.book(call.number, call.body.trade_no, fen(call.body.refund_amount), 'SUCCESS');
    return this.answer(call, { trade_no: trade.id, fund_change: isNew && !this.hidesFundChange ? 'Y' : 'N' });
  }

  queryRefund(call) {
    const refund = this.refunds.get(call.number);
    if (!refund) return this.answer(call, {});
    const found = { out_request_no: call.number, refund_status: 'REFUND_SUCCESS', refund_amount: yuan(refund.amount) };
    return this.answer(call, found);
  }

  notify(shop, trade, changes, { signer = CHANNEL, tamper = (body) => body } = {}) {
    const fields = {
      notify_type: 'trade_status_sync',
      notify_id: randomUUID(),
      charset: 'utf-8',
      app_id: APP_ID,
      seller_id: SELLER_ID,
      subject: trade.request.subject,
      buyer_pay_amount: yuan(trade.amount - 1),
      refund_fee: '0.00',
      ...this.#describe(trade),
      ...changes,
    };
    const bytes = (text) => iconv.encode(text, fields.charset);
    const signature = sign('sha256', bytes(toSign(fields)), signer.privateKey).toString('base64');
    const all = { ...fields, sign: signature, sign_type: 'RSA2' };
    if (signer === CHANNEL && fields.charset === 'utf-8') assert.ok(asMerchant.checkNotifySignV2(all));
    const escaped = (text) => bytes(text).toString('hex').replace(/../g, '%$&').replaceAll('%20', '+');
    const pairs = Object.entries(all).map(([name, value]) => `${name}=${escaped(value)}`);
    return send(shop.port, 'POST', '/v1/callbacks/alipay', {
      body: tamper(pairs.join('&')),
      headers: { 'content-type': `application/x-www-form-urlencoded; charset=${fields.charset}` },
    });
  }

  acknowledged(reply) {
    assert.deepEqual([reply.status, reply.text], [200, 'success']);
  }
}

// The order service, called as a merchant's backend, an operator and a payment channel call it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { eventually, succeeded } from './checks.mjs';
import { API_KEY, HOOK_SECRET, hookSignature } from './credentials.mjs';
import { Deployment } from './deployment.mjs';
import { send } from './http.mjs';

export const basket = (sku, quantity = 1, extra) => ({ items: [{ sku, quantity }], ...extra });
export const payment = ({ order_no, amount }, fields) => ({
  order_no,
  transaction_id: `tx-${order_no}`,
  amount,
  currency: 'CNY',
  ...fields,
});

/** Fetches a token and submits it, for a caller from `Shop.as` or `Shop.guest`. */
export async function checkOut(buyer, body) {
  const { token } = succeeded(await buyer('POST', '/tokens'), 201);
  return buyer('POST', '/orders', body, { 'idempotency-key': token });
}

export class Shop extends Deployment {
  /** `tables` is TOML added to the settings. For the options, see `Deployment.deploy`. */
  static open(t, tables = '', options = {}) {
    return new Shop().deploy(t, 'serve', {
      ...options,
      tables: `[payments.signed]\nsecret = "${HOOK_SECRET}"\n${tables}`,
    });
  }

  /** A call by the merchant's backend, for `user` if one is given. */
  call(user, method, path, body, headers) {
    return send(this.port, method, `/v1${path}`, {
      body,
      headers: { authorization: `Bearer ${API_KEY}`, ...(user && { 'x-user-id': user }), ...headers },
    });
  }

  /** Calls with only these headers for credentials, as a buyer's browser makes them. */
  as(credentials) {
    return (method, path, body, headers) =>
      send(this.port, method, `/v1${path}`, { body, headers: { ...credentials, ...headers } });
  }

  /** A new guest, who calls as with `as`. */
  async guest(headers) {
    const welcome = await this.as(headers)('POST', '/guests');
    succeeded(welcome, 201);
    return this.as({ ...headers, cookie: welcome.headers['set-cookie'][0].split(';')[0] });
  }

  async coupon(code, fields) {
    succeeded(await this.admin('PUT', `/coupons/${code}`, fields));
  }

  async product(sku, fields) {
    succeeded(await this.admin('PUT', `/products/${sku}`, { name: sku, kind: 'goods', price: 1000, ...fields }));
  }

  async keyProduct(sku, n) {
    await this.product(sku, { kind: 'keys' });
    const keys = Array.from({ length: n }, (_, i) => `CARD-${sku}-${String(i).padStart(8, '0')}`);
    assert.equal(succeeded(await this.importKeys(sku, keys.join('\n'))).added, n);
    return keys;
  }

  importKeys(sku, file, type = 'text/plain') {
    return this.admin('POST', `/products/${sku}/keys`, file, { 'content-type': type });
  }

  async stock(sku) {
    return succeeded(await this.admin('GET', `/products/${sku}`)).stock;
  }

  async token(user) {
    return succeeded(await this.call(user, 'POST', '/tokens'), 201).token;
  }

  submit(user, key, body) {
    return this.call(user, 'POST', '/orders', body, { 'idempotency-key': key });
  }

  buy(user, sku, extra) {
    return this.submit(user, randomUUID(), basket(sku, 1, extra));
  }

  async order(user, sku, extra) {
    return succeeded(await this.buy(user, sku, extra), 201);
  }

  async read(order) {
    return succeeded(await this.call(null, 'GET', `/orders/${order.order_no}`));
  }

  /** Waits until the order has that status, and gives it. */
  reaches(order, status) {
    return eventually(`the order is ${status}`, async () => {
      const now = await this.read(order);
      return now.status === status && now;
    });
  }

  step(order, name, body, headers) {
    return this.call(null, 'POST', `/orders/${order.order_no}/${name}`, body, headers);
  }

  cancel(order) {
    return this.call(order.user_id, 'POST', `/orders/${order.order_no}/cancel`);
  }

  refund(order, amount, key = randomUUID()) {
    return this.step(order, 'refunds', { amount }, { 'idempotency-key': key });
  }

  /** The types of the events about this order's refunds, once there is one. */
  refundEvents(order) {
    return eventually('a refund has an event', async () => {
      const types = (await this.list(`/events?order_no=${order.order_no}`)).map((event) => event.type);
      const found = types.filter((type) => type.startsWith('refund.'));
      return found.length > 0 && found;
    });
  }

  async orders(user) {
    const all = [];
    for (let cursor = ''; cursor !== null;) {
      const page = succeeded(
        await this.call(user, 'GET', `/orders?limit=1000${cursor && `&cursor=${encodeURIComponent(cursor)}`}`),
      );
      all.push(...page.data);
      cursor = page.next_cursor;
    }
    return all;
  }

  notify(type, data, { age = 0, signature, id = `msg_${randomUUID()}` } = {}) {
    const timestamp = Math.floor(Date.now() / 1000) - age;
    const body = JSON.stringify({ type, data });
    return send(this.port, 'POST', '/v1/callbacks/signed', {
      body,
      headers: {
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': signature ?? hookSignature(id, timestamp, body),
      },
    });
  }

  async pay(order, fields) {
    return succeeded(await this.notify('payment.succeeded', payment(order, fields))).result;
  }
}

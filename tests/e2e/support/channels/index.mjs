// A shop whose WeChat Pay and Alipay are simulators on loopback.
import { randomUUID } from 'node:crypto';
import { eventually, succeeded, untilSettled } from '../checks.mjs';
import { HOOK_SECRET } from '../credentials.mjs';
import { Shop } from '../shop.mjs';
import { Alipay } from './alipay.mjs';
import { Wechat } from './wechat.mjs';

export { alipaySdk } from './alipay.mjs';
export * from './keys.mjs';

// Long enough for a dead node's leases to lapse on a busy machine.
export const soon = (what, check) => eventually(what, check, 40_000);

export class PayingShop extends Shop {
  /**
   * `wechat` and `alipay` change those channels' settings, `payments` is TOML for [payments], `tables` is more TOML,
   * and `tls` is the simulators' identity. For the other options, see `Deployment.deploy`.
   */
  static async open(t, { wechat, alipay, payments = 'query_after = "100ms"', tables = '', tls, ...options } = {}) {
    const shop = new PayingShop();
    shop.wechat = await new Wechat().listen(t, tls);
    shop.alipay = await new Alipay().listen(t, tls);
    shop.channels = [shop.wechat, shop.alipay];
    const common = `[payments]\n${payments}\n[payments.signed]\nsecret = "${HOOK_SECRET}"\n${tables}\n`;
    shop.tablesWith = (changes) => common + shop.channels.map((one) => one.toml(changes[one.name])).join('');
    return shop.deploy(t, 'serve', { ...options, tables: shop.tablesWith({ wechat, alipay }) });
  }

  /** An order of a new product by a new buyer. */
  async newOrder(fields) {
    const name = randomUUID();
    await (fields?.kind === 'keys' ? this.keyProduct(name, 3) : this.product(name, fields));
    return this.order(name, name);
  }

  askToPay(order, channel, fields) {
    const body = { channel: channel.name, method: channel.calledMethod, ...fields };
    return this.call(order.user_id, 'POST', `/orders/${order.order_no}/payments`, body);
  }

  async attempt(order, channel, fields) {
    return succeeded(await untilSettled(() => this.askToPay(order, channel, fields)), 201);
  }

  /** A new order, which the buyer has paid at the channel. The shop has not been told. */
  async paidUnseen(channel, fields) {
    const order = await this.newOrder(fields);
    return { order, trade: channel.pay(await this.attempt(order, channel)) };
  }

  async paidThrough(channel, fields) {
    const paid = await this.paidUnseen(channel, fields);
    channel.acknowledged(await channel.notify(this, paid.trade));
    return paid;
  }

  async startRefund(order, amount) {
    return succeeded(await this.refund(order, amount), 201).refund_no;
  }

  async attemptStates(order) {
    const { data } = succeeded(await this.call(null, 'GET', `/orders/${order.order_no}/payments`));
    return data.map((attempt) => attempt.state).join();
  }

  untilAttempts(order, states) {
    return soon(`the attempts are ${states}`, async () => (await this.attemptStates(order)) === states);
  }

  /** Waits until its refunds have these statuses, and gives the order. */
  untilRefunds(order, statuses) {
    return soon(`the refunds are ${statuses}`, async () => {
      const now = await this.read(order);
      return now.refunds.map((refund) => refund.status).join() === statuses && now;
    });
  }

  async openCases({ order_no }) {
    const { data } = succeeded(await this.admin('GET', '/cases?state=open&limit=1000'));
    return data.filter((found) => found.order_no === order_no);
  }

  untilCase(order, kind) {
    return soon(`a case of ${kind}`, async () => (await this.openCases(order)).find((found) => found.kind === kind));
  }

  resolve({ id }, action, note) {
    return this.admin('POST', `/cases/${id}/resolve`, { action, note });
  }
}

/** Runs named scenarios side by side on one shop, and then audits it. */
export async function scenarios(t, shop, all) {
  await Promise.all(Object.entries(all).map(([name, run]) => t.test(name, run)));
  await shop.audit();
}

/** The scenarios that `make(channel)` gives, for each channel. */
export const forEachChannel = (shop, make) =>
  Object.fromEntries(
    shop.channels.flatMap((one) => Object.entries(make(one)).map(([name, run]) => [`${one.name}: ${name}`, run])),
  );

export const TOGETHER = { concurrency: true };
/** For tests of notices, which a query must not get ahead of. */
export const NO_QUERIES = 'query_after = "1h"';

// Buyers who order, pay, cancel and get refunds. Each keeps what they were told, to be held against the database.
import assert from 'node:assert/strict';
import { basket, distinct, payment, succeeded } from '../e2e/support/index.mjs';
import { groupBy, inTurns, Load } from './load.mjs';

const STOCK = { goods: 100_000, scarce: 12, cards: 5000 };
const PAY_WITHIN_MS = 15 * 60_000;
const HONEST_REFUSALS = ['out_of_stock', 'coupon_unavailable', 'duplicate_order'];
// The events that must have led to each status.
const HISTORY = {
  pending: [],
  cancelled: ['cancelled'],
  expired: ['expired'],
  paid: ['paid'],
  completed: ['paid', 'completed'],
  refunded: ['paid', 'refunded'],
};

export class ShopLoad extends Load {
  buyers = [];

  async prepare() {
    await this.app.product('goods', { initial_stock: STOCK.goods });
    await this.app.product('scarce', { initial_stock: STOCK.scarce });
    await this.app.keyProduct('cards', STOCK.cards);
    await this.app.coupon('FEW', { amount_off: 100, max_uses: 10 });
  }

  async visit(number, random) {
    const sku = random.pick(['goods', 'goods', 'cards', 'cards', 'scarce']);
    const body = basket(sku, 1, random.oneIn(6) ? { coupon: 'FEW' } : {});
    const buyer = { user: `u${number}`, sku, body, orders: [], payments: [], refunds: [], status: 'pending' };
    this.buyers.push(buyer);
    const keys = [random.oneIn(3) ? await this.#token(buyer) : `key-${number}`];
    // A second tab, with the same purchase under another key.
    if (random.oneIn(3)) keys.push(`tab-${number}`);
    await Promise.all(keys.map((key, tab) => this.#order(buyer, key, random.fork(`tab ${tab}`))));
    const order = buyer.orders[0]?.reply.json;
    if (!order) return;
    const plan = random.pick(['leave', 'cancel', 'cancel, then pay', 'pay', 'pay', 'pay twice', 'refund']);
    if (plan.startsWith('cancel')) await this.#cancel(buyer, order, random);
    if (plan !== 'leave' && plan !== 'cancel') await this.#pay(buyer, order, random, 'first');
    if (plan === 'pay twice') await this.#pay(buyer, order, random, 'second');
    if (plan === 'refund' && sku !== 'scarce' && !body.coupon) await this.#refund(buyer, order, random);
  }

  async #token({ user }) {
    return succeeded(await this.settle(() => this.app.call(user, 'POST', '/tokens')), 201).token;
  }

  async #order(buyer, key, random) {
    for (const reply of await this.repeat(random, () => this.app.submit(buyer.user, key, buyer.body))) {
      if (reply.status === 201) buyer.orders.push({ key, reply });
      else if (reply.json.code !== 'token_expired' || !this.rig.hasTimeJumped) {
        assert.ok(HONEST_REFUSALS.includes(reply.json.code), reply.text);
      }
    }
  }

  async #cancel(buyer, order, random) {
    for (const reply of await this.repeat(random, () => this.app.cancel(order))) {
      if (reply.status === 409 && this.rig.hasTimeJumped) continue;
      buyer.status = succeeded(reply).status;
    }
  }

  /** A node whose clock is far off refuses the signature's time. Every other try then goes by such a clock. */
  async #notify(random, type, data) {
    const clock = this.app.nodes.find((node) => node.clock)?.clock;
    const request = (tries) => this.app.notify(type, data, { age: tries % 2 ? -(clock?.offset ?? 0) : 0 });
    const replies = await this.repeat(random, request, (reply) => clock && reply.status === 401);
    const results = replies.map((reply) => succeeded(reply).result).filter((result) => result !== 'duplicate');
    assert.ok(results.length <= 1 && !results.includes('mismatch'), `one ${type} notice was ${results}`);
    return results[0];
  }

  async #pay(buyer, order, random, which) {
    const transaction_id = `${which}-${order.order_no}`;
    const result = await this.#notify(random, 'payment.succeeded', payment(order, { transaction_id }));
    buyer.payments.push({ transaction_id, result });
    if (buyer.status === 'pending') buyer.status = buyer.sku === 'cards' ? 'completed' : 'paid';
  }

  /** In two halves, so that the amount alone would not stop a doubled one. */
  async #refund(buyer, order, random) {
    for (const key of ['first half', 'second half']) {
      const replies = await this.repeat(random, () => this.app.refund(order, order.amount / 2, key));
      const numbers = new Set(replies.map((reply) => succeeded(reply, 201).refund_no));
      this.expect(numbers.size === 1, `one key gave ${order.order_no} several refunds`, 'doubled');
      buyer.refunds.push(...numbers);
      await this.#notify(random, 'refund.succeeded', { refund_no: buyer.refunds.at(-1) });
    }
    buyer.status = 'refunded';
  }

  async compare() {
    // From the tables, since Redis could replay what the database had lost.
    const orders = await this.app.sql('SELECT order_no, user_id, status, created_at, paid_at FROM orders');
    const payments = await this.app.sql('SELECT order_no, transaction_id, result FROM payments');
    const refunds = await this.app.sql(
      'SELECT o.order_no, r.refund_no, r.status FROM refunds r JOIN orders o ON o.id = r.order_id',
    );
    const stored = {
      ordersOf: groupBy(orders, (row) => row.user_id),
      paymentsOf: groupBy(payments, (row) => row.order_no),
      refundsOf: groupBy(refunds, (row) => row.order_no),
    };
    for (const buyer of this.buyers) {
      this.#compareOrders(buyer, stored.ordersOf(buyer.user));
      this.#compareMoney(buyer, stored);
    }
    if (this.tally.lost > 0) return;
    await this.#compareStock();
    await this.#compareEvents(orders, refunds);
    await this.#askAgain();
    this.note = `${orders.length} orders, ${payments.length} payments, ${refunds.length} refunds`;
  }

  #compareOrders({ user, orders: told, status }, rows) {
    const numbers = new Set(told.map(({ reply }) => reply.json.order_no));
    for (const number of numbers) {
      const isStored = rows.some((row) => row.order_no === number);
      this.expect(isStored, `${user}'s order ${number} is lost`, 'lost');
    }
    for (const row of rows) this.expect(numbers.has(row.order_no), `${user} was never told of ${row.order_no}`);
    const isOnePerKey = distinct(told.map(({ key }) => key)) === distinct(told.map(({ reply }) => reply.text));
    // If the clock jumped between two tabs, the first one's order was past its time when the second came.
    const hadLapsed = this.rig.hasTimeJumped && Math.abs(rows[0]?.created_at - rows[1]?.created_at) >= PAY_WITHIN_MS;
    this.expect(isOnePerKey && rows.length <= (hadLapsed ? 2 : 1), `${user}'s purchase is doubled`, 'doubled');

    const row = rows.find(({ order_no }) => order_no === told[0]?.reply.json.order_no);
    if (!row || (this.rig.hasTimeJumped && row.status === 'expired' && row.paid_at === null)) return;
    this.expect(row.status === status, `${user}'s order is ${row.status}, and should be ${status}`);
  }

  #compareMoney({ user, orders, payments, refunds }, stored) {
    const number = orders[0]?.reply.json.order_no;
    const rows = stored.paymentsOf(number);
    for (const { transaction_id, result } of payments) {
      const isStored = rows.some((row) => row.transaction_id === transaction_id && (!result || row.result === result));
      this.expect(isStored, `${user}'s payment ${transaction_id} is lost`, 'lost');
    }
    const applied = rows.filter((row) => row.result === 'applied').length;
    this.expect(rows.length <= payments.length && applied <= 1, `${user}'s payment is doubled`, 'doubled');

    const refundRows = stored.refundsOf(number);
    for (const refund of refunds) {
      const isStored = refundRows.some((row) => row.refund_no === refund && row.status === 'succeeded');
      this.expect(isStored, `${user}'s refund ${refund} is lost`, 'lost');
    }
    // Each payment that did not pay the order is sent back once.
    const due = refunds.length + rows.length - applied;
    const count = refundRows.length > due ? 'doubled' : undefined;
    this.expect(refundRows.length === due, `${user} has ${refundRows.length} refunds, and is due ${due}`, count);
  }

  async #compareStock() {
    const held = "SELECT COUNT(*) FROM orders WHERE status NOT IN ('cancelled', 'expired') AND items LIKE";
    for (const sku of ['goods', 'scarce']) {
      // In one statement, since orders may be expiring.
      const [{ stock, sold }] = await this.app.sql(
        `SELECT stock, (${held} '%${sku}%') AS sold FROM products WHERE sku = '${sku}'`,
      );
      this.expect(stock >= 0 && stock + sold === STOCK[sku], `${sku} has sold ${sold} and has ${stock} left`);
    }
    const delivered = this.buyers.filter(({ sku, status }) => sku === 'cards' && HISTORY[status].includes('paid'));
    const keys = [];
    await inTurns(delivered, async ({ user, orders }) => {
      const read = await this.settle(() => this.app.call(null, 'GET', `/orders/${orders[0].reply.json.order_no}`));
      const { keys: own, status } = succeeded(read);
      this.expect(own.length === (status === 'expired' ? 0 : 1), `${user} has ${own.length} card keys`);
      keys.push(...own);
    });
    this.expect(distinct(keys) === keys.length, 'a card key was delivered twice', 'doubled');
  }

  async #compareEvents(orders, refunds) {
    const nameOf = ({ type, data }) => `${type} ${data.refund_no ?? data.order_no}`;
    const owed = [
      ...orders.flatMap((row) => ['created', ...HISTORY[row.status]].map((type) => `order.${type} ${row.order_no}`)),
      ...refunds.map((row) => `refund.requested ${row.refund_no}`),
    ];
    await this.awaitEvents(() => {
      const came = new Set(this.rig.events.map(nameOf));
      return owed.filter((name) => !came.has(name));
    });
    const events = this.rig.events.filter(({ type }) => type !== 'alert.raised');
    const [named, numbers] = [groupBy(events, nameOf), new Set(orders.map((row) => row.order_no))];
    for (const event of events) {
      this.expect(named(nameOf(event))[0].id === event.id, `${nameOf(event)} came under two ids`, 'doubled');
      this.expect(numbers.has(event.data.order_no), `${nameOf(event)} is about no stored order`);
    }
  }

  /** With the nodes' and Redis's memory gone, each key must still give its first answer. */
  async #askAgain() {
    await this.rig.redis?.command('flushall');
    await this.app.crashAndRestart();
    await inTurns(this.buyers, async ({ user, body, orders: [first] }) => {
      const again = first && (await this.settle(() => this.app.submit(user, first.key, body)));
      this.expect(again?.text === first?.reply.text, `${user}'s key now gives ${again?.text}`, 'doubled');
    });
  }
}

// Buyers who order and pay without pause, retrying as well-behaved callers do, while a test breaks something.
import assert from 'node:assert/strict';
import { distinct, eventually, succeeded, times, untilSettled } from './checks.mjs';
import { basket, payment } from './shop.mjs';

const CALLERS = 8;
const KEYS = 20_000;

export class Traffic {
  /** What each buyer was told, by their number. */
  acknowledged = new Map();
  #buyers = 0;
  #stopping = false;

  static async start(t, shop) {
    const traffic = new Traffic();
    traffic.shop = shop;
    await shop.keyProduct('k', KEYS);
    traffic.running = times(CALLERS, () => traffic.#buyUntilStopped());
    traffic.running.catch((error) => {
      traffic.failure = error;
    });
    t.after(() => {
      traffic.#stopping = true;
    });
    await traffic.goesOn();
    return traffic;
  }

  #submit(buyer) {
    return untilSettled(() => this.shop.submit(`u${buyer}`, `key-${buyer}`, basket('k')));
  }

  async #buyUntilStopped() {
    while (!this.#stopping && this.#buyers < KEYS) {
      const buyer = this.#buyers++;
      // Twice at once, so that every fault meets repeats in flight.
      const [reply, twin] = await times(2, () => this.#submit(buyer));
      const order = succeeded(reply, 201);
      assert.equal(twin.text, reply.text);
      const paid = succeeded(await untilSettled(() => this.shop.notify('payment.succeeded', payment(order))));
      assert.match(paid.result, /^(applied|duplicate)$/);
      this.acknowledged.set(buyer, reply);
    }
  }

  /** Waits until every caller could have made a few more purchases. */
  goesOn() {
    const goal = this.acknowledged.size + CALLERS * 4;
    return eventually(
      'orders go on',
      () => {
        if (this.failure) throw this.failure;
        return this.acknowledged.size >= goal;
      },
      60_000,
    );
  }

  /** Stops, and holds what the buyers were told against what is stored. `others` were bought and paid beside it. */
  async verify(others = []) {
    this.#stopping = true;
    await this.running;
    const orders = [...this.acknowledged.values()].map((reply) => reply.json).concat(others);
    const promised = orders.map((order) => order.order_no).sort();
    const bought = this.#buyers + others.length;
    // From the table, since Redis could replay an order that the database had lost.
    const stored = await this.shop.sql('SELECT order_no, status FROM orders');
    assert.deepEqual(stored.map((row) => row.order_no).sort(), promised);
    assert.deepEqual([distinct(promised), new Set(stored.map((row) => row.status))], [bought, new Set(['completed'])]);
    const [{ payments }] = await this.shop.sql('SELECT COUNT(*) AS payments FROM payments');
    const product = succeeded(await untilSettled(() => this.shop.admin('GET', '/products/k')));
    assert.deepEqual([payments, product.stock], [bought, KEYS - bought]);
    await this.shop.audit();
  }
}

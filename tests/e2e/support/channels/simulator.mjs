// What the simulated payment channels share: a TLS server on loopback, its books, and ways to disturb a call.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { defer } from '../cleanup.mjs';
import { TLS } from './keys.mjs';

/**
 * A subclass has `read(request, body)`, which checks our signature and gives `{operation, number, ...}`, and a method
 * for each operation, which gives `{status, headers, body}`.
 */
export class Simulator {
  calls = [];
  trades = new Map();
  refunds = new Map();
  #hooks = new Set();
  #faults = [];

  async listen(t, { privatePem: key, certificate: cert } = TLS) {
    this.server = https.createServer({ key, cert }, (request, response) =>
      this.#serve(request, response).catch((error) => {
        if (error.code !== 'ECONNRESET') this.#faults.push(error);
        response.destroy();
      }),
    );
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `https://127.0.0.1:${this.server.address().port}`;
    defer(t, () => {
      this.server.close();
      this.server.closeAllConnections();
      assert.deepEqual(this.#faults, [], 'the channel was sent something that it would not take');
    });
    return this;
  }

  async #serve(request, response) {
    const call = this.read(request, (await buffer(request)).toString());
    this.calls.push(call);
    let answer = await this.#disturb('before', call);
    if (!answer) {
      const made = this[call.operation](call);
      answer = (await this.#disturb('after', call, made)) ?? made;
    }
    response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
  }

  #disturb(moment, call, answer) {
    const fits = (hook) =>
      hook.moment === moment && hook.operation === call.operation && call.number.startsWith(hook.number);
    return [...this.#hooks].find(fits)?.act(call, answer);
  }

  /**
   * Runs `act(call, answer)` 'before' or 'after' the channel acts on each such call about a number that begins so.
   * What it gives is sent instead of the answer. Returns a function that ends this.
   */
  on(moment, operation, number, act) {
    const hook = { moment, operation, number, act };
    this.#hooks.add(hook);
    return () => this.#hooks.delete(hook);
  }

  count(operation, number) {
    return this.calls.filter((call) => call.operation === operation && call.number.startsWith(number)).length;
  }

  /** The settings table for this simulator. Whatever the `changes`, it names no other server. */
  toml(changes) {
    const values = {
      ca_file: TLS.certificateFile,
      notify_url: `https://shop.example/v1/callbacks/${this.name}`,
      ...this.settings,
      ...changes,
      base_url: changes?.base_url?.(this.baseUrl) ?? this.baseUrl,
    };
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    return `[payments.${this.name}]\n${given.map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`).join('')}`;
  }

  /** The buyer pays. Nobody is told. */
  pay({ attempt_no }) {
    const trade = this.trades.get(attempt_no);
    assert.notEqual(trade.state, 'closed');
    return Object.assign(trade, { state: 'paid', id: `4200${randomInt(2 ** 47)}` });
  }

  /** Books a refund, once for each number. */
  book(number, transactionId, amount, status) {
    const trade = [...this.trades.values()].find(({ id }) => id === transactionId);
    if (!this.refunds.has(number)) this.refunds.set(number, { number, trade, amount, status });
    assert.equal(this.refunds.get(number).amount, amount);
    assert.ok(this.paidBack(trade).reduce((sum, part) => sum + part, 0) <= trade.amount, 'refunded past the payment');
    return this.refunds.get(number);
  }

  /** The amounts that have left, or are leaving, the merchant's account for that trade. */
  paidBack(trade) {
    const refunds = [...this.refunds.values()].filter((refund) => refund.trade === trade && refund.status !== 'CLOSED');
    return refunds.map((refund) => refund.amount);
  }
}

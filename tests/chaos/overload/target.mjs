// One node under a memory cap, with what an overload needs of either job.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { API_KEY, basket, defer, requestHead, send, succeeded } from '../../e2e/support/index.mjs';
import { inTurns } from '../load.mjs';
import { Rig } from '../rig.mjs';

export const MIB = 1 << 20;

export class Target {
  peakMib = 0;
  #buyers = 0;

  /** The node is killed once its resident memory has passed `capMib`, as a container would be. */
  static async open(t, setup, { capMib, ...options }) {
    const rig = await Rig.open(t, setup, options);
    const target = Object.assign(new Target(), { t, rig, capMib, app: rig.app, node: rig.app.nodes[0] });
    // Each thread has memory of its own, so a cap holds only for a given number of them.
    rig.app.configure({ top: 'threads = 2', openFiles: options.openFiles });
    await rig.app.start();
    if (!setup.isGateway) await rig.app.product('a');
    const watch = setInterval(() => target.#measure(), 50);
    defer(t, () => {
      clearInterval(watch);
      assert.ok(target.peakMib <= capMib, `it took ${target.peakMib} MiB, and was killed at its cap of ${capMib}`);
    });
    return target;
  }

  #measure() {
    if (this.node.process.exitCode !== null || this.node.process.signalCode !== null) return;
    const [, kib = 0] = readFileSync(`/proc/${this.node.process.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/) ?? [];
    this.peakMib = Math.max(this.peakMib, Math.ceil(kib / 1024));
    if (this.peakMib > this.capMib) this.node.process.kill('SIGKILL');
  }

  get memory() {
    this.#measure();
    return `peak ${this.peakMib} of ${this.capMib} MiB`;
  }

  /** A purchase by a buyer who has made no other. The name is also its key. */
  purchase(name = `buyer-${this.#buyers++}`) {
    const caller = this.rig.isGateway
      ? { authorization: `Bearer ${name}` }
      : { authorization: `Bearer ${API_KEY}`, 'x-user-id': name };
    const headers = { ...caller, 'idempotency-key': name, 'content-type': 'application/json' };
    const path = this.rig.isGateway ? '/pay' : '/v1/orders';
    const body = JSON.stringify(basket('a'));
    const head = (more, query = '') => requestHead(`POST ${path}${query}`, { ...headers, ...more });
    return {
      name,
      head,
      bytes: head({ 'content-length': body.length }) + body,
      send: (other = body, more = {}) =>
        send(this.node.port, 'POST', path, { body: other, headers: { ...headers, ...more } }),
    };
  }

  /** Honest buyers and the probes get their answers, each at the first try. */
  async assertServes(buyers = 10) {
    await inTurns(Array(buyers), async () => succeeded(await this.purchase().send(), 201));
    for (const path of ['/healthz', '/readyz']) succeeded(await send(this.node.adminPort, 'GET', path));
  }
}

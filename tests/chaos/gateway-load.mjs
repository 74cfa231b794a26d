// Callers of a backend that has no defence of its own. What it saw is held against what they were told.
import assert from 'node:assert/strict';
import { route } from '../e2e/support/backend.mjs';
import { eventually, succeeded } from '../e2e/support/index.mjs';
import { groupBy, inTurns, Load, RECOVERY_MS } from './load.mjs';
import { GATEWAY_LEASE_MS } from './rig.mjs';

export const GATEWAY_SETTINGS = `lease = "${GATEWAY_LEASE_MS}ms"
${route('POST /keyless/{number}', 'key = "content"', 'window = "12h"')}`;

// Past the size from which an answer is stored apart from its record.
const LARGE_ANSWER_BYTES = 40_000;

export class GatewayLoad extends Load {
  /** By their paths, which differ. */
  requests = new Map();

  prepare() {
    this.rig.answer = ({ url }, response, n) => {
      const request = this.requests.get(url);
      if (request.manner === 'busy at first' && request.calls++ === 0) {
        return response.writeHead(503, { 'retry-after': 0 }).end();
      }
      const answer = JSON.stringify({ n }).padEnd(request.manner === 'large' ? LARGE_ANSWER_BYTES : 0);
      request.effects.push(answer);
      const end = () => (request.manner === 'hangs up' ? response.destroy() : response.writeHead(201).end(answer));
      return setTimeout(end, request.ms);
    };
  }

  async visit(number, random) {
    const isKeyless = random.oneIn(4);
    const path = `/${isKeyless ? 'keyless' : 'pay'}/${number}`;
    const headers = { authorization: `Bearer u${number}` };
    const request = {
      path,
      send: () => this.app.post(isKeyless ? null : `key-${number}`, { number }, { path, headers }),
      manner: random.oneIn(6) ? random.pick(['busy at first', 'large', 'large', 'hangs up']) : 'plain',
      ms: random.oneIn(40) ? GATEWAY_LEASE_MS + 200 : random.below(40),
      calls: 0,
      effects: [],
      answers: [],
    };
    this.requests.set(path, request);
    for (let round = random.pick([1, 2]); round > 0; round--) {
      for (const reply of await this.repeat(random, request.send)) this.#hear(request, reply);
    }
  }

  #hear(request, reply) {
    if (reply.status === 201) request.answers.push(reply.text);
    else assert.equal(reply.json?.code, 'outcome_unknown', reply.text);
  }

  async compare() {
    const inFlight = () => this.app.sql("SELECT id FROM gateway_requests WHERE state = 'in_flight'");
    await eventually('no request is left in flight', async () => (await inFlight()).length === 0, RECOVERY_MS);
    const rows = await this.app.sql("SELECT request, state FROM gateway_requests WHERE state <> 'freed'");
    const recordsOf = groupBy(rows, (row) => row.request);
    for (const { path, answers, effects } of this.requests.values()) {
      const states = recordsOf(`POST ${path}`).map((row) => row.state);
      const isKept = answers.length > 0 ? states.includes('answered') : effects.length === 0 || states.length > 0;
      this.expect(isKept, `the record of ${path} is lost`, 'lost');
      this.expect(states.length <= 1, `${path} has the records ${states}`, 'doubled');
    }
    // With the nodes' and Redis's memory gone, no key may reach the backend again.
    await this.rig.redis?.command('flushall');
    await this.app.crashAndRestart();
    await inTurns(this.requests.values(), async (request) => this.#hear(request, await this.settle(request.send)));
    if (this.tally.lost === 0) await this.#settleUnknown();
    for (const { path, answers, effects } of this.requests.values()) {
      this.expect(effects.length <= 1, `${path} reached the backend ${effects.length} times`, 'forwardedTwice');
      const isTrue = answers.every((answer) => answer === effects[0]);
      this.expect(isTrue, `${path} was given an answer that is not the backend's first`);
    }
  }

  /** As an operator would: looks in the backend, and releases what never got there. Each must have had its alert. */
  async #settleUnknown() {
    const unknown = await this.app.list('/requests?state=unknown&limit=1000');
    await this.awaitEvents(() =>
      unknown
        .filter(({ id }) => !this.rig.events.some(({ data }) => data.detail.includes(id)))
        .map(({ id }) => `outcome_unknown ${id}`),
    );
    await inTurns(unknown, async ({ id, path }) => {
      const request = this.requests.get(path);
      const verdict = request.effects.length > 0 ? 'close' : 'release';
      succeeded(await this.settle(() => this.app.admin('POST', `/requests/${id}/${verdict}`)));
      Object.assign(request, { manner: 'plain', ms: 0 });
      const reply = await this.settle(request.send);
      this.expect(reply.status === (verdict === 'close' ? 409 : 201), `after ${verdict}, ${path} got ${reply.text}`);
    });
    for (const { path, effects } of this.requests.values()) this.expect(effects.length, `${path} was never forwarded`);
    this.note = `${this.requests.size} requests, ${unknown.length} unknown`;
  }
}

// Callers who arrive at a steady pace, repeat themselves and retry, and the tally of what became of them.
import { setTimeout as pause } from 'node:timers/promises';
import { defer, eventually, times } from '../e2e/support/index.mjs';

const ARRIVAL_PAUSE_MS = 25;
const MOST_CALLERS = 40;
const RETRY_PAUSE_MS = 60;
// A caller who has heard nothing by then sends the request again, while the first may still be running.
const IMPATIENCE_MS = 1000;
export const RECOVERY_MS = 90_000;

const saysRetry = (reply) => [429, 502, 503].includes(reply.status) || reply.json?.code === 'in_progress';

/** Subclasses give `prepare()`, `visit(number, random)` for one caller, and `compare()`. */
export class Load {
  /** `operations` have a final answer. Tries that had none were `cut` off, or told `later`. */
  tally = { operations: 0, cut: 0, later: 0, lost: 0, doubled: 0, forwardedTwice: 0 };
  problems = [];
  #callers = new Set();
  #isAbandoned = false;

  constructor(rig, random) {
    this.rig = rig;
    this.app = rig.app;
    this.random = random;
  }

  async start() {
    await this.prepare();
    let arrived = 0;
    this.arrivals = setInterval(() => {
      if (this.#callers.size >= MOST_CALLERS) return;
      const number = arrived++;
      const caller = this.visit(number, this.random.fork(number))
        .catch((error) => this.problems.push(`caller ${number}: ${error.message}`))
        .finally(() => this.#callers.delete(caller));
      this.#callers.add(caller);
    }, ARRIVAL_PAUSE_MS);
    defer(this.rig.t, () => {
      clearInterval(this.arrivals);
      this.#isAbandoned = true;
    });
    await this.goesOn();
  }

  /** Waits for that many more final answers. */
  goesOn(operations = 30) {
    const goal = this.tally.operations + operations;
    return eventually('callers are served', () => this.tally.operations >= goal, RECOVERY_MS);
  }

  /** Lets those who have begun finish. */
  async stop() {
    clearInterval(this.arrivals);
    await Promise.all(this.#callers);
  }

  /** Notes a broken promise. `count` names the figure that it adds to, if any. */
  expect(holds, problem, count) {
    if (holds) return;
    this.problems.push(problem);
    if (count) this.tally[count]++;
  }

  /** Tries until the answer says what happened. `request` is told how many tries went before. */
  async settle(request, mustRetry = () => false) {
    let reply;
    for (let tries = 0, end = Date.now() + RECOVERY_MS; Date.now() < end && !this.#isAbandoned; tries++) {
      reply = await request(tries).catch((error) => ({ error }));
      const isFinal = !reply.error && !saysRetry(reply) && !mustRetry(reply);
      if (reply.error?.code !== 'ECONNREFUSED') this.tally[isFinal ? 'operations' : reply.error ? 'cut' : 'later']++;
      if (isFinal) return reply;
      await pause(Math.min(RETRY_PAUSE_MS * (tries + 1), 500));
    }
    throw new Error(`no final answer; the last was ${reply?.error ?? reply?.text}`);
  }

  /** Sends one to three copies at once, and one more if they are slow. Gives every final answer. */
  async repeat(random, request, mustRetry) {
    const copies = times(random.pick([1, 1, 2, 3]), () => this.settle(request, mustRetry));
    const isSlow = await Promise.race([copies.then(() => false), pause(IMPATIENCE_MS, true)]);
    return (await Promise.all([copies, isSlow ? this.settle(request, mustRetry) : []])).flat();
  }

  /** Waits until `missing()` names no event, and notes those that never come. */
  async awaitEvents(missing) {
    await eventually('the events arrive', () => missing().length === 0, RECOVERY_MS).catch(() => {});
    for (const event of missing()) this.problems.push(`the event ${event} never came`);
  }

  async verify() {
    await this.stop();
    await this.compare();
    const { status, output } = await this.app.run(['audit']);
    this.expect(status === 0, `audit failed:\n${output}`);
  }
}

export function groupBy(rows, keyOf) {
  const groups = Map.groupBy(rows, keyOf);
  return (key) => groups.get(key) ?? [];
}

/** Calls `each` for all the items, a few at a time. */
export async function inTurns(items, each) {
  const queue = [...items];
  await times(8, async () => {
    while (queue.length) await each(queue.pop());
  });
}

// Ten times the purchases that a node on a slow disk can serve, from callers who do not slow down for it.
import assert from 'node:assert/strict';
import net from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { defer, distinct, eventually, send, succeeded, times, untilSettled } from '../../e2e/support/index.mjs';
import { inTurns, RECOVERY_MS } from '../load.mjs';
import { Target } from './target.mjs';

// The short form shrinks the queue, and with it the batches, so that less load is too much.
const SIZES = {
  full: { syncMs: 1000, burst: 1000, seconds: 12, tables: '', capMib: 400 },
  short: { syncMs: 250, burst: 50, seconds: 2, tables: '[limits]\nqueue = 50', capMib: 128 },
};
// The backend shares its process with the callers, and may be too busy to accept a connection.
const SAFE_TO_RETRY = /^HTTP\/1.1 503 .*^retry-after: |"upstream_unavailable"/ims;
const MOST_CONNECTIONS = 15_000;
// As many as a listener's backlog is sure to hold.
const MOST_AT_ONCE = 100;

/** Kept connections and the least parsing, since Node's own client could not offer this load. */
class Sender {
  #idle = [];
  waiting = 0;

  constructor(t, port) {
    this.t = t;
    this.port = port;
  }

  /** Gives `{status, text, ms}`. The status of a broken connection is 0. */
  async send(bytes) {
    const socket = this.#idle.pop() ?? this.#connect();
    const began = Date.now();
    this.waiting++;
    socket.text = '';
    socket.write(bytes);
    const status = await new Promise((resolve) => {
      socket.resolve = resolve;
    });
    this.waiting--;
    if (status && !/^connection: close/im.test(socket.text)) this.#idle.push(socket);
    return { status, text: socket.text, ms: Date.now() - began };
  }

  #connect() {
    const socket = net.connect({ host: '127.0.0.1', port: this.port, noDelay: true }).setEncoding('latin1');
    defer(this.t, () => socket.destroy());
    socket.on('error', () => {}).on('close', () => socket.resolve(0));
    return socket.on('data', (text) => {
      socket.text += text;
      const [, length] = socket.text.match(/^content-length: (\d+)\r/im) ?? [];
      const bodyAt = socket.text.indexOf('\r\n\r\n') + 4;
      if (bodyAt > 4 && socket.text.length >= bodyAt + Number(length)) socket.resolve(Number(socket.text.slice(9, 12)));
    });
  }
}

const percentile = (replies, share) =>
  replies.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor((replies.length - 1) * share)];

async function offer(buy, sender, perSecond, seconds) {
  const [began, offers] = [Date.now(), []];
  while (offers.length < perSecond * seconds) {
    const due = ((Date.now() - began) / 1000) * perSecond - offers.length;
    for (let n = Math.min(due, MOST_AT_ONCE, MOST_CONNECTIONS - sender.waiting); n > 0; n--) offers.push(buy());
    await pause(2);
  }
  return { offers, rate: Math.round(offers.length / ((Date.now() - began) / 1000)) };
}

async function compareStored({ rig, app }, served) {
  if (!rig.isGateway) {
    const stored = (await app.sql('SELECT user_id FROM orders')).map((row) => row.user_id);
    return assert.deepEqual(stored.sort(), served.sort());
  }
  const forwarded = rig.backend.calls.map(({ headers }) => headers['idempotency-key']);
  assert.equal(distinct(forwarded), forwarded.length, 'a request was forwarded twice');
  assert.equal(forwarded.length, served.length, 'some requests were forwarded, and then refused');
  assert.deepEqual(await app.list('/alerts'), []);
}

/** With the queue far from full, a line that does not move must still be closed to newcomers. */
async function refuseBehindStalledLine(t, setup) {
  const target = await Target.open(t, setup, SIZES.full);
  const sender = new Sender(t, target.node.port);
  const answers = [];
  const buy = () => sender.send(target.purchase().bytes).then((reply) => answers.push(reply));
  target.rig.disk.set('hold');
  buy();
  await eventually('the disk stalls', () => target.rig.disk.isSet('held'), RECOVERY_MS);
  times(600, buy);
  await eventually('a purchase is refused', () => buy() && answers.length > 0, RECOVERY_MS);
  assert.match(answers[0].text, /503 .*overloaded/s);
  await target.node.kill();
}

export async function flood(t, { setup, isShort }) {
  await refuseBehindStalledLine(t, setup);
  const { syncMs, burst, seconds, ...options } = SIZES[isShort ? 'short' : 'full'];
  const target = await Target.open(t, setup, options);
  target.rig.answer = (_call, response) => response.writeHead(201, { 'content-length': 0 }).end();
  target.rig.disk.set('pause', syncMs);
  const sender = new Sender(t, target.node.port);
  const buy = async () => {
    const { name, bytes } = target.purchase();
    return { name, ...(await sender.send(bytes)) };
  };
  // What it can serve is a full batch for each sync, and half of that where a request takes two commits.
  const warmUp = await times(burst, buy);
  const sizes = (await send(target.node.adminPort, 'GET', '/metrics')).text.matchAll(
    /^orderonce_batch_size_bucket\{le="(\d+)"\} (\d+)/gm,
  );
  const [, batch] = [...sizes].reduce((largest, next) => (Number(next[2]) > Number(largest[2]) ? next : largest));
  const capacity = Math.min(batch, burst) / (syncMs / 1000) / (setup.isGateway ? 2 : 1);

  const { offers, rate } = await offer(buy, sender, 10 * capacity, seconds);
  succeeded(await send(target.node.adminPort, 'GET', '/healthz'));
  await eventually('every request has an answer', () => sender.waiting === 0, RECOVERY_MS);
  const replies = await Promise.all(offers);
  const served = replies.filter(({ status }) => status === 201);
  const refused = replies.filter(({ status }) => status !== 201);
  for (const { text } of refused) assert.match(text, SAFE_TO_RETRY);
  assert.ok(refused.length > served.length, 'the node was not overloaded');
  const note =
    `can serve ${capacity}/s, offered ${rate}/s; served ${served.length} (median ${percentile(served, 0.5)} ms), ` +
    `refused ${refused.length} (median ${percentile(refused, 0.5)} ms, 99% in ${percentile(refused, 0.99)} ms); ` +
    target.memory;
  assert.ok(percentile(refused, 0.5) < percentile(served, 0.5), `refusals waited in the queue: ${note}`);

  target.rig.disk.clear('pause');
  const names = [...warmUp, ...served].filter(({ status }) => status === 201).map(({ name }) => name);
  await compareStored(target, names).catch((error) => assert.fail(`${error.message.slice(0, 500)}: ${note}`));
  await inTurns(refused.slice(-100), async ({ name }) =>
    succeeded(await untilSettled(target.purchase(name).send), 201),
  );
  await target.assertServes();
  await target.app.audit();
  return { operations: replies.length, later: refused.length, note };
}

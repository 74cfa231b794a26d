// Thousands of connections that send or read next to nothing, while honest buyers come.
import { readdirSync } from 'node:fs';
import {
  API_KEY,
  basket,
  defer,
  eventually,
  requestHead,
  succeeded,
  untilSettled,
  Wire,
} from '../../e2e/support/index.mjs';
import { inTurns, RECOVERY_MS } from '../load.mjs';
import { MIB, Target } from './target.mjs';

const SIZES = {
  full: { connections: 10_000, slowReaders: 1000, capMib: 512 },
  short: { connections: 1500, slowReaders: 20, capMib: 160 },
};
// A common limit, and fewer than the crowd.
const FEW_FILES = 1024;
// So that all are still there, however long they take to open. tests/e2e/once/http.test.mjs tests the timeouts.
const PATIENT = '[limits]\nclient_timeout = "10m"\nidle_timeout = "10m"';
const DRIP_MS = 2000;

/** A request whose answer, or answers, are far more than a socket holds. */
async function prepareLargeReads({ rig, app }) {
  if (rig.isGateway) {
    const large = Buffer.alloc(8 * MIB);
    rig.answer = ({ method }, response) => response.writeHead(201).end(method === 'GET' ? large : '');
    return requestHead('GET /large', {});
  }
  await inTurns(Array(200).keys(), async (i) => {
    const order = await app.submit(`reader-${i}`, 'key', basket('a'));
    succeeded(order, 201);
  });
  return requestHead('GET /v1/orders?limit=1000', { authorization: `Bearer ${API_KEY}` }).repeat(200);
}

async function gather(target, { connections, slowReaders }) {
  const { t, node } = target;
  const largeReads = await prepareLargeReads(target);
  const manners = [
    { first: () => '' },
    { first: () => requestHead('GET /.orderonce/tokens', {}) },
    { first: () => 'POST /v1/orders HTTP/1.1\r\nx-slow: ', drips: true },
    { first: () => target.purchase().head({ 'content-length': 10_000 }), drips: true },
  ];
  const wires = [];
  await inTurns(Array(connections).keys(), async (i) => {
    const isReader = i % (connections / slowReaders) === 0;
    const { first, drips } = isReader ? { first: () => largeReads } : manners[i % manners.length];
    const wire = Object.assign(await Wire.open(t, node.port, first()), { drips });
    if (isReader) wire.socket.pause();
    wires.push(wire);
  });
  const drip = setInterval(() => {
    for (const wire of wires) if (wire.drips && !wire.isClosed) wire.socket.write(' ');
  }, DRIP_MS);
  defer(t, () => clearInterval(drip));
  return wires;
}

const openFilesOf = ({ node }) => readdirSync(`/proc/${node.process.pid}/fd`).length;

async function serveAmong(t, setup, sizes, openFiles) {
  const target = await Target.open(t, setup, { capMib: sizes.capMib, tables: PATIENT, openFiles });
  const filesAtRest = openFilesOf(target);
  const wires = await gather(target, sizes);
  if (!openFiles) await eventually('all are accepted', () => openFilesOf(target) > sizes.connections, RECOVERY_MS);
  // Until the slow readers' sockets are full, their requests are real work, and may fill the queues.
  await eventually('the node has caught up', () => target.node.isReady(), RECOVERY_MS);
  // Those who came a moment ago are not yet taken for stalled.
  if (openFiles) succeeded(await untilSettled(target.purchase().send), 201);
  await target.assertServes(50);
  const { memory } = target;
  for (const wire of wires) wire.socket.destroy();
  await eventually('their connections are let go', () => openFilesOf(target) < filesAtRest + 100, RECOVERY_MS);
  await target.assertServes();
  await target.node.kill();
  return memory;
}

export async function crowd(t, { setup, isShort }) {
  const sizes = SIZES[isShort ? 'short' : 'full'];
  const memory = await serveAmong(t, setup, sizes);
  await serveAmong(t, setup, { ...SIZES.short, connections: 2000 }, FEW_FILES);
  return { note: `${sizes.connections} connections, ${memory}; also 2000 with ${FEW_FILES} open files allowed` };
}

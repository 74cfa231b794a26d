// Free loopback ports. They lie below the kernel's own range, where no outgoing connection can take the port of a
// server that is restarting. Test files run side by side, so each holds a block by listening on its first port.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

const FIRST_PORT = 10_000;
const BLOCKS = 50;
const BLOCK_SIZE = 200;

let block;
let handedOut = 0;

function tryListen(port) {
  const server = net.createServer().listen(port, '127.0.0.1');
  return once(server, 'listening').then(
    () => server,
    () => null,
  );
}

async function holdBlock() {
  const start = randomInt(BLOCKS);
  for (let i = 0; i < BLOCKS; i++) {
    const first = FIRST_PORT + ((start + i) % BLOCKS) * BLOCK_SIZE;
    if ((await tryListen(first))?.unref()) return first;
  }
  throw new Error('every block of test ports is taken');
}

export async function freePort() {
  block ??= holdBlock();
  for (let i = 1; i < BLOCK_SIZE; i++) {
    const port = (await block) + 1 + (handedOut++ % (BLOCK_SIZE - 1));
    const server = await tryListen(port);
    if (!server) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error('every port of this block is taken');
}

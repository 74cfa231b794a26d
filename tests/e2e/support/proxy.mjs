// A TCP proxy to a loopback port, which breaks connections at a chosen moment.
import { once } from 'node:events';
import net from 'node:net';
import { defer } from './cleanup.mjs';

// Enough of the previous chunk to find a marker that is split between two.
const OVERLAP_BYTES = 256;

export class TcpProxy {
  /** How many connections `cutAfter` and `cutBefore` have cut. */
  cuts = 0;
  #sockets = new Set();
  #trap;

  static async open(t, targetPort) {
    const proxy = new TcpProxy();
    const server = net.createServer({ noDelay: true }, (client) => proxy.#relay(client, targetPort));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    proxy.port = server.address().port;
    proxy.close = () => {
      server.close();
      proxy.cutAll();
    };
    defer(t, proxy.close);
    return proxy;
  }

  /** The same URL with this proxy as its host. */
  via(url) {
    return url.replace(/127\.0\.0\.1:\d+/, `127.0.0.1:${this.port}`);
  }

  /**
   * Once: lets a client's `marker` through, and cuts that connection in place of the server's answer. So the server
   * has acted, and the client cannot know. A list of markers must pass in order on one connection.
   */
  cutAfter(marker) {
    this.#trap = { markers: [marker].flat(), deliver: true, seen: new WeakMap() };
  }

  /** Like `cutAfter`, but the last marker never reaches the server. */
  cutBefore(marker) {
    this.#trap = { markers: [marker].flat(), deliver: false, seen: new WeakMap() };
  }

  cutAll() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Returns the trap, and disarms it, if these bytes complete its markers. */
  #spring(client, chunk) {
    const trap = this.#trap;
    if (!trap) return undefined;
    let { found, tail } = trap.seen.get(client) ?? { found: 0, tail: Buffer.alloc(0) };
    tail = Buffer.concat([tail, chunk]);
    for (; found < trap.markers.length; found++) {
      const at = tail.indexOf(trap.markers[found]);
      if (at < 0) {
        trap.seen.set(client, { found, tail: tail.subarray(-OVERLAP_BYTES) });
        return undefined;
      }
      tail = tail.subarray(at + Buffer.byteLength(trap.markers[found]));
    }
    this.#trap = undefined;
    return trap;
  }

  #relay(client, targetPort) {
    const server = net.connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(socket);
      socket.on('error', () => other.destroy());
      socket.on('close', () => {
        this.#sockets.delete(socket);
        other.end();
      });
    }
    const cut = () => {
      this.cuts++;
      client.destroy();
      server.destroy();
    };
    let doomed = false;
    client.on('data', (chunk) => {
      const trap = this.#spring(client, chunk);
      if (trap && !trap.deliver) return cut();
      if (trap) doomed = true;
      server.write(chunk);
    });
    server.on('data', (chunk) => (doomed ? cut() : client.write(chunk)));
  }
}

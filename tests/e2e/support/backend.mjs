// Backends for the gateway's tests, and ways to talk to the gateway below HTTP clients.
import { once } from 'node:events';
import net from 'node:net';
import { eventually, succeeded } from './checks.mjs';
import { defer } from './cleanup.mjs';
import { Gateway } from './gateway.mjs';
import { counting, recorder } from './http.mjs';

/** A gateway in front of a `recorder`. Gives the gateway, the backend's calls and its server. */
export async function openGuarded(t, answer = counting(), options = {}) {
  const backend = await recorder(t, answer);
  return [await Gateway.open(t, backend.url, options), backend.calls, backend.server];
}

/** An answer for `recorder` that waits: `finish(n)` lets the nth call have its 201. */
export function holding() {
  const waiting = new Map();
  const answer = (call, response, n) => waiting.set(n, () => counting()(call, response, n));
  answer.reached = (n) => eventually(`the backend has call ${n}`, () => waiting.has(n));
  answer.finish = (n) => waiting.get(n)();
  return answer;
}

export const route = (match, ...lines) => ['', '[[gateway.route]]', `match = "${match}"`, ...lines].join('\n');

export const requestsIn = async (gateway, state) =>
  succeeded(await gateway.admin('GET', `/requests?state=${state}`)).data;

/** A bare connection. `text` is what has arrived, and `until` waits for more. */
export async function connect(t, port) {
  const socket = net.connect(port, '127.0.0.1');
  defer(t, () => socket.destroy());
  await once(socket, 'connect');
  const wire = {
    text: '',
    write: (text) => socket.write(text, 'latin1'),
    until: (pattern) => eventually(`${pattern} arrives`, () => pattern.test(wire.text)),
    closed: () => eventually('the connection closes', () => socket.destroyed),
    destroy: () => socket.destroy(),
  };
  socket
    .on('error', () => {})
    .on('data', (bytes) => {
      wire.text += bytes.toString('latin1');
    });
  return wire;
}

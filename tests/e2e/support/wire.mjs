// A bare connection, for requests that no HTTP client would send: broken, slow or half finished.
import { once } from 'node:events';
import net from 'node:net';
import { eventually } from './checks.mjs';
import { defer } from './cleanup.mjs';

export class Wire {
  received = '';
  isClosed = false;

  static async open(t, port, firstBytes = '') {
    const wire = new Wire();
    wire.socket = net.connect({ host: '127.0.0.1', port, noDelay: true }).setEncoding('utf8');
    defer(t, () => wire.socket.destroy());
    await once(wire.socket, 'connect');
    wire.socket.on('data', (text) => (wire.received += text));
    wire.socket.on('error', () => {}).on('close', () => (wire.isClosed = true));
    wire.socket.write(firstBytes);
    return wire;
  }

  /** Waits for the server to close the connection, and gives its last reply in the form of `send`. */
  async lastReply() {
    await eventually('the server closes the connection', () => this.isClosed, 30_000);
    const last = this.received.split(/(?=HTTP\/1\.1 \d{3} )/).at(-1);
    const [head, text = ''] = last.split('\r\n\r\n');
    const [statusLine, ...lines] = head.split('\r\n');
    const headers = Object.fromEntries(lines.map((line) => line.toLowerCase().split(': ')));
    return { status: Number(statusLine.split(' ')[1]), headers, text, json: text ? JSON.parse(text) : undefined };
  }
}

/** A request's line and headers, as they are sent. */
export const requestHead = (line, headers) =>
  [`${line} HTTP/1.1`, 'host: shop', ...Object.entries(headers).map((pair) => pair.join(': ')), '\r\n'].join('\r\n');

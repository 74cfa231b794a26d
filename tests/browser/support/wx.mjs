// A stand-in for a mini program's `wx`: real HTTP, and a storage that outlives a restart of the app.
import { send } from '../../e2e/support/index.mjs';

// As on Android, where the server's spelling of a header is kept.
const capitalised = (name) => name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

export class Wx {
  items = new Map();
  /** The requests that bore a key, each with its time. */
  writes = [];
  /** One for each coming write. Given a function that sends it, a fault gives the reply, or throws. */
  faults = [];

  request({ url, method, header, data, dataType = 'json', success, fail }) {
    const { port, pathname, search } = new URL(url);
    const forward = () => send(port, method, pathname + search, { headers: header, body: data });
    const key = header['idempotency-key'];
    if (key) this.writes.push({ key, attempt: header['x-attempt'], time: Date.now() });
    Promise.resolve(forward)
      .then((key && this.faults.shift()) || forward)
      .then(
        ({ status, headers, text, json }) =>
          success({
            statusCode: status,
            header: Object.fromEntries(Object.entries(headers).map(([name, value]) => [capitalised(name), value])),
            data: dataType === 'json' ? (json ?? text) : text,
          }),
        ({ message }) => fail({ errMsg: `request:fail ${message}` }),
      );
  }

  get keys() {
    return [...new Set(this.writes.map(({ key }) => key))];
  }

  getStorageSync(key) {
    return this.items.get(key) ?? '';
  }

  setStorageSync(key, data) {
    this.items.set(key, data);
  }

  removeStorageSync(key) {
    this.items.delete(key);
  }

  getStorageInfoSync() {
    return { keys: [...this.items.keys()] };
  }
}

export const dropReply = (forward) => forward().then(() => Promise.reject(new Error('the connection broke')));

/** Answers in the server's place, as a proxy does. */
export const answerWith =
  (status, headers = {}) =>
  () => ({ status, headers, text: '<html>' });

/** A wait so long that the guard gives up at once. */
export const outage = answerWith(503, { 'retry-after': '3600' });

/** The server acts, and the guard gives up without having heard. */
export const loseOutcome = (forward) => forward().then(outage);

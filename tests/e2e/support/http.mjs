// A plain HTTP client, and a server that records what it is sent.
import { once } from 'node:events';
import http from 'node:http';
import { defer } from './cleanup.mjs';

// Far above any wait that the contract allows, so that a hung server fails its test instead of the whole run.
const SILENCE_LIMIT_MS = 90_000;

function parseIfJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function readAll(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

const watchers = new Set();

/** Until the test ends, `watch(request, reply)` sees each call of `send`, and may fail it. */
export function watchCalls(t, watch) {
  watchers.add(watch);
  defer(t, () => watchers.delete(watch));
}

/** One request on its own connection. An object body is sent as JSON, anything else as it is. */
export async function send(port, method, path, { headers, body, signal } = {}) {
  const raw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
  const payload = Buffer.from(raw ? (body ?? '') : JSON.stringify(body));
  const all = {
    ...(payload.length && { 'content-type': 'application/json' }),
    'content-length': payload.length,
    ...headers,
  };
  const response = await new Promise((resolve, reject) => {
    const request = http.request(
      { host: '127.0.0.1', port, method, path, headers: all, agent: false, signal },
      resolve,
    );
    request.setTimeout(SILENCE_LIMIT_MS, () => request.destroy(new Error(`no answer to ${method} ${path}`)));
    request.on('error', reject).end(payload);
  });
  const bytes = await readAll(response);
  const text = bytes.toString();
  const replayed = response.headers['idempotent-replayed'] === 'true';
  const reply = {
    status: response.statusCode,
    headers: response.headers,
    bytes,
    text,
    json: parseIfJson(text),
    replayed,
  };
  for (const watch of watchers) watch({ method, path, headers: all, text: payload.toString() }, reply);
  return reply;
}

/** A local HTTP server that keeps what it received. `answer(call, response, n)` writes the reply. */
export async function recorder(t, answer, port = 0) {
  const calls = [];
  const server = http.createServer(async (request, response) => {
    const body = await readAll(request).catch(() => null);
    if (!body) return;
    const call = { method: request.method, url: request.url, headers: request.headers, body };
    answer(call, response, calls.push(call));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  defer(t, () => {
    server.close();
    server.closeAllConnections();
  });
  return { calls, server, url: `http://127.0.0.1:${server.address().port}` };
}

/** An answer for `recorder`: 201 with the call count, from a backend that takes `ms` over it. */
export const counting =
  (ms = 0) =>
  (_call, response, n) =>
    setTimeout(() => response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify({ n })), ms);

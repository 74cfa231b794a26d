// Assertions on replies, and ways to race and to wait.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';

export const times = (n, f) => Promise.all(Array.from({ length: n }, (_, i) => f(i)));
export const count = (replies, status) => replies.filter((reply) => reply.status === status).length;
export const distinct = (values) => new Set(values).size;

export function refused(reply, status, code) {
  assert.deepEqual([reply.status, reply.json?.code], [status, code], reply.text);
  assert.match(reply.headers['content-type'], /^application\/problem\+json/);
}

/** An `invalid_request` whose detail names the cause. */
export function invalid(reply, cause) {
  refused(reply, 400, 'invalid_request');
  assert.match(reply.json.detail, cause);
}

/** A run of the binary that failed, with a message that names the cause. */
export function failed({ status, output }, cause) {
  assert.equal(status, 1, output);
  assert.match(output, cause);
}

export function succeeded(reply, status = 200) {
  assert.equal(reply.status, status, reply.text);
  return reply.json;
}

/** Polls `check` until it gives something truthy, and returns that. */
export async function eventually(what, check, ms = 10_000) {
  const end = Date.now() + ms;
  for (let interval = 5; Date.now() < end; interval = Math.min(interval * 2, 50)) {
    const value = await check();
    if (value) return value;
    await pause(interval);
  }
  assert.fail(`not within ${ms} ms: ${what}`);
}

/** Retries as a well-behaved caller does, until `request` gets an answer that says what happened. */
export function untilSettled(request, ms = 60_000) {
  return eventually(
    'a settled answer',
    async () => {
      const reply = await request().catch(() => null);
      return reply && reply.status !== 503 && reply.status !== 429 && reply.json?.code !== 'in_progress' && reply;
    },
    ms,
  );
}

// Forged notices that try to take the real one's place, or to keep it waiting.
import assert from 'node:assert/strict';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { openGuarded, route } from '../support/backend.mjs';
import { count, eventually, send, times } from '../support/index.mjs';

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const NOTICES = route('POST /notify', 'key = "fields"', 'key_fields = ["/no"]', 'success_when = { body = "success" }');

test('a success under another path, type or encoding is not replayed to the real notice', async (t) => {
  const [gateway, calls] = await openGuarded(t, (_call, response) => response.end('success'), {
    settings: `${NOTICES}\n[limits]\naddress_rate = 1\nbuyer_rate = 1`,
  });
  const notify = (path, body, headers) => send(gateway.port, 'POST', path, { body, headers });
  await notify('/ping/../notify', 'no=1', FORM);
  await notify('/notify', '{"no":"1","x":"&no=2&"}', FORM);
  await notify('/notify', { no: '1' });
  await notify('/notify', 'no=1', { ...FORM, 'content-encoding': 'br' });
  await notify('/notify', 'no=1', { 'content-type': `${FORM['content-type']}; charset=utf-16` });
  assert.deepEqual([(await notify('/notify', 'no=1', FORM)).replayed, calls.length], [false, 6]);
  assert.ok((await notify('/notify', 'no=2', FORM)).replayed, 'a form is read as a form, even if it is also JSON');
  assert.deepEqual([count(await times(30, () => notify('/notify', 'no=1', FORM)), 200), calls.length], [30, 6]);
});

test('notices outwait a slow forged one, and then go in order of arrival', async (t) => {
  let slow;
  const answer = (call, response, n) => {
    if (n === 1) slow = response;
    else response.end(call.body.includes('real') ? 'success' : 'fail');
  };
  const [gateway, calls] = await openGuarded(t, answer, { settings: NOTICES });
  const notify = (sign) => send(gateway.on(0).port, 'POST', '/notify', { body: `no=1&sign=${sign}`, headers: FORM });
  const replies = [notify('slow')];
  await eventually('the forged notice is at the backend', () => slow);
  // Nothing shows that a notice is waiting, and the real one must wait past the 10 s that other repeats get.
  for (const sign of ['a', 'b', 'real', 'c', 'd']) {
    replies.push(notify(sign));
    await sleep(sign === 'd' ? 9000 : 700);
  }
  slow.end('fail');
  const texts = (await Promise.all(replies)).map((reply) => reply.text);
  assert.deepEqual(texts, ['fail', 'fail', 'fail', 'success', 'success', 'success']);
  assert.deepEqual(
    calls.map((call) => `${call.body}`.split('=').at(-1)),
    ['slow', 'a', 'b', 'real'],
  );
});

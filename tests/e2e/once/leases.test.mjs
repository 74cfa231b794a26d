// What a dead node held while the clock was ahead. scripts/chaos steps real clocks.
import assert from 'node:assert/strict';
import test from 'node:test';
import { holding, openGuarded, requestsIn } from '../support/backend.mjs';
import { eventually, refused, Shop, succeeded } from '../support/index.mjs';

const AN_HOUR_AHEAD = Date.now() + 3_600_000;

test('jobs and imports go on after the clock is set back', async (t) => {
  const shop = await Shop.open(t, '[orders]\npay_within = "1s"', { profile: 'mysql' });
  await shop.keyProduct('k', 1);
  await shop.product('a');
  await eventually('the jobs are leased', async () => (await shop.sql('SELECT job FROM leases')).length);
  await shop.stop('SIGKILL');
  await shop.sql(`UPDATE leases SET lapses_at = ${AN_HOUR_AHEAD}`);
  await shop.sql(`UPDATE key_batches SET state = 'loading', lease_until = ${AN_HOUR_AHEAD}`);
  await shop.start();
  await shop.reaches(await shop.order('ann', 'a'), 'expired');
  assert.equal(succeeded(await shop.importKeys('k', 'ANOTHER-KEY')).added, 1);
});

test('a request whose node died before the clock was set back becomes unknown', async (t) => {
  const backend = holding();
  const [gateway, calls] = await openGuarded(t, backend);
  gateway.post('k').catch(() => {});
  await backend.reached(1);
  await gateway.stop('SIGKILL');
  await gateway.sql(`UPDATE gateway_requests SET lease_until = ${AN_HOUR_AHEAD}`);
  await gateway.start();
  await eventually('it is unknown', async () => (await requestsIn(gateway, 'unknown')).length === 1);
  refused(await gateway.post('k'), 409, 'outcome_unknown');
  assert.equal(calls.length, 1);
});

test('a node does not give up on a request that another node has leased for longer', async (t) => {
  const backend = holding();
  const [gateway] = await openGuarded(t, backend);
  for (const key of ['longer', 'lapsed']) gateway.post(key).catch(() => {});
  await backend.reached(2);
  await gateway.stop('SIGKILL');
  await gateway.sql(`UPDATE gateway_requests SET lease_until = iif(sent_key = 'longer', ${Date.now() + 60_000}, 1)`);
  await gateway.start();
  await eventually('one is unknown', async () => (await requestsIn(gateway, 'unknown')).length > 0);
  assert.equal((await requestsIn(gateway, 'in_flight')).length, 1);
});

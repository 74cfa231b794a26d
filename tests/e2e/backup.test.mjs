import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import test from 'node:test';
import { holding, openGuarded, requestsIn } from './support/backend.mjs';
import { backUp, restoreInto } from './support/backups.mjs';
import { basket, eventually, Gateway, refused, Shop, succeeded } from './support/index.mjs';
import { Traffic } from './support/traffic.mjs';

test('a backup made under traffic restores one moment, with all that was acknowledged before it', async (t) => {
  const shop = await Shop.open(t);
  const traffic = await Traffic.start(t, shop);
  const before = [...traffic.acknowledged];
  const paid = await shop.read(before[0][1].json);
  const file = await backUp(t, shop);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  await traffic.goesOn();
  await traffic.verify();
  await shop.product('later');
  const later = await shop.submit('bo', 'after', basket('later'));

  // The first goes on serving, on the same Redis. The master key comes from the backup alone.
  const copy = await Shop.open(t, '', { nodes: 1, start: false, secrets: { master_key: null } });
  await restoreInto(copy, file);
  await copy.start();
  for (const [buyer, first] of before) {
    const again = await copy.submit(`u${buyer}`, `key-${buyer}`, basket('k'));
    assert.deepEqual([again.text, again.replayed], [first.text, true]);
  }
  assert.deepEqual(await copy.read(paid), paid);
  assert.equal(await copy.pay(paid), 'duplicate');
  succeeded(later, 201);
  refused(await copy.submit('bo', 'after', basket('later')), 422, 'unknown_product');
  assert.equal(await copy.pay(await copy.order('cy', 'k')), 'applied');
  await copy.audit();
});

test('a restored gateway replays its answers, and does not forward what was in flight', async (t) => {
  const hold = holding();
  const large = 'x'.repeat(300_000);
  const answer = (call, response, n) => (n === 1 ? response.writeHead(201).end(large) : hold(call, response, n));
  const settings = 'lease = "2s"';
  const [gateway, calls, backend] = await openGuarded(t, answer, { settings });
  succeeded(await gateway.post('answered'), 201);
  const inFlight = gateway.post('in flight');
  await hold.reached(2);
  const file = await backUp(t, gateway);
  hold.finish(2);
  await inFlight;

  const upstream = `http://127.0.0.1:${backend.address().port}`;
  const copy = await Gateway.open(t, upstream, { settings, nodes: 1, start: false, secrets: { master_key: null } });
  await restoreInto(copy, file);
  await copy.start();
  const again = await copy.post('answered');
  assert.deepEqual([again.status, again.replayed, again.text === large], [201, true, true]);
  await eventually('the lease lapses', async () => (await requestsIn(copy, 'unknown')).length === 1, 30_000);
  refused(await copy.post('in flight'), 409, 'outcome_unknown');
  assert.equal(calls.length, 2);
});

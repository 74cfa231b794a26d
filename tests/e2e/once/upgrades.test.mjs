import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { backUp, restoreInto, storedContent } from '../support/backups.mjs';
import { DELIVERY_MS, webhook } from '../support/events.mjs';
import {
  counting,
  demoArguments,
  eventually,
  failed,
  freshDatabase,
  orderonce,
  recorder,
  refused,
  Shop,
  succeeded,
  temporaryFolder,
} from '../support/index.mjs';
import { loadSample, makeCall, sampleShop, storedSamples, versionsOf } from '../support/samples.mjs';

/** `now` without the members that a later release has added to what was `then`. */
function asThen(now, then) {
  if (Array.isArray(now) && Array.isArray(then)) return now.map((item, i) => asThen(item, then[i]));
  if (!now || !then || typeof then !== 'object') return now;
  return Object.fromEntries(Object.keys(then).map((name) => [name, asThen(now[name], then[name])]));
}

async function answersAsBefore(shop, calls) {
  for (const call of calls) {
    const reply = await makeCall(shop, call);
    const found = call.key ? [reply.text, reply.replayed] : [asThen(reply.json, call.json), true];
    assert.deepEqual([call.path, reply.status, ...found], [call.path, call.status, call.text ?? call.json, true]);
  }
}

async function openShop(t, profile) {
  const [hook, backend] = [await webhook(t), await recorder(t, counting())];
  return Object.assign(await sampleShop(t, { profile, hook, backend }), { hook, backend });
}

async function isWhole(shop, sample) {
  const { calls, delivered, pending, nextCardKey, events } = sample.shop;
  await shop.start();
  await answersAsBefore(shop, calls);
  assert.deepEqual([await shop.pay(delivered), await shop.pay(pending)], ['duplicate', 'applied']);
  assert.deepEqual((await shop.read(pending)).keys, [nextCardKey]);
  assert.equal(succeeded(await shop.importKeys('card', nextCardKey)).duplicates, 1);
  const isSent = ({ id, type }) => shop.hook.taken.some((event) => event.id === id && event.type === type);
  await eventually('the events that were owed are sent', () => events.every(isSent), DELIVERY_MS);

  await shop.asGateway();
  await answersAsBefore(shop, sample.gateway.calls);
  refused(await makeCall(shop, sample.gateway.unknown), 409, 'outcome_unknown');
  assert.deepEqual(shop.backend.calls, []);
  await shop.audit();
}

const definitions = (shop) => shop.sql('SELECT name, sql FROM sqlite_master ORDER BY name');

for (const sample of storedSamples()) {
  for (const profile of ['sqlite', 'mysql']) {
    test(`${sample.name} is upgraded whole: ${profile}`, async (t) => {
      const shop = await openShop(t, profile);
      await loadSample(shop, sample);
      await isWhole(shop, sample);
      if (profile !== 'sqlite') return;
      const fresh = await Shop.open(t);
      assert.deepEqual(await definitions(shop), await definitions(fresh), 'a migration was edited; add one instead');
    });
  }
}

test('the oldest schema is backed up as it is, and upgraded as it is restored', async (t) => {
  const [sample] = storedSamples();
  const [old, copy] = [await openShop(t, 'sqlite'), await openShop(t, 'mysql')];
  await loadSample(old, sample);
  const before = await storedContent(old);
  await restoreInto(copy, await backUp(t, old));
  assert.deepEqual(await storedContent(old), before);
  await isWhole(copy, sample);
});

const NEWER = "INSERT INTO orderonce_migrations VALUES ('orders', 999, 0)";
const NEWER_DATABASES = {
  'SQLite, closed': async (shop) => {
    await shop.stop();
    await shop.sql(NEWER);
  },
  'SQLite, with its log left by a crash': async (shop) => {
    await shop.sql(NEWER);
    await shop.stop('SIGKILL');
  },
  'SQLite, with no log and an unknown feature': async (shop) => {
    await shop.stop();
    await shop.sql(`${NEWER.replace("'orders', 999", "'wallets', 1")}; PRAGMA journal_mode = DELETE`);
  },
  MySQL: async (shop) => {
    await shop.stop();
    await shop.sql(NEWER);
  },
};

for (const [kind, makeNewer] of Object.entries(NEWER_DATABASES)) {
  test(`every command refuses a database from a newer release, untouched: ${kind}`, async (t) => {
    const shop = await openShop(t, kind === 'MySQL' ? 'mysql' : 'sqlite');
    await shop.start();
    await shop.keyProduct('k', 1);
    const backup = await backUp(t, shop);
    await makeNewer(shop);
    const [file, { dataDir }] = [join(temporaryFolder(t), 'file'), shop.nodes[0]];
    const target = shop.database ? {} : { ORDERONCE_DATABASE: (await freshDatabase(t)).url };
    if (!shop.database) writeFileSync(join(dataDir, 'demo'), '');
    // A server would make this key, and store it in the folder.
    shop.configure({ secrets: { admin_key: null } });
    const before = await storedContent(shop);

    const commands = [
      ['serve'],
      ['gateway'],
      ['audit'],
      ['keys', 'import', 'k', '-'],
      ['keys', 'export', 'k', file],
      ['keys', 'withdraw', '0000000000001'],
      ['reconcile', 'wechat', '-'],
      ['backup', file],
      ['restore', backup],
    ];
    const cause = /from a newer release \((orders is at version 999|wallets is at version 1)\)/;
    for (const command of commands) failed(await shop.run(command, { input: 'KEY' }), cause);
    if (!shop.database) failed(await shop.run(['migrate-data'], { env: target }), cause);
    assert.deepEqual(await storedContent(shop), before);
    if (!shop.database) {
      failed(await orderonce(demoArguments(dataDir)), cause);
      assert.deepEqual({ ...(await storedContent(shop)), demo: before.demo }, before);
    }

    const listed = (await orderonce(['--help'])).stdout.split('Subcommands:')[1].match(/(?<=^ {2})\S+/gm);
    assert.deepEqual(new Set(listed), new Set([...commands.map(([name]) => name), 'migrate-data', 'demo']));
  });
}

test('the newest sample is of the current schema', async (t) => {
  assert.deepEqual(storedSamples().at(-1).versions, await versionsOf(await Shop.open(t)), 'run scripts/make-sample');
});

// What is done to a set-up while callers use it. Each fault mends what it broke, and the load must then go on.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { eventually, send, times } from '../e2e/support/index.mjs';
import { GATEWAY_SETTINGS, GatewayLoad } from './gateway-load.mjs';
import { RECOVERY_MS } from './load.mjs';
import { GATEWAY_LEASE_MS, Rig } from './rig.mjs';
import { ShopLoad } from './shop-load.mjs';

// As on a slow disk, so that most faults meet a commit under way.
const SYNC_PAUSE_MS = 8;
// Past a job's lease, and the 6 s after which MySQL drops a silent writer.
const CLUSTER_FREEZE_MS = 7000;
// In seconds: past a token's life and the time to pay, then only past the leases and the repeat window.
const clockSteps = (rounds) => [...[7200, -7200, 120, -120].slice(0, rounds * 2), 0];

/** Runs `strike` under load, and gives the scenario's result. `before(rig)` comes before the first start. */
export const underLoad =
  (strike, { before, ...options } = {}) =>
  async (t, { setup, random, ...plan }) => {
    const rig = await Rig.open(t, setup, { ...options, gateway: GATEWAY_SETTINGS });
    before?.(rig);
    await rig.app.start();
    rig.disk.set('pause', SYNC_PAUSE_MS);
    const load = new (setup.isGateway ? GatewayLoad : ShopLoad)(rig, random.fork('load'));
    await load.start();
    let kills = 0;
    const kill = async (nodes) => {
      rig.assertRunning();
      await pause(random.below(80));
      await Promise.all(nodes.map((node) => node.kill()));
      kills += nodes.length;
    };
    const crash = async (nodes = [random.pick(rig.app.nodes)]) => {
      await kill(nodes);
      await Promise.all(nodes.map((node) => node.start()));
    };
    const remark = await strike({ ...plan, rig, load, random, kill, crash });
    rig.assertRunning();
    rig.disk.clear('pause');
    await load.verify();
    return { ...load.tally, kills, problems: load.problems, note: [load.note, remark].filter(Boolean).join('; ') };
  };

const isTurnedAway = (load, since = load.tally.later) =>
  eventually('the fault reaches the callers', () => load.tally.later >= since + 10, RECOVERY_MS);

export const kill = underLoad(async ({ rig, load, random, crash, kills }) => {
  for (let left = kills; left > 0;) {
    const all = rig.app.nodes;
    const victims = left >= all.length && random.oneIn(8) ? all : [random.pick(all)];
    await crash(victims);
    left -= victims.length;
    await load.goesOn(10);
  }
});

export const freeze = underLoad(async ({ rig, load, random, rounds }) => {
  for (let round = 0; round < rounds; round++) {
    // The one that sends the events, where there is one, holds the jobs' leases.
    const sent = await times(rig.nodes, (i) => rig.app.on(i).metric('orderonce_events_sent_total'));
    const node = round === 0 ? rig.app.nodes[sent.indexOf(Math.max(...sent))] : random.pick(rig.app.nodes);
    await pause(random.below(50));
    node.freeze();
    await pause(rig.mariadb ? CLUSTER_FREEZE_MS : GATEWAY_LEASE_MS + 1000);
    node.thaw();
    await load.goesOn(100);
  }
});

export const redis = underLoad(async ({ rig, load, crash, rounds }) => {
  const isUsed = async () => (await rig.app.metric('orderonce_redis_up')) === rig.nodes;
  for (let round = 0; round < rounds; round++) {
    await rig.redis.kill();
    await load.goesOn();
    await crash();
    await load.goesOn();
    await rig.redis.start();
    await eventually('every node uses Redis again', isUsed, RECOVERY_MS);
    await rig.redis.command('flushall');
    await load.goesOn();
    rig.redis.freeze();
    await load.goesOn(60);
    rig.redis.thaw();
    await load.goesOn();
  }
});

export const mysql = underLoad(async ({ rig, load, random, rounds }) => {
  for (let round = 0; round < rounds; round++) {
    await pause(random.below(80));
    await rig.mariadb.kill();
    await isTurnedAway(load);
    await rig.mariadb.start();
    await load.goesOn(100);
  }
  if (rounds === 1) return 'MariaDB killed once';
  rig.mariadb.freeze();
  await isTurnedAway(load);
  rig.mariadb.thaw();
  await load.goesOn(100);
  return `MariaDB killed ${rounds} times, frozen once`;
});

export const disk = underLoad(
  async ({ rig, load, kill, rounds }) => {
    for (let round = 0; round < rounds; round++) {
      await rig.disk.fill();
      await isTurnedAway(load);
      for (const node of rig.app.nodes) assert.equal((await send(node.adminPort, 'GET', '/healthz')).status, 200);
      // The first time it must recover by itself, and later from what a crash on a full disk leaves.
      const victims = round === 0 ? [] : [rig.app.nodes[0]];
      await kill(victims);
      rig.disk.makeRoom();
      if (rig.mariadb?.running === false) await rig.mariadb.start();
      for (const node of victims) await node.start();
      await load.goesOn(100);
    }
    return rig.disk.isMounted ? 'real ENOSPC' : 'imitated ENOSPC';
  },
  { smallDisk: true },
);

async function assertShows(node, offset) {
  const { date } = (await send(node.adminPort, 'GET', '/healthz')).headers;
  assert.ok(Math.abs((Date.parse(date) - Date.now()) / 1000 - offset) < 60, `its clock was not stepped: ${date}`);
}

/** Among three nodes, one is ahead and one behind, which must change nothing. A lone node's clock is the shop's. */
export const clock = underLoad(
  async ({ rig, load, crash, rounds }) => {
    const [first, second] = rig.app.nodes;
    rig.hasTimeJumped = !rig.mariadb;
    for (const offset of clockSteps(rounds)) {
      first.clock.step(offset);
      second?.clock.step(-offset);
      await assertShows(first, offset);
      await load.goesOn(100);
      await crash([first]);
      await load.goesOn();
    }
  },
  { clocks: 'nodes' },
);

export const databaseClock = underLoad(
  async ({ rig, load, kill, rounds }) => {
    rig.hasTimeJumped = true;
    for (const offset of clockSteps(rounds)) {
      // What they leave behind is dated by the clock as it was.
      await kill(rig.app.nodes);
      rig.mariadb.clock.step(offset);
      await rig.app.start();
      const [{ time }] = await rig.mariadb.sql('SELECT UNIX_TIMESTAMP() AS time');
      assert.ok(Math.abs(time - Date.now() / 1000 - offset) < 60, "MariaDB's clock was not stepped");
      await load.goesOn(100);
    }
  },
  { clocks: 'database' },
);

export const FOR_POWER_CUTS = { before: (rig) => rig.disk.prepareForPowerCuts() };

export async function cutPower({ rig, kill }) {
  await kill(rig.app.nodes);
  rig.disk.dropUnsynced();
  await rig.app.start();
}

export const power = underLoad(async (scene) => {
  for (let cuts = scene.rounds * 5; cuts > 0; cuts--) {
    await cutPower(scene);
    await scene.load.goesOn(15);
  }
}, FOR_POWER_CUTS);

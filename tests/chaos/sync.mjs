// Shows that nothing leaves before its fsync, and that the checks of this fail once syncing is taken away.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { holding } from '../e2e/support/backend.mjs';
import { basket, eventually, payment, succeeded, untilSettled } from '../e2e/support/index.mjs';
import { cutPower, FOR_POWER_CUTS, underLoad } from './faults.mjs';
import { RECOVERY_MS } from './load.mjs';
import { Rig } from './rig.mjs';

// How long something that did not wait for the sync has to show itself. A slow machine can only hide one.
const WATCH_MS = 250;

/** Holds the database's syncs back around each step, and notes in `early` the steps that end all the same. */
class Watch {
  steps = 0;
  early = [];

  constructor(disk, isUnsynced) {
    this.disk = disk;
    this.isUnsynced = isUnsynced;
  }

  async step(name, begin) {
    // Lets the commits that follow the last step pass, so that the sync which is held is this step's own.
    await pause(WATCH_MS);
    this.steps++;
    this.disk.set('hold');
    let hasEnded = false;
    const ending = begin().finally(() => {
      hasEnded = true;
    });
    await eventually('a sync is held', () => hasEnded || this.disk.isSet('held'), RECOVERY_MS);
    await Promise.race([ending, pause(this.isUnsynced ? 10 * WATCH_MS : WATCH_MS)]);
    if (hasEnded) this.early.push(name);
    this.disk.clear('hold', 'held');
    return ending;
  }
}

// Repeats go with each request and after it. They could be answered from memory, from Redis, or by another node from
// the commit that waits for its sync.
const firstOfThree = (request) =>
  Promise.race([0, 0, WATCH_MS / 5].map((ms) => pause(ms).then(() => untilSettled(request))));

async function watchShop({ app: shop, events }, watch) {
  await shop.product('a');
  const reply = async (name, status, request) => succeeded(await watch.step(name, () => firstOfThree(request)), status);
  await watch.step('an event', () => {
    shop.order('cy', 'a').catch(() => {});
    return eventually('the event comes', () => events.length > 0, RECOVERY_MS);
  });
  const order = await reply('an order', 201, () => shop.submit('ann', 'key', basket('a')));
  await reply('a payment', 200, () => shop.notify('payment.succeeded', payment(order)));
  await reply('a refund', 201, () => shop.refund(order, 1, 'key'));
  const unwanted = await shop.order('bo', 'a');
  await reply('a cancellation', 200, () => shop.cancel(unwanted));
}

async function watchGateway(rig, watch) {
  const backend = holding();
  rig.answer = backend;
  let replying;
  await watch.step('a forward', () => {
    replying = firstOfThree(() => rig.app.post('key'));
    return backend.reached(1);
  });
  const reply = await watch.step('an answer', () => {
    backend.finish(1);
    return replying;
  });
  succeeded(reply, 201);
}

async function watchSteps(t, setup, isUnsynced) {
  const rig = await Rig.open(t, setup, { tables: isUnsynced ? '[mysql]\naccept_lost_commits = true' : '' });
  if (isUnsynced && rig.mariadb) await rig.mariadb.sql('SET GLOBAL innodb_flush_log_at_trx_commit = 2');
  await rig.app.start();
  if (isUnsynced && !rig.mariadb) rig.disk.set('skip');
  const watch = new Watch(rig.disk, isUnsynced);
  await (setup.isGateway ? watchGateway : watchShop)(rig, watch);
  return watch;
}

export async function sync(t, { setup }) {
  const { steps, early } = await watchSteps(t, setup, false);
  return { problems: early.map((name) => `${name} left before its sync`), note: `${steps} steps waited for a sync` };
}

const powerCutWithNoSync = underLoad(async (scene) => {
  scene.rig.disk.set('skip');
  await scene.load.goesOn(60);
  await scene.load.stop();
  await cutPower(scene);
}, FOR_POWER_CUTS);

/** What it loses on purpose is in its note, and not in the run's figures. */
export async function nosync(t, plan) {
  const { steps, early } = await watchSteps(t, plan.setup, true);
  assert.ok(early.length > 0, 'with no syncing, no step was seen to leave early');
  let note = `caught: ${early.length} of ${steps} steps left early`;
  if (plan.setup.nodes > 1) return { note };
  const { lost, forwardedTwice } = await powerCutWithNoSync(t, plan);
  assert.ok(lost > 0, 'with no syncing, a power cut was not seen to lose anything');
  note += `; a power cut lost ${lost}`;
  return { note: plan.setup.isGateway ? `${note}, and ${forwardedTwice} were forwarded twice` : note };
}

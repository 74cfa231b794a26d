// Runs the chosen faults on the chosen set-ups, and prints the figures. scripts/chaos describes the options.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { times } from '../e2e/support/index.mjs';
import * as faults from './faults.mjs';
import { crowd } from './overload/crowd.mjs';
import { flood } from './overload/flood.mjs';
import { oversize } from './overload/oversize.mjs';
import { Random } from './random.mjs';
import { SETUPS } from './rig.mjs';
import { nosync, sync } from './sync.mjs';

const anywhere = () => true;
const onOneNode = (setup) => setup.nodes === 1;
const onThreeNodes = (setup) => setup.nodes === 3;

// Those that mostly wait run side by side. An overload has the machine to itself.
const FAULTS = {
  freeze: { run: faults.freeze, fits: anywhere },
  kill: { run: faults.kill, fits: anywhere },
  redis: { run: faults.redis, fits: onThreeNodes },
  mysql: { run: faults.mysql, fits: onThreeNodes },
  disk: { run: faults.disk, fits: anywhere },
  clock: { run: faults.clock, fits: anywhere },
  dbclock: { run: faults.databaseClock, fits: onThreeNodes },
  power: { run: faults.power, fits: onOneNode },
  sync: { run: sync, fits: anywhere },
  nosync: { run: nosync, fits: anywhere },
  flood: { run: flood, fits: onOneNode, isAlone: true },
  crowd: { run: crowd, fits: onOneNode, isAlone: true },
  oversize: { run: oversize, fits: onOneNode, isAlone: true },
};
// A set-up of three nodes is slow to start, so the short form gives it only some faults, unless they are named.
const LEFT_OUT_OF_SHORT = {
  'service-3': ['redis', 'disk', 'nosync'],
  'gateway-3': ['freeze', 'mysql', 'clock', 'dbclock', 'disk', 'sync', 'nosync'],
};
const SIDE_BY_SIDE = 3;
const SHOWN_PROBLEMS = 8;
const FIGURES = ['operations', 'cut', 'later', 'kills', 'lost', 'doubled', 'forwardedTwice'];

function readOptions() {
  const [text, list] = [{ type: 'string' }, { type: 'string', multiple: true }];
  const { values } = parseArgs({
    options: { short: { type: 'boolean' }, seed: text, kills: text, setup: list, fault: list },
  });
  const number = (name, usual) => {
    if (!/^\d+$/.test(values[name] ?? usual)) throw new Error(`--${name} takes a whole number`);
    return Number(values[name] ?? usual);
  };
  const chosen = (name, known) => {
    const unknown = values[name]?.find((value) => !known.includes(value));
    if (unknown !== undefined) throw new Error(`unknown ${name} ${unknown}; there are: ${known.join(', ')}`);
    return known.filter((value) => values[name]?.includes(value) ?? true);
  };
  const setups = chosen('setup', Object.keys(SETUPS));
  const isShort = values.short ?? false;
  const isLeftOut = (setup, fault) => isShort && !values.fault && LEFT_OUT_OF_SHORT[setup]?.includes(fault);
  const scenarios = chosen('fault', Object.keys(FAULTS)).flatMap((fault) =>
    setups
      .filter((setup) => FAULTS[fault].fits(SETUPS[setup]) && !isLeftOut(setup, fault))
      .map((setup) => ({ fault, setup })),
  );
  if (scenarios.length === 0) throw new Error('none of those faults applies to those set-ups');
  const kills = Math.ceil(number('kills', isShort ? 16 : 200) / setups.length);
  return { scenarios, seed: number('seed', randomInt(1e9)), sizes: { isShort, kills, rounds: isShort ? 1 : 2 } };
}

const line = (verdict, setup, fault, figures, rest) =>
  [verdict.padEnd(6), setup.padEnd(9), fault.padEnd(8), ...figures.map((n) => `${n}`.padStart(7)), '', rest].join(' ');

async function play({ fault, setup }, seed, sizes) {
  const began = Date.now();
  const endings = [];
  const result = { problems: [] };
  const fail = (error) => result.problems.push(error.stack);
  const plan = { ...sizes, setup: SETUPS[setup], random: new Random(`${seed}/${setup}/${fault}`) };
  // The harness needs no more of a test than this.
  const t = { after: (ending) => endings.push(ending) };
  await FAULTS[fault].run(t, plan).then((outcome) => Object.assign(result, outcome), fail);
  for (const ending of endings) await ending().catch(fail);

  const { problems, note = '' } = result;
  const figures = [...FIGURES.map((name) => result[name] ?? '-'), Math.round((Date.now() - began) / 1000)];
  console.log(line(problems.length ? 'FAILED' : 'ok', setup, fault, figures, note));
  for (const problem of problems.slice(0, SHOWN_PROBLEMS)) console.log(problem.replace(/^/gm, '         '));
  if (problems.length > SHOWN_PROBLEMS) console.log(`         and ${problems.length - SHOWN_PROBLEMS} more`);
  return result;
}

async function main({ scenarios, seed, sizes }) {
  console.log(`seed ${seed}`);
  console.log(line('', 'set-up', 'fault', ['ops', 'cut', 'later', 'kills', 'lost', 'doubled', 'twice', 'seconds'], ''));
  const results = [];
  for (const isAlone of [false, true]) {
    const queue = scenarios.filter(({ fault }) => Boolean(FAULTS[fault].isAlone) === isAlone);
    await times(isAlone ? 1 : SIDE_BY_SIDE, async () => {
      while (queue.length) results.push(await play(queue.shift(), seed, sizes));
    });
  }
  const total = (name) => results.reduce((sum, result) => sum + (result[name] ?? 0), 0);
  const failed = results.filter(({ problems }) => problems.length > 0).length;
  console.log(`
operations                ${total('operations')}
kills                     ${total('kills')}
orders lost               ${total('lost')}
orders doubled            ${total('doubled')}
requests forwarded twice  ${total('forwardedTwice')}
scenarios failed          ${failed} of ${results.length}, with --seed ${seed}`);
  return failed ? 1 : 0;
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`chaos: ${error.message}`);
  process.exit(2);
}
process.exit(await main(options));

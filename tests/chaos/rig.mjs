// One set-up: its nodes, and the servers that they use and call. All of them belong to one scenario.
import { webhookSettings } from '../e2e/support/events.mjs';
import { Child, Gateway, MariaDb, Redis, recorder, Shop } from '../e2e/support/index.mjs';
import { Clock, Disk } from './machine.mjs';

export const SETUPS = {
  'service-1': { isGateway: false, nodes: 1 },
  'gateway-1': { isGateway: true, nodes: 1 },
  'service-3': { isGateway: false, nodes: 3 },
  'gateway-3': { isGateway: true, nodes: 3 },
};

export const GATEWAY_LEASE_MS = 2000;

class MariaDbOn extends MariaDb {
  constructor(folder, env) {
    super();
    this.place = { folder, env: { ...process.env, ...env } };
  }

  spawn() {
    return new Child(this.script, [this.place.folder, this.port, ...this.options], { env: this.place.env });
  }
}

export class Rig {
  /** What the webhook has taken. */
  events = [];
  /** How the gateway's backend answers, as for `recorder`. */
  answer = (_call, response) => response.writeHead(201).end();
  /** Whether the clock that decides about deadlines was ever stepped. */
  hasTimeJumped = false;

  /**
   * `app` is the `Shop` or `Gateway`, and is not started yet. `disk` is the database's. `clocks` gives a `clock`
   * to the `nodes` or to the `database`. `tables` is more TOML, and `gateway` more of the `[gateway]` table.
   */
  static async open(t, setup, { smallDisk, clocks, tables = '', gateway = '' } = {}) {
    const rig = Object.assign(new Rig(), setup, { t, disk: new Disk(t, { small: smallDisk }) });
    const options = { profile: 'sqlite', nodes: setup.nodes, start: false };
    if (setup.nodes > 1) {
      const clock = clocks === 'database' ? new Clock(t) : null;
      const mariadb = new MariaDbOn(rig.disk.folder, (clock ?? rig.disk).env);
      clock?.fit(mariadb);
      rig.mariadb = await mariadb.open(t, 'mariadb', []);
      rig.redis = await Redis.open(t);
      Object.assign(options, { database: await mariadb.database(), redis: rig.redis.url });
    }
    const hook = await recorder(t, ({ headers, body }, response) => {
      rig.events.push({ id: headers['webhook-id'], ...JSON.parse(body) });
      response.writeHead(204).end();
    });
    const shared = `${tables}\n${webhookSettings(hook.url)}`;
    if (setup.isGateway) {
      rig.backend = await recorder(t, (...call) => rig.answer(...call));
      rig.app = await Gateway.open(t, rig.backend.url, { ...options, settings: `${gateway}\n${shared}` });
    } else {
      rig.app = await Shop.open(t, shared, options);
    }
    for (const node of rig.app.nodes) {
      if (clocks === 'nodes') new Clock(t).fit(node);
      if (!rig.mariadb) node.dataDir = rig.disk.folder;
      node.configure({ env: (node.clock ?? (rig.mariadb ? {} : rig.disk)).env });
    }
    return rig;
  }

  /** Throws if a node has ended that nobody ended. */
  assertRunning() {
    const dead = this.app.nodes.find((node) => !node.running);
    if (dead) throw new Error(`a node has exited:\n${dead.output.slice(-2000)}`);
  }
}

// The nodes of one shop or gateway, seen as their callers see them: through a load balancer.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { succeeded, times } from './checks.mjs';
import { ADMIN_KEY } from './credentials.mjs';
import { sqliteQuery } from './database.mjs';
import { send } from './http.mjs';
import { Node } from './node.mjs';
import { freshDatabase, fromEnvironment, PROFILE, profileNamed } from './profile.mjs';

export class Deployment {
  turns = { port: 0, adminPort: 0 };

  /**
   * The `profile` gives the defaults for `nodes` (how many), `database` (as from `createDatabase`) and `redis` (a URL,
   * or null for none). With `start: false` the nodes are only set up. Other options go to `Node.configure`.
   */
  async deploy(t, command, { profile = PROFILE, nodes, database, redis, start = true, ...settings }) {
    const defaults = profileNamed(profile);
    this.database = database ?? (defaults.mysql ? await freshDatabase(t) : null);
    this.redis = redis === undefined && defaults.redis ? fromEnvironment('TEST_REDIS_URL') : redis;
    const shared = { ...settings, database: this.database?.url, redis: this.redis };
    this.nodes = await times(nodes ?? defaults.nodes, () => Node.create(t, command, shared));
    return start ? this.start() : this;
  }

  /** The same deployment, with every call and action going to one node. */
  on(index) {
    return Object.assign(Object.create(this), { nodes: [this.nodes[index]] });
  }

  /** Each read gives the next running node's port, which splits every race between the nodes. */
  get port() {
    return this.next('port');
  }

  get adminPort() {
    return this.next('adminPort');
  }

  next(listener) {
    const running = this.nodes.filter((node) => node.running);
    const choices = running.length ? running : this.nodes;
    return choices[this.turns[listener]++ % choices.length][listener];
  }

  get output() {
    return this.nodes.map((node) => node.output).join('');
  }

  /** The log lines of that event, parsed. */
  logged(event) {
    const lines = this.nodes.flatMap((node) => node.output.split('\n').slice(0, -1));
    return lines.filter((line) => line.includes(`"event":"${event}"`)).map((line) => JSON.parse(line));
  }

  configure(changes) {
    for (const node of this.nodes) node.configure(changes);
  }

  async start() {
    await Promise.all(this.nodes.map((node) => node.start()));
    return this;
  }

  /** Gives each node's `{status, signal, output}`. */
  stop(signal) {
    return Promise.all(this.nodes.map((node) => node.stop(signal)));
  }

  async crashAndRestart() {
    await this.stop('SIGKILL');
    await this.start();
  }

  admin(method, path, body, headers) {
    return send(this.adminPort, method, `/admin/v1${path}`, {
      body,
      headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers },
    });
  }

  /** The first page of one of the operator's lists. */
  async list(path) {
    return succeeded(await this.admin('GET', path)).data;
  }

  /** The sum, over the running nodes, of the series of that name which have these labels. */
  async metric(name, labels = {}) {
    const running = this.nodes.filter((node) => node.running);
    const pages = await Promise.all(running.map((node) => send(node.adminPort, 'GET', '/metrics')));
    for (const page of pages) succeeded(page);
    return pages
      .flatMap((page) => page.text.split('\n'))
      .filter((line) => line.split(/[{ ]/)[0] === name)
      .filter((line) => Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  sql(statement) {
    return this.database?.sql(statement) ?? sqliteQuery(join(this.nodes[0].dataDir, 'orderonce.db'), statement);
  }

  /** Runs another command of the binary with the first node's settings. */
  run(args, options) {
    return this.nodes[0].run(args, options);
  }

  async audit() {
    const { status, output } = await this.run(['audit']);
    assert.equal(status, 0, output);
  }
}

// A test's own MariaDB or Redis, which it may kill, freeze and restart.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { defer, temporaryFolder } from './cleanup.mjs';
import { createDatabase, mysqlQuery } from './database.mjs';
import { freePort } from './ports.mjs';
import { Child, Server } from './process.mjs';

class PrivateServer extends Server {
  /** `options` are the server's own command-line options. They may be changed before a restart. */
  async open(t, script, options) {
    this.script = fileURLToPath(new URL(`../../../scripts/servers/${script}`, import.meta.url));
    this.options = options;
    this.folder = temporaryFolder(t);
    this.port = await freePort();
    defer(t, () => this.close());
    return this.start();
  }

  spawn() {
    return new Child(this.script, [this.folder, this.port, ...this.options]);
  }
}

export class MariaDb extends PrivateServer {
  static open(t, options = []) {
    return new MariaDb().open(t, 'mariadb', options);
  }

  get url() {
    return `mysql://root@127.0.0.1:${this.port}`;
  }

  // Read from the log, since the options may forbid a plain login.
  async isReady() {
    return this.output.includes('ready for connections');
  }

  sql(statement) {
    return mysqlQuery(this.url, statement);
  }

  /** An empty database, for the `database` option of `Shop.open`. */
  database() {
    return createDatabase(this.url);
  }
}

export class Redis extends PrivateServer {
  static open(t, options = []) {
    return new Redis().open(t, 'redis', options);
  }

  get url() {
    return `redis://127.0.0.1:${this.port}`;
  }

  async isReady() {
    return this.output.includes('Ready to accept connections');
  }

  /** The answer to a command, as redis-cli prints it. Its options, such as `--pass`, may come first. */
  async command(...args) {
    const { status, stdout, output } = await new Child('redis-cli', ['-e', '-h', '127.0.0.1', '-p', this.port, ...args])
      .exited;
    assert.equal(status, 0, output);
    return stdout.trim();
  }
}

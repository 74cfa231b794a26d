// The orderonce binary: as a one-off command, and as a node that serves.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defer, temporaryFolder } from './cleanup.mjs';
import { ADMIN_KEY, API_KEY, JWT_SECRET, MASTER_KEY } from './credentials.mjs';
import { send } from './http.mjs';
import { freePort } from './ports.mjs';
import { Child, Server } from './process.mjs';

export const BINARY = resolve(
  process.env.ORDERONCE ?? fileURLToPath(new URL('../../../build/orderonce', import.meta.url)),
);
const COMMAND_LIMIT_MS = 120_000;
const SECRETS = { api_key: API_KEY, admin_key: ADMIN_KEY, master_key: MASTER_KEY, jwt_secret: JWT_SECRET };

// Settings in the developer's own environment must not reach the binary under test.
const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('ORDERONCE_')));

/** Starts `orderonce ARGS` and returns its `Child`. The options are `env`, `cwd`, `input` and `openFiles`. */
export function spawnOrderonce(args, { env, openFiles, ...options } = {}) {
  const [program, ...rest] = [...(openFiles ? ['prlimit', `--nofile=${openFiles}`] : []), BINARY, ...args];
  return new Child(program, rest, { ...options, env: { ...cleanEnv, ...env } });
}

/** Runs `orderonce ARGS` to its end, and gives `{status, stdout, stderr, output}`. */
export async function orderonce(args, options) {
  const child = spawnOrderonce(args, { timeout: COMMAND_LIMIT_MS, killSignal: 'SIGKILL', ...options });
  const result = await child.exited;
  child.assertSound();
  return result;
}

const tomlLines = (values) =>
  Object.entries(values)
    .filter(([, value]) => value)
    .map(([name, value]) => `${name} = ${JSON.stringify(value)}`);

export class Node extends Server {
  /** Makes its folder and settings, but does not start it. */
  static async create(t, command, settings) {
    const node = new Node();
    node.command = command;
    node.folder = temporaryFolder(t);
    node.config = join(node.folder, 'orderonce.toml');
    node.dataDir = join(node.folder, 'data');
    node.port = await freePort();
    node.adminPort = await freePort();
    node.configure(settings);
    defer(t, () => node.close());
    return node;
  }

  /**
   * Changes settings for the next start: `database` and `redis` (URLs), `top` (TOML before any table), `tables` (TOML
   * after the secrets), `secrets` (a null one is left out), `env` and `openFiles` (the most that it may have).
   */
  configure(changes) {
    this.settings = { ...this.settings, ...changes };
    const { database, redis, top = '', tables = '', secrets } = this.settings;
    const listeners = { listen: `127.0.0.1:${this.port}`, admin_listen: `127.0.0.1:${this.adminPort}` };
    const lines = [
      ...tomlLines({ ...listeners, data_dir: this.dataDir, database, redis }),
      top,
      '[secrets]',
      ...tomlLines({ ...SECRETS, ...secrets }),
      tables,
    ];
    writeFileSync(this.config, `${lines.join('\n')}\n`);
  }

  spawn() {
    const { env, openFiles } = this.settings;
    return spawnOrderonce([this.command, '--config', this.config], { env, openFiles, cwd: this.folder });
  }

  async isReady() {
    return (await send(this.adminPort, 'GET', '/readyz')).status === 200;
  }

  /** Runs another command of the binary with this node's settings. */
  run(args, { env, ...options } = {}) {
    return orderonce([...args, '--config', this.config], {
      cwd: this.folder,
      ...options,
      env: { ...this.settings.env, ...env },
    });
  }
}

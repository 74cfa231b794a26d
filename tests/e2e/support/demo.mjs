// `orderonce demo`, on free ports.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from './checks.mjs';
import { defer } from './cleanup.mjs';
import { send } from './http.mjs';
import { spawnOrderonce } from './node.mjs';

export const demoArguments = (folder) => ['demo', '--port', '0', '--admin-port', '0', '--data-dir', folder];

/** A secret that a first run made in this data folder, such as `API_KEY`. */
export const storedSecret = (folder, name) =>
  readFileSync(join(folder, 'secrets.env'), 'utf8').match(new RegExp(`^ORDERONCE_SECRETS_${name}=(.{32,})$`, 'm'))[1];

/** Gives its `child` and `port`, and `ann`, who calls as with `Shop.as`. */
export async function startDemo(t, folder) {
  const child = spawnOrderonce(demoArguments(folder));
  defer(t, () => child.stop('SIGKILL').then(() => child.assertSound()));
  const [, port] = await eventually(
    'the demo opens',
    () => child.stdout.match(/http:\/\/127\.0\.0\.1:(\d+)\/v1/),
    60_000,
  );
  const headers = { authorization: `Bearer ${storedSecret(folder, 'API_KEY')}`, 'x-user-id': 'ann' };
  const ann = (method, path, body, more) =>
    send(port, method, `/v1${path}`, { body, headers: { ...headers, ...more } });
  return { child, port, ann };
}

// Stored databases of each schema version, with the calls that filled them. scripts/make-sample adds one.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { webhookSettings } from './events.mjs';
import { send } from './http.mjs';
import { Shop } from './shop.mjs';

export const SAMPLES = fileURLToPath(new URL('../../samples', import.meta.url));

// The longest that a setting takes, so that nothing in a sample expires or is retired before a test looks.
const LONG = '"3660d"';
const SETTINGS = `
[orders]
pay_within = ${LONG}
accept_within = ${LONG}
[payments]
refund_overdue = ${LONG}
[retention]
replies = ${LONG}
events = ${LONG}
alerts = ${LONG}
actions = ${LONG}
`;

/** A shop that has not started. `asGateway` starts the gateway on the same database. */
export async function sampleShop(t, { hook, backend, ...options }) {
  const gateway = `[gateway]\nupstream = "${backend.url}"\ncaller = "header:Authorization"\nretention = ${LONG}`;
  const tables = `${SETTINGS}${webhookSettings(hook.url, 'name = "hook"')}${gateway}`;
  const shop = await Shop.open(t, tables, { start: false, ...options });
  shop.asGateway = async () => {
    await shop.stop();
    shop.nodes[0].command = 'gateway';
    await shop.start();
  };
  return shop;
}

/** Makes a call as calls.json holds it. */
export function makeCall(shop, { as, method, path, body, key }) {
  const headers = key && { 'idempotency-key': key };
  if (as === 'operator') return shop.admin(method, path, body, headers);
  if (as === 'client') return send(shop.port, method, path, { body, headers: { authorization: 'ann', ...headers } });
  return shop.call(as === 'merchant' ? null : as, method, path, body, headers);
}

export async function versionsOf(shop) {
  const rows = await shop.sql('SELECT feature, MAX(version) AS version FROM orderonce_migrations GROUP BY feature');
  return Object.fromEntries(rows.map(({ feature, version }) => [feature, version]));
}

export function storedSamples() {
  return readdirSync(SAMPLES)
    .filter((name) => name.startsWith('schema-'))
    .map((name) => ({ name, ...JSON.parse(readFileSync(join(SAMPLES, name, 'calls.json'), 'utf8')) }));
}

export async function loadSample(shop, { name }) {
  const dump = readFileSync(join(SAMPLES, name, shop.database ? 'mysql.sql' : 'sqlite.sql'), 'utf8');
  if (shop.database) {
    for (const statement of dump.split(';\n').filter(Boolean)) await shop.sql(statement);
    return;
  }
  mkdirSync(shop.nodes[0].dataDir);
  writeFileSync(join(shop.nodes[0].dataDir, 'orderonce.db'), '');
  await shop.sql(dump);
}

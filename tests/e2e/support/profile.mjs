// The set-ups that one suite runs under, and the servers that its tests share.
import assert from 'node:assert/strict';
import { defer } from './cleanup.mjs';
import { createDatabase } from './database.mjs';

export const PROFILE = process.env.TEST_PROFILE ?? 'sqlite';

const PROFILES = {
  sqlite: { nodes: 1, mysql: false, redis: false },
  mysql: { nodes: 1, mysql: true, redis: false },
  cluster: { nodes: 2, mysql: true, redis: true },
};

export function profileNamed(name) {
  return PROFILES[name] ?? assert.fail(`unknown profile ${name}; there are: ${Object.keys(PROFILES).join(', ')}`);
}

export function fromEnvironment(name) {
  return process.env[name] || assert.fail(`${name} is not set; run this test through its script in scripts/`);
}

/** An empty database on the shared MySQL server, dropped after the test. */
export async function freshDatabase(t) {
  const database = await createDatabase(fromEnvironment('TEST_MYSQL_URL'));
  defer(t, database.drop);
  return database;
}

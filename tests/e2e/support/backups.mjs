// Backups of a shop or a gateway, and what its folder holds.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from './cleanup.mjs';

/** A run of the binary that succeeded. */
export function ran(result) {
  assert.equal(result.status, 0, result.output);
  return result;
}

/** Gives the new file. */
export async function backUp(t, deployment, ...options) {
  const file = join(temporaryFolder(t), '商店 backup');
  ran(await deployment.run(['backup', file, ...options]));
  return file;
}

export async function restoreInto(deployment, file, options) {
  assert.match(ran(await deployment.run(['restore', file], options)).stdout, /All promises hold/);
}

/** The digest of each file. SQLite's index of its log holds no data, and any reader rebuilds it. */
export function folderContent(folder) {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.endsWith('-shm')) : [];
  const digest = (name) =>
    createHash('sha256')
      .update(readFileSync(join(folder, name)))
      .digest('hex');
  return Object.fromEntries(names.map((name) => [name, digest(name)]));
}

/** What a stopped deployment stores, to compare with later: on SQLite byte for byte. */
export async function storedContent(deployment) {
  const files = folderContent(deployment.nodes[0].dataDir);
  if (!deployment.database) return files;
  const tables = (await deployment.sql('SHOW TABLES')).flatMap(Object.values);
  const definitions = [];
  for (const table of tables) definitions.push(await deployment.sql(`SHOW CREATE TABLE ${table}`));
  return { files, definitions, sums: tables.length && (await deployment.sql(`CHECKSUM TABLE ${tables}`)) };
}

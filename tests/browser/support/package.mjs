// The client guard as its users get it: packed, and installed in a folder outside the checkout.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Child, temporaryFolder } from '../../e2e/support/index.mjs';

export const inProject = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** Gives what the program printed. */
export async function run(cwd, program, ...args) {
  const { status, stdout, output } = await new Child(program, args, { cwd }).exited;
  assert.equal(status, 0, output);
  return stdout.trim();
}

/** Gives the folder of a project that depends on it. */
export async function installClient(t) {
  const folder = temporaryFolder(t);
  const file = await run(inProject('web/guard'), 'npm', 'pack', '--silent', '--pack-destination', folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  await run(folder, 'npm', 'install', '--offline', '--no-audit', '--no-fund', `./${file}`);
  return folder;
}

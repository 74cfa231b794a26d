// Undoes what a test set up, whether it passed or not.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const stacks = new WeakMap();

/** Like `t.after`, but the newest step runs first, and one that throws does not skip the others. */
export function defer(t, step) {
  if (!stacks.has(t)) {
    stacks.set(t, []);
    t.after(() => unwind(stacks.get(t)));
  }
  stacks.get(t).push(step);
}

async function unwind(steps) {
  const errors = [];
  while (steps.length) {
    try {
      await steps.pop()();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length) throw errors[0];
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'orderonce-'));
  defer(t, () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

// What the device remembers of each intent. It is read anew at each step, since another tab may have changed it.
import type { KeyStorage } from './types';

export type Entry =
  /** Known to have made no order. */
  | { state: 'unused'; key: string; expiresAt: number }
  /** Sent with this body, and the outcome is open. */
  | { state: 'sent'; key: string; body: string }
  /** It made an order, or can no longer tell. */
  | { state: 'spent'; key: string };

export interface Slot {
  read(): Entry | undefined;
  write(entry: Entry | undefined): void;
}

const PREFIX = 'orderonce:intent:';

function tolerating<Value>(step: () => Value): Value | undefined {
  try {
    return step();
  } catch {
    // Storage that is blocked, full or damaged must not stop a sale.
    return undefined;
  }
}

export class Memory {
  // What the storage refused.
  private readonly unsaved = new Map<string, Entry | undefined>();

  constructor(
    private readonly storage: KeyStorage,
    private readonly rememberMs: number,
  ) {
    for (const name of tolerating(() => storage.names()) ?? []) {
      if (name.startsWith(PREFIX) && !this.load(name)) tolerating(() => storage.remove(name));
    }
  }

  slot(scope: string[]): Slot {
    const name = PREFIX + JSON.stringify(scope);
    return {
      read: () => (this.unsaved.has(name) ? this.unsaved.get(name) : this.load(name)),
      write: (entry) => {
        this.unsaved.set(name, entry);
        tolerating(() => {
          if (entry) this.storage.set(name, JSON.stringify({ entry, until: Date.now() + this.rememberMs }));
          else this.storage.remove(name);
          this.unsaved.delete(name);
        });
      },
    };
  }

  private load(name: string): Entry | undefined {
    return tolerating(() => {
      const { entry, until } = JSON.parse(this.storage.get(name) ?? '{}');
      return until > Date.now() ? entry : undefined;
    });
  }
}

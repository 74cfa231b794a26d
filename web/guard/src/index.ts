import { Intent } from './intent';
import { Memory } from './memory';
import { browser } from './platforms';
import { Sender } from './sender';
import type { Guard, GuardOptions } from './types';

export type { Intent } from './intent';
export { browser, miniProgram, type Wx } from './platforms';
export type * from './types';

// The gateway's default retention. It has forgotten an older key, so keeping one would promise nothing.
const REMEMBER_MS = 24 * 60 * 60 * 1000;

export function createGuard(options: GuardOptions = {}): Guard {
  const platform = options.platform ?? browser();
  const memory = new Memory(platform.storage, options.rememberMs ?? REMEMBER_MS);
  const sender = new Sender(platform, options);
  return {
    intent(name, intentOptions = {}) {
      if (options.gateway && !intentOptions.path) throw new TypeError('an intent behind the gateway needs a path');
      const path = intentOptions.path ?? '/v1/orders';
      const slot = memory.slot([options.baseUrl ?? '', options.user ?? '', path, name]);
      return new Intent(sender, slot, { ...intentOptions, path });
    },
  };
}

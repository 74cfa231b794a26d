// The gateway, called as a backend's clients call it.
import { Deployment } from './deployment.mjs';
import { send } from './http.mjs';

export class Gateway extends Deployment {
  /** `settings` is TOML added to the `[gateway]` table. For the other options, see `Deployment.deploy`. */
  static open(t, upstream, { settings = '', caller = 'header:Authorization', ...options } = {}) {
    const tables = `[gateway]\nupstream = "${upstream}"\ncaller = "${caller}"\n${settings}`;
    return new Gateway().deploy(t, 'gateway', { ...options, tables });
  }

  post(key, body = { amount: 1 }, { path = '/pay', headers, signal } = {}) {
    return send(this.port, 'POST', path, {
      body,
      signal,
      headers: { authorization: 'Bearer ann', ...(key && { 'idempotency-key': key }), ...headers },
    });
  }
}

// The console's login, as its page uses it.
import { succeeded } from './checks.mjs';
import { ADMIN_KEY } from './credentials.mjs';
import { send } from './http.mjs';

export const tryLogin = (service, key, headers) =>
  send(service.adminPort, 'POST', '/admin/v1/login', { body: { admin_key: key }, headers });

/** The two headers of a new session. */
export async function logIn(service, key = ADMIN_KEY) {
  const reply = await tryLogin(service, key);
  return { 'x-console-token': succeeded(reply, 201).token, cookie: reply.headers['set-cookie'][0].split(';')[0] };
}

/** The query of `/figures` for the past day and the present hour. */
export function pastDay() {
  const hour = 3_600_000;
  return `?from=${new Date((Math.floor(Date.now() / hour) - 24) * hour).toISOString()}&step=1h&steps=26`;
}

// The secrets that every node under test is given, and signatures made with them.
import { createHmac } from 'node:crypto';

export const API_KEY = 'test-api-key-'.padEnd(40, 'a');
export const ADMIN_KEY = 'test-admin-key-'.padEnd(40, 'b');
export const MASTER_KEY = 'test-master-key-'.padEnd(40, 'c');
export const JWT_SECRET = 'test-jwt-secret-'.padEnd(40, 'd');
const HOOK_KEY = Buffer.alloc(32, 'e');
export const HOOK_SECRET = `whsec_${HOOK_KEY.toString('base64')}`;

export const hookSignature = (id, timestamp, body) =>
  `v1,${createHmac('sha256', HOOK_KEY).update(`${id}.${timestamp}.${body}`).digest('base64')}`;

export function jwt(claims, { secret = JWT_SECRET, alg = 'HS256' } = {}) {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const signed = `${part({ alg, typ: 'JWT' })}.${part({ exp: Math.floor(Date.now() / 1000) + 600, ...claims })}`;
  return `${signed}.${alg === 'none' ? '' : createHmac('sha256', secret).update(signed).digest('base64url')}`;
}

// The harness: it starts the real binary and talks to it as its clients do. Everything stays on loopback.
export { randomUUID as uuid } from 'node:crypto';
export * from './checks.mjs';
export * from './cleanup.mjs';
export * from './credentials.mjs';
export * from './database.mjs';
export * from './demo.mjs';
export * from './gateway.mjs';
export * from './http.mjs';
export * from './node.mjs';
export * from './ports.mjs';
export * from './process.mjs';
export * from './profile.mjs';
export * from './proxy.mjs';
export * from './servers.mjs';
export * from './shop.mjs';
export * from './wire.mjs';

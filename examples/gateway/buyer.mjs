// A buyer who submits one order, loses patience, and submits it again.
//   node buyer.mjs PORT
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const url = `http://127.0.0.1:${process.argv[2] ?? 8080}/orders`;
const headers = { authorization: `Bearer ${randomUUID()}`, 'content-type': 'application/json' };

async function submit(name) {
  const reply = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ sku: 'gift-card', quantity: 1 }) });
  const replayed = reply.headers.has('idempotent-replayed') ? ' (replayed)' : '';
  console.log(`${name}: ${reply.status} ${await reply.text()}${replayed}`);
}

await Promise.all([submit('First try'), sleep(300).then(() => submit('Retry'))]);
const orders = await (await fetch(url, { headers })).json();
console.log(`Orders made: ${orders.length}`);

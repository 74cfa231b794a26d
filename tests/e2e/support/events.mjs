// A merchant's webhook, and what an operator sees of the events.
import { Webhook } from 'standardwebhooks';
import { eventually, succeeded } from './checks.mjs';
import { HOOK_SECRET } from './credentials.mjs';
import { recorder } from './http.mjs';

/** Long enough for a lease to pass on and for a few retries, on a busy machine. */
export const DELIVERY_MS = 40_000;

export const webhookSettings = (url, more = '') =>
  `[[events.webhook]]\nurl = "${url}"\nsecret = "${HOOK_SECRET}"\n${more}\n`;

/**
 * Verifies each call with the reference library. `hook.answer(event)` gives the status, or null never to answer.
 * `tried` holds every event that came, and `taken` those that were answered 2xx.
 */
export async function webhook(t, answer = () => 204, port = 0) {
  const verifier = new Webhook(HOOK_SECRET);
  const hook = { answer, tried: [], taken: [] };
  const receive = ({ body, headers }, response) => {
    const event = { id: headers['webhook-id'], ...verifier.verify(body, headers) };
    const status = hook.answer(event, response);
    hook.tried.push(event);
    if (status === null) return;
    if (status < 300) hook.taken.push(event);
    response.writeHead(status).end();
  };
  Object.assign(hook, await recorder(t, receive, port));
  hook.settings = (more) => webhookSettings(`${hook.url}/hook`, more);
  hook.takes = (what, check) => eventually(what, () => hook.taken.find(check), DELIVERY_MS);
  hook.takesAll = (orders) =>
    eventually(
      'an event for every order',
      () => {
        const told = new Set(hook.taken.map((event) => event.data.order_no));
        return orders.every((order) => told.has(order.order_no));
      },
      DELIVERY_MS,
    );
  return hook;
}

export const about = (order, type) => (event) =>
  event.data.order_no === order.order_no && (!type || event.type === type);

export const receivers = async (shop) => succeeded(await shop.admin('GET', '/receivers')).data;

export const receiverWhere = (shop, what, check) =>
  eventually(what, async () => (await receivers(shop)).find(check), DELIVERY_MS);

export const allSent = (shop) =>
  eventually('nothing is unsent', async () => (await receivers(shop)).every(({ unsent }) => unsent === 0), DELIVERY_MS);

/** Follows the cursor to the end. */
export async function listEvents(shop, query = '') {
  const all = [];
  for (let cursor = ''; cursor !== null;) {
    const page = succeeded(await shop.admin('GET', `/events?${query}${cursor && `&cursor=${cursor}`}`));
    all.push(...page.data);
    cursor = page.next_cursor;
  }
  return all;
}

/** A shop that sells the product `a`, and orders of it by new buyers. */
export async function selling(opening) {
  const shop = await opening;
  await shop.product('a');
  let buyers = 0;
  shop.sell = () => shop.order(`buyer-${buyers++}`, 'a');
  return shop;
}

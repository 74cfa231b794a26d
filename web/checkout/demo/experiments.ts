// Ways to get a second order or a second delivery. Each runs against the real API, and reports what the server says.
import { browser, type Intent, type Outcome, type Platform } from '../../guard/src';
import { CallFailed, call, guardFor, type NewOrder, type Order, type Page, readOrder } from '../api';

export type Layer = 'client' | 'limits' | 'claim' | 'lock' | 'database' | 'callback_log';

export interface Finding {
  /** Orders, or for notices card keys. */
  made: number;
  stopped: Partial<Record<Layer, number>>;
}

const CLICKS = 20;
const NOTICES = 5;
const LOG_POLL_MS = 200;
const LOG_POLLS = 50;

const times = <Value>(count: number, step: () => Promise<Value>): Promise<Value[]> =>
  Promise.all(Array.from({ length: count }, step));

/** A guard that shares no key with the page, as on another device. `send` may tamper with its requests. */
function separateIntent(user: string, send: Platform['send'] = browser().send): Intent<Order> {
  const items = new Map<string, string>();
  const storage: Platform['storage'] = {
    get: (name) => items.get(name) ?? null,
    set: (name, value) => items.set(name, value),
    remove: (name) => items.delete(name),
    names: () => [],
  };
  return guardFor(user, { platform: { send, storage } }).intent('experiment');
}

function orderNoIn(outcome: Outcome<Order>): string {
  if (outcome.kind !== 'done') throw new CallFailed(outcome.problem);
  return outcome.reply.data.order_no;
}

/** What the risk log says stopped the repeats. It is written twice a second, so this waits for `expected` of them. */
async function layersFor(orderNo: string, expected: number): Promise<Finding['stopped']> {
  for (let polls = 1; ; polls++) {
    const path = ['demo', 'orders', orderNo, 'interceptions'];
    const { data } = await call<{ data: { layer: Layer; count: number }[] }>('GET', path);
    if (data.reduce((sum, { count }) => sum + count, 0) >= expected || polls === LOG_POLLS) {
      const stopped: Finding['stopped'] = {};
      for (const { layer, count } of data) stopped[layer] = (stopped[layer] ?? 0) + count;
      return stopped;
    }
    await new Promise((resolve) => setTimeout(resolve, LOG_POLL_MS));
  }
}

/**
 * Lets `attack` book a provider whom nobody else books, so that no other order can be in its way. Then it counts the
 * orders, and cancels them. `attack` gives how many of its requests were repeats.
 */
async function withBooking(attack: (order: NewOrder) => Promise<number>): Promise<Finding> {
  const provider = `pro-${Math.random().toString(36).slice(2, 8)}`;
  const repeats = await attack({ items: [{ sku: 'duo-hour', quantity: 1 }], provider_id: provider });
  const { data } = await call<Page<Order>>('GET', ['orders']);
  const made = data.filter((order) => order.provider_id === provider);
  for (const { order_no } of made) await call('POST', ['orders', order_no, 'cancel']);
  return { made: made.length, stopped: made[0] ? await layersFor(made[0].order_no, repeats) : {} };
}

async function clicks(user: string): Promise<Finding> {
  let sent = 0;
  const intent = separateIntent(user, (request) => {
    if (request.body) sent++;
    return browser().send(request);
  });
  const { made, stopped } = await withBooking(async (order) => {
    (await times(CLICKS, () => intent.submit(order))).map(orderNoIn);
    return sent - 1;
  });
  return { made, stopped: { client: CLICKS - sent, ...stopped } };
}

const unguardedClicks = (): Promise<Finding> =>
  withBooking(async (body) => {
    const { token } = await call<{ token: string }>('POST', ['tokens']);
    await times(CLICKS, () => call('POST', ['orders'], { body, key: token }));
    return CLICKS - 1;
  });

const tabs = (user: string): Promise<Finding> =>
  withBooking(async (order) => {
    const outcomes = await times(2, () => separateIntent(user).submit(order));
    return outcomes.length - outcomes.filter(({ kind }) => kind !== 'duplicate').map(orderNoIn).length;
  });

const lostReply = (user: string): Promise<Finding> =>
  withBooking(async (order) => {
    let sent = 0;
    const intent = separateIntent(user, async (request) => {
      const response = await browser().send(request);
      if (request.body && ++sent === 1) throw new Error('the reply is dropped');
      return response;
    });
    orderNoIn(await intent.submit(order));
    return sent - 1;
  });

async function notices(user: string): Promise<Finding> {
  const order = { items: [{ sku: 'gift-card', quantity: 1 }] };
  const intent = separateIntent(user);
  let outcome = await intent.submit(order);
  if (outcome.kind === 'duplicate') outcome = await intent.submitAnother({ ...order, repeat_of: outcome.orderNo });
  const orderNo = orderNoIn(outcome);
  await times(NOTICES, () => call('POST', ['demo', 'cashier', orderNo]));
  return { made: (await readOrder(orderNo)).keys.length, stopped: await layersFor(orderNo, NOTICES - 1) };
}

export const EXPERIMENTS = { clicks, unguardedClicks, tabs, lostReply, notices };
export type Experiment = keyof typeof EXPERIMENTS;

// The order service, as this page calls it.
import { createGuard, type Guard, type GuardOptions, type Problem } from '../guard/src';
import { locale } from '../shared/language';
import type { Kind, Status } from '../shared/orders';

export type WayToPay = 'wechat' | 'alipay' | 'alipay_qr' | 'pay_url' | 'practice';

export interface Shop {
  open: true;
  name: string | null;
  currency: string;
  guests: boolean;
  login_url: string | null;
  user_id: string | null;
  pay_with: WayToPay[];
  pay_url: string | null;
}

export interface Product {
  sku: string;
  name: string;
  kind: Kind;
  price: number;
  available: number;
  game: string | null;
}

export interface NewOrder {
  items: { sku: string; quantity: number }[];
  coupon?: string;
  provider_id?: string;
  expected_amount?: number;
  repeat_of?: string;
  metadata?: { note: string };
}

export interface Order {
  order_no: string;
  status: Status;
  kind: Kind;
  items: { sku: string; quantity: number; unit_price: number }[];
  amount: number;
  discount: number;
  currency: string;
  provider_id: string | null;
  created_at: string;
  pay_by: string;
  failure?: string;
  metadata?: { note?: unknown };
}

export interface OrderInFull extends Order {
  keys: string[];
  refunds: { refund_no: string; amount: number; status: 'pending' | 'succeeded' | 'failed' }[];
}

export type Page<Row> = { data: Row[]; next_cursor: string | null };

/** The server said no or, with no `problem`, was not reached. */
export class CallFailed extends Error {
  constructor(readonly problem?: Problem) {
    super(problem?.detail);
  }
}

export const problemIn = (error: unknown): Problem | undefined =>
  error instanceof CallFailed ? error.problem : undefined;

const LOGIN_COOKIE = 'orderonce_login';
const PATIENCE_MS = 20_000;
const BASE = new URL('.', location.href).href;

/** From `POST /v1/logins`. Read once, so that a login in another tab cannot change who this page is. */
export const jwt: string | undefined = document.cookie.match(`(?:^|; )${LOGIN_COOKIE}=([^;]+)`)?.[1];

export function signOut(): void {
  // biome-ignore lint/suspicious/noDocumentCookie: phones' web views lack the Cookie Store API.
  document.cookie = `${LOGIN_COOKIE}=; Path=/; Max-Age=0`;
  location.reload();
}

const commonHeaders = (): Record<string, string> => ({
  'accept-language': locale,
  ...(jwt && { authorization: `Bearer ${jwt}` }),
});

let clockAheadMs = 0;

/** A phone's own clock may be minutes off. */
export const serverTime = (): number => Date.now() + clockAheadMs;

function followClock(response: Response): void {
  const ahead = Date.parse(response.headers.get('date') ?? '') - Date.now();
  // The header has whole seconds, so a small difference is noise that would make a countdown stutter.
  if (Math.abs(ahead - clockAheadMs) > 2000) clockAheadMs = ahead;
}

/** Calls the route under /v1 that has these segments. Throws `CallFailed`. */
export async function call<Data>(
  method: 'GET' | 'POST',
  path: string[],
  { body, query, key }: { body?: unknown; query?: Record<string, string>; key?: string } = {},
): Promise<Data> {
  const url = new URL(`v1/${path.map(encodeURIComponent).join('/')}`, BASE);
  url.search = new URLSearchParams(query).toString();
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), PATIENCE_MS);
  const headers = { ...commonHeaders(), 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) };
  try {
    const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal: abort.signal });
    followClock(response);
    const data = await response.json();
    if (!response.ok) throw new CallFailed(data.code ? data : undefined);
    return data;
  } catch (error) {
    throw error instanceof CallFailed ? error : new CallFailed();
  } finally {
    clearTimeout(timer);
  }
}

export const readOrder = (orderNo: string): Promise<OrderInFull> => call('GET', ['orders', orderNo]);

export const guardFor = (user: string, more?: GuardOptions): Guard =>
  createGuard({ baseUrl: BASE, user, headers: commonHeaders, ...more });

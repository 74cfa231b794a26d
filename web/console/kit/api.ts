// Calls to the admin listener, with the session and with a key on each write.
import { locale, messages } from '../../shared/language';
import { Store } from './store';

const t = messages({
  en: { noAnswer: 'The server did not answer' },
  zh: { noAnswer: '服务器没有响应' },
});

/** A refusal, or with status 0 no answer at all. */
export class Problem extends Error {
  constructor(
    title: string,
    readonly detail = '',
    readonly status = 0,
    readonly code = '',
    /** The whole reply, which may have more members. */
    readonly body: unknown = {},
  ) {
    super(title);
  }

  /** Whether a write that got this may still have taken effect. */
  get isUndecided(): boolean {
    return this.status === 0 || this.status >= 500 || this.code === 'in_progress';
  }
}

type Session = { token: string; name: string };
// Storage belongs to one port, unlike cookies. A proxy may mount two consoles under one origin.
const SESSION = `orderonce:console:${location.pathname}`;
const storedSession = (): Session | null => JSON.parse(localStorage.getItem(SESSION) ?? 'null');

export const session = new Store<Session | 'ended' | null>(storedSession());
addEventListener('storage', ({ key }) => key === SESSION && session.set(storedSession()));
/** Rises after each write, so that what is on the screen loads again. */
export const writes = new Store(0);

/** A path with each value encoded: path`v1/orders/${orderNo}`. */
export const path = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** Empty values are left out. */
export function withQuery(url: string, query: Record<string, string | null | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value);
  const text = given.map(([name, value]) => `${name}=${encodeURIComponent(value as string)}`).join('&');
  return text ? `${url}${url.includes('?') ? '&' : '?'}${text}` : url;
}

/** A `Blob` is sent as it is, and any other body as JSON. */
export type Sending = { body?: unknown; key?: string; onProgress?: (share: number) => void };
type Reply = { content: Blob; isReplay: boolean };

const PATIENCE_MS = 30_000;

// Not fetch, which cannot report the progress of an upload.
function exchange(method: string, url: string, { body, key, onProgress }: Sending): Promise<XMLHttpRequest> {
  const request = new XMLHttpRequest();
  request.open(method, url);
  request.responseType = 'blob';
  request.timeout = body instanceof Blob ? 0 : PATIENCE_MS;
  const current = storedSession();
  request.setRequestHeader('Accept-Language', locale);
  if (current) request.setRequestHeader('X-Console-Token', current.token);
  if (current?.name) request.setRequestHeader('X-Operator', encodeURIComponent(current.name));
  if (key) request.setRequestHeader('Idempotency-Key', key);
  if (onProgress) request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  const isRaw = body === undefined || body instanceof Blob;
  request.send(isRaw ? body : new Blob([JSON.stringify(body)], { type: 'application/json' }));
  return new Promise((resolve) => request.addEventListener('loadend', () => resolve(request)));
}

export async function call(method: string, url: string, sending: Sending = {}): Promise<Reply> {
  const token = storedSession()?.token;
  const request = await exchange(method, url, sending);
  const { status, response: content } = request;
  if (status >= 200 && status < 300)
    return { content, isReplay: request.getResponseHeader('Idempotent-Replayed') === 'true' };
  if (status === 401 && token && token === storedSession()?.token) endSession('ended');
  if (content?.type !== 'application/problem+json')
    throw new Problem(t.noAnswer, status ? `HTTP ${status}` : '', status);
  const body = JSON.parse(await content.text());
  throw new Problem(body.title, body.detail, status, body.code, body);
}

export async function ask<Body>(method: string, url: string, sending?: Sending): Promise<Body> {
  return JSON.parse(await (await call(method, url, sending)).content.text());
}

const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export type Written<Body = unknown> = { body: Body; isReplay: boolean };

// The other writes set a state. Repeating one is harmless, and an old key would swallow a later, real change.
const ADDS_UP = /\/(refunds|stock|keys|resolve|resend)$/;

/**
 * Where a repeat would add up, the key is kept until the outcome is known, also over a reload or a closed dialog. So
 * whatever the operator does after a lost reply, the same request cannot take effect twice.
 */
export async function write<Body>(method: string, url: string, sending: Sending = {}): Promise<Written<Body>> {
  const slot = `orderonce:key:${method} ${url.split('?')[0]}`;
  const key = sessionStorage.getItem(slot) ?? newKey();
  if (ADDS_UP.test(slot)) sessionStorage.setItem(slot, key);
  try {
    const { content, isReplay } = await call(method, url, { ...sending, key });
    const body = JSON.parse(await content.text());
    sessionStorage.removeItem(slot);
    return { body, isReplay };
  } catch (error) {
    // Other refusals leave the key unused, or say nothing of an earlier try.
    if (error instanceof Problem && error.code === 'key_reused') sessionStorage.removeItem(slot);
    throw error;
  } finally {
    writes.set(writes.value + 1);
  }
}

export const post = (url: string, body?: unknown): Promise<Written> => write('POST', url, { body });

export async function logIn(adminKey: string, name: string): Promise<void> {
  const { token } = await ask<Session>('POST', 'admin/v1/login', { body: { admin_key: adminKey } });
  localStorage.setItem(SESSION, JSON.stringify({ token, name }));
  session.set({ token, name });
}

function endSession(why: 'ended' | null): void {
  localStorage.removeItem(SESSION);
  session.set(why);
}

export async function logOut(): Promise<void> {
  await call('POST', 'admin/v1/logout');
  endSession(null);
}

import type { Intent } from './intent';

export type HeaderMap = Record<string, string>;

export interface GuardOptions {
  /** Where the server is, such as `https://api.shop.example`. By default, the page's own origin. */
  baseUrl?: string;
  /** True for `orderonce gateway`, false for the order service. */
  gateway?: boolean;
  /** Who is signed in, so that two buyers on one device share no key. */
  user?: string;
  /** The buyer's credentials. Asked for before each try, so a retry gets a refreshed login. */
  headers?: () => HeaderMap | Promise<HeaderMap>;
  /** `browser()` by default; `miniProgram(wx)` in a mini program. */
  platform?: Platform;
  /** For one submit, with all its retries: 30,000 by default. */
  timeoutMs?: number;
  /** For one try: 15,000 by default, since the server makes a repeat wait for up to ten seconds. */
  tryTimeoutMs?: number;
  /** How long a key is kept: a day by default. */
  rememberMs?: number;
}

export interface IntentOptions {
  /** `/v1/orders` by default. The gateway needs it. */
  path?: string;
  method?: 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Disabled while a request is under way. */
  button?: { disabled: boolean };
  onBusy?: (isBusy: boolean) => void;
  /** For a backend that answers 200 when it has done nothing, such as `{"code": 40001}`. */
  isRefusal?: (reply: Reply) => boolean;
}

export interface Guard {
  /** Call it when the confirmation page opens. The same name is the same intent, on any page, until it is finished. */
  intent<Data = unknown>(name: string, options?: IntentOptions): Intent<Data>;
}

export interface Reply<Data = unknown> {
  status: number;
  /** By names in lower case. */
  headers: HeaderMap;
  text: string;
  /** The text as JSON, if it is JSON. */
  data: Data;
  /** The server had answered this key before. */
  replayed: boolean;
}

/** An error of orderonce. `title` is in the language of `Accept-Language`. */
export interface Problem {
  code: string;
  title: string;
  detail: string;
  order_no?: string;
}

interface Failure {
  /** Absent if the server was not reached; then `error` has the cause. */
  reply?: Reply;
  problem?: Problem;
  error?: unknown;
}

export type Outcome<Data = unknown> =
  /** It is done. With `isRepeat`, this device had been told so before. */
  | { kind: 'done'; reply: Reply<Data>; isRepeat: boolean }
  /** An earlier request made this purchase, or may have. Ask the buyer before `submitAnother`. */
  | ({ kind: 'duplicate'; orderNo?: string } & Failure)
  /** This request did nothing. */
  | ({ kind: 'refused' } & Failure)
  /** It may have been done. Submitting again is safe, and tells. */
  | ({ kind: 'unknown' } & Failure);

export interface HttpRequest {
  method: string;
  url: string;
  headers: HeaderMap;
  body?: string;
  timeoutMs: number;
}

export type HttpResponse = Pick<Reply, 'status' | 'headers' | 'text'>;

/** It may throw; keys then last only as long as the page. */
export interface KeyStorage {
  get(name: string): string | null;
  set(name: string, value: string): void;
  remove(name: string): void;
  names(): string[];
}

export interface Platform {
  /** Rejects if no whole answer came within the request's timeout. */
  send(request: HttpRequest): Promise<HttpResponse>;
  storage: KeyStorage;
}

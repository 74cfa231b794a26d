// Sends one request until it has an answer that says what happened, or the time is up.
import type { GuardOptions, HeaderMap, HttpResponse, Platform, Problem, Reply } from './types';

const TIMEOUT_MS = 30_000;
const TRY_TIMEOUT_MS = 15_000;
const FIRST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 5000;

export interface Call {
  method: string;
  path: string;
  key?: string;
  body?: string;
  /** It repeats a request of an earlier page. */
  isRetry?: boolean;
}

export interface Answer {
  reply?: Reply;
  problem?: Problem;
  error?: unknown;
}

/** The last try's answer. */
export interface Result extends Answer {
  /** Some try left doubt. */
  isInDoubt: boolean;
}

function understand(response: HttpResponse): Answer {
  let data: unknown;
  try {
    data = JSON.parse(response.text);
  } catch {
    // A proxy's error page, or a backend that does not speak JSON.
  }
  const reply = { ...response, data, replayed: response.headers['idempotent-replayed'] === 'true' };
  const isProblem = response.headers['content-type']?.startsWith('application/problem+json');
  return { reply, problem: isProblem ? (data as Problem) : undefined };
}

/** Whether the request may have taken effect without the answer saying so. */
export function leavesDoubt({ reply, problem }: Answer): boolean {
  if (problem?.code === 'in_progress' || problem?.code === 'outcome_unknown') return true;
  if (!reply || (reply.status >= 300 && reply.status < 400)) return true;
  return reply.status >= 500 && problem?.code !== 'upstream_unavailable';
}

function isWorthRetrying({ reply, problem }: Answer): boolean {
  if (!reply) return true;
  // The gateway will say the same until an operator acts.
  if (reply.replayed || problem?.code === 'outcome_unknown') return false;
  return reply.status >= 500 || [408, 425, 429].includes(reply.status) || problem?.code === 'in_progress';
}

function pauseAfter(tries: number, reply?: Reply): number {
  const asked = reply?.headers['retry-after'] ?? '';
  const askedMs = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  // The jitter keeps buyers whom one outage stopped from all coming back at once.
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return Math.max(askedMs || 0, 0) + backoff;
}

/** Rejects if `work` is not done in time. */
function within<Value>(ms: number, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('timed out')), ms);
    work.then(resolve, reject).then(() => clearTimeout(timer));
  });
}

export class Sender {
  readonly isGateway: boolean;

  constructor(
    private readonly platform: Platform,
    private readonly options: GuardOptions,
  ) {
    this.isGateway = options.gateway ?? false;
  }

  deadlineFromNow(): number {
    return Date.now() + (this.options.timeoutMs ?? TIMEOUT_MS);
  }

  async send(call: Call, deadline: number): Promise<Result> {
    let isInDoubt = false;
    for (let tries = 1; ; tries++) {
      const timeoutMs = Math.max(1, Math.min(this.options.tryTimeoutMs ?? TRY_TIMEOUT_MS, deadline - Date.now()));
      // The limit also covers `headers`, and a mini program's queue of requests.
      const answer = await within(timeoutMs, this.tryOnce(call, tries, timeoutMs)).catch(
        (error): Answer => ({ error }),
      );
      isInDoubt = isInDoubt || leavesDoubt(answer);
      const pause = pauseAfter(tries, answer.reply);
      if (!isWorthRetrying(answer) || Date.now() + pause >= deadline) return { ...answer, isInDoubt };
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  private async tryOnce({ method, path, key, body, isRetry }: Call, tries: number, timeoutMs: number): Promise<Answer> {
    const headers: HeaderMap = body === undefined ? {} : { 'content-type': 'application/json' };
    for (const [name, value] of Object.entries((await this.options.headers?.()) ?? {})) {
      headers[name.toLowerCase()] = value;
    }
    if (key) {
      headers['idempotency-key'] = key;
      // By this the risk log tells a retry from a click.
      headers['x-attempt'] = String(tries + (isRetry ? 1 : 0));
    }
    const url = (this.options.baseUrl ?? '').replace(/\/$/, '') + path;
    return understand(await this.platform.send({ method, url, headers, body, timeoutMs }));
  }
}

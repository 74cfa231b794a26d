// One purchase, and the rules for when its key may change.
import type { Entry, Slot } from './memory';
import { type Answer, leavesDoubt, type Result, type Sender } from './sender';
import type { IntentOptions, Outcome, Reply } from './types';

type Token = { token: string; expires_in: number };

// The gateway frees the key after these, and keeps any other answer of the backend under it.
const NOT_NOW = [401, 403, 408, 425, 429];
// These come only from a server that has looked the key up, unlike a proxy's 404 or a lapsed login's 401.
const DECISIVE = [409, 422];
const KEY_IS_TAKEN = ['key_reused', 'response_too_large'];

const encode = (body: unknown): string => (typeof body === 'string' ? body : JSON.stringify(body ?? {}));

export class Intent<Data = unknown> {
  private running?: Promise<Outcome<Data>>;
  private fetching?: Promise<Entry | Answer>;

  constructor(
    private readonly sender: Sender,
    private readonly slot: Slot,
    private readonly options: IntentOptions & { path: string },
  ) {
    // If this fails, `submit` tries again and reports it.
    void this.entry(sender.deadlineFromNow());
  }

  /** Sends the body, as JSON unless it is a string. While one request is under way, every call shares its outcome. */
  submit(body: unknown): Promise<Outcome<Data>> {
    const text = encode(body);
    return this.alone(() => this.place(text));
  }

  /** For a buyer who was shown the duplicate and wants one more. */
  submitAnother(body: unknown): Promise<Outcome<Data>> {
    this.finish();
    return this.submit(body);
  }

  /** Settles a submit that a reload, a restart or a timeout left open. Gives nothing if there is none. */
  async resume(): Promise<Outcome<Data> | undefined> {
    const entry = this.slot.read();
    if (entry?.state !== 'sent') return this.running;
    return this.alone(() => this.send(entry, entry.body, this.sender.deadlineFromNow(), true));
  }

  /** The buyer has moved on, so the next submit is a new purchase. A key whose outcome is open stays. */
  finish(): void {
    if (!this.running && this.slot.read()?.state === 'spent') this.slot.write(undefined);
  }

  private alone(work: () => Promise<Outcome<Data>>): Promise<Outcome<Data>> {
    if (this.running) return this.running;
    const running = work();
    const rest = (): void => {
      this.running = undefined;
      this.showBusy(false);
    };
    running.then(rest, rest);
    this.running = running;
    this.showBusy(true);
    return running;
  }

  private showBusy(isBusy: boolean): void {
    if (this.options.button) this.options.button.disabled = isBusy;
    this.options.onBusy?.(isBusy);
  }

  private usableEntry(): Entry | undefined {
    const entry = this.slot.read();
    return entry?.state === 'unused' && entry.expiresAt <= Date.now() ? undefined : entry;
  }

  /** The intent's key, or why none could be fetched. */
  private async entry(deadline: number): Promise<Entry | Answer> {
    const known = this.usableEntry();
    if (known) return known;
    this.fetching ??= this.fetchToken(deadline);
    const fetched = await this.fetching;
    this.fetching = undefined;
    return fetched;
  }

  private async fetchToken(deadline: number): Promise<Entry | Answer> {
    const path = this.sender.isGateway ? '/.orderonce/tokens' : '/v1/tokens';
    const { reply, problem, error } = await this.sender.send({ method: 'POST', path }, deadline);
    const issued = reply?.data as Token | undefined;
    // Another tab may have been quicker, and may even have sent its key.
    const others = this.usableEntry();
    if (others) return others;
    if (!issued?.token) return { reply, problem, error };
    const entry: Entry = { state: 'unused', key: issued.token, expiresAt: Date.now() + issued.expires_in * 1000 };
    this.slot.write(entry);
    return entry;
  }

  private async place(body: string): Promise<Outcome<Data>> {
    const deadline = this.sender.deadlineFromNow();
    const withCurrentKey = async (): Promise<Outcome<Data>> => {
      const entry = await this.entry(deadline);
      return 'key' in entry ? this.send(entry, body, deadline, false) : { kind: 'refused', ...entry };
    };
    const outcome = await withCurrentKey();
    const code = outcome.kind === 'refused' && outcome.problem?.code;
    return code === 'token_expired' || code === 'key_invalid' ? withCurrentKey() : outcome;
  }

  private async send(before: Entry, body: string, deadline: number, isRetry: boolean): Promise<Outcome<Data>> {
    const { key } = before;
    // Written first: the page may be gone before the reply.
    if (before.state !== 'spent') this.slot.write({ state: 'sent', key, body });
    const { method = 'POST', path } = this.options;
    const result = await this.sender.send({ method, path, key, body, isRetry }, deadline);
    const [outcome, after] = this.judge(before, body, result);

    // What another tab has learnt meanwhile stands.
    const now = this.slot.read();
    if (now?.key === key && now.state !== 'spent') this.slot.write(after);
    if (outcome.kind === 'duplicate') outcome.orderNo = result.problem?.order_no ?? (await this.orderOf(key, deadline));
    return outcome;
  }

  /** What an answer means, and what to remember of the key; nothing, if the next submit needs a new one. */
  private judge(before: Entry, body: string, { isInDoubt, ...answer }: Result): [Outcome<Data>, Entry | undefined] {
    const { reply, problem } = answer;
    const { key } = before;
    const spent: Entry = { state: 'spent', key };
    const open: Entry = { state: 'sent', key, body };
    const code = problem?.code ?? '';
    const mayBeUsed = isInDoubt || before.state !== 'unused';

    if (reply && reply.status < 300) {
      if (this.options.isRefusal?.(reply)) return [{ kind: 'refused', ...answer }, undefined];
      return [{ kind: 'done', reply: reply as Reply<Data>, isRepeat: before.state === 'spent' }, spent];
    }
    if (KEY_IS_TAKEN.includes(code)) return [{ kind: 'duplicate', ...answer }, spent];
    if (code === 'token_expired' || code === 'key_invalid') {
      // An expired token that made an order is replayed. An invalid one, as after a new login, tells nothing.
      const madeNothing = code === 'token_expired' ? before.state !== 'spent' : !mayBeUsed;
      return madeNothing ? [{ kind: 'refused', ...answer }, undefined] : [{ kind: 'duplicate', ...answer }, spent];
    }
    if (code === 'duplicate_order') return [{ kind: 'duplicate', ...answer }, this.afterDuplicate(before)];

    // The gateway will give this answer for as long as it keeps the key, so only the buyer can decide.
    if (reply?.replayed && leavesDoubt(answer)) return [{ kind: 'duplicate', ...answer }, spent];

    const isRefusal = reply && reply.status < 500 && !leavesDoubt(answer);
    if (isRefusal && (reply.replayed || DECISIVE.includes(reply.status) || !mayBeUsed)) {
      const isKept = this.sender.isGateway && !NOT_NOW.includes(reply.status);
      return [{ kind: 'refused', ...answer }, isKept ? undefined : unused(before)];
    }
    if (isInDoubt) return [{ kind: 'unknown', ...answer }, open];
    return [{ kind: before.state === 'sent' ? 'unknown' : 'refused', ...answer }, mayBeUsed ? before : unused(before)];
  }

  // The gateway also says so of this very key, once an operator has confirmed that its request was done.
  private afterDuplicate(before: Entry): Entry {
    return this.sender.isGateway && before.state !== 'unused' ? { state: 'spent', key: before.key } : unused(before);
  }

  private async orderOf(key: string, deadline: number): Promise<string | undefined> {
    if (this.sender.isGateway) return undefined;
    const { reply } = await this.sender.send({ method: 'GET', path: `/v1/orders?request_no=${key}` }, deadline);
    return (reply?.data as { data?: { order_no: string }[] } | undefined)?.data?.[0]?.order_no;
  }
}

// A key that was once sent is kept until the server calls it expired: a try of it may still be on its way.
function unused(before: Entry): Entry {
  return { state: 'unused', key: before.key, expiresAt: Number.MAX_SAFE_INTEGER };
}

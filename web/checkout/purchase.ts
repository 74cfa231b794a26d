// Placing an order through the client guard, and what the page does with each outcome.
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Outcome, Problem } from '../guard/src';
import { link } from '../shared/route';
import { type NewOrder, type Order, readOrder } from './api';
import { useVisit } from './visit';

export type Stop =
  | { kind: 'refused' | 'unknown'; problem?: Problem }
  /** `order` is absent if it could not be read. */
  | { kind: 'duplicate'; orderNo?: string; order?: Order };

export interface Purchase {
  isBusy: boolean;
  /** Why the last submit did not lead to an order's page. */
  stop?: Stop;
  submit: (order: NewOrder) => void;
  submitAnother: (order: NewOrder) => void;
  dismiss: () => void;
}

const CALLED_OFF = ['cancelled', 'expired', 'refunded'];

/** `isAnew`: the buyer has just chosen the product, so an earlier purchase of it that is settled is not this one. */
export function usePurchase(sku: string, isAnew: boolean, onRefused: () => void): Purchase {
  const { guard } = useVisit();
  const intent = useMemo(() => guard.intent<Order>(sku), [guard, sku]);
  const [state, setState] = useState<{ isBusy: boolean; stop?: Stop }>({ isBusy: false });
  const isOpen = useRef(true);
  const isRunning = useRef(false);

  const follow = async (outcome: Outcome<Order> | undefined, wanted?: NewOrder): Promise<Stop | 'left' | undefined> => {
    if (!outcome || !isOpen.current) return undefined;
    if (outcome.kind === 'done' && !outcome.isRepeat) {
      // The form leaves the history, so Back cannot lead to it.
      location.replace(link(['orders', outcome.reply.data.order_no]));
      return 'left';
    }
    // A submit of long ago came to nothing, which is no news to someone who has just opened the form.
    if (outcome.kind === 'refused' && !wanted && outcome.problem?.code === 'token_expired') return undefined;
    if (outcome.kind === 'refused') onRefused();
    if (outcome.kind === 'refused' || outcome.kind === 'unknown') return outcome;

    const orderNo = outcome.kind === 'done' ? outcome.reply.data.order_no : outcome.orderNo;
    const order = orderNo ? await readOrder(orderNo).catch(() => undefined) : undefined;
    if (wanted && order && CALLED_OFF.includes(order.status)) return follow(await intent.submitAnother(wanted));
    return { kind: 'duplicate', orderNo, order };
  };

  const run = async (start: () => Promise<Outcome<Order> | undefined>, wanted?: NewOrder): Promise<void> => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const stop = await follow(await start(), wanted);
    if (stop === 'left') return;
    isRunning.current = false;
    setState({ isBusy: false, stop });
  };

  useEffect(() => {
    if (isAnew) intent.finish();
    void run(() => intent.resume());
    return () => {
      isOpen.current = false;
    };
  }, [intent]);

  return {
    ...state,
    submit: (order) => run(() => intent.submit(order), order),
    submitAnother: (order) => run(() => intent.submitAnother(order)),
    dismiss: () => setState((last) => ({ isBusy: last.isBusy })),
  };
}

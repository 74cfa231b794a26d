// Who is buying, and at which shop.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Guard } from '../guard/src';
import { link } from '../shared/route';
import { call, guardFor, jwt, type Shop } from './api';

export interface Visit {
  shop: Shop;
  user: string;
  guard: Guard;
}

export type Arrival = { kind: 'closed' } | { kind: 'stranger'; shop: Shop } | ({ kind: 'buyer' } & Visit);

export const VisitContext = createContext(undefined as unknown as Visit);
export const useVisit = (): Visit => useContext(VisitContext);

const WANTED_VIEW = 'orderonce:wanted-view';

export async function arrive(): Promise<Arrival> {
  const shop = await call<Shop | { open: false }>('GET', ['checkout']);
  if (!shop.open) return { kind: 'closed' };
  // Someone whose login has lapsed must not go on to buy as a guest unawares.
  const isGuest = shop.guests && !jwt;
  const user = isGuest ? (await call<{ user_id: string }>('POST', ['guests'])).user_id : shop.user_id;
  return user ? { kind: 'buyer', shop, user, guard: guardFor(user) } : { kind: 'stranger', shop };
}

/** Before leaving for the merchant's login. */
export const rememberView = (): void => sessionStorage.setItem(WANTED_VIEW, location.hash);

/** Puts a buyer who is back from Alipay or from the login on the view that they left. */
export function restoreView(): void {
  const attemptNo = new URLSearchParams(location.search).get('out_trade_no');
  let view = attemptNo ? link(['orders', attemptNo.replace(/_\d+$/, '')], { paid: 'maybe' }) : null;
  if (!view && jwt) {
    const wanted = sessionStorage.getItem(WANTED_VIEW);
    sessionStorage.removeItem(WANTED_VIEW);
    if (!location.hash) view = wanted;
  }
  if (view) history.replaceState(null, '', location.pathname + view);
}

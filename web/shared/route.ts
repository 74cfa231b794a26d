// Views are named in the address's fragment, so the server needs one route and a proxy may mount it under any path.
import { useLayoutEffect, useState } from 'preact/hooks';

/** `#/orders/A1?tab=events` has the path `['orders', 'A1']`. */
export type Route = { path: string[]; query: URLSearchParams };

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function parse(hash: string): Route {
  const [path = '', ...query] = hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean).map(decoded), query: new URLSearchParams(query.join('?')) };
}

/** An `href` for a view. Empty values are left out. */
export function link(path: string[], query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${path.map(encodeURIComponent).join('/')}${given.length ? `?${new URLSearchParams(given)}` : ''}`;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return parse(hash);
}

import { useLayoutEffect, useState } from 'preact/hooks';

/** One value that any view may follow. */
export class Store<Value> {
  readonly followers = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    for (const follow of this.followers) follow(value);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, follow] = useState(store.value);
  useLayoutEffect(() => {
    store.followers.add(follow);
    return () => void store.followers.delete(follow);
  }, [store]);
  return store.value;
}

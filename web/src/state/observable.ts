import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the component tree. */
export class Observable<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: (value: T) => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useObservable<T>(observable: Observable<T>) {
  const [, setSeen] = useState(observable.value);
  useLayoutEffect(() => {
    setSeen(observable.value);
    return observable.subscribe(setSeen);
  }, [observable]);
  return observable.value;
}

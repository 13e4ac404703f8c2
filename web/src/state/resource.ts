import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../api/client";
import { Observable, useObservable } from "./observable";
import { route } from "./route";

const REFRESH_MS = 5000;
export const RETRY_MS = 2000;
/** A query is repeated no sooner than this many times its own duration. */
const REST_FACTOR = 10;

const generation = new Observable(0);
/** Loads everything on the page again, as after an import. */
export const reloadAll = () => generation.set(generation.value + 1);
export const useGeneration = () => useObservable(generation);

export const isLive = () => !route.value.paused && !document.hidden;

export const sleep = (milliseconds: number) =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function waitFor(condition: () => boolean, signal: AbortSignal) {
  while (!condition() && !signal.aborted) await sleep(200);
}

export interface Resource<T> {
  data?: T;
  error?: ApiError;
  /** The data belongs to an earlier key, and stands in until the new data comes. */
  outdated: boolean;
}

/**
 * Loads data whenever `key` changes, and again and again while `refresh()` holds.
 * A failed refresh keeps the data, and a transient failure is retried.
 */
export function useResource<T>(
  key: string,
  load: (signal: AbortSignal) => Promise<T>,
  refresh = isLive,
): Resource<T> {
  const [state, setState] = useState<{ key?: string; data?: T; error?: ApiError }>({});
  const latest = useRef({ load, refresh });
  latest.current = { load, refresh };
  const run = `${useGeneration()} ${key}`;

  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    (async () => {
      let data: T | undefined;
      while (!signal.aborted) {
        const started = performance.now();
        let error: ApiError | undefined;
        try {
          data = await latest.current.load(signal);
        } catch (thrown) {
          error = asApiError(thrown);
        }
        if (signal.aborted) return;
        setState({ key: run, data, error });
        if (error && !error.transient) return;
        const rest = error?.status === 0 ? 0 : (performance.now() - started) * REST_FACTOR;
        await sleep(Math.max(error ? RETRY_MS : REFRESH_MS, Math.min(rest, 60_000)));
        if (!error) await waitFor(() => latest.current.refresh(), signal);
      }
    })();
    return () => controller.abort();
  }, [run]);

  const outdated = state.key !== run;
  return { data: state.data, error: outdated ? undefined : state.error, outdated };
}

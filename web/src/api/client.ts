import { syncClock } from "../state/clock";
import { Observable } from "../state/observable";
import { storedValue } from "../state/storage";
import { encode, type Params, params } from "./query";
import type { Page } from "./types";

/** Kept for this tab only, and sent only in a header. */
export const token = storedValue("sessionStorage", "tidemark.token");
export const unauthorized = new Observable(false);

const REPLY_TIMEOUT_MS = 45_000;

export class ApiError extends Error {
  /** @param status 0 when the server could not be reached. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  get transient() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const asApiError = (error: unknown) =>
  error instanceof ApiError ? error : new ApiError(0, "The server cannot be reached.");

/** Relative to the page, so that it works under a path prefix. */
export const apiUrl = (path: string, query: Params = []) =>
  new URL(`api/v1/${path}${query.length ? `?${encode(query)}` : ""}`, location.href).href;

/** Resolves to a successful response, or rejects with an ApiError. */
export async function request(path: string, query: Params, init: RequestInit = {}) {
  const sent = token.value;
  const headers = {
    "X-Requested-With": "tidemark",
    ...(sent && { Authorization: `Bearer ${sent}` }),
  };
  const response = await fetch(apiUrl(path, query), { ...init, headers, cache: "no-store" }).catch(
    (error) => Promise.reject(asApiError(error)),
  );
  syncClock(response.headers.get("Date"));
  if (response.ok) return response;
  if (response.status === 401 && sent === token.value) unauthorized.set(true);
  const body = await response.json().catch(() => null);
  throw new ApiError(
    response.status,
    body?.error?.message ?? `The server, or a proxy before it, answered ${response.status}.`,
  );
}

/** Runs work with a signal that follows `outer`, and that the work may also abort by itself. */
export async function abortable<T>(
  outer: AbortSignal,
  work: (controller: AbortController) => Promise<T>,
) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  outer.throwIfAborted();
  outer.addEventListener("abort", abort);
  try {
    return await work(controller);
  } finally {
    outer.removeEventListener("abort", abort);
  }
}

export function get<T>(path: string, query: Params, signal: AbortSignal): Promise<T> {
  return abortable(signal, async (controller) => {
    const timer = setTimeout(() => controller.abort(), REPLY_TIMEOUT_MS);
    try {
      return await (await request(path, query, { signal: controller.signal })).json();
    } finally {
      clearTimeout(timer);
    }
  });
}

/** Follows cursors until there are at least `wanted` items, or no more. */
export async function getPages<Item>(
  path: string,
  query: Params,
  wanted: number,
  signal: AbortSignal,
) {
  const all: Page<Item> = { items: [], next: null, gaps: [] };
  do {
    const paging = params({ limit: Math.min(wanted, 1000), cursor: all.next });
    const page = await get<Page<Item>>(path, [...query, ...paging], signal);
    Object.assign(all, page, { items: all.items.concat(page.items) });
  } while (all.next && all.items.length < wanted);
  return all;
}

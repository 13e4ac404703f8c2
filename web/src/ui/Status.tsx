import type { ComponentChildren } from "preact";
import type { ApiError } from "../api/client";
import { type Resource, reloadAll } from "../state/resource";
import { link } from "../state/route";
import { Icon } from "./Icon";

export const Loading = ({ what }: { what: string }) => (
  <p class="loading" role="status">
    Loading {what}…
  </p>
);

function advice({ status }: ApiError) {
  if (status === 0) return "Check that tidemark serve is running. This page keeps trying.";
  if (status === 403) return "Ask whoever runs this server for a token that may do this.";
  if (status === 404) return "It may have expired or been deleted.";
  if (status < 500 && status !== 429) return "Change the filters or the time range above.";
  return "A shorter range or one more filter may help. This page keeps trying.";
}

export const Failure = ({ what, error }: { what: string; error: ApiError }) => (
  <div class="notice failure" role="alert">
    <Icon name="error" />
    <div>
      <b>Could not load {what}.</b> {error.message}
      <p class="muted">{advice(error)}</p>
    </div>
    {error.status === 400 ? (
      <a class="button" href={link({ filters: [], since: null, until: null })}>
        Reset filters
      </a>
    ) : (
      <button type="button" class="button" onClick={reloadAll}>
        Try again
      </button>
    )}
  </div>
);

interface LoadedProps<T> {
  resource: Resource<T>;
  what: string;
  children: (data: T) => ComponentChildren;
}

/** Shows the data, or why there is none. A lost connection is told once, by the page's header. */
export function Loaded<T>({ resource: { data, error, outdated }, what, children }: LoadedProps<T>) {
  if (data === undefined)
    return error ? <Failure what={what} error={error} /> : <Loading what={what} />;
  return (
    <div class="loaded" aria-busy={outdated}>
      {!!error?.status && <Failure what={`the latest ${what}`} error={error} />}
      {children(data)}
    </div>
  );
}

import { useContext } from "preact/hooks";
import { getExtent } from "../api/extent";
import type { Params } from "../api/query";
import type { Gap } from "../api/types";
import { gapClusters, overlaps } from "../charts/gaps";
import { spanText } from "../format";
import { Session } from "../shell/session";
import { padded, rangeOrDefault, rangeText } from "../state/range";
import { useResource } from "../state/resource";
import { link, route, selectionKey, type View } from "../state/route";
import { Icon } from "../ui/Icon";

export function NoClusters() {
  const { openImport } = useContext(Session);
  return (
    <div class="card empty">
      <h2>No clusters yet</h2>
      <p>
        Watch your clusters with <code>tidemark serve --kubeconfig FILE</code>, or push from one
        with <code>tidemark agent</code>.
      </p>
      {openImport && (
        <>
          <p>
            Or drop the output of <code>kubectl get events -A -o json</code> on this page.
          </p>
          <button type="button" class="button primary" onClick={() => openImport([])}>
            <Icon name="upload" /> Import a dump
          </button>
        </>
      )}
    </div>
  );
}

interface EmptyProps {
  /** What was looked for, in the plural. */
  what: string;
  /** The view's own filters, which may be narrower than the user's. */
  filters: Params;
  gaps?: Gap[];
}

/** Says why a view is empty, and offers the nearest thing that is not. */
export function Empty({ what, filters, gaps = [] }: EmptyProps) {
  const { clusters } = useContext(Session);
  const own = route.value.filters;
  const { data: found, outdated } = useResource(selectionKey(filters), async (signal) => {
    const same = await getExtent(filters, signal);
    const extent = same ?? (filters.length > own.length ? await getExtent(own, signal) : null);
    const view: View = same ? route.value.view : "series";
    return extent && { extent, view };
  });
  if (clusters?.length === 0) return <NoClusters />;

  const missed = gaps.filter((gap) => !gap.recovered);
  const range = rangeOrDefault(route.value);
  const elsewhere = !outdated && found;
  const outside = elsewhere && !overlaps(elsewhere.extent, range);
  return (
    <div class="card empty">
      <h2>
        No {what} {own.length ? "match " : ""}in this time range
      </h2>
      {missed.length > 0 && (
        <p class="bad">
          Some may have been missed: for part of this time, Tidemark was not watching{" "}
          <a href={link({ view: "clusters" })}>{gapClusters(missed)}</a>.
        </p>
      )}
      {elsewhere && (
        <p>
          {elsewhere.view === route.value.view ? `There are ${what}` : "There are other Events"}:{" "}
          {spanText(elsewhere.extent)}.
        </p>
      )}
      {found === null && !outdated && (
        <p>
          {own.length
            ? "Nothing that is stored matches these filters, at any time."
            : "Nothing is stored yet. Events appear here as soon as a cluster reports one."}
        </p>
      )}
      <div class="buttons">
        {elsewhere && (
          <a
            class="button primary"
            href={link({ view: elsewhere.view, ...rangeText(padded(elsewhere.extent)) })}
          >
            {outside ? "Jump there" : "Show them"}
          </a>
        )}
        {own.length > 0 && (
          <a class="button" href={link({ filters: [] })}>
            Clear filters
          </a>
        )}
      </div>
    </div>
  );
}

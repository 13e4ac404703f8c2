import { useRef, useState } from "preact/hooks";
import { type Buckets, getBuckets, lineKey, sum } from "../api/buckets";
import { getPages } from "../api/client";
import { type Params, params } from "../api/query";
import type { Group, Page } from "../api/types";
import { Sparkline } from "../charts/Sparkline";
import { number, plural } from "../format";
import { groupBy } from "../group-by";
import { problemFilters, without } from "../state/filters";
import { rangeParams, resolveRange } from "../state/range";
import { useResource } from "../state/resource";
import { link, navigate, route, selectionKey } from "../state/route";
import { Pattern } from "../ui/Pattern";
import { isBeingRead, useSteadyOrder } from "../ui/reading";
import { Loaded } from "../ui/Status";
import { Ago, Time } from "../ui/Time";
import { Value } from "../ui/Value";
import { Empty } from "./Empty";

export type Problem = Group<"reason" | "pattern">;
export const PROBLEM_KEYS = ["reason", "pattern"];

const PAGE = 300;
const PATTERNS_SHOWN = 4;
const TREND_BARS = 24;
const SORTS: Record<string, string> = {
  "": "New first",
  count: "Most occurrences",
  clusters: "Most clusters",
  first_seen: "Latest to begin",
};

const keyOf = ({ key }: Problem) => lineKey(key.reason, key.pattern);

export const NewBadge = () => (
  <span class="badge new" title="Not seen before this time range, under these filters">
    new
  </span>
);

async function getProblems(filters: Params, wanted: number, signal: AbortSignal) {
  const { sort, onlyNew } = route.value;
  const query = [...filters, ...rangeParams(resolveRange(route.value))];
  const list = (more: Record<string, string | null>) => {
    const options = params({ by: PROBLEM_KEYS.join(), ...more });
    return getPages<Problem>("groups", [...query, ...options], wanted, signal);
  };
  const chosen = sort && Object.hasOwn(SORTS, sort) ? sort : null;
  const page = await list({ sort: chosen ?? "count", new: onlyNew ? "true" : null });
  if (chosen || onlyNew) return page;
  // A new problem may have too few occurrences yet to be on the first page.
  const { items } = page.next ? await list({ sort: "count", new: "true" }) : page;
  return { ...page, items: [...items.filter((p) => p.new), ...page.items.filter((p) => !p.new)] };
}

function ProblemRow({ problem, trend }: { problem: Problem; trend?: number[] }) {
  const [origin] = problem.clusters;
  const filters = [...without(route.value.filters, ...PROBLEM_KEYS), ...params(problem.key)];
  const names = problem.clusters.map(({ name }) => name);
  return (
    <tr class="row">
      <td class="problem-text">
        <div class="line">
          {problem.new && <NewBadge />}
          <a class="row-link" href={link({ view: "problem", filters })} title={problem.key.pattern}>
            <Pattern text={problem.key.pattern} />
          </a>
        </div>
        <div class="sample">{problem.message}</div>
      </td>
      <td class="problem-trend">
        <div class="track warning">
          <Sparkline counts={trend} />
        </div>
      </td>
      <td class="problem-count numeric strong">{number(problem.count)}</td>
      <td class="problem-clusters numeric" title={names.slice(0, 20).join("\n")}>
        {number(names.length)}
        <span class="narrow-only"> {names.length === 1 ? "cluster" : "clusters"}</span>
      </td>
      <td class="problem-origin">
        {origin && <Value name="cluster" value={origin.name} skipTab />}
        <div class="sub">
          <Time at={problem.first_seen} brief />
          {problem.new === false && " · seen before"}
        </div>
      </td>
      <td class="problem-last numeric">
        <Ago at={problem.last_seen} />
      </td>
    </tr>
  );
}

interface ReasonProps {
  reason: string;
  problems: Problem[];
  trends?: Buckets;
}

function Reason({ reason, problems, trends }: ReasonProps) {
  const [expanded, setExpanded] = useState(false);
  const folded = !expanded && problems.length > PATTERNS_SHOWN + 1;
  return (
    <tbody>
      <tr class="group-row">
        <th scope="rowgroup" colSpan={6}>
          <Value name="reason" value={reason} />
          {problems.length > 1 && (
            <span class="muted">
              {number(sum(problems.map(({ count }) => count)))} in {problems.length} patterns
            </span>
          )}
        </th>
      </tr>
      {(folded ? problems.slice(0, PATTERNS_SHOWN) : problems).map((problem) => (
        <ProblemRow
          key={problem.key.pattern}
          problem={problem}
          trend={trends?.lines.get(keyOf(problem))}
        />
      ))}
      {folded && (
        <tr class="more-row">
          <td colSpan={6}>
            <button type="button" class="link" onClick={() => setExpanded(true)}>
              Show {problems.length - PATTERNS_SHOWN} more patterns
            </button>
          </td>
        </tr>
      )}
    </tbody>
  );
}

function ProblemTable({ problems, filters }: { problems: Problem[]; filters: Params }) {
  const table = useRef<HTMLTableElement>(null);
  const { data: trends, outdated } = useResource(selectionKey(filters), async (signal) =>
    getBuckets(filters, resolveRange(route.value), PROBLEM_KEYS, TREND_BARS, signal),
  );
  const ordered = useSteadyOrder(problems, keyOf, isBeingRead(table.current));
  const byReason = groupBy(ordered, ({ key }) => key.reason);
  return (
    <table class="card list problems" aria-label="Problems" ref={table}>
      <thead>
        <tr>
          <th scope="col">Reason and pattern</th>
          <th scope="col" class="problem-trend">
            Trend
          </th>
          <th scope="col" class="numeric">
            Count
          </th>
          <th scope="col" class="numeric">
            Clusters
          </th>
          <th scope="col" class="problem-origin">
            Began in
          </th>
          <th scope="col" class="problem-last numeric">
            Last seen
          </th>
        </tr>
      </thead>
      {[...byReason].map(([reason, own]) => (
        <Reason
          key={reason}
          reason={reason}
          problems={own}
          trends={outdated ? undefined : trends}
        />
      ))}
    </table>
  );
}

function Toolbar({ page }: { page: Page<Problem> }) {
  const { sort, onlyNew } = route.value;
  const fresh = page.items.filter((problem) => problem.new).length;
  return (
    <div class="toolbar">
      <h2>
        {page.next && "Top "}
        {plural(page.items.length, "problem")}
      </h2>
      {fresh > 0 && <span class="muted">{number(fresh)} new</span>}
      <label class="push">
        <input type="checkbox" checked={onlyNew} onChange={() => navigate({ onlyNew: !onlyNew })} />
        New only
      </label>
      <select
        aria-label="Sort problems"
        onChange={(event) => navigate({ sort: event.currentTarget.value || null })}
      >
        {Object.entries(SORTS).map(([value, label]) => (
          <option key={value} value={value} selected={value === (sort ?? "")}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Warnings by reason, then by pattern. */
export function Problems() {
  const { sort, onlyNew } = route.value;
  const filters = problemFilters(route.value.filters);
  const [wanted, setWanted] = useState(PAGE);
  const key = `${selectionKey(filters)} ${sort} ${onlyNew}`;
  const resource = useResource(`${key} ${wanted}`, async (signal) => ({
    key,
    page: await getProblems(filters, wanted, signal),
  }));
  return (
    <Loaded resource={resource} what="problems">
      {({ key: loadedKey, page }) => {
        if (!page.items.length && !onlyNew) {
          const what = filters === route.value.filters ? "Events" : "Warnings";
          return <Empty what={what} filters={filters} gaps={page.gaps} />;
        }
        return (
          <>
            <Toolbar page={page} />
            {page.items.length ? (
              <ProblemTable key={loadedKey} problems={page.items} filters={filters} />
            ) : (
              <div class="card empty">
                <h2>Nothing is known to be new in this time range</h2>
                <p>A problem is new when there is history before the range, and it is not in it.</p>
                <a class="button" href={link({ onlyNew: false })}>
                  Show all problems
                </a>
              </div>
            )}
            {page.next && (
              <button type="button" class="button more" onClick={() => setWanted(wanted + PAGE)}>
                Show more problems
              </button>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

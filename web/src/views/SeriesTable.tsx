import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Params } from "../api/query";
import type { Series } from "../api/types";
import { duration, number, plural, seconds } from "../format";
import { useObservable } from "../state/observable";
import { useGeneration } from "../state/resource";
import { link, route, selectionKey } from "../state/route";
import { type FeedState, ROW_LIMIT, SeriesFeed, type SortKey } from "../state/series-feed";
import { Icon, TypeMark } from "../ui/Icon";
import { isBeingRead } from "../ui/reading";
import { ObjectValue, StateBadge } from "../ui/SeriesValues";
import { Loaded } from "../ui/Status";
import { Ago, Time, timeColumns } from "../ui/Time";
import { Value } from "../ui/Value";
import { useVisibleRows } from "../ui/virtual";
import { Empty } from "./Empty";

const SORTS: [SortKey, string][] = [
  ["count", "Count"],
  ["first_seen", "First seen"],
  ["last_seen", "Last seen"],
];
/** The next page is fetched this many rows before the end is reached. */
const ROWS_AHEAD = 100;

/** The link that opens a series' detail, and that makes up its row. */
export const SeriesLink = ({ series }: { series: Series }) => (
  <a
    class="row-link"
    href={link({ series: series.id })}
    aria-current={route.value.series === series.id ? "true" : undefined}
    data-series={series.id}
  >
    {series.message.slice(0, 400) || "(no message)"}
  </a>
);

function Row({ series, index }: { series: Series; index: number }) {
  const length = seconds(series.last_seen) - seconds(series.first_seen);
  return (
    <tr class="row" aria-rowindex={index + 2}>
      <td class="series-text">
        <div class="line">
          <TypeMark type={series.type} />
          <b>
            <Value name="reason" value={series.reason} skipTab />
          </b>
          <ObjectValue series={series} skipTab />
          {series.state === "active" && <StateBadge state="active" />}
        </div>
        <SeriesLink series={series} />
      </td>
      <td class="series-place">
        <Value name="cluster" value={series.cluster} skipTab />
        <div class="sub">
          <Value name="namespace" value={series.namespace} skipTab />
        </div>
      </td>
      <td class="series-count numeric strong">{number(series.count)}</td>
      <td class="series-first_seen numeric">
        <Time at={series.first_seen} />
        {length > 0 && <div class="sub">for {duration(length)}</div>}
      </td>
      <td class="series-last_seen numeric">
        <Time at={series.last_seen} />
        <div class="sub">
          <Ago at={series.last_seen} />
        </div>
      </td>
    </tr>
  );
}

/** Scrolling draws only the rows that come into view. */
function KeptRow({ series, index }: { series: Series; index: number }) {
  // biome-ignore lint/correctness/useExhaustiveDependencies: a row's links follow the route
  return useMemo(() => <Row series={series} index={index} />, [series, index, route.value]);
}

function Head({ sort, ascending }: { sort: SortKey; ascending: boolean }) {
  return (
    <thead>
      <tr>
        <th scope="col" class="series-text">
          Reason, object and message
        </th>
        <th scope="col" class="series-place">
          Cluster
        </th>
        {SORTS.map(([key, label]) => (
          <th
            key={key}
            scope="col"
            class={`series-${key} numeric`}
            aria-sort={key !== sort ? undefined : ascending ? "ascending" : "descending"}
          >
            <a href={link({ sort: key, ascending: key === sort && !ascending })}>
              {key === sort && <Icon name={ascending ? "up" : "down"} />}
              {label}
            </a>
          </th>
        ))}
      </tr>
    </thead>
  );
}

function liveText({ storm, error }: FeedState) {
  if (route.value.paused) return "Paused";
  if (error) return "Reconnecting…";
  return storm ? "Too many changes to follow one by one; refreshing every few seconds" : "";
}

/** The series that match, with live updates. Only the rows in view are in the document. */
export function SeriesTable({ filters }: { filters: Params }) {
  const table = useRef<HTMLTableElement>(null);
  const body = useRef<HTMLTableSectionElement>(null);
  const { since, until, ascending } = route.value;
  const sort = SORTS.find(([key]) => key === route.value.sort)?.[0] ?? "last_seen";
  const key = `${useGeneration()} ${selectionKey(filters)} ${sort} ${ascending}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for the query
  const feed = useMemo(
    () =>
      new SeriesFeed({ filters, range: { since, until }, sort, ascending }, () =>
        isBeingRead(table.current),
      ),
    [key],
  );
  useLayoutEffect(() => feed.start(), [feed]);
  const state = useObservable(feed.state);

  // The rows of the last query stand in until the new ones come, so that nothing jumps.
  const shown = useRef<Series[]>();
  if (state.rows || state.error) shown.current = state.rows;
  const data = shown.current;
  const count = data?.length ?? 0;
  const columns = useMemo(() => timeColumns(data ?? []), [data]);
  const { first, end, style } = useVisibleRows(body, count);
  useEffect(() => {
    if (state.more && end + ROWS_AHEAD > count) feed.loadMore();
  }, [feed, state, end, count]);

  const showWaiting = () => {
    feed.showWaiting();
    table.current?.previousElementSibling?.scrollIntoView({ block: "nearest" });
  };
  const resource = { data, error: state.error, outdated: !state.rows };
  return (
    <Loaded resource={resource} what="series">
      {(rows) =>
        rows.length === 0 ? (
          <Empty what="series" filters={filters} />
        ) : (
          <section aria-label="Series" style={columns}>
            <div class="waiting">
              {(state.waiting > 0 || state.behind) && (
                <button type="button" class="button primary" onClick={showWaiting}>
                  <Icon name="up" />
                  {state.behind
                    ? "Show the latest series"
                    : `Show ${plural(state.waiting, "new series", "new series")}`}
                </button>
              )}
            </div>
            <div class="toolbar">
              <h2>
                {number(count)}
                {state.more && "+"} series
              </h2>
              <span class="muted push" role="status">
                {liveText(state)}
              </span>
            </div>
            <table class="card list series" aria-rowcount={state.more ? -1 : count + 1} ref={table}>
              <Head sort={sort} ascending={ascending} />
              <tbody ref={body} style={style}>
                {rows.slice(first, end).map((series, offset) => (
                  <KeptRow key={series.id} series={series} index={first + offset} />
                ))}
              </tbody>
            </table>
            {state.more && (
              <p class="footnote">
                {count < ROW_LIMIT
                  ? "Loading more…"
                  : "This is as many as the page holds. Narrow the filters, or export them all."}
              </p>
            )}
          </section>
        )
      }
    </Loaded>
  );
}

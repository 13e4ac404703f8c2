// The rows of the series table: pages of the list, kept up to date from the stream.
//
// Changes are gathered and applied once a second. While someone reads the table, rows change only
// in place, and new ones wait. In a storm the stream is dropped and the first page polled instead.
import { type ApiError, abortable, asApiError, get } from "../api/client";
import { type Params, params } from "../api/query";
import { follow, type StreamEvent } from "../api/stream";
import type { Series, SeriesPage } from "../api/types";
import { seconds } from "../format";
import { singleValue } from "./filters";
import { Observable } from "./observable";
import { type RangeText, rangeParams, resolveRange } from "./range";
import { isLive, RETRY_MS, sleep, waitFor } from "./resource";

export type SortKey = "last_seen" | "first_seen" | "count";

export interface FeedQuery {
  filters: Params;
  range: RangeText;
  sort: SortKey;
  ascending: boolean;
}

export interface FeedState {
  rows?: Series[];
  more: boolean;
  /** New series that are held back, so as not to move what is being read. */
  waiting: number;
  /** Changes were missed, so there may be more than those that wait. */
  behind: boolean;
  storm: boolean;
  error?: ApiError;
}

const FIRST_PAGE = 200;
const LATER_PAGES = 1000;
export const ROW_LIMIT = 50_000;
const WAITING_LIMIT = 1000;
const FLUSH_MS = 1000;
const STORM_CHANGES_PER_FLUSH = 500;
const STORM_POLL_MS = 3000;

export class SeriesFeed {
  readonly state = new Observable<FeedState>({
    more: false,
    waiting: 0,
    behind: false,
    storm: false,
  });
  private readonly stopper = new AbortController();
  private stream?: AbortController;
  private rows?: Series[];
  private error?: ApiError;
  /** The query that the cursor belongs to, with its range fixed. */
  private paging: Params = [];
  private cursor: string | null = null;
  private lastListed?: Series;
  private loadingMore = false;
  /** Where the stream resumes; null when the list must be loaded first. */
  private position: string | null = null;
  private readonly changes = new Map<string, Series>();
  private readonly absorbed = new Set<string>();
  private changesSinceFlush = 0;
  private addedSinceLoad = 0;
  private unsorted = false;
  private behind = false;
  private asked = false;
  private calmAt = 0;

  constructor(
    private readonly query: FeedQuery,
    private readonly isReading: () => boolean,
  ) {}

  /** Returns the function that stops it. */
  start() {
    const timer = setInterval(() => this.flush(), FLUSH_MS);
    this.run();
    return () => {
      clearInterval(timer);
      this.stopper.abort();
    };
  }

  /** Shows what waits, although the table is being read. */
  showWaiting() {
    this.asked = true;
    this.apply();
  }

  async loadMore() {
    const { cursor, rows } = this;
    if (!cursor || !rows || rows.length >= ROW_LIMIT || this.loadingMore) return;
    this.loadingMore = true;
    try {
      const page = await this.list(this.paging, LATER_PAGES, cursor);
      if (cursor !== this.cursor) return;
      const known = new Set(this.rows?.map((row) => row.id));
      this.takePage(page, this.rows?.concat(page.items.filter((row) => !known.has(row.id))));
    } catch (error) {
      this.error = asApiError(error);
      this.publish();
      await sleep(RETRY_MS);
    } finally {
      this.loadingMore = false;
      this.publish();
    }
  }

  private list(query: Params, limit: number, cursor?: string) {
    return get<SeriesPage>("series", [...query, ...params({ limit, cursor })], this.stopper.signal);
  }

  private selection() {
    return [...this.query.filters, ...rangeParams(resolveRange(this.query.range))];
  }

  private takePage(page: SeriesPage, rows?: Series[]) {
    this.rows = rows;
    this.cursor = page.next;
    this.lastListed = page.items.at(-1);
    this.error = undefined;
  }

  private get holding() {
    return !this.asked && !!this.rows?.length && this.isReading();
  }

  private async run() {
    const { signal } = this.stopper;
    while (!signal.aborted) {
      try {
        if (this.position === null) await this.load();
        await waitFor(() => isLive() || this.position === null, signal);
        if (this.position === null) continue;
        await abortable(signal, (stream) => this.listen(stream));
        await sleep(performance.now() < this.calmAt ? STORM_POLL_MS : 200);
        await waitFor(() => isLive() || this.asked, signal);
      } catch (error) {
        this.error = asApiError(error);
        this.publish();
        if (!this.error.transient) return;
        await sleep(RETRY_MS);
      }
    }
  }

  private async load() {
    const { sort, ascending } = this.query;
    const query = [...this.selection(), ...params({ sort, order: ascending ? "asc" : "desc" })];
    const page = await this.list(query, FIRST_PAGE);
    this.position = page.position;
    this.behind = this.holding;
    if (this.behind) {
      for (const series of page.items) this.changes.set(series.id, series);
    } else {
      this.paging = query;
      this.takePage(page, page.items);
      this.changes.clear();
      this.absorbed.clear();
      this.addedSinceLoad = 0;
    }
    this.apply();
  }

  private listen(stream: AbortController) {
    this.stream = stream;
    const opened = () => {
      this.error = undefined;
      this.publish();
    };
    const query = [...this.selection(), ...params({ after: this.position })];
    return follow(query, stream, opened, (event) => this.receive(event));
  }

  private startOver() {
    this.position = null;
    this.stream?.abort();
  }

  private receive({ event, id, data }: StreamEvent) {
    if (event === "reset") return this.startOver();
    if (id) this.position = id;
    if (!event) return;
    const series: Series & { merged_id?: string } = JSON.parse(data);
    this.changes.set(series.id, series);
    if (series.merged_id) this.absorbed.add(series.merged_id);
    if (++this.changesSinceFlush > STORM_CHANGES_PER_FLUSH) {
      this.calmAt = performance.now() + 3 * STORM_POLL_MS;
      this.startOver();
    }
  }

  private flush() {
    this.changesSinceFlush = 0;
    if (isLive()) this.apply();
    else this.stream?.abort();
  }

  private readonly compare = (a: Series, b: Series) => {
    const { sort, ascending } = this.query;
    const order = a[sort] < b[sort] ? -1 : a[sort] > b[sort] ? 1 : 0;
    return ascending ? order : -order;
  };

  /** Updates rows in place, and leaves in `changes` only the new series that belong among them. */
  private updateInPlace(rows: Series[]) {
    if (!this.changes.size) return rows;
    this.unsorted = true;
    const updated = rows.map((row) => {
      const change = this.changes.get(row.id);
      this.changes.delete(row.id);
      return change ?? row;
    });
    const last = this.cursor ? this.lastListed : undefined;
    let kept = 0;
    for (const [id, series] of this.changes) {
      if (last && this.compare(series, last) > 0) {
        this.changes.delete(id); // A later page will bring it.
      } else if (++kept > WAITING_LIMIT) {
        this.changes.delete(id);
        this.behind = true;
      }
    }
    return updated;
  }

  private rearrange(rows: Series[]) {
    // The stream also tells of a series that has just left the filter.
    const state = singleValue(this.query.filters, "state")?.toLowerCase();
    const notState = singleValue(this.query.filters, "state!")?.toLowerCase();
    const { from } = resolveRange(this.query.range);
    const belongs = (series: Series) =>
      !this.absorbed.has(series.id) &&
      (state ?? series.state) === series.state &&
      notState !== series.state &&
      seconds(series.last_seen) >= from;
    const arranged = [...[...this.changes.values()].reverse(), ...rows].filter(belongs);
    this.addedSinceLoad += this.changes.size;
    this.changes.clear();
    this.absorbed.clear();
    this.unsorted = false;
    return arranged.sort(this.compare);
  }

  private apply() {
    if (!this.rows) return;
    this.rows = this.updateInPlace(this.rows);
    if (!this.holding) {
      if (this.unsorted) this.rows = this.rearrange(this.rows);
      // Loading afresh also sheds the rows that a page left open for days would pile up.
      if (this.behind || this.addedSinceLoad > WAITING_LIMIT) this.startOver();
      else this.asked = false;
    }
    this.publish();
  }

  private publish() {
    this.state.set({
      rows: this.rows,
      more: this.cursor !== null,
      waiting: this.holding ? this.changes.size : 0,
      behind: this.behind && this.holding,
      storm: performance.now() < this.calmAt,
      error: this.error,
    });
  }
}

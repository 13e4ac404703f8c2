import { seconds } from "../format";
import type { Span } from "../state/range";
import { get } from "./client";
import { type Params, params } from "./query";
import type { SeriesPage } from "./types";

/** The time from the first to the last stored series that match, or null when none does. */
export async function getExtent(filters: Params, signal: AbortSignal): Promise<Span | null> {
  const edge = async (sort: string, order: string) =>
    (await get<SeriesPage>("series", [...filters, ...params({ sort, order, limit: 1 })], signal))
      .items[0];
  const latest = await edge("last_seen", "desc");
  const earliest = latest && (await edge("first_seen", "asc"));
  return earliest ? { from: seconds(earliest.first_seen), to: seconds(latest.last_seen) } : null;
}

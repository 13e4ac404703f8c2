import { ApiError } from "../api/client";
import { params } from "../api/query";
import { seconds } from "../format";
import { now } from "./clock";

/** In Unix seconds. */
export interface Span {
  from: number;
  to: number;
}

export interface Range extends Span {
  /** It ends at the present, and moves with it. */
  open: boolean;
}

/** `since` and `until` as the URL has them. */
export interface RangeText {
  since: string | null;
  until: string | null;
}

export const DEFAULT_SINCE = "6h";
const UNITS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400, w: 7 * 86400 };
const YEAR_10000 = 253402300800;

export function parseDuration(text: string) {
  if (!/^(\d+(\.\d+)?[smhdw])+$/.test(text)) return Number.NaN;
  return [...text.matchAll(/([\d.]+)(.)/g)].reduce(
    (total, [, count, unit = ""]) => total + Number(count) * (UNITS[unit] ?? 0),
    0,
  );
}

/** Reads every form of time that the API does; NaN for anything else. `local` is for no zone. */
export function parseTime(text: string, local = false) {
  if (text === "now") return now();
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) / (Number(text) > 1e11 ? 1000 : 1);
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return now() - parseDuration(text);
  // An unencoded + in a URL arrives as a space.
  const time = text.replace(/(:\d\d(\.\d+)?) (\d\d:?\d\d)$/, "$1+$3").replace(" ", "T");
  const full = time.includes("T") ? time : `${time}T00:00`;
  return Date.parse(/T[\d:.]+$/.test(full) && !local ? `${full}Z` : full) / 1000;
}

/** The range as of now. Throws an ApiError that names what cannot be read. */
export function resolveRange({ since, until }: RangeText): Range {
  const read = (name: string, text: string) => {
    const time = Math.floor(parseTime(text));
    if (time < YEAR_10000) return Math.max(time, 1);
    throw new ApiError(400, `${name}: "${text}" is not a time. Use 6h, a date or RFC 3339.`);
  };
  const to = until ? read("until", until) : now();
  const from = since ? read("since", since) : Math.max(to - parseDuration(DEFAULT_SINCE), 1);
  if (from >= to) throw new ApiError(400, "The time range must begin before it ends.");
  return { from, to, open: !until };
}

/** Like resolveRange, for controls that must work even when the URL's range does not. */
export function rangeOrDefault(text: RangeText) {
  try {
    return resolveRange(text);
  } catch {
    return resolveRange({ since: null, until: null });
  }
}

export const rangeParams = ({ from, to, open }: Range) =>
  params({ since: from, until: open ? null : to });

const timeText = (time: number) =>
  new Date(Math.max(Math.round(time), 1) * 1000).toISOString().replace(".000", "");

/** A span for the URL. One that reaches the present stays open. */
export const rangeText = ({ from, to }: Span): RangeText => ({
  since: timeText(from),
  until: to >= now() ? null : timeText(to),
});

/** The span with a margin on both sides, so that what lies at its ends can be seen. */
export function padded({ from, to }: Span, share = 0.03, least = 30): Span {
  const margin = Math.max(Math.round((to - from) * share), least);
  return { from: from - margin, to: to + margin };
}

export const spanOf = (seen: { first_seen: string; last_seen: string }): Span => ({
  from: seconds(seen.first_seen),
  to: seconds(seen.last_seen),
});

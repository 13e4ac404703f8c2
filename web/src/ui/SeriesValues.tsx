import { params } from "../api/query";
import type { ObjectReference, Series } from "../api/types";
import { objectName } from "../format";
import { padded, rangeOrDefault, rangeText, spanOf } from "../state/range";
import { link, route } from "../state/route";
import { Value } from "./Value";

/** The timeline of what `subject` selects, in a range that holds the series. */
export function timelineLink(series: Series, subject: Record<string, string | null>) {
  const span = spanOf(series);
  const range = rangeOrDefault(route.value);
  const inRange = span.to >= range.from && span.from <= range.to;
  return link({
    view: "timeline",
    series: null,
    filters: params({ cluster: series.cluster, ...subject }),
    ...(!inRange && rangeText(padded(span, 0, 3600))),
  });
}

export const objectTimeline = (series: Series, object: ObjectReference) =>
  timelineLink(series, {
    namespace: object.namespace || null,
    kind: object.kind,
    name: object.name,
  });

export const ObjectValue = ({ series, skipTab }: { series: Series; skipTab?: boolean }) => (
  <Value
    name="name"
    value={series.object.name}
    timeline={objectTimeline(series, series.object)}
    skipTab={skipTab}
  >
    {objectName(series.object)}
  </Value>
);

export const StateBadge = ({ state }: Pick<Series, "state">) => (
  <span class={`badge ${state}`}>{state}</span>
);

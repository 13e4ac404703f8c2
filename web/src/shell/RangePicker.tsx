import { useState } from "preact/hooks";
import { asApiError } from "../api/client";
import { getExtent } from "../api/extent";
import { moment, spanText, wallTime, zoneName } from "../format";
import { now } from "../state/clock";
import {
  DEFAULT_SINCE,
  padded,
  parseDuration,
  parseTime,
  rangeOrDefault,
  rangeText,
  type Span,
} from "../state/range";
import { link, navigate, route } from "../state/route";
import { Icon } from "../ui/Icon";
import { Dropdown } from "../ui/Popover";

const PRESETS = new Map([
  ["15m", "15 minutes"],
  ["1h", "hour"],
  ["6h", "6 hours"],
  ["24h", "24 hours"],
  ["3d", "3 days"],
  ["7d", "7 days"],
  ["30d", "30 days"],
]);

/** The duration back from now that the range is, if it is one. */
function relativeSince() {
  const since = route.value.since ?? DEFAULT_SINCE;
  return !route.value.until && parseDuration(since) > 0 ? since : null;
}

function rangeLabel() {
  const since = relativeSince();
  if (since) return `Last ${PRESETS.get(since) ?? since}`;
  const range = rangeOrDefault(route.value);
  return range.open ? `Since ${moment(range.from, false)}` : spanText(range);
}

const typed = (time: number) => wallTime(time).replace("T", " ");

function Panel({ close }: { close: () => void }) {
  const { utc } = route.value;
  const [range] = useState(() => rangeOrDefault(route.value));
  const [problem, setProblem] = useState("");
  const go = (span: Span) => {
    navigate(rangeText(span));
    close();
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const read = (name: string) => parseTime(String(form.get(name)).trim() || "now", !utc);
    const span = { from: read("from"), to: read("to") };
    if (span.from < Math.min(span.to, now())) go(span);
    else if (Number.isNaN(span.from + span.to)) setProblem(`Write times as ${typed(now())} or 2h.`);
    else setProblem("The range must begin in the past, and before it ends.");
  };
  const showAll = () =>
    getExtent(route.value.filters, new AbortController().signal).then(
      (extent) => (extent ? go(padded(extent)) : setProblem("Nothing stored matches the filters.")),
      (error) => setProblem(asApiError(error).message),
    );
  return (
    <div class="range-panel">
      <div>
        {[...PRESETS].map(([since, label]) => (
          <a
            key={since}
            class="action"
            href={link({ since, until: null })}
            aria-current={since === relativeSince() ? "true" : undefined}
          >
            Last {label}
          </a>
        ))}
        <button type="button" class="action" onClick={showAll}>
          All that is stored
        </button>
      </div>
      <form onSubmit={submit}>
        <label key={`from ${utc}`}>
          From
          <input name="from" autocomplete="off" required defaultValue={typed(range.from)} />
        </label>
        <label key={`to ${utc}`}>
          To
          <input name="to" autocomplete="off" defaultValue={range.open ? "now" : typed(range.to)} />
        </label>
        <button type="submit" class="button primary">
          Apply range
        </button>
        <p class="bad" role="alert">
          {problem}
        </p>
        <fieldset class="segments">
          <legend>Show times in</legend>
          <button type="button" aria-pressed={!utc} onClick={() => navigate({ utc: false })}>
            Local time
          </button>
          <button type="button" aria-pressed={utc} onClick={() => navigate({ utc: true })}>
            UTC
          </button>
        </fieldset>
      </form>
    </div>
  );
}

export function RangePicker() {
  const wider = padded(rangeOrDefault(route.value), 0.5);
  const label = rangeLabel();
  return (
    <div class="range">
      <Dropdown
        label={`Time range: ${label} ${zoneName()}`}
        face={
          <>
            <Icon name="clock" />
            <span>{label}</span> <span class="muted">{zoneName()}</span>
          </>
        }
      >
        {(close) => <Panel close={close} />}
      </Dropdown>
      <a class="button" href={link(rangeText(wider))} aria-label="Zoom out" title="Zoom out">
        <Icon name="zoomOut" />
      </a>
    </div>
  );
}

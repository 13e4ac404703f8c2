import { useState } from "preact/hooks";
import { apiUrl, asApiError, request, token } from "../api/client";
import { type Params, params } from "../api/query";
import { problemFilters } from "../state/filters";
import { DEFAULT_SINCE, rangeOrDefault, rangeText } from "../state/range";
import { route } from "../state/route";
import { Commands } from "../ui/Copy";
import { Icon } from "../ui/Icon";
import { Dropdown } from "../ui/Popover";
import { PROBLEM_KEYS } from "../views/Problems";

const FORMATS = { csv: "CSV", jsonl: "JSON lines" };

/** A plain download streams to disk, but cannot carry a token. */
async function download(path: string, query: Params, name: string) {
  const blob = token.value && (await (await request(path, query)).blob());
  const href = blob ? URL.createObjectURL(blob) : apiUrl(path, query);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  if (blob) setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Panel() {
  const [status, setStatus] = useState("");
  const { view, filters, since, until, onlyNew } = route.value;
  const range = params({
    since: since ?? (until ? rangeText(rangeOrDefault(route.value)).since : DEFAULT_SINCE),
    until,
  });
  const warnings = [...problemFilters(filters), ...range];
  const shown = view === "problem" ? warnings : [...filters, ...range];
  const by = PROBLEM_KEYS.join();
  const groups = [...warnings, ...params({ by, new: onlyNew ? "true" : null })];
  const lists: [label: string, path: string, query: Params][] = [
    ["Problems", "groups", groups],
    ["Series", "series", shown],
    ["Events", "events", shown],
  ];
  const save = (path: string, query: Params, name: string) => {
    setStatus("Exporting…");
    download(path, query, name).then(
      () => setStatus(""),
      (error) => setStatus(`The export failed. ${asApiError(error).message}`),
    );
  };
  return (
    <div class="export-panel">
      <p class="popover-title">Everything that matches the filters and the time range</p>
      {lists.map(([label, path, query]) => (
        <div class="line" key={path}>
          <b>{label}</b>
          {Object.entries(FORMATS).map(([format, name]) => (
            <button
              key={format}
              type="button"
              class="button"
              aria-label={`${label} as ${name}`}
              onClick={() =>
                save(
                  path,
                  [...query, ["format", format]],
                  `tidemark-${label.toLowerCase()}.${format}`,
                )
              }
            >
              {name}
            </button>
          ))}
        </div>
      ))}
      <p role="status">{status}</p>
      <p class="popover-title">From a terminal</p>
      {view === "problems" ? (
        <Commands filters={warnings} flags={["--by", by]} path="groups" query={groups} />
      ) : (
        <Commands filters={shown} path="series" query={shown} />
      )}
    </div>
  );
}

export const ExportMenu = () => (
  <Dropdown
    label="Export"
    face={
      <>
        <Icon name="download" />
        <span class="wide-only">Export</span>
      </>
    }
  >
    {() => <Panel />}
  </Dropdown>
);

import { useRef, useState } from "preact/hooks";
import type { Params } from "../api/query";
import { adding, emptyValue, keyOf, parseFilters } from "../state/filters";
import { link, navigate, route } from "../state/route";
import { Icon } from "../ui/Icon";
import { ExportMenu } from "./Export";
import { RangePicker } from "./RangePicker";
import { type Suggestion, useSuggestions } from "./suggestions";

function Chip({ filter, onEdit }: { filter: Params[number]; onEdit: () => void }) {
  const [name, value] = filter;
  const excludes = name.endsWith("!");
  const rest = route.value.filters.filter((other) => other !== filter);
  return (
    <li class={excludes ? "chip excludes" : "chip"}>
      <button type="button" title={`Edit ${name}=${value}`} onClick={onEdit}>
        <span class="muted">
          {name === "q" ? "text" : `${keyOf(name)} ${excludes ? "≠" : "="}`}
        </span>{" "}
        {value || emptyValue(name)}
      </button>
      <a href={link({ filters: rest })} aria-label={`Remove ${name}=${value}`}>
        <Icon name="close" />
      </a>
    </li>
  );
}

function FilterBox() {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [chosen, setChosen] = useState(-1);
  /** The chip whose text is in the box; it stays in force until the edit is entered. */
  const [editing, setEditing] = useState<Params[number] | null>(null);
  const filters = route.value.filters.filter((filter) => filter !== editing);
  const suggestions = useSuggestions(text);
  const listed = open && suggestions.length > 0;

  const type = (typed: string) => {
    setText(typed);
    setChosen(-1);
    setOpen(true);
  };
  const finish = () => {
    type("");
    setOpen(false);
    setEditing(null);
  };
  const take = ({ filters: added, text: next = "" }: Partial<Suggestion>) => {
    if (!added) return type(next);
    navigate({ filters: adding(filters, added) });
    finish();
  };
  const edit = (filter: Params[number]) => {
    setEditing(filter);
    type(filter[0] === "q" ? filter[1] : filter.join("="));
    input.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const completion = listed && text ? suggestions[Math.max(chosen, 0)] : undefined;
    if (event.isComposing) return;
    if (step) {
      setOpen(true);
      setChosen((Math.max(chosen, -step) + step + suggestions.length) % suggestions.length || 0);
    } else if (event.key === "Enter") {
      take((listed && suggestions[chosen]) || { filters: parseFilters(text) });
    } else if (event.key === "Tab" && !event.shiftKey && completion) {
      take(completion);
    } else if (event.key === "Escape") {
      finish();
      input.current?.blur();
    } else if (event.key === "Backspace" && !text && !event.repeat && !editing) {
      navigate({ filters: filters.slice(0, -1) });
    } else {
      return;
    }
    event.preventDefault();
  };

  return (
    <div class="filter-box">
      <Icon name="search" />
      {filters.length > 0 && (
        <ul class="chips" aria-label="Filters">
          {filters.map((filter) => (
            <Chip key={filter.join("=")} filter={filter} onEdit={() => edit(filter)} />
          ))}
        </ul>
      )}
      <input
        id="filter"
        ref={input}
        role="combobox"
        aria-label="Search or filter"
        aria-autocomplete="list"
        aria-expanded={listed}
        aria-controls="suggestions"
        aria-activedescendant={listed && chosen >= 0 ? `suggestion-${chosen}` : undefined}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        placeholder={
          filters.length ? "Add a filter" : "Search, or filter: cluster=prod-*  reason!=Pulled"
        }
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onFocus={() => setOpen(true)}
        onClick={() => setOpen(true)}
        onBlur={() => (editing ? finish() : setOpen(false))}
        onKeyDown={onKeyDown}
      />
      {filters.length > 1 ? (
        <a class="clear" href={link({ filters: [] })}>
          Clear
        </a>
      ) : (
        <kbd>/</kbd>
      )}
      <div
        id="suggestions"
        class="suggestions"
        role="listbox"
        aria-label="Suggestions"
        hidden={!listed}
      >
        {suggestions.map((suggestion, index) => (
          <div
            key={suggestion.label + suggestion.hint}
            id={`suggestion-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === chosen}
            onMouseDown={(event) => {
              event.preventDefault(); // The box keeps the focus.
              take(suggestion);
            }}
          >
            <span>{suggestion.label}</span>
            <span class="muted">{suggestion.hint}</span>
          </div>
        ))}
      </div>
    </div>
  );
}

export function FilterBar() {
  const { paused } = route.value;
  return (
    <section class="filter-bar" aria-label="Filters and time range">
      <FilterBox />
      <RangePicker />
      <button
        type="button"
        class={paused ? "button live paused" : "button live"}
        title={paused ? "Resume live updates" : "Pause live updates"}
        onClick={() => navigate({ paused: !paused })}
      >
        <Icon name={paused ? "play" : "pause"} />
        {paused ? "Paused" : "Live"}
      </button>
      <ExportMenu />
    </section>
  );
}

import type { FunctionComponent } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { get, getPages, unauthorized } from "../api/client";
import { params } from "../api/query";
import type { Cluster, Identity } from "../api/types";
import { moment } from "../format";
import { now } from "../state/clock";
import { useObservable } from "../state/observable";
import { useResource } from "../state/resource";
import { route, selectionKey, type View } from "../state/route";
import { Icon } from "../ui/Icon";
import { ValueMenu } from "../ui/Value";
import { Clusters } from "../views/Clusters";
import { Histogram } from "../views/Histogram";
import { Problem } from "../views/Problem";
import { Problems } from "../views/Problems";
import { SeriesDetail } from "../views/SeriesDetail";
import { SeriesTable } from "../views/SeriesTable";
import { Timeline } from "../views/Timeline";
import { FilterBar } from "./FilterBar";
import { Header } from "./Header";
import { DropTarget, ImportDialog } from "./Import";
import { onShortcut } from "./keyboard";
import { SignIn } from "./SignIn";
import { Session } from "./session";

const VIEWS: Record<View, [title: string, FunctionComponent]> = {
  problems: ["Problems", Problems],
  problem: ["Problem", Problem],
  series: ["Series", () => <SeriesTable filters={route.value.filters} />],
  timeline: ["Timeline", Timeline],
  clusters: ["Clusters", Clusters],
};

function Workspace() {
  const { view, filters, series } = useObservable(route);
  const main = useRef<HTMLElement>(null);
  const [importing, setImporting] = useState<File[] | null>(null);
  const identity = useResource(
    "",
    (signal) => get<Identity>("whoami", [], signal),
    () => false,
  );
  // This goes on while paused: coverage is always true, and it notices a lost connection.
  const fleet = useResource(
    "",
    async (signal) => {
      const { items } = await getPages<Cluster>(
        "clusters",
        params({ since: "1s" }),
        Infinity,
        signal,
      );
      return { clusters: items, at: now() };
    },
    () => !document.hidden,
  );
  const [title, Content] = VIEWS[view];
  const mayImport = identity.data && identity.data.role !== "read";
  const session = {
    clusters: fleet.data?.clusters,
    openImport: mayImport ? setImporting : undefined,
  };

  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  useEffect(() => {
    document.title = `${title} · Tidemark`;
  }, [title]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new selection begins at the top
  useLayoutEffect(() => main.current?.scrollTo(0, 0), [view, selectionKey(filters)]);

  return (
    <Session.Provider value={session}>
      <Header identity={identity.data} unknown={!!fleet.error} />
      <FilterBar />
      <div class="workspace">
        <main ref={main} tabIndex={-1}>
          <h1 class="unseen">{title}</h1>
          {(view === "problems" || view === "series") && <Histogram filters={filters} />}
          <Content />
        </main>
        {series && <SeriesDetail key={series} id={series} />}
      </div>
      {fleet.error?.transient && fleet.data && (
        <div class="toast" role="alert">
          <Icon name="error" />
          <span>
            <b>Connection lost.</b> Showing what was known at {moment(fleet.data.at)}. Trying again;
            if this lasts, check that the server is running.
          </span>
        </div>
      )}
      <ValueMenu />
      <DropTarget />
      {importing && <ImportDialog dropped={importing} onClose={() => setImporting(null)} />}
    </Session.Provider>
  );
}

export const App = () => (useObservable(unauthorized) ? <SignIn /> : <Workspace />);

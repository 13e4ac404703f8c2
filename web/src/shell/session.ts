import { createContext } from "preact";
import type { Cluster } from "../api/types";

/** What the shell knows and every view may need. */
export const Session = createContext<{
  /** All clusters, whatever the filters. */
  clusters?: Cluster[];
  /** Present for those who may import. */
  openImport?: (files: File[]) => void;
}>({});

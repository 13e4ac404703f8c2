/** Query parameters in order. A name may repeat, and ends in "!" to exclude. */
export type Params = [name: string, value: string][];

/** Leaves out what is null or undefined. */
export function params(values: Record<string, string | number | null | undefined>): Params {
  return Object.entries(values).flatMap(([name, value]) =>
    value === null || value === undefined ? [] : [[name, String(value)]],
  );
}

export const encode = (query: Params) =>
  query
    .map((pair) =>
      pair.map(encodeURIComponent).join("=").replaceAll("%3A", ":").replaceAll("%2C", ","),
    )
    .join("&");

import { Observable } from "./observable";

/** A text that the browser keeps, "" when unset. Where storage is blocked, it lasts until reload. */
export function storedValue(area: "localStorage" | "sessionStorage", key: string) {
  const attempt = <T>(use: (storage: Storage) => T) => {
    try {
      return use(window[area]);
    } catch {
      return null;
    }
  };
  const stored = new Observable(attempt((storage) => storage.getItem(key)) ?? "");
  stored.subscribe((value) =>
    attempt((storage) => (value ? storage.setItem(key, value) : storage.removeItem(key))),
  );
  return stored;
}

import { useRef } from "preact/hooks";
import { isValueMenuOpen } from "./Value";

/** Whether someone is using a list, so that its rows should stay where they are. */
export function isBeingRead(list: HTMLElement | null) {
  if (!list) return false;
  const scrolledInto =
    list.getBoundingClientRect().top < (list.closest("main")?.getBoundingClientRect().top ?? 0);
  const pointedAt = matchMedia("(hover: hover)").matches && list.matches(":hover");
  const chosen = list.querySelector(":focus-visible, tbody [aria-current]") !== null;
  return scrolledInto || pointedAt || chosen || isValueMenuOpen();
}

/** While `hold` is true, keeps items in the order last shown, with new ones at the end. */
export function useSteadyOrder<T>(items: T[], keyOf: (item: T) => string, hold: boolean) {
  const places = useRef(new Map<string, number>());
  const place = (item: T) => places.current.get(keyOf(item)) ?? places.current.size;
  const ordered = hold ? [...items].sort((a, b) => place(a) - place(b)) : items;
  places.current = new Map(ordered.map((item, index) => [keyOf(item), index]));
  return ordered;
}

import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Rows drawn beyond each edge, so that scrolling and the keyboard always find the next one. */
const OVERSCAN = 12;

/**
 * Which rows of a long list, scrolled by <main>, must be drawn, and the style that gives the list
 * its full height. All rows have the height that the list's --row-height states.
 */
export function useVisibleRows(list: RefObject<HTMLElement>, count: number) {
  const [view, setView] = useState({ first: 0, size: 40, height: 0 });
  const hasRows = count > 0;

  useLayoutEffect(() => {
    const element = list.current;
    const scroller = element?.closest("main");
    if (!hasRows || !element || !scroller) return;
    const measure = () => {
      const height = Number.parseFloat(getComputedStyle(element).getPropertyValue("--row-height"));
      const above = scroller.getBoundingClientRect().top - element.getBoundingClientRect().top;
      const first = Math.max(Math.floor(above / height) - OVERSCAN, 0);
      const size = Math.ceil(scroller.clientHeight / height) + 2 * OVERSCAN;
      setView((old) =>
        old.first === first && old.size === size && old.height === height
          ? old
          : { first, size, height },
      );
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(scroller);
    scroller.addEventListener("scroll", measure, { passive: true });
    return () => {
      observer.disconnect();
      scroller.removeEventListener("scroll", measure);
    };
  }, [list, hasRows]);

  const first = Math.min(view.first, Math.max(count - view.size, 0));
  return {
    first,
    end: Math.min(first + view.size, count),
    style: { height: `${count * view.height}px`, paddingTop: `${first * view.height}px` },
  };
}

// A row of bars, each a link to its samples. A drag over several leads to them all.

/** @import {Content} from "../lib/dom.js" */
import { around, h } from "../lib/dom.js";
import { roving } from "../lib/keyboard.js";
import { explain, showTooltip } from "./tooltip.js";

/**
 * @param {HTMLElement[]} bars Links of class "bin".
 * @param {(from: number, to: number) => string} linkTo Both ends are included.
 * @param {(from: number, to: number) => Content} describe
 */
export function selectableBars(bars, linkTo, describe) {
  bars.forEach((bar, i) => Object.assign(bar, { href: linkTo(i, i), tabIndex: -1, draggable: false }));
  const plot = roving(h("div.bins", bars));
  onDrag(
    plot,
    bars,
    (from, to) => showTooltip(bars[(from + to) >> 1].getBoundingClientRect(), describe(from, to)),
    (from, to) => location.assign(linkTo(from, to)),
  );
  return explain(plot, ".bin", (bar) => describe(bars.indexOf(bar), bars.indexOf(bar)));
}

/**
 * Reports the range of bars that the pointer is dragged over. A plain click is left to the bar's link.
 * @param {HTMLElement} plot
 * @param {HTMLElement[]} bars
 * @param {(from: number, to: number) => void} onMove
 * @param {(from: number, to: number) => void} onDrop
 */
function onDrag(plot, bars, onMove, onDrop) {
  plot.addEventListener("pointerdown", (event) => {
    const start = bars.findIndex((bar) => bar === around(event, ".bin"));
    if (start < 0 || event.button !== 0) return;
    const drag = new AbortController();
    const { signal } = drag;
    let [from, to] = [start, start];
    const paint = () =>
      bars.forEach((bar, i) => bar.classList.toggle("selected", !signal.aborted && i >= from && i <= to));

    /** @param {PointerEvent} event */
    function move({ clientX }) {
      const end = Math.max(
        0,
        bars.findLastIndex((bar) => bar.getBoundingClientRect().left <= clientX),
      );
      [from, to] = [Math.min(start, end), Math.max(start, end)];
      paint();
      onMove(from, to);
    }
    /** @param {PointerEvent} event */
    function finish({ type }) {
      drag.abort();
      paint();
      if (type === "pointerup" && from < to) onDrop(from, to);
    }
    addEventListener("pointermove", move, { signal });
    addEventListener("pointerup", finish, { signal });
    addEventListener("pointercancel", finish, { signal });
  });
}

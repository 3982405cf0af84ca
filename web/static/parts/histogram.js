// The length histogram. A click or a drag lists the samples under it.

/** @import {Dataset, Histogram} from "../../types.js" */
import { at, link } from "../lib/address.js";
import { around, h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { roving } from "../lib/keyboard.js";
import { axis, linearScale, logScale } from "./axis.js";
import { explain, showTooltip } from "./tooltip.js";

/**
 * Whole-number edges make bins of unequal width, so a bar's area is its weight; heights alone would show false spikes.
 * @param {Dataset} dataset
 * @param {Histogram} bins
 * @param {{log: boolean, byTokens: boolean}} options
 */
export function histogram(dataset, { edges, counts, tokens }, { log, byTokens }) {
  const scale = (log ? logScale : linearScale)(edges[0], edges[counts.length]);
  const widths = counts.map((_, i) => scale.place(edges[i + 1]) - scale.place(edges[i]));
  const weights = byTokens ? tokens : counts;
  const heights = weights.map((weight, i) => weight / widths[i]);
  const tallest = Math.max(...heights) || 1;
  const centre = (/** @type {number} */ length) => (scale.place(length) + scale.place(length + 1)) / 2;

  /** @type {(from: number, to: number) => string} */
  const listLink = (from, to) => link(at(dataset, "samples"), { length: `${edges[from]}..${edges[to + 1] - 1}` });

  /** @type {(from: number, to: number) => [string, string]} */
  const summary = (from, to) => {
    const sum = (/** @type {number[]} */ values) => values.slice(from, to + 1).reduce((a, b) => a + b);
    const [low, high] = [edges[from], edges[to + 1] - 1];
    return [
      `${plural(sum(counts), "sample")} of length ${low === high ? count(low) : `${count(low)}–${count(high)}`}`,
      `${percent(sum(counts), dataset.n_samples)} of samples, ${percent(sum(tokens), dataset.n_tokens)} of tokens`,
    ];
  };
  const tip = (/** @type {string[]} */ [title, detail]) => [h("b", title), h("p", detail)];

  const bars = counts.map((n, i) => {
    const style = { "--width": widths[i], "--height": heights[i] / tallest };
    const attributes = {
      href: listLink(i, i),
      tabindex: -1,
      draggable: "false",
      "aria-label": summary(i, i)[0],
      style,
    };
    return h(n ? "a.bin" : "a.bin.none", attributes);
  });
  const plot = roving(h("div.bins", bars));
  explain(plot, ".bin", (bar) => tip(summary(bars.indexOf(bar), bars.indexOf(bar))));
  onDrag(
    plot,
    bars,
    (from, to) => showTooltip(bars[(from + to) >> 1].getBoundingClientRect(), tip(summary(from, to))),
    (from, to) => location.assign(listLink(from, to)),
  );

  let taken = -1;
  const marks = /** @type {const} */ (["p50", "p90", "p99"]).map((name) => {
    const place = centre(dataset.lengths[name]);
    if (place - taken < 0.12) return null;
    taken = place;
    return h(
      place > 0.85 ? "span.quantile.late" : "span.quantile",
      { style: { "--at": place } },
      `${name} `,
      h("b", count(dataset.lengths[name])),
    );
  });
  return h("div.histogram", marks, plot, axis("x", { place: centre, ticks: scale.ticks }));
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

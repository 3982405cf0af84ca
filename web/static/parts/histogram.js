// The histogram of a measure or a column. A click or a drag lists the samples under it.

/** @import {Dataset, Histogram} from "../../types.js" */
/** @import {Params} from "../lib/address.js" */
/** @import {Get, Visit} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { comparison, filterOf, isFiltering } from "../lib/filter.js";
import { count, decimal, percent, plural } from "../lib/format.js";
import { isWhole } from "../lib/measures.js";
import { plain } from "../lib/text.js";
import { axis, edgeScale, linearScale, logScale } from "./axis.js";
import { selectableBars } from "./bars.js";
import { choice } from "./controls.js";
import { empty } from "./status.js";

const BINS = 64;

/** @param {Visit} visit */
export const histogramOptions = (visit) => [
  choice(visit, "weight", { samples: "Samples", tokens: "Tokens" }),
  choice(visit, "scale", { linear: "Linear", log: "Log" }),
];

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {string} name
 */
export function histogramAddress(visit, dataset, name) {
  const scale = visit.oneOf("scale", ["linear", "log"]);
  const range = dataset.lengths.max - dataset.lengths.min + 1;
  const bins = name === "length" && scale === "linear" && range <= 2 * BINS ? range : BINS;
  return withParams(at(dataset, "histogram"), { ...filterOf(visit), of: name !== "length" && name, scale, bins });
}

/**
 * Whole-number edges make bins of unequal width, so a bar's area is its weight; heights alone would show false spikes.
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Get} get
 * @param {string} name
 */
export async function histogram(visit, dataset, get, name) {
  /** @type {Histogram} */
  const { edges: exactEdges, counts, tokens, n_missing } = await get(histogramAddress(visit, dataset, name));
  if (!counts.length) return empty("No sample has a value", "Widen or clear the filter.");
  const edges = exactEdges.map(Number); // Those of hashes arrive as BigInt.
  const filter = filterOf(visit);
  const whole = isWhole(dataset, name) && edges.every(Number.isSafeInteger);
  const isLog = visit.oneOf("scale", ["linear", "log"]) === "log" && edges[0] >= 0;
  const scale = whole ? (isLog ? logScale : linearScale)(edges[0], edges[counts.length]) : edgeScale(edges);
  const widths = counts.map((_, i) => (whole ? scale.place(edges[i + 1]) - scale.place(edges[i]) : 1 / counts.length));
  const weights = visit.oneOf("weight", ["samples", "tokens"]) === "tokens" ? tokens : counts;
  const heights = weights.map((weight, i) => weight / widths[i]);
  const tallest = Math.max(...heights) || 1;
  const centre = whole ? (/** @type {number} */ n) => (scale.place(n) + scale.place(n + 1)) / 2 : scale.place;

  /** @type {(from: number, to: number) => Params} */
  const rangeFilter = (from, to) => {
    if (name === "length") return { length: `${edges[from]}..${edges[to + 1] - 1}` };
    const below = !whole && to === counts.length - 1 ? "<=" : "<";
    const bounds = [comparison(name, ">=", exactEdges[from]), comparison(name, below, exactEdges[to + 1])];
    return { where: [...visit.query.getAll("where"), ...bounds] };
  };
  /** @type {(from: number, to: number) => [string, string]} */
  const summary = (from, to) => {
    const sum = (/** @type {number[]} */ values) => values.slice(from, to + 1).reduce((a, b) => a + b);
    const [low, high] = whole
      ? [count(edges[from]), count(edges[to + 1] - 1)]
      : [decimal(edges[from], 3), decimal(edges[to + 1], 3)];
    return [
      `${plural(sum(counts), "sample")} ${name === "length" ? "of" : "with"} ${plain(name)} ${low === high ? low : `${low}–${high}`}`,
      `${percent(sum(counts), dataset.n_samples)} of samples, ${percent(sum(tokens), dataset.n_tokens)} of tokens`,
    ];
  };
  const bars = counts.map((n, i) =>
    h(n ? "a.bin" : "a.bin.none", {
      "aria-label": summary(i, i)[0],
      style: { "--width": widths[i], "--height": heights[i] / tallest },
    }),
  );
  const plot = selectableBars(
    bars,
    (from, to) => link(at(dataset, "samples"), { ...filter, ...rangeFilter(from, to) }),
    (from, to) => summary(from, to).map((line, i) => h(i ? "p" : "b", line)),
  );
  const marks = name === "length" && !isFiltering(filter) && quantiles(dataset, centre);
  return [
    h("div.histogram", marks, plot, axis("x", { ...scale, place: centre })),
    h(
      "p.note",
      "Click a bar, or drag over several, to list those samples.",
      Boolean(n_missing) && ` ${count(n_missing)} have no value.`,
    ),
  ];
}

/**
 * @param {Dataset} dataset
 * @param {(length: number) => number} placeOf
 */
function quantiles({ lengths }, placeOf) {
  let taken = -1;
  return /** @type {const} */ (["p50", "p90", "p99"]).map((name) => {
    const place = placeOf(lengths[name]);
    if (place - taken < 0.12) return null;
    taken = place;
    return h(
      place > 0.85 ? "span.quantile.late" : "span.quantile",
      { style: { "--at": place } },
      `${name} `,
      h("b", count(lengths[name])),
    );
  });
}

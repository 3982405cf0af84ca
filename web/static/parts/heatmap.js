// A slice of a tensor as a grid of coloured values, labelled with the tensor's own indices.

/** @import {Value} from "../../types.js" */
/** @import {Term} from "../lib/slicing.js" */
import { h } from "../lib/dom.js";
import { bytes, count, decimal, plural, shape } from "../lib/format.js";
import { roving } from "../lib/keyboard.js";
import { indexAt, indicesAt } from "../lib/slicing.js";
import { empty } from "./status.js";
import { explain } from "./tooltip.js";

/** @typedef {{shape: number[], count: number, values: Value[], truncated: boolean, bytes_read: number}} Slice */

const VECTOR_COLUMNS = 16;

/**
 * @param {Slice} slice
 * @param {Term[]} axes
 */
export function heatMap(slice, axes) {
  const { values } = slice;
  if (!values.length) return empty("No values", `The selection's shape is ${shape(slice.shape)}.`);
  const isVector = axes.length < 2;
  const across = axes.at(-1) ?? { kind: "new", start: 0, step: 1, size: 1 };
  const width = Math.min(values.length, isVector ? VECTOR_COLUMNS : across.size);
  const { heatOf, ramp } = colourScale(values.map(Number).filter(Number.isFinite));

  const cells = values.map((value, i) => {
    const text = Number.isFinite(Number(value)) ? decimal(value, 3) : String(value);
    const isRounded = typeof value === "number" && Number(text) !== value;
    const label = h(isRounded ? "a.rounded" : "a", { tabindex: -1, "data-position": i }, text);
    if (!Number.isFinite(Number(value))) return h("td.unknown", label);
    const heat = heatOf(Number(value));
    return h(heat < 0 ? "td.heat.down" : "td.heat", { style: { "--heat": Math.abs(heat) } }, label);
  });
  const rows = [];
  for (let from = 0; from < values.length; from += width) {
    const label = indicesAt(from, axes).slice(0, isVector ? 1 : -1);
    rows.push(h("tr", h("th", { scope: "row" }, label.join(", ")), cells.slice(from, from + width)));
  }
  const columnLabel = (/** @type {number} */ i) =>
    isVector ? `${across.step < 0 ? "−" : "+"}${i * Math.abs(across.step)}` : indexAt(across, i);
  const columns = Array.from({ length: width }, (_, i) => h("th", { scope: "col" }, columnLabel(i)));
  const grid = explain(roving(h("table.grid", h("tr", h("th"), columns), rows)), "td a", ({ dataset }) => {
    const position = Number(dataset.position);
    return [h("b", String(values[position])), h("p", `at [${indicesAt(position, axes).join(", ")}]`)];
  });

  const shown = slice.truncated
    ? `the first ${count(values.length)} of ${count(slice.count)} values`
    : plural(values.length, "value");
  return [
    h("div.scroll.tall", grid),
    h("div.card-top.note", h("p", `Shape ${shape(slice.shape)} · ${shown} · ${bytes(slice.bytes_read)} read`), ramp),
    grid.querySelector(".rounded") &&
      h("p.note", "Underlined values are rounded. Point at one, or tap it, to see it whole."),
  ];
}

/**
 * Returns the function that gives a value its heat, from -1 to 1, and the key to the colours.
 * @param {number[]} values
 */
function colourScale(values) {
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
  if (low < high && (low >= 0 || high <= 0)) {
    // Values of one sign, such as a norm's weights near 1, spread over their own range.
    const ramp = h("div.row", decimal(low, 3), h("span.ramp.rising"), decimal(high, 3));
    return { ramp, heatOf: (/** @type {number} */ value) => (value - low) / (high - low) };
  }
  const largest = Math.max(Math.abs(low), Math.abs(high));
  const ramp = h("div.row", decimal(-largest, 3), h("span.ramp"), decimal(largest, 3));
  // The root keeps a few outliers from bleaching the rest.
  return {
    ramp,
    heatOf: (/** @type {number} */ value) => Math.sign(value) * Math.sqrt(Math.abs(value) / largest) || 0,
  };
}

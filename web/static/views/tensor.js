// One tensor: a slice as a heat map with its values, and its reductions.

/** @import {Tensor, Value} from "../../types.js" */
/** @import {Get, View} from "../lib/visit.js" */
import { link, path, withParams } from "../lib/address.js";
import { Problem } from "../lib/api.js";
import { SMALL_BYTES } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { bytes, count, decimal, plural, shape } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { checkbox, field, numberField, options } from "../parts/controls.js";
import { fileButton } from "../parts/download.js";
import { card, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { twin } from "../parts/twin.js";

const MAX_CELLS = 4096;
const MAX_FOLDED_ROWS = 100;
const CORNER = [16, 16];
const OPS = ["min", "max", "mean", "std", "var", "sum", "norm", "argmin", "argmax", "nan_count", "inf_count"];

/** @type {View} */
export default async function tensor(visit, get) {
  const [, file, id] = visit.segments;
  /** @type {Tensor | undefined} */
  const tensor = (await get(withParams(path("tensors", file), { offset: id, limit: 1 }))).tensors[0];
  if (!tensor) throw new Problem(404, `${file} has no tensor ${id}`);
  if (tensor.problem) throw new Problem(422, tensor.problem);

  const select = visit.text("select");
  const transpose = visit.text("transpose") === "true";
  const axis = visit.text("axis");
  const selection = withParams(path("tensors", file, "values"), { id, select, transpose });
  const values = withParams(selection, { select: select || corner(tensor.shape), limit: MAX_CELLS });
  const folds = withParams(path("tensors", file, "reduce"), { id, select, transpose, axis });

  const controls = options(
    visit,
    field("Select", "select", select, { placeholder: corner(tensor.shape), size: 18, "data-keys": "/" }),
    tensor.shape.length > 1 && checkbox("Transpose", "transpose", transpose),
  );
  const asked = tensor.bytes <= SMALL_BYTES || select || axis || visit.text("reduce");
  const offer = empty(
    "Not reduced yet",
    h("a.button.primary", { href: visit.link({ reduce: true }) }, `Read all ${bytes(tensor.bytes)}`),
  );
  const about = [
    h("a", { href: link(path("tensors", file)) }, literal(file)),
    ` · ${tensor.dtype} · ${shape(tensor.shape)} · ${bytes(tensor.bytes)}`,
  ];

  return [
    heading(literal(tensor.name), about, fileButton(".npy", withParams(selection, { format: "npy" })), twin(values)),
    card(
      "Values",
      tensor.shape.length > 0 && controls,
      visit.panel((get) => heatMap(values, get)),
    ),
    card(
      select ? "Reductions of the selection" : "Reductions of the whole tensor",
      [options(visit, numberField("Along axis", "axis", axis, { placeholder: "all", size: 3 })), twin(folds)],
      asked ? visit.panel((get) => reductions(folds, get)) : offer,
    ),
  ];
}

/**
 * Returns the selection of the first rows and columns of the first matrix.
 * @param {number[]} dimensions
 */
function corner(dimensions) {
  const sizes = dimensions.length === 1 ? [CORNER[0] * CORNER[1]] : CORNER;
  const leading = dimensions.length - sizes.length;
  return dimensions.map((size, i) => `0:${Math.min(size, sizes[i - leading] ?? 1)}`).join(",");
}

/**
 * @param {string} address
 * @param {Get} get
 */
async function heatMap(address, get) {
  /** @type {{shape: number[], count: number, values: Value[], truncated: boolean, bytes_read: number}} */
  const answer = await get(address);
  const { values } = answer;
  if (!values.length) return empty("No values", `The selection's shape is ${shape(answer.shape)}.`);

  const isVector = answer.shape.length < 2;
  const width = Math.min(values.length, isVector ? CORNER[1] : answer.shape[answer.shape.length - 1]);
  const finite = values.map(Number).filter(Number.isFinite);
  const largest = Math.max(0, ...finite.map(Math.abs));
  /** @param {Value} value */
  function cell(value) {
    if (!Number.isFinite(Number(value))) return h("td.unknown", String(value));
    // The root keeps a few outliers from bleaching the rest.
    const style = { "--heat": Math.sqrt(Math.abs(Number(value)) / largest) || 0 };
    return h(Number(value) < 0 ? "td.heat.down" : "td.heat", { title: String(value), style }, decimal(value, 3));
  }

  const rows = [];
  for (let from = 0; from < values.length; from += width) {
    const label = isVector ? from : unravel(from / width, answer.shape.slice(0, -1)).join(", ");
    rows.push(h("tr", h("th", { scope: "row" }, label), values.slice(from, from + width).map(cell)));
  }
  const columns = Array.from({ length: width }, (_, i) => h("th", { scope: "col" }, isVector ? `+${i}` : i));
  const shown = answer.truncated
    ? `the first ${count(values.length)} of ${count(answer.count)} values`
    : plural(values.length, "value");
  return [
    h("div.scroll", { tabindex: 0 }, h("table.grid", h("tr", h("th"), columns), rows)),
    h(
      "div.card-top.note",
      h("p", `Shape ${shape(answer.shape)} · ${shown} · ${bytes(answer.bytes_read)} read`),
      h("div.row", decimal(-largest, 3), h("span.ramp"), decimal(largest, 3)),
    ),
  ];
}

/**
 * Turns a row-major position into an index on each axis.
 * @param {number} position
 * @param {number[]} dimensions
 */
const unravel = (position, dimensions) =>
  dimensions.map((size, i) => Math.floor(position / dimensions.slice(i + 1).reduce((a, b) => a * b, 1)) % size);

/**
 * @param {string} address
 * @param {Get} get
 */
async function reductions(address, get) {
  /** @type {{results: Record<string, any>}} */
  const { results } = await get(address);
  if (!Array.isArray(results.min))
    return h(
      "dl.folds",
      OPS.map((op) => h("div", h("dt", op), h("dd", { title: results[op] }, decimal(results[op], 6)))),
    );
  const rows = results.min.slice(0, MAX_FOLDED_ROWS).map((_, i) => [i, ...OPS.map((op) => decimal(results[op][i]))]);
  return [
    table([".number.dim", ...OPS.map((op) => `${op}.number`)], rows),
    results.min.length > rows.length &&
      h("p.note", `The first ${rows.length} of ${count(results.min.length)}. The JSON holds them all.`),
  ];
}

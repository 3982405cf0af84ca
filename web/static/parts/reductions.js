// A tensor's reductions: of a whole selection, or along one axis a page at a time.

/** @import {Get, Visit} from "../lib/visit.js" */
/** @import {Term} from "../lib/slicing.js" */
import { withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { decimal } from "../lib/format.js";
import { axesOf, indexAt, indicesAt, sizeOf, spellSelection, unravel } from "../lib/slicing.js";
import { apiLinks } from "./apilinks.js";
import { pager } from "./controls.js";
import { table } from "./layout.js";

const PAGE_SIZE = 100;
const OPS = ["min", "max", "mean", "std", "var", "sum", "norm", "argmin", "argmax", "nan_count", "inf_count"];

/**
 * @param {Visit} visit
 * @param {Get} get
 * @param {string} address The reduction of the whole selection.
 * @param {Term[]} terms
 */
export async function reductions(visit, get, address, terms) {
  const axes = axesOf(terms, visit.boolean("transpose"));
  const along = visit.text("axis") ? axes.at(visit.integer("axis")) : undefined;
  if (along) return alongAxis(visit, get, address, terms, along);
  const { results } = await get(address); // The server refuses an axis that does not exist.
  /** @param {string} op */
  const show = (op) =>
    op.startsWith("arg") && results[op] !== null
      ? `[${indicesAt(results[op], axes).join(", ")}]`
      : decimal(results[op], 6);
  const items = OPS.map((op) => h("div", h("dt", op), h("dd", { title: results[op] }, show(op))));
  return [h("dl.folds", items), h("div.row.end", apiLinks(address))];
}

/**
 * A long axis has more results than one answer may hold, so this asks only for the smallest box around a page's rows.
 * @param {Visit} visit
 * @param {Get} get
 * @param {string} address
 * @param {Term[]} terms
 * @param {Term} along
 */
async function alongAxis(visit, get, address, terms, along) {
  const kept = axesOf(terms, visit.boolean("transpose")).filter((axis) => axis !== along);
  const [total, offset] = [sizeOf(kept), Math.max(0, visit.integer("offset"))];
  const size = Math.min(PAGE_SIZE, total - offset);
  if (size <= 0) return pager(visit, total, PAGE_SIZE) ?? h("p.note", "The selection is empty.");

  const [first, last] = [unravel(offset, kept), unravel(offset + size - 1, kept)];
  const isNarrowed = (/** @type {number} */ i) => first.slice(0, i).every((n, k) => n === last[k]);
  const box = kept.map((axis, i) =>
    isNarrowed(i) ? { ...axis, start: indexAt(axis, first[i]), size: last[i] - first[i] + 1 } : axis,
  );
  const skipped = first.reduce((position, n, i) => position * box[i].size + (isNarrowed(i) ? 0 : n), 0);
  const page = withParams(address, { select: spellSelection(terms.map((term) => box[kept.indexOf(term)] ?? term)) });

  const { results } = await get(page);
  const rows = Array.from({ length: size }, (_, i) => [
    indicesAt(offset + i, kept).join(", "),
    ...OPS.map((op) => {
      const value = results[op][skipped + i];
      return op.startsWith("arg") && value !== null
        ? indexAt(along, value)
        : h("span", { title: value }, decimal(value));
    }),
  ]);
  return [
    table(["Index.number.dim", ...OPS.map((op) => `${op}.number`)], rows),
    pager(visit, total, PAGE_SIZE),
    h("div.row.end", apiLinks(page)),
  ];
}

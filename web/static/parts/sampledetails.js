// The cards under a sample's tokens: its row's other columns, and its plain text.

/** @import {Dataset, Sample} from "../../types.js" */
/** @import {Visit} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { stringify } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { comparison } from "../lib/filter.js";
import { count } from "../lib/format.js";
import { scalarColumns } from "../lib/measures.js";
import { lines, literal } from "../lib/text.js";
import { card, facts } from "./layout.js";

const TEXT_TOKENS = 8192;
const MAX_VALUE_CHARACTERS = 20_000;
const MAX_LINKED_CHARACTERS = 80;

/**
 * @param {Dataset} dataset
 * @param {Sample} sample
 */
export function columnsCard(dataset, { columns = {} }) {
  const filterable = scalarColumns(dataset);
  /** @type {(name: string, value: unknown) => HTMLElement} */
  const show = (name, value) => {
    const text = typeof value === "string" ? value : stringify(value);
    const filterName = [`columns.${name}`, name].find((known) => filterable.includes(known));
    if (filterName && text && text.length <= MAX_LINKED_CHARACTERS) {
      const href = link(at(dataset, "samples"), { where: comparison(filterName, "=", value) });
      return h("a", { href, title: "List the samples with this value" }, literal(text));
    }
    const rest = text.length > MAX_VALUE_CHARACTERS && h("span.sign", " … the JSON has the rest");
    return h("div.value", { tabindex: 0 }, lines(text.slice(0, MAX_VALUE_CHARACTERS)), rest);
  };
  const names = Object.keys(columns);
  return (
    names.length > 0 && card("Columns", null, facts(names.map((name) => [literal(name), show(name, columns[name])])))
  );
}

/**
 * The text reaches far beyond the window of tokens: it is the whole of most samples.
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {number} index
 * @param {number} start A position that the text must hold.
 */
export function textCard(visit, dataset, index, start) {
  const from = start - (start % TEXT_TOKENS);
  return visit.panel(async (get) => {
    /** @type {Sample} */
    const sample = await get(
      withParams(at(dataset, "samples", index), { start: from, max_len: TEXT_TOKENS, include: "text" }),
    );
    const to = from + sample.tokens.length;
    let text = sample.text ?? "";
    if (!text) return null;
    // Part of a character at a cut is no fault of the data.
    if (from > 0) text = text.replace(/^\uFFFD{0,3}/, "…");
    if (sample.truncated) text = text.replace(/\uFFFD{0,3}$/, "…");
    const extent = to - from < sample.length && [
      h("span.note", `Tokens ${count(from)}–${count(to - 1)} of ${count(sample.length)}`),
      sample.truncated && h("a", { href: visit.link({ start: to }) }, "Read on →"),
    ];
    return card("As plain text", extent, h("p.decoded", { translate: "no" }, lines(text)));
  });
}

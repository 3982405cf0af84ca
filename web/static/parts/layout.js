// The blocks that views are made of.

/** @import {Content} from "../lib/dom.js" */
import { h } from "../lib/dom.js";

/**
 * @param {Content} title
 * @param {Content} subtitle
 * @param {...Content} actions
 */
export const heading = (title, subtitle, ...actions) =>
  h("div.heading", h("div", h("h1", title), subtitle && h("p", subtitle)), h("div.row", actions));

/**
 * @param {Content} title
 * @param {Content} tools They go opposite the title.
 * @param {...Content} body
 */
export const card = (title, tools, ...body) =>
  h("section.card", (title || tools) && h("div.card-top", title && h("h2", title), tools && h("div.row", tools)), body);

/**
 * Returns a strip of headline numbers.
 * @param {...([label: string, value: Content, note?: Content] | false)} items
 */
export const figures = (...items) =>
  h(
    "dl.figures",
    items.map((item) => item && h("div", h("dt", item[0]), h("dd", item[1]), h("dd.note", item[2]))),
  );

/**
 * Returns a list of names and values, less those with no value.
 * @param {[name: Content, value: Content][]} pairs
 */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, value]) => value != null && h("div", h("dt", name), h("dd", value))),
  );

/**
 * A column's classes follow its label: "Tokens.number.minor" is right-aligned and dropped on a phone,
 * and ".wide" takes the spare width.
 * @param {string[]} columns
 * @param {Content[][]} rows
 */
export function table(columns, rows) {
  const specs = columns.map((column) => column.split(/((?:\.(?:number|dim|wide|half|clip|minor|centre|middle))+)$/));
  const head = specs.map(([label, classes = ""]) => h(`th${classes}`, { scope: "col" }, label));
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell, i) => h(`td${specs[i][1] ?? ""}`, cell)),
    ),
  );
  return h("div.scroll", h("table.list", h("thead", h("tr", head)), h("tbody", body)));
}

/**
 * Returns a small bar, filled to a share from 0 to 1.
 * @param {number} share
 */
export const meter = (share) => h("span.meter", { style: { "--share": share || 0 } });

/**
 * @param {string} tone
 * @param {Content} [label]
 */
export const badge = (tone, label = tone) => h("span", { class: `badge ${tone}` }, label);

// Search hits in their context, and the tokens that follow them.

/** @import {Dataset, Token} from "../../types.js" */
import { sampleLink } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { meter, table } from "./layout.js";
import { tokenLink } from "./tokens.js";

/** @typedef {{index: number, start: number, end: number, before: string, match: string, after: string}} Hit */

/**
 * Lines the hits up on their matches.
 * @param {Dataset} dataset
 * @param {Hit[]} hits
 */
export function hitList(dataset, hits) {
  const gap = dataset.tokenizer ? "" : " ";
  const rows = hits.map(({ index, start, end, before, match, after }) => {
    const line = h(
      "a.hit",
      { href: sampleLink(dataset, index, start, end), translate: "no" },
      h("span.before", h("span", literal(before + gap))),
      h("span.after", h("mark", literal(match)), literal(gap + after)),
    );
    return [count(index), count(start), line];
  });
  return table(["Sample.number.dim", "At.number.dim.minor", "Context.wide.centre"], rows);
}

/**
 * @param {Dataset} dataset
 * @param {Token[]} tokens
 */
export const nextTokens = (dataset, tokens) =>
  table(
    ["Token", "Count.number", ".wide"],
    tokens.map((t) => [tokenLink(dataset, t), count(t.count), meter(t.count / tokens[0].count)]),
  );

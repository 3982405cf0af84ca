// Two texts side by side, with their shared and their differing words marked.

/** @import {Dataset} from "../../types.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {Get} from "../lib/visit.js" */
import { h } from "../lib/dom.js";
import { getWindow, textOf } from "../lib/samples.js";
import { lines } from "../lib/text.js";
import { sharedPassages } from "../lib/words.js";

const MAX_TOKENS = 8192;

/** @typedef {{title: Content, text: string}} Side */

/**
 * @param {[Side, Side]} sides
 * @param {number} n How many words in a row count as shared.
 */
export function wordMarks(sides, n) {
  const columns = sharedPassages(sides[0].text, sides[1].text, n).map((passages, i) => {
    const marked = passages.map(({ text, isShared }) => h(isShared ? "span.shared" : "span.differing", lines(text)));
    return h("section.stack", h("h3", sides[i].title), h("p.passages", { translate: "no", tabindex: 0 }, marked));
  });
  return h("div.sides", columns);
}

export const wordLegend = () =>
  h(
    "ul.legend",
    h("li", h("span.shared", "words"), " in both"),
    h("li", h("span.differing", "words"), " on one side only"),
  );

/**
 * Fetches the text of a stretch of a sample, or its ids where there is no tokenizer. An ellipsis stands for the rest.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {{index: number, start?: number, end?: number}} place
 */
export async function getText(get, dataset, { index, start = 0, end = Infinity }) {
  const sample = await getWindow(get, dataset, index, { start, size: Math.min(end - start, MAX_TOKENS) });
  const text = sample.spans ? textOf(sample) : sample.tokens.join(" ");
  return `${start > 0 ? "…" : ""}${text}${sample.truncated ? "…" : ""}`;
}

// Two texts side by side, with their shared and their differing words marked.

/** @import {Dataset} from "../../types.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {Get} from "../lib/visit.js" */
import { h } from "../lib/dom.js";
import { getWindow, textOf } from "../lib/samples.js";
import { lines } from "../lib/text.js";
import { sharedPassages } from "../lib/words.js";

const MAX_TOKENS = 8192;

/** @typedef {{title: Content, text: string, isCut: boolean}} Side `isCut` says that the text lacks its end. */

/**
 * @param {[Side, Side]} sides
 * @param {number} n How many words in a row count as shared.
 */
export function wordMarks(sides, n) {
  const columns = sharedPassages(sides[0].text, sides[1].text, n).map((passages, i) => {
    const marked = passages.map(({ text, isShared }, k) => {
      const mayBeShared = sides[1 - i].isCut && k === passages.length - 1;
      return h(isShared ? "span.shared" : mayBeShared ? "span" : "span.differing", lines(text));
    });
    return h(
      "section.stack",
      h("h3", sides[i].title),
      h("p.passages", { translate: "no", tabindex: 0 }, marked),
      sides[i].isCut && h("p.note", "The rest is too long to show here, so its words are not marked."),
    );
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
  return {
    text: `${start > 0 ? "…" : ""}${text}${sample.truncated ? "…" : ""}`,
    isCut: sample.truncated && end - start > MAX_TOKENS,
    length: sample.length,
  };
}

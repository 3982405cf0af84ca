// Fetches windows of samples whose edges do not break a character.
//
// A character may span several tokens, and the server calls a part of one invalid UTF-8. So the page
// asks for a margin around each window, and cuts the window out of the decoded spans itself.

/** @import {Dataset, Sample, Span} from "../../types.js" */
/** @import {Get} from "./visit.js" */
import { at, withParams } from "./address.js";

export const MARGIN_TOKENS = 16;

/**
 * Returns the `include` list that draws a dataset's tokens.
 * @param {Dataset} dataset
 * @param {string[]} more
 */
const drawable = (dataset, more) => (dataset.tokenizer ? ["spans", ...more] : more);

/**
 * Returns the part of a sample from position `start` up to `end`. A span that an edge divides keeps its text.
 * @template {Sample} S
 * @param {S} sample
 * @param {number} start
 * @param {number} end
 * @returns {S}
 */
export function clip(sample, start, end) {
  const [from, to] = [Math.max(0, start - sample.start), Math.max(0, end - sample.start)];
  let next = 0;
  /** @type {(span: Span) => Span[]} */
  const clipSpan = (span) => {
    const first = next;
    next += span.n;
    const n = Math.min(next, to) - Math.max(first, from);
    if (n === span.n) return [span];
    return n > 0 ? [{ ...span, n, kind: span.kind === "text" ? "cut" : span.kind }] : [];
  };
  return {
    ...sample,
    start: sample.start + from,
    truncated: sample.truncated || to < sample.tokens.length,
    tokens: sample.tokens.slice(from, to),
    spans: sample.spans?.flatMap(clipSpan),
    labels: sample.labels?.slice(from, to),
    attention_mask: sample.attention_mask?.slice(from, to),
  };
}

/**
 * Fetches `size` tokens of one sample, from position `start`.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {number | string} index
 * @param {{start?: number, size: number, include?: string[]}} window
 * @returns {Promise<Sample>}
 */
export async function getWindow(get, dataset, index, { start = 0, size, include = [] }) {
  const from = Math.max(0, start - MARGIN_TOKENS);
  const params = { start: from, max_len: start - from + size + MARGIN_TOKENS, include: drawable(dataset, include) };
  return clip(await get(withParams(at(dataset, "samples", index), params)), start, start + size);
}

/**
 * Fetches a list or a batch, with the first `size` tokens of each sample.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {string} address
 * @param {{size: number, include?: string[]}} window
 * @returns {Promise<{samples: Sample[]} & Record<string, any>>}
 */
export async function getBeginnings(get, dataset, address, { size, include = [] }) {
  const answer = await get(withParams(address, { max_len: size + MARGIN_TOKENS, include: drawable(dataset, include) }));
  return { ...answer, samples: answer.samples.map((/** @type {Sample} */ sample) => clip(sample, 0, size)) };
}

/**
 * Returns a window's text as the server would spell it.
 * @param {Sample} sample
 */
export const textOf = ({ spans = [] }) =>
  spans.map(({ text, kind }) => (kind === "invalid" || kind === "unknown" ? "\uFFFD" : text)).join("");

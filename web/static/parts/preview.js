// The start of a sample, or of a place in it, on one line, for lists.

/** @import {Dataset, Sample, Span} from "../../types.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {Get} from "../lib/visit.js" */
import { at, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { clip, getBeginnings, getWindow } from "../lib/samples.js";
import { literal } from "../lib/text.js";

/** @typedef {{index: number, start?: number, end?: number}} Place */

export const PREVIEW_TOKENS = 80;
const TOKENS_BEFORE_MARK = 8;

/**
 * @param {Dataset} dataset
 * @param {Sample} sample
 */
export const preview = (dataset, sample, href = sampleLink(dataset, sample.index)) =>
  line(sample, href, sample.length ? contentOf(sample) : h("span.sign", "no tokens"));

/**
 * Fetches a preview that starts at a place inside a sample. With an `end`, the place is marked, after a few tokens.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {Place} place
 */
export async function getPreviewAt(
  get,
  dataset,
  { index, start = 0, end },
  href = sampleLink(dataset, index, start, end),
) {
  const from = end === undefined ? start : Math.max(0, start - TOKENS_BEFORE_MARK);
  const sample = await getWindow(get, dataset, index, { start: from, size: PREVIEW_TOKENS });
  if (end === undefined || !sample.length) return preview(dataset, sample, href);
  const [before, inside, after] = [
    [from, start],
    [start, end],
    [end, Infinity],
  ].map(([a, b]) => contentOf(clip(sample, a, b)));
  return line(sample, href, [before, h("mark", inside), after]);
}

/**
 * Fetches several previews: in one request, if they all start their samples.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {Place[]} places
 * @param {string[]} [hrefs]
 */
export async function getPreviewsAt(get, dataset, places, hrefs = []) {
  if (!places.length || places.some(({ start }) => start !== undefined)) {
    return Promise.all(places.map((place, i) => getPreviewAt(get, dataset, place, hrefs[i])));
  }
  const address = withParams(at(dataset, "batch"), { indices: places.map(({ index }) => index) });
  const { samples } = await getBeginnings(get, dataset, address, { size: PREVIEW_TOKENS });
  return samples.map((sample, i) => preview(dataset, sample, hrefs[i]));
}

/**
 * @param {Sample} sample
 * @param {string} href
 * @param {Content} content
 */
const line = ({ start, truncated }, href, content) =>
  h("a.preview", { href, translate: "no" }, start > 0 && "…", content, truncated && "…");

/** @param {Sample} sample */
const contentOf = ({ spans, tokens }) =>
  spans?.map(previewSpan) ?? h("span.mono", tokens.map((id) => `${id} `).join(""));

/** @param {Span} span */
const previewSpan = ({ text, kind }) =>
  kind === "text" || kind === "cut" ? literal(text) : h(`span.aside.${kind}`, literal(text));

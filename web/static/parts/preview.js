// The start of a sample on one line, for lists.

/** @import {Dataset, Sample, Span} from "../../types.js" */
/** @import {Get} from "../lib/visit.js" */
import { at, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { getBeginnings } from "../lib/samples.js";
import { literal } from "../lib/text.js";

export const PREVIEW_TOKENS = 80;

/**
 * @param {Dataset} dataset
 * @param {Sample} sample
 */
export function preview(dataset, sample, href = sampleLink(dataset, sample.index)) {
  const text = sample.spans?.map(previewSpan) ?? h("span.mono", sample.tokens.join(" "));
  const body = sample.length ? [sample.start > 0 && "…", text, sample.truncated && "…"] : h("span.sign", "no tokens");
  return h("a.preview", { href, translate: "no" }, body);
}

/**
 * Fetches the previews of some samples in one request.
 * @param {Dataset} dataset
 * @param {number[]} indices
 * @param {Get} get
 */
export async function getPreviews(dataset, indices, get) {
  if (!indices.length) return [];
  const address = withParams(at(dataset, "batch"), { indices });
  const { samples } = await getBeginnings(get, dataset, address, { size: PREVIEW_TOKENS });
  return samples.map((sample) => preview(dataset, sample));
}

/** @param {Span} span */
const previewSpan = ({ text, kind }) =>
  kind === "text" || kind === "cut" ? literal(text) : h(`span.aside.${kind}`, literal(text));

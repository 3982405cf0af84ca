// Draws tokens: a sample's run of them, or one by itself.

/** @import {Dataset, Id, Sample, Token} from "../../types.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { getJSON } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { roving } from "../lib/keyboard.js";
import { literal } from "../lib/text.js";
import { explain } from "./tooltip.js";

/** @typedef {{from: number, ids: Id[], text: string | null, kinds: string[]}} Group A span, with `from` its place in the window. */

const HUES = 6;
export const IGNORED_LABEL = -100;
const MAX_TOOLTIP_ROWS = 8;

/** @type {Record<string, string>} */
const KINDS = {
  special: "special",
  bytes: "byte tokens, or one character over several",
  cut: "part of a character that the cut divides",
  invalid: "invalid UTF-8, in hex",
  unknown: "outside the vocabulary",
  masked: "masked from the loss",
  padding: "padding",
};

/**
 * Splits a sample into spans, or with no tokenizer into single ids.
 * @param {Dataset} dataset
 * @param {Sample} sample
 * @returns {Group[]}
 */
export function groupsOf(
  { n_vocab, byte_ids: [firstByte, lastByte] = [0, -1] },
  { spans, tokens, labels, attention_mask },
) {
  let next = 0;
  return (spans ?? tokens.map(() => null)).map((span) => {
    const from = next;
    next += span?.n ?? 1;
    const ids = tokens.slice(from, next);
    const kinds = [];
    if (ids.some((id) => id < 0 || id >= (n_vocab ?? Infinity))) kinds.push("unknown");
    else if (span && span.kind !== "text") kinds.push(span.kind);
    else if (ids.length > 1 || (firstByte <= ids[0] && ids[0] <= lastByte)) kinds.push("bytes");
    if (attention_mask?.[from] === 0) kinds.push("padding");
    else if (labels?.slice(from, next).includes(IGNORED_LABEL)) kinds.push("masked");
    return { from, ids, text: span && span.kind !== "unknown" ? span.text : null, kinds };
  });
}

/**
 * Returns a sample's tokens as links.
 * @param {Dataset} dataset
 * @param {Sample} sample
 * @param {string} show "text", "ids" or "both".
 * @param {[first: number, last: number]} [mark] Positions to point out.
 */
export function tokenRun(dataset, sample, show, [first, last] = [-1, -1]) {
  const groups = groupsOf(dataset, sample);
  const tokensLink = link(at(dataset, "tokens"));
  const anchor = (/** @type {Id} */ id) => ({ href: `${tokensLink}/${id}`, tabindex: -1 });
  const idLinks = (/** @type {Id[]} */ ids) => ids.map((id) => h("a", anchor(id), id));
  if (!sample.spans) show = "ids";

  const elements = groups.map(({ from, ids, text, kinds }, i) => {
    const position = sample.start + from;
    const marked = position <= last && position + ids.length > first;
    const attributes = { class: `token hue${i % HUES} ${kinds.join(" ")}${marked ? " marked" : ""}`, "data-group": i };
    if (show === "ids") return h("span", attributes, idLinks(ids));
    const piece = text === null ? `#${ids.join(" #")}` : literal(text, true);
    const token =
      show === "both"
        ? h("span", attributes, h("span.text", piece), h("span.ids", idLinks(ids)))
        : h("a", attributes, anchor(ids[0]), piece);
    return [token, text?.endsWith("\n") && h("br")];
  });

  const run = roving(h("div", { class: `tokens show-${show}`, translate: "no" }, elements));
  return explain(run, ".token", (element, update) => {
    const group = groups[Number(element.dataset.group)];
    if (catalog.isCheapToScan(dataset)) {
      const address = withParams(at(dataset, "tokens"), { ids: group.ids.slice(0, MAX_TOOLTIP_ROWS) });
      // Without the counts, the tooltip still says what it can.
      getJSON(address).then(
        ({ tokens }) => update(describe(sample, group, tokens)),
        () => {},
      );
    }
    return describe(sample, group);
  });
}

/**
 * @param {Sample} sample
 * @param {Group} group
 * @param {Token[]} [counted]
 */
function describe({ start, labels }, { from, ids, text, kinds }, counted) {
  const rows = ids.slice(0, MAX_TOOLTIP_ROWS).map((id, i) => {
    const token = counted?.find((token) => token.id === id);
    const piece = token?.piece ?? (ids.length === 1 ? text : null);
    const cells = [count(start + from + i), id, literal(piece ?? "–", true), count(token?.count), labels?.[from + i]];
    return h(
      "tr",
      cells.map((cell) => cell !== undefined && h("td", cell)),
    );
  });
  const columns = ["Position", "Id", "Piece", "Count", labels && "Label"];
  const notes = [...kinds.map((kind) => KINDS[kind]), !counted && "click to count it"].filter(Boolean);
  return [
    h(
      "table",
      h(
        "tr",
        columns.map((name) => name && h("th", name)),
      ),
      rows,
    ),
    notes.length > 0 && h("p", notes.join(" · ")),
  ];
}

/**
 * Returns several samples, each under a link to it.
 * @param {Dataset} dataset
 * @param {Sample[]} samples
 */
export function tokenRows(dataset, samples) {
  const rows = samples.map((sample) => {
    const size = sample.truncated
      ? `${count(sample.tokens.length)} of ${count(sample.length)}`
      : plural(sample.length, "token");
    const label = h(
      "div",
      h("a", { href: sampleLink(dataset, sample.index) }, `Sample ${count(sample.index)}`),
      h("p.note", size),
    );
    return h("li", label, tokenRun(dataset, sample, "text"));
  });
  return h("ol.rows", rows);
}

/**
 * Returns the key to the kinds of token that the samples hold.
 * @param {Dataset} dataset
 * @param {Sample[]} samples
 */
export function legend(dataset, samples) {
  const present = new Set(samples.flatMap((sample) => groupsOf(dataset, sample).flatMap((group) => group.kinds)));
  const items = Object.keys(KINDS).filter((kind) => present.has(kind));
  return (
    items.length > 0 &&
    h(
      "ul.legend",
      items.map((kind) => h("li", h(`span.token.hue0.${kind}`, "ab"), KINDS[kind])),
    )
  );
}

/**
 * Returns one token as a link to its view.
 * @param {{name: string}} dataset
 * @param {{id: Id, piece: string | null}} token
 */
export const tokenLink = (dataset, { id, piece }) =>
  h(
    "a.token.hue0",
    { href: link(at(dataset, "tokens", id)), translate: "no" },
    piece ? literal(piece, true) : `#${id}`,
  );

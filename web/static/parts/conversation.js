// A window of a sample, laid out by its structure: a packed row's examples, and a conversation's turns.

/** @import {Dataset, Range, Sample} from "../../types.js" */
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { clip } from "../lib/samples.js";
import { literal } from "../lib/text.js";
import { IGNORED_LABEL, tokenRun } from "./tokens.js";

/** What `structuredRun` needs of a sample. */
export const STRUCTURE = ["labels", "attention_mask", "turns", "examples"];

/**
 * @param {Dataset} dataset
 * @param {Sample} sample
 * @param {string} show As `tokenRun` takes it.
 * @param {[first: number, last: number]} [mark]
 */
export function structuredRun(dataset, sample, show, mark) {
  const [turns, examples] = [sample.turns ?? [], dataset.packed ? (sample.examples ?? []) : []];
  if (!turns.length && !examples.length) return tokenRun(dataset, sample, show, mark);

  const [from, to] = [sample.start, sample.start + sample.tokens.length];
  const edges = [...turns, ...examples]
    .flatMap(({ start, end }) => [start, end])
    .filter((edge) => edge > from && edge < to);
  const cuts = [...new Set([from, ...edges, to])].sort((a, b) => a - b);
  const holds = (/** @type {number} */ position) => (/** @type {Range} */ range) =>
    range.start <= position && position < range.end;

  const blocks = cuts.slice(0, -1).map((start, i) => {
    const part = clip(sample, start, cuts[i + 1]);
    const [turn, example] = [turns.find(holds(start)), examples.findIndex(holds(start))];
    const opensExample = example >= 0 && (i === 0 || examples[example].start === start);
    return [
      opensExample && boundary(examples, example, start),
      h("li.turn", { "data-role": turn?.role }, caption(part, turn), tokenRun(dataset, part, show, mark)),
    ];
  });
  return h(turns.length ? "ol.conversation" : "ol.conversation.no-roles", blocks);
}

/**
 * @param {Range[]} examples
 * @param {number} n
 * @param {number} position Where the window shows it from.
 */
function boundary(examples, n, position) {
  const { start, end } = examples[n];
  const size = ` · ${plural(end - start, "token")} from ${count(start)}${start < position ? ", continued" : ""}`;
  return h("li.boundary", h("b", `Example ${count(n + 1)} of ${count(examples.length)}`), size);
}

/**
 * @param {Sample} part
 * @param {Range & {role: string}} [turn]
 */
function caption({ start, tokens, labels }, turn) {
  if (!turn) return h("div");
  const trained = labels?.filter((label) => label !== IGNORED_LABEL).length ?? tokens.length;
  const share =
    trained === 0
      ? "masked"
      : `${trained < tokens.length ? `${count(trained)} of ` : ""}${count(tokens.length)} trained`;
  const isCut = turn.start < start || turn.end > start + tokens.length;
  return h("div", h("b.role", literal(turn.role)), h("p.note", share, isCut && " on this page"));
}

// The items of a benchmark or of another dataset that occur in this one, each beside a sample that holds it.

/** @import {Dataset, Leak, Leaks} from "../../types.js" */
/** @import {DatasetView, Get, Visit} from "../lib/visit.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { literal, plain } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { pager } from "../parts/controls.js";
import { listButton, samplesButton } from "../parts/download.js";
import { field, menu, numberField, options } from "../parts/forms.js";
import { card, figures, heading } from "../parts/layout.js";
import { empty, notice } from "../parts/status.js";
import { getText, wordLegend, wordMarks } from "../parts/wordmarks.js";

const PAGE_SIZE = 10;
const LINKS_PER_ITEM = 6;
const CONTEXT_TOKENS = 24;
const MAX_JOINED_SAMPLES = 8;
const SUBTITLE = "Test items that occur here, whatever the tokenizer, case or punctuation.";

/** @type {DatasetView} */
export default async function leaks(visit, dataset, get) {
  /** @type {{others: {name: string, kind: string}[]}} */
  const { others } = await get(at(dataset, "leaks"));
  const heldOut = others.filter(({ kind }) => kind !== "dataset").map(({ name }) => name);
  const obvious = !visit.text("other") && catalog.isCheapToScan(dataset) ? await firstLeaked(get, dataset, heldOut) : "";
  const other = visit.oneOf(
    "other",
    others.map(({ name }) => name),
    obvious ?? "",
  );
  const rule = { ngram: visit.text("ngram"), threshold: visit.text("threshold") };
  const address = withParams(at(dataset, "leaks", other), { ...rule, offset: visit.text("offset"), limit: PAGE_SIZE });
  if (!others.length) {
    const hint = ["Start laltweb with ", h("code", "--against test.jsonl"), ", or with a second dataset."];
    return [heading("Leaks", SUBTITLE), card("", null, empty("There is nothing to look for", hint))];
  }

  /** @type {[string, string][]} */
  const choices = others.map(({ name, kind }) => [name, plain(name) + (kind === "dataset" ? "" : ` (${kind})`)]);
  const controls = options(
    visit,
    menu("Items of", "other", other, other ? choices : [["", "Choose a test set"], ...choices]),
    numberField("Words in a row", "ngram", rule.ngram, { placeholder: dataset.tokenizer ? 8 : 50, size: 3 }),
    field("Least score", "threshold", rule.threshold, { placeholder: 0.5, inputmode: "decimal", size: 3 }),
  );
  const body = other ? visit.panel(async (get) => results(visit, dataset, other, address, await get(address))) : null;
  return [heading("Leaks", SUBTITLE, other && apiLinks(address)), card("", null, controls), body];
}

/**
 * Returns the first of some test sets that has a leak, or else the first of them.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {string[]} names
 */
async function firstLeaked(get, dataset, names) {
  if (names.length < 2) return names[0];
  for (const name of names) {
    // A set that cannot be used says why when it is chosen.
    const answer = await get(withParams(at(dataset, "leaks", name), { limit: 1 })).catch(() => null);
    if (answer?.n_leaked) return name;
  }
  return names[0];
}

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {string} other
 * @param {string} address
 * @param {Leaks} answer
 */
function results(
  visit,
  dataset,
  other,
  address,
  { total, n_items, n_leaked, n_too_short, n_samples, ngram, note, items },
) {
  const rule = { other, ngram: visit.text("ngram"), threshold: visit.text("threshold") };
  // The filters go by the default rule, and would name other samples than these.
  const actions = !rule.ngram &&
    !rule.threshold && [
      h("a.button", { href: link(at(dataset, "samples"), { leaking: other }) }, "List the samples"),
      samplesButton(dataset, "Export without leaks", { not_leaking: other }),
    ];
  const entries = items.map((item) => {
    const all = link(at(dataset, "leaks", item.item), rule);
    return h(
      "li.stack",
      visit.panel((get) => sideBySide(get, dataset, other, item, ngram)),
      sampleChips(dataset, item, all),
    );
  });
  const judged = n_items - n_too_short;
  return [
    figures(
      ["Leaked items", count(n_leaked), `${percent(n_leaked, n_items)} of ${count(n_items)}`],
      ["Samples that hold them", count(n_samples), `of ${count(dataset.n_samples)}`],
      ["Too short to judge", count(n_too_short), `items under ${plural(ngram, "word")}`],
    ),
    note && notice("neutral", "Not everything was looked at", literal(note)),
    n_leaked
      ? card(
          "Leaked items",
          [listButton(address, "items"), actions],
          wordLegend(),
          h("ol.leaks", entries),
          pager(visit, total, PAGE_SIZE),
        )
      : notice(
          note || n_too_short ? "neutral" : "good",
          `No leak among ${plural(judged, "item")}`,
          n_too_short > 0 && `${count(n_too_short)} more could not be judged.`,
        ),
  ];
}

/**
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {string} other
 * @param {Leak} item
 * @param {number} ngram
 */
async function sideBySide(get, dataset, other, { index, score, text, truncated, samples }, ngram) {
  const [first] = samples;
  const name = [literal(other), ` ${count(index)}`];
  const title = catalog.find(other) ? h("a", { href: sampleLink({ name: other }, index) }, name) : name;
  const sample = h(
    "a",
    { href: sampleLink(dataset, first.index, first.start, first.end) },
    `Sample ${count(first.index)}`,
  );
  return wordMarks(
    [
      { title: [title, h("small", ` ${percent(score, 1)} of its words occur`)], text, isCut: truncated },
      { title: sample, ...(await getPassage(get, dataset, samples)) },
    ],
    ngram,
  );
}

/**
 * Fetches the first place with its context. Where the cut of a stream divides it, the text goes on in the next samples.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {Leak["samples"]} places
 */
async function getPassage(get, dataset, places) {
  let text = "";
  for (let i = 0; ; i++) {
    const [{ index, start, end }, next] = [places[i], places[i + 1]];
    const piece = await getText(get, dataset, { index, start: Math.max(0, start - CONTEXT_TOKENS), end: end + CONTEXT_TOKENS });
    text += piece.text;
    const goesOn = end === piece.length && next?.index === index + 1 && next.start === 0;
    if (piece.isCut || !goesOn || i === MAX_JOINED_SAMPLES) return { text, isCut: piece.isCut || goesOn };
  }
}

/**
 * @param {Dataset} dataset
 * @param {Leak} item
 * @param {string} all The link to all its samples.
 */
function sampleChips(dataset, { n_samples, samples }, all) {
  const chips = samples
    .slice(0, LINKS_PER_ITEM)
    .map(({ index, start, end }) => h("a.chip", { href: sampleLink(dataset, index, start, end) }, count(index)));
  return (
    n_samples > 1 &&
    h("div.row.examples", h("span.note", "Samples"), chips, h("a", { href: all }, `All ${count(n_samples)} →`))
  );
}

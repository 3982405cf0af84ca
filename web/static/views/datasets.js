// Every dataset, with its state, lengths and findings.

/** @import {Dataset, Histogram} from "../../types.js" */
/** @import {Get, View} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { catalog, versionOf } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { bytes, compact, count, plural } from "../lib/format.js";
import { hasWords, literal } from "../lib/text.js";
import { pager } from "../parts/controls.js";
import { liveFilter } from "../parts/forms.js";
import { badge, card, figures, heading, table } from "../parts/layout.js";
import { getReport, reportBadges } from "../parts/report.js";
import { empty, progressBar } from "../parts/status.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 50;
const FILTER_FROM = 10;
const COLUMNS = [
  "Name.wide",
  "Samples.number.minor",
  "Tokens.number",
  "Size.number.minor",
  "Lengths.minor.middle",
  "Findings",
];

/** @type {View} */
export default function datasets(visit) {
  if (catalog.problem) throw catalog.problem;
  const body = h("div.panel");
  const cells = rowMaker((address) => visit.get(address));

  function draw() {
    const all = catalog.datasets;
    const offset = visit.integer("offset");
    const matching = all.filter((dataset) => matches(dataset, visit.text("q")));
    const sum = (/** @type {"n_samples" | "n_tokens" | "bytes"} */ key) => all.reduce((total, d) => total + d[key], 0);
    if (!all.length)
      return fill(
        body,
        card("", null, empty("No datasets yet", "Token files appear here as they are written to the served folder.")),
        passedOverLink(),
      );
    fill(
      body,
      figures(
        ["Datasets", count(all.length)],
        ["Samples", count(sum("n_samples"))],
        ["Tokens", count(sum("n_tokens"))],
        ["On disk", bytes(sum("bytes"))],
      ),
      card(
        "",
        null,
        matching.length
          ? table(COLUMNS, matching.slice(offset, offset + PAGE_SIZE).map(cells))
          : empty("No name matches", "Try a shorter filter."),
        pager(visit, matching.length, PAGE_SIZE),
      ),
      passedOverLink(),
    );
  }
  draw();
  catalog.addEventListener("change", draw, { signal: visit.signal });

  const filter = (visit.text("q") || catalog.datasets.length > FILTER_FROM) && liveFilter(visit, draw);
  return [heading("Datasets", "What is in your tokenized training data.", filter, apiLinks("datasets")), body];
}

const passedOverLink = () =>
  catalog.nPassedOver > 0 &&
  h("p.note", h("a", { href: link("passed-over") }, `${plural(catalog.nPassedOver, "file")} passed over →`));

/**
 * A query may hold words of what the list shows, or be the name of one of the dataset's files.
 * @param {Dataset} dataset
 * @param {string} query
 */
function matches({ name, format, dtype, tokenizer, state }, query) {
  const words = (/** @type {string} */ text) =>
    ` ${text
      .toLowerCase()
      .split(/[\s/._-]+/)
      .join(" ")} `;
  const stem = /^(.+)\.[a-z]\w*$/i.exec(query.trim())?.[1];
  if (stem && (words(stem).includes(words(name)) || words(name).includes(words(stem)))) return true;
  return hasWords([name, format, dtype, tokenizer?.name, state].join(" "), query);
}

/**
 * Returns the function that draws a dataset's cells. Their histograms and findings are
 * fetched one at a time and once for each revision, so that a long list does not flood the server.
 * @param {Get} get
 */
function rowMaker(get) {
  /** @type {Map<string, HTMLElement[]>} */
  const fetched = new Map();
  let queue = Promise.resolve();

  /** @param {Dataset} dataset */
  function lengthsAndFindings(dataset) {
    const lengths = h("div.spark");
    const findings = h("a.row", { href: link(at(dataset, "findings")) });
    const checkLink = () => fill(findings, "Check");
    queue = queue
      .then(async () => {
        fill(lengths, sparkline(await get(withParams(at(dataset, "histogram"), { bins: 24 }))));
        if (catalog.isCheapToScan(dataset)) fill(findings, reportBadges(await getReport(dataset, get)));
        else checkLink();
      })
      .catch(checkLink);
    return [lengths, findings];
  }

  return (/** @type {Dataset} */ dataset) => {
    const { name, format, dtype, tokenizer, state, problem, n_shards } = dataset;
    const about = [format, dtype, tokenizer?.name, n_shards > 1 && plural(n_shards, "shard")]
      .filter(Boolean)
      .join(" · ");
    const title = [
      h("a.name", { href: link(at(dataset)) }, literal(name)),
      state !== "ready" && [" ", badge(state)],
      h("p.note", { title: problem }, literal(problem ?? about)),
    ];
    if (state === "indexing") return [title, "", "", bytes(dataset.bytes), "", progressBar(dataset.progress)];
    if (state === "failed") return [title, "", "", bytes(dataset.bytes), "", ""];
    const key = versionOf(dataset);
    const slow = fetched.get(key) ?? lengthsAndFindings(dataset);
    fetched.set(key, slow);
    return [
      title,
      count(dataset.n_samples),
      h("span", { title: count(dataset.n_tokens) }, compact(dataset.n_tokens)),
      bytes(dataset.bytes),
      ...slow,
    ];
  };
}

/** @param {Histogram} bins */
function sparkline({ edges, counts }) {
  if (counts.length < 2) return counts.length > 0 && h("p", `all ${count(edges[0])}`);
  const label = (/** @type {number} */ length) => h("span", length < 1e4 ? count(length) : compact(length));
  const heights = counts.map((n, i) => n / (edges[i + 1] - edges[i]));
  const tallest = Math.max(...heights);
  const bars = heights.map((height) => h("i", { style: { "--height": height / tallest } }));
  return [label(edges[0]), h("div", bars), label(edges[counts.length] - 1)];
}

// One dataset at a glance: lengths, findings, what is trained, its first samples, packing, claims and shards.

/** @import {Dataset} from "../../types.js" */
/** @import {DatasetView, Get} from "../lib/visit.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { bytes, compact, count, decimal, plural } from "../lib/format.js";
import { getBeginnings } from "../lib/samples.js";
import { literal, sentence } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { claims } from "../parts/claims.js";
import { samplesButton } from "../parts/download.js";
import { histogram, histogramOptions } from "../parts/histogram.js";
import { card, figures, heading } from "../parts/layout.js";
import { packingCard } from "../parts/packing.js";
import { gapsOf, getReport, reportBadges, toneOf } from "../parts/report.js";
import { shards } from "../parts/shards.js";
import { empty } from "../parts/status.js";
import { legend, tokenRows } from "../parts/tokens.js";
import { trainingCard } from "../parts/training.js";

const FIRST_SAMPLES = 3;
const FIRST_TOKENS = 48;
const FINDINGS_WITH_ROOM = 3;

/** @type {DatasetView} */
export default function overview(visit, dataset) {
  const { name, format, dtype, unit, n_samples, n_tokens, n_shards, n_vocab, lengths, tokenizer, pair } = dataset;
  const spread =
    lengths.min === lengths.max ? "all are this long" : `from ${count(lengths.min)} to ${count(lengths.max)}`;
  const browse = h("a", { href: sampleLink(dataset, 0) }, "Step through →");

  return [
    heading(
      literal(name),
      [
        [format, dtype].filter(Boolean).join(" · "),
        pair && [" · paired with ", h("a", { href: link(at({ name: pair })) }, literal(pair))],
      ],
      n_samples > 0 && samplesButton(dataset, "Export", {}),
      apiLinks(at(dataset)),
    ),
    figures(
      ["Samples", count(n_samples), dataset.packed ? "each a packed row" : `each a ${unit}`],
      [
        "Tokens",
        n_tokens < 1e9 ? count(n_tokens) : compact(n_tokens),
        n_tokens >= 1e9 ? count(n_tokens) : n_samples > 0 && `${decimal(lengths.mean)} a sample`,
      ],
      ["Median length", count(lengths.p50), n_samples > 0 && spread],
      ["Vocabulary", count(n_vocab), literal(tokenizer?.name ?? "no tokenizer")],
      ["On disk", bytes(dataset.bytes), plural(n_shards, "shard")],
    ),
    h(
      "div.columns.lead.even",
      card(
        "Sample lengths",
        n_samples > 0 && histogramOptions(visit),
        n_samples
          ? visit.panel((get) => histogram(visit, dataset, get, "length"))
          : empty("No samples", "The files hold no tokens."),
      ),
      card(
        "Findings",
        h("a", { href: link(at(dataset, "findings")) }, "Details →"),
        visit.panel((get) => briefReport(dataset, get)),
      ),
    ),
    trainingCard(visit, dataset),
    n_samples > 0 &&
      card(
        "First samples",
        browse,
        visit.panel((get) => firstSamples(dataset, get)),
      ),
    h(
      "div.columns",
      h(
        "div.panel",
        n_samples > 0 && packingCard(visit, dataset),
        card(
          "Shards",
          null,
          visit.panel((get) => shards(visit, dataset, get)),
        ),
      ),
      card("Claimed and measured", null, claims(dataset)),
    ),
  ];
}

/**
 * @param {Dataset} dataset
 * @param {Get} get
 */
async function briefReport(dataset, get) {
  const href = link(at(dataset, "findings"));
  if (!catalog.isCheapToScan(dataset)) {
    return empty(
      "Not checked yet",
      `The checks read all ${bytes(dataset.bytes)}.`,
      h("br"),
      h("a.button.primary", { href }, "Run the checks"),
    );
  }
  const report = await getReport(dataset, get);
  const gaps = gapsOf(report).length;
  if (!report.findings.length) {
    const why = h("a", { href }, `${plural(gaps, "check")} could not run.`);
    return gaps
      ? empty("Partly checked", why, " The others passed.")
      : empty("No findings", `${plural(report.n_checks_run, "check")} passed.`);
  }
  const lines = report.findings.map((finding, _, all) =>
    h(
      "li",
      h(
        "a",
        { href, class: toneOf(finding), title: finding.message },
        h("code", finding.code),
        h("span", count(finding.count)),
      ),
      all.length <= FINDINGS_WITH_ROOM && h("p.note", sentence(finding.message)),
    ),
  );
  return [h("div.row", reportBadges(report)), h("ul.brief", lines)];
}

/**
 * @param {Dataset} dataset
 * @param {Get} get
 */
async function firstSamples(dataset, get) {
  const address = withParams(at(dataset, "samples"), { limit: FIRST_SAMPLES });
  const { samples } = await getBeginnings(get, dataset, address, { size: FIRST_TOKENS, include: ["labels"] });
  return [tokenRows(dataset, samples), legend(dataset, samples)];
}

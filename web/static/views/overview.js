// One dataset at a glance: lengths, findings, its first sample, packing, claims and shards.

/** @import {Dataset, Shard} from "../../types.js" */
/** @import {DatasetView, Get, Visit} from "../lib/visit.js" */
/** @import {Content} from "../lib/dom.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { bytes, compact, count, decimal, percent, plural } from "../lib/format.js";
import { getBeginnings } from "../lib/samples.js";
import { literal } from "../lib/text.js";
import { choice, pager } from "../parts/controls.js";
import { numberField, options } from "../parts/forms.js";
import { samplesButton } from "../parts/download.js";
import { histogram } from "../parts/histogram.js";
import { badge, card, facts, figures, heading, table } from "../parts/layout.js";
import { getReport, reportBadges } from "../parts/report.js";
import { empty } from "../parts/status.js";
import { legend, tokenRows } from "../parts/tokens.js";
import { apiLinks } from "../parts/apilinks.js";

/** @typedef {(dataset: Dataset, get: Get, visit: Visit) => Promise<Content>} Panel */

const BINS = 64;
const FIRST_SAMPLES = 3;
const FIRST_TOKENS = 48;
const FINDINGS_WITH_ROOM = 3;
const SHARDS_PER_PAGE = 10;
const STRATEGIES = { truncate: "One sample a row", concatenate: "Concatenate", best_fit: "Best fit" };

/** @type {DatasetView} */
export default function overview(visit, dataset) {
  const { name, format, dtype, unit, n_samples, n_tokens, n_shards, n_vocab, lengths, tokenizer } = dataset;
  const panel = (/** @type {Panel} */ load) => visit.panel((get) => load(dataset, get, visit));
  const scales = [
    choice(visit, "weight", { samples: "Samples", tokens: "Tokens" }),
    choice(visit, "scale", { linear: "Linear", log: "Log" }),
  ];
  const seqLen =
    n_samples > 0 && options(visit, numberField("Sequence length", "seq_len", sequenceLength(dataset, visit)));
  const spread =
    lengths.min === lengths.max ? "all are this long" : `from ${count(lengths.min)} to ${count(lengths.max)}`;
  const browse = h("a", { href: sampleLink(dataset, 0) }, "Step through →");

  return [
    heading(
      literal(name),
      [format, dtype].filter(Boolean).join(" · "),
      n_samples > 0 && samplesButton(dataset, "Export", {}),
      apiLinks(at(dataset)),
    ),
    figures(
      ["Samples", count(n_samples), `each a ${unit}`],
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
        n_samples > 0 && scales,
        n_samples ? panel(lengthsPanel) : empty("No samples", "The files hold no tokens."),
      ),
      card("Findings", h("a", { href: link(at(dataset, "findings")) }, "Details →"), panel(findingsPanel)),
    ),
    n_samples > 0 && card("First samples", browse, panel(glimpse)),
    h(
      "div.columns",
      h("div.panel", n_samples > 0 && card("Packing", seqLen, panel(packing)), card("Shards", null, panel(shards))),
      card("Claimed and measured", null, claims(dataset)),
    ),
  ];
}

/** @type {Panel} */
async function lengthsPanel(dataset, get, visit) {
  const scale = visit.text("scale", "linear");
  const range = dataset.lengths.max - dataset.lengths.min + 1;
  const bins = await get(
    withParams(at(dataset, "histogram"), { scale, bins: scale === "linear" && range <= 2 * BINS ? range : BINS }),
  );
  return [
    histogram(dataset, bins, { log: scale === "log", byTokens: visit.text("weight") === "tokens" }),
    h("p.note", "Click a bar, or drag over several, to list those samples."),
  ];
}

/** @type {Panel} */
async function findingsPanel(dataset, get) {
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
  if (!report.findings.length)
    return empty(
      "No findings",
      report.skipped.length ? `${plural(report.skipped.length, "check")} could not run.` : "Every check passed.",
    );
  const lines = report.findings.map(({ code, severity, message, count: n }, _, all) =>
    h(
      "li",
      h("a", { href, class: severity, title: message }, h("code", code), h("span", count(n))),
      all.length <= FINDINGS_WITH_ROOM && h("p.note", literal(message)),
    ),
  );
  return [h("div.row", reportBadges(report)), h("ul.brief", lines)];
}

/** @type {Panel} */
async function glimpse(dataset, get) {
  const address = withParams(at(dataset, "samples"), { limit: FIRST_SAMPLES });
  const { samples } = await getBeginnings(get, dataset, address, { size: FIRST_TOKENS, include: ["labels"] });
  return [tokenRows(dataset, samples), legend(dataset, samples)];
}

/**
 * The default is the power of two that holds nine samples in ten.
 * @param {Dataset} dataset
 * @param {Visit} visit
 */
const sequenceLength = ({ lengths }, visit) =>
  visit.text("seq_len", String(Math.min(8192, 2 ** Math.ceil(Math.log2(lengths.p90 || 1)))));

/** @type {Panel} */
async function packing(dataset, get, visit) {
  const seqLen = sequenceLength(dataset, visit);
  const answer = await get(withParams(at(dataset, "packing"), { seq_len: seqLen }));
  const rows = Object.entries(STRATEGIES).map(([key, label]) => {
    const { rows, pad_tokens, tokens_lost, samples_cut } = answer[key];
    const [slots, padding] = [Number(rows) * Number(seqLen), Number(pad_tokens)];
    return [
      [label, h("span.meter.fill", { style: { "--share": 1 - padding / slots || 0 } })],
      count(rows),
      h("span", { title: `${count(pad_tokens)} tokens` }, percent(padding, slots)),
      h("span", { title: `${count(tokens_lost)} tokens` }, percent(tokens_lost, dataset.n_tokens)),
      count(samples_cut),
    ];
  });
  return [table(["Strategy.wide", "Rows.number", "Padding.number", "Lost.number", "Samples cut.number.minor"], rows)];
}

/** @type {Panel} */
async function shards(dataset, get, visit) {
  /** @type {{total: number, shards: Shard[]}} */
  const page = await get(withParams(at(dataset, "shards"), { offset: visit.integer("shard"), limit: SHARDS_PER_PAGE }));
  const rows = page.shards.map((shard) => [
    [
      h("a.mono", { href: shard.n_samples > 0 && sampleLink(dataset, shard.first_sample) }, literal(shard.path)),
      shard.state !== "ready" && [" ", badge(shard.state)],
      shard.problem && h("p.note", { title: shard.problem }, literal(shard.problem)),
    ],
    count(shard.n_samples),
    count(shard.n_tokens),
    bytes(shard.bytes),
  ]);
  return [
    table(["File.wide", "Samples.number", "Tokens.number.minor", "Size.number"], rows),
    pager(visit, page.total, SHARDS_PER_PAGE, { name: "shard" }),
  ];
}

/** @param {Dataset} dataset */
function claims(dataset) {
  const { header, lengths, tokenizer, assumed } = dataset;
  /** @type {Record<string, unknown>} */
  const measured = { n_samples: dataset.n_samples, n_tokens: dataset.n_tokens };
  const show = (/** @type {unknown} */ value) =>
    typeof value === "number" && value < 1e15 ? count(value) : literal(String(value ?? "–"));
  const rows = Object.entries({ n_samples: null, n_tokens: null, ...header }).map(([key, claim]) => {
    const differs = claim !== null && key in measured && claim !== measured[key];
    return [h("code", literal(key)), show(claim), [differs && [badge("warning", "differs"), " "], show(measured[key])]];
  });
  const special = /** @type {const} */ (["bos", "eos", "pad"]).map((role) => {
    const id = tokenizer?.[role];
    return id != null && h("a", { href: link(at(dataset, "tokens", id)) }, `${role.toUpperCase()} ${id}`);
  });
  return [
    table(["Field.wide", "Header.number", "Measured.number"], rows),
    facts([
      [
        "Length",
        dataset.n_samples
          ? `${decimal(lengths.mean)} ± ${decimal(lengths.std)}; p90 ${count(lengths.p90)}, p99 ${count(lengths.p99)}`
          : null,
      ],
      [
        "Tokenizer",
        tokenizer
          ? [literal(tokenizer.name), `, ${count(tokenizer.size)} entries`]
          : ["None: start laltweb with ", h("code", "--tokenizer"), " to see text"],
      ],
      ["Special ids", special.some(Boolean) ? h("div.row", special) : null],
      ["Index", bytes(dataset.index_bytes)],
      ["Assumed", assumed.length ? assumed.map((guess) => h("p", literal(guess))) : "Nothing"],
    ]),
  ];
}

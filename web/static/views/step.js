// One step of a run: its rows, the most unusual first, each with the samples that it joins.
/** @import {Piece, Row, Run, SkippedCheck, Timeline} from "../../runtypes.js" */
/** @import {Dataset, Sample} from "../../types.js" */
/** @import {View} from "../lib/visit.js" */

import { at, link, sampleLink, withParams } from "../lib/address.js";
import { Problem } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, decimal, percent, plural } from "../lib/format.js";
import { atRun, datasetsOf, lastStep, skippedNote } from "../lib/runs.js";
import { MARGIN_TOKENS, clip } from "../lib/samples.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { choice, pager, stepper } from "../parts/controls.js";
import { fileButton } from "../parts/download.js";
import { numberField, options } from "../parts/forms.js";
import { badge, card, heading } from "../parts/layout.js";
import { legend, tokenRun } from "../parts/tokens.js";

const PAGE_SIZE = 16;
/** A row that is this many deviations from the usual ones gets a badge. */
const UNUSUAL_SCORE = 3;

/** @type {Record<string, string>} */
const REASONS = {
  flagged: "flagged",
  rare_tokens: "rare tokens",
  common_tokens: "common tokens",
  repetitive: "repetitive",
  varied: "varied",
};

/** @type {View} */
export default async function stepView(visit, get) {
  const [, name, kind, typed] = visit.segments;
  if (kind !== "steps" || !/^\d+$/.test(typed)) throw new Problem(404, "No view has this address.");
  /** @type {Run} */
  const run = await get(atRun({ name }));
  const [step, size] = [Number(typed), visit.integer("max_len", 256)];
  const sort = visit.oneOf("sort", ["unusual", "trainer"]);
  const address = atRun(run, "steps", step);
  const linkTo = (/** @type {number} */ to) =>
    link(atRun(run, "steps", Math.max(run.first_step, to)), {
      sort: visit.text("sort"),
      max_len: visit.text("max_len"),
    });
  const random = () => linkTo(run.first_step + Math.floor(Math.random() * run.n_steps));

  const datasets = datasetsOf(run);
  const include = [
    (sort === "unusual" || datasets.every((dataset) => catalog.isCheapToScan(dataset))) && "findings",
    datasets.every((dataset) => dataset.tokenizer) && "spans",
    datasets.some((dataset) => dataset.mask) && "labels",
    datasets.some((dataset) => dataset.mask) && "attention_mask",
  ].filter(Boolean);
  const rows = visit.panel(async (get) => {
    const params = { sort, include, max_len: size + MARGIN_TOKENS, offset: visit.integer("offset"), limit: PAGE_SIZE };
    /** @type {{total: number, rows: Row[], skipped: SkippedCheck[] | null}} */
    const { total, rows, skipped } = await get(withParams(address, params));
    const shown = rows.map((row) => asSample(row, size));
    return [
      h(
        "ol.rows.step",
        rows.map((row, i) => h("li", rowLabel(row), piecesOf(row, shown[i]))),
      ),
      legend(datasets[0], shown),
      pager(visit, total, PAGE_SIZE),
      remedies(rows),
      skippedNote(skipped) && h("p.note", skippedNote(skipped)),
    ];
  });
  const loss = h("span");
  get(withParams(atRun(run, "timeline"), { steps: step, findings: "false" })).then(
    (/** @type {Timeline} */ { bins: [bin], spikes }) =>
      loss.append(
        bin.loss === null ? "" : ` · loss ${decimal(bin.loss)} `,
        spikes.length ? badge("error", "spike") : "",
      ),
    () => {}, // The run's own view says what is wrong with its log.
  );
  return [
    heading(
      `Step ${count(step)}`,
      [h("a", { href: link(atRun(run)) }, literal(run.name)), loss],
      ["npy", "npz"].map((format) => fileButton(`.${format}`, withParams(address, { format, revision: run.revision }))),
      apiLinks(address, { arrays: true }),
    ),
    card(
      "",
      null,
      h(
        "div.card-top",
        h(
          "div.row",
          choice(visit, "sort", { unusual: "Unusual first", trainer: "Trainer's order" }, { offset: null }),
          options(visit, numberField("Cut at", "max_len", size, { size: 4 })),
        ),
        stepper(step, lastStep(run), linkTo, ["Random", random]),
      ),
      rows,
    ),
  ];
}

/**
 * Returns a row's first tokens as one sample. The trainer cuts rows anywhere,
 * so bytes at either edge that are no character are the cut's doing, not the data's.
 * @param {Row} row
 * @param {number} size
 * @returns {Sample}
 */
function asSample(row, size) {
  const isCut = (/** @type {number} */ i) => (i === 0 && row.pieces[0].start > 0) || i + 1 === row.spans?.length;
  /** @type {Sample["spans"]} */
  const spans = row.spans?.map((span, i) => (span.kind === "invalid" && isCut(i) ? { ...span, kind: "cut" } : span));
  return clip({ ...row, spans, index: row.row, start: 0, truncated: false }, 0, size);
}

/** @param {Row} row */
function rowLabel({ row, micro, rank, unusual }) {
  const traits =
    unusual &&
    `${unusual.score.toFixed(1)} deviations from the usual rows: ${unusual.surprisal.toFixed(1)} bits a token, ` +
      `${percent(unusual.distinct, 1)} distinct ids, ${percent(unusual.flagged, 1)} flagged`;
  return h(
    "div",
    h("b", `Row ${count(row)}`),
    h("p.note", `micro ${micro} · rank ${rank}`),
    unusual &&
      unusual.score >= UNUSUAL_SCORE &&
      h("span", { title: traits }, badge("warning", REASONS[unusual.reason])),
  );
}

/**
 * Draws each of a row's pieces under a link to its sample.
 * @param {Row} row
 * @param {Sample} shown
 */
function piecesOf(row, shown) {
  const dataset = /** @type {Dataset} */ (catalog.find(row.dataset));
  let next = 0;
  const pieces = row.pieces.map((piece) => {
    const from = next;
    next += piece.end - piece.start;
    const tokens = { ...clip(shown, from, next), index: piece.index, start: piece.start };
    // A piece past the cut is still named if a finding names it.
    const isDrawn = tokens.tokens.length > 0;
    return (
      (isDrawn || piece.findings?.[0]) &&
      h("div", pieceLabel(dataset, piece), isDrawn && tokenRun(dataset, tokens, "text"))
    );
  });
  const hidden = row.length - shown.tokens.length;
  return h(
    "div.pieces",
    pieces,
    hidden > 0 && h("p.note", `${plural(hidden, "more token")} of ${plural(pieces.length, "sample")}`),
  );
}

/**
 * @param {Dataset} dataset
 * @param {Piece} piece
 */
const pieceLabel = (dataset, { index, start, end, findings = [] }) =>
  h(
    "p.row.note",
    h("a", { href: sampleLink(dataset, index, start, end) }, literal(dataset.name), ` ${count(index)}`),
    end - start > 1 ? `tokens ${count(start)}–${count(end - 1)}` : `token ${count(start)}`,
    findings.map((finding) => h("a", { href: link(at(dataset, "samples"), { finding }) }, badge("warning", finding))),
  );

/**
 * Returns a link, for each source with findings in these rows, to its export without them.
 * @param {Row[]} rows
 */
function remedies(rows) {
  /** @type {Map<string, Set<string>>} */
  const found = new Map();
  for (const { dataset, pieces } of rows) {
    for (const code of pieces.flatMap((piece) => piece.findings ?? [])) {
      found.set(dataset, (found.get(dataset) ?? new Set()).add(code));
    }
  }
  return [...found].map(([name, codes]) =>
    h(
      "p.remedy",
      h("a", { href: link(at({ name }, "export"), { exclude: [...codes] }) }, "Export ", literal(name)),
      ` without ${[...codes].join(", ")}.`,
    ),
  );
}

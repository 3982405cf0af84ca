// One run: its timeline and spikes, and its tokens and epochs by source.
/** @import {Run, Timeline} from "../../runtypes.js" */
/** @import {View, Visit} from "../lib/visit.js" */

import { at, link, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { compact, count, decimal, percent, plural } from "../lib/format.js";
import { atRun, datasetsOf, lastStep, skippedNote, stepLink } from "../lib/runs.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { choice, pager } from "../parts/controls.js";
import { form, menu, numberField, options } from "../parts/forms.js";
import { card, figures, heading, meter, table } from "../parts/layout.js";
import { notice } from "../parts/status.js";
import { swatches, timeline } from "../parts/timeline.js";

const SOURCES_PER_PAGE = 50;
const PIXELS_PER_BIN = 4;
const MAX_BINS = 200;

/** @type {View} */
export default async function runView(visit, get) {
  /** @type {Run} */
  const run = await get(atRun({ name: visit.segments[1] }));
  const openStep = form(
    ({ step }) => location.assign(stepLink(run, Number(step))),
    numberField("Step", "step", run.first_step, { required: true }),
    h("button", "Open"),
  );
  return [
    heading(literal(run.name), `Replayed as ${run.trainer} orders its data.`, openStep, apiLinks(atRun(run))),
    run.assumed.length > 0 &&
      notice(
        "neutral",
        "Assumed",
        run.assumed.map((note) => [literal(note), h("br")]),
      ),
    figures(
      ["Steps", count(run.n_steps), `${count(run.first_step)} to ${count(lastStep(run))}`],
      ["Tokens", compact(run.n_tokens), count(run.n_tokens)],
      ["Sources", count(run.sources.length)],
      ["Most epochs", epochs(Math.max(...run.sources.map((source) => source.epochs))), "of one source"],
    ),
    timelineCards(visit, run),
    sourcesCard(visit, run),
  ];
}

/** @param {number} value */
function epochs(value) {
  if (value >= 100) return count(Math.round(value));
  return value >= 0.1 ? value.toFixed(2) : decimal(value, 2);
}

/**
 * @param {Visit} visit
 * @param {Run} run
 */
function timelineCards(visit, run) {
  const isCheap = datasetsOf(run).every((dataset) => catalog.isCheapToScan(dataset));
  const findings = visit.oneOf("findings", ["true", "false"], String(isCheap));
  const [first, last] = visit.range("steps") ?? [run.first_step, lastStep(run)];
  const bins = Math.min(MAX_BINS, Math.floor(innerWidth / PIXELS_PER_BIN));
  const address = withParams(atRun(run, "timeline"), { steps: `${first}..${last}`, bins, findings });
  const span = last - first + 1;
  const wider = `${Math.max(run.first_step, first - 2 * span)}..${Math.min(lastStep(run), last + 2 * span)}`;
  const picker = h("div.row");
  const tools = [
    span < run.n_steps && [
      h("a", { href: visit.link({ steps: wider }) }, "Zoom out"),
      h("a", { href: visit.link({ steps: null }) }, "Whole run"),
    ],
    picker,
    choice(visit, "findings", { true: "With findings", false: "Without" }, {}, findings),
  ];
  const spikes = h("div.panel");
  const chart = visit.panel(async (get) => {
    /** @type {Timeline} */
    const answer = await get(address);
    if (answer.spikes.length) spikes.append(spikesCard(visit, run, answer));
    const hint = answer.log ? `The loss is from ${answer.log}.` : "Give the run a log to see its loss and spikes.";
    const codes = [...new Set(answer.bins.flatMap((bin) => Object.keys(bin.findings ?? {})))].sort();
    const finding = codes.includes(visit.text("finding")) ? visit.text("finding") : "";
    if (codes.length > 1)
      picker.append(options(visit, menu("Flagged by", "finding", finding, [["", "any finding"], ...codes])));
    return [
      answer.assumed.length > 0 && notice("warning", "Check the log", ...answer.assumed),
      timeline(visit, run, answer, finding),
      h("p.note", "Click to open a step, or drag to zoom. ", literal(hint), " ", skippedNote(answer.skipped)),
    ];
  });
  return [card("Timeline", tools, chart), spikes];
}

/**
 * @param {Visit} visit
 * @param {Run} run
 * @param {Timeline} timeline
 */
function spikesCard(visit, run, { spikes, n_spikes }) {
  const MARGIN_STEPS = 20;
  const rows = spikes.map(({ step, from_step, peak_step, loss, baseline }) => {
    const around = `${Math.max(run.first_step, from_step - MARGIN_STEPS)}..${Math.min(lastStep(run), peak_step + MARGIN_STEPS)}`;
    return [
      [
        h("a", { href: stepLink(run, step) }, `Step ${count(step)}`),
        from_step < step && h("p.note", `Its loss covers the steps from ${count(from_step)} on.`),
      ],
      decimal(baseline),
      loss === null ? "not finite" : decimal(loss),
      count(peak_step),
      h("a", { href: visit.link({ steps: around }) }, "Zoom in"),
    ];
  });
  return card(
    plural(n_spikes, "spike"),
    n_spikes > spikes.length && h("span.note", `The ${spikes.length} highest are listed. Zoom in for the others.`),
    h(
      "div.spikes",
      table(["Starts at.wide", "Loss before.number", "Peak.number", "Peak's step.number.minor", ""], rows),
    ),
  );
}

/**
 * @param {Visit} visit
 * @param {Run} run
 */
function sourcesCard(visit, run) {
  const swatchOf = swatches(run);
  const most = Math.max(1, ...run.sources.map((source) => source.epochs));
  const shown = run.sources.slice(visit.integer("offset")).slice(0, SOURCES_PER_PAGE);
  const rows = shown.map((source) => [
    [swatchOf(source.dataset), h("a", { href: link(at({ name: source.dataset })) }, literal(source.dataset))],
    percent(source.weight, 1),
    count(source.n_tokens),
    count(source.n_tokens_held),
    [epochs(source.epochs), meter(source.epochs / most)],
  ]);
  return card(
    "Sources",
    null,
    table(["Dataset.wide", "Weight.number", "Tokens drawn.number", "Tokens held.number.minor", "Epochs.number"], rows),
    pager(visit, run.sources.length, SOURCES_PER_PAGE),
  );
}

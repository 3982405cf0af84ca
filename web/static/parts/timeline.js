// A run's timeline: the loss, above the share of each source and of flagged tokens.
/** @import {Bin, Run, Spike, Timeline} from "../../runtypes.js" */
/** @import {Visit} from "../lib/visit.js" */
/** @import {Scale} from "./axis.js" */

import { h, svg } from "../lib/dom.js";
import { count, decimal, percent } from "../lib/format.js";
import { stepLink } from "../lib/runs.js";
import { literal } from "../lib/text.js";
import { axis, linearScale } from "./axis.js";
import { selectableBars } from "./bars.js";

/** The largest sources get a colour each, and the others share one more. */
const COLOURS = 7;
const MAX_TOOLTIP_ROWS = 8;

/** @param {Run} run */
const largestSources = (run) =>
  run.sources
    .toSorted((a, b) => b.n_tokens - a.n_tokens)
    .slice(0, COLOURS)
    .map((source) => source.dataset);

/**
 * Returns the function that gives a source's colour, as a small square.
 * @param {Run} run
 */
export function swatches(run) {
  const names = largestSources(run);
  return (/** @type {string} */ name) => h("span.swatch", { "data-source": names.indexOf(name) });
}

/**
 * A click opens the step that matters most in a bin, and a drag zooms.
 * @param {Visit} visit
 * @param {Run} run
 * @param {Timeline} timeline
 * @param {string} finding The one whose tokens are drawn, or "" for any.
 */
export function timeline(visit, run, { first_step, last_step, bins, spikes, skipped }, finding) {
  const names = largestSources(run);
  const steps = linearScale(first_step, last_step + 1);
  const centre = (/** @type {number} */ step) => steps.place(step + 0.5);
  const losses = lossScale(bins, spikes);
  const flagged = bins.map(
    (bin) => ((finding ? bin.findings?.[finding] : bin.n_flagged_tokens) ?? 0) / (bin.n_tokens || 1),
  );
  const mostFlagged = Math.max(...flagged);

  const bars = bins.map((bin, i) =>
    h(
      "a.bin",
      { "aria-label": stepsLabel(bin, bin), style: { "--width": bin.last_step - bin.first_step + 1 } },
      losses && h("span.loss"),
      shares(bin, names),
      skipped && h("span.flagged", { style: { "--height": flagged[i] / mostFlagged || 0 } }),
    ),
  );
  /** @param {Bin} bin */
  const spikeIn = (bin) => spikes.find(({ step }) => bin.first_step <= step && step <= bin.last_step);
  const plot = selectableBars(
    bars,
    (from, to) =>
      from === to
        ? stepLink(run, spikeIn(bins[from])?.step ?? bins[from].peak_step ?? bins[from].first_step)
        : visit.link({ steps: `${bins[from].first_step}..${bins[to].last_step}` }),
    (from, to) => [h("b", stepsLabel(bins[from], bins[to])), from === to && details(bins[from], spikeIn(bins[from]))],
  );
  const labels = h(
    "div.labels",
    losses && h("div.loss", axis("y", losses), h("span", "loss")),
    h("div.shares", "sources"),
    skipped && h("div.flagged", "flagged", h("p.note", mostFlagged ? `0 to ${percent(mostFlagged, 1)}` : "none")),
  );
  const swatchOf = swatches(run);
  const legend = [
    ...names.map((name) => h("li", swatchOf(name), literal(name))),
    run.sources.length > names.length && h("li", swatchOf(""), `${count(run.sources.length - names.length)} others`),
  ];
  return [
    h(
      "div.timeline",
      labels,
      h("div.lanes", plot, losses && lossCurve(run, bins, spikes, centre, losses)),
      axis("x", { ...steps, place: centre }),
    ),
    h("ul.legend", legend),
  ];
}

/**
 * @param {Bin} from
 * @param {Bin} to
 */
const stepsLabel = ({ first_step }, { last_step }) =>
  first_step === last_step ? `Step ${count(first_step)}` : `Steps ${count(first_step)}–${count(last_step)}`;

/**
 * Returns a scale that spans the losses, or null if there are none.
 * @param {Bin[]} bins
 * @param {Spike[]} spikes
 * @returns {Scale | null}
 */
function lossScale(bins, spikes) {
  const values = bins.flatMap(({ loss, max_loss }) => (loss === null ? [] : [loss, max_loss ?? loss]));
  if (!values.length) return spikes.length ? { place: () => 0, ticks: [] } : null;
  const margin = 0.06 * (Math.max(...values) - Math.min(...values) || 1);
  const [low, high] = [Math.min(...values) - margin, Math.max(...values) + margin];
  // A linear scale's ticks are whole numbers, so the losses are first counted in a unit that gives it about five.
  const unit = 10 ** (Math.floor(Math.log10(high - low)) - 1);
  const { ticks } = linearScale(low / unit, high / unit);
  return {
    place: (loss) => (loss - low) / (high - low),
    ticks: ticks.map((tick) => tick * unit),
    label: (tick) => String(Number(tick.toPrecision(8))),
  };
}

/**
 * Draws the mean loss of each bin, under its highest, and a mark at each spike.
 * @param {Run} run
 * @param {Bin[]} bins
 * @param {Spike[]} spikes
 * @param {(step: number) => number} centre
 * @param {Scale} losses
 */
function lossCurve(run, bins, spikes, centre, { place, ticks }) {
  /** @param {"loss" | "max_loss"} key */
  const line = (key) => {
    const points = bins.flatMap((bin) => {
      const loss = bin[key];
      return loss === null ? [] : `${centre((bin.first_step + bin.last_step) / 2)},${1 - place(loss)}`;
    });
    // A lone point is drawn twice, so that its round cap shows.
    return svg("polyline", { class: key, points: [points[0], ...points].join(" ") });
  };
  const grid = svg("path", { d: ticks.map((tick) => `M0 ${1 - place(tick)}H1`).join("") });
  const marks = spikes.map(({ step, loss }) =>
    h("a.spike", {
      href: stepLink(run, step),
      title: `Spike at step ${count(step)}`,
      style: { "--x": centre(step), "--y": loss === null ? 1 : Math.min(1, place(loss)) },
    }),
  );
  const viewBox = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  return h("div.curve", svg("svg", viewBox, grid, line("max_loss"), line("loss")), marks);
}

/**
 * Returns a bin's tokens as a stack of its sources' colours.
 * @param {Bin} bin
 * @param {string[]} names
 */
function shares({ sources, n_tokens }, names) {
  const tokens = names.map((name) => (Object.hasOwn(sources, name) ? sources[name] : 0));
  const others = n_tokens - tokens.reduce((a, b) => a + b);
  const layers = [...tokens, others].map(
    (n, i) => n > 0 && h("i", { "data-source": i < names.length ? i : -1, style: { "--share": n / n_tokens } }),
  );
  return h("span.shares", layers);
}

/**
 * @param {Bin} bin
 * @param {Spike} [spike]
 */
function details({ loss, max_loss, n_tokens, sources, findings }, spike) {
  /** @param {Record<string, number>} tokens */
  const largest = (tokens) =>
    Object.entries(tokens)
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_TOOLTIP_ROWS)
      .map(([name, n]) => [literal(name), percent(n, n_tokens)]);
  const rows = [
    ...(loss === null ? [] : [["loss", decimal(loss)]]),
    ...(max_loss === loss ? [] : [["highest", decimal(max_loss)]]),
    ...(spike ? [["spike at", count(spike.step)]] : []),
    ...largest(sources),
    ...largest(findings ?? {}),
  ];
  return h(
    "table",
    rows.map(([name, value]) => h("tr", h("th", name), h("td", value))),
  );
}

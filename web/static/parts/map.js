// The map: how each measure, the findings and the tokens change along the file. Shuffled data is flat.

/** @import {Dataset, Stretch} from "../../types.js" */
import { at, link } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, decimal, plural } from "../lib/format.js";
import { MEANINGS } from "../lib/measures.js";
import { axis, linearScale } from "./axis.js";
import { selectableBars } from "./bars.js";
import { empty } from "./status.js";

/** @typedef {{name: string, meaning?: string, valueOf: (stretch: Stretch) => number | null}} Track */

/** @param {Stretch} stretch */
const faults = ({ findings }) => Object.values(findings).reduce((a, b) => a + b, 0);

/**
 * @param {Dataset} dataset
 * @param {Stretch[]} stretches
 */
export function map(dataset, stretches) {
  if (!stretches.length) return empty("No samples");
  const measures = dataset.measures.filter(
    (name) => name in stretches[0].means && (name !== "trained" || dataset.mask),
  );
  /** @type {Track[]} */
  const tracks = [
    { name: "drift", meaning: "How far the token counts lie from the whole dataset's", valueOf: (s) => s.divergence },
    { name: "findings", meaning: "Samples that a finding names", valueOf: faults },
    ...measures.map((name) => ({
      name,
      meaning: MEANINGS[name],
      valueOf: (/** @type {Stretch} */ s) => s.means[name],
    })),
  ];
  // Each track starts from 0, so that noise does not look like drift.
  const highest = tracks.map(({ valueOf }) => Math.max(0, ...stretches.map((stretch) => valueOf(stretch) ?? 0)));
  const bars = stretches.map((stretch) =>
    h(
      "a.bin",
      { "aria-label": `From sample ${stretch.first_sample}`, style: { "--width": stretch.n_samples } },
      tracks.map(({ name, valueOf }, i) =>
        h("i", { "data-track": name, style: { "--height": (valueOf(stretch) ?? 0) / highest[i] || 0 } }),
      ),
    ),
  );
  /** @type {(from: number, to: number) => [number, number]} */
  const extent = (from, to) => [stretches[from].first_sample, stretches[to].first_sample + stretches[to].n_samples];
  const plot = selectableBars(
    bars,
    (from, to) =>
      link(at(dataset, "samples"), { where: [`index>=${extent(from, to)[0]}`, `index<${extent(from, to)[1]}`] }),
    (from, to) => [
      h("b", `Samples ${count(extent(from, to)[0])}–${count(extent(from, to)[1] - 1)}`),
      from === to && details(tracks, stretches[from]),
    ],
  );
  const labels = tracks.map(({ name, meaning }, i) =>
    h("div", { title: meaning }, name, h("p.note", highest[i] ? `0 to ${decimal(highest[i], 3)}` : "0")),
  );
  return [
    h("div.map", h("div.tracks", labels), plot, axis("x", linearScale(0, dataset.n_samples))),
    h(
      "p.note",
      `The samples in file order, in ${plural(stretches.length, "part")}. In shuffled data the parts are alike. Click one, or drag over several, to list their samples.`,
    ),
  ];
}

/**
 * @param {Track[]} tracks
 * @param {Stretch} stretch
 */
function details(tracks, stretch) {
  const values = [
    ...tracks.map(({ name, valueOf }) => [name, decimal(valueOf(stretch), 3)]),
    ...Object.entries(stretch.findings),
  ];
  return h(
    "table",
    values.map(([name, value]) => h("tr", h("th", name), h("td", value))),
  );
}

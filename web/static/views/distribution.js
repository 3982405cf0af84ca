// How the samples are spread: over a measure's values, over groups, and along the file.

/** @import {Dataset} from "../../types.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {DatasetView, Visit} from "../lib/visit.js" */
import { at, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { filterOf, isFiltering } from "../lib/filter.js";
import { MEANINGS, isWhole, numericNames, scalarColumns } from "../lib/measures.js";
import { apiLinks } from "../parts/apilinks.js";
import { choice } from "../parts/controls.js";
import { filterBar } from "../parts/filterbar.js";
import { menu, options } from "../parts/forms.js";
import { groups, groupsAddress } from "../parts/groups.js";
import { histogram, histogramAddress, histogramOptions } from "../parts/histogram.js";
import { card, heading } from "../parts/layout.js";
import { map } from "../parts/map.js";
import { gapsOf, getReport } from "../parts/report.js";

/** @typedef {(visit: Visit, dataset: Dataset) => {address: string, content: Content}} Mode */

const MAX_MAP_BINS = 200;
/** With fewer samples in a stretch, chance alone looks like drift. */
const MIN_SAMPLES_A_BIN = 5;

/** @type {DatasetView} */
export default function distribution(visit, dataset) {
  /** @type {Record<string, Mode>} */
  const modes = { histogram: histogramMode, groups: groupsMode, map: mapMode };
  const { address, content } = modes[visit.oneOf("show", Object.keys(modes))](visit, dataset);
  const switcher = choice(visit, "show", { histogram: "Histogram", groups: "Groups", map: "Map" }, { offset: null });
  return [
    heading("Distribution", "By any measure, by source, or along the file.", switcher, apiLinks(address)),
    content,
  ];
}

/** @type {Mode} */
function histogramMode(visit, dataset) {
  const names = numericNames(dataset);
  const name = visit.oneOf("of", names, "length");
  const picker = h("div.row", options(visit, menu("Of", "of", name, names)), h("span.note", MEANINGS[name]));
  const top = h("div.card-top", picker, h("div.row", histogramOptions(visit)));
  const chart = visit.panel((get) => histogram(visit, dataset, get, name));
  return {
    address: histogramAddress(visit, dataset, name),
    content: [card("", null, filterBar(visit, dataset)), card("", null, top, chart)],
  };
}

/** @type {Mode} */
function groupsMode(visit, dataset) {
  const columns = scalarColumns(dataset).map((name) => (name === "shard" ? "columns.shard" : name));
  const names = ["shard", ...columns, ...dataset.measures.filter((name) => isWhole(dataset, name))];
  const likely = names.find((name) => /^(source|domain|lang|language|subset|dataset)$/.test(name));
  const by = visit.oneOf("by", names, likely ?? "shard");
  const list = visit.panel(async (get) => [await groups(visit, dataset, get, by), gapNote(visit, dataset)]);
  return {
    address: groupsAddress(visit, dataset, by),
    content: [
      card("", null, filterBar(visit, dataset)),
      card("", null, options(visit, menu("By", "by", by, names)), list),
    ],
  };
}

/** @type {Mode} */
function mapMode(visit, dataset) {
  const bins = Math.min(MAX_MAP_BINS, Math.ceil(dataset.n_samples / MIN_SAMPLES_A_BIN) || 1);
  const address = withParams(at(dataset, "map"), { bins: visit.integer("bins", bins) });
  const chart = visit.panel(async (get) => [map(dataset, (await get(address)).bins), gapNote(visit, dataset)]);
  const unfiltered =
    isFiltering(filterOf(visit)) && h("p.note", "The map shows every sample: the filter does not apply here.");
  return { address, content: card("", null, unfiltered, chart) };
}

/**
 * Says which checks the counts of findings lack. Those counts have already run the others.
 * @param {Visit} visit
 * @param {Dataset} dataset
 */
function gapNote(visit, dataset) {
  catalog.noteScan(dataset);
  return visit.panel(async (get) => {
    const codes = gapsOf(await getReport(dataset, get)).map(({ code }) => code);
    return codes.length > 0 && h("p.note", `These checks could not run: ${codes.join(", ")}.`);
  });
}

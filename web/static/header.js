// The bar above every view: sections, the dataset switcher and the dataset's tabs.

/** @import {Dataset} from "../types.js" */
/** @import {Visit} from "./lib/visit.js" */
import { at, link, path } from "./lib/address.js";
import { catalog } from "./lib/catalog.js";
import { byId, fill, h } from "./lib/dom.js";
import { filterOf } from "./lib/filter.js";
import { saveFocus } from "./lib/focus.js";
import { plain } from "./lib/text.js";

/**
 * @typedef {object} Tab
 * @property {string} label
 * @property {boolean} [filtered] Whether the view takes the filter, which then follows from tab to tab.
 * @property {(dataset: Dataset) => unknown} [when] Whether the view has anything to show.
 */

/** @type {Record<string, Record<string, Tab>>} The tabs, grouped by what people come for. */
const TABS = {
  Look: {
    "": { label: "Overview" },
    samples: { label: "Samples", filtered: true },
    batch: { label: "Batch", filtered: true },
    search: { label: "Search" },
    tokens: { label: "Vocabulary" },
    tokenize: { label: "Tokenize", when: ({ tokenizer }) => tokenizer },
  },
  Check: {
    findings: { label: "Findings" },
    distribution: { label: "Distribution", filtered: true },
    duplicates: { label: "Duplicates" },
    leaks: { label: "Leaks" },
    compare: { label: "Compare", when: () => catalog.datasets.length > 1 },
  },
  Mend: {
    export: { label: "Export", filtered: true },
  },
};

let drawn = "";

/** @param {Visit} visit */
export function drawHeader(visit) {
  const [section, name, tab = ""] = visit.segments;
  const dataset = section === "datasets" ? catalog.find(name) : undefined;
  const names = catalog.datasets.map((d) => d.name);
  const sections = sectionLinks(section === "datasets" ? "" : section);
  const state = JSON.stringify([
    section,
    sections.length,
    dataset && [dataset.revision, dataset.state, name, tab, names, filterOf(visit)],
  ]);
  if (state === drawn) return;
  drawn = state;

  const restoreFocus = saveFocus(byId("header"));
  fill(byId("sections"), sections);
  fill(
    byId("tabs"),
    dataset && Object.entries(TABS).map(([title, tabs]) => tabGroup(visit, dataset, title, tabs)),
    dataset && replayGroup(dataset),
  );
  fill(byId("switcher"), dataset && switcher(names, name, tab));
  restoreFocus();
  const selected = byId("tabs").querySelector("[aria-current]");
  if (selected instanceof HTMLElement)
    byId("tabs").scrollLeft = selected.offsetLeft - innerWidth / 2 + selected.offsetWidth / 2;
}

/** @param {string} selected */
function sectionLinks(selected) {
  const sections = {
    "": "Datasets",
    runs: catalog.runs.length > 0 && "Runs",
    tensors: catalog.tensorFiles.length > 0 && "Tensors",
    api: "API",
  };
  return Object.entries(sections)
    .filter(([, label]) => label)
    .map(([key, label]) => h("a", { href: link(key), "aria-current": key === selected && "page" }, label));
}

/**
 * @param {string} name
 * @param {string} tab
 */
const tabAddress = (name, tab) => (tab ? at({ name }, tab) : at({ name }));

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {string} title
 * @param {Record<string, Tab>} tabs
 */
function tabGroup(visit, dataset, title, tabs) {
  const selected = visit.segments[2] ?? "";
  const links = Object.entries(tabs)
    .filter(([key, { when }]) => key === selected || !when || when(dataset))
    .map(([key, { label, filtered }]) => {
      const href = link(tabAddress(dataset.name, key), filtered ? filterOf(visit) : {});
      return h("a", { href, "aria-current": key === selected && "page", "data-focus": filtered && label }, label);
    });
  return links.length > 0 && h("div", { role: "group", "aria-label": title }, links);
}

/**
 * Leads to the run that draws on a dataset, or to the list if several do.
 * @param {Dataset} dataset
 */
function replayGroup({ name }) {
  const runs = catalog.runs.filter(({ sources }) => sources.some(({ dataset }) => dataset === name));
  const href = link(runs.length === 1 ? path("runs", runs[0].name) : "runs");
  return runs.length > 0 && h("div", { role: "group", "aria-label": "Replay" }, h("a", { href }, "Run"));
}

/**
 * @param {string[]} names
 * @param {string} selected
 * @param {string} tab
 */
function switcher(names, selected, tab) {
  const options = names.map((name) => h("option", { value: name, selected: name === selected }, plain(name)));
  const select = /** @type {HTMLSelectElement} */ (h("select", { "aria-label": "Dataset" }, options));
  select.addEventListener("change", () => location.assign(link(tabAddress(select.value, tab))));
  return select;
}

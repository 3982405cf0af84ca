// The bar above every view: sections, the dataset switcher, its tabs, and the banner.

/** @import {Visit} from "./lib/visit.js" */
import { at, link } from "./lib/address.js";
import { catalog } from "./lib/catalog.js";
import { byId, fill, h } from "./lib/dom.js";
import { plain } from "./lib/text.js";
import { advice } from "./parts/status.js";

const SECTIONS = { "": "Datasets", tensors: "Tensors", api: "API" };
const TABS = {
  "": "Overview",
  samples: "Samples",
  batch: "Batch",
  findings: "Findings",
  search: "Search",
  tokens: "Vocabulary",
  duplicates: "Duplicates",
  compare: "Compare",
};

let drawn = "";

/** @param {Visit} visit */
export function drawHeader({ segments }) {
  const [section, name, tab = ""] = segments;
  const open = section === "datasets" && name && catalog.find(name);
  const names = catalog.datasets.map((dataset) => dataset.name);
  const state = JSON.stringify([section, open && [name, tab, names]]);
  if (state === drawn) return;
  drawn = state;

  const tabFocused = byId("tabs").contains(document.activeElement);
  const switcherFocused = byId("switcher").contains(document.activeElement);
  fill(byId("sections"), links(SECTIONS, section === "datasets" ? "" : section, link));
  fill(byId("tabs"), open && links(TABS, tab, (tab) => tabLink(name, tab)));
  fill(byId("switcher"), open && switcher(names, name, tab));

  const selected = byId("tabs").querySelector("[aria-current]");
  if (selected instanceof HTMLElement && tabFocused) selected.focus();
  if (switcherFocused) byId("switcher").querySelector("select")?.focus();
  if (innerWidth < 800) selected?.scrollIntoView({ block: "nearest", inline: "center" });
}

/**
 * Says when the view can no longer be trusted.
 * @param {Visit} visit
 * @param {() => void} reload
 */
export function drawBanner({ dataset, tensorFile }, reload) {
  const shown = dataset ?? tensorFile;
  const now = dataset ? catalog.find(dataset.name) : tensorFile && catalog.findTensorFile(tensorFile.name);
  let content;
  if (catalog.problem) content = [h("b", catalog.problem.message), " ", advice(catalog.problem)];
  else if (shown && !now)
    content = [h("b", "This view's files are gone."), h("a.button", { href: "#/" }, "See the others")];
  else if (shown && now?.revision !== shown.revision) {
    content = [
      h("b", "The files have changed,"),
      " so this view is out of date.",
      h("button", { onclick: reload }, "Refresh"),
    ];
  }
  fill(byId("banner"), content && h("p", content));
}

/**
 * @param {string} name
 * @param {string} tab
 */
const tabLink = (name, tab) => link(tab ? at({ name }, tab) : at({ name }));

/**
 * @param {Record<string, string>} labels
 * @param {string} selected
 * @param {(key: string) => string} href
 */
const links = (labels, selected, href) =>
  Object.entries(labels).map(([key, label]) =>
    h("a", { href: href(key), "aria-current": key === selected && "page" }, label),
  );

/**
 * @param {string[]} names
 * @param {string} selected
 * @param {string} tab
 */
function switcher(names, selected, tab) {
  const options = names.map((name) => h("option", { value: name, selected: name === selected }, plain(name)));
  const select = /** @type {HTMLSelectElement} */ (h("select", { "aria-label": "Dataset" }, options));
  select.addEventListener("change", () => location.assign(tabLink(select.value, tab)));
  return select;
}

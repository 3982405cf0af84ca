// The controls of the filter that lists, batches, histograms, groups and exports share.

/** @import {Dataset} from "../../types.js" */
/** @import {Visit} from "../lib/visit.js" */
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { FILTERS, conditionsOf, filterOf } from "../lib/filter.js";
import { scalarColumns } from "../lib/measures.js";
import { literal } from "../lib/text.js";
import { field, menu, optionsWith } from "./forms.js";
import { openMoreFilters } from "./morefilters.js";
import { getReport, listableCodes } from "./report.js";

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 */
export function filterBar(visit, dataset) {
  const filter = filterOf(visit);
  const names = [...dataset.measures, ...scalarColumns(dataset)];
  const text = dataset.columns.find(({ kind }) => kind === "text");
  const where = field("Where", "where", "", {
    list: "where-names",
    placeholder: text ? `${text.name}=…` : dataset.mask ? "trained<10" : "repeated>0.5",
    pattern: ".+[=<>].*",
    title: "A measure or a column, one of = != < <= > >=, and a value",
    size: 14,
  });
  const fields = optionsWith(
    visit,
    (values) => ({ ...values, where: [...visit.query.getAll("where"), values.where.trim()].filter(Boolean) }),
    field("Length", "length", visit.text("length"), { placeholder: "10..200", size: 8 }),
    where,
    h(
      "datalist",
      { id: "where-names" },
      names.map((name) => h("option", { value: name })),
    ),
    findingMenu(visit, dataset),
  );
  const more = () => openMoreFilters(visit, dataset);
  const chips = conditionsOf(filter).map(({ phrase, removal }) =>
    h("a.condition", { href: visit.link({ ...removal, offset: null }), title: "Remove this filter" }, literal(phrase)),
  );
  const none = Object.fromEntries([...Object.keys(FILTERS), "offset"].map((name) => [name, null]));
  return h(
    "div.filters.stack",
    { role: "search", "aria-label": "Filter" },
    h("div.row", fields, h("button", { onclick: more }, "More filters")),
    chips.length > 0 && h("div.row", chips, h("a", { href: visit.link(none) }, "Clear")),
  );
}

/**
 * The view does not wait for the checks: the menu gains their findings when they come.
 * @param {Visit} visit
 * @param {Dataset} dataset
 */
function findingMenu(visit, dataset) {
  const selected = visit.text("finding");
  const box = menu("Finding", "finding", selected, [["", "any or none"], ...(selected ? [selected] : [])]);
  /** @param {string[]} codes */
  function offer(codes) {
    box.querySelector("select")?.append(...codes.filter((code) => code !== selected).map((code) => h("option", code)));
    box.hidden = !selected && !codes.length;
  }
  const known = catalog.report(dataset);
  offer(known ? listableCodes(dataset, known) : []);
  if (!known && catalog.isCheapToScan(dataset)) {
    // The filter works without the menu, and the Findings tab says why the checks failed.
    getReport(dataset, (address) => visit.get(address)).then(
      (report) => offer(listableCodes(dataset, report)),
      () => {},
    );
  }
  return box;
}

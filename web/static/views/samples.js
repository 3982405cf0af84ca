// A list of samples, filtered and sorted.

/** @import {Dataset, Sample} from "../../types.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {DatasetView, Get, Visit} from "../lib/visit.js" */
import { at, link, markOf, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { filterOf, isFiltering } from "../lib/filter.js";
import { count, decimal, percent, plural } from "../lib/format.js";
import { numericNames } from "../lib/measures.js";
import { getBeginnings } from "../lib/samples.js";
import { plain } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { choice, pager } from "../parts/controls.js";
import { samplesButton } from "../parts/download.js";
import { filterBar } from "../parts/filterbar.js";
import { findingNotice } from "../parts/finding.js";
import { menu, options } from "../parts/forms.js";
import { card, heading, meter, table } from "../parts/layout.js";
import { PREVIEW_TOKENS, getPreviewAt, preview } from "../parts/preview.js";
import { empty } from "../parts/status.js";

const PAGE_SIZE = 25;
const COMMON_ORDERS = { index: "In order", length: "Shortest", "-length": "Longest" };

/** @type {DatasetView} */
export default function samples(visit, dataset) {
  const [filter, sort, offset] = [filterOf(visit), visit.text("sort"), visit.integer("offset")];
  const sortName = sort.replace(/^-/, "");
  const shownValue = sortName !== "length" && numericNames(dataset).includes(sortName) && sortName;
  const include = shownValue ? [dataset.measures.includes(shownValue) ? "measures" : "columns"] : [];
  const address = withParams(at(dataset, "samples"), { ...filter, sort, offset: offset || null, limit: PAGE_SIZE });

  const list = visit.panel(async (get) => {
    const { total, samples } = await getBeginnings(get, dataset, address, {
      size: PREVIEW_TOKENS,
      include: [...include, "turns"],
    });
    if (!total)
      return isFiltering(filter)
        ? empty("No sample matches", "Widen or clear the filter.")
        : empty("No samples", "The files hold no tokens.");
    /** @type {(sample: Sample, row: number) => Promise<Content[]>} */
    const cells = async (sample, row) => {
      const { index, position = null, end = null, length } = sample;
      // The sample's view steps through this list, unless that is the whole dataset in order.
      const place = (isFiltering(filter) || (sort && sort !== "index")) && { ...filter, sort, rank: offset + row };
      const href = link(at(dataset, "samples", index), { ...place, mark: markOf(position, end) });
      return [
        count(index),
        await previewOf(get, dataset, sample, href),
        ...(shownValue ? [decimal(valueOf(sample, shownValue))] : []),
        [count(length), meter(length / dataset.lengths.max)],
      ];
    };
    const valueColumn = shownValue ? [`${plain(shownValue)}.number`] : [];
    return [
      table(
        ["Index.number.dim", "Sample.wide.clip", ...valueColumn, "Length.number"],
        await Promise.all(samples.map(cells)),
      ),
      isFiltering(filter) &&
        h("p.note", `${plural(total, "sample")}, ${percent(total, dataset.n_samples)} of the dataset`),
      pager(visit, total, PAGE_SIZE),
    ];
  });
  const shown = withParams(address, {
    max_len: PREVIEW_TOKENS,
    include: dataset.tokenizer ? ["text", ...include] : include,
  });
  return [
    heading(
      "Samples",
      plural(dataset.n_samples, dataset.unit ?? "sample"),
      samplesButton(dataset, "Export", filter),
      apiLinks(shown),
    ),
    findingNotice(visit, dataset),
    card("", null, filterBar(visit, dataset)),
    card("", null, orderControls(visit, dataset, sort || "index"), list),
  ];
}

/**
 * Shows the place of a finding, or else a conversation's first question, since system prompts are all alike.
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {Sample} sample
 * @param {string} href
 */
function previewOf(get, dataset, sample, href) {
  const { index, position, end, turns } = sample;
  if (position != null) return getPreviewAt(get, dataset, { index, start: position, end: end ?? position + 1 }, href);
  const start = turns?.find(({ role }) => role === "user")?.start;
  return start ? getPreviewAt(get, dataset, { index, start }, href) : preview(dataset, sample, href);
}

/**
 * @param {Sample} sample
 * @param {string} name
 */
const valueOf = ({ measures, columns }, name) =>
  /** @type {number | null} */ (measures?.[name] ?? columns?.[name] ?? columns?.[name.replace(/^columns\./, "")]);

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {string} sort
 */
function orderControls(visit, dataset, sort) {
  /** @type {[string, string][]} */
  const orders = numericNames(dataset).flatMap((name) => [
    [`-${name}`, `${plain(name)}, highest first`],
    [name, `${plain(name)}, lowest first`],
  ]);
  return h(
    "div.card-top",
    choice(visit, "sort", COMMON_ORDERS, { offset: null }, sort),
    options(visit, menu("Sort by", "sort", sort, [["", "file order"], ...orders])),
  );
}

// A list of samples, filtered and sorted.

/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { getBeginnings } from "../lib/samples.js";
import { choice, pager } from "../parts/controls.js";
import { field, menu, options } from "../parts/forms.js";
import { samplesButton } from "../parts/download.js";
import { card, heading, meter, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { PREVIEW_TOKENS, preview } from "../parts/preview.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 25;

/** @type {DatasetView} */
export default function samples(visit, dataset) {
  const filter = { length: visit.text("length"), finding: visit.text("finding") };
  const filtered = Boolean(filter.length || filter.finding);
  const page = { sort: visit.text("sort"), offset: visit.text("offset"), limit: PAGE_SIZE };
  const address = withParams(at(dataset, "samples"), {
    ...filter,
    ...page,
    max_len: PREVIEW_TOKENS,
  });

  const known = catalog.report(dataset)?.findings.filter((finding) => finding.examples.length) ?? [];
  const codes = [...new Set([filter.finding, ...known.map((finding) => finding.code)])].filter(Boolean);
  const filters = options(
    visit,
    field("Length", "length", filter.length, { placeholder: "10..200", size: 10 }),
    codes.length > 0 && menu("Finding", "finding", filter.finding, [["", "any or none"], ...codes.map(pair)]),
    filtered && h("a", { href: link(at(dataset, "samples")) }, "Clear"),
  );
  const order = choice(
    visit,
    "sort",
    { index: "In order", length: "Shortest", "-length": "Longest" },
    { offset: null },
  );

  const list = visit.panel(async (get) => {
    const { total, samples } = await getBeginnings(get, dataset, address, { size: PREVIEW_TOKENS });
    if (!total)
      return filtered
        ? empty("No sample matches", "Widen or clear the filter.")
        : empty("No samples", "The files hold no tokens.");
    const rows = samples.map((s) => [
      count(s.index),
      preview(dataset, s),
      [count(s.length), meter(s.length / dataset.lengths.max)],
    ]);
    return [
      filtered && h("p.note", `${plural(total, "sample")}, ${percent(total, dataset.n_samples)} of the dataset`),
      table(["Index.number.dim", "Sample.wide.clip", "Length.number"], rows),
      pager(visit, total, PAGE_SIZE),
    ];
  });
  return [
    heading(
      "Samples",
      plural(dataset.n_samples, dataset.unit ?? "sample"),
      samplesButton(dataset, "Export", filter),
      apiLinks(address),
    ),
    card("", null, h("div.card-top", filters, order), list),
  ];
}

/** @type {(code: string) => [string, string]} */
const pair = (code) => [code, code];

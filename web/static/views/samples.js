// A list of samples, filtered and sorted.

/** @import {Sample} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, drawable, link, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { choice, field, menu, options, pager } from "../parts/controls.js";
import { samplesButton } from "../parts/download.js";
import { card, heading, meter, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { PREVIEW_TOKENS, preview } from "../parts/tokens.js";
import { twin } from "../parts/twin.js";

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
    include: drawable(dataset),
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
    /** @type {{total: number, samples: Sample[]}} */
    const { total, samples } = await get(address);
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
      twin(address),
    ),
    card("", null, h("div.card-top", filters, order), list),
  ];
}

/** @type {(code: string) => [string, string]} */
const pair = (code) => [code, code];

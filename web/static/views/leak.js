// All the samples that hold one leaked item.

/** @import {Leak} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { pager } from "../parts/controls.js";
import { card, heading, table } from "../parts/layout.js";
import { getPreviewsAt } from "../parts/preview.js";

const PAGE_SIZE = 25;

/** @type {DatasetView} */
export default async function leak(visit, dataset, get) {
  const [other, item] = [visit.text("other"), visit.segments[3]];
  const rule = { ngram: visit.text("ngram"), threshold: visit.text("threshold") };
  const address = withParams(at(dataset, "leaks", other, item), {
    ...rule,
    offset: visit.text("offset"),
    limit: PAGE_SIZE,
  });
  /** @type {{total: number, samples: Leak["samples"]}} */
  const { total, samples } = await get(address);
  const previews = await getPreviewsAt(get, dataset, samples);
  const rows = samples.map(({ index, start }, i) => [count(index), count(start), previews[i]]);
  const back = h("a", { href: link(at(dataset, "leaks"), { other, ...rule }) }, "All leaks of ", literal(other));
  return [
    heading([`Item ${item}`, h("small", ` in ${plural(total, "sample")}`)], back, apiLinks(address)),
    card(
      "",
      null,
      table(["Index.number.dim", "At.number.dim.minor", "Sample.wide.clip"], rows),
      pager(visit, total, PAGE_SIZE),
    ),
  ];
}

// Groups of identical samples.

/** @import {Duplicates} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { pager } from "../parts/controls.js";
import { listButton, samplesButton } from "../parts/download.js";
import { card, figures, heading, table } from "../parts/layout.js";
import { notice } from "../parts/status.js";
import { getPreviews } from "../parts/preview.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 25;
const LINKS_PER_GROUP = 4;

/** @type {DatasetView} */
export default function duplicates(visit, dataset) {
  const address = withParams(at(dataset, "duplicates"), { offset: visit.text("offset"), limit: PAGE_SIZE });
  const body = visit.panel(async (get) => {
    /** @type {Duplicates} */
    const { total, n_duplicates, n_groups, groups } = await get(address);
    if (!n_duplicates) return notice("good", "No duplicates", "Every sample differs from every other.");
    const previews = await getPreviews(
      dataset,
      groups.map((group) => group.indices[0]),
      get,
    );
    const rows = groups.map((group, i) => {
      const links = group.indices
        .slice(0, LINKS_PER_GROUP)
        .map((index) => h("a.chip", { href: sampleLink(dataset, index) }, count(index)));
      return [
        h("b", `${count(group.count)}×`),
        previews[i],
        count(group.length),
        h("div.row", links, group.count > links.length && "…"),
      ];
    });
    return [
      figures(
        ["Repeats", count(n_duplicates), `${percent(n_duplicates, dataset.n_samples)} of the samples`],
        ["Groups", count(n_groups), "samples that occur more than once"],
        ["Distinct samples", count(dataset.n_samples - n_duplicates), `of ${count(dataset.n_samples)}`],
      ),
      card(
        "Largest groups first",
        [
          listButton(address, "groups"),
          dataset.unit === "document" && samplesButton(dataset, "Export without repeats", { dedup: true }),
        ],
        table(["Copies.number", "Sample.wide.clip", "Length.number.minor", "Indices.minor"], rows),
        pager(visit, total, PAGE_SIZE),
      ),
    ];
  });
  return [heading("Duplicates", "Samples with exactly the same ids.", apiLinks(address)), body];
}

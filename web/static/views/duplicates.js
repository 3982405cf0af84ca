// Groups of identical or nearly identical samples.

/** @import {Dataset, Duplicates} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, decimal, percent } from "../lib/format.js";
import { apiLinks } from "../parts/apilinks.js";
import { choice, pager } from "../parts/controls.js";
import { listButton, samplesButton } from "../parts/download.js";
import { card, figures, heading, table } from "../parts/layout.js";
import { getPreviewsAt } from "../parts/preview.js";
import { notice } from "../parts/status.js";

const PAGE_SIZE = 25;
const LINKS_PER_GROUP = 4;
const SIMILARITIES = { "": "Identical", 0.9: "90% alike", 0.8: "80%", 0.7: "70%", 0.5: "50%" };

/** @type {DatasetView} */
export default function duplicates(visit, dataset) {
  const similarity = visit.text("similarity");
  const address = withParams(at(dataset, "duplicates"), { similarity, offset: visit.text("offset"), limit: PAGE_SIZE });
  const unit = dataset.packed ? "example" : "sample";
  const body = visit.panel(async (get) => {
    /** @type {Duplicates} */
    const { total, n_duplicates, n_groups, groups } = await get(address);
    if (!n_duplicates) return allDiffer(dataset, unit, similarity);
    const places = groups.map(({ indices, spans }) => ({ index: indices[0], start: spans?.[0].start }));
    const groupLinks = places.map(({ index, start }) =>
      link(at(dataset, "duplicates", index), { similarity, position: start }),
    );
    const previews = await getPreviewsAt(get, dataset, places, groupLinks);
    const rows = groups.map(({ count: copies, length, indices, spans, similarity: weakest }, i) => {
      const chips = indices
        .slice(0, LINKS_PER_GROUP)
        .map((index, k) =>
          h("a.chip", { href: sampleLink(dataset, index, spans?.[k].start, spans?.[k].end) }, count(index)),
        );
      return [
        h("a", { href: groupLinks[i], title: "Compare and list them all" }, h("b", `${count(copies)}×`)),
        previews[i],
        similarity ? decimal(weakest, 2) : count(length),
        h("div.row", chips, copies > chips.length && h("a", { href: groupLinks[i] }, "all →")),
      ];
    });
    const without = { dedup: true, similarity };
    return [
      figures(
        [
          "Repeats",
          count(n_duplicates),
          dataset.packed ? "examples" : `${percent(n_duplicates, dataset.n_samples)} of the samples`,
        ],
        ["Groups", count(n_groups), similarity ? `of ${unit}s that are alike` : `${unit}s that occur more than once`],
        !dataset.packed && [
          "Distinct samples",
          count(dataset.n_samples - n_duplicates),
          `of ${count(dataset.n_samples)}`,
        ],
      ),
      card(
        "Largest groups first",
        [
          listButton(address, "groups"),
          dataset.unit === "document" && samplesButton(dataset, "Export without repeats", without),
        ],
        table(
          [
            "Copies.number",
            "Sample.wide.clip",
            `${similarity ? "Similarity" : "Length"}.number.minor`,
            "Indices.minor",
          ],
          rows,
        ),
        pager(visit, total, PAGE_SIZE),
      ),
    ];
  });
  const modes = dataset.unit === "document" && choice(visit, "similarity", SIMILARITIES, { offset: null }, similarity);
  const subtitle = similarity
    ? "Samples that share most of their 5-token spans."
    : "Samples with exactly the same ids.";
  return [heading("Duplicates", subtitle, modes, apiLinks(address)), body];
}

/**
 * @param {Dataset} dataset
 * @param {string} unit
 * @param {string} similarity
 */
function allDiffer(dataset, unit, similarity) {
  if (dataset.unit === "window") {
    return notice(
      "neutral",
      "No identical windows",
      "These samples are cuts of a stream, so a repeated document does not show here.",
    );
  }
  if (similarity) return notice("good", "No near-duplicates", `None was found at a similarity of ${similarity}.`);
  return notice("good", "No duplicates", `Every ${unit} differs from every other.`);
}

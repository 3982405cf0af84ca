// Two datasets side by side: the samples that they share, and the tokens whose share differs.

/** @import {Comparison, Dataset, Shift} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, decimal, percent } from "../lib/format.js";
import { literal, plain } from "../lib/text.js";
import { pager } from "../parts/controls.js";
import { menu, options } from "../parts/forms.js";
import { card, figures, heading, table } from "../parts/layout.js";
import { empty, notice } from "../parts/status.js";
import { getPreviewsAt } from "../parts/preview.js";
import { tokenLink } from "../parts/tokens.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 20;

/** @type {DatasetView} */
export default function compare(visit, dataset) {
  const candidates = catalog.datasets.filter((d) => d.name !== dataset.name && d.state !== "failed");
  const other = { name: visit.oneOf("other", ["", ...catalog.datasets.map(({ name }) => name)]) };
  const address = withParams(at(dataset, "compare", other.name), { offset: visit.text("offset"), limit: PAGE_SIZE });
  const differs = (/** @type {Dataset} */ d) => d.n_vocab && dataset.n_vocab && d.n_vocab !== dataset.n_vocab;
  /** @type {[string, string][]} */
  const choices = candidates.map((d) => [d.name, plain(d.name) + (differs(d) ? " (another vocabulary)" : "")]);
  const picker =
    candidates.length > 0 && options(visit, menu("With", "other", other.name, [["", "Choose a dataset"], ...choices]));

  const body = visit.panel(async (get) => {
    if (!other.name) {
      const hint = picker
        ? "See which samples another version or split also has, and how its tokens differ."
        : "Start laltweb with more than one.";
      return card("", null, empty(picker ? "Choose a dataset to compare with" : "There is no other dataset", hint));
    }
    /** @type {Comparison} */
    const { total, n_shared, note, examples, js_divergence, shifted_tokens } = await get(address);
    const previews = await getPreviewsAt(get, dataset, examples);
    const leaks = h("a", { href: link(at(dataset, "leaks"), { other: other.name }) }, "Look for shared passages →");
    const lists =
      Boolean(n_shared) && h("a", { href: link(at(dataset, "samples"), { not_in: other.name }) }, "List the others →");
    const none =
      n_shared === null
        ? empty("Shared samples cannot be counted", leaks)
        : empty(note ? "None in what could be compared" : "No sample is shared", leaks);
    const rows = examples.map(({ index, other_index }, i) => [
      count(index),
      previews[i],
      h("a.chip", { href: sampleLink(other, other_index) }, count(other_index)),
    ]);
    return [
      note && notice("neutral", "This comparison is not complete", literal(note)),
      figures(
        ["Shared samples", count(n_shared), ["also in ", literal(other.name)]],
        [
          "Overlap",
          n_shared === null ? count(null) : percent(n_shared, dataset.n_samples),
          `of these ${count(dataset.n_samples)} samples`,
        ],
        ["Token shift", decimal(js_divergence, 3), "Jensen-Shannon divergence; 0 is alike"],
      ),
      h(
        "div.columns",
        card(
          "Shared samples",
          lists,
          n_shared ? table(["Here.number.dim", "Sample.wide.clip", "There.number"], rows) : none,
          pager(visit, total ?? 0, PAGE_SIZE),
        ),
        card(
          "Tokens whose share differs most",
          null,
          shifted_tokens.length ? shifts(dataset, shifted_tokens) : empty("No token's share differs"),
        ),
      ),
    ];
  });
  return [
    heading("Compare", "Overlap and token shift between two datasets.", picker, other.name && apiLinks(address)),
    body,
  ];
}

/**
 * @param {Dataset} dataset
 * @param {Shift[]} tokens
 */
function shifts(dataset, tokens) {
  const largest = Math.max(...tokens.map(({ shift }) => Math.abs(shift))) || 1;
  const rows = tokens.map((token) => [
    tokenLink(dataset, token),
    count(token.count),
    count(token.other_count),
    h(token.shift < 0 ? "span.shift.down" : "span.shift", { style: { "--share": Math.abs(token.shift) / largest } }),
    `${token.shift < 0 ? "−" : "+"}${decimal(100 * Math.abs(token.shift), 2)} pt`,
  ]);
  return table(["Token", "Here.number", "There.number", ".wide.minor", "Shift.number"], rows);
}

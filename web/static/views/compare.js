// Two datasets side by side: the samples that they share, and the tokens whose share differs.

/** @import {Comparison, Dataset, Shift} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, sampleLink } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, decimal, percent } from "../lib/format.js";
import { literal, plain } from "../lib/text.js";
import { menu, options } from "../parts/forms.js";
import { card, figures, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { getPreviews } from "../parts/preview.js";
import { tokenLink } from "../parts/tokens.js";
import { apiLinks } from "../parts/apilinks.js";

/** @type {DatasetView} */
export default function compare(visit, dataset) {
  const other = { name: visit.text("other") };
  const address = at(dataset, "compare", other.name);
  const candidates = catalog.datasets.filter((d) => d.name !== dataset.name && d.state !== "failed");
  const differs = (/** @type {Dataset} */ d) => d.n_vocab && dataset.n_vocab && d.n_vocab !== dataset.n_vocab;
  /** @type {[string, string][]} */
  const choices = candidates.map((d) => [d.name, plain(d.name) + (differs(d) ? " (another vocabulary)" : "")]);
  const picker =
    candidates.length > 0 && options(visit, menu("With", "other", other.name, [["", "Choose a dataset"], ...choices]));

  const body = visit.panel(async (get) => {
    if (!other.name) {
      const hint = picker
        ? "Open the validation set and choose the training set, to see what has leaked."
        : "Start laltweb with more than one.";
      return card("", null, empty(picker ? "Choose a dataset to compare with" : "There is no other dataset", hint));
    }
    /** @type {Comparison} */
    const { n_shared, examples, js_divergence, shifted_tokens } = await get(address);
    const previews = await getPreviews(
      dataset,
      examples.map((example) => example.index),
      get,
    );
    const rows = examples.map(({ index, other_index }, i) => [
      count(index),
      previews[i],
      h("a.chip", { href: sampleLink(other, other_index) }, count(other_index)),
    ]);
    return [
      figures(
        ["Shared samples", count(n_shared), ["also in ", literal(other.name)]],
        ["Overlap", percent(n_shared, dataset.n_samples), `of these ${count(dataset.n_samples)} samples`],
        ["Token shift", decimal(js_divergence, 3), "Jensen-Shannon divergence; 0 is alike"],
      ),
      h(
        "div.columns",
        card(
          "Examples of shared samples",
          null,
          rows.length
            ? table(["Here.number.dim", "Sample.wide.clip", "There.number"], rows)
            : empty("No sample is shared"),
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

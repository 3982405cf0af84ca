// What is wrong with a dataset, with a link to each example.

/** @import {Dataset, Finding} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, sampleLink } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { samplesButton } from "../parts/download.js";
import { badge, card, facts, heading } from "../parts/layout.js";
import { getReport, reportBadges } from "../parts/report.js";
import { notice } from "../parts/status.js";
import { apiLinks } from "../parts/apilinks.js";

/** @type {DatasetView} */
export default function findings(visit, dataset) {
  const body = visit.panel(async (get) => {
    const report = await getReport(dataset, get);
    const { findings, skipped } = report;
    const removable = findings.some((finding) => finding.examples.length);
    return [
      findings.length
        ? card(
            reportBadges(report),
            removable && samplesButton(dataset, "Export without…", {}),
            h(
              "ul.findings",
              findings.map((f) => entry(dataset, f)),
            ),
          )
        : notice("good", "No findings", `The checks that ran found no fault in ${plural(dataset.n_tokens, "token")}.`),
      skipped.length > 0 &&
        card(
          "Checks that could not run",
          null,
          facts(skipped.map(({ code, reason }) => [h("code", code), literal(reason)])),
        ),
    ];
  });
  return [heading("Findings", "Each check reads every token.", apiLinks(at(dataset, "findings"))), body];
}

/**
 * @param {Dataset} dataset
 * @param {Finding} finding
 */
function entry(dataset, { code, severity, message, examples }) {
  // An example of damage is the first sample that cannot be read.
  const readable = examples.filter(({ index }) => index < dataset.n_samples);
  const links = readable.map(({ index, position }) =>
    h(
      "a.chip",
      { href: sampleLink(dataset, index, position) },
      count(index),
      position !== null && h("small", ` at ${count(position)}`),
    ),
  );
  const all = h("a", { href: link(at(dataset, "samples"), { finding: code }) }, "List all →");
  return h(
    "li",
    h("div", badge(severity)),
    h(
      "div.stack",
      h("h3", h("code", code)),
      h("p", literal(message)),
      links.length > 0 && h("div.row", h("span.note", "Samples"), links, all),
    ),
  );
}

// What is wrong with a dataset: each finding with the tokens of its first example, and what to do.

/** @import {Dataset, Finding, Place, Report} from "../../types.js" */
/** @import {DatasetView, Get, Visit} from "../lib/visit.js" */
import { at, link, markOf } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { getWindow } from "../lib/samples.js";
import { sentence } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { samplesButton } from "../parts/download.js";
import { actionsOf, adviceOf } from "../parts/finding.js";
import { badge, card, facts, heading } from "../parts/layout.js";
import { gapsOf, getReport, listableCodes, readableExamples, reportBadges, toneOf } from "../parts/report.js";
import { notice } from "../parts/status.js";
import { tokenRun } from "../parts/tokens.js";

const EXCERPT_TOKENS = 36;
const TOKENS_BEFORE = 12;

/** @type {DatasetView} */
export default function findings(visit, dataset) {
  const body = visit.panel(async (get) => {
    const report = await getReport(dataset, get);
    const { findings, skipped, assumed } = report;
    const removable = listableCodes(dataset, report).length > 0;
    const list = h(
      "ul.findings",
      findings.map((finding) => entry(visit, dataset, finding)),
    );
    return [
      findings.length
        ? card(reportBadges(report), removable && samplesButton(dataset, "Export without…", {}), list)
        : verdict(dataset, report),
      skipped.length > 0 && card("Checks that could not run", null, facts(byReason(skipped))),
      assumed.length > 0 &&
        card(
          "What the checks assumed",
          null,
          assumed.map((guess) => h("p", sentence(guess))),
        ),
    ];
  });
  return [heading("Findings", "Each check reads every token.", apiLinks(at(dataset, "findings"))), body];
}

/**
 * @param {Dataset} dataset
 * @param {Report} report One with no findings.
 */
function verdict(dataset, report) {
  const gaps = gapsOf(report).length;
  const ran = `The ${plural(report.n_checks_run, "check")} that ran found no fault in ${plural(dataset.n_tokens, "token")}.`;
  return gaps
    ? notice("neutral", `Partly checked: ${plural(gaps, "check")} could not run`, ran)
    : notice("good", "No findings", ran);
}

/**
 * @param {Report["skipped"]} skipped
 * @returns {Parameters<typeof facts>[0]}
 */
function byReason(skipped) {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))];
  return reasons.map((reason) => [
    skipped.filter((check) => check.reason === reason).map(({ code }) => h("p", h("code", code))),
    sentence(reason),
  ]);
}

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Finding} finding
 */
function entry(visit, dataset, finding) {
  const { code, severity, accepted, message } = finding;
  const examples = readableExamples(dataset, finding);
  const links = examples.map(({ index, position, end }) =>
    h(
      "a.chip",
      { href: link(at(dataset, "samples", index), { finding: code, mark: markOf(position, end) }) },
      count(index),
      position !== null && h("small", ` at ${count(position)}`),
    ),
  );
  const all = h("a", { href: link(at(dataset, "samples"), { finding: code }) }, "List all →");
  return h(
    "li",
    h("div", badge(toneOf(finding), accepted ? "accepted" : severity)),
    h(
      "div.stack",
      h("h3", h("code", code)),
      h("p", sentence(message)),
      examples.length > 0 && visit.panel((get) => excerpt(get, dataset, examples[0])),
      examples.length > 0 && h("div.row.examples", h("span.note", "Samples"), links, all),
      adviceOf(finding),
      h("div.row", actionsOf(dataset, finding)),
    ),
  );
}

/**
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {Place} place
 */
async function excerpt(get, dataset, { index, position, end }) {
  const start = Math.max(0, (position ?? 0) - TOKENS_BEFORE);
  const sample = await getWindow(get, dataset, index, { start, size: EXCERPT_TOKENS, include: ["labels"] });
  const run = tokenRun(dataset, sample, "text", position === null ? undefined : [position, (end ?? position + 1) - 1]);
  if (start > 0) run.prepend(h("span.sign", "… "));
  if (sample.truncated) run.append(h("span.sign", " …"));
  return sample.length > 0 && h("div.excerpt", run);
}

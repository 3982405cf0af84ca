// A dataset's findings, fetched once for each revision, and their summary.

/** @import {Dataset, Finding, Report} from "../../types.js" */
/** @import {Get} from "../lib/visit.js" */
import { at } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { plural } from "../lib/format.js";
import { badge } from "./layout.js";

/**
 * @param {Dataset} dataset
 * @param {Get} get
 * @returns {Promise<Report>}
 */
export async function getReport(dataset, get) {
  const report = catalog.report(dataset) ?? (await get(at(dataset, "findings")));
  catalog.noteScan(dataset, report);
  return report;
}

/**
 * Returns the checks that could not run, less those that only want a model.
 * @param {Report} report
 */
export const gapsOf = ({ skipped }) => skipped.filter(({ optional }) => !optional);

/** @param {Finding} finding */
export const toneOf = ({ accepted, severity }) => (accepted ? "neutral" : severity);

/**
 * Returns the examples that can be opened. One of damage is the first sample that cannot be read.
 * @param {Dataset} dataset
 * @param {Finding} finding
 */
export const readableExamples = (dataset, { examples }) => examples.filter(({ index }) => index < dataset.n_samples);

/**
 * Returns the codes of the findings that name samples.
 * @param {Dataset} dataset
 * @param {Report} report
 */
export const listableCodes = (dataset, { findings }) =>
  findings.filter((finding) => readableExamples(dataset, finding).length > 0).map(({ code }) => code);

/** @param {Report} report */
export function reportBadges(report) {
  const gaps = gapsOf(report).length;
  if (!report.findings.length && !gaps) return badge("good", "no findings");
  const counts = ["error", "warning", "neutral"].map((tone) => {
    const n = report.findings.filter((finding) => toneOf(finding) === tone).length;
    return n > 0 && badge(tone, tone === "neutral" ? `${n} accepted` : plural(n, tone));
  });
  return [counts, gaps > 0 && badge("neutral", `${plural(gaps, "check")} not run`)];
}

// A dataset's findings, fetched once for each revision, and their summary.

/** @import {Dataset, Report} from "../../types.js" */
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

/** @param {Report} report */
export function reportBadges({ findings }) {
  if (!findings.length) return badge("good", "no findings");
  return ["error", "warning"].map((severity) => {
    const n = findings.filter((finding) => finding.severity === severity).length;
    return n > 0 && badge(severity, plural(n, severity));
  });
}

// One finding: what is wrong, what to do, and the way to do it.

/** @import {Dataset, Finding} from "../../types.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {Visit} from "../lib/visit.js" */
import { at, link } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { sentence } from "../lib/text.js";
import { samplesButton } from "./download.js";
import { getReport, readableExamples, toneOf } from "./report.js";

/** @type {Record<string, [label: string, view: string]>} The views that say more of a finding. */
const FURTHER_VIEWS = {
  duplicate_sample: ["See the groups", "duplicates"],
  leaked_sample: ["See the leaks", "leaks"],
};

/** These findings are about ids, which the vocabulary can list. */
const ID_FINDINGS = ["id_out_of_range", "id_beyond_embedding", "embedding_not_finite"];

/** @param {Finding} finding */
export const adviceOf = ({ advice }) => h("p.advice", h("b", "What to do: "), sentence(advice));

/**
 * Returns the export without a finding's samples, and the links to more about it.
 * @param {Dataset} dataset
 * @param {Finding} finding
 */
export function actionsOf(dataset, finding) {
  const { code, count } = finding;
  const [label, view] = FURTHER_VIEWS[code] ?? [];
  const leavesSome = count < dataset.n_samples || dataset.packed;
  return [
    readableExamples(dataset, finding).length > 0 &&
      leavesSome &&
      samplesButton(dataset, "Export without these", { exclude: [code] }),
    view && h("a.button", { href: link(at(dataset, view)) }, label),
    ID_FINDINGS.includes(code) &&
      h("a.button", { href: link(at(dataset, "tokens"), { finding: code }) }, "List the ids"),
  ];
}

/**
 * Returns a notice of the finding that the view's address names, if it names one.
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Content} [place] What to say of it in the sample that is shown.
 */
export function findingNotice(visit, dataset, place) {
  const code = visit.text("finding");
  if (!code) return null;
  return visit.panel(async (get) => {
    const finding = (await getReport(dataset, get)).findings.find((f) => f.code === code);
    if (!finding) return null;
    return h(
      `div.notice.finding.${toneOf(finding)}`,
      h("div", h("b", h("code", code)), h("p", sentence(finding.message)), place && h("p.place", place), adviceOf(finding)),
      h("div.row", actionsOf(dataset, finding)),
    );
  });
}

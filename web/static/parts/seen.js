// The steps at which each run saw a sample.
/** @import {Dataset} from "../../types.js" */
/** @import {Get, Visit} from "../lib/visit.js" */

import { link, withParams } from "../lib/address.js";
import { SMALL_BYTES, catalog } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { atRun, datasetsOf, stepLink } from "../lib/runs.js";
import { literal } from "../lib/text.js";
import { card } from "./layout.js";

const STEPS_AT_ONCE = 60;

/**
 * Returns null if no run draws on the dataset.
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {number} index
 */
export function seenCard(visit, dataset, index) {
  const runs = catalog.runs.filter((run) => run.sources.some((source) => source.dataset === dataset.name));
  const items = runs.map((run) => {
    const answer = h("div");
    const ask = () =>
      fill(
        answer,
        visit.panel((get) => stepsOf(get, run, dataset, index)),
      );
    // The search goes through every step of the run, which is too much to do for each sample of a large one unasked.
    if (datasetsOf(run).every((source) => source.bytes <= SMALL_BYTES)) ask();
    else answer.append(h("button", { onclick: ask }, "Find the steps"));
    return h("li", h("div", h("a", { href: link(atRun(run)) }, literal(run.name))), answer);
  });
  return runs.length ? card("Seen in training", null, h("ol.rows.seen", items)) : null;
}

/**
 * @param {Get} get
 * @param {{name: string}} run
 * @param {Dataset} dataset
 * @param {number} index
 */
async function stepsOf(get, run, dataset, index) {
  /** @type {{steps: number[]}} */
  const { steps } = await get(withParams(atRun(run, "seen"), { dataset: dataset.name, index }));
  const list = h("p.row");
  /** @param {number} shown */
  function draw(shown) {
    fill(
      list,
      h("span.note", steps.length ? `${plural(steps.length, "step")}:` : "No step held any of it."),
      steps.slice(0, shown).map((step) => h("a", { href: stepLink(run, step) }, count(step))),
      steps.length > shown && h("button", { onclick: () => draw(4 * shown) }, "More"),
    );
  }
  draw(STEPS_AT_ONCE);
  return list;
}

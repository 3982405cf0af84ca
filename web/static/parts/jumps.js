// The fields that jump to a sample, to a position in it, or to a position among all the dataset's tokens.

/** @import {Dataset} from "../../types.js" */
/** @import {Visit} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { form, numberField } from "./forms.js";

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {number} index
 * @param {HTMLElement} outcome Where to say that a token cannot be found.
 */
export function jumps(visit, dataset, index, outcome) {
  /** @type {(index: number | string, mark?: number | string) => void} */
  const go = (index, mark) => location.assign(link(at(dataset, "samples", index), { mark, show: visit.text("show") }));
  /** @param {Record<string, string>} values */
  function jump({ index: typed, position, token }) {
    if (!token) return (typed || position) && go(typed || index, position);
    const search = visit.panel(async (get) => {
      const found = await get(withParams(at(dataset, "locate"), { token }));
      go(found.index, found.position);
      return null;
    });
    return fill(outcome, search);
  }
  const fields = form(
    jump,
    numberField("Go to sample", "index", "", { placeholder: index, "data-keys": "g" }),
    numberField("position", "position", "", { placeholder: 0, pattern: "\\s*\\d+([,_ ]\\d{3})*\\s*" }),
    numberField("or dataset token", "token", "", { placeholder: 0, title: "A position among all the tokens" }),
    h("button.apply", "Go"),
  );
  // The fields give up the focus once used, so that the keys step again.
  return h("div.jumps", { "data-once": true }, fields);
}

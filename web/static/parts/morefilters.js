// The dialog for the filters that the bar has no room for.

/** @import {Dataset} from "../../types.js" */
/** @import {Visit} from "../lib/visit.js" */
import { at } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { plain } from "../lib/text.js";
import { openDialog } from "./dialog.js";
import { checkbox, field, menu, valuesOf } from "./forms.js";
import { listableCodes } from "./report.js";

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 */
export function openMoreFilters(visit, dataset) {
  const report = catalog.report(dataset);
  const excluded = visit.query
    .getAll("exclude")
    .flatMap((codes) => codes.split(","))
    .filter(Boolean);
  const codes = [...new Set([...excluded, ...(report ? listableCodes(dataset, report) : [])])];

  /** @type {(label: string, name: string, others: {name: string}[]) => HTMLElement | false} */
  const otherMenu = (label, name, others) => {
    const names = [...new Set([visit.text(name), ...others.map((other) => other.name)])].filter(Boolean);
    return (
      names.length > 0 &&
      menu(label, name, visit.text(name), [
        ["", "–"],
        ...names.map((n) => /** @type {[string, string]} */ ([n, plain(n)])),
      ])
    );
  };
  const datasets = catalog.datasets.filter(({ name, state }) => name !== dataset.name && state !== "failed");
  const pattern = { placeholder: "A regular expression, or [[:email:]]" };

  const body = visit.panel(async (get) => {
    const { others } = await get(at(dataset, "leaks"));
    const form = h(
      "form.sheet",
      { onsubmit },
      dataset.tokenizer && [
        field("Text matches", "match", visit.text("match"), pattern),
        field("Text does not match", "not_match", visit.text("not_match"), pattern),
      ],
      otherMenu("Also in", "in", datasets),
      otherMenu("Not in", "not_in", datasets),
      otherMenu("Leaks", "leaking", others),
      otherMenu("Does not leak", "not_leaking", others),
      dataset.unit === "document" && [
        field("No near-duplicates at", "similarity", visit.text("similarity"), {
          placeholder: "A similarity, such as 0.8",
          inputmode: "decimal",
        }),
        checkbox("Keep only the first of identical samples", "dedup", visit.boolean("dedup")),
      ],
      codes.map((code) =>
        checkbox(["Leave out the samples with ", h("code", code)], `exclude ${code}`, excluded.includes(code)),
      ),
      h("button.primary", "Apply"),
    );
    /** @param {Event} event */
    function onsubmit(event) {
      event.preventDefault();
      const values = valuesOf(form);
      const exclude = codes.filter((code) => values[`exclude ${code}`]);
      for (const code of codes) delete values[`exclude ${code}`];
      dialog.close();
      location.assign(
        visit.link({ ...values, exclude, dedup: Boolean(values.dedup || values.similarity), offset: null }),
      );
    }
    return form;
  });
  const dialog = openDialog("More filters", body);
}

// Asks how to export a dataset's samples, and starts the download.

/** @import {Params} from "../lib/address.js" */
/** @import {Dataset} from "../../types.js" */
import { at, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { getChoices } from "../lib/spec.js";
import { saveFile } from "./download.js";
import { checkbox, menu, valuesOf } from "./forms.js";
import { failure, loading } from "./status.js";

/**
 * @param {Dataset} dataset
 * @param {Params} filter
 * @param {AbortSignal} signal
 * @param {() => void} onSaved
 */
export async function exportForm(dataset, filter, signal, onSaved) {
  const faults = catalog.report(dataset)?.findings.filter((f) => f.examples.length && f.code !== filter.finding) ?? [];
  const outcome = h("div.outcome");
  const form = h(
    "form.stack",
    menu("Format", "format", "jsonl", await getChoices("export", "format")),
    dataset.tokenizer && checkbox("Add the text to JSON lines", "text", true),
    dataset.unit === "document" && checkbox("Keep only the first of identical samples", "dedup", filter.dedup === true),
    faults.map(({ code }) => checkbox(["Leave out the samples with ", h("code", code)], code, false)),
    h("button.primary", "Download"),
    outcome,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { format, text, dedup, ...ticked } = valuesOf(form);
    const include = format === "jsonl" && text && "text";
    const exclude = faults.map(({ code }) => code).filter((code) => ticked[code]);
    const params = { ...filter, format, include, exclude, dedup, revision: dataset.revision };
    const { element, onProgress } = loading();
    fill(outcome, element);
    try {
      await saveFile(withParams(at(dataset, "export"), params), { signal, onProgress });
      onSaved();
    } catch (error) {
      fill(outcome, failure(error));
    }
  });
  return form;
}

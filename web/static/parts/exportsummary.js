// What an export would write: what each filter removes, what remains, and what the copy would lack.

/** @import {ExportPreview} from "../../types.js" */
import { h } from "../lib/dom.js";
import { count, percent, plural } from "../lib/format.js";
import { literal, sentence } from "../lib/text.js";
import { table } from "./layout.js";
import { notice } from "./status.js";

const MAX_NAMED_FILES = 4;

/** @param {number} n */
const minus = (n) => (n ? `−${count(n)}` : "0");

/** @param {ExportPreview} plan */
export function exportSummary({
  n_samples,
  n_tokens,
  n_input_samples,
  n_input_tokens,
  removed,
  files,
  dtype,
  partial,
  notes,
  refusal,
}) {
  const rows = [
    ["The dataset", count(n_input_samples), count(n_input_tokens)],
    ...removed.map((step) => [h("code", literal(step.filter)), minus(step.n_samples), minus(step.n_tokens)]),
    [
      h("b", `The copy: ${percent(n_samples, n_input_samples)} of the samples`),
      h("b", count(n_samples)),
      h("b", count(n_tokens)),
    ],
  ];
  const names = files.length > MAX_NAMED_FILES ? plural(files.length, "file") : files.join(", ");
  const remarks = notes.map((note) => sentence(note));
  return [
    table([".wide", "Samples.number", "Tokens.number"], rows),
    refusal && notice("error", "This copy is refused", sentence(refusal.detail)),
    partial
      ? notice("warning", "The copy is partial, as the dataset is damaged", ...remarks)
      : remarks.map((remark) => h("p.note", remark)),
    !refusal && h("p.note", literal(names), dtype && `, with ${dtype} ids`, files.length > 1 && ", in one tar"),
  ];
}

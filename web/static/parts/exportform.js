// Asks how to export a dataset's samples, shows what the copy would hold, and starts the download.

/** @import {Params} from "../lib/address.js" */
/** @import {Options} from "../lib/api.js" */
/** @import {Dataset, ExportPreview} from "../../types.js" */
import { at, withParams } from "../lib/address.js";
import { getJSON } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { getChoices } from "../lib/spec.js";
import { saveFile } from "./download.js";
import { exportSummary } from "./exportsummary.js";
import { checkbox, field, menu, numberField, valuesOf } from "./forms.js";
import { getReport, listableCodes } from "./report.js";
import { failure, loading } from "./status.js";

/** @typedef {Record<string, string>} Choices The form's values. */

/** @type {Record<string, string>} */
const FORMAT_LABELS = {
  jsonl: "JSON lines",
  parquet: "Parquet",
  arrow: "Arrow folder, for load_from_disk",
  megatron: "Megatron .bin and .idx",
  headerless: "Flat stream, for nanoGPT",
  llmc: "llm.c",
  datatrove: "datatrove",
  lalt: "LALT",
  lalt16: "LALT16",
};

/**
 * @param {Dataset} dataset
 * @param {Params} filter `exclude`, `dedup` and `similarity` only fill in their fields.
 * @param {AbortSignal} signal Aborts when the form is gone.
 * @param {() => void} [onSaved] Closes the dialog, if the form is in one.
 */
export async function exportForm(dataset, filter, signal, onSaved) {
  const isChecked = catalog.isCheapToScan(dataset) || Boolean(filter.finding || filter.exclude);
  const [formats, report] = await Promise.all([
    getChoices("export", "format"),
    isChecked && getReport(dataset, (address) => getJSON(address, { signal })),
  ]);
  const excluded = String(filter.exclude ?? "")
    .split(",")
    .filter(Boolean);
  const found = report ? listableCodes(dataset, report).filter((code) => code !== String(filter.finding)) : [];
  const codes = [...new Set([...excluded, ...found])];

  // A dialog is about one filter. In the view, the filter changes while the form is being filled in.
  const memory = `laltweb-export ${withParams(location.pathname + at(dataset), onSaved ? filter : { view: true })}`;
  const earlier = JSON.parse(sessionStorage.getItem(memory) ?? "null") ?? {
    // A mended set goes back to its trainer, and faulty samples get read.
    format: !filter.finding && formats.includes(dataset.format) ? dataset.format : "jsonl",
    text: dataset.format === "jsonl" ? "" : "true",
  };
  /** @type {Choices} What the filter leaves out is left out, whatever was chosen before. */
  const chosen = {
    ...earlier,
    dedup: /^(true|1|yes|on)$/i.test(String(filter.dedup)) || earlier.dedup,
    similarity: filter.similarity ?? earlier.similarity,
    ...Object.fromEntries(excluded.map((code) => [code, "true"])),
  };
  const [summary, download] = [h("div.outcome.stack", { role: "status" }), h("button.primary", "Download")];
  const unchecked =
    !isChecked &&
    h("p.note", `To leave out faulty samples, first open Findings, which reads all ${bytes(dataset.bytes)}.`);
  const form = h("form.stack", fields(dataset, formats, codes, chosen), unchecked, summary, download);

  const address = () =>
    withParams(at(dataset, "export"), { ...filter, ...paramsOf(valuesOf(form), codes), revision: dataset.revision });
  const run = runner(summary, signal);
  /** @param {Options} options */
  async function preview(options) {
    /** @type {ExportPreview} */
    const plan = await getJSON(withParams(address(), { dry_run: true }), options);
    return exportSummary(plan);
  }
  function update() {
    const values = valuesOf(form);
    sessionStorage.setItem(memory, JSON.stringify(values));
    form.dataset.format = values.format;
    return run(preview);
  }
  form.addEventListener("change", update);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (download.ariaDisabled) return; // A double click downloads once.
    download.ariaDisabled = "true";
    run(async (options) => {
      await saveFile(address(), options);
      onSaved?.();
      return preview(options);
    }).then(() => (download.ariaDisabled = null));
  });
  update();
  return form;
}

/**
 * @param {Dataset} dataset
 * @param {string[]} formats
 * @param {string[]} codes
 * @param {Choices} chosen
 */
function fields(dataset, formats, codes, chosen) {
  /** @type {(format: string) => [string, string]} */
  const choiceOf = (format) => [
    format,
    (FORMAT_LABELS[format] ?? format) + (format === dataset.format ? " (as the source)" : ""),
  ];
  const box = (/** @type {string} */ name, /** @type {unknown[]} */ ...label) =>
    checkbox(label, name, Boolean(chosen[name]));
  const isDocuments = dataset.unit === "document";
  return [
    menu("Format", "format", chosen.format, formats.filter((format) => format !== "same").map(choiceOf)),
    dataset.tokenizer && h("div.for-jsonl", box("text", "Add the decoded text")),
    (dataset.mask || dataset.columns.length > 0) && box("ids_only", "Ids only: drop labels, masks and other columns"),
    isDocuments && box("dedup", "Keep only the first of identical samples"),
    codes.map((code) => box(code, "Leave out the samples with ", h("code", code))),
    h(
      "div.row",
      isDocuments &&
        field("Near-duplicates at", "similarity", chosen.similarity, {
          placeholder: "keep",
          inputmode: "decimal",
          size: 4,
        }),
      numberField("Shuffle seed", "shuffle", chosen.shuffle, { placeholder: "none", size: 4 }),
      numberField("Tokens a shard", "shard_tokens", chosen.shard_tokens, { placeholder: "all", size: 9 }),
    ),
  ];
}

/**
 * @param {Choices} chosen
 * @param {string[]} codes
 * @returns {Params}
 */
function paramsOf(chosen, codes) {
  const { format, text, ids_only, dedup, similarity, shuffle, shard_tokens } = chosen;
  const include = format === "jsonl" && text && "text";
  const exclude = codes.filter((code) => chosen[code]);
  return { format, include, ids_only, exclude, dedup: Boolean(dedup || similarity), similarity, shuffle, shard_tokens };
}

/**
 * Returns a function that shows some work's progress and result in an element, and cancels the work before it.
 * @param {HTMLElement} outcome
 * @param {AbortSignal} gone
 */
function runner(outcome, gone) {
  let latest = new AbortController();
  return async (/** @type {(options: Options) => Promise<unknown[]>} */ work) => {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([gone, latest.signal]);
    const { element, onProgress } = loading();
    // The last result stays, dimmed, through quick work, so that the button does not move from under the pointer.
    outcome.ariaBusy = "true";
    if (!outcome.hasChildNodes()) fill(outcome, element);
    const result = await work({
      signal,
      onProgress: (state, progress) => (onProgress(state, progress), fill(outcome, element)),
    }).catch(failure);
    if (signal.aborted) return;
    fill(outcome, result);
    outcome.ariaBusy = "false";
  };
}

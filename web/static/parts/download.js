// Saves what a view shows as a file.

/** @import {Params} from "../lib/address.js" */
/** @import {Options} from "../lib/api.js" */
/** @import {Dataset} from "../../types.js" */
import { at, withParams } from "../lib/address.js";
import { Problem, answer, apiURL, getJSON, stringify } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { checkbox, menu } from "./controls.js";
import { openDialog } from "./dialog.js";
import { failure, loading } from "./status.js";

const PAGE_ROWS = 10_000;
const MAX_ROWS = 300_000;

/**
 * Returns a button that saves a file which the server streams.
 * @param {string} label
 * @param {string} address
 */
export const fileButton = (label, address) => h("button", { onclick: () => saveFile(address) }, label);

/**
 * Returns a button that saves every page of a list as JSON lines.
 * @param {string} address
 * @param {string} key The list's field in the answer.
 */
export function listButton(address, key) {
  /** @param {Options} options */
  async function save(options) {
    const lines = [];
    for (let more = true; more;) {
      const page = await getJSON(withParams(address, { offset: lines.length, limit: PAGE_ROWS }), options);
      if (page.total > MAX_ROWS) {
        throw new Problem(
          400,
          `The list has ${count(page.total)} rows, and the page saves up to ${count(MAX_ROWS)}. Narrow it, or page through the API.`,
        );
      }
      for (const row of page[key]) lines.push(`${stringify(row)}\n`);
      more = page.next !== null;
    }
    const href = URL.createObjectURL(new Blob(lines));
    h("a", { href, download: `${key}.jsonl` }).click();
    URL.revokeObjectURL(href);
  }
  return h("button", { title: "Save the whole list as JSON lines", onclick: () => prepare(save) }, "Export list");
}

/**
 * Returns a button that asks how to export a dataset's samples.
 * @param {Dataset} dataset
 * @param {string} label
 * @param {Params} filter Parameters of the export route. `dedup` only ticks its box.
 */
export function samplesButton(dataset, label, filter) {
  function ask() {
    const faults =
      catalog.report(dataset)?.findings.filter((f) => f.examples.length && f.code !== filter.finding) ?? [];
    const form = /** @type {HTMLFormElement} */ (
      h(
        "form.stack",
        h(
          "p.note",
          "Whole samples, in file order",
          filter.length ? `, of length ${filter.length}` : "",
          filter.finding ? `, with ${filter.finding}` : "",
          ".",
        ),
        menu("Format", "format", "jsonl", [
          ["jsonl", "JSON lines"],
          ["lalt", "LALT"],
          ["lalt16", "LALT16"],
        ]),
        dataset.tokenizer && checkbox("Add the text to JSON lines", "text", true),
        checkbox("Add any labels to JSON lines", "labels", false),
        dataset.unit === "document" &&
          checkbox("Keep only the first of identical samples", "dedup", filter.dedup === true),
        faults.map(({ code }) => checkbox(["Leave out the samples with ", h("code", code)], code, false)),
        h("button.primary", "Download"),
      )
    );
    const dialog = openDialog("Export samples", form);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const values = new FormData(form);
      const format = values.get("format");
      const include = format === "jsonl" && ["text", "labels"].filter((field) => values.has(field));
      const exclude = faults.map(({ code }) => code).filter((code) => values.has(code));
      dialog.close();
      saveFile(
        withParams(at(dataset, "export"), {
          ...filter,
          format,
          include,
          exclude,
          dedup: values.has("dedup"),
          revision: dataset.revision,
        }),
      );
    });
  }
  return h("button", { onclick: ask }, label);
}

/**
 * A browser does not say why a download was refused, so this first waits for the answer to begin.
 * @param {string} address
 */
function saveFile(address) {
  prepare(async (options) => {
    await (await answer(address, options)).body?.cancel();
    h("a", { href: apiURL(address), download: true }).click();
  });
}

/**
 * Shows a download's progress or failure. Closing the dialog cancels it.
 * @param {(options: Options) => Promise<void>} work
 */
async function prepare(work) {
  const controller = new AbortController();
  const { element, onProgress } = loading();
  const body = h("div", element);
  const dialog = openDialog("Preparing the download", body);
  dialog.addEventListener("close", () => controller.abort());
  try {
    await work({ signal: controller.signal, onProgress });
    dialog.close();
  } catch (error) {
    fill(body, failure(error));
  }
}

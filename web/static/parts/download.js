// Saves what a view shows as a file.

/** @import {Params} from "../lib/address.js" */
/** @import {Options} from "../lib/api.js" */
/** @import {Dataset} from "../../types.js" */
import { answer, getAll, getJSON, linkFor, stringify } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { imported } from "../lib/modules.js";
import { openDialog } from "./dialog.js";
import { failure, loading } from "./status.js";

const MAX_ROWS = 300_000;

/**
 * Returns a button that saves a file which the server streams.
 * @param {string} label
 * @param {string} address
 */
export const fileButton = (label, address) =>
  h("button", { onclick: () => prepare((options) => saveFile(address, options)) }, label);

/**
 * Returns a button that saves every page of a list as JSON lines.
 * @param {string} address
 * @param {string} key The list's field in the answer.
 */
export function listButton(address, key) {
  /** @param {Options} options */
  async function save(options) {
    const rows = await getAll((page) => getJSON(page, options), address, key, MAX_ROWS);
    const lines = rows.map((row) => `${stringify(row)}\n`);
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
 * @param {Params} filter
 */
export function samplesButton(dataset, label, filter) {
  async function onclick() {
    const body = h("div", loading().element);
    const dialog = openDialog("Export samples", body);
    const closing = new AbortController();
    dialog.addEventListener("close", () => closing.abort());
    try {
      const { exportForm } = await imported(import("./exportform.js"));
      fill(body, await exportForm(dataset, filter, closing.signal, () => dialog.close()));
    } catch (error) {
      fill(body, failure(error));
    }
  }
  return h("button", { onclick }, label);
}

/**
 * Has the browser stream an answer to disk. A browser does not say why a download
 * was refused, so this first waits for the answer to begin, and throws if it does not.
 * @param {string} address
 * @param {Options} options
 */
export async function saveFile(address, options) {
  await (await answer(address, options)).body?.cancel();
  h("a", { href: await linkFor(address), download: true }).click();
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

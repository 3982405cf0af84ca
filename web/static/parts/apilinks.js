// A view's request to the API: a link to its JSON, and the same request for curl and Python.

import { withParams } from "../lib/address.js";
import { apiURL, getAccess, linkFor } from "../lib/api.js";
import { storedKey } from "../lib/apikey.js";
import { h } from "../lib/dom.js";
import { imported } from "../lib/modules.js";
import { openDialog } from "./dialog.js";
import { failure } from "./status.js";

/**
 * @param {string} address
 * @param {{arrays?: boolean}} [options] With `arrays`, the Python loads the answer's npz form.
 */
export function apiLinks(address, { arrays = false } = {}) {
  const url = apiURL(address);
  /** @param {MouseEvent} event */
  async function openWithTicket(event) {
    if (!storedKey() || event.button > 1) return;
    event.preventDefault();
    open(await linkFor(address).catch(() => url), "_blank", "noopener");
  }
  const json = { href: url, target: "_blank", title: "Open as JSON", "data-focus": "JSON" };
  const pythonURL = arrays ? apiURL(withParams(address, { format: "npz", include: null })) : url;
  return h(
    "div.choice.apilinks",
    { role: "group", "aria-label": "This view in the API" },
    h("a", json, { onclick: openWithTicket, onauxclick: openWithTicket }, "JSON"),
    copyButton("curl", (code) => code.curl(url)),
    copyButton("Python", (code) => code.python(pythonURL)),
  );
}

/**
 * Returns a button that copies a request as code.
 * @param {string} language
 * @param {(code: import("../lib/code.js").CodeWriter) => string} write
 */
export function copyButton(language, write) {
  const title = `Copy as ${language}`;
  async function onclick() {
    try {
      const [{ CodeWriter }, access] = await Promise.all([imported(import("../lib/code.js")), getAccess()]);
      const writer = new CodeWriter(access);
      await copy(title, write(writer), writer.note());
    } catch (error) {
      openDialog(title, failure(error));
    }
  }
  return h("button", { title, onclick }, language);
}

/**
 * Shows code in a dialog, and puts it on the clipboard.
 * @param {string} title
 * @param {string} code
 */
export async function copy(title, code, note = "") {
  const listing = h("pre", code);
  const status = h("p.note", { role: "status" });
  openDialog(title, listing, note && h("p.note", note), status);
  try {
    await navigator.clipboard.writeText(code);
    status.textContent = "Copied to the clipboard.";
  } catch {
    // Browsers keep the clipboard from plain HTTP on other hosts.
    getSelection()?.selectAllChildren(listing);
    status.textContent = "Press Ctrl+C or ⌘C to copy.";
  }
}

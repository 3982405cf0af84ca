// A modal dialog that removes itself when it closes.

/** @import {Content} from "../lib/dom.js" */
import { h } from "../lib/dom.js";

/**
 * @param {string} title
 * @param {...Content} body
 */
export function openDialog(title, ...body) {
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title, closedby: "any" }));
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  dialog.append(h("section.card", h("div.card-top", h("h2", title), close), body));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// A modal dialog. It goes when it is closed, and when the view changes.

/** @import {Content} from "../lib/dom.js" */
import { h } from "../lib/dom.js";

/**
 * @param {string} title
 * @param {...Content} body
 */
export function openDialog(title, ...body) {
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title }));
  const close = () => dialog.close();
  dialog.append(h("section.card", h("div.card-top", h("h2", title), h("button", { onclick: close }, "Close")), body));
  // The second click of a double click on the opening button lands on the backdrop, and must not close it.
  dialog.addEventListener("mousedown", ({ target, detail }) => target === dialog && detail === 1 && close());
  addEventListener("hashchange", close);
  dialog.addEventListener("close", () => {
    removeEventListener("hashchange", close);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

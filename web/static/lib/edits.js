// Keeps a view true to its fields: what was typed applies on leaving the field, and before any button acts.

import { around, byId } from "./dom.js";
import { counterpartFinder } from "./focus.js";

/** @type {Promise<unknown> | null} Resolves once the view of the edits that were last applied is drawn. */
let applying = null;
let mouseIsDown = false;

/** @param {string} type */
const nextEvent = (type) => new Promise((resolve) => addEventListener(type, resolve, { once: true }));

/**
 * Goes to the view that a form's fields describe.
 * @param {string} href
 */
export function applyEdits(href) {
  const before = location.hash;
  location.assign(href);
  if (location.hash === before) return;
  applying = nextEvent("viewdrawn");
  applying.then(() => (applying = null));
}

/** @returns {HTMLFormElement | null} */
const editedForm = () => document.querySelector("main form[data-options][data-edited]");

/**
 * A control that was drawn for the old values would act on them. So its click waits
 * for the new view, and then goes to the same control there.
 * @param {MouseEvent} event
 */
async function deferClick(event) {
  const form = editedForm();
  const control = around(event, "button, a[data-focus]");
  if (around(event, "dialog") || (form && around(event, "form") === form) || (!control && around(event, "a"))) return;
  form?.requestSubmit();
  if (!control || (!applying && !editedForm())) return;
  event.preventDefault();
  event.stopPropagation();
  if (!applying) return; // The browser is saying which field is invalid.
  const [findControl, address] = [counterpartFinder(control), location.hash];
  await applying;
  if (!findControl() && byId("main").ariaBusy === "true") await nextEvent("viewshown"); // The control is in a panel that still loads.
  if (location.hash === address) findControl()?.click();
}

export function watchEdits() {
  addEventListener("click", deferClick, { capture: true });
  // A redraw between press and release would swallow the click, so a field that the mouse leaves waits for deferClick.
  addEventListener("mousedown", () => (mouseIsDown = true), { capture: true });
  for (const type of ["mouseup", "keydown"]) addEventListener(type, () => (mouseIsDown = false), { capture: true });
  addEventListener("focusout", (event) => {
    const form = editedForm();
    const isLeft = document.hasFocus() && !mouseIsDown && around(event, "input, textarea");
    // A redraw also takes the focus from a field, but then its form is gone a moment later.
    if (form && isLeft && around(event, "form") === form)
      queueMicrotask(() => form.isConnected && form.checkValidity() && form.requestSubmit());
  });
}

// The keyboard: shortcuts, and arrow keys inside long runs of links.

import { around, byId } from "./dom.js";
import { isTextField } from "./focus.js";

// Browsers stop a page that navigates as fast as a held key repeats.
const REPEAT_MS = 100;
let lastPress = 0;

/**
 * Presses the control whose `data-keys` lists the key, or moves into it if it is a field.
 * @param {KeyboardEvent} event
 */
export function shortcut(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && !event.isComposing && around(event, "main :is(input, select, textarea)")) {
    event.preventDefault(); // It would also empty a search field.
    return byId("main").focus({ preventScroll: true });
  }
  if (around(event, "input, select, textarea, dialog") || (event.key.startsWith("Arrow") && around(event, ".scroll")))
    return;
  const control = document.querySelector(`[data-keys~="${CSS.escape(event.key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (event.repeat && (byId("main").ariaBusy === "true" || event.timeStamp - lastPress < REPEAT_MS)) return;
  lastPress = event.timeStamp;
  if (isTextField(control)) {
    control.focus();
    control.select();
  } else control.click();
}

/**
 * Makes a container's links one stop for Tab, with the arrow keys to move among them.
 * The links must have tabindex -1.
 * @param {HTMLElement} container
 */
export function roving(container) {
  container.querySelector("a.marked, .marked a")?.setAttribute("tabindex", "0");
  if (!container.querySelector("[tabindex='0']")) container.querySelector("a")?.setAttribute("tabindex", "0");
  container.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return;
    const links = [...container.querySelectorAll("a")];
    const from = links.findIndex((link) => link === event.target);
    const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: links.length - 1 }[event.key];
    if (to === undefined || from < 0) return;
    event.preventDefault();
    if (!links[to]) return;
    links[from].tabIndex = -1;
    links[to].tabIndex = 0;
    links[to].focus();
  });
  return container;
}

// The one tooltip, for the mouse, the keyboard and touch alike.

/** @import {Content} from "../lib/dom.js" */
import { around, byId, fill } from "../lib/dom.js";

const GAP = 8;
const tooltip = byId("tooltip");

/**
 * Describes the parts of a container that match a selector while they are hovered or focused.
 * A first tap only describes a link, and a second follows it.
 * `describe` may call `update` later, which does nothing if the tooltip has moved on.
 * @param {HTMLElement} container
 * @param {string} selector
 * @param {(part: HTMLElement, update: (content: Content) => void) => Content} describe
 */
export function explain(container, selector, describe) {
  /** @type {HTMLElement | null} */
  let shown = null;
  /** @param {Event} event */
  function enter(event) {
    const part = around(event, selector);
    shown = part;
    if (!part) return hideTooltip();
    const update = (/** @type {Content} */ content) => {
      if (part === shown && part.isConnected) showTooltip(part.getBoundingClientRect(), content);
    };
    update(describe(part, update));
  }
  function leave() {
    shown = null;
    hideTooltip();
  }
  container.addEventListener("pointerover", enter);
  container.addEventListener("focusin", enter);
  container.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || leave());
  /** @type {HTMLElement | null} */
  let tapped = null;
  let isTouch = false;
  container.addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType === "touch"));
  container.addEventListener("click", (event) => {
    if (!isTouch || around(event, selector) === tapped) return;
    event.preventDefault();
    tapped = around(event, selector);
    enter(event);
  });
  container.addEventListener("focusout", leave);
  return container;
}

/**
 * Puts the tooltip above a rectangle of the window, or below it when there is no room.
 * @param {DOMRect} anchor
 * @param {Content} content
 */
export function showTooltip(anchor, content) {
  fill(tooltip, content);
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(anchor.x + (anchor.width - width) / 2, document.documentElement.clientWidth - width - GAP);
  const top = anchor.top > height + 2 * GAP ? anchor.top - height - GAP : anchor.bottom + GAP;
  tooltip.style.translate = `${Math.round(Math.max(GAP, left))}px ${Math.round(top + scrollY)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

addEventListener("pointerover", ({ pointerType }) => pointerType === "touch" && hideTooltip(), { capture: true });

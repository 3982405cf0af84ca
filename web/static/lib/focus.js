// Carries the focus, and any typing under way, from one drawing of a view to the next.

const CONTROLS = "a, button, input, select, textarea, summary";

/** @param {Element} element */
const labelOf = (element) =>
  `${element.tagName} ${element.getAttribute("data-focus") ?? element.getAttribute("name") ?? element.textContent}`;

/**
 * Returns a function that finds the control which has taken this one's place: the nth with its label.
 * @param {Element} control
 * @returns {() => HTMLElement | undefined}
 */
export function counterpartFinder(control) {
  const label = labelOf(control);
  const alike = () => [...document.querySelectorAll(CONTROLS)].filter((other) => labelOf(other) === label);
  const place = alike().indexOf(control);
  return () => /** @type {HTMLElement | undefined} */ (alike()[place]);
}

/**
 * @param {unknown} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export const isTextField = (element) =>
  element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && element.type !== "checkbox");

/**
 * Notes the focus inside a container that is about to be refilled, and returns the function that restores it.
 * That function may be called again, for a control that is drawn late. Controls inside `data-once` give the focus up.
 * @param {HTMLElement} container
 */
export function saveFocus(container) {
  const old = document.activeElement;
  if (!old || !container.contains(old)) return () => {};
  const find = counterpartFinder(old);
  const top = old.getBoundingClientRect().top;
  const isEdited = old.matches("form[data-edited] *");
  return () => {
    const next = old.matches("[data-once] *") ? undefined : find();
    if (document.activeElement !== document.body && document.activeElement !== container) return;
    (next ?? container).focus({ preventScroll: true });
    // Pages differ in height, and the next click should find the pager under the pointer.
    if (next?.closest(".pager")) scrollBy(0, next.getBoundingClientRect().top - top);
    if (!isTextField(old) || !isTextField(next)) return;
    if (isEdited && next.value !== old.value) {
      next.value = old.value;
      next.dispatchEvent(new Event("input", { bubbles: true }));
    }
    next.setSelectionRange(old.selectionStart, old.selectionEnd);
  };
}

// Forms and their fields.

/** @import {Params} from "../lib/address.js" */
/** @import {Attributes, Content} from "../lib/dom.js" */
/** @import {Visit} from "../lib/visit.js" */
import { around, h } from "../lib/dom.js";
import { applyEdits } from "../lib/edits.js";

/**
 * Returns a form whose fields are parameters of the view. They apply as soon as they are left.
 * @param {Visit} visit
 * @param {...Content} fields
 */
export const options = (visit, ...fields) => optionsWith(visit, (values) => values, fields);

/**
 * The same as `options`, for fields that differ from the parameters.
 * @param {Visit} visit
 * @param {(values: Record<string, string>) => Params} toParams
 * @param {...Content} fields
 */
export function optionsWith(visit, toParams, ...fields) {
  const element = form((values) => applyEdits(visit.link({ offset: null, ...toParams(values) })), fields);
  element.toggleAttribute("data-options");
  return element;
}

/**
 * Returns a form that is submitted by Enter, by its button, or by a change of a menu or a checkbox.
 * A form with a text field and no button of its own gets "Apply", since a phone's number pad has no Enter.
 * @param {(values: Record<string, string>) => void} submit
 * @param {...Content} fields
 */
export function form(submit, ...fields) {
  const element = /** @type {HTMLFormElement} */ (h("form.row", fields));
  if (element.querySelector("input:not([type=checkbox]), textarea") && !element.querySelector("button")) {
    element.append(h("button.apply", "Apply"));
  }
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    element.removeAttribute("data-edited");
    submit(valuesOf(element));
  });
  element.addEventListener("input", () => element.setAttribute("data-edited", ""));
  element.addEventListener("change", (event) => {
    if (around(event, "select, [type=checkbox]")) element.requestSubmit();
  });
  return element;
}

/**
 * Returns each field's value by its name. A box that is not ticked gives "".
 * @param {HTMLElement} form
 */
export function valuesOf(form) {
  const inputs = [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))];
  /** @param {HTMLInputElement} input */
  function valueOf(input) {
    if (input.type === "checkbox") return input.checked ? input.value : "";
    return input.inputMode === "numeric" ? input.value.replace(/[\s,_]/g, "") : input.value;
  }
  return Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
}

const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/**
 * @param {string} label
 * @param {string} name
 * @param {Content} value
 * @param {Attributes} [attributes]
 */
export const field = (label, name, value, attributes = {}) =>
  h("label.field", h("span", label), h("input", { name, value, ...VERBATIM, ...attributes }));

/**
 * Returns a field for a whole number. It takes one as the page writes it, with commas.
 * @param {string} label
 * @param {string} name
 * @param {Content} value
 * @param {Attributes} [attributes]
 */
export const numberField = (label, name, value, attributes = {}) =>
  field(label, name, value, { inputmode: "numeric", pattern: "\\s*-?\\d+([,_ ]\\d{3})*\\s*", size: 6, ...attributes });

/**
 * Returns a wide field that keeps line breaks. Enter submits it, and Shift+Enter starts a new line.
 * @param {string} label
 * @param {string} name
 * @param {string} value
 * @param {Attributes} [attributes]
 */
export function textField(label, name, value, attributes = {}) {
  const area = /** @type {HTMLTextAreaElement} */ (h("textarea", { name, ...VERBATIM, ...attributes }, value));
  const leastRows = Number(attributes.rows ?? 1);
  const fit = () => (area.rows = Math.max(leastRows, Math.min(12, area.value.split("\n").length)));
  fit();
  area.addEventListener("input", fit);
  // Phones and input methods do not report Enter as a key, but all report the line break that it would insert.
  let isShiftDown = false;
  area.addEventListener("keydown", ({ shiftKey }) => (isShiftDown = shiftKey));
  area.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || isShiftDown) return;
    event.preventDefault();
    area.form?.requestSubmit();
  });
  return h("label.field.grow", h("span", label), area);
}

/**
 * Returns a field that filters a list which the page holds, at each key. The text is kept in the URL as `q`.
 * @param {Visit} visit
 * @param {(query: string) => void} draw
 */
export function liveFilter(visit, draw) {
  const box = field("Filter", "q", visit.text("q"), { type: "search", "data-keys": "/" });
  box.addEventListener("input", ({ target }) => {
    const { value } = /** @type {HTMLInputElement} */ (target);
    visit.replace({ q: value, offset: null });
    draw(value);
  });
  return box;
}

/**
 * @param {string} label
 * @param {string} name
 * @param {string} selected
 * @param {(string | [value: string, label: string])[]} choices
 */
export function menu(label, name, selected, choices) {
  const items = choices.map((choice) => {
    const [value, text] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { value, selected: value === selected }, text);
  });
  return h("label.field", h("span", label), h("select", { name }, items));
}

/**
 * @param {Content} label
 * @param {string} name
 * @param {boolean} checked
 */
export const checkbox = (label, name, checked) =>
  h("label.check", h("input", { type: "checkbox", name, value: "true", checked }), h("span", label));

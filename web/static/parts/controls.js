// Controls. Each one works by changing the URL, which is the only state that a view has.

/** @import {Params} from "../lib/address.js" */
/** @import {Attributes, Content} from "../lib/dom.js" */
/** @import {Visit} from "../lib/visit.js" */
import { around, h } from "../lib/dom.js";
import { count } from "../lib/format.js";

/**
 * Returns a form whose fields are parameters of the view.
 * @param {Visit} visit
 * @param {...Content} fields
 */
export const options = (visit, ...fields) =>
  form((values) => location.assign(visit.link({ offset: null, ...values })), fields);

/**
 * Returns a form that is submitted by Enter, by a button, or by a change of a menu or a checkbox.
 * @param {(values: Record<string, string>) => void} submit
 * @param {...Content} fields
 */
export function form(submit, ...fields) {
  const element = /** @type {HTMLFormElement} */ (h("form.row", fields, h("button", { hidden: true })));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const inputs = [.../** @type {NodeListOf<HTMLInputElement>} */ (element.querySelectorAll("[name]"))];
    submit(Object.fromEntries(inputs.map((i) => [i.name, i.type === "checkbox" && !i.checked ? "" : i.value])));
  });
  element.addEventListener("change", (event) => {
    if (around(event, "select, [type=checkbox]")) element.requestSubmit();
  });
  return element;
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Content} value
 * @param {Attributes} [attributes]
 */
export const field = (label, name, value, attributes = {}) =>
  h("label.field", h("span", label), h("input", { name, value, "data-focus": name, autocomplete: "off", spellcheck: "false", ...attributes }));

/**
 * @param {string} label
 * @param {string} name
 * @param {Content} value
 * @param {Attributes} [attributes]
 */
export const numberField = (label, name, value, attributes = {}) =>
  field(label, name, value, { inputmode: "numeric", pattern: "-?\\d+", size: 6, ...attributes });

/**
 * @param {string} label
 * @param {string} name
 * @param {string} selected
 * @param {[value: string, label: string][]} choices
 */
export function menu(label, name, selected, choices) {
  const items = choices.map(([value, text]) => h("option", { value, selected: value === selected }, text));
  return h("label.field", h("span", label), h("select", { name, "data-focus": name }, items));
}

/**
 * @param {Content} label
 * @param {string} name
 * @param {boolean} checked
 */
export const checkbox = (label, name, checked) =>
  h("label.check", h("input", { type: "checkbox", name, value: "true", checked, "data-focus": name }), label);

/**
 * Returns a row of links that set one parameter. The first is its default.
 * @param {Visit} visit
 * @param {string} name
 * @param {Record<string, string>} labels
 * @param {Params} [reset] Parameters that change along with it.
 */
export function choice(visit, name, labels, reset = {}, selected = visit.text(name, Object.keys(labels)[0])) {
  const links = Object.entries(labels).map(([value, label]) =>
    h("a", { href: visit.link({ ...reset, [name]: value }), "aria-current": value === selected && "true", "data-focus": `${name}=${value}` }, label),
  );
  return h("div.choice", { role: "group", "aria-label": name }, links);
}

/**
 * Returns a link that looks like a button, disabled when it has nowhere to go.
 * @param {string} label
 * @param {string | false} href
 * @param {string} [keys] Shortcuts, separated by spaces.
 */
export const step = (label, href, keys) =>
  h("a.button", { href, "aria-disabled": !href && "true", "data-keys": href && keys, "data-focus": label }, label, keys && h("kbd", keys[0]));

/**
 * Returns the links to the pages around this one, unless it is the only one.
 * @param {Visit} visit
 * @param {number} total
 * @param {number} size
 */
export function pager(visit, total, size, name = "offset", offset = visit.integer(name)) {
  if (total <= size && offset === 0) return null;
  const last = Math.max(0, Math.ceil(total / size) - 1) * size;
  const to = (/** @type {number} */ offset) => visit.link({ [name]: offset });
  const range = offset < total ? `${count(offset + 1)}–${count(Math.min(offset + size, total))}` : "None";
  return h(
    "nav.pager.row",
    { "aria-label": "Pages" },
    h("span", `${range} of ${count(total)}`),
    step("First", offset > 0 && to(0)),
    step("Back", offset > 0 && to(Math.min(last, Math.max(0, offset - size)))),
    step("More", offset + size < total && to(offset + size)),
    step("Last", offset < last && to(last)),
  );
}

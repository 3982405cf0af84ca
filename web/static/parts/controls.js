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
  h(
    "label.field",
    h("span", label),
    h("input", { name, value, "data-focus": name, autocomplete: "off", spellcheck: "false", ...attributes }),
  );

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
    h(
      "a",
      {
        href: visit.link({ ...reset, [name]: value }),
        "aria-current": value === selected && "true",
        "data-focus": `${name}=${value}`,
      },
      label,
    ),
  );
  return h("div.choice", { role: "group", "aria-label": name }, links);
}

/**
 * Returns the buttons and keys that step through views numbered from 0.
 * @param {number} current
 * @param {number} last
 * @param {(number: number) => string} linkTo
 * @param {[label: string, link: () => string]} random
 */
export function stepper(current, last, linkTo, [randomLabel, randomLink]) {
  // Presses add up while the next view is still on its way.
  const move = (/** @type {number} */ by) => () => linkTo((current = Math.max(0, Math.min(last, current + by))));
  /** @type {(label: string, keys: string, link: () => string, disabled?: boolean) => HTMLElement} */
  const button = (label, keys, link, disabled) =>
    h(
      "button",
      {
        onclick: () => location.assign(link()),
        "aria-disabled": disabled && "true",
        "data-keys": keys,
        "data-focus": label,
      },
      label,
      h("kbd", keys[0]),
    );
  return h(
    "div.row",
    button("Previous", "k ArrowLeft", move(-1), current === 0),
    button("Next", "j ArrowRight", move(1), current === last),
    button(randomLabel, "r", randomLink),
  );
}

/**
 * Returns the links to the pages around this one, unless it is the only one.
 * @param {Visit} visit
 * @param {number} total
 * @param {number} size
 * @param {{name?: string, offset?: number, base?: number}} [options] The parameter, its value, and the first item's number.
 */
export function pager(visit, total, size, { name = "offset", offset = visit.integer(name), base = 1 } = {}) {
  if (total <= size && offset === 0) return null;
  const last = Math.max(0, Math.ceil(total / size) - 1) * size;
  /** @type {(label: string, possible: boolean, to: number) => HTMLElement} */
  const turn = (label, possible, to) =>
    h(
      "a.button",
      { href: possible && visit.link({ [name]: to }), "aria-disabled": !possible && "true", "data-focus": label },
      label,
    );
  const range = offset < total ? `${count(offset + base)}–${count(Math.min(offset + size, total) - 1 + base)}` : "None";
  return h(
    "nav.pager.row",
    { "aria-label": "Pages" },
    h("span", `${range} of ${count(total)}`),
    turn("First", offset > 0, 0),
    turn("Back", offset > 0, Math.min(last, Math.max(0, offset - size))),
    turn("More", offset + size < total, offset + size),
    turn("Last", offset < last, last),
  );
}

// Links and buttons that choose, step and page. Each one works by changing the URL, which is the only state that a view has.

/** @import {Params} from "../lib/address.js" */
/** @import {Visit} from "../lib/visit.js" */
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";

/**
 * Returns a row of links that set one parameter. The first is its default.
 * @param {Visit} visit
 * @param {string} name
 * @param {Record<string, string>} labels
 * @param {Params} [reset] Parameters that change along with it.
 */
export function choice(visit, name, labels, reset = {}, selected = visit.oneOf(name, Object.keys(labels))) {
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
 * @param {(number: number) => string | Promise<string>} linkTo
 * @param {[label: string, link: () => string | Promise<string>]} random
 */
export function stepper(current, last, linkTo, [randomLabel, randomLink]) {
  // Presses add up while the next view is still on its way, and the last one wins.
  let presses = 0;
  const move = (/** @type {number} */ by) => () => linkTo((current = Math.max(0, Math.min(last, current + by))));
  /** @type {(label: string, keys: string, link: () => string | Promise<string>, disabled?: boolean) => HTMLElement} */
  const button = (label, keys, link, disabled) => {
    async function onclick() {
      const press = ++presses;
      const href = await link();
      if (press === presses) location.assign(href);
    }
    return h("button", { onclick, "aria-disabled": disabled && "true", "data-keys": keys }, label, h("kbd", keys[0]));
  };
  return h(
    "div.row",
    button("Previous", "k ArrowLeft", move(-1), current <= 0),
    button("Next", "j ArrowRight", move(1), current >= last),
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
  const turn = (label, possible, to) => {
    // A link that leads nowhere can still hold the focus, which the last turn has left on it.
    const state = possible ? { href: visit.link({ [name]: to }) } : { "aria-disabled": "true", tabindex: -1 };
    return h("a.button", state, { "data-focus": `${name} ${label}` }, label);
  };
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

// Builds elements. Strings only ever become text nodes or attribute values, so data cannot become markup.

/** @typedef {Node | string | number | bigint | boolean | null | undefined | readonly unknown[]} Content */
/** @typedef {Record<string, unknown>} Attributes `onNAME` adds a listener, and `style` is an object. */

/**
 * Makes an element from a tag with classes, such as "a.button.primary".
 * @param {string} tag
 * @param {...(Content | Attributes)} parts
 */
export function h(tag, ...parts) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  add(element, parts);
  return element;
}

/**
 * @param {string} name
 * @param {...(Content | Attributes)} parts
 */
export function svg(name, ...parts) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  add(element, parts);
  return element;
}

/**
 * Replaces an element's children.
 * @param {HTMLElement} element
 * @param {...Content} content
 */
export function fill(element, ...content) {
  element.replaceChildren();
  add(element, content);
}

/**
 * Finds one of index.html's own elements.
 * @param {string} id
 */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Finds the nearest element around an event's target that matches a selector.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export const around = (event, selector) => (event.target instanceof Element ? event.target.closest(selector) : null);

/**
 * @param {HTMLElement | SVGElement} element
 * @param {readonly unknown[]} parts
 */
function add(element, parts) {
  for (const part of parts) {
    if (part == null || typeof part === "boolean") continue;
    if (part instanceof Node) element.append(part);
    else if (Array.isArray(part)) add(element, part);
    else if (typeof part !== "object") element.append(String(part));
    else for (const name in part) set(element, name, /** @type {Attributes} */ (part)[name]);
  }
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {string} name
 * @param {any} value
 */
function set(element, name, value) {
  if (value == null || value === false) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  // The Content-Security-Policy forbids style attributes, but not the style object.
  else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
  else element.setAttribute(name, value === true ? "" : value);
}

// The server's OpenAPI document, from which the page takes its reference and lists such as the export formats.

import { send } from "./api.js";

/** @typedef {Record<string, any>} Item Any object of the document. */

/** @type {Item | undefined} */
let spec;

/** Returns the document, with each reference replaced by what it points to. */
export async function getSpec() {
  spec ??= inline(await (await send("openapi.json")).json());
  return /** @type {Item} */ (spec);
}

/**
 * Returns the values that a parameter of a dataset's route may have.
 * @param {string} route
 * @param {string} parameter
 * @returns {Promise<string[]>}
 */
export async function getChoices(route, parameter) {
  /** @type {Item[]} */
  const parameters = (await getSpec()).paths[`/api/v1/datasets/{name}/${route}`].get.parameters;
  return parameters.find(({ name }) => name === parameter)?.schema.enum ?? [];
}

/**
 * @param {any} item
 * @returns {any}
 */
function inline(item, root = item) {
  if (item === null || typeof item !== "object") return item;
  if (Array.isArray(item)) return item.map((value) => inline(value, root));
  if (!item.$ref) return Object.fromEntries(Object.entries(item).map(([key, value]) => [key, inline(value, root)]));
  const [, section, kind, name] = item.$ref.split("/");
  return inline(root[section][kind][name], root);
}

// The API reference, drawn from the server's OpenAPI document.

/** @import {View} from "../lib/visit.js" */
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { card, heading, table } from "../parts/layout.js";

/** @typedef {Record<string, any>} Item Any object of the document. */

/** @type {View} */
export default async function reference(visit) {
  const spec = inline(await (await send("openapi.json", visit.signal)).json());
  /** @type {Item[]} */
  const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })),
  );
  const groups = spec.tags.map((/** @type {Item} */ { name }) =>
    card(name, null, h("div", operations.filter(({ tags }) => tags.includes(name)).map(describe))),
  );
  return [
    heading("API", "The page uses nothing else.", h("a.button", { href: "openapi.yaml" }, "openapi.yaml")),
    h("div.columns.lead", h("div.panel", groups), card("Conventions", null, prose(spec.info.description))),
  ];
}

/**
 * Replaces each reference in the document with what it points to.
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

/** @param {Item} operation */
function describe({ method, path, summary, description, parameters = [], responses }) {
  const answer = responses[200];
  const { schema, example } = answer.content["application/json"] ?? {};
  const inputs = parameters.map((/** @type {Item} */ p) => row(p.name, p.schema, p.description, p.required));
  const outputs = fields(schema ?? {}, "");
  return h(
    "details.route",
    h("summary", h("span.method", method.toUpperCase()), h("code", path), h("span.note", summary)),
    h(
      "div.stack",
      prose(description),
      inputs.length > 0 && table(["Parameter", "Type.minor.dim", "Meaning.wide"], inputs),
      prose(answer.description),
      outputs.length > 0 && table(["Field", "Type.minor.dim", "Meaning.wide"], outputs),
      example && h("pre", JSON.stringify(example, null, 2)),
    ),
  );
}

/**
 * Returns a row for each field of a schema that the example cannot explain, nested ones too.
 * @param {Item} schema
 * @param {string} prefix
 * @returns {ReturnType<typeof row>[]}
 */
function fields({ properties = {}, required = [] }, prefix) {
  return [...new Set([...required, ...Object.keys(properties)])].flatMap((name) => {
    const field = properties[name];
    const nested = fields(field.items ?? field, `${prefix}${name}${field.items ? "[]" : ""}.`);
    return field.description || field.enum ? [row(prefix + name, field, field.description), ...nested] : nested;
  });
}

/**
 * @param {string} name
 * @param {Item} schema
 */
function row(name, schema, description = "", required = false) {
  const values = (schema.items ?? schema).enum?.filter(Boolean).map((/** @type {string} */ value) => `\`${value}\``);
  const notes = [
    required && "Required.",
    description,
    values && `Values: ${values.join(", ")}.`,
    "default" in schema && `Default \`${schema.default}\`.`,
  ];
  return [h("code", name), [schema.type ?? "number"].flat().join(" or "), prose(notes.filter(Boolean).join(" "))];
}

/** Draws the Markdown that the document uses: paragraphs, bold and code. */
const prose = (markdown = "") =>
  markdown
    .split("\n\n")
    .filter(Boolean)
    .map((paragraph) => h("p", paragraph.split(/(`.+?`|\*\*.+?\*\*)/).map(phrase)));

/** @param {string} text */
function phrase(text) {
  if (text.startsWith("`")) return h("code", text.slice(1, -1));
  return text.startsWith("**") ? h("b", text.slice(2, -2)) : text;
}

// The API reference, drawn from the server's OpenAPI document.

/** @import {Item} from "../lib/spec.js" */
/** @import {View, Visit} from "../lib/visit.js" */
import { link, path, withParams } from "../lib/address.js";
import { withTicket } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { getSpec } from "../lib/spec.js";
import { copyButton } from "../parts/apilinks.js";
import { card, heading, table } from "../parts/layout.js";

/** @type {View} */
export default async function reference(visit) {
  const spec = await getSpec();
  /** @type {Item[]} */
  const operations = Object.entries(spec.paths).flatMap(([route, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, route, method })),
  );
  const groups = spec.tags.map((/** @type {Item} */ { name }) =>
    card(
      name,
      null,
      h(
        "div",
        operations.filter(({ tags }) => tags.includes(name)).map((operation) => describe(visit, operation)),
      ),
    ),
  );
  const save = async () => h("a", { href: await withTicket("openapi.yaml"), download: "openapi.yaml" }).click();
  addEventListener("viewshown", () => document.querySelector(".route[open]")?.scrollIntoView(), {
    once: true,
    signal: visit.signal,
  });
  return [
    heading("API", "The page uses nothing else.", h("button", { onclick: save }, "openapi.yaml")),
    h("div.columns.lead", h("div.panel", groups), card("Conventions", null, prose(spec.info.description))),
  ];
}

/**
 * Returns a URL for an operation, with the served data's names and the document's examples in it.
 * @param {Item} operation
 */
function exampleURL({ route, parameters = [] }) {
  const [first, second = first] = catalog.datasets.filter(({ state }) => state !== "failed");
  /** @type {Record<string, string | undefined>} */
  const served = {
    name: route.includes("/runs/") ? catalog.runs[0]?.name : first?.name,
    other: second?.name,
    file: catalog.tensorFiles[0]?.name,
  };
  /** @type {Item[]} */
  const all = parameters;
  const exampleOf = (/** @type {string} */ name) => all.find((p) => p.in === "path" && p.name === name)?.example;
  const filled = route.replace(/\{(\w+)\}/g, (/** @type {string} */ _, /** @type {string} */ name) =>
    path(served[name] ?? exampleOf(name) ?? name.toUpperCase()),
  );
  const query = all.filter((p) => p.in === "query" && "example" in p).map((p) => [p.name, p.example]);
  return new URL(withParams(`.${filled}`, Object.fromEntries(query)), document.baseURI);
}

/**
 * @param {Visit} visit
 * @param {Item} operation
 */
function describe(visit, operation) {
  const { operationId, method, route, summary, description, parameters = [], requestBody, responses } = operation;
  const answer = responses[200];
  const { schema, example } = answer.content["application/json"] ?? {};
  const inputs = parameters.map((/** @type {Item} */ p) => row(p.name, p.schema, p.description, p.required));
  const outputs = fields(schema ?? {}, "");
  const body = requestBody && (requestBody.content["application/json"]?.example ?? {});
  const [address, basePath] = [path("api", operationId), location.pathname.slice(0, -1)];
  return h(
    "details.route",
    { open: visit.segments[1] === operationId },
    h(
      "summary",
      { onclick: () => visit.replace({}, address) },
      h("span.method", method.toUpperCase()),
      h("code", basePath + route),
      h("span.note", summary),
    ),
    h(
      "div.stack",
      h(
        "div.row",
        h(
          "div.choice.apilinks",
          copyButton("curl", (code) => code.curl(exampleURL(operation), body)),
        ),
        h("a", { href: link(address) }, "Link"),
      ),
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
    const field = properties[name] ?? {};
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

// The filters that lists, batches, histograms, groups and exports share. Their parameters are the API's.

/** @import {Params} from "./address.js" */
/** @import {Visit} from "./visit.js" */

/** @type {Record<string, string>} How each filter reads before its value. */
export const FILTERS = {
  length: "length",
  finding: "has",
  exclude: "without",
  where: "",
  match: "matches",
  not_match: "does not match",
  dedup: "no repeats",
  similarity: "no near-duplicates at",
  in: "also in",
  not_in: "not in",
  leaking: "leaks",
  not_leaking: "does not leak",
  keep: "only",
  drop: "not",
};

/**
 * Returns the filters that a view's address gives.
 * @param {Visit} visit
 * @returns {Params}
 */
export function filterOf({ query }) {
  const given = Object.keys(FILTERS).map((name) => /** @type {const} */ ([name, query.getAll(name).filter(Boolean)]));
  return Object.fromEntries(given.filter(([, values]) => values.length));
}

/** @param {Params} filter */
export const isFiltering = (filter) => Object.keys(filter).length > 0;

/**
 * Returns a phrase for each condition of a filter, and the change of parameters that removes it.
 * @param {Params} filter
 */
export function conditionsOf(filter) {
  return Object.entries(filter).flatMap(([name, given]) => {
    const values = [given].flat().flatMap((value) => (name === "exclude" ? String(value).split(",") : String(value)));
    const isOn = (/** @type {string} */ value) => name !== "dedup" || !/^(false|0|no|off)$/i.test(value);
    return values.filter(isOn).map((value) => ({
      phrase: name === "dedup" ? FILTERS.dedup : `${FILTERS[name]} ${value}`.trim(),
      removal: { [name]: values.filter((other) => other !== value), ...(name === "dedup" && { similarity: null }) },
    }));
  });
}

/**
 * Returns a value for `where`, with quotes around a name or a text that would be misread without them.
 * @param {string} name
 * @param {string} operator
 * @param {unknown} value
 */
export function comparison(name, operator, value) {
  const isPlain = typeof value !== "string" || !/^[\s="']|\s$|^null$/i.test(value);
  return `${/[<>=!]|^\s|\s$/.test(name) ? `"${name}"` : name}${operator}${isPlain ? value : `"${value}"`}`;
}

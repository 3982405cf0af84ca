// An address is a path and query such as "datasets/chat/samples?length=3..9".
// After "#/" it names a view, and after "api/v1/" that view's data.

/** @import {Id} from "../../types.js" */
/** @typedef {Record<string, unknown>} Params Empty values are left out. */

/** @param {...(string | Id)} segments */
export const path = (...segments) => segments.map((segment) => encodeURIComponent(String(segment))).join("/");

/**
 * Returns the address of something in a dataset.
 * @param {{name: string}} dataset
 * @param {...(string | Id)} segments
 */
export const at = (dataset, ...segments) => path("datasets", dataset.name, ...segments);

/** @param {string} address */
export function split(address) {
  const [route, query] = address.split(/\?(.*)/s);
  return { route, query: new URLSearchParams(query) };
}

/** The values of these parameters may hold commas, so a list of them repeats the parameter. */
const REPEATED = ["where"];

/**
 * Sets or removes parameters of an address.
 * @param {string} address
 * @param {Params} params
 */
export function withParams(address, params) {
  const { route, query } = split(address);
  for (const [name, value] of Object.entries(params)) {
    const text = value == null || value === false ? "" : String(value);
    if (text && REPEATED.includes(name)) {
      query.delete(name);
      for (const item of [value].flat()) query.append(name, String(item));
    } else if (text) query.set(name, text);
    else query.delete(name);
  }
  return query.size ? `${route}?${String(query).replaceAll("%2C", ",").replaceAll("%3A", ":")}` : route;
}

/**
 * Returns the link to a view.
 * @param {string} address
 * @param {Params} [params]
 */
export const link = (address, params = {}) => `#/${withParams(address, params)}`;

/**
 * Returns the `mark` parameter for the tokens from `start` up to `end`.
 * @param {number | null} [start]
 * @param {number | null} [end]
 */
export const markOf = (start, end) =>
  start != null && (end && end > start + 1 ? `${start}..${end - 1}` : String(start));

/**
 * Returns the link to a sample, with the tokens from `start` up to `end` marked.
 * @param {{name: string}} dataset
 * @param {number} index
 * @param {number | null} [start]
 * @param {number | null} [end]
 */
export const sampleLink = (dataset, index, start, end) =>
  link(at(dataset, "samples", index), { mark: markOf(start, end) });

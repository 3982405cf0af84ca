// Requests to the API: waiting with progress, problems as errors, and integers of any size.

/** @import {Access} from "../../types.js" */
import { withParams } from "./address.js";
import { forgetKey, storedKey } from "./apikey.js";

/** @typedef {{signal?: AbortSignal, onProgress?: (state: string, progress: number) => void}} Options */

const WAIT_SECONDS = 0.4;
const BUSY_RETRIES = 3;
const PAGE_ROWS = 10_000;

/** A refusal by the server, or with status 0 the lack of any answer. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail, code = "") {
    super(detail);
    this.status = status;
    this.code = code;
  }

  /** Tells whether the key would lift the refusal. */
  needsKey() {
    return this.code === "unauthorized" || this.code === "host_refused";
  }
}

/** @param {string} address */
export const apiURL = (address) => new URL(`api/v1/${address}`, document.baseURI);

/**
 * Fetches a URL once, and throws a Problem unless it succeeds.
 * @param {URL | string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function send(url, signal) {
  const key = storedKey();
  const headers = key ? { "X-Api-Key": encodeURIComponent(key) } : undefined;
  const response = await fetch(url, { signal, headers }).catch(() => {
    if (signal?.reason?.name !== "TimeoutError") signal?.throwIfAborted();
    throw new Problem(0, "The server does not answer.");
  });
  if (response.ok) return response;
  if (!response.headers.get("Content-Type")?.includes("problem+json")) {
    throw new Problem(0, `A proxy answered ${response.status} in the server's place.`);
  }
  const { detail, code } = await response.json();
  if (response.status !== 401 || !key) throw new Problem(response.status, detail, code);
  // The key may be that of an earlier run, and the server's owner needs none.
  forgetKey(key);
  return send(url, signal);
}

/**
 * Asks whether this browser needs the key, and for a ticket to an address if one is given.
 * @param {string} [url] Relative to the page.
 * @returns {Promise<Access>}
 */
export const getAccess = async (url) => (await send(apiURL(withParams("access", { link: url && `/${url}` })))).json();

/**
 * Returns a URL that the browser can open or download by itself, with no header.
 * @param {string} address
 */
export const linkFor = (address) => withTicket(`api/v1/${address}`);

/** @param {string} url Relative to the page. */
export async function withTicket(url) {
  const ticket = storedKey() && (await getAccess(url)).ticket;
  return new URL(withParams(url, { _ticket: ticket }), document.baseURI);
}

/**
 * Polls an address until its answer begins.
 * @param {string} address
 * @param {Options} [options]
 */
export async function answer(address, { signal, onProgress } = {}) {
  const url = apiURL(withParams(address, { wait: WAIT_SECONDS }));
  for (let retries = 0; ;) {
    try {
      const response = await send(url, signal);
      if (response.status !== 202) return response;
      const { state, progress } = await response.json();
      onProgress?.(state, progress);
    } catch (error) {
      if (!(error instanceof Problem && error.status === 503) || retries++ === BUSY_RETRIES) throw error;
      await sleep(1000);
    }
  }
}

/**
 * @param {string} address
 * @param {Options} [options]
 */
export const getJSON = async (address, options) => parse(await (await answer(address, options)).text());

/**
 * Fetches every page of a list.
 * @param {(address: string) => Promise<any>} get
 * @param {string} address
 * @param {string} key The list's field in the answer.
 */
export async function getAll(get, address, key, most = Infinity) {
  const items = [];
  for (let more = true; more;) {
    const page = await get(withParams(address, { offset: items.length, limit: PAGE_ROWS }));
    if (page.total > most) {
      throw new Problem(
        400,
        `The list has ${page.total} rows, and the page takes up to ${most}. Narrow it, or page through the API.`,
      );
    }
    items.push(...page[key]);
    more = page.next !== null;
  }
  return items;
}

/**
 * Parses JSON, with a bigint for each integer that a number cannot hold.
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, /** @type {{source?: string}} */ { source = "" } = {}) =>
    !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value,
  );
}

/**
 * The reverse of parse.
 * @param {unknown} value
 */
export const stringify = (value) =>
  JSON.stringify(value, (_, v) => (typeof v === "bigint" ? /** @type {any} */ (JSON).rawJSON(String(v)) : v));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

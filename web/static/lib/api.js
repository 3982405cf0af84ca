// Requests to the API: waiting with progress, problems as errors, and integers of any size.

import { withParams } from "./address.js";

/** @typedef {{signal?: AbortSignal, onProgress?: (state: string, progress: number) => void}} Options */

const WAIT_SECONDS = 0.4;
const BUSY_RETRIES = 3;

/** A refusal by the server, or with status 0 the lack of any answer. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @param {string} address */
export const apiURL = (address) => new URL(`api/v1/${address}`, document.baseURI);

/**
 * Fetches a URL once, and throws a Problem unless it succeeds.
 * @param {URL | string} url
 * @param {AbortSignal} [signal]
 */
export async function send(url, signal) {
  const response = await fetch(url, { signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Problem(0, "The server does not answer.");
  });
  if (response.ok) return response;
  if (!response.headers.get("Content-Type")?.includes("problem+json")) {
    throw new Problem(0, `A proxy answered ${response.status} in the server's place.`);
  }
  throw new Problem(response.status, (await response.json()).detail);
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

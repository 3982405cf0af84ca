// A visit is one showing of one address. It reads the address's parameters, and leaving it cancels its requests.

/** @import {Params} from "./address.js" */
/** @import {Content} from "./dom.js" */
/** @import {Options} from "./api.js" */
/** @import {Dataset, TensorFile} from "../../types.js" */
import { at, link, path, split, withParams } from "./address.js";
import { Problem, getJSON } from "./api.js";
import { catalog } from "./catalog.js";
import { fill, h } from "./dom.js";
import { failure, loading } from "../parts/status.js";

/** @typedef {(address: string) => Promise<any>} Get */
/** @typedef {(visit: Visit, get: Get) => Promise<Content> | Content} View */
/** @typedef {(visit: Visit, dataset: Dataset, get: Get) => Promise<Content> | Content} DatasetView */

/**
 * @param {string} name
 * @param {string} text
 * @param {string} expected
 */
const badParameter = (name, text, expected) => new Problem(400, `${name} must be ${expected}, not "${text}"`);

export class Visit {
  /** @type {Dataset | undefined} The version that the view shows. */
  dataset;
  /** @type {TensorFile | undefined} The same, in a view of tensors. */
  tensorFile;
  /** @type {Promise<void>[]} One for each panel, in the order of their making. */
  loads = [];
  /** Whether a request failed for a reason that may pass. */
  worthRetrying = false;
  #leaving = new AbortController();
  #requests = new AbortController();
  /** Aborts when the view is left. */
  signal = this.#leaving.signal;

  /** @param {string} address */
  constructor(address) {
    const { route, query } = split(address);
    this.address = address;
    this.route = route;
    this.query = query;
    // Unlike decodeURIComponent, this takes a stray "%" as it is.
    this.segments = route
      .split("/")
      .map((s) => new URLSearchParams(`s=${s.replace(/[+&]/g, encodeURIComponent)}`).get("s") ?? "");
  }

  leave() {
    this.#leaving.abort();
    this.#requests.abort();
  }

  /**
   * Makes the requests under way fail, when the server is known not to answer.
   * @param {Problem} problem
   */
  interrupt(problem) {
    this.#requests.abort(problem);
    this.#requests = new AbortController();
  }

  /** @param {string} name */
  text(name, fallback = "") {
    return this.query.get(name) || fallback;
  }

  /** @param {string} name */
  integer(name, fallback = 0) {
    const text = this.text(name, String(fallback)).trim();
    if (!/^-?\d+$/.test(text)) throw badParameter(name, text, "a whole number");
    return Number(text);
  }

  /**
   * Reads true and false in the spellings that the API takes.
   * @param {string} name
   */
  boolean(name) {
    const text = this.text(name, "false").trim();
    if (!/^(true|1|yes|on|false|0|no|off)$/i.test(text)) throw badParameter(name, text, "true or false");
    return /^(true|1|yes|on)$/i.test(text);
  }

  /**
   * @param {string} name
   * @param {string[]} choices
   */
  oneOf(name, choices, fallback = choices[0]) {
    const text = this.text(name).trim();
    if (!text || choices.includes(text)) return text || fallback;
    const chosen = choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
    if (!chosen) throw badParameter(name, text, `one of ${choices.filter(Boolean).join(", ") || "none here"}`);
    return chosen;
  }

  /**
   * Reads "7" or "7..9", ends included.
   * @param {string} name
   * @returns {[first: number, last: number] | undefined}
   */
  range(name) {
    const text = this.text(name).trim();
    if (!text) return undefined;
    const [, first, last = first] = /^(\d+)(?:\.\.(\d+))?$/.exec(text) ?? [];
    if (!(Number(first) <= Number(last))) throw badParameter(name, text, "a position or a range such as 7..9");
    return [Number(first), Number(last)];
  }

  /**
   * Returns the link to this view with some parameters changed.
   * @param {Params} params
   */
  link(params) {
    return link(this.address, params);
  }

  /**
   * Changes the address bar, with no redraw and no step in the history.
   * @param {Params} params
   */
  replace(params, route = this.route) {
    this.address = withParams(route + this.address.slice(this.route.length), params);
    this.route = route;
    this.query = split(this.address).query;
    history.replaceState(null, "", link(this.address));
  }

  /**
   * Fetches JSON. An answer about the view's own dataset or tensor file is of the revision that the view shows.
   * @param {string} address
   * @param {Options["onProgress"]} [onProgress]
   */
  async get(address, onProgress) {
    const home = this.dataset ? at(this.dataset) : path("tensors", this.tensorFile?.name ?? "");
    const isOwn = `${split(address).route}/`.startsWith(`${home}/`);
    const revision = isOwn && (this.dataset ?? this.tensorFile)?.revision;
    try {
      return await getJSON(withParams(address, { revision }), { signal: this.#requests.signal, onProgress });
    } catch (error) {
      this.#note(error);
      throw error;
    }
  }

  /**
   * Returns an element that shows progress until `load` gives its content, or the reason that it cannot.
   * @param {(get: Get) => Promise<Content> | Content} load
   */
  panel(load) {
    const { element: waiting, onProgress } = loading();
    const panel = h("div.panel", waiting);
    this.loads.push(this.#load(panel, async () => load((address) => this.get(address, onProgress))));
    return panel;
  }

  /** Resolves once every panel is loaded, those made meanwhile too. */
  async settled() {
    for (const load of this.loads) await load;
  }

  /**
   * Returns a link to this view without the option that a refusal starts by naming, or else without any.
   * @param {Problem} refusal
   */
  #wayOut({ message }) {
    const [name] = message.split(/[: ]/, 1);
    return this.query.has(name)
      ? h("a", { href: this.link({ [name]: null }) }, `Remove ${name}`)
      : h("a", { href: link(this.route) }, "Reset this view's options");
  }

  /** @param {unknown} error */
  #note(error) {
    this.worthRetrying ||= error instanceof Problem && error.status !== 400;
  }

  /**
   * @param {HTMLElement} panel
   * @param {() => Promise<Content>} load
   */
  async #load(panel, load) {
    try {
      fill(panel, await load());
    } catch (error) {
      if (this.signal.aborted) return;
      const isAboutOptions = error instanceof Problem && error.status === 400 && this.query.size > 0;
      fill(panel, failure(error, isAboutOptions && this.#wayOut(error)));
      if (!(error instanceof Problem)) return reportError(error);
      this.#note(error);
      if (!catalog.problem) await catalog.refresh();
    }
  }
}

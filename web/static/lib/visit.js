// A visit is one showing of one address. Leaving it cancels its requests.

/** @import {Params} from "./address.js" */
/** @import {Content} from "./dom.js" */
/** @import {Dataset} from "../../types.js" */
import { link, split, withParams } from "./address.js";
import { Problem, getJSON } from "./api.js";
import { catalog } from "./catalog.js";
import { fill, h } from "./dom.js";
import { failure, loading } from "../parts/status.js";

/** @typedef {(address: string) => Promise<any>} Get */
/** @typedef {(visit: Visit, get: Get) => Promise<Content> | Content} View */
/** @typedef {(visit: Visit, dataset: Dataset, get: Get) => Promise<Content> | Content} DatasetView */

export class Visit {
  /** @type {Dataset | undefined} The version that the view shows. */
  dataset;
  /** @type {{name: string, revision: string} | undefined} The same, in a view of tensors. */
  tensorFile;
  /** @type {Promise<void>[]} One for each panel, in the order of their making. */
  loads = [];
  /** Whether a panel failed for a reason that may pass. */
  worthRetrying = false;
  #controller = new AbortController();
  signal = this.#controller.signal;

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
    this.#controller.abort();
  }

  /** @param {string} name */
  text(name, fallback = "") {
    return this.query.get(name) || fallback;
  }

  /** @param {string} name */
  integer(name, fallback = 0) {
    const text = this.text(name, String(fallback));
    if (!/^-?\d+$/.test(text)) throw new Problem(400, `${name} must be a whole number, not "${text}"`);
    return Number(text);
  }

  /**
   * Returns the link to this view with some parameters changed.
   * @param {Params} params
   */
  link(params) {
    return link(this.address, params);
  }

  /**
   * Returns an element that shows progress until `load` gives its content, or the reason that it cannot.
   * @param {(get: Get) => Promise<Content> | Content} load
   */
  panel(load) {
    const { element: waiting, onProgress } = loading();
    const panel = h("div.panel", waiting);
    /** @type {Get} */
    const get = (address) =>
      getJSON(withParams(address, { revision: this.dataset?.revision }), { signal: this.signal, onProgress });
    this.loads.push(this.#load(panel, async () => load(get)));
    return panel;
  }

  /** Resolves once every panel is loaded, those made meanwhile too. */
  async settled() {
    for (const load of this.loads) await load;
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
      fill(panel, failure(error));
      if (!(error instanceof Problem)) return reportError(error);
      this.worthRetrying ||= error.status !== 400;
      await catalog.refresh();
    }
  }
}

// The lists of datasets, tensor files and runs, kept current by polling.
// It fires "change" when a list or the connection does.

/** @import {Dataset, Report, TensorFile} from "../../types.js" */
import { Problem, apiURL, parse, send, sleep } from "./api.js";

/** Up to this size, a pass over a dataset is quick enough to start unasked. */
export const SMALL_BYTES = 256e6;

/** The lists never wait for work, so a server that takes this long over them has hung. */
const POLL_TIMEOUT_MS = 10_000;

/** @param {Dataset} dataset */
export const versionOf = ({ name, revision }) => `${name}/${revision}`;

/**
 * Only the start of the answer is timed, as a long list takes its time over a slow link.
 * @param {string} address
 */
async function fetchList(address) {
  const [timeout, request] = [AbortSignal.timeout(POLL_TIMEOUT_MS), new AbortController()];
  timeout.onabort = () => request.abort(timeout.reason);
  const response = await send(apiURL(address), request.signal);
  timeout.onabort = null;
  return response.text();
}

class Catalog extends EventTarget {
  /** @type {Dataset[]} */
  datasets = [];
  /** @type {TensorFile[]} */
  tensorFiles = [];
  /** @type {{name: string, sources: {dataset: string}[]}[]} */
  runs = [];
  /** How many data files are in no dataset. */
  nPassedOver = 0;
  /** @type {Problem | null} Why the last poll failed. */
  problem = null;
  #answer = "";
  /** @type {Map<string, Report | undefined>} A key for each version that the server has scanned. */
  #reports = new Map();

  /** @param {string} name */
  find(name) {
    return this.datasets.find((dataset) => dataset.name === name);
  }

  /** @param {string} name */
  findTensorFile(name) {
    return this.tensorFiles.find((file) => file.name === name);
  }

  async refresh() {
    const before = this.#answer;
    try {
      const lists = await Promise.all(["datasets", "tensors", "runs?wait=0"].map(fetchList));
      this.#answer = lists.join();
      ({ datasets: this.datasets, n_passed_over: this.nPassedOver } = parse(lists[0]));
      this.tensorFiles = parse(lists[1]).files;
      this.runs = parse(lists[2]).runs;
      this.problem = null;
    } catch (error) {
      this.problem = error instanceof Problem ? error : new Problem(0, String(error));
      this.#answer = this.problem.message;
    }
    if (this.#answer !== before) this.dispatchEvent(new Event("change"));
  }

  async watch() {
    for (;;) {
      await sleep(this.datasets.some((dataset) => dataset.state === "indexing") ? 400 : 1500);
      if (!document.hidden) await this.refresh();
    }
  }

  /**
   * Returns the findings, if this page has seen them for the dataset's revision.
   * @param {Dataset} dataset
   */
  report(dataset) {
    return this.#reports.get(versionOf(dataset));
  }

  /**
   * @param {Dataset} dataset
   * @param {Report} [report]
   */
  noteScan(dataset, report = this.report(dataset)) {
    this.#reports.set(versionOf(dataset), report);
  }

  /**
   * Tells whether counts and findings come at little cost: the dataset is small, or was scanned before.
   * @param {Dataset} dataset
   */
  isCheapToScan(dataset) {
    return dataset.bytes <= SMALL_BYTES || this.#reports.has(versionOf(dataset));
  }
}

export const catalog = new Catalog();

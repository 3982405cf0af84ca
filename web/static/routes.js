// Which view shows which address. A view's module is loaded when it is first needed.

/** @import {DatasetView, View, Visit} from "./lib/visit.js" */
import { at } from "./lib/address.js";
import { Problem } from "./lib/api.js";
import { catalog } from "./lib/catalog.js";
import { stateNotice } from "./parts/status.js";

/** @type {Record<string, () => Promise<{default: View}>>} */
const VIEWS = {
  "": () => import("./views/datasets.js"),
  tensors: () => import("./views/tensors.js"),
  "tensors/*": () => import("./views/tensors.js"),
  "tensors/*/*": () => import("./views/tensor.js"),
  api: () => import("./views/reference.js"),
};

/** @type {Record<string, () => Promise<{default: DatasetView}>>} These are under datasets/NAME. */
const DATASET_VIEWS = {
  "": () => import("./views/overview.js"),
  samples: () => import("./views/samples.js"),
  "samples/*": () => import("./views/sample.js"),
  batch: () => import("./views/batch.js"),
  findings: () => import("./views/findings.js"),
  search: () => import("./views/search.js"),
  tokens: () => import("./views/vocabulary.js"),
  "tokens/*": () => import("./views/token.js"),
  duplicates: () => import("./views/duplicates.js"),
  compare: () => import("./views/compare.js"),
};

/**
 * @param {Visit} visit
 * @returns {Promise<View>}
 */
export async function viewOf({ segments }) {
  const [section, name, ...rest] = segments;
  if (section === "tensors" && name) {
    const view = await load(VIEWS, segments);
    return (visit, get) => {
      visit.tensorFile = catalog.findTensorFile(name);
      return view(visit, get);
    };
  }
  if (section !== "datasets") return load(VIEWS, segments);
  if (!name) return load(VIEWS, []);

  const view = await load(DATASET_VIEWS, rest);
  return async (visit, get) => {
    let dataset = catalog.find(name);
    if (!dataset || dataset.state === "indexing") {
      await get(at({ name }));
      await catalog.refresh();
      dataset = catalog.find(name);
    }
    if (!dataset || dataset.state === "indexing") throw new Problem(503, "The files are being rewritten.");
    visit.dataset = dataset;
    return [stateNotice(dataset), dataset.state !== "failed" && (await view(visit, dataset, get))];
  };
}

/** Fetches the remaining views, so that none has to wait for its module or miss it in an outage. */
export const loadAllViews = () =>
  Promise.allSettled([...Object.values(VIEWS), ...Object.values(DATASET_VIEWS)].map((load) => load()));

/**
 * @template T
 * @param {Record<string, () => Promise<{default: T}>>} views
 * @param {string[]} segments
 */
async function load(views, [first = "", ...rest]) {
  const pattern = first + "/*".repeat(rest.filter(Boolean).length);
  if (!Object.hasOwn(views, pattern)) throw new Problem(404, "No view has this address.");
  return (await views[pattern]()).default;
}

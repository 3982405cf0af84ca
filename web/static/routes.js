// Which view shows which address. A view's module, under views/, is loaded when the view is first opened.

/** @import {DatasetView, View, Visit} from "./lib/visit.js" */
import { at } from "./lib/address.js";
import { Problem } from "./lib/api.js";
import { catalog } from "./lib/catalog.js";
import { imported } from "./lib/modules.js";
import { stateNotice } from "./parts/status.js";

/** @type {Record<string, string>} */
const VIEWS = {
  "": "datasets",
  datasets: "datasets",
  "passed-over": "passedover",
  tensors: "tensors",
  "tensors/*": "tensors",
  "tensors/*/*": "tensor",
  runs: "runs",
  "runs/*": "run",
  "runs/*/*/*": "step",
  api: "reference",
  "api/*": "reference",
};

/** @type {Record<string, string>} The views under datasets/NAME. */
const DATASET_VIEWS = {
  "": "overview",
  samples: "samples",
  "samples/*": "sample",
  batch: "batch",
  findings: "findings",
  search: "search",
  tokens: "vocabulary",
  "tokens/*": "token",
  tokenize: "tokenize",
  distribution: "distribution",
  duplicates: "duplicates",
  "duplicates/*": "duplicategroup",
  leaks: "leaks",
  "leaks/*": "leak",
  export: "export",
  compare: "compare",
};

/**
 * @param {Visit} visit
 * @param {Promise<void>} listed Resolves once the catalog has been fetched, while the view's module loads.
 * @returns {Promise<View>}
 */
export async function viewOf({ segments }, listed) {
  const [section, name, ...rest] = segments;
  const isOfDataset = section === "datasets" && Boolean(name);
  const [view] = await Promise.all([load(isOfDataset ? find(DATASET_VIEWS, rest) : find(VIEWS, segments)), listed]);
  if (catalog.problem?.needsKey()) return load("unlock");
  if (isOfDataset) return onDataset(name, view);
  return (visit, get) => {
    if (section === "tensors") visit.tensorFile = catalog.findTensorFile(name);
    return view(visit, get);
  };
}

/**
 * @param {string} name
 * @param {DatasetView} view
 * @returns {View}
 */
const onDataset = (name, view) => async (visit, get) => {
  let dataset = catalog.find(name);
  if (!dataset || dataset.state === "indexing") {
    await get(at({ name }));
    await catalog.refresh();
    dataset = catalog.find(name);
  }
  if (!dataset || dataset.state === "indexing") throw new Problem(503, "The files are being rewritten.");
  visit.dataset = dataset;
  if (dataset.state === "failed") return stateNotice(dataset);
  try {
    return [stateNotice(dataset), await view(visit, dataset, get)];
  } catch (error) {
    // The damage may be why the view failed, so its notice stays.
    return [stateNotice(dataset), visit.panel(() => Promise.reject(error))];
  }
};

/**
 * @param {Record<string, string>} views
 * @param {string[]} segments
 */
function find(views, [first = "", ...rest]) {
  const pattern = first + "/*".repeat(rest.filter(Boolean).length);
  if (!Object.hasOwn(views, pattern)) throw new Problem(404, "No view has this address.");
  return views[pattern];
}

/** @param {string} name */
const load = async (name) => (await imported(import(`./views/${name}.js`))).default;

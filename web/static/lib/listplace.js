// A sample's place in a filtered or sorted list, so that Previous and Next stay in that list.

/** @import {Dataset, Sample} from "../../types.js" */
/** @import {Get, Visit} from "./visit.js" */
import { at, link, markOf, withParams } from "./address.js";
import { filterOf, isFiltering } from "./filter.js";

/**
 * @typedef {object} ListPlace
 * @property {number} rank The sample's number in the list.
 * @property {number} total
 * @property {(rank: number) => string | Promise<string>} linkTo
 * @property {Sample} [entry] The sample as a filtered list has it, with the place of any finding.
 */

/**
 * Returns the sample's place in the list that the address names, or else in the dataset.
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Get} get
 * @param {number} index
 * @returns {Promise<ListPlace>}
 */
export async function getListPlace(visit, dataset, get, index) {
  const [filter, sort, show] = [filterOf(visit), visit.text("sort"), visit.text("show")];
  const inDataset = {
    rank: index,
    total: dataset.n_samples,
    linkTo: (/** @type {number} */ n) => link(at(dataset, "samples", n), { show }),
  };
  if (!isFiltering(filter) && !sort) return inDataset;

  const list = withParams(at(dataset, "samples"), { ...filter, sort, max_len: 0 });
  /** @type {(rank: number) => Promise<{total: number, samples: Sample[]}>} */
  const pageAt = (rank) => get(withParams(list, { offset: rank, limit: 1 }));
  const countEarlier = async () =>
    (await get(withParams(list, { where: [...visit.query.getAll("where"), `index<${index}`], limit: 0 }))).total;
  const rank = visit.text("rank") ? visit.integer("rank") : await countEarlier();
  const {
    total,
    samples: [entry],
  } = await pageAt(rank);
  if (entry?.index !== index) return inDataset; // The link is older than the files, or was edited.

  /** @param {number} rank */
  async function linkTo(rank) {
    // If the request fails, the list's own view says why.
    const [next] = (await pageAt(rank).catch(() => undefined))?.samples ?? [];
    if (!next) return link(at(dataset, "samples"), { ...filter, sort });
    return link(at(dataset, "samples", next.index), {
      ...filter,
      sort,
      rank,
      mark: markOf(next.position, next.end),
      show,
    });
  }
  return { rank, total, linkTo, entry };
}

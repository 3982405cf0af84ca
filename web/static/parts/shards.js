// A dataset's files, a page at a time.

/** @import {Dataset, Shard} from "../../types.js" */
/** @import {Get, Visit} from "../lib/visit.js" */
import { at, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { bytes, count } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { pager } from "./controls.js";
import { badge, table } from "./layout.js";

const SHARDS_PER_PAGE = 10;

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Get} get
 */
export async function shards(visit, dataset, get) {
  /** @type {{total: number, shards: Shard[]}} */
  const page = await get(withParams(at(dataset, "shards"), { offset: visit.integer("shard"), limit: SHARDS_PER_PAGE }));
  const rows = page.shards.map((shard) => [
    [
      h("a.mono", { href: shard.n_samples > 0 && sampleLink(dataset, shard.first_sample) }, literal(shard.path)),
      shard.state !== "ready" && [" ", badge(shard.state)],
      shard.problem && h("p.note", { title: shard.problem }, literal(shard.problem)),
    ],
    count(shard.n_samples),
    count(shard.n_tokens),
    bytes(shard.bytes),
  ]);
  return [
    table(["File.wide", "Samples.number", "Tokens.number.minor", "Size.number"], rows),
    pager(visit, page.total, SHARDS_PER_PAGE, { name: "shard" }),
  ];
}

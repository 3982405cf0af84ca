// Totals and findings for each value of a column, or for each shard.

/** @import {Dataset, Group, Shard} from "../../types.js" */
/** @import {Params} from "../lib/address.js" */
/** @import {Get, Visit} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { comparison, filterOf } from "../lib/filter.js";
import { count, percent } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { pager } from "./controls.js";
import { meter, table } from "./layout.js";
import { empty } from "./status.js";

const PAGE_SIZE = 25;

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {string} by
 */
export const groupsAddress = (visit, dataset, by) =>
  withParams(at(dataset, "groups"), { ...filterOf(visit), by, offset: visit.text("offset"), limit: PAGE_SIZE });

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Get} get
 * @param {string} by
 */
export async function groups(visit, dataset, get, by) {
  /** @type {[{total: number, groups: Group[]}, Shard[]]} */
  const [page, shards] = await Promise.all([
    get(groupsAddress(visit, dataset, by)),
    by === "shard" ? getAll(get, at(dataset, "shards"), "shards") : [],
  ]);
  if (!page.total) return empty("No sample matches", "Widen or clear the filter.");

  /** @type {(value: Group["value"], more?: Params) => string} */
  const listLink = (value, more) => {
    const shard = shards.find(({ path }) => path === value);
    const conditions = shard
      ? [`index>=${shard.first_sample}`, `index<${shard.first_sample + shard.n_samples}`]
      : [comparison(by, "=", value)];
    return link(at(dataset, "samples"), {
      ...filterOf(visit),
      where: [...visit.query.getAll("where"), ...conditions],
      ...more,
    });
  };
  const rows = page.groups.map(({ value, n_samples, n_tokens, n_trained_tokens, findings }) => [
    h(
      "a.preview",
      { href: listLink(value) },
      value === null || value === ""
        ? h("span.sign", value ?? "no value", value === "" && "empty")
        : literal(String(value)),
    ),
    count(n_samples),
    [count(n_tokens), meter(n_tokens / dataset.n_tokens)],
    ...(dataset.mask ? [percent(n_trained_tokens, n_tokens)] : []),
    h(
      "div.chips",
      Object.entries(findings).map(([finding, n]) =>
        h("a.chip", { href: listLink(value, { finding }) }, `${finding} `, h("b", count(n))),
      ),
    ),
  ]);
  const columns = [
    "Group.wide.clip",
    "Samples.number",
    "Tokens.number.minor",
    ...(dataset.mask ? ["Trained.number.minor"] : []),
    "Findings.half",
  ];
  return [table(columns, rows), pager(visit, page.total, PAGE_SIZE)];
}

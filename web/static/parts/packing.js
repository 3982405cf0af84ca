// What each way of packing a dataset into rows would pad and cut.

/** @import {Dataset} from "../../types.js" */
/** @import {Get, Visit} from "../lib/visit.js" */
import { at, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { numberField, options } from "./forms.js";
import { card, table } from "./layout.js";

const STRATEGIES = { truncate: "One sample a row", concatenate: "Concatenate", best_fit: "Best fit" };

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 */
export function packingCard(visit, dataset) {
  const control = options(visit, numberField("Sequence length", "seq_len", sequenceLength(dataset, visit)));
  return card(
    "Packing",
    control,
    visit.panel((get) => strategies(visit, dataset, get)),
  );
}

/**
 * The default is the power of two that holds nine samples in ten.
 * @param {Dataset} dataset
 * @param {Visit} visit
 */
const sequenceLength = ({ lengths }, visit) =>
  visit.text("seq_len", String(Math.min(8192, 2 ** Math.ceil(Math.log2(lengths.p90 || 1)))));

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {Get} get
 */
async function strategies(visit, dataset, get) {
  const seqLen = sequenceLength(dataset, visit);
  const answer = await get(withParams(at(dataset, "packing"), { seq_len: seqLen }));
  const rows = Object.entries(STRATEGIES).map(([key, label]) => {
    const { rows, pad_tokens, tokens_lost, samples_cut } = answer[key];
    const [slots, padding] = [Number(rows) * Number(seqLen), Number(pad_tokens)];
    return [
      [label, h("span.meter.fill", { style: { "--share": 1 - padding / slots || 0 } })],
      count(rows),
      h("span", { title: `${count(pad_tokens)} tokens` }, percent(padding, slots)),
      h("span", { title: `${count(tokens_lost)} tokens` }, percent(tokens_lost, dataset.n_tokens)),
      count(samples_cut),
    ];
  });
  return [table(["Strategy.wide", "Rows.number", "Padding.number", "Lost.number", "Samples cut.number.minor"], rows)];
}

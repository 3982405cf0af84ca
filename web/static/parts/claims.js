// What a dataset's header claims, beside what was measured, and what was assumed in reading it.

/** @import {Dataset} from "../../types.js" */
import { at, link } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { bytes, count, decimal } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { badge, facts, table } from "./layout.js";

/** @param {Dataset} dataset */
export function claims(dataset) {
  const { header, lengths, tokenizer, assumed } = dataset;
  /** @type {Record<string, unknown>} */
  const measured = { n_samples: dataset.n_samples, n_tokens: dataset.n_tokens };
  const show = (/** @type {unknown} */ value) =>
    typeof value === "number" && value < 1e15 ? count(value) : literal(String(value ?? "–"));
  const rows = Object.entries({ n_samples: null, n_tokens: null, ...header }).map(([key, claim]) => {
    const differs = claim !== null && key in measured && claim !== measured[key];
    return [h("code", literal(key)), show(claim), [differs && [badge("warning", "differs"), " "], show(measured[key])]];
  });
  const special = /** @type {const} */ (["bos", "eos", "pad"]).map((role) => {
    const id = tokenizer?.[role];
    return id != null && h("a", { href: link(at(dataset, "tokens", id)) }, `${role.toUpperCase()} ${id}`);
  });
  return [
    table(["Field.wide", "Header.number", "Measured.number"], rows),
    facts([
      [
        "Length",
        dataset.n_samples
          ? `${decimal(lengths.mean)} ± ${decimal(lengths.std)}; p90 ${count(lengths.p90)}, p99 ${count(lengths.p99)}`
          : null,
      ],
      [
        "Tokenizer",
        tokenizer
          ? [literal(tokenizer.name), `, ${count(tokenizer.size)} entries`]
          : ["None: start laltweb with ", h("code", "--tokenizer"), " to see text"],
      ],
      ["Special ids", special.some(Boolean) ? h("div.row", special) : null],
      ["Columns", dataset.columns.length ? literal(dataset.columns.map(({ name }) => name).join(", ")) : null],
      ["Index", bytes(dataset.index_bytes)],
      ["Assumed", assumed.length ? assumed.map((guess) => h("p", literal(guess))) : "Nothing"],
    ]),
  ];
}

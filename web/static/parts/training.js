// What a fine-tuning set trains on, by role.

/** @import {Dataset, Training} from "../../types.js" */
/** @import {Visit} from "../lib/visit.js" */
import { at, sampleLink } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { bytes, count, percent, plural } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { card, meter, table } from "./layout.js";
import { empty } from "./status.js";

const TITLE = "What is trained";
const ROLE_ORDER = ["system", "developer", "user", "assistant"];

/**
 * Roles are listed as a conversation has them, and the rest after.
 * @param {string} role
 */
const placeOf = (role) => (ROLE_ORDER.includes(role) ? ROLE_ORDER.indexOf(role) : ROLE_ORDER.length);

/**
 * Returns nothing for plain text, which has no mask, turns or examples.
 * @param {Visit} visit
 * @param {Dataset} dataset
 */
export function trainingCard(visit, dataset) {
  const hasStructure = Boolean(dataset.mask) || dataset.packed || dataset.measures.includes("turns");
  if (!hasStructure || !dataset.n_samples) return null;
  if (!catalog.isCheapToScan(dataset) && !visit.boolean("count")) {
    return card(
      TITLE,
      null,
      empty(
        "Not counted yet",
        h("a.button", { href: visit.link({ count: true }) }, `Read all ${bytes(dataset.bytes)}`),
      ),
    );
  }
  const body = visit.panel(async (get) => summary(dataset, await get(at(dataset, "training"))));
  return card(TITLE, h("a", { href: sampleLink(dataset, 0) }, "Read a sample →"), body);
}

/**
 * @param {Dataset} dataset
 * @param {Training} training
 */
function summary({ n_tokens }, { n_examples, n_trained_tokens, n_padding_tokens, mask, template, roles }) {
  const rows = Object.entries(roles)
    .toSorted(([a], [b]) => placeOf(a) - placeOf(b))
    .map(([role, { turns, tokens, trained_tokens }]) => [
      role === "none" ? h("span.note", "outside turns") : h("b.role", { "data-role": role }, literal(role)),
      role === "none" ? "" : count(turns),
      count(tokens),
      count(trained_tokens),
      percent(trained_tokens, tokens),
      meter(trained_tokens / tokens),
    ]);
  const about = [
    mask ? ["mask: ", h("code", literal(mask))] : "no mask, so every token is trained",
    template && [" · chat template: ", h("code", literal(template))],
    n_padding_tokens > 0 && ` · ${percent(n_padding_tokens, n_tokens)} padding`,
  ];
  return [
    h(
      "p",
      h("b", `${count(n_trained_tokens)} of ${plural(n_tokens, "token")} carry loss`),
      ` (${percent(n_trained_tokens, n_tokens)}), in ${plural(n_examples, "example")}.`,
    ),
    rows.length > 0 &&
      table(["Role", "Turns.number.minor", "Tokens.number", "Trained.number", "Share.number", ".wide.minor"], rows),
    h("p.note", about),
  ];
}

// One token: its bytes and count, where it occurs, what follows it, and its nearest embeddings.

/** @import {Dataset, Id, Token, Value} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { count, decimal, percent } from "../lib/format.js";
import { literal, sentence } from "../lib/text.js";
import { hitList, nextTokens } from "../parts/hits.js";
import { card, figures, heading, meter, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { tokenLink } from "../parts/tokens.js";
import { apiLinks } from "../parts/apilinks.js";

/** @typedef {{norm: Value, neighbors: {id: Id, piece: string | null, cosine: Value}[]}} Embedding */

const CONTEXTS = 20;
const FOLLOWERS = 8;

/** @type {Record<string, string>} */
const KINDS = {
  byte: "a byte",
  special: "special",
  unk: "the tokenizer's unknown",
  unused: "reserved",
  unknown: "not in the tokenizer",
};

/** @type {DatasetView} */
export default async function token(visit, dataset, get) {
  const address = at(dataset, "tokens", visit.segments[3]);
  /** @type {Token & {hex: string | null, kind: string, embedding: Embedding | null, embedding_note?: string}} */
  const { id, piece, hex, kind, count: times, embedding, embedding_note } = await get(address);
  catalog.noteScan(dataset);
  const neighbours = card(
    "Nearest embeddings",
    null,
    embedding ? nearest(dataset, embedding) : h("p.note", sentence(embedding_note ?? "")),
  );

  const contexts = visit.panel(async (get) => {
    if (!times)
      return h(
        "div.columns.lead",
        card("", null, empty("It never occurs", "Its embedding gets no training from this dataset.")),
        neighbours,
      );
    const { hits, next_tokens } = await get(withParams(at(dataset, "search"), { ids: id, limit: CONTEXTS }));
    const all = h("a", { href: link(at(dataset, "search"), { ids: id }) }, `All ${count(times)} →`);
    const follows =
      next_tokens.length > 0 && card("What follows", null, nextTokens(dataset, next_tokens.slice(0, FOLLOWERS)));
    return h("div.columns.lead", card("Contexts", all, hitList(dataset, hits)), h("div.panel", follows, neighbours));
  });

  return [
    heading(
      [`Token ${id} `, piece && h("span.token.hue0", literal(piece, true))],
      dataset.tokenizer && KINDS[kind],
      apiLinks(address),
    ),
    figures(
      ["Count", count(times)],
      ["Share of tokens", percent(times, dataset.n_tokens)],
      Boolean(hex) && ["Bytes", h("span.hex", hex?.toUpperCase().match(/\w\w/g)?.join(" "))],
      embedding !== null && ["Embedding norm", decimal(embedding.norm)],
    ),
    contexts,
  ];
}

/**
 * @param {Dataset} dataset
 * @param {Embedding} embedding
 */
function nearest(dataset, embedding) {
  const rows = embedding.neighbors.map((near) => [
    tokenLink(dataset, near),
    decimal(near.cosine, 3),
    meter(Number(near.cosine)),
  ]);
  return table(["Token", "Cosine.number", ".wide"], rows);
}

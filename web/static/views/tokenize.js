// Typed text as tokens, each with its count in the dataset.

/** @import {Dataset, Id, Span, Token} from "../../types.js" */
/** @import {DatasetView, Get} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { bytes, count, decimal, percent, plural } from "../lib/format.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { options, textField } from "../parts/forms.js";
import { card, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { legend, tokenLink, tokenRun } from "../parts/tokens.js";

/** Proxies refuse a URL of much over 8 kB. */
const IDS_A_REQUEST = 500;

/** @type {DatasetView} */
export default function tokenize(visit, dataset) {
  const text = visit.text("text");
  const address = withParams(at(dataset, "tokenize"), { text });
  const box = textField("Text", "text", text, {
    rows: 3,
    "data-keys": "/",
    placeholder: "Any text. Shift+Enter starts a new line.",
  });
  const result = () =>
    visit.panel(async (get) => {
      /** @type {{tokens: Id[], spans: Span[]}} */
      const { tokens, spans } = await get(address);
      const sample = { index: 0, length: tokens.length, start: 0, truncated: false, tokens, spans };
      const density =
        tokens.length > 0 && h("small", ` ${decimal(new Blob([text]).size / tokens.length, 3)} bytes a token`);
      const search = h("a", { href: link(at(dataset, "search"), { q: text }) }, "Search for it →");
      const offer = empty(
        "Not counted yet",
        h("a.button.primary", { href: visit.link({ count: true }) }, `Read all ${bytes(dataset.bytes)}`),
      );
      const isAsked = catalog.isCheapToScan(dataset) || visit.boolean("count");
      return [
        card(
          [plural(tokens.length, "token"), density],
          search,
          tokenRun(dataset, sample, "both"),
          legend(dataset, [sample]),
        ),
        tokens.length > 0 &&
          card("In this dataset", null, isAsked ? visit.panel((get) => counts(get, dataset, tokens)) : offer),
      ];
    });
  return [
    heading(
      "Tokenize",
      ["With ", literal(dataset.tokenizer?.name ?? "no tokenizer"), ", and no BOS or EOS added."],
      text && apiLinks(address),
    ),
    card("", null, options(visit, box, h("button.primary", "Tokenize"))),
    text && result(),
  ];
}

/**
 * @param {Get} get
 * @param {Dataset} dataset
 * @param {Id[]} tokens
 */
async function counts(get, dataset, tokens) {
  const ids = [...new Set(tokens)];
  /** @type {Map<Id, Token>} */
  const counted = new Map();
  for (let from = 0; from < ids.length; from += IDS_A_REQUEST) {
    const page = await get(
      withParams(at(dataset, "tokens"), { ids: ids.slice(from, from + IDS_A_REQUEST), limit: IDS_A_REQUEST }),
    );
    for (const token of page.tokens) counted.set(token.id, token);
  }
  catalog.noteScan(dataset);
  const rows = ids.map((id) => {
    const token = counted.get(id) ?? { id, piece: null, count: 0 };
    return [
      id,
      tokenLink(dataset, token),
      token.count ? count(token.count) : h("span.note", "never"),
      percent(token.count, dataset.n_tokens),
    ];
  });
  return table(["Id.number.dim", "Token.wide", "Count.number", "Share.number"], rows);
}

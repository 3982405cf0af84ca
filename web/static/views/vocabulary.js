// How often each token occurs: the rank-frequency plot, and the list down to the unused ones.

/** @import {Counts, Dataset} from "../../types.js" */
/** @import {DatasetView, Get} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { catalog } from "../lib/catalog.js";
import { h, svg } from "../lib/dom.js";
import { count, decimal, percent, plural } from "../lib/format.js";
import { literal, withoutSigns } from "../lib/text.js";
import { axis, logScale } from "../parts/axis.js";
import { choice, pager } from "../parts/controls.js";
import { field, options } from "../parts/forms.js";
import { listButton } from "../parts/download.js";
import { card, figures, heading, meter, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { tokenLink } from "../parts/tokens.js";
import { explain } from "../parts/tooltip.js";
import { apiLinks } from "../parts/apilinks.js";

const PAGE_SIZE = 15;
const HEAD_RANKS = 2000;
const RANK_RATIO = 1.25;

/** @type {DatasetView} */
export default function vocabulary(visit, dataset) {
  const q = visit.text("q");
  const address = withParams(at(dataset, "tokens"), {
    ...pieceQuery(dataset, q),
    finding: visit.text("finding"),
    sort: visit.text("sort"),
    offset: visit.text("offset"),
    limit: PAGE_SIZE,
  });

  const body = visit.panel(async (get) => {
    /** @type {Counts[]} */
    const [head, page] = await Promise.all([
      get(withParams(at(dataset, "tokens"), { limit: HEAD_RANKS })),
      get(address),
    ]);
    catalog.noteScan(dataset);
    const { n_distinct, n_trained_tokens } = head;
    const unused = head.total - n_distinct;
    const rows = page.tokens.map((token) => [
      token.id,
      tokenLink(dataset, token),
      token.count ? count(token.count) : h("span.note", "unused"),
      [percent(token.count, dataset.n_tokens), meter(token.count / head.tokens[0].count)],
    ]);
    const label = dataset.tokenizer ? "Piece or #id" : "Id";
    const filter = options(visit, field(label, "q", q, { type: "search", size: 10, "data-keys": "/" }));
    const order = choice(
      visit,
      "sort",
      { "-count": "Common", count: "Unused and rare", id: "By id" },
      { offset: null },
    );
    return [
      figures(
        ["Ids in use", count(n_distinct), n_distinct > 0 && `from ${head.min_id} to ${head.max_id}`],
        dataset.n_vocab !== null && [
          "Unused",
          h("a", { href: visit.link({ sort: "count", q: null, offset: null }) }, count(unused)),
          `${percent(unused, dataset.n_vocab)} of the vocabulary`,
        ],
        ["Entropy", decimal(head.entropy_bits, 3), "bits a token"],
        n_trained_tokens !== null && [
          "Trained on",
          percent(n_trained_tokens, dataset.n_tokens),
          plural(n_trained_tokens, "token"),
        ],
      ),
      h(
        "div.columns",
        card(
          "Count by rank",
          null,
          n_distinct ? visit.panel((get) => rankPlot(dataset, head, get)) : empty("No tokens"),
        ),
        card(
          "",
          null,
          h("div.card-top", filter, order),
          visit.text("finding") &&
            h(
              "div.row",
              h("a.condition", { href: visit.link({ finding: null, offset: null }) }, literal(visit.text("finding"))),
            ),
          rows.length
            ? table(["Id.number.dim", "Token.wide", "Count.number", "Share.number"], rows)
            : empty("No token matches"),
          dataset.tokenizer &&
            /^\d+$/.test(q) &&
            h("a", { href: visit.link({ q: `#${q}`, offset: null }) }, `The token with id ${q} →`),
          pager(visit, page.total, PAGE_SIZE),
        ),
      ),
    ];
  });
  return [
    heading(
      "Vocabulary",
      "Every id, counted over the whole dataset.",
      listButton(address, "tokens"),
      apiLinks(address),
    ),
    body,
  ];
}

/**
 * Reads the filter as the list spells tokens: with signs for spaces, bytes in hex, and "#" before an id.
 * @param {Dataset} dataset
 * @param {string} typed
 */
function pieceQuery({ tokenizer }, typed) {
  if (!tokenizer || /^#-?\d+$/.test(typed.trim())) return { ids: typed.replaceAll("#", "").trim() };
  return { q: withoutSigns(typed).replace(/0x([\da-f]{2})\b/gi, (_, hex) => `0x${hex.toUpperCase()}`) };
}

/**
 * Both axes are logarithmic, so past the commonest tokens a few ranks draw the whole curve.
 * @param {Dataset} dataset
 * @param {Counts} head
 * @param {Get} get
 */
async function rankPlot(dataset, { n_distinct, tokens }, get) {
  /** @type {number[]} */
  const ranks = [];
  for (let rank = 1; rank < n_distinct; rank = Math.max(rank + 1, Math.round(rank * RANK_RATIO))) ranks.push(rank);
  ranks.push(n_distinct);
  const tokenAt = async (/** @type {number} */ rank) =>
    tokens[rank - 1] ?? (await get(withParams(at(dataset, "tokens"), { offset: rank - 1, limit: 1 }))).tokens[0];
  const points = await Promise.all(ranks.map(tokenAt));

  const x = logScale(1, Math.max(n_distinct, 2) * 1.1);
  const y = logScale(0.8, tokens[0].count * 1.5);
  const places = points.map((token, i) => [x.place(ranks[i]), y.place(token.count)]);
  const line = places.map(([x, y]) => `${x},${1 - y}`).join(" ");
  const drawing = svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    y.ticks.map((tick) => svg("path", { d: `M0 ${1 - y.place(tick)}H1` })),
    svg("polygon", { points: `0,1 ${line} ${x.place(n_distinct)},1` }),
    svg("polyline", { points: line }),
  );
  const dots = points.map((token, i) => {
    const style = { "--x": places[i][0], "--y": places[i][1] };
    return h("a.dot", {
      href: link(at(dataset, "tokens", token.id)),
      tabindex: -1,
      "aria-label": `Rank ${ranks[i]}`,
      style,
    });
  });
  const plot = explain(h("div.plot", drawing, dots), ".dot", (dot) => {
    const i = dots.indexOf(dot);
    return [
      h("b", literal(points[i].piece ?? `#${points[i].id}`, true)),
      h("p", `rank ${count(ranks[i])} · ${plural(points[i].count, "time")}`),
    ];
  });
  return [
    h("div.ranks", axis("y", y), plot, axis("x", x)),
    h("p.note", "On these log scales, natural text falls close to a straight line."),
  ];
}

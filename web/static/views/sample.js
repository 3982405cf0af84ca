// One sample, a window of tokens at a time. A side of a pair has the other beside it.

/** @import {Dataset, Sample} from "../../types.js" */
/** @import {ListPlace} from "../lib/listplace.js" */
/** @import {DatasetView, Visit} from "../lib/visit.js" */
import { at, link, sampleLink, withParams } from "../lib/address.js";
import { Problem } from "../lib/api.js";
import { catalog } from "../lib/catalog.js";
import { h } from "../lib/dom.js";
import { conditionsOf, filterOf } from "../lib/filter.js";
import { count, plural } from "../lib/format.js";
import { getListPlace } from "../lib/listplace.js";
import { imported } from "../lib/modules.js";
import { getWindow } from "../lib/samples.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { choice, pager, stepper } from "../parts/controls.js";
import { STRUCTURE, structuredRun } from "../parts/conversation.js";
import { jumps } from "../parts/jumps.js";
import { card, heading } from "../parts/layout.js";
import { columnsCard, textCard } from "../parts/sampledetails.js";
import { empty, notice } from "../parts/status.js";
import { legend } from "../parts/tokens.js";

const WINDOW = 256;
/** A conversation is read whole, where a document is only looked into. */
const CONVERSATION_WINDOW = 1024;
const CONTEXT_BEFORE_MARK = 64;
const LIST_PAGE_SIZE = 25;
const SHOWS = { text: "Text", both: "Text and ids", ids: "Ids" };

/** @type {DatasetView} */
export default async function sampleView(visit, dataset, get) {
  const typed = visit.segments[3];
  if (!/^-?\d+$/.test(typed)) throw new Problem(400, `a sample's number must be a whole number, not "${typed}"`);
  const index = Number(typed) < 0 ? Number(typed) + dataset.n_samples : Number(typed);
  if (index < 0 || index >= dataset.n_samples) return missing(visit, dataset, typed, index);

  const size = dataset.mask || dataset.packed ? CONVERSATION_WINDOW : WINDOW;
  const mark = visit.range("mark");
  const start = visit.integer("start", !mark || mark[1] < size ? 0 : Math.max(0, mark[0] - CONTEXT_BEFORE_MARK));
  const window = { start, size, include: [...STRUCTURE, "source", ...(dataset.columns.length ? ["columns"] : [])] };
  const partner = dataset.pair ? catalog.find(dataset.pair) : undefined;
  const text = dataset.tokenizer && textCard(visit, dataset, index, Math.max(0, start));
  const [sample, other, place, findings, runs] = await Promise.all([
    getWindow(get, dataset, index, window),
    partner && index < partner.n_samples ? getWindow(get, partner, index, window) : undefined,
    getListPlace(visit, dataset, get, index),
    visit.text("finding") ? imported(import("../parts/finding.js")) : undefined,
    catalog.runs.length ? imported(import("../parts/seen.js")) : undefined,
  ]);

  const { length, source } = sample;
  const show = visit.oneOf("show", Object.keys(SHOWS));
  /** @type {(side: Dataset, sample: Sample) => HTMLElement} */
  const tokens = (side, sample) =>
    sample.length
      ? structuredRun(side, sample, show, side === dataset ? mark : undefined)
      : empty("This sample holds no tokens");
  const sides =
    partner &&
    other &&
    sideBySide(
      [
        [dataset, sample],
        [partner, other],
      ],
      tokens,
    );
  const longest = Math.max(length, other?.length ?? 0);
  const wanted = Math.max(start, mark?.[0] ?? 0);
  const origin = source && [
    " · ",
    literal(source.shard),
    source.offset !== null && ` at byte ${count(source.offset)}`,
    source.id && [" · document ", literal(source.id)],
  ];
  const include = dataset.tokenizer ? ["text", "spans", ...window.include] : window.include;
  const address = withParams(at(dataset, "samples", index), { start: start || null, max_len: size, include });

  return [
    heading(
      [`Sample ${count(index)}`, h("small", ` of ${count(dataset.n_samples)}`)],
      [plural(length, "token"), origin],
      apiLinks(address),
    ),
    place.entry && findings?.findingNotice(visit, dataset, faultIn(dataset, place.entry)),
    card(
      "",
      null,
      controls(visit, dataset, index, place),
      wanted >= Math.max(1, longest) &&
        notice(
          "warning",
          `There is no position ${count(wanted)}`,
          `This sample has ${plural(length, "token")}, counted from 0.`,
        ),
      sides ?? tokens(dataset, sample),
      legend(dataset, other ? [sample, other] : [sample]),
      !sample.spans && h("p.note", "Start laltweb with ", h("code", "--tokenizer"), " to read these ids as text."),
      pager(visit, longest, size, { name: "start", offset: start, base: 0 }),
    ),
    runs?.seenCard(visit, dataset, index),
    columnsCard(dataset, sample),
    text,
  ];
}

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {number} index
 * @param {ListPlace} place
 */
function controls(visit, dataset, index, { rank, total, linkTo, entry }) {
  const outcome = h("div.outcome");
  const [filter, sort] = [filterOf(visit), visit.text("sort")];
  const phrases = [...conditionsOf(filter).map(({ phrase }) => phrase), sort && `sorted by ${sort}`].filter(Boolean);
  const list = link(at(dataset, "samples"), { ...filter, sort, offset: rank - (rank % LIST_PAGE_SIZE) || null });
  return [
    h(
      "div.card-top",
      stepper(rank, total - 1, linkTo, ["Random", () => linkTo(Math.floor(Math.random() * total))]),
      jumps(visit, dataset, index, outcome),
      dataset.tokenizer && choice(visit, "show", SHOWS),
    ),
    entry &&
      h(
        "p.note",
        `Number ${count(rank + 1)} of ${count(total)} in `,
        h("a", { href: list }, "the list"),
        ": ",
        literal(phrases.join(", ")),
      ),
    outcome,
  ];
}

/**
 * Says where in a sample its finding lies.
 * @param {Dataset} dataset
 * @param {Sample} entry
 */
function faultIn(dataset, { position, original }) {
  const where =
    position == null
      ? "It concerns this sample as a whole."
      : `In this sample it starts at position ${count(position)}, marked below.`;
  return [
    where,
    original != null && [
      " The original is ",
      h("a", { href: sampleLink(dataset, original) }, `sample ${count(original)}`),
      ".",
    ],
  ];
}

/**
 * @param {[Dataset, Sample][]} sides
 * @param {(side: Dataset, sample: Sample) => HTMLElement} draw
 */
function sideBySide(sides, draw) {
  const chosenFirst = sides.toSorted(([a], [b]) => a.name.localeCompare(b.name));
  const columns = chosenFirst.map(([side, sample]) => {
    const title = h(
      "a",
      { href: sampleLink(side, sample.index) },
      side.name.endsWith("rejected") ? "Rejected" : "Chosen",
    );
    return h("section.stack", h("h3", title, h("small", ` ${plural(sample.length, "token")}`)), draw(side, sample));
  });
  return h("div.sides", columns);
}

/**
 * Keeps the controls for a sample that does not exist.
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {string} typed
 * @param {number} index
 */
function missing(visit, dataset, typed, index) {
  const total = dataset.n_samples;
  const linkTo = (/** @type {number} */ n) => link(at(dataset, "samples", n), { show: visit.text("show") });
  const reason =
    dataset.state === "damaged" && index >= 0
      ? `Sample ${typed} cannot be read: the files are damaged, and only ${plural(total, "sample")} are intact.`
      : `There is no sample ${typed}: the dataset has ${count(total)}, counted from 0.`;
  const rank = index < 0 ? -1 : total;
  return [
    heading(`Sample ${typed}`, null),
    card(
      "",
      null,
      total > 0 && controls(visit, dataset, total - 1, { rank, total, linkTo }),
      notice("error", "Not found", reason),
    ),
  ];
}

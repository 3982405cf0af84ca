// One sample, a window of tokens at a time.

/** @import {Dataset} from "../../types.js" */
/** @import {DatasetView, Visit} from "../lib/visit.js" */
import { at, link, withParams } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { getWindow, textOf } from "../lib/samples.js";
import { literal } from "../lib/text.js";
import { choice, pager, stepper } from "../parts/controls.js";
import { form, numberField } from "../parts/forms.js";
import { card, heading } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { legend, tokenRun } from "../parts/tokens.js";
import { apiLinks } from "../parts/apilinks.js";

const WINDOW = 256;
const CONTEXT_BEFORE_MARK = 64;

/** @type {DatasetView} */
export default async function sample(visit, dataset, get) {
  const [first, last] = visit.range("mark") ?? [-1, -1];
  const start = visit.integer("start", last < WINDOW ? 0 : Math.max(0, first - CONTEXT_BEFORE_MARK));
  const include = dataset.tokenizer ? "text,spans,labels,source" : "labels,source";
  const address = withParams(at(dataset, "samples", visit.segments[3]), {
    start: start || null,
    max_len: WINDOW,
    include,
  });
  const sample = await getWindow(get, dataset, visit.segments[3], {
    start,
    size: WINDOW,
    include: ["labels", "source"],
  });

  const { index, length, source } = sample;
  const show = visit.text("show", "text");
  const to = (/** @type {number} */ index) => link(at(dataset, "samples", index), { show: visit.text("show") });
  const steps = stepper(index, dataset.n_samples - 1, to, [
    "Random",
    () => to(Math.floor(Math.random() * dataset.n_samples)),
  ]);
  const outcome = h("div.outcome");
  const origin = source && [
    " · ",
    literal(source.shard),
    source.offset !== null && ` at byte ${count(source.offset)}`,
    source.id && [" · document ", literal(source.id)],
  ];

  return [
    heading(
      [`Sample ${count(index)}`, h("small", ` of ${count(dataset.n_samples)}`)],
      [plural(length, "token"), origin],
      apiLinks(address),
    ),
    card(
      "",
      null,
      h(
        "div.card-top",
        steps,
        jumps(visit, dataset, index, outcome),
        sample.spans && choice(visit, "show", { text: "Text", both: "Text and ids", ids: "Ids" }),
      ),
      outcome,
      length ? tokenRun(dataset, sample, show, [first, last]) : empty("This sample holds no tokens"),
      legend(dataset, [sample]),
      !sample.spans && h("p.note", "Start laltweb with ", h("code", "--tokenizer"), " to read these ids as text."),
      pager(visit, length, WINDOW, { name: "start", offset: start, base: 0 }),
    ),
    sample.spans &&
      card(
        "As plain text",
        null,
        h(
          "p.decoded",
          { translate: "no" },
          textOf(sample)
            .split("\n")
            .map((line) => [literal(line), "\n"]),
        ),
      ),
  ];
}

/**
 * @param {Visit} visit
 * @param {Dataset} dataset
 * @param {number} index
 * @param {HTMLElement} outcome Where to say that a token cannot be found.
 */
function jumps(visit, dataset, index, outcome) {
  /** @type {(index: number | string, mark?: number | string) => void} */
  const go = (index, mark) => location.assign(link(at(dataset, "samples", index), { mark, show: visit.text("show") }));
  /** @param {Record<string, string>} values */
  function locate({ token }) {
    const search = visit.panel(async (get) => {
      const { index, position } = await get(withParams(at(dataset, "locate"), { token }));
      go(index, position);
      return null;
    });
    fill(outcome, search);
  }
  // These give up the focus once used, so that the keys step again.
  const required = { required: true };
  const forms = [
    form(
      (values) => go(values.index),
      numberField("Go to sample", "index", "", { ...required, placeholder: index, "data-keys": "g" }),
    ),
    form(
      (values) => go(index, values.position),
      numberField("position", "position", "", { ...required, placeholder: 0 }),
    ),
    form(
      locate,
      numberField("dataset token", "token", "", {
        ...required,
        placeholder: 0,
        title: "A position among all the tokens",
      }),
    ),
  ];
  return h("div.row.jumps", { "data-once": true }, forms);
}

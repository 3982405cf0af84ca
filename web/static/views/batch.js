// A seeded batch, as rows of tokens or as the padded matrix that a model gets.

/** @import {Dataset, Sample} from "../../types.js" */
/** @import {DatasetView} from "../lib/visit.js" */
import { at, sampleLink, withParams } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { filterOf } from "../lib/filter.js";
import { count, percent, shape } from "../lib/format.js";
import { clip, getBeginnings } from "../lib/samples.js";
import { choice, stepper } from "../parts/controls.js";
import { numberField, options } from "../parts/forms.js";
import { fileButton } from "../parts/download.js";
import { filterBar } from "../parts/filterbar.js";
import { card, figures, heading } from "../parts/layout.js";
import { empty } from "../parts/status.js";
import { groupsOf, legend, tokenRows } from "../parts/tokens.js";
import { apiLinks } from "../parts/apilinks.js";

const MAX_DRAWN_TOKENS = 8192;
const MAX_DRAWN_ROWS = 256;

/** @type {DatasetView} */
export default function batch(visit, dataset) {
  const stepNumber = visit.integer("step");
  const params = {
    seed: visit.text("seed", "0"),
    step: stepNumber,
    size: visit.text("size", "8"),
    max_len: visit.integer("max_len", 128),
  };
  const address = withParams(at(dataset, "batch"), { ...params, ...filterOf(visit) });
  const reseeded = () => visit.link({ seed: Math.floor(Math.random() * 1e6), step: null });

  const controls = h(
    "div.card-top",
    options(
      visit,
      numberField("Seed", "seed", params.seed),
      numberField("Step", "step", params.step, { size: 4 }),
      numberField("Size", "size", params.size, { size: 3 }),
      numberField("Cut at", "max_len", params.max_len, { size: 4 }),
    ),
    stepper(stepNumber, Infinity, (step) => visit.link({ step }), ["New seed", reseeded]),
  );

  const result = visit.panel(async (get) => {
    const { epoch, samples } = await getBeginnings(get, dataset, address, {
      size: params.max_len,
      include: ["labels", "attention_mask"],
    });
    if (!samples.length) return card("", null, empty("The batch is empty", "No sample is there to draw from."));
    const width = samples.reduce((most, s) => Math.max(most, s.tokens.length), 0);
    const tokens = samples.reduce((sum, s) => sum + (s.attention_mask?.filter(Boolean) ?? s.tokens).length, 0);
    const slots = samples.length * width;

    const rows = samples.slice(0, MAX_DRAWN_ROWS);
    const columns = Math.min(width, Math.floor(MAX_DRAWN_TOKENS / rows.length));
    const draw = visit.oneOf("show", ["rows", "matrix"]) === "matrix" ? matrix : tokenRows;
    return [
      figures(
        ["Shape", shape([samples.length, width])],
        ["Tokens", count(tokens)],
        ["Padding", percent(slots - tokens, slots)],
        ["Samples cut", count(samples.filter((s) => s.truncated).length)],
        ["Epoch", count(epoch)],
      ),
      card(
        `Step ${count(stepNumber)}`,
        choice(visit, "show", { rows: "Rows", matrix: "Padded matrix" }),
        draw(
          dataset,
          rows.map((s) => clip(s, 0, columns)),
          columns,
        ),
        legend(dataset, rows),
        rows.length * columns < slots &&
          h("p.note", `Only ${shape([rows.length, columns])} are drawn. A download holds them all.`),
      ),
    ];
  });

  const downloads = ["npy", "npz"].map((format) =>
    fileButton(`.${format}`, withParams(address, { format, revision: dataset.revision })),
  );
  return [
    heading(
      "Batch",
      "The same seed and step give the same batch, anywhere.",
      downloads,
      apiLinks(withParams(address, { include: dataset.mask && "labels,attention_mask" }), { arrays: true }),
    ),
    card("", null, controls, filterBar(visit, dataset)),
    result,
  ];
}

/** @type {(dataset: Dataset, samples: Sample[], width: number) => HTMLElement} */
function matrix(dataset, samples, width) {
  const pad = dataset.tokenizer?.pad ?? 0;
  const rows = samples.map((sample) => {
    const cells = groupsOf(dataset, sample).flatMap(({ ids, kinds, text }) =>
      ids.map((id) => h("td", { class: `hue0 ${kinds.join(" ")}`, title: text }, id)),
    );
    const padded = Array.from({ length: width }, (_, i) => cells[i] ?? h("td.pad", { title: "padding" }, pad));
    return h(
      "tr",
      h("th", { scope: "row" }, h("a", { href: sampleLink(dataset, sample.index) }, sample.index)),
      padded,
    );
  });
  const positions = Array.from({ length: width }, (_, i) => h("th", { scope: "col" }, i));
  return h("div.scroll.tall", { tabindex: 0 }, h("table.grid", h("tr", h("th"), positions), rows));
}

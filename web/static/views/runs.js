// The training runs that the config describes.
/** @import {Run} from "../../runtypes.js" */
/** @import {View} from "../lib/visit.js" */

import { link } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { compact, count } from "../lib/format.js";
import { atRun } from "../lib/runs.js";
import { literal } from "../lib/text.js";
import { apiLinks } from "../parts/apilinks.js";
import { badge, card, heading, table } from "../parts/layout.js";
import { empty } from "../parts/status.js";

const COLUMNS = ["Run.wide", "Trainer.minor", "Sources.number.minor", "Steps.number", "Tokens.number"];

/** @type {View} */
export default async function runs(_, get) {
  /** @type {{runs: Run[]}} */
  const { runs } = await get("runs");
  const rows = runs.map((run) => [
    [
      h("a.name", { href: link(atRun(run)) }, literal(run.name)),
      run.problem && [" ", badge("failed", "refused"), h("p.note", { title: run.problem }, literal(run.problem))],
    ],
    run.trainer,
    count(run.sources.length),
    count(run.n_steps),
    run.state === "ready" ? compact(run.n_tokens) : count(null),
  ]);
  const none = empty("No runs", "Describe one in a [runs.NAME] table of the file that --config names.");
  return [
    heading("Runs", "What each step of a training run held, to the token.", apiLinks("runs")),
    card("", null, rows.length ? table(COLUMNS, rows) : none),
  ];
}

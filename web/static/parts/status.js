// What a view says when it has no answer to show: loading, empty, damaged or refused.

/** @import {Content} from "../lib/dom.js" */
/** @import {Dataset} from "../../types.js" */
import { Problem } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { literal, sentence } from "../lib/text.js";

/** @type {Record<number, [title: string, advice: string]>} */
const PROBLEMS = {
  0: ["Cut off from the server", "Check that laltweb and any tunnel still run. This page reconnects by itself."],
  400: ["That request cannot be answered", ""],
  401: ["The key is missing or wrong", ""],
  403: ["Access is refused", ""],
  404: ["Not found", ""],
  409: ["The files have changed", "Reload to see the new version."],
  422: ["This data cannot be read that way", ""],
  503: ["The server is busy", "Reload in a moment."],
};

/** @param {Problem} problem */
export const advice = (problem) => PROBLEMS[problem.status]?.[1];

/**
 * @param {"error" | "warning" | "good" | "neutral"} tone
 * @param {string} title
 * @param {...Content} lines
 */
export const notice = (tone, title, ...lines) =>
  h(
    `div.notice.${tone}`,
    { role: tone === "error" && "alert" },
    h("b", title),
    lines.map((line) => line && h("p", line)),
  );

/**
 * @param {unknown} error
 * @param {Content} [wayOut] A link or a hint to add.
 */
export function failure(error, wayOut) {
  const problem = error instanceof Problem ? error : new Problem(500, String(error));
  const title = PROBLEMS[problem.status]?.[0] ?? "Something went wrong";
  return notice("error", title, sentence(problem.message), advice(problem), wayOut);
}

/** @param {Dataset} dataset */
export function stateNotice({ state, problem, header, n_samples }) {
  const cause = literal(problem ?? "");
  if (state === "failed") {
    return notice(
      "error",
      "This dataset cannot be opened",
      cause,
      "It opens by itself once the files are mended. A new flag needs a restart.",
    );
  }
  const lost = Number(header?.n_samples) - n_samples;
  const extent =
    lost > 0 &&
    `In all, ${count(lost)} of the ${count(n_samples + lost)} samples that the header claims cannot be read.`;
  return state === "damaged" && notice("warning", "Damaged: only the intact part is shown and counted", cause, extent);
}

/**
 * @param {string} title
 * @param {...Content} hint
 */
export const empty = (title, ...hint) => h("div.empty", h("b", title), h("p", hint));

/** @param {number} [value] From 0 to 1; left out when it is unknown. */
export const progressBar = (value) => h("progress", { value, "aria-label": "Progress" });

/** Returns a placeholder, and the function that reports progress in it. */
export function loading() {
  const element = h("div.loading", progressBar(), h("p", "Loading…"));
  /** @type {(state: string, progress: number) => void} */
  const onProgress = (state, progress) => {
    const work = state === "indexing" ? "Indexing" : "Reading all of the data";
    fill(element, progressBar(progress), h("p", `${work}: ${Math.floor(100 * progress)}%`));
  };
  return { element, onProgress };
}

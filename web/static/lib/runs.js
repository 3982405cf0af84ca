// What the views of a training run share.
/** @import {Run, SkippedCheck} from "../../runtypes.js" */
/** @import {Id} from "../../types.js" */

import { link, path } from "./address.js";
import { catalog } from "./catalog.js";
import { plural } from "./format.js";

/**
 * Returns the address of something in a run.
 * @param {{name: string}} run
 * @param {...(string | Id)} segments
 */
export const atRun = (run, ...segments) => path("runs", run.name, ...segments);

/**
 * @param {{name: string}} run
 * @param {number} step
 */
export const stepLink = (run, step) => link(atRun(run, "steps", step));

/** @param {Run} run */
export const lastStep = (run) => run.first_step + run.n_steps - 1;

/** @param {{sources: {dataset: string}[]}} run */
export const datasetsOf = (run) => run.sources.flatMap((source) => catalog.find(source.dataset) ?? []);

/**
 * Says what the findings leave out, so that a row without any does not pass for clean.
 * @param {SkippedCheck[] | null} skipped
 */
export function skippedNote(skipped) {
  const codes = [...new Set(skipped?.map((check) => check.code))];
  return (
    codes.length > 0 && `${plural(codes.length, "check")} could not run on one source or more: ${codes.join(", ")}.`
  );
}

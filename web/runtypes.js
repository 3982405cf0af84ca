// What the API replies about training runs. openapi.yaml describes each field.
/** @import {Sample} from "./types.js" */

/**
 * @typedef {object} RunSource Its numbers are null until the run is ready.
 * @property {string} dataset
 * @property {number} weight
 * @property {number} n_tokens
 * @property {number} n_tokens_held
 * @property {number} epochs
 */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} revision
 * @property {string} trainer
 * @property {"pending" | "ready" | "failed"} state
 * @property {string | null} problem
 * @property {number} first_step
 * @property {number} n_steps
 * @property {number} n_tokens
 * @property {RunSource[]} sources
 * @property {string[]} assumed
 */

/**
 * @typedef {object} Bin
 * @property {number} first_step
 * @property {number} last_step
 * @property {number | null} loss
 * @property {number | null} max_loss
 * @property {number | null} peak_step
 * @property {number} n_tokens
 * @property {Record<string, number>} sources
 * @property {Record<string, number> | null} findings
 * @property {number | null} n_flagged_tokens
 */

/** @typedef {{step: number, from_step: number, peak_step: number, loss: number | null, baseline: number}} Spike */
/** @typedef {{dataset: string, code: string, reason: string}} SkippedCheck */

/**
 * @typedef {object} Timeline
 * @property {number} first_step
 * @property {number} last_step
 * @property {string | null} log
 * @property {Bin[]} bins
 * @property {Spike[]} spikes
 * @property {number} n_spikes
 * @property {SkippedCheck[] | null} skipped
 * @property {string[]} assumed
 */

/** @typedef {{index: number, start: number, end: number, findings?: string[]}} Piece */
/** @typedef {{score: number, reason: string, surprisal: number, distinct: number, flagged: number}} Oddness */

/**
 * @typedef {Pick<Sample, "length" | "tokens" | "spans" | "labels" | "attention_mask"> &
 *   {row: number, micro: number, rank: number, dataset: string, pieces: Piece[], unusual?: Oddness}} Row
 */

export {};

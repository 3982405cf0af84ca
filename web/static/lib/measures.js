// Measures and columns: the values that each sample has.

/** @import {Dataset} from "../../types.js" */

/** @type {Record<string, string>} */
export const MEANINGS = {
  length: "Tokens in the sample",
  trained: "Tokens that carry loss",
  turns: "Turns of the conversation",
  distinct: "Distinct ids over length. Low is repetitive",
  repeated: "The share of tokens in a 13-token span that came earlier in the sample",
  bytes_per_token: "Low for text that the tokenizer was not made for",
  surprisal: "Mean bits a token, under this dataset's own counts. High for base64 and noise",
};

const WHOLE_MEASURES = ["length", "trained", "turns"];

/**
 * Returns the names that can be sorted by and drawn as a histogram.
 * @param {Dataset} dataset
 */
export const numericNames = ({ measures, columns }) => [
  ...measures,
  ...columns.filter(({ kind }) => kind === "number").map(({ name }) => name),
];

/**
 * Returns the columns that can be filtered and grouped by.
 * @param {Dataset} dataset
 */
export const scalarColumns = ({ columns }) => columns.filter(({ kind }) => kind !== "other").map(({ name }) => name);

/**
 * @param {Dataset} dataset
 * @param {string} name
 */
export const isWhole = ({ columns }, name) =>
  WHOLE_MEASURES.includes(name) || columns.some((column) => column.name === name && column.type.includes("int"));

// The API's answers, as openapi.yaml defines them. Only the type checker reads this file.

/** @typedef {number | bigint} Id A bigint when a number would lose digits. */
/** @typedef {number | bigint | string | boolean | null} Value A tensor's element; a string when not finite. */
/** @typedef {"indexing" | "ready" | "damaged" | "failed"} State */

/**
 * The figures are null until the dataset is indexed.
 * @typedef {object} Dataset
 * @property {string} name
 * @property {string} format
 * @property {string | null} dtype
 * @property {string | null} unit
 * @property {State} state
 * @property {number} progress
 * @property {string | null} problem
 * @property {string} revision
 * @property {number} n_samples
 * @property {number} n_tokens
 * @property {number | null} n_vocab
 * @property {number} n_shards
 * @property {number} bytes
 * @property {number} index_bytes
 * @property {Record<string, unknown> | null} header
 * @property {Record<"min" | "max" | "mean" | "std" | "p50" | "p90" | "p99", number>} lengths
 * @property {{name: string, size: number, bos: Id | null, eos: Id | null, pad: Id | null} | null} tokenizer
 * @property {[number, number]} [byte_ids]
 * @property {string[]} assumed
 */

/** @typedef {{n: number, text: string, kind: "text" | "special" | "invalid" | "unknown" | "cut"}} Span The page adds "cut". */

/**
 * @typedef {object} Sample
 * @property {number} index
 * @property {number} length
 * @property {number} start
 * @property {boolean} truncated
 * @property {Id[]} tokens
 * @property {string} [text]
 * @property {Span[]} [spans]
 * @property {Id[] | null} [labels]
 * @property {number[] | null} [attention_mask]
 * @property {{shard: string, index: number, offset: number | null, id?: string}} [source]
 */

/** @typedef {{edges: number[], counts: number[], tokens: number[]}} Histogram */
/** @typedef {{id: Id, piece: string | null, count: number}} Token */

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {number} count
 * @property {{index: number, position: number | null}[]} examples
 */

/** @typedef {{findings: Finding[], skipped: {code: string, reason: string}[]}} Report */
/** @typedef {{id: number, name: string, dtype: string, shape: number[], storage: string, bytes: number, problem?: string}} Tensor */

/**
 * @typedef {object} Counts
 * @property {number} total
 * @property {number} n_distinct
 * @property {Id | null} min_id
 * @property {Id | null} max_id
 * @property {number | null} entropy_bits
 * @property {number | null} n_trained_tokens
 * @property {Token[]} tokens
 */

/**
 * @typedef {object} Shard
 * @property {string} path
 * @property {State} state
 * @property {string | null} problem
 * @property {number} first_sample
 * @property {number} n_samples
 * @property {number} n_tokens
 * @property {number} bytes
 */

/**
 * @typedef {object} Duplicates
 * @property {number} total
 * @property {number} n_duplicates
 * @property {number} n_groups
 * @property {{count: number, length: number, indices: number[]}[]} groups
 */

/** @typedef {Token & {other_count: number, shift: number}} Shift */

/**
 * @typedef {object} Comparison
 * @property {number} n_shared
 * @property {{index: number, other_index: number}[]} examples
 * @property {number | null} js_divergence
 * @property {Shift[]} shifted_tokens
 */

/**
 * @typedef {object} TensorFile
 * @property {string} name
 * @property {string} format
 * @property {string} revision
 * @property {number | null} n_tensors
 * @property {number} bytes
 * @property {string | null} problem
 */

/** @typedef {{needs_key: boolean, key_is_generated: boolean, ticket: string | null}} Access */

export {};

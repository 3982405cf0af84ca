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
 * @property {string | null} mask
 * @property {boolean} packed
 * @property {string | null} pair
 * @property {{name: string, type: string, kind: "number" | "bool" | "text" | "other"}[]} columns
 * @property {string[]} measures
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
 * @property {(Range & {role: string})[] | null} [turns]
 * @property {Range[]} [examples]
 * @property {Record<string, unknown>} [columns]
 * @property {Record<string, number | null>} [measures]
 * @property {number | null} [position] With `end` and `original`, only in a list by finding.
 * @property {number | null} [end]
 * @property {number} [original]
 */

/** @typedef {{edges: number[], counts: number[], tokens: number[], n_missing?: number}} Histogram */
/** @typedef {{start: number, end: number}} Range The end is left out. */
/** @typedef {{index: number, position: number | null, end: number | null}} Place Of a finding. */
/** @typedef {{id: Id, piece: string | null, count: number}} Token */

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {number} count
 * @property {string} advice
 * @property {boolean} accepted
 * @property {Place[]} examples
 */

/**
 * @typedef {object} Report
 * @property {Finding[]} findings
 * @property {{code: string, reason: string, optional?: boolean}[]} skipped
 * @property {number} n_checks_run
 * @property {string[]} assumed
 */

/**
 * @typedef {object} Training
 * @property {number} n_examples
 * @property {number} n_trained_tokens
 * @property {number} n_padding_tokens
 * @property {string | null} mask
 * @property {string | null} template
 * @property {Record<string, {turns: number, tokens: number, trained_tokens: number}>} roles
 */

/**
 * @typedef {object} Group
 * @property {Value} value
 * @property {number} n_samples
 * @property {number} n_tokens
 * @property {number} n_trained_tokens
 * @property {Record<string, number>} findings
 */

/**
 * @typedef {object} Stretch A bin of the map.
 * @property {number} first_sample
 * @property {number} n_samples
 * @property {Record<string, number>} findings
 * @property {Record<string, number | null>} means
 * @property {number | null} divergence
 */

/**
 * @typedef {object} Leak
 * @property {number} item
 * @property {number} index
 * @property {number} score
 * @property {string} text
 * @property {boolean} truncated
 * @property {number} n_samples
 * @property {(Range & {index: number})[]} samples
 */

/**
 * @typedef {object} Leaks
 * @property {number} total
 * @property {number} n_items
 * @property {number} n_leaked
 * @property {number} n_too_short
 * @property {number} n_samples
 * @property {number} ngram
 * @property {string | null} note
 * @property {Leak[]} items
 */

/**
 * @typedef {object} ExportPreview
 * @property {string | null} dtype
 * @property {number} n_samples
 * @property {number} n_tokens
 * @property {number} n_input_samples
 * @property {number} n_input_tokens
 * @property {{filter: string, n_samples: number, n_tokens: number}[]} removed
 * @property {string[]} files
 * @property {boolean} partial
 * @property {string[]} notes
 * @property {{code: string, detail: string} | null} refusal
 */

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
 * @property {{count: number, length: number, similarity?: number, indices: number[], spans?: Range[]}[]} groups
 */

/** @typedef {Token & {other_count: number, shift: number}} Shift */

/**
 * @typedef {object} Comparison
 * @property {number | null} total
 * @property {number | null} n_shared
 * @property {string | null} note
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

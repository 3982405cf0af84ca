openapi: 3.1.0
info:
  title: laltweb
  version: "1"
  summary: What is in a tokenized training set
  description: |
    Every figure is exact and covers the whole dataset.

    **Waiting.** A request blocks until its answer is known. Give `wait` to get a 202 with the progress instead; the work carries on for the next poll, and equal requests share it.

    **Errors** are RFC 9457 problems with a stable `code`, and a `detail` that says what to change. 400: a bad value, an unknown parameter (names that start with `_` are ignored) or a request past a limit. 401: no key, or a wrong one. 403: a refused host or site. 404: no such dataset, sample, run, step or tensor. 409: `revision` is out of date. 422: the data cannot be read. 503, with `Retry-After`: a file changed during the request, or the server is full.

    **Caching.** Answers about a dataset carry `X-Revision`, which changes with its files or settings. Repeatable answers have a weak `ETag` for `If-None-Match`. `Accept-Encoding` selects zstd or gzip, and `HEAD` works wherever `GET` does.

    **Values.** Booleans are read in any letter case. A list is comma-separated or a repeated parameter; spaces and brackets are ignored. In answers, a figure that does not exist is null, and a float that is not finite is the string `NaN`, `Infinity` or `-Infinity`. Ids come as stored, so they can be negative or above 2^53.

    **Size.** One answer holds at most 16M ids, padding included. A single sample is cut there and marked `truncated`; a list or batch is refused, so give `max_len`. Exports stream and have no limit.

    **Access.** On Linux, whoever started the server needs no key over loopback. Others send `Authorization: Bearer KEY`, or `api_key=KEY` in the query. Without the key, `Host` must be loopback or in `--allow-host`. Pages of other sites must be in `--cors-origin`.
servers:
  - url: /
security:
  - {}
  - bearer: []
tags:
  - name: Datasets
  - name: Samples
  - name: Analysis
  - name: Runs
  - name: Tensors
  - name: Server

paths:
  /api/v1/datasets:
    get:
      tags: [Datasets]
      operationId: listDatasets
      summary: List the datasets
      description: Answers at once with every dataset, indexed or not, so it is the route to poll.
      responses:
        "200":
          description: The stats of each dataset.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [datasets, n_passed_over]
                properties:
                  datasets: {type: array, items: {$ref: "#/components/schemas/Stats"}}
                  n_passed_over: {type: integer, minimum: 0, description: The data files that are in no dataset. `/api/v1/passed-over` lists them.}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/passed-over:
    get:
      tags: [Datasets]
      operationId: listPassedOver
      summary: The data files that are in no dataset
      description: Raw text, caches, a writer's leftovers and files that cannot be read, each with the reason.
      parameters:
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The files, in path order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, files]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  files:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [path, reason]
                      properties:
                        path: {type: string, description: Relative to the PATH that the server was given.}
                        reason: {type: string}
              example:
                total: 1
                next: null
                files:
                  - {path: global_indices.npy, reason: "it is an index cache of OLMo's, not a dataset"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}:
    get:
      tags: [Datasets]
      operationId: getDataset
      summary: One dataset's stats
      description: Waits for the index. A failed dataset answers 200 here, with its `problem`, and 422 on its other routes.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The stats.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stats"}
              example:
                name: chat
                format: lalt
                dtype: int32
                unit: document
                state: ready
                progress: 1
                problem: null
                revision: 9f2c41d07a
                n_samples: 7932
                n_tokens: 188245
                n_vocab: 32768
                n_shards: 1
                bytes: 784720
                index_bytes: 7400
                header: {magic: LALT, n_samples: 7932, n_vocab: 32768}
                lengths: {min: 3, max: 128, mean: 23.73, std: 24.53, p50: 12, p90: 66, p99: 99}
                tokenizer: {name: bpe.model, size: 32768, bos: 1, eos: 2, pad: null}
                assumed: ["tokenizer bpe.model: the only one nearby with 32768 entries"]
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/shards:
    get:
      tags: [Datasets]
      operationId: listShards
      summary: The files of a dataset
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The shards, in sample order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, shards]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  shards:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [path, state, problem, first_sample, n_samples, n_tokens, bytes]
                      properties:
                        path: {type: string, description: Relative to the PATH that the server was given.}
                        state: {$ref: "#/components/schemas/State"}
                        problem: {type: [string, "null"]}
                        first_sample: {$ref: "#/components/schemas/Count"}
                        n_samples: {$ref: "#/components/schemas/Count"}
                        n_tokens: {$ref: "#/components/schemas/Count"}
                        bytes: {$ref: "#/components/schemas/Count"}
              example:
                total: 1
                next: null
                shards:
                  - {path: chat.bin, state: ready, problem: null, first_sample: 0, n_samples: 7932, n_tokens: 188245, bytes: 784720}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/histogram:
    get:
      tags: [Datasets]
      operationId: getHistogram
      summary: The distribution of lengths, or of any measure
      description: Bin i holds the values from `edges[i]` up to, but without, `edges[i+1]`. For whole numbers the edges are integers from the lowest value to the highest plus 1, and those that round alike merge. Otherwise the last bin includes its upper edge.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: of, in: query, description: A measure or a column of numbers., schema: {type: string, default: length}}
        - {name: bins, in: query, description: The most bins to return., schema: {type: integer, minimum: 1, default: 50}}
        - {name: scale, in: query, description: How the edges are spaced., schema: {type: string, enum: [linear, log], default: linear}}
        - $ref: "#/components/parameters/length"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/keep"
        - $ref: "#/components/parameters/drop"
        - $ref: "#/components/parameters/in"
        - $ref: "#/components/parameters/not_in"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/not_match"
        - $ref: "#/components/parameters/leaking"
        - $ref: "#/components/parameters/not_leaking"
        - $ref: "#/components/parameters/finding"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/dedup"
        - $ref: "#/components/parameters/similarity"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200": {$ref: "#/components/responses/Histogram"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      tags: [Datasets]
      operationId: postHistogram
      summary: The same, for long lists of samples
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      requestBody: {$ref: "#/components/requestBodies/Parameters"}
      responses:
        "200": {$ref: "#/components/responses/Histogram"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/groups:
    get:
      tags: [Analysis]
      operationId: listGroups
      summary: Totals and findings by source, shard or any other value
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: by, in: query, description: "`shard`, a column or a measure, with at most 100,000 different values.", schema: {type: string, default: shard}}
        - $ref: "#/components/parameters/length"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/keep"
        - $ref: "#/components/parameters/drop"
        - $ref: "#/components/parameters/in"
        - $ref: "#/components/parameters/not_in"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/not_match"
        - $ref: "#/components/parameters/leaking"
        - $ref: "#/components/parameters/not_leaking"
        - $ref: "#/components/parameters/finding"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/dedup"
        - $ref: "#/components/parameters/similarity"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200": {$ref: "#/components/responses/Groups"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      tags: [Analysis]
      operationId: postGroups
      summary: The same, for long lists of samples
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      requestBody: {$ref: "#/components/requestBodies/Parameters"}
      responses:
        "200": {$ref: "#/components/responses/Groups"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/tokenize:
    get:
      tags: [Analysis]
      operationId: tokenize
      summary: Encode a text with the dataset's tokenizer
      description: Gives the ids that the tokenizer's own library gives, with no BOS or EOS added. A tokenizer with a step that laltweb does not implement gets a 422 that names it.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: text, in: query, description: At most 1 MiB of UTF-8., schema: {type: string}, example: Hello world}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200": {$ref: "#/components/responses/Tokenized"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      tags: [Analysis]
      operationId: postTokenize
      summary: The same, for a text too long for a URL
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      requestBody: {$ref: "#/components/requestBodies/Parameters"}
      responses:
        "200": {$ref: "#/components/responses/Tokenized"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/map:
    get:
      tags: [Analysis]
      operationId: getMap
      summary: How the data changes along the file
      description: Cuts the samples, in order, into stretches of equal count. In shuffled data the stretches are alike.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: bins, in: query, description: The most stretches to return., schema: {type: integer, minimum: 1, maximum: 2000, default: 200}}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The stretches.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [bins, skipped]
                properties:
                  bins:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [first_sample, n_samples, n_tokens, findings, means, divergence]
                      properties:
                        first_sample: {$ref: "#/components/schemas/Count"}
                        n_samples: {$ref: "#/components/schemas/Count"}
                        n_tokens: {$ref: "#/components/schemas/Count"}
                        findings: {$ref: "#/components/schemas/FindingCounts"}
                        means: {type: object, additionalProperties: {type: [number, "null"]}, description: The mean of each measure.}
                        divergence: {type: [number, "null"], description: "The Jensen-Shannon divergence of its token counts from the whole dataset's, in bits, from 0 to 1."}
                  skipped: {$ref: "#/components/schemas/SkippedCodes"}
              example:
                bins: [{first_sample: 0, n_samples: 40, n_tokens: 950, findings: {}, means: {length: 23.75, repeated: 0.01}, divergence: 0.31}]
                skipped: []
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/packing:
    get:
      tags: [Datasets]
      operationId: getPacking
      summary: What a sequence length would pad or cut
      description: "`truncate` puts each sample in a row of its own. `concatenate` joins them all and cuts wherever a row ends. `best_fit` cuts only samples that exceed a row, and packs the pieces best-fit decreasing. Padding that is stored in the samples is taken off first."
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: seq_len, in: query, required: true, description: Tokens in a row., schema: {type: integer, minimum: 1}, example: 64}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The cost of each strategy.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [truncate, concatenate, best_fit]
                properties:
                  truncate: {$ref: "#/components/schemas/Packing"}
                  concatenate: {$ref: "#/components/schemas/Packing"}
                  best_fit: {$ref: "#/components/schemas/Packing"}
              example:
                truncate: {rows: 3, pad_tokens: 92, tokens_lost: 6, samples_cut: 1}
                concatenate: {rows: 2, pad_tokens: 22, tokens_lost: 0, samples_cut: 1}
                best_fit: {rows: 2, pad_tokens: 22, tokens_lost: 0, samples_cut: 1}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/samples:
    get:
      tags: [Samples]
      operationId: listSamples
      summary: List samples, filtered and sorted
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/length"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/keep"
        - $ref: "#/components/parameters/drop"
        - $ref: "#/components/parameters/in"
        - $ref: "#/components/parameters/not_in"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/not_match"
        - $ref: "#/components/parameters/leaking"
        - $ref: "#/components/parameters/not_leaking"
        - $ref: "#/components/parameters/finding"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/dedup"
        - $ref: "#/components/parameters/similarity"
        - {name: sort, in: query, description: "A measure or a column of numbers, with `-` before it for the highest first. Ties stay in file order, and missing values come last.", schema: {type: string, default: index}}
        - $ref: "#/components/parameters/max_len"
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200": {$ref: "#/components/responses/Samples"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      tags: [Samples]
      operationId: postSamples
      summary: The same, for long lists of samples
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      requestBody: {$ref: "#/components/requestBodies/Parameters"}
      responses:
        "200": {$ref: "#/components/responses/Samples"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/samples/{index}:
    get:
      tags: [Samples]
      operationId: getSample
      summary: One sample, or a window of it
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: index, in: path, required: true, description: From 0; a negative index counts from the end., schema: {type: integer}, example: 0}
        - {name: start, in: query, description: The first position to return., schema: {type: integer, minimum: 0, default: 0}}
        - $ref: "#/components/parameters/max_len"
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The sample.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sample"}
              example:
                index: 0
                length: 5
                start: 0
                truncated: false
                tokens: [1, 232, 159, 179, 2]
                text: <s>地</s>
                spans: [{n: 1, text: <s>, kind: special}, {n: 3, text: 地, kind: text}, {n: 1, text: </s>, kind: special}]
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/batch:
    get:
      tags: [Samples]
      operationId: getBatch
      summary: A random or chosen batch
      description: |
        A batch is a slice of a seeded shuffle. Steps 0 to ceil(n / size) - 1 give each sample once, with a short last batch, and further steps run into the next epoch. The same data, seed and step give the same batch on any machine and in any release. **It is not the order in which a trainer reads the data**: `/api/v1/runs` replays that.

        `npy` is the matrix padded to its longest row: int32, or int64 if the stored type needs it. `npz` holds `input_ids`, `attention_mask`, the stored `lengths`, `indices` and any `labels`.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: size, in: query, description: Samples in the batch., schema: {type: integer, minimum: 1, default: 8}}
        - {name: seed, in: query, description: "Left out, the server picks one below 2^53 and returns it.", schema: {type: integer, minimum: 0}, example: 7}
        - {name: step, in: query, description: Which batch of the shuffle., schema: {type: integer, minimum: 0, default: 0}}
        - $ref: "#/components/parameters/length"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/keep"
        - $ref: "#/components/parameters/drop"
        - $ref: "#/components/parameters/in"
        - $ref: "#/components/parameters/not_in"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/not_match"
        - $ref: "#/components/parameters/leaking"
        - $ref: "#/components/parameters/not_leaking"
        - $ref: "#/components/parameters/finding"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/dedup"
        - $ref: "#/components/parameters/similarity"
        - {name: indices, in: query, explode: false, description: "These samples in place of a shuffle, in this order, repeats kept.", schema: {type: array, items: {type: integer}}}
        - $ref: "#/components/parameters/max_len"
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/arrayFormat"
        - $ref: "#/components/parameters/pad_id"
        - $ref: "#/components/parameters/pad_to_multiple_of"
        - $ref: "#/components/parameters/layout"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      tags: [Samples]
      operationId: postBatch
      summary: The same, for long lists of indices
      description: The body is a JSON object of the parameters that `GET` takes.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                size: {type: integer, minimum: 1}
                seed: {type: integer, minimum: 0}
                step: {type: integer, minimum: 0}
                length: {type: string}
                indices: {type: array, items: {type: integer}}
                max_len: {type: integer, minimum: 0}
                include: {$ref: "#/components/schemas/Include"}
                format: {type: string, enum: [json, npy, npz]}
                pad_id: {type: integer}
                pad_to_multiple_of: {type: integer, minimum: 1}
                layout: {type: string, enum: [batch_major, time_major]}
            example: {indices: [5, 0, 5], max_len: 512}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/locate:
    get:
      tags: [Samples]
      operationId: locateToken
      summary: The sample that holds a token position
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: token, in: query, required: true, description: A position among all the dataset's tokens., schema: {type: integer}, example: 1000}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The sample, and the position inside it.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [index, position]
                properties:
                  index: {$ref: "#/components/schemas/Count"}
                  position: {$ref: "#/components/schemas/Count"}
              example: {index: 41, position: 7}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/export:
    get:
      tags: [Samples]
      operationId: exportSamples
      summary: Download samples as a file
      description: Streams whole samples, with their labels, masks and other columns. Several files come as one tar. A copy that would be empty (`nothing_kept`), lose labels or masks (`labels_would_be_lost`) or not fit the format (`format_cannot_hold`) is a 422 before any byte is sent. So is a filter by a check that was skipped. A failure after that aborts the connection. `include` is for `jsonl` only.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: format, in: query, description: "`same` is the dataset's own. `arrow` is a folder that `load_from_disk` opens.", schema: {type: string, enum: [jsonl, parquet, arrow, megatron, headerless, llmc, datatrove, lalt, lalt16, same], default: jsonl}}
        - {name: ids_only, in: query, description: "Leave out labels, masks and other columns.", schema: {type: boolean, default: false}}
        - {name: out_dtype, in: query, description: "The type to store ids in, such as `uint16`. Left out, the input's in its own format, else the narrowest that fits.", schema: {type: string}}
        - {name: shuffle, in: query, description: "A seed. The order is that of the first epoch of batches with the same seed and filters.", schema: {type: integer, minimum: 0}}
        - {name: shard_tokens, in: query, description: Cut the output into shards of at most this many tokens., schema: {type: integer, minimum: 1}}
        - {name: dry_run, in: query, description: "Return what would be written, and what each filter removes.", schema: {type: boolean, default: false}}
        - $ref: "#/components/parameters/include"
        - $ref: "#/components/parameters/length"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/keep"
        - $ref: "#/components/parameters/drop"
        - $ref: "#/components/parameters/in"
        - $ref: "#/components/parameters/not_in"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/not_match"
        - $ref: "#/components/parameters/leaking"
        - $ref: "#/components/parameters/not_leaking"
        - $ref: "#/components/parameters/finding"
        - $ref: "#/components/parameters/exclude"
        - $ref: "#/components/parameters/dedup"
        - $ref: "#/components/parameters/similarity"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200": {$ref: "#/components/responses/Export"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      tags: [Samples]
      operationId: postExport
      summary: The same, for long lists of samples
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      requestBody: {$ref: "#/components/requestBodies/Parameters"}
      responses:
        "200": {$ref: "#/components/responses/Export"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/findings:
    get:
      tags: [Analysis]
      operationId: getFindings
      summary: What is wrong with a dataset
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The faults found, and the checks that could not run, each with the flag that would let it.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [findings, skipped, n_checks_run, assumed]
                properties:
                  findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
                  skipped:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [code, reason]
                      properties:
                        code: {$ref: "#/components/schemas/FindingCode"}
                        reason: {type: string}
                        optional: {type: boolean, description: "True where the check only lacks `--model`, and else left out."}
                  n_checks_run: {$ref: "#/components/schemas/Count"}
                  assumed: {type: array, items: {type: string}, description: What the checks let pass on a guess.}
              example:
                findings:
                  - code: duplicate_sample
                    severity: warning
                    message: 465 samples repeat an earlier one
                    advice: Export with --dedup.
                    accepted: false
                    count: 465
                    examples: [{index: 88, position: null, end: null, original: 12}]
                skipped:
                  - {code: id_beyond_embedding, reason: needs --model, optional: true}
                n_checks_run: 28
                assumed: []
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/training:
    get:
      tags: [Analysis]
      operationId: getTraining
      summary: What a model would be trained on
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The examples, and their tokens by role.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [n_examples, n_trained_tokens, n_padding_tokens, mask, template, roles]
                properties:
                  n_examples: {type: integer, minimum: 0, description: "The samples, or the examples inside them where rows are packed."}
                  n_trained_tokens: {type: integer, minimum: 0, description: "Tokens that the loss counts. With no mask, all but padding."}
                  n_padding_tokens: {$ref: "#/components/schemas/Count"}
                  mask: {type: [string, "null"], description: The columns that the labels come from.}
                  template: {type: [string, "null"], description: The chat family.}
                  roles:
                    type: object
                    description: "By role, without padding. A turn runs from its opening marker to the next, and `none` has the tokens before the first. Empty with no template."
                    additionalProperties:
                      type: object
                      additionalProperties: false
                      required: [turns, tokens, trained_tokens]
                      properties:
                        turns: {$ref: "#/components/schemas/Count"}
                        tokens: {$ref: "#/components/schemas/Count"}
                        trained_tokens: {$ref: "#/components/schemas/Count"}
              example:
                n_examples: 40
                n_trained_tokens: 1033
                n_padding_tokens: 0
                mask: labels
                template: qwen
                roles:
                  user: {turns: 61, tokens: 1164, trained_tokens: 0}
                  assistant: {turns: 61, tokens: 1155, trained_tokens: 1033}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/tokens:
    get:
      tags: [Analysis]
      operationId: listTokens
      summary: How often each token occurs
      description: Ids of the vocabulary that never occur are listed too, with a count of 0.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: sort, in: query, description: "The order; `-count` is commonest first.", schema: {type: string, enum: [-count, count, id], default: -count}}
        - {name: q, in: query, description: Keep the tokens whose piece contains this., schema: {type: string}}
        - {name: ids, in: query, explode: false, description: Keep just these ids., schema: {type: array, items: {type: integer}}}
        - {name: finding, in: query, description: "Keep the ids that this finding is about, such as `embedding_not_finite`.", schema: {$ref: "#/components/schemas/FindingCode"}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: Figures for the whole dataset, and a page of tokens.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, n_distinct, min_id, max_id, entropy_bits, n_trained_tokens, tokens]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  n_distinct: {type: integer, minimum: 0, description: Ids that occur.}
                  min_id: {type: [integer, "null"]}
                  max_id: {type: [integer, "null"]}
                  entropy_bits: {type: [number, "null"], description: Of the token frequencies.}
                  n_trained_tokens: {type: [integer, "null"], description: Tokens that the loss counts; null when the data has no labels or loss mask.}
                  tokens: {type: array, items: {$ref: "#/components/schemas/TokenCount"}}
              example:
                total: 32768
                next: "?limit=1&offset=1"
                n_distinct: 9120
                min_id: 1
                max_id: 32767
                entropy_bits: 9.41
                n_trained_tokens: null
                tokens: [{id: 1, piece: <s>, count: 7932}]
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/tokens/{id}:
    get:
      tags: [Analysis]
      operationId: getToken
      summary: One token, its count and its neighbours
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: id, in: path, required: true, schema: {type: integer}, example: 1}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The token.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, piece, hex, kind, count, embedding]
                properties:
                  id: {type: integer}
                  piece: {$ref: "#/components/schemas/Piece"}
                  hex: {type: [string, "null"], description: The token's bytes.}
                  kind:
                    type: string
                    enum: [text, special, byte, unk, unused, unknown]
                    description: "`unk` and `unused` are the tokenizer's own marks; `unknown` is an id that it lacks."
                  count: {$ref: "#/components/schemas/Count"}
                  embedding_note: {type: string, description: Why `embedding` is null though `--model` was given.}
                  embedding:
                    type: [object, "null"]
                    description: Null without `--model`, or when the table has no such row.
                    additionalProperties: false
                    required: [norm, neighbors]
                    properties:
                      norm: {$ref: "#/components/schemas/Number"}
                      neighbors:
                        type: array
                        description: The 10 nearest other rows.
                        items:
                          type: object
                          additionalProperties: false
                          required: [id, piece, cosine]
                          properties:
                            id: {type: integer}
                            piece: {$ref: "#/components/schemas/Piece"}
                            cosine: {$ref: "#/components/schemas/Number"}
              example:
                id: 912
                piece: cat
                hex: "636174"
                kind: text
                count: 31
                embedding: {norm: 1.08, neighbors: [{id: 2210, piece: dog, cosine: 0.71}]}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/search:
    get:
      tags: [Analysis]
      operationId: search
      summary: Find text, a regular expression or a run of ids
      description: Finds each occurrence inside a sample, in file order, overlaps included. Text is matched on the decoded bytes, so it does not matter how it was tokenized, after the tokenizer's own Unicode normalization. A regular expression finds what Go's `regexp.FindAll` finds in each sample's text, so its matches do not overlap. Give one of `q`, `regex`, `pattern` and `ids`.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: q, in: query, description: "Text of at most 4,096 bytes. Needs a tokenizer.", schema: {type: string}, example: the}
        - {name: regex, in: query, description: "A regular expression of at most 4,096 bytes, in Go's syntax. In it, `[[:email:]]` stands for the `pattern` of that name.", schema: {type: string}}
        - {name: pattern, in: query, description: A built-in regular expression., schema: {type: string, enum: [email, phone, ip, api_key]}}
        - {name: ids, in: query, explode: false, description: At most 256 ids., schema: {type: array, maxItems: 256, items: {type: integer}}}
        - {name: ignore_case, in: query, schema: {type: boolean, default: false}}
        - {name: context, in: query, description: Tokens to show on each side., schema: {type: integer, minimum: 0, maximum: 512, default: 16}}
        - {name: count, in: query, description: "With false, stop when the page is full; `count`, `n_samples` and `total` are then null, and `next_tokens` is empty.", schema: {type: boolean, default: true}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The number of matches, and a page of them.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, count, n_samples, hits, next_tokens]
                properties:
                  total: {$ref: "#/components/schemas/CountOrNull"}
                  next: {$ref: "#/components/schemas/Next"}
                  count: {$ref: "#/components/schemas/CountOrNull"}
                  n_samples: {type: [integer, "null"], minimum: 0, description: Samples with a match.}
                  hits:
                    type: array
                    items:
                      type: object
                      description: "`before`, `match` and `after` are text, or ids joined by spaces when there is no tokenizer."
                      additionalProperties: false
                      required: [index, start, end, before, match, after]
                      properties:
                        index: {$ref: "#/components/schemas/Count"}
                        start: {type: integer, minimum: 0, description: The position of the first matching token.}
                        end: {type: integer, minimum: 0, description: The position after the last.}
                        before: {type: string}
                        match: {type: string}
                        after: {type: string}
                        truncated: {type: boolean, description: "Present when `match` is only the head of a long match of `regex`. `after` is then empty."}
                  next_tokens:
                    type: array
                    description: The 20 commonest tokens right after a match.
                    items: {$ref: "#/components/schemas/TokenCount"}
              example:
                total: 1
                next: null
                count: 1
                n_samples: 1
                hits: [{index: 12, start: 3, end: 4, before: "<s>Feed the", match: " cat", after: " twice.</s>"}]
                next_tokens: [{id: 5120, piece: " twice", count: 1}]
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/duplicates:
    get:
      tags: [Analysis]
      operationId: listDuplicates
      summary: Groups of identical or similar samples
      description: In packed rows, the examples are compared.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/similarity"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: A page of the groups, largest first. Each names its first 100 samples. Without `similarity`, only the 100,000 largest are listed.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, n_duplicates, n_groups, groups]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  n_duplicates: {type: integer, minimum: 0, description: Samples less distinct samples.}
                  n_groups: {type: integer, minimum: 0, description: "All groups, listed or not."}
                  groups:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [count, length, indices]
                      properties:
                        count: {type: integer, minimum: 2}
                        length: {$ref: "#/components/schemas/Count"}
                        similarity: {type: number, description: "With `similarity`: the least among the pairs that joined the group."}
                        indices: {$ref: "#/components/schemas/Counts"}
                        spans: {$ref: "#/components/schemas/MemberSpans"}
              example: {total: 1, next: null, n_duplicates: 2, n_groups: 1, groups: [{count: 3, length: 11, indices: [4, 88, 901]}]}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/duplicates/{index}:
    get:
      tags: [Analysis]
      operationId: listGroupMembers
      summary: All members of the group that holds a sample
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: index, in: path, required: true, description: Any sample of the group., schema: {type: integer}, example: 0}
        - {name: position, in: query, description: "In a packed row, a token of the example that is meant.", schema: {type: integer, minimum: 0, default: 0}}
        - $ref: "#/components/parameters/similarity"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: A page of them, in file order. A sample that is like no other is a group of one.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, indices]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  indices: {$ref: "#/components/schemas/Counts"}
                  spans: {$ref: "#/components/schemas/MemberSpans"}
              example: {total: 3, next: null, indices: [4, 88, 901]}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/leaks:
    get:
      tags: [Analysis]
      operationId: listTestSets
      summary: What the dataset can be checked against
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The benchmarks of `--against`, then the dataset's own validation and test splits, then all other datasets.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [others]
                properties:
                  others:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [name, kind]
                      properties:
                        name: {type: string}
                        kind: {type: string, enum: [benchmark, split, dataset]}
              example: {others: [{name: gsm8k, kind: benchmark}, {name: val, kind: split}]}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/leaks/{other}:
    get:
      tags: [Analysis]
      operationId: listLeaks
      summary: The items of a test set that occur in the dataset
      description: Words are compared, so neither the tokenizer, case, spacing nor punctuation hides an item. Once the samples named are dropped, no item is leaked.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/testSet"
        - $ref: "#/components/parameters/ngram"
        - $ref: "#/components/parameters/threshold"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The counts, and a page of the leaked items, in the test set's order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, n_items, n_leaked, n_too_short, n_samples, ngram, threshold, note, items]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  n_items: {$ref: "#/components/schemas/Count"}
                  n_leaked: {$ref: "#/components/schemas/Count"}
                  n_too_short: {type: integer, minimum: 0, description: "Items that were not looked for, as no part has `ngram` words of its own."}
                  n_samples: {type: integer, minimum: 0, description: Samples of this dataset that any item names.}
                  ngram: {type: integer}
                  threshold: {type: number}
                  note: {type: [string, "null"], description: What was not looked at.}
                  items:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [item, index, score, text, truncated, n_samples, samples]
                      properties:
                        item: {type: integer, minimum: 0, description: "Its number among the items. It differs from `index` only where rows are packed."}
                        index: {type: integer, minimum: 0, description: "Its sample, or its record in a benchmark, from 0."}
                        score: {type: number, description: The share of its best part's words that lie in an n-gram of the dataset.}
                        text: {type: string, description: "That part, up to 4,000 bytes."}
                        truncated: {type: boolean, description: Whether the part is longer than `text`.}
                        n_samples: {$ref: "#/components/schemas/Count"}
                        samples: {type: array, description: "The first 1,000.", items: {$ref: "#/components/schemas/LeakPlace"}}
              example:
                {total: 1, next: null, n_items: 1319, n_leaked: 1, n_too_short: 0, n_samples: 1, ngram: 8, threshold: 0.5, note: null,
                 items: [{item: 7, index: 7, score: 1, text: "What walks on four legs in the morning?", truncated: false,
                          n_samples: 1, samples: [{index: 90, start: 2, end: 10}]}]}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/leaks/{other}/{item}:
    get:
      tags: [Analysis]
      operationId: listLeakSamples
      summary: All samples that hold one item of a test set
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/testSet"
        - {name: item, in: path, required: true, description: The item's number., schema: {type: integer, minimum: 0}, example: 0}
        - $ref: "#/components/parameters/ngram"
        - $ref: "#/components/parameters/threshold"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: A page of them, in file order. An item that is not leaked has none.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, samples]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  samples: {type: array, items: {$ref: "#/components/schemas/LeakPlace"}}
              example: {total: 1, next: null, samples: [{index: 90, start: 2, end: 10}]}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/datasets/{name}/compare/{other}:
    get:
      tags: [Analysis]
      operationId: compareDatasets
      summary: Overlap and token shift between two datasets
      description: Two datasets whose vocabularies differ are a 422.
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: other, in: path, required: true, description: The other dataset's name., schema: {type: string}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The comparison, with a page of the equal samples as `examples`.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [n_shared, examples, js_divergence, shifted_tokens, note, total, next]
                properties:
                  n_shared: {type: [integer, "null"], minimum: 0, description: "This dataset's samples that the other holds too, apart from BOS, EOS and padding at their ends. Null where either side is windows."}
                  note: {type: [string, "null"], description: "Why `n_shared` is null, or that a side is damaged."}
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  examples:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [index, other_index]
                      properties:
                        index: {$ref: "#/components/schemas/Count"}
                        other_index: {$ref: "#/components/schemas/Count"}
                  js_divergence: {type: [number, "null"], description: "The Jensen-Shannon divergence of the token frequencies, in bits, from 0 to 1."}
                  shifted_tokens:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [id, piece, count, other_count, shift]
                      properties:
                        id: {type: integer}
                        piece: {$ref: "#/components/schemas/Piece"}
                        count: {$ref: "#/components/schemas/Count"}
                        other_count: {$ref: "#/components/schemas/Count"}
                        shift: {type: number, description: The token's share of this dataset less its share of the other.}
              example:
                n_shared: 1
                note: null
                total: 1
                next: null
                examples: [{index: 3, other_index: 740}]
                js_divergence: 0.12
                shifted_tokens: [{id: 912, piece: cat, count: 31, other_count: 2, shift: 0.0004}]
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/runs:
    get:
      tags: [Runs]
      operationId: listRuns
      summary: List the training runs
      description: The runs that `--config` describes. One whose order is not known within `wait` is listed as `pending`, and `wait=0` starts no work.
      parameters:
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: Each run.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [runs]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/runs/{run}:
    get:
      tags: [Runs]
      operationId: getRun
      summary: A run's steps, and its tokens and epochs by source
      description: A replay is exact or refused. A run with a damaged source is a 422 on every route.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
              example:
                {name: main, revision: 3f9a1c0b77de, trainer: megatron, state: ready, problem: null, first_step: 1, n_steps: 100, n_tokens: 51200,
                 sources: [{dataset: web, weight: 1, n_tokens: 51200, n_tokens_held: 25600, epochs: 2}], assumed: []}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/runs/{run}/steps/{step}:
    get:
      tags: [Runs]
      operationId: getStep
      summary: The rows of one step
      description: |
        Rows come by micro-batch, then rank, then row. Only their own tokens are read, but `include=findings` and `sort=unusual` wait for the sources' checks.

        `text`, `spans`, `labels` and `attention_mask` come for the whole row. With `source`, `turns`, `examples`, `columns` or `measures`, each piece also has the fields of a sample. `npy` and `npz` are as for a batch, and `indices` has each row's first sample.
      parameters:
        - $ref: "#/components/parameters/run"
        - {name: step, in: path, required: true, description: "As the trainer's log numbers it: from 1, but from 0 in nanoGPT.", schema: {type: integer}, example: 1}
        - {name: sort, in: query, description: "`unusual` scores each row against the run's usual ones, and puts the highest first.", schema: {type: string, enum: [trainer, unusual], default: trainer}}
        - $ref: "#/components/parameters/offset"
        - {name: limit, in: query, description: "The most rows to return. Left out, all come.", schema: {type: integer, minimum: 0, maximum: 10000}}
        - {name: max_len, in: query, description: "The most tokens to return of a row. Its pieces are all listed.", schema: {type: integer, minimum: 0}}
        - name: include
          in: query
          explode: false
          description: What a batch includes, and the findings that name each piece's sample.
          schema: {type: array, items: {type: string, enum: [findings, text, spans, labels, attention_mask, source, turns, examples, columns, measures]}}
        - $ref: "#/components/parameters/arrayFormat"
        - $ref: "#/components/parameters/pad_id"
        - $ref: "#/components/parameters/pad_to_multiple_of"
        - $ref: "#/components/parameters/layout"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The step.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, step, skipped, rows]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  step: {$ref: "#/components/schemas/Count"}
                  skipped: {$ref: "#/components/schemas/SkippedBySource"}
                  rows: {type: array, items: {$ref: "#/components/schemas/StepRow"}}
              example:
                total: 1
                next: null
                step: 1
                skipped: null
                rows: [{row: 0, micro: 0, rank: 0, length: 4, dataset: web, pieces: [{index: 72, start: 30, end: 33}, {index: 41, start: 0, end: 1}], tokens: [912, 407, 2, 1]}]
            application/octet-stream:
              schema: {$ref: "#/components/schemas/File"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/runs/{run}/seen:
    get:
      tags: [Runs]
      operationId: listSeen
      summary: The steps that held any of a sample
      parameters:
        - $ref: "#/components/parameters/run"
        - {name: dataset, in: query, description: One of the run's sources. It can be left out if there is only one., schema: {type: string}}
        - {name: index, in: query, required: true, description: The sample's number., schema: {type: integer}, example: 0}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The steps, in order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [steps]
                properties:
                  steps: {$ref: "#/components/schemas/Counts"}
              example: {steps: [7, 23, 63]}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/runs/{run}/timeline:
    get:
      tags: [Runs]
      operationId: getTimeline
      summary: The loss, and tokens by source and by finding, along the run
      description: Each source is scanned once for its findings. After that no token is read. The log is read again whenever it has changed.
      parameters:
        - $ref: "#/components/parameters/run"
        - {name: steps, in: query, description: "`LO..HI`, ends included. Either end can be left out.", schema: {type: string}}
        - {name: bins, in: query, description: The most stretches to cut the steps into., schema: {type: integer, minimum: 1, maximum: 2000, default: 200}}
        - {name: findings, in: query, description: "False leaves the findings out, and waits for no scan.", schema: {type: boolean, default: true}}
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The timeline.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Timeline"}
        "202": {$ref: "#/components/responses/Pending"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/tensors:
    get:
      tags: [Tensors]
      operationId: listTensorFiles
      summary: List the tensor files
      responses:
        "200":
          description: The files.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [files]
                properties:
                  files:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [name, format, revision, n_tensors, bytes, problem]
                      properties:
                        name: {type: string}
                        format: {type: string}
                        revision: {type: string}
                        n_tensors: {$ref: "#/components/schemas/CountOrNull"}
                        bytes: {$ref: "#/components/schemas/Count"}
                        problem: {type: [string, "null"]}
              example:
                files: [{name: model.safetensors, format: safetensors, revision: 51c0de9a7b33, n_tensors: 21, bytes: 4194304, problem: null}]
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/tensors/{file}:
    get:
      tags: [Tensors]
      operationId: listTensors
      summary: The tensors in a file
      description: Reads none of their data.
      parameters:
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/revision"
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: A page of tensors.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, next, tensors]
                properties:
                  total: {$ref: "#/components/schemas/Count"}
                  next: {$ref: "#/components/schemas/Next"}
                  tensors:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [id, name, dtype, shape, storage, bytes]
                      properties:
                        id: {$ref: "#/components/schemas/Count"}
                        name: {type: string}
                        dtype: {type: string, description: "numpy's name, or `bfloat16`."}
                        shape: {type: array, items: {type: integer}}
                        storage: {type: string, enum: [embedded, external]}
                        bytes: {type: integer, minimum: 0, description: The size of its elements once decoded.}
                        problem: {type: string, description: Why it cannot be read. Absent if it can.}
              example:
                total: 1
                next: null
                tensors: [{id: 0, name: wte.weight, dtype: bfloat16, shape: [32768, 64], storage: embedded, bytes: 4194304}]
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/tensors/{file}/values:
    get:
      tags: [Tensors]
      operationId: getTensorValues
      summary: A slice of a tensor
      description: Reads only the chunks that hold the values. `npy` streams the whole selection, whatever the `limit`, with bfloat16 as float32.
      parameters:
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/tensorName"
        - $ref: "#/components/parameters/tensorId"
        - $ref: "#/components/parameters/select"
        - {name: transpose, in: query, description: Reverse the selection's axes., schema: {type: boolean, default: false}}
        - {name: limit, in: query, description: The most values to return; 0 reads nothing., schema: {type: integer, minimum: 0, maximum: 16777216, default: 1000}}
        - {name: format, in: query, schema: {type: string, enum: [json, npy], default: json}}
        - $ref: "#/components/parameters/revision"
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: The selection's first values, flat, in row-major order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [shape, count, values, truncated, bytes_read]
                properties:
                  shape: {$ref: "#/components/schemas/Counts"}
                  count: {type: integer, minimum: 0, description: Elements in the selection.}
                  values: {type: array, items: {$ref: "#/components/schemas/Element"}}
                  truncated: {type: boolean}
                  bytes_read: {type: integer, minimum: 0, description: "The stored size of the chunks read, or without chunks of the values."}
              example: {shape: [2, 2], count: 4, values: [0.5, -1.25, NaN, 2], truncated: false, bytes_read: 256}
            application/octet-stream:
              schema: {$ref: "#/components/schemas/File"}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/tensors/{file}/reduce:
    get:
      tags: [Tensors]
      operationId: reduceTensor
      summary: Fold a slice of a tensor
      description: Defaults, NaN and ties behave as in numpy, and sums accumulate in float64. `shape`, `count`, axes and positions are the selection's. Of no elements, `sum`, `norm` and the counts are 0 and the other folds null.
      parameters:
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/tensorName"
        - $ref: "#/components/parameters/tensorId"
        - $ref: "#/components/parameters/select"
        - name: op
          in: query
          explode: false
          description: The folds, all done in one pass. Left out, all eleven.
          schema:
            type: array
            items: {type: string, enum: [sum, mean, min, max, argmin, argmax, var, std, norm, nan_count, inf_count]}
          example: [min, max]
        - {name: transpose, in: query, description: Reverse the selection's axes., schema: {type: boolean, default: false}}
        - {name: axis, in: query, description: Fold along this axis alone; each result is then a flat list., schema: {type: integer}}
        - $ref: "#/components/parameters/revision"
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: A result for each fold.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [shape, count, results, bytes_read]
                properties:
                  shape: {$ref: "#/components/schemas/Counts"}
                  count: {$ref: "#/components/schemas/Count"}
                  results:
                    type: object
                    additionalProperties:
                      anyOf:
                        - $ref: "#/components/schemas/Element"
                        - {type: array, items: {$ref: "#/components/schemas/Element"}}
                  bytes_read: {$ref: "#/components/schemas/Count"}
              example: {shape: [32768, 64], count: 2097152, results: {min: -0.41, max: 0.38}, bytes_read: 4194304}
        "202": {$ref: "#/components/responses/Pending"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/access:
    get:
      tags: [Server]
      operationId: getAccess
      summary: Whether this client needs the key, and a link that does not
      parameters:
        - {name: link, in: query, description: "A path and query of this server, without any base path, to make a ticket for.", schema: {type: string}, example: /api/v1/datasets}
      responses:
        "200":
          description: The client's standing.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [needs_key, key_is_generated, ticket]
                properties:
                  needs_key: {type: boolean, description: Whether this request would have been refused without the key.}
                  key_is_generated: {type: boolean, description: "Whether the key was made at this start, and not given by `--api-key`."}
                  ticket: {type: [string, "null"], description: "Added to `link` as `_ticket`, it stands for the key in a `GET` of that very URL, for 5 minutes. Null without `link`, or when no key is needed."}
              example: {needs_key: true, key_is_generated: true, ticket: 1767225900.mJ0c3Vh8yJ4Zk1Qe7uT2bWn5xRa9LsD6fGhP0oIiEwA}
        default: {$ref: "#/components/responses/Problem"}

  /:
    get:
      tags: [Server]
      operationId: getPage
      summary: The page
      security: []
      responses:
        "200":
          description: HTML, whose scripts and styles are under `static/`.
          content:
            text/html:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}

  /openapi.yaml:
    get:
      tags: [Server]
      operationId: getOpenAPIYAML
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml:
              schema: {type: object}
        default: {$ref: "#/components/responses/Problem"}

  /openapi.json:
    get:
      tags: [Server]
      operationId: getOpenAPIJSON
      summary: This document as JSON
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Problem"}

  /healthz:
    get:
      tags: [Server]
      operationId: getHealth
      summary: Whether the server is alive
      security: []
      responses:
        "200":
          description: It is. Needs no key.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: {type: string, enum: [ok]}
              example: {status: ok}

  /readyz:
    get:
      tags: [Server]
      operationId: getReadiness
      summary: Whether the first indexing is over
      security: []
      responses:
        "200":
          description: It is; until then the answer is a 503. Needs no key.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: {type: string, enum: [ready]}
              example: {status: ready}
        "503": {$ref: "#/components/responses/Problem"}

  /metrics:
    get:
      tags: [Server]
      operationId: getMetrics
      summary: Prometheus metrics
      description: "Waits at most a second, for findings that are out of date. For each `dataset` there are `laltweb_dataset_samples`, `_tokens`, `_bytes`, `_modified_timestamp_seconds`, `_state{state}`, `_length{quantile}` and, once they have been asked for or cached, `_findings{code,severity}`, zeros included, and `_finding_accepted{code}`. Requests are counted and timed by route."
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
              example: laltweb_dataset_samples{dataset="chat"} 7932
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The key of `--api-key`, or the one printed at start."}

  parameters:
    name: {name: name, in: path, required: true, description: The dataset's name., schema: {type: string}}
    file: {name: file, in: path, required: true, description: "The tensor file's name, with its extension.", schema: {type: string}}
    wait: {name: wait, in: query, description: "Seconds to wait before answering 202. Left out, there is no limit.", schema: {type: number, minimum: 0}}
    revision: {name: revision, in: query, description: "Answer 409 unless this is still the revision of the dataset, the run or the tensor file.", schema: {type: string}}
    offset: {name: offset, in: query, description: Items to skip., schema: {type: integer, minimum: 0, default: 0}}
    limit: {name: limit, in: query, description: The most items to return., schema: {type: integer, minimum: 0, maximum: 10000, default: 100}}
    length: {name: length, in: query, description: "`LO..HI`: keep samples of that many tokens, ends included. Either end can be left out.", schema: {type: string}}
    where:
      name: where
      in: query
      description: "Keep samples by a column or a measure, such as `source=web` or `trained<10`. The operators are `= != < <= > >=`, and `=null` finds missing values. Repeat it for more; commas are plain text."
      schema: {type: array, items: {type: string}}
    keep: {name: keep, in: query, explode: false, description: Keep only these samples. POST a long list., schema: {$ref: "#/components/schemas/Counts"}}
    drop: {name: drop, in: query, explode: false, description: Leave out these samples. POST a long list., schema: {$ref: "#/components/schemas/Counts"}}
    match: {name: match, in: query, description: "Keep the samples whose text has a match of this regular expression, in the syntax of a search's `regex`. Repeat it for more.", schema: {type: array, items: {type: string}}}
    not_match: {name: not_match, in: query, description: Leave out the samples whose text has a match of this regular expression. Repeat it for more., schema: {type: array, items: {type: string}}}
    leaking: {name: leaking, in: query, description: "Keep the samples that `leaks/OTHER` names, given a dataset or a benchmark.", schema: {type: string}}
    not_leaking: {name: not_leaking, in: query, description: "Leave out the samples that `leaks/OTHER` names.", schema: {type: string}}
    testSet: {name: other, in: path, required: true, description: "A dataset under any tokenizer, or a benchmark of `--against`.", schema: {type: string}}
    ngram: {name: ngram, in: query, description: "How many words in a row must be equal. The default is 8, or 50 ids with no tokenizer.", schema: {type: integer, minimum: 1, maximum: 1000}}
    threshold: {name: threshold, in: query, description: The score from which an item is leaked., schema: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.5}}
    in: {name: in, in: query, description: "Keep samples that have an equal in this dataset, apart from BOS, EOS and padding at their ends.", schema: {type: string}}
    not_in: {name: not_in, in: query, description: Leave out samples that have an equal in this dataset., schema: {type: string}}
    finding: {name: finding, in: query, description: Keep only the samples that this finding names., schema: {$ref: "#/components/schemas/FindingCode"}}
    exclude: {name: exclude, in: query, explode: false, description: Leave out the samples that these findings name., schema: {type: array, items: {$ref: "#/components/schemas/FindingCode"}}}
    dedup: {name: dedup, in: query, description: Keep the first copy of each document. Not for sentences or windows., schema: {type: boolean, default: false}}
    similarity: {name: similarity, in: query, description: "Take near-duplicates for copies too, from this Jaccard similarity of their 5-token spans up. As a filter it needs `dedup`.", schema: {type: number, minimum: 0.1, maximum: 1}}
    max_len: {name: max_len, in: query, description: "The most tokens to return of a sample. Left out, it comes whole.", schema: {type: integer, minimum: 0}}
    include:
      name: include
      in: query
      explode: false
      description: Fields to add to each sample. `text` and `spans` are a 400 when the server has no `--tokenizer`.
      schema: {$ref: "#/components/schemas/Include"}
    arrayFormat: {name: format, in: query, schema: {type: string, enum: [json, npy, npz], default: json}}
    pad_id: {name: pad_id, in: query, description: "For npy and npz. The default is the tokenizer's, else 0.", schema: {type: integer}}
    pad_to_multiple_of: {name: pad_to_multiple_of, in: query, description: "For npy and npz: rounds the row length up.", schema: {type: integer, minimum: 1}}
    layout: {name: layout, in: query, description: "For npy and npz: `time_major` puts positions on the first axis.", schema: {type: string, enum: [batch_major, time_major], default: batch_major}}
    run: {name: run, in: path, required: true, description: The run's name., schema: {type: string}}
    tensorName: {name: name, in: query, description: "The tensor's name; give this or `id`.", schema: {type: string}}
    tensorId: {name: id, in: query, description: The tensor's number in its file., schema: {type: integer, minimum: 0}, example: 0}
    select: {name: select, in: query, description: "numpy's basic slicing, such as `0:100:2,-1`. Left out, the whole tensor.", schema: {type: string}}

  requestBodies:
    Parameters:
      description: A JSON object of the parameters that `GET` takes. One that is also in the URL is taken from there.
      content:
        application/json:
          schema: {type: object}
          example: {keep: [5, 0, 7], where: ["trained<10"]}

  responses:
    Tokenized:
      description: The text's tokens. The spans spell them, and so show the text as the tokenizer has normalized it.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [tokens, spans]
            properties:
              tokens: {type: array, items: {type: integer}}
              spans: {$ref: "#/components/schemas/Spans"}
          example:
            tokens: [15496, 995]
            spans: [{n: 1, text: Hello, kind: text}, {n: 1, text: " world", kind: text}]
    Pending:
      description: "`wait` ran out. Ask again."
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [state, progress]
            properties:
              state: {type: string}
              progress: {$ref: "#/components/schemas/Progress"}
          example: {state: indexing, progress: 0.42}
    NotModified:
      description: The answer still has the `ETag` in `If-None-Match`.
    Problem:
      description: An error.
      content:
        application/problem+json:
          schema:
            type: object
            additionalProperties: false
            required: [type, title, status, code, detail]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer, minimum: 400, maximum: 599}
              code: {type: string, description: "Stable, for programs."}
              detail: {type: string, description: What to change.}
          example: {type: "about:blank", title: Not Found, status: 404, code: not_found, detail: sample 9000 is past the last of 7932}
    Histogram:
      description: The samples (`counts`) and the tokens in each bin. With no samples, the lists are empty.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [edges, counts, tokens]
            properties:
              edges: {type: array, items: {type: number}}
              n_missing: {type: integer, minimum: 0, description: "Samples with no value, or an infinite one. Absent for lengths."}
              counts: {$ref: "#/components/schemas/Counts"}
              tokens: {$ref: "#/components/schemas/Counts"}
          example: {edges: [3, 66, 129], counts: [7100, 832], tokens: [120400, 67845]}
    Groups:
      description: A page of groups, the largest first. Shards are in file order.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [total, next, groups, skipped]
            properties:
              total: {$ref: "#/components/schemas/Count"}
              next: {$ref: "#/components/schemas/Next"}
              groups:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [value, n_samples, n_tokens, n_trained_tokens, findings]
                  properties:
                    value:
                      description: A text of over 256 bytes is its start, `…` and a hash of the whole. `where` takes that in its place.
                      type: [string, number, boolean, "null"]
                    n_samples: {$ref: "#/components/schemas/Count"}
                    n_tokens: {$ref: "#/components/schemas/Count"}
                    n_trained_tokens: {$ref: "#/components/schemas/Count"}
                    findings: {$ref: "#/components/schemas/FindingCounts"}
              skipped: {$ref: "#/components/schemas/SkippedCodes"}
          example:
            total: 1
            next: null
            groups: [{value: web, n_samples: 7932, n_tokens: 188245, n_trained_tokens: 90112, findings: {duplicate_sample: 4}}]
            skipped: []
    Samples:
      description: A page of samples.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [total, next, samples]
            properties:
              total: {$ref: "#/components/schemas/Count"}
              next: {$ref: "#/components/schemas/Next"}
              samples: {type: array, items: {$ref: "#/components/schemas/Sample"}}
          example:
            total: 7932
            next: "?limit=1&offset=1"
            samples: [{index: 0, length: 4, start: 0, truncated: false, tokens: [1, 912, 407, 2]}]
    Export:
      description: "The file, or a tar of several. Each line of JSONL is a sample. With `dry_run`, the JSON."
      headers:
        X-Partial: {description: "Set if the dataset is damaged, so that the copy has only its intact samples.", schema: {type: boolean}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ExportPreview"}
        application/x-tar:
          schema: {$ref: "#/components/schemas/File"}
        application/vnd.apache.parquet:
          schema: {$ref: "#/components/schemas/File"}
        application/x-ndjson:
          schema: {type: string}
        application/octet-stream:
          schema: {$ref: "#/components/schemas/File"}
    Batch:
      description: The batch. `seed`, `step` and `epoch` are null for one chosen by `indices`.
      headers:
        X-Seed: {description: The seed of an npy or npz batch., schema: {type: integer}}
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [seed, step, epoch, samples]
            properties:
              seed: {$ref: "#/components/schemas/CountOrNull"}
              step: {$ref: "#/components/schemas/CountOrNull"}
              epoch: {$ref: "#/components/schemas/CountOrNull"}
              samples: {type: array, items: {$ref: "#/components/schemas/Sample"}}
          example:
            seed: 7
            step: 0
            epoch: 0
            samples: [{index: 5012, length: 4, start: 0, truncated: false, tokens: [1, 912, 407, 2]}]
        application/octet-stream:
          schema: {$ref: "#/components/schemas/File"}

  schemas:
    Spans:
      type: array
      description: The shortest runs of `n` tokens that end where a character does. When all are valid, they spell `text`.
      items:
        type: object
        additionalProperties: false
        required: [n, text, kind]
        properties:
          n: {type: integer, minimum: 1}
          text: {type: string}
          kind:
            type: string
            enum: [text, special, invalid, unknown]
            description: "`invalid` gives its bytes in hex; `unknown` is an id outside the vocabulary."
    Count: {type: integer, minimum: 0}
    CountOrNull: {type: [integer, "null"], minimum: 0}
    Counts: {type: array, items: {$ref: "#/components/schemas/Count"}}
    Progress: {type: number, minimum: 0, maximum: 1}
    File: {type: string, format: binary}
    Next: {type: [string, "null"], description: "The next page's URL, relative to this request's."}
    Piece: {type: [string, "null"], description: The token as the tokenizer spells it; null when there is none.}
    Include: {type: array, items: {type: string, enum: [text, spans, labels, attention_mask, source, turns, examples, columns, measures]}}
    FindingCounts: {type: object, additionalProperties: {$ref: "#/components/schemas/Count"}, description: "The samples that each finding names, by code. One that names none is left out."}
    SkippedCodes: {type: array, items: {$ref: "#/components/schemas/FindingCode"}, description: The checks that could not run.}
    Number:
      anyOf:
        - {type: [number, "null"]}
        - {type: string, enum: [NaN, Infinity, -Infinity]}
    Element:
      anyOf:
        - $ref: "#/components/schemas/Number"
        - {type: boolean}
    State:
      type: string
      enum: [indexing, ready, damaged, failed]
      description: A `damaged` one is readable in part, and its figures count that part.

    Stats:
      type: object
      description: Measured figures are null while a dataset is indexing, and when it has failed.
      additionalProperties: false
      required: [name, format, dtype, unit, state, progress, problem, revision, n_samples, n_tokens, n_vocab, n_shards, bytes, index_bytes, header, lengths, tokenizer, assumed]
      properties:
        name: {type: string}
        format: {type: string}
        dtype: {type: [string, "null"], description: How ids are stored.}
        unit:
          type: [string, "null"]
          enum: [document, sentence, window, null]
          description: What a sample is. A document may hold several sentences; a window is a fixed cut or an array's row.
        state: {$ref: "#/components/schemas/State"}
        progress: {$ref: "#/components/schemas/Progress"}
        problem: {type: [string, "null"], description: Why it is damaged or failed.}
        revision: {type: string}
        n_samples: {$ref: "#/components/schemas/CountOrNull"}
        n_tokens: {$ref: "#/components/schemas/CountOrNull"}
        n_vocab: {type: [integer, "null"], description: "`--vocab-size`, else the header's, else the tokenizer's size."}
        n_shards: {$ref: "#/components/schemas/Count"}
        bytes: {$ref: "#/components/schemas/Count"}
        index_bytes: {$ref: "#/components/schemas/CountOrNull"}
        header: {type: [object, "null"], description: What the file claims; the fields depend on the format.}
        lengths:
          type: [object, "null"]
          description: Percentiles are numpy's `inverted_cdf`, and `std` is the population's. With no samples, each is null.
          additionalProperties: false
          required: [min, max, mean, std, p50, p90, p99]
          properties:
            min: {$ref: "#/components/schemas/CountOrNull"}
            max: {$ref: "#/components/schemas/CountOrNull"}
            mean: {type: [number, "null"]}
            std: {type: [number, "null"]}
            p50: {$ref: "#/components/schemas/CountOrNull"}
            p90: {$ref: "#/components/schemas/CountOrNull"}
            p99: {$ref: "#/components/schemas/CountOrNull"}
        tokenizer:
          type: [object, "null"]
          additionalProperties: false
          required: [name, size, bos, eos, pad]
          properties:
            name: {type: string}
            size: {$ref: "#/components/schemas/Count"}
            bos: {type: [integer, "null"]}
            eos: {type: [integer, "null"]}
            pad: {type: [integer, "null"]}
        byte_ids: {type: array, items: {type: integer}, description: "The first and last of the tokenizer's byte-fallback ids, if it has a run of them."}
        mask: {type: [string, "null"], description: The columns that say which tokens are trained.}
        packed: {type: boolean, description: Whether a sample holds several examples.}
        pair: {type: [string, "null"], description: The name of the other side of a preference pair.}
        columns:
          type: array
          description: A row's columns besides its ids, masks and boundaries.
          items:
            type: object
            additionalProperties: false
            required: [name, type, kind]
            properties:
              name: {type: string, description: "As filters take it: `columns.NAME` where a measure has the same name."}
              type: {type: string}
              kind: {type: string, enum: [number, bool, text, other], description: "Filters take all but `other`."}
        measures: {type: array, items: {type: string}, description: The measures that filters and sorting take.}
        assumed: {type: array, items: {type: string}, description: Each guess made in reading the files.}

    Sample:
      type: object
      additionalProperties: false
      required: [index, length, start, truncated, tokens]
      properties:
        index: {$ref: "#/components/schemas/Count"}
        length: {type: integer, minimum: 0, description: Of the whole stored sample.}
        start: {type: integer, minimum: 0, description: The position of the first token returned.}
        truncated: {type: boolean, description: Whether tokens remain after these.}
        tokens: {type: array, items: {type: integer}}
        text: {type: string, description: "The tokens' bytes joined, with special tokens by name, no dummy space at the start, and U+FFFD for each invalid byte."}
        spans: {$ref: "#/components/schemas/Spans"}
        labels:
          type: [array, "null"]
          items: {type: integer}
          description: As stored, or from a loss mask the id or -100. Null when the data has neither.
        source:
          type: object
          additionalProperties: false
          required: [shard, index, offset]
          properties:
            shard: {type: string, description: The shard's path.}
            index: {type: integer, minimum: 0, description: The sample's number in that shard.}
            offset: {type: [integer, "null"], minimum: 0, description: "Its place in the file, in bytes."}
            id: {type: string, description: "The source document's id, where the format has one."}
        attention_mask: {type: array, items: {type: integer}, description: 0 marks padding. All 1 where the data has no mask.}
        turns:
          type: [array, "null"]
          description: "Of the whole sample. Empty unless the data is conversations; null for a sample of over 2,097,152 tokens."
          items:
            type: object
            additionalProperties: false
            required: [role, start, end]
            properties:
              role: {type: string}
              start: {$ref: "#/components/schemas/Count"}
              end: {$ref: "#/components/schemas/Count"}
        examples:
          type: array
          description: Of the whole sample. A row that is not packed is one example.
          items:
            type: object
            additionalProperties: false
            required: [start, end]
            properties:
              start: {$ref: "#/components/schemas/Count"}
              end: {$ref: "#/components/schemas/Count"}
        position: {type: [integer, "null"], minimum: 0, description: "In a list by `finding`: where the fault starts, or null if it is the whole sample's."}
        end: {type: [integer, "null"], minimum: 0, description: The position after the fault's last token.}
        original: {type: integer, minimum: 0, description: The sample that a duplicate repeats.}
        columns: {type: object, description: The row's other columns.}
        measures: {type: object, additionalProperties: {type: [number, "null"]}}

    Run:
      type: object
      additionalProperties: false
      description: Its numbers are null unless it is ready.
      required: [name, revision, trainer, state, problem, first_step, n_steps, n_tokens, sources, assumed]
      properties:
        name: {type: string}
        revision: {type: string}
        trainer: {type: string}
        state: {type: string, enum: [pending, ready, failed]}
        problem: {type: [string, "null"], description: Why the replay is refused.}
        first_step: {$ref: "#/components/schemas/Count"}
        n_steps: {$ref: "#/components/schemas/CountOrNull"}
        n_tokens: {$ref: "#/components/schemas/CountOrNull"}
        sources:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [dataset, weight, n_tokens, n_tokens_held, epochs]
            properties:
              dataset: {type: string}
              weight: {type: [number, "null"], description: "Its share of the blend, or of the tokens held where there are no weights."}
              n_tokens: {type: [integer, "null"], description: "Those drawn. A row's last token is left out where it is only a label, as in Megatron."}
              n_tokens_held: {type: [integer, "null"], description: Those in its training split.}
              epochs: {type: [number, "null"], description: Tokens drawn over tokens held.}
        assumed: {type: array, items: {type: string}, description: "The guesses made, and what became of the trainer's cached indexes."}
    SkippedBySource:
      type: [array, "null"]
      description: The checks that could not run, and so flag nothing. Null if no findings were asked for.
      items:
        type: object
        additionalProperties: false
        required: [dataset, code, reason]
        properties:
          dataset: {type: string}
          code: {$ref: "#/components/schemas/FindingCode"}
          reason: {type: string}
    StepRow:
      type: object
      description: It also has the `text`, `spans`, `labels` and `attention_mask` that were asked for, as a sample does.
      required: [row, micro, rank, length, dataset, pieces, tokens]
      properties:
        row: {type: integer, minimum: 0, description: Its place in the trainer's order.}
        micro: {type: integer, minimum: 0, description: The micro-batch.}
        rank: {type: integer, minimum: 0, description: The data-parallel rank.}
        length: {$ref: "#/components/schemas/Count"}
        dataset: {type: string}
        pieces:
          type: array
          description: The stretches of samples that the row joins.
          items:
            type: object
            required: [index, start, end]
            properties:
              index: {$ref: "#/components/schemas/Count"}
              start: {$ref: "#/components/schemas/Count"}
              end: {$ref: "#/components/schemas/Count"}
              findings: {type: array, items: {$ref: "#/components/schemas/FindingCode"}, description: "Those that name the sample, anywhere in it."}
        tokens: {type: array, items: {type: integer}}
        unusual:
          type: object
          additionalProperties: false
          required: [score, reason, surprisal, distinct, flagged]
          properties:
            score: {type: number, minimum: 0, description: "The farthest of the three traits from the usual rows of its source, in deviations."}
            reason: {type: string, enum: [flagged, rare_tokens, common_tokens, repetitive, varied, none]}
            surprisal: {type: number, description: "Mean bits a token, under its source's token counts."}
            distinct: {type: number, description: Distinct ids over its length.}
            flagged: {type: number, description: The share of its tokens from samples that a finding names.}
    Timeline:
      type: object
      additionalProperties: false
      required: [first_step, last_step, log, bins, spikes, n_spikes, skipped, assumed]
      properties:
        first_step: {$ref: "#/components/schemas/Count"}
        last_step: {$ref: "#/components/schemas/Count"}
        log: {type: [string, "null"], description: The name of the file with the losses.}
        bins:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [first_step, last_step, loss, max_loss, peak_step, n_tokens, sources, findings, n_flagged_tokens]
            properties:
              first_step: {$ref: "#/components/schemas/Count"}
              last_step: {$ref: "#/components/schemas/Count"}
              loss: {type: [number, "null"], description: The mean of the finite losses logged here.}
              max_loss: {type: [number, "null"]}
              peak_step: {type: [integer, "null"], description: Where `max_loss` was logged.}
              n_tokens: {$ref: "#/components/schemas/Count"}
              sources: {type: object, additionalProperties: {$ref: "#/components/schemas/Count"}, description: Tokens by dataset.}
              findings: {type: [object, "null"], additionalProperties: {$ref: "#/components/schemas/Count"}, description: Tokens of the samples that each finding names.}
              n_flagged_tokens: {type: [integer, "null"], description: Tokens of the samples that any finding names.}
        spikes:
          type: array
          description: The 100 highest of `n_spikes`, in order of step.
          items:
            type: object
            additionalProperties: false
            required: [step, from_step, peak_step, loss, baseline]
            properties:
              step: {type: integer, description: Where the loss first stood out.}
              from_step: {type: integer, description: The step after the loss that was logged before.}
              peak_step: {type: integer}
              loss: {type: [number, "null"], description: At the peak. Null where it is NaN or infinite.}
              baseline: {type: number, description: The median loss before the spike.}
        n_spikes: {$ref: "#/components/schemas/Count"}
        skipped: {$ref: "#/components/schemas/SkippedBySource"}
        assumed: {type: array, items: {type: string}, description: Signs that the log is of another run than the settings describe.}
    ExportPreview:
      type: object
      additionalProperties: false
      required: [format, dtype, n_samples, n_tokens, n_input_samples, n_input_tokens, removed, files, partial, notes, refusal]
      properties:
        format: {type: string}
        dtype: {type: [string, "null"], description: "The type of the ids. Null where each column keeps its own, or after a refusal."}
        n_samples: {$ref: "#/components/schemas/Count"}
        n_tokens: {$ref: "#/components/schemas/Count"}
        n_input_samples: {$ref: "#/components/schemas/Count"}
        n_input_tokens: {$ref: "#/components/schemas/Count"}
        removed:
          type: array
          description: What each filter takes out of what those before it kept.
          items:
            type: object
            additionalProperties: false
            required: [filter, n_samples, n_tokens]
            properties:
              filter: {type: string}
              n_samples: {$ref: "#/components/schemas/Count"}
              n_tokens: {$ref: "#/components/schemas/Count"}
        files: {type: array, items: {type: string}}
        partial: {type: boolean, description: Whether the dataset is damaged.}
        notes: {type: array, items: {type: string}, description: "What the copy lacks, and what its filters could not look at."}
        refusal:
          type: [object, "null"]
          additionalProperties: false
          required: [code, detail]
          properties:
            code: {type: string, enum: [nothing_kept, labels_would_be_lost, format_cannot_hold]}
            detail: {type: string}

    Packing:
      type: object
      additionalProperties: false
      required: [rows, pad_tokens, tokens_lost, samples_cut]
      properties:
        rows: {$ref: "#/components/schemas/Count"}
        pad_tokens: {$ref: "#/components/schemas/Count"}
        tokens_lost: {$ref: "#/components/schemas/Count"}
        samples_cut: {$ref: "#/components/schemas/Count"}

    MemberSpans:
      type: array
      description: For packed rows only. Where in each of `indices` the example is, `end` excluded.
      items:
        type: object
        additionalProperties: false
        required: [start, end]
        properties:
          start: {$ref: "#/components/schemas/Count"}
          end: {$ref: "#/components/schemas/Count"}
    LeakPlace:
      type: object
      description: The tokens of a sample that hold an item, `end` excluded.
      additionalProperties: false
      required: [index, start, end]
      properties:
        index: {$ref: "#/components/schemas/Count"}
        start: {$ref: "#/components/schemas/Count"}
        end: {$ref: "#/components/schemas/Count"}
    TokenCount:
      type: object
      additionalProperties: false
      required: [id, piece, count]
      properties:
        id: {type: integer}
        piece: {$ref: "#/components/schemas/Piece"}
        count: {$ref: "#/components/schemas/Count"}

    Finding:
      type: object
      additionalProperties: false
      required: [code, severity, message, advice, accepted, count, examples]
      properties:
        code: {$ref: "#/components/schemas/FindingCode"}
        severity: {type: string, enum: [error, warning]}
        message: {type: string, description: "What is wrong, how often, where first, and the likely cause."}
        advice: {type: string, description: What to do.}
        accepted: {type: boolean, description: Whether `--accept` names the code.}
        count: {type: integer, minimum: 0, description: "Samples, unless the message names another unit."}
        examples:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [index, position, end]
            properties:
              index: {$ref: "#/components/schemas/Count"}
              position: {type: [integer, "null"], minimum: 0, description: "Where the fault starts, or null if it is the whole sample's."}
              end: {type: [integer, "null"], minimum: 0, description: The position after the fault's last token.}
              original: {type: integer, minimum: 0, description: The sample that a duplicate repeats.}

    FindingCode:
      type: string
      enum:
        - damaged_file
        - document_table
        - id_out_of_range
        - dtype_too_narrow
        - dtype_suspect
        - tokenizer_mismatch
        - bad_labels
        - bad_mask
        - all_masked
        - id_beyond_embedding
        - embedding_not_finite
        - empty_dataset
        - empty_sample
        - duplicate_sample
        - equal_pair
        - leaked_sample
        - repeated_run
        - garbled_text
        - wrong_tokenizer
        - double_bos
        - double_eos
        - missing_separator
        - special_as_text
        - broken_turns
        - shifted_labels
        - prompt_trained
        - padding_trained
        - eos_never_trained
        - length_cap
        - mostly_padding
        - byte_fallback
        - trailing_bytes
        - missing_shard

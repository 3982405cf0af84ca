"""Opening each format, and reading a batch of it, with the Python that its users run."""

import struct
import sys
from collections.abc import Callable
from typing import Any

import datasets
import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from common import Array, mapped, report

GPT2_SEPARATOR = 50256
CHUNK = 1 << 20

# Each opener returns the samples' lengths, and a function that reads some of them.
Opened = tuple[Array, Callable[[Array], Any]]


def slicer(tokens: Array, starts: Array, lengths: Array) -> Callable[[Array], Any]:
    def read(rows: Array) -> list[Array]:
        spans = zip(starts[rows].tolist(), lengths[rows].tolist(), strict=True)
        return [tokens[start : start + length].astype(np.int64) for start, length in spans]

    return read


def megatron(folder: str) -> Opened:
    index = mapped(f"{folder}/megatron.idx", "u1")
    (n,) = struct.unpack_from("<Q", index.data, 18)
    lengths, pointers = np.frombuffer(index, "<i4", n, 34), np.frombuffer(index, "<i8", n, 34 + 4 * n)
    data = mapped(f"{folder}/megatron.bin", "u1")

    def read(rows: Array) -> list[Array]:
        spans = zip(pointers[rows].tolist(), lengths[rows].tolist(), strict=True)
        return [np.frombuffer(data, "<i4", length, at).astype(np.int64) for at, length in spans]

    return lengths, read


def flat(folder: str) -> Opened:
    tokens = mapped(f"{folder}/flat.bin", "<u2", offset=1024)
    chunks = range(0, len(tokens), CHUNK)
    starts = np.concatenate([np.flatnonzero(tokens[at : at + CHUNK] == GPT2_SEPARATOR) + at for at in chunks])
    lengths = np.diff(starts, append=len(tokens))
    return lengths, slicer(tokens, starts, lengths)


def arrow(folder: str) -> Opened:
    data = datasets.load_from_disk(folder)
    as_arrays = data.with_format("numpy")
    return pc.list_value_length(data.data["input_ids"]).to_numpy(), lambda rows: as_arrays[rows.tolist()]


def parquet(folder: str) -> Opened:
    file = pq.ParquetFile(f"{folder}/parquet.parquet", memory_map=True)
    groups = [pc.list_value_length(file.read_row_group(i)["input_ids"]).to_numpy() for i in range(file.num_row_groups)]
    ends = np.cumsum([len(group) for group in groups])

    def read(rows: Array) -> list[Any]:
        group_of = np.searchsorted(ends, rows, side="right")
        return [
            file.read_row_group(g).take(rows[group_of == g] - ends[g] + len(groups[g])) for g in np.unique(group_of)
        ]

    return np.concatenate(groups), read


def stats(lengths: Array) -> int:
    lengths.min(), lengths.max(), lengths.mean(), lengths.std()
    np.percentile(lengths, [50, 90, 99], method="inverted_cdf")
    return int(lengths.sum(dtype=np.int64))


def main(name: str, task: str, folder: str) -> None:
    opener: Callable[[str], Opened] = globals()[name]
    if task == "open":
        report(lambda: stats(opener(folder)[0]))
        return
    lengths, read = opener(folder)
    random, batches = np.random.default_rng(0), 1 if name == "parquet" else 500
    report(lambda: sum(len(read(random.integers(len(lengths), size=64))) for _ in range(batches)), scale=1 / batches)


if __name__ == "__main__":
    main(*sys.argv[1:])

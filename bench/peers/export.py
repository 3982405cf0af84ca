"""Filters by length and writes the result: export.py make|write|compare FORMAT ARGUMENTS."""

import filecmp
import os
import struct
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from common import Array, mapped, report

ROWS, DOCUMENTS, SEPARATOR = 100_000, 400_000, 50256
INDEX_HEADER = struct.Struct("<9sQBQQ")


def documents(count: int) -> tuple[Array, Array]:
    """Return log-normal lengths around 450, and ids that follow Zipf's law. Each document ends in the separator."""
    random = np.random.default_rng(1)
    lengths = np.maximum(random.lognormal(np.log(450) - 0.32, 0.8, count).round(), 2).astype(np.int32)
    ranks = np.arange(1, SEPARATOR)
    urn = np.repeat(ranks, 400_000 // ranks).astype(np.uint16)
    ids = urn[random.integers(len(urn), size=lengths.sum(), dtype=np.int32)]
    ids[lengths.cumsum() - 1] = SEPARATOR
    return lengths, ids


def write_index(path: Path, lengths: Array) -> None:
    with path.open("wb") as file:
        file.write(INDEX_HEADER.pack(b"MMIDIDX", 1, 8, len(lengths), len(lengths) + 1))
        for array in lengths, 2 * (lengths.cumsum() - lengths), np.arange(len(lengths) + 1):
            array.tofile(file)


def make(kind: str, folder: Path) -> None:
    lengths, ids = documents(ROWS if kind == "parquet" else DOCUMENTS)
    folder.mkdir(parents=True)
    if kind == "parquet":
        offsets = np.append(0, lengths.cumsum()).astype(np.int32)
        in_prompt = np.arange(len(ids)) < np.repeat(offsets[:-1] + lengths // 2, lengths)
        lists = {
            "input_ids": ids.astype(np.int32),
            "attention_mask": np.ones(len(ids), np.int8),
            "labels": np.where(in_prompt, -100, ids.astype(np.int64)),
        }
        columns = {name: pa.ListArray.from_arrays(offsets, values) for name, values in lists.items()}
        columns["source"] = pa.array(np.array(["web", "code", "books"])[lengths % 3])
        pq.write_table(pa.table(columns), folder / "in.parquet")
        return
    ids.tofile(folder / "in.bin")
    if kind == "megatron":
        write_index(folder / "in.idx", lengths)


def write_parquet(source: Path, out: Path, lo: int, hi: int) -> list[Path]:
    table = pq.read_table(source)
    length = pc.list_value_length(table["input_ids"])
    pq.write_table(table.filter(pc.and_(pc.greater_equal(length, lo), pc.less_equal(length, hi))), out)
    return [out]


def write_megatron(source: Path, out: Path, lo: int, hi: int) -> list[Path]:
    index = source.with_suffix(".idx").read_bytes()
    lengths = np.frombuffer(index, "<i4", INDEX_HEADER.unpack_from(index)[3], INDEX_HEADER.size)
    keep = (lengths >= lo) & (lengths <= hi)
    mapped(str(source), "<u2")[np.repeat(keep, lengths)].tofile(out)
    write_index(out.with_suffix(".idx"), lengths[keep])
    return [out, out.with_suffix(".idx")]


def write_flat(source: Path, out: Path, lo: int, hi: int) -> list[Path]:
    ids = mapped(str(source), "<u2")
    lengths = np.diff(np.flatnonzero(ids == SEPARATOR), prepend=-1)
    ids[np.repeat((lengths >= lo) & (lengths <= hi), lengths)].tofile(out)
    return [out]


def write(kind: str, source: Path, out: Path, lengths: str) -> None:
    lo, hi = map(int, lengths.split(".."))
    for path in {"parquet": write_parquet, "megatron": write_megatron, "flat": write_flat}[kind](source, out, lo, hi):
        with path.open("rb") as file:
            os.fsync(file.fileno())


def same(kind: str, ours: Path, theirs: Path) -> bool:
    if kind == "parquet":
        return bool(pq.read_table(ours).equals(pq.read_table(theirs)))
    suffixes = [".bin", ".idx"] if kind == "megatron" else [".bin"]
    return all(filecmp.cmp(ours.with_suffix(each), theirs.with_suffix(each), shallow=False) for each in suffixes)


if __name__ == "__main__":
    match sys.argv[1:]:
        case "make", kind, folder:
            make(kind, Path(folder))
        case "write", kind, source, out, lengths:
            # Each run has a new file, as the time to delete an old one is no part of the work.
            outputs = iter([Path(out).with_stem(f"{Path(out).stem}-warming"), Path(out)])
            report(lambda: write(kind, Path(source), next(outputs), lengths), repeats=1)
        case "compare", kind, ours, theirs:
            report(lambda: same(kind, Path(ours), Path(theirs)), repeats=1)

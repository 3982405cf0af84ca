"""Megatron's shuffles in numpy, and the file that they are timed on.

replay.py write PREFIX DOCUMENTS
replay.py first PREFIX SEQ_LENGTH BATCH_SIZE
"""

import struct
import sys
from pathlib import Path

import numpy as np
from common import report

SEED = 1234
HEADER_BYTES = 34
UINT16_CODE = 8


def write(prefix: str, documents: int) -> None:
    """Write a Megatron pair whose documents have 1 to 99 tokens."""
    generator = np.random.default_rng(0)
    lengths = generator.integers(1, 100, documents, dtype=np.int32)
    ends = np.cumsum(lengths, dtype=np.int64)
    block = generator.integers(0, 50_000, 1 << 22, dtype=np.uint16)
    with Path(f"{prefix}.bin").open("wb") as tokens:
        for start in range(0, int(ends[-1]), len(block)):
            block[: ends[-1] - start].tofile(tokens)
    with Path(f"{prefix}.idx").open("wb") as index:
        index.write(b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, UINT16_CODE, documents, documents + 1))
        for array in (lengths, 2 * (ends - lengths), np.arange(documents + 1, dtype=np.int64)):
            array.tofile(index)


def first_step(prefix: str, seq_length: int, batch_size: int) -> int:
    """Return the sum of the documents in which the first step's rows start, in a run of one epoch."""
    (documents,) = np.fromfile(f"{prefix}.idx", np.int64, 1, offset=HEADER_BYTES - 16)
    lengths = np.fromfile(f"{prefix}.idx", np.int32, documents, offset=HEADER_BYTES)
    generator = np.random.RandomState(SEED)
    order = np.arange(documents, dtype=np.int32)
    generator.shuffle(order)
    ends = np.cumsum(lengths[order], dtype=np.int64)
    samples = np.arange((ends[-1] - 1) // seq_length, dtype=np.uint32)
    generator.shuffle(samples)
    starts = samples[:batch_size].astype(np.int64) * seq_length
    return int(order[np.searchsorted(ends, starts, side="right")].sum())


if __name__ == "__main__":
    command, prefix, *numbers = sys.argv[1:]
    if command == "write":
        write(prefix, *map(int, numbers))
    else:
        report(lambda: first_step(prefix, *map(int, numbers)), repeats=3)

"""Makes one of the benchmark's inputs: generate.py FOLDER NAME.

Ids follow Zipf's law and lengths are log-normal. Everything is seeded.
"""

import os
import shutil
import struct
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import sentencepiece
from common import Array
from safetensors.numpy import save_file

VOCAB_SIZE = 32768
EOS, FIRST_ORDINARY_ID, GPT2_SEPARATOR = 2, 3, 50256
FORMAT_SAMPLES = 600_000
random = np.random.default_rng(1)


def lengths_of(samples: int, mean: float, sigma: float = 0.8) -> Array:
    return np.maximum(random.lognormal(np.log(mean) - sigma**2 / 2, sigma, samples).round(), 2).astype(np.int64)


def chunks_of(lengths: Array) -> Iterator[tuple[Array, Array]]:
    """Yield runs of samples, as their lengths and their ids. Each sample ends in EOS."""
    ranks = np.arange(1, VOCAB_SIZE - FIRST_ORDINARY_ID + 1)
    urn = np.repeat(ranks + FIRST_ORDINARY_ID - 1, 400_000 // ranks).astype(np.int32)
    for run in np.array_split(lengths, lengths.sum() // 10_000_000 + 1):
        ids = urn[random.integers(len(urn), size=run.sum(), dtype=np.int32)]
        ids[run.cumsum() - 1] = EOS
        yield run, ids


def lalt(out: Path, samples: int, mean: float, sigma: float = 0.8, dtype: str = "<i4") -> None:
    with out.with_suffix(".bin").open("wb") as file:
        file.write((b"LALT" if dtype == "<i4" else b"LALT16") + struct.pack("<ii", samples, VOCAB_SIZE))
        for lengths, ids in chunks_of(lengths_of(samples, mean, sigma)):
            fields = lengths.astype("<i4").view(dtype)
            places = np.repeat(lengths.cumsum() - lengths, len(fields) // len(lengths))
            np.insert(ids.astype(dtype), places, fields).tofile(file)


def megatron(out: Path, samples: int = FORMAT_SAMPLES) -> None:
    lengths = lengths_of(samples, 450)
    with out.with_suffix(".bin").open("wb") as file:
        for _, ids in chunks_of(lengths):
            ids.tofile(file)
    with out.with_suffix(".idx").open("wb") as file:
        file.write(b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, 4, len(lengths), len(lengths) + 1))
        for array in lengths.astype("<i4"), 4 * (lengths.cumsum() - lengths), np.arange(len(lengths) + 1):
            array.tofile(file)


def flat(out: Path) -> None:
    lengths = lengths_of(FORMAT_SAMPLES, 900)
    with out.with_suffix(".bin").open("wb") as file:
        file.write(struct.pack("<iii", 20240520, 1, lengths.sum()).ljust(1024, b"\0"))
        for run, ids in chunks_of(lengths):
            ids[run.cumsum() - run] = GPT2_SEPARATOR
            ids.astype("<u2").tofile(file)


def table(samples: int) -> pa.Table:
    runs = chunks_of(lengths_of(samples, 450))
    lists = [pa.ListArray.from_arrays(np.append(0, run.cumsum()).astype(np.int32), ids) for run, ids in runs]
    return pa.table({"input_ids": pa.chunked_array(lists)})


def arrow(out: Path, samples: int = FORMAT_SAMPLES) -> None:
    datasets.disable_progress_bars()
    datasets.Dataset(table(samples), fingerprint="bench").save_to_disk(out.parent)


def parquet(out: Path, samples: int = FORMAT_SAMPLES) -> None:
    """As public sets are: row groups of 100 MB, Snappy, a dictionary and no page index."""
    pq.write_table(table(samples), out.with_suffix(".parquet"), row_group_size=55_000)


def shards(out: Path, count: int) -> None:
    """Many datatrove shards of 100,000 samples: links to one index and one sparse file."""
    ends = lengths_of(100_000, 450).cumsum().astype("<u8")
    first = out.parent / "00000_web.ds"
    ends.tofile(f"{first}.index")
    with first.open("wb") as file:
        file.truncate(2 * int(ends[-1]))
    for i in range(1, count):
        for suffix in "", ".index":
            os.link(f"{first}{suffix}", out.parent / f"{i:05}_web.ds{suffix}")


def bucket(out: Path) -> None:
    """Five datasets of about 80 MB, each in a folder."""
    for name in "lalt", "sharded", "megatron", "arrow", "parquet":
        (out.parent / name).mkdir()
    lalt(out.parent / "lalt/web", 45_000, 450)
    for i in range(64):
        lalt(out.parent / f"sharded/web_{i:02}", 700, 450)
    megatron(out.parent / "megatron/web", 45_000)
    arrow(out.parent / "arrow/web", 45_000)
    parquet(out.parent / "parquet/web", 95_000)


def tokenizer(out: Path) -> None:
    """A SentencePiece model, trained on made-up words."""
    syllables = np.array([consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"])
    words = np.array(["".join(random.choice(syllables, random.integers(1, 5))) for _ in range(100_000)])
    lines = (" ".join(row) for row in words[random.integers(len(words), size=(30_000, 20))])
    with (out.parent / "bpe.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=file, vocab_size=VOCAB_SIZE, model_type="bpe", minloglevel=2
        )


def tensors(out: Path) -> None:
    np.save(out.parent / "values.npy", random.standard_normal(1 << 28, dtype=np.float32))
    embedding = random.standard_normal((128 << 10, 1024), dtype=np.float32)
    save_file({"embed_tokens.weight": embedding}, out.parent / "model.safetensors")


MAKERS: dict[str, Callable[[Path], None]] = {
    "long": partial(lalt, samples=2_000_000, mean=450),
    "long16": partial(lalt, samples=2_000_000, mean=450, dtype="<u2"),
    "short": partial(lalt, samples=37_500_000, mean=24),
    "fixed": partial(lalt, samples=50_000, mean=2048, sigma=0),
    "tiny": partial(lalt, samples=1000, mean=100),
    "shards1k": partial(shards, count=1000),
    "shards10k": partial(shards, count=10_000),
} | {make.__name__: make for make in (megatron, flat, arrow, parquet, bucket, tokenizer, tensors)}


def main(folder: str, name: str) -> None:
    unfinished = Path(folder) / f"{name}.unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    MAKERS[name](unfinished / name)
    os.sync()
    unfinished.rename(Path(folder) / name)


if __name__ == "__main__":
    main(*sys.argv[1:])

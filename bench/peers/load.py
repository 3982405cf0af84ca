"""Makes an input of the load suite: load.py FOLDER NAME SCALE."""

import os
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from generate import chunks_of, lalt, lengths_of, table


def letters(number: int) -> str:
    """Spell a number without digits, so that files named by it are no shards of one dataset."""
    return "".join(chr(ord("g") + int(digit)) for digit in str(number))


def link_shards(first: Path, count: int) -> None:
    for i in range(1, count):
        os.link(first, first.with_stem(f"part-{i:04}"))


def feather(folder: Path, scale: int) -> None:
    """Links to one file as write_feather writes it by default: LZ4, and 65,536 rows a batch."""
    first = folder / "part-0000.arrow"
    rows = table(65_536).combine_chunks()
    with pa.ipc.new_file(first, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(rows)
    link_shards(first, 40 * scale)


def datasets(folder: Path, scale: int) -> None:
    lalt(folder / "first", 50, 100)
    for i in range(1, 1500 * scale):
        (folder / f"{letters(i)}.bin").write_bytes((folder / "first.bin").read_bytes())


def tree(folder: Path, scale: int) -> None:
    lalt(folder / "data", 50, 100)
    for i in range(100 * scale):
        (folder / letters(i)).mkdir()
        for k in range(1000):
            (folder / letters(i) / f"{k}.{('jpg', 'txt', 'wav', 'pt')[k % 4]}").touch()


def page(folder: Path, scale: int) -> None:
    """One Parquet page. It stops growing at 200M tokens, short of the limit on a page."""
    rows = table(110_000 * min(scale, 4)).combine_chunks()
    whole = {"row_group_size": len(rows), "write_batch_size": 1 << 30, "max_rows_per_page": len(rows)}
    pq.write_table(rows, folder / "page.parquet", data_page_size=1 << 30, **whole)


def books(folder: Path, scale: int) -> None:
    """Links to one file of long documents with their text. By pyarrow's defaults, 1,024 of them are one page of 60 MB."""
    first = folder / "part-0000.parquet"
    random = np.random.default_rng(1)
    words = np.array([letters(number) for number in random.integers(10**6, size=3000)])
    texts = [" ".join(random.choice(words, 8700)) for _ in range(1024)]
    pq.write_table(table(len(texts)).append_column("text", [texts]), first)
    link_shards(first, 40 * scale)


def stream(folder: Path, scale: int) -> None:
    """200 MB of documents with no header, which a job can append to."""
    with (folder / "stream.bin").open("wb") as file:
        for _, ids in chunks_of(lengths_of(222_000 * scale, 450)):
            ids.astype(np.uint16).tofile(file)


def main(out: str, name: str, scale: str) -> None:
    unfinished = Path(out + ".unfinished")
    unfinished.mkdir(parents=True)
    {make.__name__: make for make in (feather, datasets, tree, page, books, stream)}[name](unfinished, int(scale))
    unfinished.rename(out)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Writes the same rows in five formats, or has pyarrow read the JSONL: rowwise.py make|open FOLDER."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import pyarrow.parquet as pq
from common import Array, report
from export import documents

ROWS, SHARD_ROWS, BATCH_ROWS = 111_000, 37_000, 1000


def write_jsonl(folder: Path, rows: list[Array]) -> None:
    """As TRL saves a fine-tuning set, with the first third of each row masked."""
    digits = np.array([str(i) for i in range(1 << 16)], dtype=object)
    with (folder / "rows.jsonl").open("w") as file:
        for row in rows:
            ids, masked = digits[row].tolist(), len(row) // 3
            labels, ones = ["-100"] * masked + ids[masked:], "1," * (len(row) - 1)
            file.write(f'{{"input_ids":[{",".join(ids)}],"labels":[{",".join(labels)}],"attention_mask":[{ones}1]}}\n')


def shards_of(samples: list[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield each shard's number of samples and its bytes, in the layout that MDS and litdata share."""
    for first in range(0, len(samples), SHARD_ROWS):
        own = samples[first : first + SHARD_ROWS]
        offsets = 4 * (len(own) + 2) + np.cumsum([0, *map(len, own)])
        yield len(own), np.append(len(own), offsets).astype("<u4").tobytes() + b"".join(own)


def write_mds(folder: Path, rows: list[Array], codec: str | None) -> None:
    shapes = [bytes([4, len(row)]) if len(row) < 256 else b"\x05" + len(row).to_bytes(2, "little") for row in rows]
    cells = [shape + row.tobytes() for shape, row in zip(shapes, rows, strict=True)]
    columns = {"column_names": ["tokens"], "column_encodings": ["ndarray:int32"], "column_sizes": [None]}
    listed = []
    for i, (count, data) in enumerate(shards_of([len(cell).to_bytes(4, "little") + cell for cell in cells])):
        name, stored = f"shard.{i:05}.mds", data
        entry: dict[str, Any] = {"format": "mds", "samples": count, "raw_data": {"basename": name, "bytes": len(data)}}
        if codec:
            name, stored = f"{name}.{codec}", pa.compress(data, codec, asbytes=True)
            entry |= {"compression": codec, "zip_data": {"basename": name, "bytes": len(stored)}}
        (folder / name).write_bytes(stored)
        listed.append(columns | entry)
    (folder / "index.json").write_text(json.dumps({"shards": listed}))


def write_litdata(folder: Path, rows: list[Array]) -> None:
    listed = []
    for i, (count, data) in enumerate(shards_of([row.tobytes() for row in rows])):
        (folder / f"chunk-0-{i}.bin").write_bytes(data)
        listed.append({"filename": f"chunk-0-{i}.bin", "chunk_size": count})
    config = {"item_loader": "TokensLoader", "data_format": ["no_header_tensor:16"]}
    (folder / "index.json").write_text(json.dumps({"chunks": listed, "config": config}))


def write_arrow(folder: Path, table: pa.Table, codec: str | None) -> None:
    """In the same shards as MDS and litdata, since each file costs the same whatever its format."""
    options = pa.ipc.IpcWriteOptions(compression=codec)
    for i, first in enumerate(range(0, ROWS, SHARD_ROWS)):
        with pa.ipc.new_stream(folder / f"rows-{i:05}.arrow", table.schema, options=options) as out:
            out.write_table(table.slice(first, SHARD_ROWS), max_chunksize=BATCH_ROWS)


def make(folder: Path) -> None:
    lengths, ids = documents(ROWS)
    ids, ends = ids.astype("<i4"), lengths.cumsum()
    rows = np.split(ids, ends[:-1])
    table = pa.table({"input_ids": pa.ListArray.from_arrays(np.append(0, ends).astype(np.int32), ids)})
    unfinished = folder.with_suffix(".unfinished")

    def inside(name: str) -> Path:
        (unfinished / name).mkdir(parents=True, exist_ok=True)
        return unfinished / name

    write_jsonl(inside("jsonl"), rows)
    write_litdata(inside("litdata"), rows)
    pq.write_table(table, inside("parquet") / "rows.parquet")
    for suffix, codec in ("", None), ("-zstd", "zstd"):
        write_mds(inside("mds" + suffix), rows, codec)
        write_arrow(inside("arrow" + suffix), table, codec)
    unfinished.rename(folder)


def count_tokens(folder: Path) -> int:
    return int(pc.sum(pc.list_value_length(pyarrow.json.read_json(folder / "rows.jsonl")["input_ids"])).as_py())


if __name__ == "__main__":
    match sys.argv[1:]:
        case "make", path:
            make(Path(path))
        case "open", path:
            report(lambda: count_tokens(Path(path)), repeats=3)

"""Checks filtered exports with the formats' own libraries: export_oracle.py make|check, in the test's folder.

The filter is the test's: --length 3..40 --where source=web.
"""

import datetime
import decimal
import gzip
import json
import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

ROWS = 3000
SHARD_TOKENS = 5000


def source() -> Any:
    """Return a fine-tuning table with a column of each kind of type, nulls and empty lists among them."""
    random = np.random.default_rng(1)
    ids = [random.integers(50_000, size=n).tolist() for n in random.integers(60, size=ROWS)]

    def column(kind: Any, *values: Any) -> Any:
        return pa.array([[*values, None][i] for i in random.integers(len(values) + 1, size=ROWS)], kind)

    message = pa.struct({"role": pa.string(), "scores": pa.list_(pa.float32())})
    day = datetime.datetime(2024, 2, 29, 1, 2, 3, tzinfo=datetime.UTC)
    columns = {
        "row": pa.array(range(ROWS), pa.uint32()),
        "input_ids": pa.array(ids, pa.list_(pa.int32())),
        "labels": pa.array([[-100] * (len(x) // 2) + x[len(x) // 2 :] for x in ids], pa.large_list(pa.int64())),
        "attention_mask": pa.array([[1] * len(x) for x in ids], pa.list_(pa.int8())),
        "source": column(pa.string(), "web", "web", "code"),
        "length": column(pa.int16(), -3, 7),
        "messages": column(pa.list_(message), [], [None], [{"role": "é", "scores": [0.5, None]}, {"scores": []}]),
        "nested": column(pa.list_(pa.list_(pa.uint8())), [], [[], None, [1, 255]]),
        "extremes": column(pa.list_(pa.int32()), [-(2**31), 2**31 - 1, -(2**31), 0]),
        "hashes": column(pa.list_(pa.uint64()), [2**64 - 1, 0, 2**63, 2**63 - 1]),
        "no_values": column(pa.list_(pa.int64()), [], [None]),
        "point": pa.array([[i, 0.5] for i in range(ROWS)], pa.list_(pa.float64(), 2)),
        "meta": column(pa.struct({"id": pa.uint64(), "ok": pa.bool_()}), {"id": 2**64 - 1, "ok": True}, {}),
        "images": pa.nulls(ROWS),
        "bytes": column(pa.large_binary(), b"", b"\xff\x00"),
        "when": column(pa.timestamp("us", "UTC"), day),
        "day": column(pa.date32(), day.date()),
        "price": column(pa.decimal128(10, 2), decimal.Decimal("-1.25")),
    }
    return pa.table(columns)


def make() -> None:
    table = source()
    named = {"input_ids": [[1, 2, 3]], "source": ["web"], "price": [decimal.Decimal("0.50")]}
    extensions = {"id": pa.array([bytes(range(16))], pa.uuid()), "meta": pa.array(["{}"], pa.json_())}
    pq.write_table(pa.table(named | extensions), "logical.parquet", store_schema=False)
    views = pa.DictionaryArray.from_arrays(pa.array([0], pa.uint32()), pa.array(["web"], pa.string_view()))
    categories = pa.table({"input_ids": [[1, 2, 3]], "source": views, "uuid": pa.array([b"0" * 16], pa.binary(16))})
    with pa.ipc.new_stream("categories.arrow", categories.schema) as stream:
        stream.write_table(categories)
    pq.write_table(table, "in.parquet", row_group_size=700, data_page_size=2000)
    extras = {
        "kind": table["source"].combine_chunks().dictionary_encode(),
        "counts": pa.array(
            [[[("a", 1), ("b", None)], [], None][i % 3] for i in range(ROWS)], pa.map_(pa.string(), pa.int64())
        ),
        "half": pa.array(np.arange(ROWS, dtype=np.float16)),
        "hash": pa.array([b"%04d" % i for i in range(ROWS)], pa.binary(4)),
        "took": pa.array(range(ROWS), pa.duration("s")),
        "second": pa.array(range(ROWS), pa.timestamp("s")),
    }
    for name, values in extras.items():
        table = table.append_column(name, values)
    with pa.ipc.new_stream("in.arrow", table.schema) as stream:
        stream.write_table(table, max_chunksize=500)
    rows = table.select(["input_ids", "labels", "source", "messages"]).to_pylist()
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def kept(table: Any) -> Any:
    length = pc.list_value_length(table["input_ids"])
    return table.filter(
        pc.and_(pc.and_(pc.greater_equal(length, 3), pc.less_equal(length, 40)), pc.equal(table["source"], "web"))
    )


def assert_same(got: Any, want: Any) -> None:
    assert got.schema.names == want.schema.names, got.schema
    for name in want.schema.names:
        assert got[name].type == want[name].type, (name, got[name].type)
        assert got[name].to_pylist() == want[name].to_pylist(), name


def read_megatron(stem: str) -> list[list[int]]:
    index = Path(stem + ".idx").read_bytes()
    magic, version, code, n, entries = struct.unpack_from("<9sQBQQ", index)
    assert (magic, version, entries, len(index)) == (b"MMIDIDX\0\0", 1, n + 1, 34 + 20 * n + 8)
    lengths, starts = np.frombuffer(index, "<i4", n, 34), np.frombuffer(index, "<i8", n, 34 + 4 * n)
    assert np.frombuffer(index, "<i8", entries, 34 + 12 * n).tolist() == list(range(entries))
    data = Path(stem + ".bin").read_bytes()
    return [
        np.frombuffer(data, {4: "<i4", 8: "<u2"}[code], *place).tolist() for place in zip(lengths, starts, strict=True)
    ]


def check_tables(want: Any) -> None:
    import datasets  # It is slow to import, and make does not need it.

    assert_same(pq.read_table("out.parquet"), want)
    assert datasets.load_from_disk("out_folder").to_list() == datasets.Dataset(want).to_list()
    assert_same(pa.ipc.open_stream("out_folder/data-00000-of-00001.arrow").read_all(), want)

    shards = [pq.read_table(path) for path in sorted(Path().glob("shuffled-*.parquet"))]
    assert len(shards) > 1 and all(len(pc.list_flatten(shard["input_ids"])) <= SHARD_TOKENS for shard in shards)
    shuffled = pa.concat_tables(shards)
    assert shuffled["row"] != want["row"]
    assert_same(shuffled.sort_by("row"), want)
    assert list(datasets.load_from_disk("shuffled_folder")["row"]) == shuffled["row"].to_pylist()

    assert datasets.load_from_disk("from_categories")[0] == {"input_ids": [1, 2, 3], "source": "web", "uuid": b"0" * 16}
    assert_same(pq.read_table("from_logical.parquet"), pq.read_table("logical.parquet"))

    rich = kept(pa.ipc.open_stream("in.arrow").read_all())
    pq.write_table(rich, "by_pyarrow.parquet")
    assert_same(pq.read_table("from_arrow.parquet"), pq.read_table("by_pyarrow.parquet"))
    # datasets has no type for bytes of a fixed size.
    loadable = rich.set_column(rich.schema.get_field_index("hash"), "hash", rich["hash"].cast(pa.binary()))
    assert_same(pa.ipc.open_stream("from_arrow/data-00000-of-00001.arrow").read_all(), loadable)


def check_lines(want: Any) -> None:
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    keys = {"index": "row", "tokens": "input_ids", "columns.length": "length"}
    for key in *keys, "labels", "attention_mask", "source", "messages", "nested", "meta":
        assert [line[key] for line in lines] == want[keys.get(key, key)].to_pylist(), key
    stored = Path("in.jsonl").read_bytes().splitlines(keepends=True)
    assert gzip.decompress(Path("lines.jsonl.gz").read_bytes()) == b"".join(stored[i] for i in want["row"].to_pylist())
    from_lines = pq.read_table("from_lines.parquet")
    assert from_lines.to_pylist() == want.select(from_lines.schema.names).to_pylist()


def check_tokens(want: Any) -> None:
    ids, labels = want["input_ids"].to_pylist(), want["labels"].to_pylist()
    flat = np.concatenate(ids)
    assert read_megatron("out_text_document") == ids
    assert read_megatron("out_text_label_document") == labels
    assert np.array_equal(np.fromfile("flat.bin", "<u2"), flat)
    assert np.fromfile("llmc.bin", "<i4", 256).tolist() == [20240520, 1, len(flat)] + [0] * 253
    assert np.array_equal(np.fromfile("llmc.bin", "<u2", offset=1024), flat)
    assert np.array_equal(np.fromfile("out.ds", "<u4"), flat)
    assert np.array_equal(np.fromfile("out.ds.index", "<u8"), np.cumsum([len(x) for x in ids]))
    assert np.array_equal(np.fromfile("out.ds.loss", "u1"), np.concatenate(labels) != -100)
    assert Path("out.ds.metadata").read_text().split("\n")[:2] == ["|4", str(len(flat))]


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make()
    else:
        for check in check_tokens, check_tables, check_lines:
            check(kept(pq.read_table("in.parquet")))

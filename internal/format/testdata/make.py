"""Writes the tiny files that the format tests read, with each format's own library.

Run it in this folder. Every file holds ROWS. Beside each Parquet file, NAME.expected is what pyarrow reads from it,
as an Arrow stream.
"""

import datetime
import decimal
import shutil
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = [[1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12], [13, 14, 15]]


def with_nulls(first: Any, second: Any, third: Any, kind: pa.DataType) -> pa.Array:
    return pa.array([first, None, second, third, first], kind)


def every_type() -> pa.Table:
    chat: list[Any] = [{"role": "user", "parts": ["a", None]}, None, {"role": None, "parts": []}]
    day, price = datetime.datetime(2024, 3, 9, 1, 2, 3, tzinfo=datetime.UTC), decimal.Decimal("-12.34")
    return pa.table(
        {
            "input_ids": pa.array(ROWS, pa.list_(pa.int32())),
            "text": with_nulls("héllo", "", "a string too long to sit inside a view", pa.string()),
            "large": with_nulls(["a"], [], ["b", None], pa.large_list(pa.large_string())),
            "class": with_nulls("web", "code", "web", pa.dictionary(pa.int32(), pa.string())),
            "bytes": with_nulls(b"\xff", b"", b"ab", pa.binary()),
            "hash": with_nulls(b"abc", b"def", b"ghi", pa.binary(3)),
            "good": with_nulls(True, False, True, pa.bool_()),
            "small": with_nulls(-1, 2, 127, pa.int8()),
            "short": with_nulls(65535, 2, 0, pa.uint16()),
            "huge": with_nulls(2**64 - 1, 2, 0, pa.uint64()),
            "score": with_nulls(0.5, -1e300, 0, pa.float64()),
            "price": with_nulls(price, -price, 0, pa.decimal128(9, 2)),
            "day": with_nulls(day.date(), day.date(), day.date(), pa.date32()),
            "time": with_nulls(day, day, day, pa.timestamp("us", "Europe/Paris")),
            "nothing": pa.nulls(len(ROWS)),
            "fixed": pa.array([[1, 2]] * len(ROWS), pa.list_(pa.float32(), 2)),
            "grid": with_nulls([[1], [], None, [2, None]], [], [[]], pa.list_(pa.list_(pa.int64()))),
            "messages": pa.array([chat, None, [], chat[:1], chat]),
            "meta": pa.array([{"a": 1, "b": {"c": "x"}}, None, {"a": None, "b": None}, {"a": 2, "b": {}}, {}]),
            "map": with_nulls([("a", 1)], [], [("b", None), ("c", 2)], pa.map_(pa.string(), pa.int32())),
        }
    )


def write_stream(name: str, table: pa.Table, **options: Any) -> None:
    with pa.ipc.new_stream(name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=3)


def write_parquet_files(table: pa.Table) -> None:
    # A page a row or two, so that rows are found across pages and row groups.
    small = {"data_page_size": 1, "write_batch_size": 2, "row_group_size": 3, "write_statistics": False}
    pq.write_table(table, "pyarrow.parquet", **small)
    encodings = {"text": "DELTA_BYTE_ARRAY", "bytes": "DELTA_LENGTH_BYTE_ARRAY", "hash": "BYTE_STREAM_SPLIT"}
    plain = {"use_dictionary": False, "column_encoding": encodings, "store_decimal_as_integer": True}
    pq.write_table(table, "version2.parquet", data_page_version="2.0", compression="zstd", **plain)
    old = {"use_deprecated_int96_timestamps": True, "use_compliant_nested_type": False, "store_schema": False}
    pq.write_table(table.select(["input_ids", "time", "class"]), "spark.parquet", version="1.0", **old)
    pq.write_table(pa.table({"input_ids": [[row] for row in ROWS]}), "wrapped.parquet")
    pq.write_table(ragged_tensors(), "ray.parquet")
    for path in Path().glob("*.parquet"):
        write_stream(f"{path.stem}.expected", pq.read_table(path))


def ragged_tensors() -> pa.Table:
    """As Ray stores arrays of varying shapes."""
    kind = pa.struct([("data", pa.large_list(pa.int64())), ("shape", pa.list_(pa.int64()))])
    return pa.table({"input_ids": pa.array([{"data": row, "shape": [len(row)]} for row in ROWS], kind)})


def write_arrow_files(table: pa.Table) -> None:
    write_stream("stream.arrow", table)
    write_stream("legacy.bin", table.select(["input_ids", "text"]), use_legacy_format=True)
    write_stream("wrapped.arrow", pa.table({"input_ids": [[row] for row in ROWS]}))
    write_stream("ray.arrow", ragged_tensors())
    with pa.ipc.new_file("feather.arrow", table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table)
    polars = pl.DataFrame(table.select(["input_ids", "text", "class", "messages"]))
    polars.write_ipc("polars.arrow")
    shutil.rmtree("saved", ignore_errors=True)
    datasets.Dataset(table.select(["input_ids", "text"]), fingerprint="tiny").save_to_disk("saved")


def write_npy_files() -> None:
    np.save("matrix.npy", np.array(ROWS, np.uint16))
    np.save("fortran.npy", np.asfortranarray(np.array(ROWS, ">i4")))


if __name__ == "__main__":
    write_arrow_files(every_type())
    write_parquet_files(every_type())
    write_npy_files()

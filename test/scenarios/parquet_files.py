"""Writes the files of test_parquet.py into a directory. It runs in the Python that has pyarrow and DuckDB.

Beside a file NAME.parquet there may be NAME.csv, with what an independent reader finds in it.
"""

import csv
import datetime as dt
import json
import os
import random
import sys
import uuid
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 3000
RANDOM_ROWS = 1000
WORDS = ["", "a", "naïve", "two words", 'say "x"', "x" * 31, "x" * 33, "y" * 126, "y" * 127, "日本語" * 30,
         "\\n"]
chance = random.Random(1)


def spell(value):
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return json.dumps(value, default=spell) if isinstance(value, (list, dict)) else str(value)


def expect(name, rows):
    with open(f"{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_NOTNULL).writerows(
            [None if value is None else spell(value) for value in row] for row in rows)


def write(name, columns, **options):
    pq.write_table(pa.table(columns), f"{name}.parquet", **options)


def column(kind, make):
    return pa.array([None if chance.random() < 0.1 else make() for _ in range(RANDOM_ROWS)], kind)


def signed(bits):
    return chance.choice([-1, 1]) * chance.getrandbits(chance.randrange(bits))


def some(make):
    return [None if chance.random() < 0.1 else make() for _ in range(chance.choice([0, 1, 2, 5, 40]))]


def moment():
    return dt.datetime(1970, 1, 1) + dt.timedelta(microseconds=signed(55))


def flat_columns():
    return {
        "id": pa.array(range(RANDOM_ROWS), pa.int32()),
        "truth": column(pa.bool_(), lambda: chance.random() < 0.5),
        "tiny": column(pa.int8(), lambda: signed(8)),
        "medium": column(pa.int32(), lambda: signed(32)),
        "big": column(pa.int64(), lambda: signed(64)),
        "plus32": column(pa.uint32(), lambda: chance.getrandbits(32)),
        "plus64": column(pa.uint64(), lambda: chance.getrandbits(64)),
        "single": column(pa.float32(), lambda: chance.uniform(-1e6, 1e6)),
        "double": column(pa.float64(), lambda: chance.uniform(-1, 1) * 10 ** chance.randrange(-30, 30)),
        "price": column(pa.decimal128(9, 2), lambda: Decimal(signed(29)).scaleb(-2)),
        "fine": column(pa.decimal128(18, 7), lambda: Decimal(signed(59)).scaleb(-7)),
        "huge": column(pa.decimal256(70, 21), lambda: Decimal(f"{signed(230)}e-21")),
        "day": column(pa.date32(), lambda: moment().date()),
        "clock": column(pa.time64("us"), lambda: moment().time()),
        "local": column(pa.timestamp("us"), moment),
        "instant": column(pa.timestamp("ms", "UTC"),
                          lambda: moment().replace(microsecond=signed(9) % 1000 * 1000)),
        "word": column(pa.string(), lambda: chance.choice(WORDS) + str(chance.randrange(40))),
        "blob": column(pa.binary(), lambda: chance.randbytes(chance.choice([0, 3, 200]))),
        "key": column(pa.uuid(), lambda: uuid.UUID(int=chance.getrandbits(128)).bytes),
    }


def nested_columns():
    point = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
    return {
        "id": pa.array(range(RANDOM_ROWS), pa.int32()),
        "ragged": column(pa.list_(pa.list_(pa.int64())), lambda: some(lambda: some(lambda: signed(64))[:3])),
        "points": column(pa.list_(point),
                         lambda: some(lambda: {"x": signed(9), "tags": some(lambda: "é")[:2]})),
        "point": column(point,
                        lambda: {"x": chance.choice([None, 1]), "tags": chance.choice([None, WORDS[:5]])}),
    }


def write_variants(name, columns, variants):
    for number, options in enumerate(variants):
        write(f"{name}-{number}", columns, data_page_size=2000, write_batch_size=110, **options)
    expect(name, (row.values() for row in pq.read_table(f"{name}-0.parquet").to_pylist()))


def write_with_pyarrow():
    flat = flat_columns()
    integers = ["id", "tiny", "medium", "big", "plus32", "plus64", "day", "clock", "local", "instant"]
    deltas = {**dict.fromkeys(integers, "DELTA_BINARY_PACKED"), "truth": "RLE",
              "blob": "DELTA_LENGTH_BYTE_ARRAY",
              **dict.fromkeys(["word", "key", "huge"], "DELTA_BYTE_ARRAY")}
    streams = dict.fromkeys([*integers, "single", "double", "price", "key"], "BYTE_STREAM_SPLIT")
    write_variants("flat", flat, [
        {},
        {"compression": "none", "use_dictionary": False, "write_page_checksum": True},
        {"compression": "gzip", "dictionary_pagesize_limit": 1000, "store_decimal_as_integer": True},
        {"compression": "zstd", "data_page_version": "2.0", "row_group_size": 300,
         "write_page_checksum": True},
        {"compression": "lz4", "use_dictionary": False, "column_encoding": deltas,
         "data_page_version": "2.0"},
        {"compression": "brotli", "use_dictionary": False, "column_encoding": streams},
        {"use_deprecated_int96_timestamps": True}])
    write_variants("nested", nested_columns(), [
        {}, {"data_page_version": "2.0", "row_group_size": 400}, {"use_compliant_nested_type": False}])
    for version in ("V1", "V2"):
        duckdb.sql("COPY (FROM 'flat-0.parquet' SELECT * REPLACE (NULL::int AS huge)) "
                   f"TO 'duck-{version}.parquet' (parquet_version {version})")
        duckdb.sql(f"COPY (FROM 'duck-{version}.parquet' SELECT * REPLACE ('\\x' || hex(blob) AS blob)) "
                   f"TO 'duck-{version}.csv' (header false)")


def write_cases():
    nanoseconds = [1_700_000_000_000_000_500 + 1000 * i for i in range(2000)] + [-1, -500, -1500, 999_999_999]
    cases = {
        "nanoseconds": pa.array(nanoseconds, pa.timestamp("ns")),
        "local": pa.array([dt.datetime(2024, 7, 1, 12)]),
        "instant": pa.array([dt.datetime(2024, 7, 1, 12)], pa.timestamp("us", "UTC")),
        "end_of_day": pa.array([86_400 * 10**9 - 1, -1], pa.timestamp("ns")),
        "dates": pa.array(["2024-03-04", "05/05/2024", "12/25/2024", "03/04/2024"]),
        "short_years": pa.array(["12/25/24", "24-03-04"]),
        "date_lists": pa.array([["2024-03-04", "03/04/2024"]]),
        "date_ranges": pa.array(["[2024-01-01,03/04/2024)"]),
        "far_days": pa.array([-719163, -2440588, -2440589, 2**31 - 2], pa.date32()),
        "far_times": pa.array([0, 2**62, -2**62], pa.timestamp("ms")),
        "floats": pa.array([1.0, 1.5, 0.1 + 0.2, 1e300, float("nan")]),
        "halves": pa.Array.from_buffers(pa.float16(), 3, [None, pa.py_buffer(b"\x00\x3e\x01\x00\x00\xfc")]),
        "decimals": pa.array([Decimal("100.00"), Decimal("0.00"), Decimal("-1.25")]),
        "integers": pa.array([1, None, 40000, -1]),
        "counts": pa.array([20240131, 1700010101]),
        "unsigned": pa.array([7, 2**64 - 1], pa.uint64()),
        "strings": pa.array(["12", "ab ", "abc", "é", "€"]),
        "bytes": pa.array([b"ok", b"\xc3", b"\xa9", b"a\0"]),
        "documents": pa.array(['{"a": 1}', '1, "b": 2'], pa.json_()),
        "in_structure": pa.StructArray.from_arrays([pa.array(['{"a": 1}', '1, "b": 2'], pa.json_())], ["d"]),
        "lists": pa.array([[1.0, None], [], None, [2.5]]),
        "matrices": pa.array([[[1, 2], [3, 4]], [[1], [2, 3]], [None, [1]]]),
        "maps": pa.array([[(1, "a"), (2, None)], []], pa.map_(pa.int32(), pa.string())),
        "nulls": pa.nulls(2),
        "durations": pa.array([dt.timedelta(seconds=-1.5), dt.timedelta(days=2)]),
        "seconds": pa.array([[90]], pa.list_(pa.duration("s"))),
    }
    for name, values in cases.items():
        write(name, {"v": values})
    write("int96", {"v": cases["local"]}, use_deprecated_int96_timestamps=True)
    for name, values in {
            "infinite": "'infinity'::timestamp), ('-infinity'",
            "intervals": "interval '14 months 3 days 4.005 seconds'",
            "variants": """'{"a": 1, "b": [true, null, "x"]}'::json::variant),
                ('{"a": "y", "c": [{"d": 1}]}'::json::variant), (1.50::decimal(9, 2)::variant),
                (date '2024-01-31'::variant), ('{"a": 2}'::json::variant"""}.items():
        duckdb.sql(f"COPY (FROM (VALUES ({values})) t(v)) TO '{name}.parquet'")

    write("part-1", {"id": [1, 2], "Note": ["a", "b"]})
    write("part-2", {"note": pa.array([], pa.string())})
    write("part-3", {"note": [3.5], "id": pa.array([3], pa.int16())})
    write("part-4", {"note": ["d"]})
    write("rows", {"id": [*range(ROWS), 7], "tags": [[i] for i in range(ROWS + 1)],
                   "amount": [str(i) if i % 1000 != 500 else "x" for i in range(ROWS + 1)]},
          row_group_size=1200)
    write("unnamed", {"Unnamed: 0": [5], "id": [1]})
    pq.write_table(pa.table([[1], [2]], names=["id", "ID"]), "twice.parquet")
    write("wide", {f"c{i}": pa.array([i, None] * 20, pa.int16()) for i in range(1000)})
    write("checked", {"id": range(100), "note": ["marker"] * 100}, compression="none",
          write_page_checksum=True,
          write_statistics=False)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    write_with_pyarrow()
    write_cases()

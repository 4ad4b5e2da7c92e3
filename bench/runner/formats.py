"""The formats study: Parquet and JSON against stock COPY of the same rows as CSV, on a default server."""

from __future__ import annotations

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .options import Options
from .race import exported, race
from .report import print_table
from .server import LOAD_TIMEOUT, SQL_DIRECTORY, Server

_ROWS = 1_500_000
_CSV_COLUMNS = ("{id: 'BIGINT', vendor: 'INTEGER', started: 'TIMESTAMP', day: 'DATE', distance: 'DOUBLE', "
                "fare: 'DECIMAL(10,2)', paid: 'BOOLEAN', zone: 'VARCHAR', note: 'VARCHAR'}")


def _duckdb(statement: str) -> list[str]:
    return [os.environ["PARALLEL_COPY_ORACLES"], "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])",
            f"SET enable_progress_bar = false; {statement}"]


@dataclass(frozen=True)
class _Case:
    name: str
    table: str
    csv: Path
    file: Path
    options: str
    reader: str  # What DuckDB selects from.


def _cases(server: Server, count: int) -> list[_Case]:
    def from_view(view: str, suffix: str, options: str) -> Path:
        return exported(server, f"{view}-{count}.{suffix}", f"TABLE source.{view}", count, options)

    def converted(suffix: str, options: str) -> Path:
        def write(path: Path) -> None:
            rows = f"FROM read_csv('{rides}', header = false, columns = {_CSV_COLUMNS})"
            command = _duckdb(f"COPY ({rows}) TO '{path}' ({options})")
            subprocess.run(command, check=True, timeout=LOAD_TIMEOUT)
        return server.cached_file(f"rides-{count}.{suffix}", write)

    rides = from_view("rides", "csv", "FORMAT csv")
    groups = converted("parquet", "FORMAT parquet")
    one_group = converted("whole.parquet", f"FORMAT parquet, ROW_GROUP_SIZE {max(2 * count, 2048)}")
    lines = converted("jsonl", "FORMAT json")
    # The documents have no backslash, so that text format writes them as they are.
    documents = from_view("ride_documents", "jsonl", "FORMAT text")
    return [
        _Case("Parquet", "rides", rides, groups, "FORMAT parquet", f"'{groups}'"),
        _Case("Parquet, one row group", "rides", rides, one_group, "FORMAT parquet", f"'{one_group}'"),
        _Case("JSON lines", "rides", rides, lines, "FORMAT 'json'",
              f"read_json('{lines}', columns = {_CSV_COLUMNS})"),
        _Case("whole documents", "ride_documents", from_view("ride_documents", "csv", "FORMAT csv"),
              documents, "FORMAT 'json', records false", f"read_ndjson_objects('{documents}')"),
    ]


def _measure(server: Server, case: _Case, options: Options) -> dict[str, str]:
    pipe = shlex.join(_duckdb(f"COPY (FROM {case.reader}) TO '/dev/stdout' (FORMAT csv, HEADER false)"))
    sources = {"stock COPY": f"'{case.csv}' (FORMAT csv)",
               "DuckDB into stock": f"PROGRAM $command${pipe}$command$ (FORMAT csv)",
               "ours": f"'{case.file}' ({case.options}, parallel {options.workers[0]})"}
    ways = {name: [f"COPY {case.table} FROM {source}"] for name, source in sources.items()}
    return race(server, case.name, case.table, ways, lambda: server.sql(f"TRUNCATE {case.table}"),
                [case.csv, case.file], options)


def study_formats(server: Server, options: Options) -> None:
    server.sql((SQL_DIRECTORY / "formats.sql").read_text())
    for scale in options.scales:
        cases = _cases(server, max(1, round(_ROWS * scale)))
        print_table(f"Stock COPY's time for CSV over each loader's at scale {scale:g}, the median of "
                    f"{options.pairs} pairs, and our last load's stages in milliseconds:",
                    [_measure(server, case, options) for case in cases
                     if case.name.startswith(tuple(options.variants or [""]))])

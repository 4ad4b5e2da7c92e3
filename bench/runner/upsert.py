"""The upsert study: on_conflict against stock COPY into a temporary table and INSERT, on a default server."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .options import Options
from .race import exported, race
from .report import print_table
from .server import SQL_DIRECTORY, Server

_ROWS = 400_000
_VALUES = ("vendor", "started", "day", "distance", "fare", "paid", "zone", "note")
_OLD, _NEW = (", ".join(f"{row}.{column}" for column in _VALUES) for row in ("rides", "excluded"))
_UPDATE = f"ON CONFLICT (id) DO UPDATE SET ({', '.join(_VALUES)}) = ({_NEW})"


@dataclass(frozen=True)
class _Case:
    name: str
    file: str  # Its name in the cache.
    rows: str  # The query that writes it.
    has_old_rows: bool = True
    has_second_index: bool = False
    options: str = "on_conflict update, skip_unchanged true"
    insert: str = f"SELECT * FROM staging {_UPDATE} WHERE ({_OLD}) IS DISTINCT FROM ({_NEW})"


def _changed(percent: int, order: str = "id") -> str:
    distance = f"distance + (source.pick(id, 20, 100) < {percent})::int"
    return f"SELECT id, {', '.join(_VALUES).replace('distance', distance)} FROM source.rides ORDER BY {order}"


# Every tenth row has the key of some earlier row.
_REPEATED = (f"SELECT CASE WHEN id % 10 > 0 THEN id ELSE source.pick(id, 21, id::int) / 10 * 10 + 1 END, "
             f"{', '.join(_VALUES)} FROM source.rides")
_SHUFFLED = "hashint8(id)"
_CASES = [
    _Case("95% unchanged", "few", _changed(5)),
    _Case("95% unchanged, two indexes", "few", _changed(5), has_second_index=True),
    _Case("95% unchanged, shuffled", "few-shuffled", _changed(5, _SHUFFLED)),
    _Case("all changed", "all", _changed(100)),
    _Case("all changed, two indexes", "all", _changed(100), has_second_index=True),
    _Case("all changed, shuffled", "all-shuffled", _changed(100, _SHUFFLED)),
    _Case("empty table, 10% duplicates ignored", "repeated", _REPEATED, has_old_rows=False,
          options="on_conflict ignore", insert="SELECT * FROM staging ON CONFLICT DO NOTHING"),
    # One INSERT cannot update a row twice.
    _Case("empty table, 10% duplicates updated", "repeated", _REPEATED, has_old_rows=False,
          options="on_conflict update",
          insert=f"SELECT DISTINCT ON (id) * FROM staging ORDER BY id, ctid DESC {_UPDATE}"),
]


def _exported(server: Server, name: str, rows: str, count: int) -> Path:
    return exported(server, f"upsert-{name}-{count}.csv", rows, count)


def _prepare(server: Server, case: _Case, count: int) -> None:
    server.sql("TRUNCATE rides; DROP INDEX IF EXISTS second")
    if case.has_second_index:
        server.sql("CREATE INDEX second ON rides (vendor, day)")
    if case.has_old_rows:
        server.sql(f"COPY rides FROM '{_exported(server, 'old', _changed(0), count)}' (FORMAT csv)")
    server.sql("VACUUM ANALYZE rides")


def _measure(server: Server, case: _Case, count: int, options: Options) -> dict[str, str]:
    path = _exported(server, case.file, case.rows, count)
    loaders = {
        "staged": ["CREATE TEMPORARY TABLE staging (LIKE rides)", f"COPY staging FROM '{path}' (FORMAT csv)",
                   f"INSERT INTO rides {case.insert}"],
        "ours": [f"COPY rides FROM '{path}' (FORMAT csv, parallel {options.workers[0]}, {case.options})"],
    }
    return race(server, case.name, "rides", loaders, lambda: _prepare(server, case, count), [path], options)


def study_upsert(server: Server, options: Options) -> None:
    server.sql((SQL_DIRECTORY / "formats.sql").read_text() + "ALTER TABLE rides ADD PRIMARY KEY (id)")
    for scale in options.scales:
        print_table(f"The time of staging and INSERT ... ON CONFLICT over ours at scale {scale:g}, the "
                    f"median of {options.pairs} pairs, and our last load's stages in milliseconds:",
                    [_measure(server, case, max(1, round(_ROWS * scale)), options) for case in _CASES
                     if case.name.startswith(tuple(options.variants or [""]))])

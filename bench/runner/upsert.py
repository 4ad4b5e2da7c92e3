"""The upsert study: on_conflict against stock COPY into a temporary table and INSERT, on a default server."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .loaders import timing_of
from .measure import WrongRows
from .options import Options
from .report import print_table, progress, stage_columns
from .server import LOAD_TIMEOUT, SQL_DIRECTORY, Server, digest_of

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
    def write(path: Path) -> None:
        server.sql(f"SET bench.first_row = 1; SET bench.last_row = {count};"
                   f"COPY ({rows}) TO '{path}' (FORMAT csv)")
    return server.cached_file(f"upsert-{name}-{count}.csv", write)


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
    seconds: dict[str, list[float]] = {name: [] for name in loaders}
    stages: dict[str, float] = {}
    digests = set()
    for round_number in range(options.pairs):
        for name, statements in loaders.items():
            _prepare(server, case, count)
            server.settle(path)
            timings = []
            with server.cluster.session() as session:
                session.sql("SET client_min_messages = debug1")
                for statement in statements:
                    session.send(statement + ";")
                    timings.append(timing_of(session.wait(timeout=LOAD_TIMEOUT)))
            seconds[name].append(sum(timing.seconds for timing in timings))
            stages = timings[-1].stages
            if options.check and round_number == 0:
                digests.add(server.sql(f"SELECT {digest_of('t')} FROM rides t"))
        progress(f"{case.name}: {', '.join(f'{name} {times[-1]:.3f} s' for name, times in seconds.items())}")
    if len(digests) > 1:
        raise WrongRows(f"{case.name}: the load stored other rows than INSERT: {digests}")

    return {"input": case.name, **{name: f"{median(times):.3f} s" for name, times in seconds.items()},
            "ratio": f"{median(staged / ours for staged, ours in zip(*seconds.values())):.2f}x",
            **stage_columns(stages)}


def study_upsert(server: Server, options: Options) -> None:
    server.sql((SQL_DIRECTORY / "formats.sql").read_text() + "ALTER TABLE rides ADD PRIMARY KEY (id)")
    for scale in options.scales:
        print_table(f"The time of staging and INSERT ... ON CONFLICT over ours at scale {scale:g}, the "
                    f"median of {options.pairs} pairs, and our last load's stages in milliseconds:",
                    [_measure(server, case, max(1, round(_ROWS * scale)), options) for case in _CASES
                     if case.name.startswith(tuple(options.variants or [""]))])

"""The feed study: expressions in "set" against stock COPY into a staging table and INSERT ... SELECT."""

from __future__ import annotations

from pathlib import Path

from .options import Options
from .race import exported, race
from .report import print_table
from .server import SQL_DIRECTORY, Server

_ROWS = 1_500_000
_SET = 'set $$ customer_id = "Cust No"::int, amount = cents::numeric / 100, source = _file $$'
_CASES = {"options given": "FORMAT csv, HEADER true", "dialect auto": "dialect auto"}


def _through_staging(file: Path) -> str:
    return f"""BEGIN;
        COPY purchases_staging FROM '{file}' (FORMAT csv, HEADER true);
        INSERT INTO purchases SELECT id::bigint, "Cust No"::int, placed::timestamp, quantity::int,
            cents::numeric / 100, status, note, '{file}' FROM purchases_staging;
        COMMIT"""


def _measure(server: Server, file: Path, case: str, options: Options) -> dict[str, str]:
    ours = f"COPY purchases FROM '{file}' ({_CASES[case]}, {_SET}, parallel {options.workers[0]})"
    return race(server, case, "purchases", {"staging": [_through_staging(file)], "ours": [ours]},
                lambda: server.sql("TRUNCATE purchases, purchases_staging"), [file], options)


def study_feed(server: Server, options: Options) -> None:
    server.sql((SQL_DIRECTORY / "feed.sql").read_text())
    for scale in options.scales:
        count = max(1, round(_ROWS * scale))
        file = exported(server, f"purchases-{count}.csv", "TABLE source.purchases", count,
                        "FORMAT csv, HEADER true")
        print_table(f"The time through a staging table over ours at scale {scale:g}, "
                    f"the median of {options.pairs} pairs, and our last load's stages in milliseconds:",
                    [_measure(server, file, case, options) for case in _CASES])

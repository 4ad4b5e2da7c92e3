"""The feed study: expressions in "set" against stock COPY into a staging table and INSERT ... SELECT."""

from __future__ import annotations

from pathlib import Path
from statistics import median

from .loaders import timing_of
from .measure import WrongRows
from .options import Options
from .report import print_table, progress, stage_columns
from .server import LOAD_TIMEOUT, SQL_DIRECTORY, Server, digest_of

_ROWS = 1_500_000
_SET = 'set $$ customer_id = "Cust No"::int, amount = cents::numeric / 100, source = _file $$'
_CASES = {"options given": "FORMAT csv, HEADER true", "dialect auto": "dialect auto"}


def _input(server: Server, count: int) -> Path:
    def write(path: Path) -> None:
        server.sql(f"SET bench.first_row = 1; SET bench.last_row = {count};"
                   f"COPY (TABLE source.purchases) TO '{path}' (FORMAT csv, HEADER true)")
    return server.cached_file(f"purchases-{count}.csv", write)


def _through_staging(file: Path) -> str:
    return f"""BEGIN;
        COPY purchases_staging FROM '{file}' (FORMAT csv, HEADER true);
        INSERT INTO purchases SELECT id::bigint, "Cust No"::int, placed::timestamp, quantity::int,
            cents::numeric / 100, status, note, '{file}' FROM purchases_staging;
        COMMIT;"""


def _measure(server: Server, file: Path, case: str, options: Options) -> dict[str, str]:
    ours = f"COPY purchases FROM '{file}' ({_CASES[case]}, {_SET}, parallel {options.workers[0]});"
    statements = {"staging": _through_staging(file), "ours": ours}
    seconds: dict[str, list[float]] = {name: [] for name in statements}
    stages: dict[str, float] = {}
    digests = set()
    for round_number in range(options.pairs):
        for name, statement in statements.items():
            server.sql("TRUNCATE purchases, purchases_staging")
            server.settle(file)
            with server.cluster.session() as session:
                session.sql("SET client_min_messages = debug1")
                session.send(statement)
                timing = timing_of(session.wait(timeout=LOAD_TIMEOUT))
            seconds[name].append(timing.seconds)
            stages = timing.stages
            if options.check and round_number == 0:
                digests.add(server.sql(f"SELECT {digest_of('t')} FROM purchases t"))
        progress(f"{case}: {', '.join(f'{name} {times[-1]:.3f} s' for name, times in seconds.items())}")
    server.sql("TRUNCATE purchases")
    if len(digests) > 1:
        raise WrongRows(f"{case}: the loaders stored different rows: {digests}")

    ratios = (one / other for one, other in zip(seconds["staging"], seconds["ours"]))
    return {"input": case, "staging": f"{median(seconds['staging']):.3f} s", "ours": f"{median(ratios):.2f}x",
            **stage_columns(stages)}


def study_feed(server: Server, options: Options) -> None:
    server.sql((SQL_DIRECTORY / "feed.sql").read_text())
    for scale in options.scales:
        file = _input(server, max(1, round(_ROWS * scale)))
        print_table(f"The time through a staging table over ours at scale {scale:g}, "
                    f"the median of {options.pairs} pairs, and our last load's stages in milliseconds:",
                    [_measure(server, file, case, options) for case in _CASES])

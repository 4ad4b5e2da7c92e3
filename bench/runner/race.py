"""Lets ways to fill one table take turns, each from a new connection."""

from __future__ import annotations

from pathlib import Path
from statistics import median
from typing import Callable, Sequence

from .loaders import timing_of
from .measure import WrongRows
from .options import Options
from .report import progress, stage_columns
from .server import LOAD_TIMEOUT, Server, digest_of


def exported(server: Server, name: str, rows: str, count: int, options: str = "FORMAT csv") -> Path:
    """The file of a query over the views in the schema source."""
    def write(path: Path) -> None:
        server.sql(f"SET bench.first_row = 1; SET bench.last_row = {count};"
                   f"COPY ({rows}) TO '{path}' ({options})")
    return server.cached_file(name, write)


def race(server: Server, title: str, table: str, ways: dict[str, list[str]], prepare: Callable[[], object],
         inputs: Sequence[Path], options: Options) -> dict[str, str]:
    """Returns a row of the report: the first way's time, that over each other's, and the last's stages."""
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    stages: dict[str, float] = {}
    digests = set()
    for round_number in range(options.pairs):
        for name, statements in ways.items():
            prepare()
            server.settle(*inputs)
            timings = []
            with server.cluster.session() as session:
                session.sql("SET client_min_messages = debug1")
                for statement in statements:
                    session.send(statement + ";")
                    timings.append(timing_of(session.wait(timeout=LOAD_TIMEOUT)))
            seconds[name].append(sum(timing.seconds for timing in timings))
            stages = timings[-1].stages
            if options.check and round_number == 0:
                digests.add(server.sql(f"SELECT {digest_of('t')} FROM {table} t"))
        progress(f"{title}: {', '.join(f'{name} {times[-1]:.3f} s' for name, times in seconds.items())}")
    server.sql(f"TRUNCATE {table}")
    if len(digests) > 1:
        raise WrongRows(f"{title}: the loaders stored different rows: {digests}")

    (first, baseline), *others = seconds.items()
    return {"input": title, first: f"{median(baseline):.3f} s",
            **{name: f"{median(one / other for one, other in zip(baseline, times)):.2f}x"
               for name, times in others},
            **stage_columns(stages)}

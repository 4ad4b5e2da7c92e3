"""Loads into separate tables, some number at a time.

Every number does the same loads in all. Otherwise only the larger ones would outgrow the cache and the WAL
files at hand, and the study would measure size in place of contention.
"""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from statistics import median

from .loaders import CopyStatement, run_at_once
from .monitor import watch
from .options import Options
from .report import print_table, progress
from .server import Server
from .workloads import Workload

WORKERS_PER_CONCURRENT_LOAD = 2


def study_concurrent_loads(server: Server, workload: Workload, count: int, options: Options) -> None:
    if not options.loads:
        return
    total = max(options.loads)
    path = server.input_file(workload, range(1, count + 1))
    clones = [replace(workload, table=f"clone_{i}") for i in range(total)]
    tables = ", ".join(clone.table for clone in clones)
    statements = [CopyStatement(clone, path, WORKERS_PER_CONCURRENT_LOAD) for clone in clones]
    for clone in clones:
        server.sql(f"CREATE TABLE {clone.table} (LIKE {workload.table} INCLUDING ALL)")

    def reset() -> None:
        server.sql(f"TRUNCATE {tables}")
        server.settle(path)

    seen = {}
    times: dict[int, list[float]] = {at_once: [] for at_once in options.loads}
    with ExitStack() as stack:
        sessions = [stack.enter_context(server.connect(workload)) for _ in clones]
        for at_once in times:
            reset()
            seen[at_once] = watch(server, sessions[:at_once],
                                  partial(run_at_once, sessions[:at_once], statements[:at_once]))
        for _ in range(options.pairs):
            for at_once, seconds in times.items():
                reset()
                groups = (slice(first, first + at_once) for first in range(0, total, at_once))
                timings = [run_at_once(sessions[group], statements[group]) for group in groups]
                seconds.append(sum(timing.seconds for timing in timings))
                progress(f"{workload.name}, {total} loads, {at_once} at a time: {seconds[-1]:.3f} s")
    server.sql(f"DROP TABLE {tables}")

    medians = {at_once: median(seconds) for at_once, seconds in times.items()}
    print_table(f"{workload.name}, {total} loads of {count} rows at parallel {WORKERS_PER_CONCURRENT_LOAD}, "
                "each into a plain table of its own. Switches and states are from one further group.",
                [{"at a time": at_once, "time": f"{seconds:.3f} s",
                  "rows a second": f"{total * count / seconds:,.0f}",
                  "of the best": f"{min(medians.values()) / seconds:.0%}", **seen[at_once].columns()}
                 for at_once, seconds in medians.items()])

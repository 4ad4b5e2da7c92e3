"""The restore study: what pg_restore gains from parallel_copy.default_workers alone."""

from __future__ import annotations

import time
from itertools import product
from statistics import median

from .loaders import STOCK
from .measure import WrongRows, prepare
from .options import Options
from .report import print_table
from .server import LOAD_TIMEOUT, Server
from .workloads import Workload

_DUMP = "table.dump"


def _time_restore(server: Server, workload: Workload, workers: int, jobs: int) -> float:
    server.empty(workload)
    server.sql("CHECKPOINT")
    started = time.perf_counter()
    server.cluster.run("pg_restore", "--clean", f"--jobs={jobs}", _DUMP, "--dbname",
                       f"dbname=postgres options='-c parallel_copy.default_workers={workers}'",
                       timeout=LOAD_TIMEOUT)
    return time.perf_counter() - started


def study_restore(server: Server, options: Options) -> None:
    table = []
    for workload, scale in product(options.workloads, options.scales):
        STOCK.load(server, workload, prepare(server, workload, workload.rows_at(scale), STOCK))
        expected = server.digests(workload) if options.check else None
        server.cluster.run("pg_dump", "--format=custom", f"--table=public.{workload.table}", "--file", _DUMP,
                           timeout=LOAD_TIMEOUT)
        for workers, jobs in product(options.workers, (1, 2)):
            pairs = [[_time_restore(server, workload, count, jobs) for count in (0, workers)]
                     for _ in range(options.pairs)]
            if expected and server.digests(workload) != expected:
                raise WrongRows(f"{workload.name}: pg_restore stored other rows than were dumped")
            table.append({"workload": workload.name, "jobs": jobs, "default_workers": workers,
                          "without": f"{median(stock for stock, _ in pairs):.2f} s",
                          "ratio": f"{median(stock / ours for stock, ours in pairs):.2f}x"})
        server.empty(workload)
    print_table("pg_restore of one table's compressed dump: its time without the setting over that with it.",
                table)

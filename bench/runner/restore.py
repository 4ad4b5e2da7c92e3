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


def _time_pg_restore(server: Server, *arguments: str) -> float:
    started = time.perf_counter()
    server.cluster.run("pg_restore", *arguments, _DUMP, timeout=LOAD_TIMEOUT)
    return time.perf_counter() - started


def _time_restore(server: Server, workload: Workload, workers: int) -> float:
    server.empty(workload)
    server.settle()
    return _time_pg_restore(server, "--clean", "--dbname",
                            f"dbname=postgres options='-c parallel_copy.default_workers={workers}'")


def study_restore(server: Server, options: Options) -> None:
    table = []
    for workload, scale in product(options.workloads, options.scales):
        STOCK.load(server, workload, prepare(server, workload, workload.rows_at(scale), STOCK))
        expected = server.digests(workload) if options.check else None
        for level in (0, 6):
            server.cluster.run("pg_dump", "--format=custom", f"--compress={level}", "--file", _DUMP,
                               f"--table=public.{workload.table}", timeout=LOAD_TIMEOUT)
            rounds = [[_time_restore(server, workload, workers) for workers in (0, options.workers[0])]
                      for _ in range(options.pairs)]
            if expected and server.digests(workload) != expected:
                raise WrongRows(f"{workload.name}: pg_restore stored other rows than were dumped")
            table.append({"workload": workload.name, "dump": "gzip" if level else "uncompressed",
                          "without": f"{median(stock for stock, _ in rounds):.2f} s",
                          "with": f"{median(ours for _, ours in rounds):.2f} s",
                          "pg_restore alone": f"{_time_pg_restore(server, '--file=/dev/null'):.2f} s",
                          "ratio": f"{median(stock / ours for stock, ours in rounds):.2f}x"})
        server.empty(workload)
    print_table(f"pg_restore of one table, without and with default_workers = {options.workers[0]}:", table)

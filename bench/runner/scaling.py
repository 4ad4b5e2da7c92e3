"""The scaling study: more workers, more loads at once, and a model for cores that this machine lacks."""

from __future__ import annotations

import os
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median

from .loaders import STOCK, Copy, copy_statement, run_at_once
from .measure import Series, compare
from .monitor import Observation, watch, watch_copy
from .options import Options
from .report import MEGABYTE, cores, megabytes, print_table, stage_columns
from .server import Server
from .workloads import Workload

WORKERS_PER_CONCURRENT_LOAD = 2
_MODEL_CORES = (4, 8, 16, 32)


def _device_rate(directory: Path) -> float:
    """Bytes a second at which the directory's device takes synced writes of one WAL segment each."""
    segment, segments = os.urandom(16 * MEGABYTE), 16
    with tempfile.TemporaryFile(dir=directory) as file:
        def write_all() -> float:
            file.seek(0)
            started = time.perf_counter()
            for _ in range(segments):
                file.write(segment)
                file.flush()
                os.fdatasync(file.fileno())
            return time.perf_counter() - started

        # The first pass allocates the blocks. The others overwrite them, as with recycled WAL segments.
        write_all()
        return len(segment) * segments / median(write_all() for _ in range(3))


def _observed_columns(seen: Observation) -> dict[str, object]:
    return {"context switches": sum(seen.switches.values()), "sampled states": seen.wait_shares()}


def _print_model(workload: Workload, stock: Series, ours: Series, workers: int, device_rate: float) -> None:
    """Amdahl's law from one measured run, whose work is taken as its time on every core that it could use."""
    if not {"leader_cpu", "exclusive"} <= ours.stages.keys():
        print(f"\nNo model for {workload.name}: the load reported no leader_cpu and exclusive times.")
        return
    serial = (ours.stages["leader_cpu"] + ours.stages["exclusive"]) / 1000
    divisible = max(0.0, ours.seconds - serial) * min(workers, cores())
    wal_limit = stock.seconds / (ours.wal_bytes / device_rate)
    table = []
    for count in _MODEL_CORES:
        amdahl = stock.seconds / (serial + divisible / count)
        table.append({"cores": count, "Amdahl's law": f"{amdahl:.1f}x",
                      "WAL device limit": f"{wal_limit:.1f}x", "the lower": f"{min(amdahl, wal_limit):.1f}x"})
    print_table(f"{workload.name}: A MODEL, NOT A MEASUREMENT, from the run at parallel {workers}. "
                f"The serial part is {serial * 1000:.0f} ms, {serial / stock.seconds:.2%} of stock's time. "
                f"The load wrote {megabytes(ours.wal_bytes)} MB of WAL to a device measured at "
                f"{megabytes(device_rate)} MB/s.", table)


def _study_workers(server: Server, workload: Workload, count: int, options: Options,
                   device_rate: float) -> None:
    loaders = [Copy(workers) for workers in options.workers]
    results = compare(server, workload, count, loaders, options.pairs, options.check)
    print_table(f"{workload.name}, {count} rows, by workers. Switches and states are from one further run.",
                [{"loader": loader.name, "time": f"{results[loader.name].seconds:.3f} s",
                  "ratio": f"{results[loader.name].ratio:.2f}x",
                  **_observed_columns(watch_copy(server, workload, count, loader)[1])}
                 for loader in [STOCK, *loaders]])
    print_table(f"{workload.name}, stages in milliseconds:",
                [{"loader": name, **stage_columns(series.stages)}
                 for name, series in results.items() if series.stages])

    # The best basis is the most workers that each had a core.
    counts = [workers for workers in options.workers if workers > 0]
    if counts:
        basis = max((workers for workers in counts if workers <= cores()), default=min(counts))
        _print_model(workload, results[STOCK.name], results[Copy(basis).name], basis, device_rate)


def _time_concurrent_loads(server: Server, workload: Workload, path: Path, loads: int,
                           pairs: int) -> tuple[float, Observation]:
    clones = [replace(workload, table=f"clone_{i}") for i in range(loads)]
    tables = ", ".join(clone.table for clone in clones)
    statements = [copy_statement(clone, path, WORKERS_PER_CONCURRENT_LOAD) for clone in clones]
    for clone in clones:
        server.sql(f"CREATE TABLE {clone.table} (LIKE {workload.table} INCLUDING ALL)")

    times = []
    with ExitStack() as stack:
        sessions = [stack.enter_context(server.connect(workload)) for _ in clones]
        for _ in range(pairs):
            server.sql("CHECKPOINT")
            times.append(run_at_once(sessions, statements).seconds)
            server.sql(f"TRUNCATE {tables}")
        server.sql("CHECKPOINT")
        seen = watch(server, sessions, lambda: run_at_once(sessions, statements))
    server.sql(f"DROP TABLE {tables}")
    return median(times), seen


def _study_concurrent_loads(server: Server, workload: Workload, count: int, options: Options) -> None:
    path = server.input_file(workload, range(1, count + 1))
    results = {loads: _time_concurrent_loads(server, workload, path, loads, options.pairs)
               for loads in options.loads}
    rates = {loads: loads * count / seconds for loads, (seconds, _) in results.items()}
    print_table(f"{workload.name}, concurrent loads of {count} rows, each into a plain table of its own with "
                f"the same columns and indexes, at parallel {WORKERS_PER_CONCURRENT_LOAD}:",
                [{"loads": loads, "time": f"{seconds:.3f} s", "rows a second": f"{rates[loads]:,.0f}",
                  "of the best": f"{rates[loads] / max(rates.values()):.0%}", **_observed_columns(seen)}
                 for loads, (seconds, seen) in results.items()])


def study_scaling(server: Server, options: Options) -> None:
    device_rate = _device_rate(server.cluster.directory)
    for workload, scale in product(options.workloads, options.scales):
        _study_workers(server, workload, workload.rows_at(scale), options, device_rate)
        _study_concurrent_loads(server, workload, workload.rows_at(scale), options)

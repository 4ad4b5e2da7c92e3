"""The scaling study: more workers, more loads at once, and a model for cores that this machine lacks."""

from __future__ import annotations

import os
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from .concurrent_loads import study_concurrent_loads
from .loaders import STOCK, Copy
from .measure import Series, compare
from .monitor import watch_copy
from .options import Options
from .report import MEGABYTE, cores, megabytes, print_table, stage_columns
from .server import Server
from .workloads import Workload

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
                  **watch_copy(server, workload, count, loader)[1].columns()}
                 for loader in [STOCK, *loaders]])
    print_table(f"{workload.name}, stages in milliseconds:",
                [{"loader": name, **stage_columns(series.stages)}
                 for name, series in results.items() if series.stages])

    # The best basis is the most workers that each had a core.
    counts = [workers for workers in options.workers if workers > 0]
    if counts:
        basis = max((workers for workers in counts if workers <= cores()), default=min(counts))
        _print_model(workload, results[STOCK.name], results[Copy(basis).name], basis, device_rate)


def study_scaling(server: Server, options: Options) -> None:
    device_rate = _device_rate(server.cluster.directory)
    for workload, scale in product(options.workloads, options.scales):
        _study_workers(server, workload, workload.rows_at(scale), options, device_rate)
        study_concurrent_loads(server, workload, workload.rows_at(scale), options)

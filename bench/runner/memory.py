"""The memory study: whether a load's memory grows with its input."""

from __future__ import annotations

from itertools import product

from .loaders import STOCK, Copy
from .monitor import watch_copy
from .options import Options
from .report import megabytes, print_table
from .server import Server


def study_memory(server: Server, options: Options) -> None:
    loaders = [*([STOCK] if options.rivals else []), *map(Copy, options.workers)]
    table = []
    for workload, loader, scale in product(options.workloads, loaders, options.scales):
        leader, seen = watch_copy(server, workload, workload.rows_at(scale), loader)
        workers = sorted((size for pid, size in seen.private_bytes.items() if pid != leader), reverse=True)
        table.append({"workload": workload.name, "loader": loader.name, "scale": f"{scale:g}",
                      "leader": megabytes(seen.private_bytes[leader]),
                      "each worker": ", ".join(map(megabytes, workers)),
                      "shared segments": megabytes(seen.shared_bytes)})
    print_table("Peak memory in MB, sampled. A process's figure is its resident private memory.", table)

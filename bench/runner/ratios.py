"""The reference and sizes studies: how many times as fast as stock COPY each loader is."""

from __future__ import annotations

from statistics import median

from . import chart
from .loaders import STOCK, Copy
from .measure import Series, compare, prepare
from .options import Options
from .report import megabytes, print_table, stage_columns
from .server import Server
from .workloads import Workload

# A load of so few rows is too short for one run to mean anything.
_SMALL_ROWS = 10_000
_SMALL_PAIRS = 25


def speed_columns(results: dict[str, Series]) -> dict[str, str]:
    columns = {"stock": f"{results[STOCK.name].seconds:.2f} s"}
    for name, series in results.items():
        if name != STOCK.name:
            columns[name] = f"{series.ratio:.2f}x ({min(series.ratios):.1f} to {max(series.ratios):.1f})"
    return columns


def ratios_of(results: dict[str, dict[str, Series]]) -> dict[str, dict[str, float]]:
    return {name: {loader: each.ratio for loader, each in series.items() if loader != STOCK.name}
            for name, series in results.items()}


def _size_columns(ours: Series, stock: Series) -> dict[str, str]:
    def against(size: int, stock_size: int) -> str:
        return f"{megabytes(size)} MB ({size / stock_size - 1:+.1%})" if stock_size else ""

    return {"heap": against(ours.sizes.heap, stock.sizes.heap),
            "indexes": against(ours.sizes.indexes, stock.sizes.indexes),
            "WAL": against(ours.wal_bytes, stock.wal_bytes)}


def study_reference(server: Server, options: Options) -> None:
    ours = [Copy(workers) for workers in options.workers]
    for scale in options.scales:
        results = {workload.name: compare(server, workload, workload.rows_at(scale), [*ours, *options.rivals],
                                          options.pairs, options.check)
                   for workload in options.workloads}

        checked = "Every loader stored stock's rows." if options.check else "The rows were not compared."
        print_table(f"Stock COPY's time over each loader's at scale {scale:g}: the median of {options.pairs} "
                    f"pairs, and the range. {checked}",
                    [{"workload": name, **speed_columns(series)} for name, series in results.items()])
        print_table("Sizes, against stock's:",
                    [{"workload": name, "loader": loader.name,
                      **_size_columns(series[loader.name], series[STOCK.name])}
                     for name, series in results.items() for loader in ours])
        print_table("Stages, in milliseconds:",
                    [{"workload": name, "loader": loader.name, **stage_columns(series[loader.name].stages)}
                     for name, series in results.items() for loader in ours if series[loader.name].stages])
        if options.chart:
            chart.update(options.chart, "reference", server.description(), ratios_of(results))


def _time_small_loads(server: Server, workload: Workload, count: int, ours: list[Copy],
                      pairs: int) -> dict[str, float]:
    """Median seconds in one connection, as an application that makes many small loads would see them."""
    times: dict[Copy, list[float]] = {loader: [] for loader in [STOCK, *ours]}
    with server.connect(workload) as session:
        for pair in range(pairs):
            # The differences sought are small, so no loader may always have the same place.
            for loader in reversed(times) if pair % 2 else times:
                [path] = prepare(server, workload, count, loader)
                times[loader].append(loader.load_in(session, workload, path).seconds)
    server.empty(workload)
    return {loader.name: median(seconds) for loader, seconds in times.items()}


def study_sizes(server: Server, options: Options) -> None:
    ours = [Copy(workers) for workers in options.workers]
    table = []
    for workload in options.workloads:
        most = workload.rows_at(max(options.scales))
        for count in (10 ** power for power in range(len(str(most)))):
            is_small = count <= _SMALL_ROWS and count * 100 <= workload.rows
            pairs = max(options.pairs, _SMALL_PAIRS) if is_small else options.pairs
            seconds = _time_small_loads(server, workload, count, ours, pairs)
            stock = seconds.pop(STOCK.name)
            table.append({"workload": workload.name, "rows": count, "stock": f"{stock * 1000:.2f} ms",
                          **{name: f"{stock / each:.2f}x" for name, each in seconds.items()}})
    print_table("Stock COPY's median time over ours, by size. The rows were not compared.", table)

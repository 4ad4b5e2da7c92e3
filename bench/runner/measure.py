"""The method. A shared machine's speed drifts, so loaders take turns and only ratios are compared."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Sequence

from .loaders import STOCK, Loader, Timing
from .report import progress
from .server import Server, Sizes
from .workloads import Workload


class WrongRows(Exception):
    """A loader stored other rows than stock COPY did."""


@dataclass
class Series:
    """One loader's runs on one workload."""

    timings: list[Timing] = field(default_factory=list)
    ratios: list[float] = field(default_factory=list)  # Stock's time in the same round over this loader's.
    sizes: Sizes = Sizes(0, 0)
    wal_bytes: int = 0

    @property
    def seconds(self) -> float:
        return median(timing.seconds for timing in self.timings)

    @property
    def ratio(self) -> float:
        return median(self.ratios)

    @property
    def stages(self) -> dict[str, float]:
        names = dict.fromkeys(name for timing in self.timings for name in timing.stages)
        return {name: median(timing.stages.get(name, 0.0) for timing in self.timings) for name in names}


def new_rows(workload: Workload, count: int) -> range:
    """The rows that the timed load adds."""
    first = count + 1 if workload.prefilled else 1
    return range(first, first + count)


def prepare(server: Server, workload: Workload, count: int, loader: Loader) -> list[Path]:
    """Puts the table, the WAL and the input in the same state for every load. Returns the files to load."""
    files = [server.input_file(workload, part) for part in loader.parts(new_rows(workload, count))]
    server.empty(workload)
    if workload.prefilled:
        STOCK.load(server, workload, [server.input_file(workload, range(1, count + 1))])
    server.settle(*files)
    return files


def compare(server: Server, workload: Workload, count: int, loaders: Sequence[Loader], pairs: int,
            check: bool) -> dict[str, Series]:
    """Runs `pairs` rounds of stock COPY and then each loader that suits the workload."""
    rows = new_rows(workload, count)
    loaders = [STOCK, *(loader for loader in loaders if loader.suits(server, workload, rows))]
    results = {loader.name: Series() for loader in loaders}
    digests = {}
    for round_number in range(pairs):
        for loader in loaders:
            series = results[loader.name]
            files = prepare(server, workload, count, loader)
            wal_before = server.wal_position()
            timing = loader.load(server, workload, files)
            series.wal_bytes = server.wal_position() - wal_before
            series.sizes = server.sizes(workload)
            series.timings.append(timing)
            series.ratios.append(results[STOCK.name].timings[-1].seconds / timing.seconds)
            if check and round_number == 0:
                digests[loader.name] = server.digests(workload)[:2 if loader.keeps_order else 1]
                if any(ours != stocks for ours, stocks in zip(digests[loader.name], digests[STOCK.name])):
                    raise WrongRows(f"{workload.name}: {loader.name} stored other rows than stock: {digests}")
        times = (f"{name} {series.timings[-1].seconds:.3f} s" for name, series in results.items())
        progress(f"{workload.name}, {count} rows: {', '.join(times)}")
    server.empty(workload)
    return results

"""The everyday study: tables as applications have them, on a server as initdb leaves it."""

from __future__ import annotations

import hashlib
from pathlib import Path
from statistics import geometric_mean

from session import Session

from . import chart
from .loaders import STOCK, Bulkload, Copy, Timing, run_bulkload, timing_of
from .measure import Series, WrongRows
from .options import Options
from .ratios import ratios_of, speed_columns
from .report import print_table, progress, stage_columns
from .server import LOAD_TIMEOUT, SQL_DIRECTORY, Server, digest_of
from .workloads import Everyday


class _Trial:
    """The loads of one workload at one scale."""

    def __init__(self, server: Server, workload: Everyday, count: int) -> None:
        self._server = server
        self._workload = workload
        self._definition = (SQL_DIRECTORY / "everyday" / f"{workload.name}.sql").read_text()
        self._settings = (f"SET search_path = everyday, source; SET TimeZone = UTC;"
                          f"SET DateStyle = '{workload.date_style}';"
                          f"SET bench.first_row = 1; SET bench.last_row = {count}")
        self._options = "FORMAT csv" + f", ENCODING '{workload.encoding}'" * bool(workload.encoding)
        self._owner = self._connect()  # It makes the tables, so that a load finds its own caches cold.

        identity = hashlib.sha256(f"{self._definition} {self._settings} {self._options}".encode()).hexdigest()
        name = f"{workload.name}-{count}-{identity[:8]}.csv" + ".gz" * workload.gzipped
        self._input = server.cached_file(name, self._write_input)

    def close(self) -> None:
        self._owner.sql("DROP SCHEMA everyday CASCADE; DISCARD TEMP", timeout=LOAD_TIMEOUT)
        self._owner.close()

    def _connect(self) -> Session:
        session = self._server.cluster.session()
        session.sql(self._settings)
        return session

    def _make_table(self, session: Session) -> None:
        session.sql(f"DROP SCHEMA IF EXISTS everyday CASCADE; CREATE SCHEMA everyday; {self._definition}",
                    timeout=LOAD_TIMEOUT)

    def _write_input(self, path: Path) -> None:
        self._make_table(self._owner)
        target = f"PROGRAM 'gzip >\"{path}\"'" if self._workload.gzipped else f"'{path}'"
        self._owner.sql(f"COPY (TABLE input) TO {target} ({self._options})", timeout=LOAD_TIMEOUT)

    def _copy(self, session: Session, workers: int | None) -> Timing:
        source, options = f"'{self._input}'", self._options
        if workers is not None:
            options += f", parallel {workers}"
        elif self._workload.gzipped:
            source = f"PROGRAM 'gzip -dc \"{self._input}\"'"
        session.sql("SET client_min_messages = debug1")
        session.send(f"COPY t {self._workload.columns} FROM {source} ({options});")
        return timing_of(session.wait(timeout=LOAD_TIMEOUT))

    def load(self, loader: Copy | Bulkload, check: bool) -> tuple[Timing, str]:
        """Loads a new table from a new connection. With `check`, returns a digest of the rows too."""
        with self._connect() as session:
            self._make_table(session if self._workload.temporary else self._owner)
            self._server.settle(self._input)
            if isinstance(loader, Copy):
                timing = self._copy(session, loader.workers)
            else:
                timing = run_bulkload(self._server, "everyday.t", self._input, self._workload.encoding)
            query = f"SELECT {digest_of(self._workload.compared)} FROM t"
            digest = session.sql(query, timeout=LOAD_TIMEOUT) if check else ""
            # Or the backend would drop a temporary table during the next load.
            session.sql("DISCARD TEMP")
        return timing, digest


def _compare(server: Server, workload: Everyday, count: int, options: Options) -> dict[str, Series]:
    loaders: list[Copy | Bulkload] = [STOCK, *map(Copy, options.workers)]
    if server.has_bulkload and workload.suits_bulkload:
        loaders += [rival for rival in options.rivals if isinstance(rival, Bulkload)]

    results = {loader.name: Series() for loader in loaders}
    trial = _Trial(server, workload, count)
    for round_number in range(options.pairs):
        digests = {}
        for loader in loaders:
            timing, digests[loader.name] = trial.load(loader, options.check and round_number == 0)
            series = results[loader.name]
            series.timings.append(timing)
            series.ratios.append(results[STOCK.name].timings[-1].seconds / timing.seconds)
        if len(set(digests.values())) > 1:
            raise WrongRows(f"{workload.name}: a loader stored other rows than stock: {digests}")
        times = (f"{name} {series.timings[-1].seconds:.3f} s" for name, series in results.items())
        progress(f"{workload.name}, {count} rows: {', '.join(times)}")
    trial.close()
    return results


def study_everyday(server: Server, options: Options) -> None:
    ours = [Copy(workers).name for workers in options.workers]
    for scale in options.scales:
        results = {workload.name: _compare(server, workload, workload.rows_at(scale), options)
                   for workload in options.everyday}

        # A rival loads only some of the tables, so its mean would not be comparable.
        figures = {name: [series[name].ratio for series in results.values()] for name in ours}
        summaries = {"geometric mean": {name: geometric_mean(each) for name, each in figures.items()},
                     "lowest": {name: min(each) for name, each in figures.items()}}
        checked = "Every loader stored stock's rows." if options.check else "The rows were not compared."
        print_table(f"Stock COPY's time over each loader's at scale {scale:g}: the median of {options.pairs} "
                    f"pairs, and the range. {checked}",
                    [*({"workload": name, **speed_columns(series)} for name, series in results.items()),
                     *({"workload": title, **{name: f"{ratio:.2f}x" for name, ratio in ratios.items()}}
                       for title, ratios in summaries.items())])
        print_table("Stages, in milliseconds:",
                    [{"workload": name, "loader": loader, **stage_columns(series[loader].stages)}
                     for name, series in results.items() for loader in ours if series[loader].stages])
        if options.chart:
            ratios = {"geometric mean": summaries["geometric mean"], **ratios_of(results)}
            chart.update(options.chart, "everyday", server.description(), ratios)

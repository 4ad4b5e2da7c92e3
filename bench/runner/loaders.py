"""The ways to get rows into a table."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from session import Result, Session

from .server import LOAD_TIMEOUT, Server
from .workloads import Workload


@dataclass(frozen=True)
class Timing:
    seconds: float  # Commit included.
    stages: dict[str, float] = field(default_factory=dict)  # In milliseconds, as the extension reports them.


@dataclass(frozen=True)
class CopyStatement:
    workload: Workload
    path: Path
    workers: int | None = None  # With no number it is stock COPY.

    def send(self, session: Session) -> None:
        if self.workload.through_client:
            session.send(self._text("COPY", "STDIN"), data=self.path)
        else:
            session.send(self._text("COPY", f"'{self.path}'"))

    def for_psql(self) -> str:
        return self._text("\\copy" if self.workload.through_client else "COPY", f"'{self.path}'")

    def _text(self, command: str, source: str) -> str:
        parallel = "" if self.workers is None else f", parallel {self.workers}"
        target = f"{self.workload.table} {self.workload.columns}".strip()
        return f"{command} {target} FROM {source} WITH (FORMAT {self.workload.format}{parallel});"


def timing_of(result: Result) -> Timing:
    line = re.search(r"parallel_copy timing:(.*)", result.messages)
    stages = re.findall(r"(\w+)=([\d.]+)", line[1]) if line else []
    return Timing(result.seconds, {name: float(value) for name, value in stages})


def run_at_once(sessions: Sequence[Session], statements: Sequence[CopyStatement]) -> Timing:
    """Runs a statement in each session, and times them from the first start to the last commit."""
    started = time.perf_counter()
    for session, statement in zip(sessions, statements):
        statement.send(session)
    for session in sessions:
        session.wait(timeout=LOAD_TIMEOUT)
    return Timing(time.perf_counter() - started)


def run_bulkload(server: Server, table: str, path: Path, encoding: str = "") -> Timing:
    options = ["TYPE=CSV", "WRITER=DIRECT", "MULTI_PROCESS=YES", *[f"ENCODING={encoding}"] * bool(encoding)]
    started = time.perf_counter()
    server.cluster.run("pg_bulkload", "--input", path, "--output", table,
                       *(word for option in options for word in ("-o", option)), timeout=LOAD_TIMEOUT)
    return Timing(time.perf_counter() - started)


class Loader:
    name: str
    keeps_order = True

    def suits(self, server: Server, workload: Workload, rows: range) -> bool:
        return True

    def parts(self, rows: range) -> list[range]:
        """The rows of each file that it reads."""
        return [rows]

    def load(self, server: Server, workload: Workload, files: Sequence[Path]) -> Timing:
        raise NotImplementedError


class Copy(Loader):
    """One COPY: ours, or with no number of workers, stock's."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers
        self.name = "stock" if workers is None else f"parallel {workers}"

    def load(self, server: Server, workload: Workload, files: Sequence[Path]) -> Timing:
        with server.connect(workload) as session:
            return self.load_in(session, workload, files[0])

    def load_in(self, session: Session, workload: Workload, path: Path) -> Timing:
        CopyStatement(workload, path, self.workers).send(session)
        return timing_of(session.wait(timeout=LOAD_TIMEOUT))


class TwoCopies(Loader):
    """Two stock COPYs at once, which is not atomic. Splitting the file is not timed."""

    name = "two COPYs"
    keeps_order = False

    def suits(self, server: Server, workload: Workload, rows: range) -> bool:
        return len(rows) > 1

    def parts(self, rows: range) -> list[range]:
        return [rows[:len(rows) // 2], rows[len(rows) // 2:]]

    def load(self, server: Server, workload: Workload, files: Sequence[Path]) -> Timing:
        with server.connect(workload) as first, server.connect(workload) as second:
            return run_at_once([first, second], [CopyStatement(workload, path) for path in files])


class Bulkload(Loader):
    """pg_bulkload at its fastest: two processes, the table locked, and no WAL for it or its indexes."""

    name = "pg_bulkload"

    def suits(self, server: Server, workload: Workload, rows: range) -> bool:
        return server.has_bulkload and workload.suits_bulkload

    def load(self, server: Server, workload: Workload, files: Sequence[Path]) -> Timing:
        return run_bulkload(server, workload.table, files[0])


STOCK = Copy()
RIVALS: dict[str, Loader] = {"split": TwoCopies(), "bulkload": Bulkload()}

"""The server under test: its settings, its input files, and what its tables hold."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from cluster import Cluster
from session import Session

from .report import hardware, progress
from .workloads import Workload

SQL_DIRECTORY = Path(__file__).resolve().parents[1] / "sql"
LOAD_TIMEOUT = 3600.0

# Durable, as in production, but with no checkpoint or vacuum to fall into one run and not another.
TUNED: dict[str, object] = {
    "fsync": "on",
    "synchronous_commit": "on",
    "wal_level": "replica",
    "shared_buffers": "4GB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "24GB",
    "min_wal_size": "4GB",
    "checkpoint_timeout": "1d",
    "autovacuum": "off",
    "timezone": "UTC",
    "max_locks_per_transaction": 1024,
    "parallel_copy.on_fallback": "error",
}

# A table as large as shared_buffers, with a row on each page.
_CREATE_FILLER = """
    CREATE EXTENSION pg_prewarm;
    CREATE UNLOGGED TABLE filler WITH (fillfactor = 10) AS
        SELECT repeat('x', 500) FROM pg_settings, generate_series(1, setting::int)
        WHERE name = 'shared_buffers'"""


def digest_of(columns: str) -> str:
    """An aggregate that does not depend on the order of the rows."""
    return f"count(*) || ' ' || coalesce(sum(hashtextextended(ROW({columns})::text, 0)), 0)"


@dataclass(frozen=True)
class Sizes:
    heap: int
    indexes: int


class Server:
    def __init__(self, cluster: Cluster, cache: Path, keeps_buffers_full: bool, with_tables: bool) -> None:
        self.cluster = cluster
        self._keeps_buffers_full = keeps_buffers_full
        rows_sql = (SQL_DIRECTORY / "rows.sql").read_bytes()
        self._files = cache / f"input-{hashlib.sha256(rows_sql).hexdigest()[:8]}"
        self._files.mkdir(exist_ok=True)

        cluster.sql("CREATE EXTENSION parallel_copy")
        cluster.sql(rows_sql)
        if with_tables:
            cluster.sql((SQL_DIRECTORY / "tables.sql").read_bytes(), timeout=LOAD_TIMEOUT)
        self.has_bulkload = (cluster.bindir / "pg_bulkload").exists()
        if self.has_bulkload:
            cluster.sql("CREATE EXTENSION pg_bulkload")
        self._control = cluster.session()
        if keeps_buffers_full:
            self.sql(_CREATE_FILLER)

    def sql(self, statements: str) -> str:
        return self._control.sql(statements, timeout=LOAD_TIMEOUT)

    def description(self) -> str:
        return f"PostgreSQL {self.cluster.version}, {hardware()}"

    def connect(self, workload: Workload) -> Session:
        """A connection for a load, which hears the time of each stage."""
        session = self.cluster.session()
        session.sql(f"SET TimeZone = '{workload.time_zone}'; SET client_min_messages = debug1")
        return session

    def input_file(self, workload: Workload, rows: range) -> Path:
        """The file of those rows, which is written the first time that any run needs it."""
        variant = "-quoted" * workload.quote_all + "-crlf" * workload.crlf
        name = f"{workload.view}{variant}-{rows.start}-{rows.stop - 1}.{workload.format}"
        return self.cached_file(name, lambda path: self._write_rows(workload, rows, path))

    def cached_file(self, name: str, write: Callable[[Path], None]) -> Path:
        """A file that outlasts the server. If missing, `write` gets a path that the server may write."""
        path = self._files / name
        if path.exists():
            return path
        progress(f"writing {path}")
        written, unfinished = self.cluster.directory / name, path.with_suffix(f".{os.getpid()}")
        try:
            write(written)
            shutil.move(written, unfinished)
            # Otherwise the kernel would write the file back in the middle of a timed load.
            with open(unfinished, "rb") as file:
                os.fsync(file.fileno())
            return unfinished.rename(path)
        finally:
            unfinished.unlink(missing_ok=True)

    def _write_rows(self, workload: Workload, rows: range, path: Path) -> None:
        options = f"FORMAT {workload.format}" + ", FORCE_QUOTE *" * workload.quote_all
        self.sql(f"SET bench.first_row = {rows.start}; SET bench.last_row = {rows.stop - 1};"
                 f"COPY (TABLE source.{workload.view}) TO '{path}' ({options})")
        if workload.crlf:
            subprocess.run(["sed", "-i", r"s/$/\r/", path], check=True, timeout=LOAD_TIMEOUT)

    def settle(self, *inputs: Path) -> None:
        """Takes a checkpoint, and reads the inputs and the WAL files at hand into the kernel's cache.

        Otherwise a loader would pay for whatever the kernel had dropped during a slow one before it.
        """
        if self._keeps_buffers_full:
            self.sql("SELECT pg_prewarm('filler')")
        self.sql("CHECKPOINT")
        for path in [*(self.cluster.data / "pg_wal").glob("0*"), *inputs]:
            with open(path, "rb") as file, open(os.devnull, "wb") as nowhere:
                while os.sendfile(nowhere.fileno(), file.fileno(), None, 1 << 30):
                    pass

    def empty(self, workload: Workload) -> None:
        self.sql(f"TRUNCATE {', '.join([workload.table, *workload.side_tables])} RESTART IDENTITY")

    def digests(self, workload: Workload) -> tuple[str, str]:
        """Digests of the stored rows: without the column that numbers them, and with it."""
        numbered = f"{workload.numbered_by}, {workload.compared}"
        with_order = digest_of(numbered) if workload.numbered_by else "''"
        query = f"SELECT {digest_of(workload.compared)}, {with_order} FROM {workload.table} t"
        unordered, ordered = self.sql(query).split("|")
        for table in workload.side_tables:
            unordered += " " + self.sql(f"SELECT {digest_of('t')} FROM {table} t")
        return unordered, ordered

    def sizes(self, workload: Workload) -> Sizes:
        """The heap's size includes TOAST, and both sizes include every partition."""
        heap, indexes = self.sql(
            f"SELECT sum(pg_table_size(relid)), sum(pg_indexes_size(relid)) FROM ("
            f"SELECT relid FROM pg_partition_tree('{workload.table}') UNION SELECT '{workload.table}') t"
        ).split("|")
        return Sizes(int(heap), int(indexes))

    def wal_position(self) -> int:
        return int(self.sql("SELECT pg_current_wal_insert_lsn() - '0/0'"))

"""The studies of TimescaleDB and Citus: each one's own COPY against ours, on servers left as they come."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path

from citus import form_citus_cluster
from cluster import Cluster

from .options import Options
from .race import exported, race
from .report import print_table
from .server import LOAD_TIMEOUT, SQL_DIRECTORY, Server

_ROWS = 1_500_000
_BY_TIME = "SELECT create_hypertable('rides', 'started', chunk_time_interval => interval '1 day')"
_HYPERTABLES = {
    "in time order": ("id", _BY_TIME),
    "shuffled": ("hashint8(id)", _BY_TIME),
    "in time order, with a key and four hash partitions":
        ("id", f"{_BY_TIME}, add_dimension('rides', 'vendor', 4); "
               "ALTER TABLE rides ADD PRIMARY KEY (vendor, started)"),
    "inserted by TimescaleDB":
        ("id", f"{_BY_TIME}; CREATE TRIGGER nothing BEFORE INSERT ON rides EXECUTE FUNCTION nothing()"),
}
_CITUS_TABLES = {"distributed": "SELECT create_distributed_table('rides', 'id')",
                 "reference": "SELECT create_reference_table('rides')"}


def prepare_servers(study: str, cluster: Cluster, servers: contextlib.ExitStack) -> None:
    """Call before anyone connects. The stack gets the nodes of Citus."""
    if not cluster.has_extension(study):
        sys.exit(f"error: this server does not have {study}")
    if study == "citus":
        nodes = [servers.enter_context(Cluster.create({}, ["--locale=C.UTF-8"], cluster.directory.parent))
                 for _ in range(2)]
        form_citus_cluster(cluster, nodes)
    else:
        cluster.configure({"shared_preload_libraries": "timescaledb", "timescaledb.telemetry_level": "off"})
        cluster.restart()
        cluster.sql("CREATE EXTENSION timescaledb")


def _ways(path: Path, options: Options) -> dict[str, list[str]]:
    load = f"COPY rides FROM '{path}' (FORMAT csv"
    return {"its own COPY": [f"{load})"], "ours": [f"{load}, parallel {options.workers[0]})"]}


def _race(server: Server, title: str, definition: str, path: Path, ways: dict[str, list[str]],
          options: Options) -> dict[str, str]:
    create = f"DROP TABLE rides; CREATE TABLE rides (LIKE plain_rides); {definition}"
    return race(server, title, "rides", ways, lambda: server.sql(create), [path], options)


def _create_tables(server: Server) -> None:
    server.sql((SQL_DIRECTORY / "formats.sql").read_text() + "CREATE TABLE plain_rides (LIKE rides)")


def _rides(server: Server, order: str, options: Options) -> tuple[Path, int]:
    count = max(1, round(_ROWS * options.scales[0]))
    name = f"rides-{count}.csv" if order == "id" else f"rides-shuffled-{count}.csv"
    return exported(server, name, f"TABLE source.rides ORDER BY {order}", count), count


def study_timescaledb(server: Server, options: Options) -> None:
    _create_tables(server)
    server.sql("CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
    results = []
    for title, (order, definition) in _HYPERTABLES.items():
        if title.startswith(tuple(options.variants or [""])):
            path, _ = _rides(server, order, options)
            results.append(_race(server, title, definition, path, _ways(path, options), options))
    print_table(f"TimescaleDB's time over ours, the median of {options.pairs} pairs, and our last load's "
                "stages in milliseconds:", results)


def _serial_time(server: Server, load: str, count: int) -> str:
    """The CPU time that the coordinator's one process spends on each row."""
    with server.cluster.session() as session:
        def nanoseconds() -> int:
            return int(Path(f"/proc/{session.pid}/schedstat").read_text().split()[0])

        before = nanoseconds()
        session.sql(load, timeout=LOAD_TIMEOUT)
        return f"{(nanoseconds() - before) / count:.0f} ns"


def study_citus(server: Server, options: Options) -> None:
    _create_tables(server)
    path, count = _rides(server, "id", options)
    ways = _ways(path, options)
    # Citus passes a SET LOCAL on to the nodes.
    on_nodes = ["BEGIN", "SET LOCAL citus.propagate_set_commands = 'local'",
                "SET LOCAL parallel_copy.default_workers = 1", *ways["ours"], "COMMIT"]
    results = []
    for title, definition in _CITUS_TABLES.items():
        result = _race(server, title, definition, path, {**ways, "on the nodes too": on_nodes}, options)
        results.append({**dict(list(result.items())[:4]),
                        **{f"{name}, for a row": _serial_time(server, load, count)
                           for name, [load] in ways.items()}})
    print_table(f"Citus's time over ours, the median of {options.pairs} pairs, and the CPU time of the "
                "coordinator's leader:", results)

"""Builds the extension, starts a server, and runs the chosen study."""

from __future__ import annotations

import contextlib
import os
import shlex
import signal
import subprocess
import sys
from itertools import product
from pathlib import Path

from cluster import Cluster
from session import SqlError

from .concurrent_loads import WORKERS_PER_CONCURRENT_LOAD
from .connecting import study_connect
from .everyday import study_everyday
from .features import study_features
from .feed import study_feed
from .formats import study_formats
from .loaders import CopyStatement
from .managed import prepare_servers, study_citus, study_timescaledb
from .measure import WrongRows, new_rows
from .memory import study_memory
from .options import Options, parse
from .ratios import study_reference, study_sizes
from .report import hardware
from .restore import study_restore
from .scaling import study_scaling
from .server import TUNED, Server
from .upsert import study_upsert

_INSTALL = Path(__file__).resolve().parents[2] / "test" / "lib" / "install"
_STUDIES = {"everyday": study_everyday, "reference": study_reference, "sizes": study_sizes,
            "memory": study_memory, "scaling": study_scaling, "features": study_features,
            "restore": study_restore, "connect": study_connect, "formats": study_formats, "feed": study_feed,
            "upsert": study_upsert, "timescaledb": study_timescaledb, "citus": study_citus}
_MANAGED_STUDIES = ("timescaledb", "citus")
_UNTUNED_STUDIES = ("everyday", "formats", "feed", "upsert", *_MANAGED_STUDIES)


def _install(options: Options) -> Path:
    """Builds into a private copy of the server, which Cluster will then use. Returns the cache directory."""
    done = subprocess.run([str(_INSTALL), options.version or "default"], stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.returncode)
    os.environ["PARALLEL_COPY_BINDIR"], cache = done.stdout.splitlines()[-2:]
    return Path(cache)


def _settings(options: Options) -> dict[str, object]:
    if options.study in _UNTUNED_STUDIES:
        return {}
    # No load may be short of workers because of a limit.
    workers = max(*options.workers, max(options.loads, default=1) * WORKERS_PER_CONCURRENT_LOAD)
    return {**TUNED, "max_worker_processes": workers + 8, "max_parallel_workers": workers}


def _start_cluster(options: Options, cache: Path) -> Cluster:
    return Cluster.create({**_settings(options), **options.settings}, ["--locale=C.UTF-8"],
                          (options.directory or cache).resolve())


def _print_statements(server: Server, options: Options) -> None:
    print()
    for workload, scale in product(options.workloads, options.scales):
        path = server.input_file(workload, new_rows(workload, workload.rows_at(scale)))
        print(CopyStatement(workload, path, options.workers[0]).for_psql())


def _print_how_to_use(cluster: Cluster) -> None:
    print(f"\nThe server is still running. Connect with:\n"
          f"  {cluster.bindir}/psql -h {cluster.directory} -U postgres\n"
          f"Stop it with:\n"
          f"  kill -QUIT {cluster.pid}; rm -rf {cluster.directory}")


def main() -> None:
    options = parse()
    os.umask(0o022)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))

    cache = _install(options)
    cluster = _start_cluster(options, cache)
    other_servers = contextlib.ExitStack()
    try:
        if options.study in _MANAGED_STUDIES:
            prepare_servers(options.study, cluster, other_servers)
        server = Server(cluster, cache, options.full_cache, with_tables=options.study not in _UNTUNED_STUDIES)
        print(f"`{shlex.join(['bench/run', *sys.argv[1:]])}` on PostgreSQL "
              f"{server.sql('SHOW server_version').split()[0]}, {hardware()}")
        if options.study in _STUDIES:
            _STUDIES[options.study](server, options)
        if options.keep:
            _print_statements(server, options)
    except (SqlError, WrongRows) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        other_servers.close()
        if options.keep:
            _print_how_to_use(cluster)
        else:
            cluster.destroy()

"""All that a scenario imports. Run scenarios with `test/run scenarios [MODULE[.CLASS[.TEST]]]`."""

import os
import re
import sys
import unittest
from pathlib import Path
from typing import Mapping, Sequence

sys.path.append(str(Path(__file__).resolve().parents[1] / "lib"))

import processes  # noqa: E402
from citus import form_citus_cluster  # noqa: E402
from cluster import Cluster, wait_until  # noqa: E402
from session import Result, Session, SqlError  # noqa: E402

__all__ = ["LONG", "Cluster", "Result", "Scenario", "Session", "SqlError", "form_citus_cluster", "processes",
           "wait_until"]

# Whether to run the tests that take long.
LONG = bool(os.environ.get("PARALLEL_COPY_LONG"))

# Autovacuum would take locks, snapshots and transaction ids at moments that no test chooses.
_SETTINGS = {"fsync": "off", "autovacuum": "off", "max_worker_processes": 40, "max_parallel_workers": 32}


class Scenario(unittest.TestCase):
    """A test case that ends the servers it starts, and fails if one of them trips an assertion or crashes."""

    def start_cluster(self, settings: Mapping[str, object] | None = None,
                      initdb_options: Sequence[str] = ()) -> Cluster:
        """A server for this test alone. It does not have the extension yet."""
        return self._watch(Cluster.create({**_SETTINGS, **(settings or {})}, initdb_options))

    def start_standby(self, primary: Cluster, settings: Mapping[str, object] | None = None) -> Cluster:
        return self._watch(primary.standby(settings))

    @classmethod
    def start_shared_cluster(cls, settings: Mapping[str, object] | None = None) -> Cluster:
        """For setUpClass: a server for all tests of the class, which saves starting one for each."""
        cluster = Cluster.create({**_SETTINGS, **(settings or {})})
        cls.addClassCleanup(_finish, cluster)
        return cluster

    def _watch(self, cluster: Cluster) -> Cluster:
        self.addCleanup(_finish, cluster)
        return cluster


def _finish(cluster: Cluster) -> None:
    # Signal 9 is a test's own doing.
    crashes = re.findall(r"(?m)^.*(?:TRAP:|PANIC:|terminated by signal (?!9\b)).*$", cluster.log())
    cluster.destroy()
    if crashes:
        raise AssertionError("the server crashed:\n" + "\n".join(crashes))

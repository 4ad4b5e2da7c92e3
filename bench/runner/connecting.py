"""The connect study: what the preloaded library costs a connection that never loads."""

from __future__ import annotations

import os
from statistics import median
from typing import Mapping

import processes
from cluster import Cluster

from .options import Options
from .report import print_table
from .server import Server

_CONNECTIONS = 500


def _cpu_of_ended_backends(cluster: Cluster) -> float:
    """In seconds. These are the fields cutime and cstime."""
    fields = processes.read(cluster.pid, "stat").rpartition(")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def compare_connections(cluster: Cluster, variants: Mapping[str, str], rounds: int) -> None:
    """Runs pgbench -C with each variant's command-line options for the backend, in turn."""
    script = cluster.write_file("connect.sql", "SELECT 1")
    times: dict[str, list[float]] = {name: [] for name in variants}
    for _ in range(rounds):
        for name, settings in variants.items():
            before = _cpu_of_ended_backends(cluster)
            cluster.run("pgbench", "-n", "-C", "-f", script, "-t", str(_CONNECTIONS), f"options='{settings}'")
            times[name].append((_cpu_of_ended_backends(cluster) - before) / _CONNECTIONS * 1000)
    print_table("A backend's CPU time in milliseconds, for connecting and SELECT 1.",
                [{"preloaded": name, "median": f"{median(each):.2f}", "least": f"{min(each):.2f}",
                  "most": f"{max(each):.2f}"} for name, each in times.items()])


def study_connect(server: Server, options: Options) -> None:
    variants = {"nothing": "-c local_preload_libraries=",
                "parallel_copy": "-c local_preload_libraries=parallel_copy"}
    compare_connections(server.cluster, variants, options.pairs)

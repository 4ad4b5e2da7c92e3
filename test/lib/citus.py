"""A Citus coordinator and its nodes. They reach each other on loopback, with a password of their own."""

from __future__ import annotations

import secrets
from typing import Sequence

from cluster import Cluster


def form_citus_cluster(coordinator: Cluster, nodes: Sequence[Cluster]) -> None:
    """Restarts each server with Citus, and lists the nodes with the coordinator."""
    password = secrets.token_hex(16)
    ports = []
    for server in (coordinator, *nodes):
        # A server's directory is its home.
        server.write_file(".pgpass", f"*:*:*:*:{password}\n").chmod(0o600)
        server.configure({"shared_preload_libraries": "citus", "max_prepared_transactions": 100,
                          "citus.node_conninfo": "sslmode=disable",
                          "citus.local_hostname": "127.0.0.1", "citus.enable_statistics_collection": "off"})
        ports.append(server.listen_on_loopback(password))
        server.sql("CREATE EXTENSION citus")
    coordinator.sql(f"SELECT citus_set_coordinator_host('127.0.0.1', {ports[0]})")
    for port in ports[1:]:
        coordinator.sql(f"SELECT citus_add_node('127.0.0.1', {port})")

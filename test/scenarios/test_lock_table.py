"""Loads into many partitions leave room in the lock table wherever stock COPY would."""

from faults import rows
from harness import Scenario, wait_until


class LockTable(Scenario):
    def test_concurrent_loads_into_one_partition_each(self):
        # Half the lock table has just room for one load's partitions and their TOAST tables.
        cluster = self.start_cluster({"shared_preload_libraries": "parallel_copy", "max_connections": 110,
                                      "parallel_copy.min_input_size": 0, "max_worker_processes": 24})
        cluster.sql("CREATE TABLE t (n int, s text) PARTITION BY LIST (n);" + "".join(
            f"CREATE TABLE t{n} PARTITION OF t FOR VALUES IN ({n});" for n in range(1500)), timeout=300)
        gate = cluster.directory / "gate"
        sessions = [cluster.session() for _ in range(12)]
        for n, session in enumerate(sessions):
            path = cluster.write_file(f"input{n}", rows(1, first=n) * 1000)
            session.send(f"COPY t FROM PROGRAM 'cat {path}; "
                         f"until test -e {gate}; do sleep 0.1; done' (parallel 2);")
        try:
            # Each has planned once it has read a row, unless it has failed.
            wait_until(lambda: "ERROR" in cluster.log() or "12" == cluster.sql(
                "SELECT count(*) FROM pg_stat_progress_copy WHERE bytes_processed > 0"))
        finally:
            gate.touch()
        messages = [session.wait().messages for session in sessions]
        self.assertEqual(cluster.sql("SELECT count(*) FROM t"), "12000")
        self.assertTrue(all(text == "" or "too many locks" in text for text in messages), messages)
        alone = cluster.execute(f"COPY t FROM '{path}' (parallel 2)")
        self.assertEqual(alone.messages, "")

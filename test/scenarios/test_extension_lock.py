"""A load adds blocks to a table only under the lock that other sessions take for that."""

from faults import FaultScenario, rows


class ExtensionLock(FaultScenario):
    def test_load_waits_for_the_holder(self):
        holder = self.connect()
        holder.sql("CREATE FUNCTION hold_extension_lock(regclass) RETURNS void LANGUAGE c AS 'refusing_hook'")
        holder.start("SELECT hold_extension_lock('t')")
        self.wait_for("SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'extend'")

        self.client.start(f"COPY t FROM {self.file(rows(1000))} (parallel 1)")
        self.wait_for("SELECT pg_relation_size('t') > 0 OR EXISTS (SELECT FROM pg_locks WHERE NOT granted)")
        self.assertEqual(self.observer.sql("SELECT pg_relation_size('t')"), "0")
        self.observer.sql(f"SELECT pg_cancel_backend({holder.pid})")
        self.assertEqual(self.client.reply().tag, "COPY 1000")

"""parallel_copy.log_min_duration"""

import re

from harness import SqlError
from loads import SharedServer


class LoadLog(SharedServer):
    def logged(self, statement, duration=0):
        """The summary in the log, of which the client must see nothing."""
        start = len(self.cluster.log())
        result = self.start(f"""SET client_min_messages = log;
            SET parallel_copy.log_min_duration = '{duration}'; {statement}""").wait(check=False)
        self.assertNotIn("duration", result.messages)
        self.sql("SELECT")
        found = re.search(r"LOG:  duration: [\d.]+ ms  (load into .*\n.*DETAIL: .*(?:\n\t.*)*)\n(.*)",
                          self.cluster.log()[start:])
        self.assertNotRegex(found[0] if found else "", "STATEMENT|CONTEXT")
        return found and found[1]

    def test_summary(self):
        self.sql("CREATE TABLE t (id int)")
        self.cluster.write_file("night-1", "1\nsecret\n")
        self.cluster.write_file("night-2", "2\n3\n")
        copy = f"COPY t FROM '{self.cluster.directory}/night-*' (load_history h, on_error reject, parallel 2)"
        summary = self.logged(copy)
        self.assertRegex(summary, r"(?s)^load into public.t: COPY 3\n.*night-\*\", 13 bytes.*Files: 2, .*"
                                  r"Rows: 3 loaded, 1 rejected, 0 skipped.*Limit: .*Leader: .*Workers \(2\)")
        self.assertNotIn("secret", summary)
        self.assertRegex(self.logged(copy), r"(?s)COPY 0\n.*skipped as loaded already: 2")

    def test_threshold_and_stock(self):
        self.sql("CREATE TABLE t (id int)")
        copy = self.copy_from_file("t", "(parallel 2)", "1\n")
        self.assertIsNone(self.logged(copy, -1))
        self.assertIsNone(self.logged(copy, "1h"))
        self.assertIn("running stock COPY", self.logged(f"SET parallel_copy.min_input_size = '1MB'; {copy}"))
        self.assertIn("a program", self.logged("COPY t FROM PROGRAM 'sleep 0.1' (parallel 2)", "50ms"))

    def test_failure_and_obstacle(self):
        self.sql("""CREATE FUNCTION unsafe() RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
            CREATE TABLE t (id int); CREATE TABLE u (id int CHECK (unsafe()))""")
        for table in ("t", "u"):
            copy = self.copy_from_file(table, "(parallel 2)", "1\nsecret\n")
            summary = self.logged(f"SET parallel_copy.on_fallback = silent; {copy}")
            self.assertIn("failed with SQLSTATE 22P02", summary)
            self.assertEqual("Obstacle: " in summary, table == "u")
            self.assertNotIn("secret", summary)

    def test_who_may_set_it(self):
        self.assertRaisesRegex(SqlError, "permission denied to set", self.start(
            "SET ROLE pg_monitor; SET parallel_copy.log_min_duration = 0").wait)

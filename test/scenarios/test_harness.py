"""What the other scenarios take for granted about their connections."""

import os
from unittest import mock

from harness import Scenario, SqlError


class Connections(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster()

    def setUp(self):
        self.cluster.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (n int)")

    def test_script_commits_each_statement_and_stops_at_an_error(self):
        result = self.cluster.execute("INSERT INTO t VALUES (1); SELECT 1 / 0; TRUNCATE t", check=False)
        self.assertEqual((result.tags, result.messages), (["INSERT 0 1"], "ERROR:  22012: division by zero"))
        self.assertEqual(self.cluster.sql("TABLE t"), "1")

    def test_quoted_semicolons_end_nothing(self):
        with self.cluster.session() as session:
            session.send(r"""SELECT ';', E'\';', 1 AS ";" /* ; */, -- it's;""")
            session.send("$a$;$$;")
            self.assertEqual(session.sql("$a$; SELECT NULL, true"), ";|';|1|;$$;\n\n|t")

    def test_data_of_a_refused_copy_is_no_statement(self):
        with self.cluster.session() as session:
            session.send("COPY missing FROM STDIN;\n'1\n\\.\nCOPY t FROM STDIN; COPY t TO STDOUT;\n2")
            session.send("3\n\\.")
            result = session.wait(check=False)
        self.assertEqual((result.sqlstate, len(result.reports), result.output), ("42P01", 1, "2\n3"))

    def test_server_hangs_up_during_a_copy(self):
        with self.cluster.session() as session:
            session.send("COPY t FROM STDIN;\n1")
            self.cluster.wait_until("SELECT bytes_processed > 0 FROM pg_stat_progress_copy")
            self.cluster.sql(f"SELECT pg_terminate_backend({session.pid}, 60000)")
            session.send("2\n" * 100000 + "\\.")
            self.assertEqual(session.wait(check=False).sqlstate, "57P01")
            self.assertRaises(SqlError, session.sql, "SELECT")

    def test_refused_login(self):
        self.assertIn("FATAL: ", self.cluster.execute("SELECT", database="missing", check=False).messages)

    def test_timeout_ends_a_hang(self):
        with self.cluster.session() as holder:
            holder.sql("BEGIN; LOCK t")
            self.assertRaises(TimeoutError, self.cluster.sql, "TABLE t", timeout=0.2)

    def test_variables_of_the_caller_have_no_effect(self):
        with mock.patch.dict(os.environ, PGHOST=str(self.cluster.data), PGSERVICE="missing",
                             PGOPTIONS="-c work_mem=77kB"):
            self.assertEqual(self.cluster.sql("SHOW work_mem"), "4MB")

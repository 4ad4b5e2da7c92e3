"""A connection opens the engine only when it needs it, and only one that suits its library."""

import os
import re
from pathlib import Path

from faults import IN_WORKERS, rows
from harness import Scenario, processes

ENGINE = "parallel_copy_engine.so"
LAST_LOAD = "SELECT count(*) > 0 FROM parallel_copy.last_load();"


def has_engine(session):
    return ENGINE in processes.read(int(session.sql("SELECT pg_backend_pid()")), "maps")


class Engine(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster(IN_WORKERS)
        cls.cluster.sql("CREATE EXTENSION parallel_copy; CREATE TABLE t (n int, s text)")
        cls.copy = f"COPY t FROM '{cls.cluster.write_file('input', rows(100))}'"
        cls.load = f"{cls.copy} (parallel 2);"
        cls.force = "debug_parallel_query" if cls.cluster.version >= 16 else "force_parallel_mode"
        cls.file = Path(cls.cluster.run("pg_config", "--pkglibdir").strip()) / ENGINE

    def set_aside(self):
        """Takes the engine's file away until the test ends."""
        self.addCleanup(os.replace, self.file.rename(self.file.with_suffix(".aside")), self.file)

    def error_of(self, session, statement):
        session.send(statement)
        return session.wait(check=False).messages

    def test_connection_that_never_loads_has_not_mapped_it(self):
        with self.cluster.session() as session:
            self.assertEqual(session.sql(f"""
                {self.copy} (FORMAT text); COPY t TO '{self.cluster.directory}/output';
                SET parallel_copy.kernel = scalar; SELECT FROM parallel_copy.progress; {LAST_LOAD}
                DISCARD ALL;"""), "f")
            self.assertFalse(has_engine(session))

    def test_what_opens_it(self):
        for statement in (self.load, f"SET parallel_copy.default_workers = 2; {self.copy};",
                          f"SET {self.force} = on; {self.copy};", "SELECT parallel_copy.explain('t');"):
            with self.subTest(statement), self.cluster.session() as session:
                session.sql(statement)
                self.assertTrue(has_engine(session))

    def test_workers_of_a_later_query_have_not_mapped_it(self):
        self.assertEqual(self.cluster.sql(f"""
            CREATE FUNCTION worker_maps(leader int) RETURNS text LANGUAGE plpgsql PARALLEL SAFE AS $$
                BEGIN
                    RETURN CASE WHEN pg_backend_pid() <> leader THEN pg_read_file('/proc/self/maps') END;
                END $$;
            {self.load}
            DO $$ BEGIN PERFORM set_config('test.leader', pg_backend_pid()::text, false); END $$;
            SET {self.force} = on;
            SELECT maps ~ 'parallel_copy.so', maps ~ '{ENGINE}'
            FROM (SELECT worker_maps(current_setting('test.leader')::int) AS maps) worker"""), "t|f")

    def test_discard_all_forgets_the_last_load(self):
        self.assertEqual(self.cluster.sql(f"{self.load} {LAST_LOAD} DISCARD ALL; {LAST_LOAD}"), "t\nf")

    def test_only_loads_need_the_file(self):
        self.set_aside()
        with self.cluster.session() as session:
            self.assertIn("could not load the engine of parallel_copy", self.error_of(session, self.load))
            session.sql(f"""{self.copy}; SELECT parallel_copy.activate(); DROP EXTENSION parallel_copy;
                CREATE EXTENSION parallel_copy;""")

    def test_engine_with_another_interface_is_refused(self):
        other, count = re.subn(rb"interface \d(?=\d* for PostgreSQL)", b"interface 0", self.file.read_bytes())
        self.assertGreater(count, 0)
        with self.cluster.session() as older:
            older.sql("TRUNCATE t")
            self.set_aside()
            self.file.write_bytes(other)
            for statement in (self.load, "SELECT parallel_copy.explain('t');"):
                self.assertIn("does not match the library", self.error_of(older, statement))
            self.assertEqual(older.sql(f"{self.copy}; {LAST_LOAD} SELECT count(*) FROM t"), "f\n100")

    def test_newer_engine_with_the_same_interface_gets_workers(self):
        same = self.file.read_bytes()
        with self.cluster.session() as older:
            older.sql("TRUNCATE t")
            self.set_aside()
            self.file.write_bytes(same)
            self.assertEqual(older.sql(f"{self.load} SELECT count(*) FROM t"), "100")

    def test_shared_preloading_opens_it_in_the_postmaster(self):
        cluster = self.start_cluster({"shared_preload_libraries": "parallel_copy", **IN_WORKERS})
        self.set_aside()
        load = f"COPY t FROM '{cluster.write_file('input', rows(100))}' (parallel 2);"
        self.assertEqual(cluster.sql(f"CREATE TABLE t (n int, s text); {load} SELECT count(*) FROM t"), "100")

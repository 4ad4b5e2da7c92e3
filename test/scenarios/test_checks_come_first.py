"""Nothing is opened or run before every hook and check has passed, whichever library was loaded first."""

from faults import IN_WORKERS, rows
from harness import Scenario


class EarlierHook(Scenario):
    libraries = "refusing_hook, parallel_copy"

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({"shared_preload_libraries": cls.libraries, **IN_WORKERS})
        cls.cluster.sql("CREATE TABLE t (n int PRIMARY KEY, s text); CREATE TABLE taken (LIKE t)")
        cls.path = cls.cluster.write_file("input", rows(100))

    def test_hook_refuses(self):
        trace = self.cluster.directory / "trace"
        for options in ("parallel 0", "parallel 2", "parallel 2, header by_name", "parallel 2, dialect auto",
                        "on_conflict ignore, parallel 2"):
            with self.subTest(options):
                result = self.cluster.execute(f"COPY t FROM PROGRAM 'touch {trace}' ({options})", check=False)
                self.assertIn("the hook refuses programs", result.messages)
                self.assertFalse(trace.exists())

    def test_hook_sees_a_load_once(self):
        for script in (f"COPY t FROM '{self.path}' (parallel 2)",
                       f"COPY t FROM '{self.path}' (on_conflict update, parallel 2)",
                       f"SET parallel_copy.default_workers = 2; COPY t FROM '{self.path}'",
                       f"BEGIN; TRUNCATE t; COPY t FROM '{self.path}' (freeze, parallel 2); COMMIT"):
            with self.subTest(script):
                result = self.cluster.execute(f"TRUNCATE t; {script}; SELECT count(*) FROM t")
                self.assertEqual((result.output, result.messages.count("the hook saw a COPY")), ("100", 1))

    def test_hook_runs_the_statement(self):
        self.assertEqual(self.cluster.sql(f"COPY taken FROM '{self.path}' (parallel 2); TABLE taken"), "")

    def test_pg_parquet(self):
        copy = f"""SET pg_parquet.enable_copy_hooks = on; SET parallel_copy.default_workers = 2; TRUNCATE t;
                   COPY t FROM '{self.cluster.write_file("named.parquet", rows(100))}'"""
        self.assertIn("pg_parquet has the statement", self.cluster.execute(copy, check=False).messages)
        if self.libraries.endswith("parallel_copy"):
            self.assertEqual(self.cluster.sql(f"""{copy} (parallel 2);
                SELECT count(*), current_setting('pg_parquet.enable_copy_hooks') FROM t"""), "100|on")


class LaterHook(EarlierHook):
    libraries = "parallel_copy, refusing_hook"


class Rights(Scenario):
    libraries = "parallel_copy"

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({"shared_preload_libraries": cls.libraries, **IN_WORKERS})
        cls.cluster.sql("""
            CREATE EXTENSION parallel_copy;
            CREATE TABLE t (n int PRIMARY KEY, s text, secret text); CREATE TABLE closed (n int);
            CREATE ROLE loader LOGIN IN ROLE pg_execute_server_program; CREATE ROLE other LOGIN;
            GRANT INSERT (n, s) ON t TO loader""")

    def load(self, table, header, options):
        """Returns the SQLSTATE, and whether the program ran."""
        trace = self.cluster.directory / "trace"
        trace.unlink(missing_ok=True)
        result = self.cluster.execute(f"COPY {table} FROM PROGRAM 'touch {trace}; echo {header}' "
                                      f"(parallel 2, format csv, {options})", user="loader", check=False)
        return result.sqlstate, trace.exists()

    def test_program_waits_for_the_checks(self):
        for reading in ("header by_name", "dialect auto"):
            for table, options in (("closed", ""), ("t (secret)", ""), ("t", ", on_conflict update"),
                                   ("t", ", on_error reject, reject_table 'pg_catalog.bad'")):
                with self.subTest(table=table, options=reading + options):
                    self.assertEqual(self.load(table, "n", reading + options), ("42501", False))

    def test_header_chooses_among_the_permitted_columns(self):
        self.assertEqual(self.load("t", "s,n", "header by_name"), (None, True))
        self.assertEqual(self.load("t", "n,secret", "header by_name"), ("42501", True))

    def test_last_load_is_private(self):
        load = "COPY closed FROM PROGRAM 'echo 1' (parallel 2)"
        is_shown = "SELECT count(*) > 0 FROM parallel_copy.last_load()"
        self.assertEqual(self.cluster.sql(f"{load}; {is_shown}; SET ROLE other; {is_shown}; RESET ROLE;"
                                          f"{is_shown}; DISCARD ALL; {is_shown}").split(), [*"tftf"])


class RightsWithEarlierHook(Rights):
    libraries = "pg_stat_statements, parallel_copy"

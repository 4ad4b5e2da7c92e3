"""Real clients load in workers, those that cannot name the option by way of parallel_copy.default_workers."""

import secrets
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from faults import IN_WORKERS, rows
from harness import LONG, Scenario

PROGRAMS = Path(__file__).resolve().parent / "clients"
JDBC_DRIVER = Path("/usr/share/java/postgresql.jar")
# At this level each load that completes in workers leaves a line in the log.
SETTINGS = {"shared_preload_libraries": "parallel_copy", "log_min_messages": "debug1"}
SHOP = """
    CREATE TABLE customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text UNIQUE, notes jsonb);
    CREATE TABLE orders (id bigserial, customer int REFERENCES customers, day date, price numeric(9, 2),
                         taxed numeric GENERATED ALWAYS AS (price * 1.2) STORED) PARTITION BY HASH (customer);
    CREATE TABLE orders_0 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE orders_1 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE TABLE empty ();
    INSERT INTO customers (name, notes)
        SELECT n || E'\\t\\\\.\\né', to_jsonb(repeat(md5(n::text), n % 300)) FROM generate_series(1, 1000) n;
    INSERT INTO orders (customer, day, price)
        SELECT n % 1000 + 1, date '2020-01-01' + n % 999, n / 7.0 FROM generate_series(1, 80000) n"""


class Clients(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster(SETTINGS)

    def setUp(self):
        self.cluster.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (n int UNIQUE, s text)")

    def run_client(self, command, loads, settings=None):
        """Returns the client's output, having checked how many of its loads completed in workers."""
        options = " ".join(f"-c {name}={value}" for name, value in (settings or IN_WORKERS).items())
        start = len(self.cluster.log())
        done = subprocess.run(command, env={**self.cluster.environment(), "PGOPTIONS": options}, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        log = self.cluster.log()[start:]
        self.assertNotIn("cannot use workers", log)
        self.assertEqual(log.count("parallel_copy timing:"), loads)
        return done.stdout

    def assert_driver_works(self, command):
        output = self.run_client(command, loads=2)
        self.assertEqual(output.splitlines(), ["20000", "23505", "gave up", "20000"])
        stored = self.cluster.sql("SELECT count(*), max(n), bool_and(s = E'tab\\t' || n || E'\\né') FROM t")
        self.assertEqual(stored, "40000|39999|t")

    def test_psql(self):
        path = self.cluster.write_file("input", rows(50000))
        output = self.run_client([self.cluster.bindir / "psql", "-XAt",
                                  "-c", f"\\copy t FROM '{path}' (parallel 2)",
                                  "-c", "\\copy t (n) FROM PROGRAM 'seq 50001 60000' (format csv, parallel)",
                                  "-c", "SELECT count(*), count(s), max(n) FROM t"], loads=2)
        self.assertEqual(output.splitlines(), ["COPY 50000", "COPY 10000", "60000|50000|60000"])

    def test_psycopg(self):
        self.assert_driver_works([sys.executable, PROGRAMS / "with_psycopg.py"])

    @unittest.skipUnless(LONG, "long form only")
    @unittest.skipUnless(JDBC_DRIVER.exists() and shutil.which("javac"), "needs a JDK and the JDBC driver")
    def test_jdbc(self):
        # The driver cannot use a Unix socket, and a port is open to other users: hence the password.
        password = secrets.token_hex()
        cluster = self.cluster = self.start_cluster({**SETTINGS, **IN_WORKERS})
        self.setUp()
        port = cluster.listen_on_loopback(password)
        self.assert_driver_works(["java", "-cp", JDBC_DRIVER, PROGRAMS / "WithJdbc.java",
                                  f"jdbc:postgresql://127.0.0.1:{port}/postgres", password])

    def test_pgbench(self):
        """It loads the accounts with FREEZE. Only their data reaches the default min_input_size."""
        self.run_client([self.cluster.bindir / "pgbench", "-iq"], 1, {"parallel_copy.default_workers": 2})
        stored = self.cluster.sql("SELECT sum(aid), min(octet_length(filler)) FROM pgbench_accounts")
        self.assertEqual(stored, "5000050000|84")
        self.assertEqual(self.cluster.sql("SELECT relallvisible = relpages FROM pg_class "
                                          "WHERE relname = 'pgbench_accounts'"), "t")
        self.cluster.run("pgbench", "-t", "10")

    def test_pg_restore(self):
        """With -j it empties each table in the transaction that loads it."""
        def contents(database):
            lines = self.cluster.run("pg_dump", database).splitlines()
            return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]

        dump = self.cluster.directory / "shop.dump"
        self.cluster.sql("CREATE DATABASE shop")
        self.cluster.sql(SHOP, database="shop")
        self.cluster.run("pg_dump", "-Fc", "-f", dump, "shop")
        expected = contents("shop")
        for number, options in enumerate(([], ["-j", "3"], ["--single-transaction"])):
            with self.subTest(options):
                database = f"restored_{number}"
                self.cluster.sql(f"CREATE DATABASE {database}")
                self.run_client([self.cluster.bindir / "pg_restore", "-d", database, *options, dump],
                                3, {"parallel_copy.default_workers": 2})
                self.assertTrue(contents(database) == expected, "the dumps differ")

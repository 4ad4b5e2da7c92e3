"""What the tests of the suite "packaging" share: a database with loaded tables, and the installed files."""

import contextlib
import os
from pathlib import Path

from harness import Scenario

SERVER_ROOT = Path(os.environ["PARALLEL_COPY_SERVER_ROOT"])
DATABASE = "shop"
IN_WORKERS = "SET parallel_copy.on_fallback = error; SET parallel_copy.min_input_size = 0;"
# A superuser's own value replaces the database's, so this connects whether or not the library is there.
WITHOUT_PRELOAD = f"dbname={DATABASE} options='-c session_preload_libraries='"
PRELOAD_SETTINGS = """
    SELECT item FROM pg_db_role_setting, unnest(setconfig) item
    WHERE item LIKE 'session_preload_libraries=%'"""

ROWS = 3000
# Notes that stay plain, are compressed, and go to the TOAST table, as workers write each in their own way.
_SOURCE = f"""
    SELECT n, n / 8.0, CASE WHEN n % 100 = 0 THEN repeat(md5(n::text), 500)
        WHEN n % 100 = 1 THEN (SELECT string_agg(md5(n || '.' || i), '') FROM generate_series(1, 300) i)
        ELSE md5(n::text) END
    FROM generate_series(1, {ROWS}) n"""
_CONTENTS = """
    SELECT count(*), md5(string_agg(o::text, '' ORDER BY id)) FROM orders o;
    SET enable_seqscan = off;
    SELECT count(*), sum(length(note)) FROM orders WHERE id BETWEEN 100 AND 2000"""


@contextlib.contextmanager
def files_removed():
    """Takes the extension's files out of the private server, and puts them back for the next test."""
    files = {path: path.read_bytes() for path in SERVER_ROOT.rglob("parallel_copy[.-]*") if path.is_file()}
    assert any(path.suffix == ".so" for path in files), f"there is no library under {SERVER_ROOT}"
    for path in files:
        path.unlink()
    try:
        yield
    finally:
        for path, content in files.items():
            path.write_bytes(content)


class WithLoadedTable(Scenario):
    def fill(self, cluster):
        """Makes the database, with the extension and a table that workers have loaded."""
        file = cluster.directory / "orders.txt"
        cluster.sql(f"CREATE DATABASE {DATABASE}; COPY ({_SOURCE}) TO '{file}'")
        cluster.sql(f"""
            CREATE EXTENSION parallel_copy;
            CREATE TABLE orders (id int PRIMARY KEY, price numeric, note text);
            {IN_WORKERS} SET parallel_copy.chunk_size = '16kB';
            COPY orders FROM '{file}' WITH (parallel 2)""", database=DATABASE)
        self.contents = cluster.sql(_CONTENTS, database=DATABASE)
        self.assertRegex(self.contents, rf"^{ROWS}\|")

    def assert_same_rows(self, cluster, database=DATABASE):
        self.assertEqual(cluster.sql(_CONTENTS, database=database), self.contents)

    def assert_loads_in_workers(self, cluster, database=DATABASE):
        self.assertEqual(cluster.sql(f"BEGIN; {IN_WORKERS} CREATE TABLE probe (n int);"
                                     "COPY probe FROM STDIN WITH (parallel 2);\n1\n2\n\\.\n"
                                     "SELECT sum(n) FROM probe; ROLLBACK", database=database), "3")

    def assert_refuses_logins(self, cluster):
        self.assertRegex(cluster.execute("SELECT", database=DATABASE, check=False).messages,
                         'FATAL: +could not access file "parallel_copy"')

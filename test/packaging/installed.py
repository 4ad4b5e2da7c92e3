"""What the tests of the suite "packaging" share: a database with loaded tables, and the installed files."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from harness import Scenario

SERVER_ROOT = Path(os.environ["PARALLEL_COPY_SERVER_ROOT"])
DATABASE = "shop"
IN_WORKERS = "SET parallel_copy.on_fallback = error; SET parallel_copy.min_input_size = 0;"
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


def files_under(root):
    return [path for path in root.rglob("parallel_copy[._-]*") if not path.is_dir()]


@contextlib.contextmanager
def files_removed():
    """Takes the extension's files out of the private server, and puts them back for the next test."""
    files = files_under(SERVER_ROOT)
    assert any(path.suffix == ".so" for path in files), f"there is no library under {SERVER_ROOT}"
    with tempfile.TemporaryDirectory(dir=SERVER_ROOT.parent) as aside:
        for number, path in enumerate(files):
            path.rename(f"{aside}/{number}")
        try:
            yield
        finally:
            for number, path in enumerate(files):
                os.rename(f"{aside}/{number}", path)


@contextlib.contextmanager
def released_files():
    """Puts the files of the last release in place of ours."""
    root = Path(os.environ["PARALLEL_COPY_RELEASED_FILES"])
    with files_removed():
        copies = [shutil.copy(path, SERVER_ROOT / path.relative_to(root)) for path in files_under(root)]
        try:
            yield
        finally:
            for copy in copies:
                os.unlink(copy)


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

"""Every SQL example in the README and the manual runs, in the order of its page."""

import gzip
import os
import re
import subprocess
from pathlib import Path

from harness import Scenario

ROOT = Path(__file__).resolve().parents[2]
PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
TABLES = """
    CREATE TABLE lineitem (orderkey bigint, comment text);
    CREATE TABLE orders (id int PRIMARY KEY, amount numeric);
    CREATE TABLE sales (day date, amount numeric);"""
FILES = {
    "lineitem.csv": b"1,first\n2,second\n",
    "events.jsonl.gz": gzip.compress(b'{"at": "2024-01-31T10:00:00Z", "tags": ["a"], "detail": {"n": 1}}'),
    "dump.json": b'[{"a": 1}, {"b": 2}]',
    "visits.csv": b"id,Zip code,day,amount\n1,01234,2024-01-31,1.5\n",
    "orders.csv": b"1,10.5\n2,20\n",
    "purchases-1.csv": b"id;Cust No;cents;Order Date\n1;7;1050;31.01.2024\n2;8;99;01.02.2024\n",
    "sales-1.csv.gz": gzip.compress(b"day;amount\n2024-01-31;1,5\n"),
    "sales-2.csv.gz": gzip.compress(b"amount;day\n2,25;2024-02-29\n"),
}
# What the examples of a page must have done, and the files that it needs changed.
RESULTS = {
    "README.md": ("SELECT count(*) FROM lineitem", "2"),
    "reference.md": ("SELECT count(*) FROM lineitem", "2"),
    "set.md": ("SELECT sum(amount), max(day), sum(line) FROM purchases, notes", "22.98|2024-02-01|6"),
    "files.md": ("SELECT sum(amount) FROM sales", "3.75"),
    "feeds.md": ("SELECT sum(amount), (SELECT sum(rows_loaded) FROM loaded_files) FROM sales", "3.75|2"),
    "json.md": ("SELECT kind, tags, (SELECT count(*) FROM raw) FROM events", "other|{a}|2"),
    "new_tables.md": ('SELECT "Zip code", pg_typeof(amount) FROM visits', "01234|numeric"),
    "parquet.md": ("SELECT sum(amount), (SELECT count(*) FROM bad) FROM sales", "3.0|0"),
    "recipes.md": ("SELECT (SELECT sum(amount) FROM sales), sum(amount) FROM orders", "3.75|30.5"),
    "rejects.md": ("SELECT array_agg(id ORDER BY id), (SELECT count(*) FROM still_bad) FROM orders",
                   "{1,2,3,4}|0"),
}
CHANGED_FILES = {"rejects.md": {"shop-1.csv": b"amount,id\n30,O3\n40,4\n"}}


def write_parquet(path):
    query = f"COPY (SELECT date '2024-01-31' AS day, 1.5 AS amount) TO '{path}'"
    program = "import duckdb, sys; duckdb.sql(sys.argv[1])"
    subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-c", program, query], check=True, umask=0o022)


def examples(page):
    return "\n".join(re.findall(r"(?ms)^```sql\n(.*?)^```", page.read_text()))


class Manual(Scenario):
    def test_examples_run(self):
        cluster = self.start_cluster()
        write_parquet(cluster.directory / "sales-1.parquet")
        pages = [page for page in PAGES if examples(page)]
        self.assertLessEqual(set(RESULTS), {page.name for page in pages})
        for page in pages:
            with self.subTest(page.name):
                database = page.stem.lower()
                script = examples(page).replace("/data/", f"{cluster.directory}/")
                for name, content in {**FILES, **CHANGED_FILES.get(page.name, {})}.items():
                    cluster.write_file(name, content)
                cluster.sql(f"CREATE DATABASE {database}")
                creation = "" if "CREATE EXTENSION" in script else "CREATE EXTENSION parallel_copy;"
                cluster.psql(f"{TABLES} {creation}\n{script}", database=database)
                if page.name in RESULTS:
                    query, result = RESULTS[page.name]
                    self.assertEqual(cluster.sql(query, database=database), result)

    def test_mending_loses_and_misplaces_nothing(self):
        cluster = self.start_cluster()
        section = (ROOT / "docs/rejects.md").read_text().split("## Mending rejects")[1]
        load, repair, reload = re.findall(r"(?ms)^```sql\n(.*?)^```",
                                          section.replace("/data/", f"{cluster.directory}/"))
        cluster.write_file("shop-1.csv", b'\xef\xbb\xbfamount,ID\r\n10,O1\r\n20,2\r\n"\n\\.\n",9\r\n')
        cluster.write_file("shop-2.csv", gzip.compress(b"id,amount\n8,\0\nO3,30"))
        last = cluster.write_file("shop-3.csv", b"id\nO4\n")
        cluster.sql(f"CREATE EXTENSION parallel_copy; {TABLES}")
        cluster.psql(load + repair)
        cluster.psql(reload)
        cluster.psql(reload)
        away = last.rename(last.with_name("away"))
        self.assertRaisesRegex(RuntimeError, "ERROR: ", cluster.psql, reload)
        away.rename(last)
        cluster.psql(reload)
        self.assertEqual(cluster.sql("SELECT * FROM orders ORDER BY id").split(),
                         ["1|10", "2|20", "3|30", "4|"])
        self.assertEqual(cluster.sql("SELECT raw FROM bad UNION ALL SELECT raw FROM still_bad").split(),
                         ["\\x" + raw.hex() for raw in (b'"\n\\.\n",9', b"8,\0")])

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
                with self.subTest(f"{page.name}: {target}#{anchor}"):
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
                                               for text in headings])

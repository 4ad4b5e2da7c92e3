"""Every SQL example in the README and the manual runs, in the order of its page, and so does each recipe."""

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
    CREATE TABLE old_rejects (raw bytea);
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
    "recipes.md": ("SELECT customer_id, amount FROM orders", "7|1.50"),
    "files.md": ("SELECT sum(amount) FROM sales", "3.75"),
    "feeds.md": ("SELECT sum(amount), (SELECT sum(rows_loaded) FROM loaded_files) FROM sales", "3.75|2"),
    "json.md": ("SELECT kind, tags, (SELECT count(*) FROM raw) FROM events", "other|{a}|2"),
    "new_tables.md": ('SELECT "Zip code", pg_typeof(amount) FROM visits', "01234|numeric"),
    "parquet.md": ("SELECT sum(amount), (SELECT count(*) FROM bad) FROM sales", "3.0|0"),
    "rejects.md": ("SELECT array_agg(id ORDER BY id), (SELECT count(*) FROM bad) FROM orders", "{1,2,3,4}|0"),
}
CHANGED_FILES = {"rejects.md": {"shop-1.csv": b"amount,id\n30,O3\n40,4\n"},
                 "recipes.md": {"orders-1.csv.gz": gzip.compress(b"id,Cust No,cents\n1,7,150\n")}}


def write_parquet(path):
    query = f"COPY (SELECT date '2024-01-31' AS day, 1.5 AS amount) TO '{path}'"
    program = "import duckdb, sys; duckdb.sql(sys.argv[1])"
    subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-c", program, query], check=True, umask=0o022)


def examples(page):
    return "\n".join(re.findall(r"(?ms)^```sql\n(.*?)^```", page.read_text()))


def on_server(code, cluster):
    return re.sub("/(data|feeds)/", f"{cluster.directory}/", code)


def recipe(heading, language, cluster):
    """Its blocks of code."""
    section = (ROOT / "docs/recipes.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", on_server(section, cluster))


def run_shell(blocks, cluster):
    environment = cluster.environment()
    environment["PATH"] = f"{cluster.bindir}:{environment['PATH']}"
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", "".join(blocks)], env=environment, check=True,
                   timeout=120, stdout=subprocess.DEVNULL, umask=0o022)


class Manual(Scenario):
    def test_examples_run(self):
        cluster = self.start_cluster()
        write_parquet(cluster.directory / "sales-1.parquet")
        pages = [page for page in PAGES if examples(page)]
        self.assertLessEqual(set(RESULTS), {page.name for page in pages})
        for page in pages:
            with self.subTest(page.name):
                database = page.stem.lower()
                script = on_server(examples(page), cluster)
                for name, content in {**FILES, **CHANGED_FILES.get(page.name, {})}.items():
                    cluster.write_file(name, content)
                cluster.sql(f"CREATE DATABASE {database}")
                creation = "" if "CREATE EXTENSION" in script else "CREATE EXTENSION parallel_copy;"
                tables = "" if "CREATE TABLE orders" in script else TABLES
                cluster.psql(f"{tables} {creation}\n{script}", database=database)
                if page.name in RESULTS:
                    query, result = RESULTS[page.name]
                    self.assertEqual(cluster.sql(query, database=database), result)

    def test_nightly_feed(self):
        cluster = self.start_cluster()
        table, night, mending = recipe("Load a nightly feed", "sql", cluster)

        def deliver(day, header, rows):
            content = gzip.compress((header + "".join(rows)).encode())
            return cluster.write_file(f"orders-{day}.csv.gz", content)

        def loaded():
            return cluster.execute(night).tags

        cluster.sql(f"CREATE EXTENSION parallel_copy; {table}")
        self.assertEqual(loaded(), ["COPY 0"])
        first = deliver("01", "id,Cust No,cents\n", [*(f"{n},{n},150\n" for n in range(200)), "200,1O,250\n"])
        self.assertEqual((loaded(), loaded()), (["COPY 200"], ["COPY 0"]))
        deliver("02", "cents,id,Cust No\n", ["175,1,1\n", "5,201,7\n", "5,77,none\n"])
        self.assertIn("reject_limit", cluster.execute(night, check=False).messages)
        second = deliver("02", "cents,id,Cust No\n", ["175,1,1\n", "5,201,7\n"])
        self.assertEqual(loaded(), ["COPY 2"])
        self.assertEqual(cluster.sql(mending).splitlines()[-1], "1|0|0|0")
        self.assertEqual(cluster.sql("SELECT * FROM orders WHERE id IN (1, 200, 201) ORDER BY 1").split(),
                         [f"1|1|1.75|{second}", f"200|10|2.50|{first}", f"201|7|0.05|{second}"])

    def test_moving_a_database(self):
        cluster = self.start_cluster()
        cluster.sql("CREATE DATABASE old; CREATE DATABASE new")
        cluster.sql("""CREATE TABLE customers (id serial PRIMARY KEY, name text);
            CREATE TABLE invoices (customer int REFERENCES customers, total numeric);
            INSERT INTO customers (name) VALUES (E'a,"b"\\n'), (''), (NULL);
            INSERT INTO invoices VALUES (1, 1.50), (3, NULL)""", database="old")
        run_shell(recipe("Move a database by CSV", "sh", cluster), cluster)
        everything = "SELECT c::text FROM customers c; TABLE invoices; SELECT nextval('customers_id_seq')"
        self.assertEqual(cluster.sql(everything, database="new"), cluster.sql(everything, database="old"))

    def test_restoring_a_dump(self):
        source = self.start_cluster()
        source.sql("CREATE DATABASE shop")
        source.sql("CREATE TABLE t AS SELECT n, repeat('x', 100) FROM generate_series(1, 20000) n",
                   database="shop")
        for extensions in ("0", "1"):
            with self.subTest(extensions=extensions):
                target = self.start_cluster({"log_min_messages": "debug1"})
                (target.directory / "backup.dump").symlink_to(source.directory / "dump")
                source.run("pg_dump", "--format=custom", "--file=dump", "shop")
                run_shell(recipe("Restore a dump", "sh", target), target)
                self.assertIn("parallel_copy timing:", target.log())
                counts = target.sql("""SELECT count(*) FROM t; SELECT count(*) FROM pg_db_role_setting;
                    SELECT count(*) FROM pg_extension WHERE extname = 'parallel_copy'""", database="shop")
                self.assertEqual(counts.split(), ["20000", "0", extensions])
                source.sql("CREATE EXTENSION IF NOT EXISTS parallel_copy", database="shop")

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

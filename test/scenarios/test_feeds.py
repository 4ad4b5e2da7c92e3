"""load_history, force and if_no_files: each file loads once."""

import gzip
import io
import os
import tarfile
import tempfile
from pathlib import Path

from harness import SqlError
from loads import SharedServer

COUNTS = r"""SELECT regexp_replace(file, '.*/', ''), rows_loaded, rows_rejected, rows_skipped FROM h
    ORDER BY file"""
LEVELS = ("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")
# It keeps workers from storing rows.
UNSAFE_TRIGGER = """
    CREATE OR REPLACE FUNCTION unsafe() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM txid_current(); RETURN NEW; END';
    CREATE TRIGGER unsafe BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION unsafe()"""


def numbers(first, end):
    return "".join(f"{n}\n" for n in range(first, end))


class Feed(SharedServer):
    settings = {"parallel_copy.on_fallback": "silent"}

    def setUp(self):
        super().setUp()
        self.folder = Path(tempfile.mkdtemp(dir=self.cluster.directory)).resolve()
        self.folder.chmod(0o755)
        self.user = self.session()
        self.sql("CREATE TABLE t (id int)")

    def put(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        path.chmod(0o644)
        return path

    def copy(self, name="*", options="", table="t"):
        return f"COPY {table} FROM '{self.folder}/{name}' (load_history h {options and ','} {options})"

    def run_sql(self, statement):
        self.user.send(statement + ";")
        return self.user.wait()

    def load(self, *arguments, **named):
        return self.run_sql(self.copy(*arguments, **named)).tags[-1]

    def refused(self, message, statement):
        self.assertRaisesRegex(SqlError, message, self.run_sql, statement)


class Choice(Feed):
    def test_only_new_files_load(self):
        old = self.put("a", numbers(0, 3))
        self.put("b", "")
        self.assertEqual(self.load(), "COPY 3")
        old.chmod(0)  # Opening it would fail.
        self.put("c", "id\n7\n8\n")
        result = self.run_sql(self.copy(options="dialect auto"))
        self.assertEqual(result.tags, ["COPY 2"])
        self.assertIn("skipped 2 files that are loaded already, and found 1 to load", result.messages)
        self.assertEqual([self.load(), self.load("c"), self.load(options="force true")], ["COPY 0"] * 3)
        self.assertEqual(self.sql(COUNTS).split(), ["a|3|0|0", "b|0|0|0", "c|2|0|0"])
        self.assertEqual(self.sql(f"""SELECT target::regclass, size, date_trunc('second', modified_at) =
            (pg_stat_file(file)).modification FROM h WHERE file = '{old}'"""), "t|6|t")

    def test_other_spellings_and_targets(self):
        self.put("a", "1\n")
        (self.folder / "link").symlink_to("a")
        self.assertEqual(self.load(), "COPY 1")
        self.run_sql("SET quote_all_identifiers = on")
        for name in ("link", "./a", f"..//{self.folder.name}/[a]"):
            self.assertEqual(self.load(name, table="public.t"), "COPY 0")
        self.sql('CREATE TABLE "U ""2" (id int)')
        self.assertEqual([self.load(table='"U ""2"') for _ in range(2)], ["COPY 1", "COPY 0"])
        self.assertEqual(self.sql("SELECT count(DISTINCT target::regclass), count(DISTINCT file) FROM h"),
                         "2|1")

    def test_names_that_look_alike(self):
        self.put(os.fsdecode(b"\xe9"), "1\n")
        self.assertEqual(self.load(), "COPY 1")
        self.put(r"\xe9", "2\n")
        self.put("'); --", "3\n")
        self.assertEqual([self.load(), self.load()], ["COPY 2", "COPY 0"])

    def test_changed_files(self):
        path = self.put("a", "1\n")
        time = path.stat().st_mtime_ns // 1000 * 1000
        os.utime(path, ns=(time, time))
        self.load()
        for content, new_time in (("2\n", time + 1), ("3\n4\n", time + 1), ("5\n6\n", -1)):
            os.utime(self.put("a", content), ns=(new_time, new_time))
            self.refused("has changed since it was loaded", self.copy())
            self.assertEqual([self.load(options="force true"), self.load()],
                             [f"COPY {len(content.split())}", "COPY 0"])
        self.assertEqual(self.sql(COUNTS), "a|2|0|0")
        self.put("a", "7\n")
        self.sql("UPDATE h SET size = NULL, modified_at = NULL")
        self.assertEqual(self.load(), "COPY 0")

    def test_empty_nights(self):
        ignore = "if_no_files ignore"
        self.refused("no file matches pattern", self.copy())
        self.refused("No such file", self.copy("a"))
        for name in ("*", "a", "*/in/*"):
            self.assertEqual(self.load(name, ignore), "COPY 0")
            self.refused("could not open directory", self.copy(f"absent/{name}", ignore))
        self.assertEqual(self.run_sql(f"COPY t FROM '{self.folder}/a' ({ignore})").tags, ["COPY 0"])
        self.refused("format .* not recognized", self.copy("a", f"{ignore}, FORMAT cvs"))
        (self.folder / "a").symlink_to("unmounted")
        self.refused("could not stat", self.copy("a", ignore))

    def test_create_table(self):
        options = "FORMAT csv, HEADER true, create_table true, if_no_files ignore"
        self.assertEqual(self.load("*", options, "n"), "COPY 0")
        self.put("a", "x\n1\n")
        self.assertEqual([self.load("*", options, "n") for _ in range(2)], ["COPY 1", "COPY 0"])
        self.sql("DROP TABLE n")
        self.assertEqual(self.load("*", options, "n"), "COPY 0")
        self.assertEqual(self.sql("SELECT to_regclass('n') IS NULL"), "t")

    def test_what_is_refused(self):
        self.put("a", "1\n")
        for option in ("load_history h", "if_no_files ignore"):
            self.refused("requires a file or pattern", f"COPY t FROM PROGRAM 'true' ({option})")
            self.refused("requires a file or pattern", f"COPY t FROM STDIN ({option});\n\\.\nSELECT")
        self.refused("requires load_history", f"COPY t FROM '{self.folder}/a' (force true)")
        self.refused("cannot be the table", f"COPY t FROM '{self.folder}/a' (load_history t)")
        self.load()
        self.put("b", "2\n")
        for change, message in (("ALTER TABLE h ALTER file TYPE name", 'needs a column "file" of type text'),
                                ("ALTER TABLE h ALTER modified_at TYPE timestamptz(0)", "modified_at"),
                                ("ALTER TABLE h RENAME TO g; CREATE VIEW h AS TABLE g", "not an ordinary"),
                                ("CREATE RULE r AS ON INSERT TO h DO INSTEAD NOTHING", "did not take")):
            self.refused(message, f"BEGIN; {change}; {self.copy()}")
            self.run_sql("ROLLBACK")

    def test_rights(self):
        self.put("a", "1\n")
        self.sql("CREATE ROLE feeder IN ROLE pg_read_server_files; GRANT USAGE ON SCHEMA public TO feeder;"
                 "GRANT INSERT ON t TO feeder")
        self.addCleanup(self.sql, "DROP OWNED BY feeder; DROP ROLE feeder")
        as_feeder = f"SET ROLE feeder; {self.copy(options='force true')}"
        self.refused("permission denied for schema", as_feeder)
        self.sql(self.copy())
        self.put("a", "1\n2\n")
        for right in ("INSERT", "SELECT", "DELETE"):
            self.refused("permission denied for table h", as_feeder)
            self.sql(f"GRANT {right} ON h TO feeder")
        self.assertEqual(self.run_sql(as_feeder).tags[-1], "COPY 2")
        self.sql("ALTER TABLE h ENABLE ROW LEVEL SECURITY")
        self.refused("row-level security", as_feeder)

    def test_long_history_is_not_read(self):
        self.load(options="if_no_files ignore")
        self.sql("INSERT INTO h (target, file) SELECT 'public.t', n FROM generate_series(1, 10000) n;"
                 "ANALYZE h")
        self.put("a", "1\n")
        self.put("b", "2\n")
        read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'h'"
        self.assertEqual(self.run_sql(f"BEGIN; {self.copy()}; {self.copy()}; {read}").output, "2")


class Counts(Feed):
    def test_each_file_has_its_own(self):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as members:
            for name, content in (("x", b"9000\n9001\n"), ("y", b"9002\nbad\n1\n")):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                members.addfile(member, io.BytesIO(content))
        self.put("a", numbers(0, 5000) + "bad\n")
        self.put("b.tar", archive.getvalue())
        self.put("c", "")
        self.put("d.gz", gzip.compress(numbers(4990, 5020).encode()))
        for table in ("CREATE TABLE t (id int UNIQUE)", "CREATE TEMP TABLE t (id int UNIQUE)",
                      "CREATE TABLE t (id int, EXCLUDE (id WITH =))",
                      f"CREATE TABLE t (id int UNIQUE); {UNSAFE_TRIGGER}"):
            for options, expected in (("parallel 2", "a|4999|1|1 b.tar|3|2|0 c|0|0|0 d.gz|20|10|0"),
                                      ("parallel 0, on_conflict ignore",
                                       "a|4999|1|1 b.tar|3|1|1 c|0|0|0 d.gz|20|0|10")):
                with self.subTest(table, options=options):
                    self.assertEqual(self.sql(f"""BEGIN; DROP TABLE t; {table};
                        {self.copy(options=f"on_error reject, {options}")} WHERE id <> 7;
                        {COUNTS}; ROLLBACK""").split(), expected.split())

    def test_batches_that_span_files(self):
        self.sql("""CREATE FUNCTION unsafe(int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
            ALTER TABLE t ADD CHECK (unsafe(id)), ADD day date, ADD amount numeric""")
        for name, rows in (("a", 1500), ("b", 3), ("c", 700)):
            self.put(name, '{"id": 1, "day": "2024-01-31", "amount": 1.5}\n' * rows)
        self.load(options="FORMAT 'json', parallel 2")
        self.assertEqual(self.sql(COUNTS).split(), ["a|1500|0|0", "b|3|0|0", "c|700|0|0"])

    def test_foreign_partition(self):
        self.sql(f"""CREATE EXTENSION postgres_fdw;
            CREATE SERVER own FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{self.cluster.directory}', dbname 'postgres');
            CREATE USER MAPPING FOR postgres SERVER own;
            CREATE TABLE parts (id int) PARTITION BY LIST ((id % 2));
            CREATE TABLE near PARTITION OF parts FOR VALUES IN (0);
            CREATE FOREIGN TABLE far PARTITION OF parts FOR VALUES IN (1)
                SERVER own OPTIONS (table_name 't')""")
        self.put("a", numbers(0, 10))
        self.put("b", numbers(10, 14))
        self.load(table="parts")
        self.assertEqual(self.sql(COUNTS).split(), ["a|10|0|0", "b|4|0|0"])


class Concurrency(Feed):
    def test_two_loads_never_take_one_file(self):
        self.put("a", numbers(0, 3))
        self.load()
        self.sql("CREATE TABLE model AS TABLE h LIMIT 0")
        histories = ("", "CREATE TABLE h (n serial, LIKE model)",
                     "CREATE TABLE h (LIKE model, UNIQUE (file))")
        for level in LEVELS:
            for history in histories:
                for ending, tags in (("COMMIT", ["COPY 0", "COPY 0"]), ("ROLLBACK", ["COPY 0", "COPY 3"])):
                    with self.subTest(level, history=history, ending=ending):
                        self.sql(f"TRUNCATE t; DROP TABLE h; {history};")
                        load = f"BEGIN ISOLATION LEVEL {level}; SELECT; {self.copy(options='parallel 0')}"
                        self.run_sql(load)
                        others = [self.start(f"{load}; COMMIT") for _ in range(2)]
                        for other in others:
                            self.wait_until_blocked(other, self.user)
                        self.run_sql(ending)
                        self.assertEqual(sorted(other.wait().tags[2] for other in others), tags)
                        self.assertEqual(self.sql("SELECT count(*), (SELECT count(*) FROM h) FROM t"), "3|1")
                        for other in others:
                            other.close()

    def test_only_loads_of_one_target_wait(self):
        self.put("a", "1\n")
        self.load("absent", "if_no_files ignore")
        self.run_sql(f"BEGIN; {self.copy()}")
        self.assertEqual(self.sql(f"CREATE TABLE u (id int); {self.copy(table='u')}; TABLE u"), "1")
        self.put("b", "2\n")
        second = self.start(f"SET lock_timeout = '50ms'; {self.copy('b')}")
        self.assertRaisesRegex(SqlError, "lock timeout", second.wait)

    def test_file_that_changes_during_the_load(self):
        self.put("a", "1\n")
        self.sql("""CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
            CREATE TRIGGER pause AFTER INSERT ON t EXECUTE FUNCTION pause()""")
        self.run_sql("BEGIN; SELECT pg_advisory_xact_lock(1)")
        load = self.start(self.copy("a"))
        self.wait_until_blocked(load, self.user)
        self.put("a", "1\n2\n")
        self.run_sql("COMMIT")
        self.assertRaisesRegex(SqlError, "changed during the load", load.wait)
        self.assertEqual(self.load("a"), "COPY 2")

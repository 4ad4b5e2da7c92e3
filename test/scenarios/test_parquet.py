"""Parquet files from pyarrow and DuckDB load as those read them."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path

from harness import Scenario
from wire import Client

FLAT = """id int, truth bool, tiny smallint, medium int, big bigint, plus32 bigint, plus64 numeric,
    single real, double float8, price numeric(9, 2), fine numeric, huge numeric(70, 21), day date, clock time,
    local timestamp, instant timestamptz, word text, blob bytea, key uuid"""
OTHER_TYPES = """id numeric(12, 3), truth bool, tiny float8, medium bigint, big numeric, plus32 real,
    plus64 text, single float8, double numeric(70, 35), price numeric(12, 5), fine numeric(15, 2),
    huge float8, day timestamp, clock time(2), local timestamptz(3), instant timestamptz(1),
    word varchar(200), blob bytea, key char(40)"""


class Parquet(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({
            "shared_preload_libraries": "parallel_copy", "parallel_copy.min_input_size": 0,
            "parallel_copy.on_fallback": "error", "timezone": "America/New_York",
            "statement_timeout": "120s"})
        cls.cluster.sql("CREATE EXTENSION parallel_copy")
        cls.folder = cls.cluster.directory
        subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-B",
                        Path(__file__).with_name("parquet_files.py"),
                        cls.folder], check=True, umask=0o022)

    def setUp(self):
        self.client = Client(self.cluster)
        self.addCleanup(self.client.close)
        self.sql = self.client.sql
        self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def load(self, name, options="", target="t", where=""):
        workers = "" if "parallel" in options else ", parallel 2"
        return self.client.execute(
            f"COPY {target} FROM '{self.folder}/{name}.parquet' (format parquet{workers}{options}) {where}")

    def rows(self, table="t"):
        return self.sql(f"SELECT t::text FROM {table} t ORDER BY ctid").splitlines()

    def assert_fails(self, reply, sqlstate, text):
        self.assertEqual(reply.error.get("sqlstate"), sqlstate, reply)
        self.assertIn(text, "\n".join(reply.error.values()))

    def assert_like_csv(self, columns, names, expected):
        self.sql(f"CREATE TABLE t ({columns}); CREATE TABLE stock (LIKE t)")
        self.sql(f"COPY stock FROM '{self.folder}/{expected}.csv' (format csv)")
        numbered = "(SELECT row_number() OVER (ORDER BY {}) n, t::text r, pg_column_size(t) s FROM {} t)"
        differences = f"""SELECT * FROM {numbered.format('ctid', 't')} a FULL JOIN {numbered.format('id',
            'stock')} b
            USING (n) WHERE (a.r, a.s) IS DISTINCT FROM (b.r, b.s) LIMIT 1"""
        for name in names:
            for size, workers in (("256kB", 0), ("3kB", 3)):
                with self.subTest(name, size=size):
                    self.sql(f"TRUNCATE t; SET parallel_copy.chunk_size = '{size}'")
                    self.assertEqual(self.load(name, f", parallel {workers}").error, {})
                    self.assertEqual(self.sql(differences), "")
        self.sql("DROP TABLE t, stock")

    def values(self, name, column):
        """The values in order, with the SQLSTATE for each that is rejected."""
        self.sql(f"DROP TABLE IF EXISTS t, bad; CREATE TABLE t (v {column})")
        self.assertEqual(self.load(name, ", on_error reject, reject_table 'bad'").error, {})
        values = self.sql("SELECT coalesce(v::text, 'null') FROM t ORDER BY ctid").splitlines()
        for reject in self.sql("SELECT line, sqlstate FROM bad ORDER BY 1").splitlines():
            line, sqlstate = reject.split("|")
            values.insert(int(line) - 1, sqlstate)
        return values

    def test_encodings_and_codecs(self):
        self.assert_like_csv(FLAT, [f"flat-{number}" for number in range(7)], "flat")

    def test_duckdb(self):
        for name in ("duck-V1", "duck-V2"):
            self.assert_like_csv(FLAT, [name], name)

    def test_other_column_types(self):
        self.assert_like_csv(OTHER_TYPES, ["flat-0", "flat-2"], "flat")

    def test_rows_that_need_the_executor(self):
        self.assert_like_csv(FLAT + ", CHECK (id >= 0)", ["flat-2"], "flat")

    def test_rows_with_gaps(self):
        """Tuples that are formed before their defaults are known equal those of stock COPY."""
        given = FLAT.replace("day date", "gone text, tag text DEFAULT 'x', day date, absent int")
        names = ", ".join(column.split()[0] for column in re.sub(r"\(.*?\)", "", FLAT).split(","))
        for table in ("t", "stock"):
            self.sql(f"""CREATE TABLE {table} (flag bool DEFAULT true, n bigserial,
                    size int GENERATED ALWAYS AS (length(word)) STORED, {given},
                    tail text GENERATED ALWAYS AS (key::text || price || fine) STORED,
                    CHECK (tiny < 128 AND length(blob) <= 200)) PARTITION BY HASH (key);
                ALTER TABLE {table} DROP gone;
                CREATE TABLE {table}0 PARTITION OF {table} FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE {table}1 PARTITION OF {table} FOR VALUES WITH (MODULUS 2, REMAINDER 1)""")
        self.sql(f"COPY stock ({names}) FROM '{self.folder}/flat.csv' (format csv) WHERE id <> 7")
        self.assertEqual(self.load("flat-2", where="WHERE id <> 7").tag, "COPY 999")
        rows = "SELECT t::text, pg_column_size(t) FROM {} t ORDER BY id"
        self.assertEqual(self.sql(rows.format("t")), self.sql(rows.format("stock")))

    def test_assignments_over_flat_fields(self):
        self.sql(f"""CREATE TABLE t (tag text DEFAULT 'x', {FLAT}); CREATE TABLE stock ({FLAT});
            COPY stock FROM '{self.folder}/flat.csv' (format csv)""")
        for value in ("word || tiny", "big::text", "upper('y')"):
            with self.subTest(value):
                self.sql("TRUNCATE t")
                self.assertEqual(self.load("flat-2", f", set $$tag = {value}$$").error, {})
                rows = "SELECT r::text, pg_column_size(r) FROM {} r ORDER BY id"
                self.assertEqual(self.sql(rows.format("t")),
                                 self.sql(rows.format(f"(SELECT {value}, * FROM stock)")))

    def test_dialect_auto_asks_about_dates(self):
        for name, column, row in (
                ("dates", "date", 4), ("dates", "timestamptz", 4), ("short_years", "date", 2),
                ("date_lists", "date[]", 1), ("date_ranges", "daterange", 1)):
            self.sql(f"DROP TABLE IF EXISTS t; CREATE TABLE t (v {column})")
            for options in (", dialect auto", ", dialect auto, on_error reject"):
                with self.subTest(name, column=column, options=options):
                    reply = self.load(name, options)
                    self.assert_fails(reply, "22P04", "cannot tell the order of day and month")
                    self.assertIn(f"row {row}, column v", "\n".join(reply.error.values()))
        self.sql("CREATE VIEW viewed AS TABLE t; SET parallel_copy.on_fallback = silent")
        self.sql("""CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
                    CREATE TRIGGER pass INSTEAD OF INSERT ON viewed FOR EACH ROW EXECUTE FUNCTION pass()""")
        self.assert_fails(self.load("date_ranges", ", dialect auto, on_error reject", "viewed"), "22P04",
                          "cannot tell the order")
        self.sql("DROP VIEW viewed")
        self.assertEqual(self.values("dates", "date")[3], "2024-03-04")
        self.sql("DROP TABLE t; CREATE TABLE t (v date[]); SET DateStyle = DMY")
        self.assertEqual(self.load("date_lists", ", dialect auto").error, {})
        self.assertEqual(self.sql("TABLE t"), "{2024-03-04,2024-04-03}")

    def test_seconds_are_no_date(self):
        self.sql("CREATE TABLE t (v timestamp)")
        self.assert_fails(self.load("counts"), "22007", "the number 1700010101 is no value of type timestamp")
        self.assertEqual(self.load("counts", ", on_error reject").tag, "COPY 1")
        self.assertEqual(self.sql("TABLE t"), "2024-01-31 00:00:00")

    def test_nested(self):
        self.assert_like_csv("id int, ragged jsonb, points jsonb, point jsonb",
                             [f"nested-{number}" for number in range(3)], "nested")

    def test_conversions(self):
        self.sql("""CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0); CREATE TYPE mood AS
            ENUM ('abc');
                    CREATE DOMAIN short AS float8[] CHECK (cardinality(VALUE) < 2)""")
        for name, column, expected in (
                ("local", "timestamptz", ["2024-07-01 12:00:00-04"]), ("local", "date", ["2024-07-01"]),
                ("local", "jsonb", ['"2024-07-01T12:00:00"']),
                ("instant", "timestamp", ["2024-07-01 08:00:00"]),
                ("instant", "time", ["08:00:00"]), ("instant", "text", ["2024-07-01 12:00:00+00"]),
                ("int96", "timestamp", ["2024-07-01 12:00:00"]),
                ("int96", "timestamptz", ["2024-07-01 08:00:00-04"]),
                ("end_of_day", "date", ["1970-01-01", "1969-12-31"]),
                ("far_days", "date", ["0001-12-31 BC", "4714-11-24 BC", "22008", "22008"]),
                ("far_times", "timestamp", ["1970-01-01 00:00:00", "22008", "22008"]),
                ("infinite", "timestamptz", ["infinity", "-infinity"]),
                ("intervals", "interval", ["1 year 2 mons 3 days 00:00:04.005"]),
                ("floats", "int", ["1", "22P02", "22P02", "22P02", "22P02"]),
                ("floats", "numeric", ["1", "1.5", "0.30000000000000004", "1" + "0" * 300, "NaN"]),
                ("floats", "real", ["1", "1.5", "0.3", "22003", "NaN"]),
                ("halves", "real", ["1.5", "5.9604645e-08", "-Infinity"]),
                ("decimals", "int", ["100", "0", "22P02"]),
                ("decimals", "numeric(3, 1)", ["22003", "0.0", "-1.3"]),
                ("decimals", "numeric(4, 2)", ["22003", "0.00", "-1.25"]),
                ("integers", "smallint", ["1", "null", "22003", "-1"]),
                ("integers", "positive", ["1", "23502", "40000", "23514"]),
                ("integers", "bool", ["true", "null", "22P02", "22P02"]),
                ("integers", "money", ["$1.00", "null", "$40,000.00", "-$1.00"]),
                ("unsigned", "bigint", ["7", "22003"]),
                ("unsigned", "float8", ["7", "1.8446744073709552e+19"]),
                ("strings", "varchar(2)", ["12", "ab", "22001", "é", "€"]),
                ("strings", "mood", ["22P02", "22P02", "abc", "22P02", "22P02"]),
                ("strings", "bytea", ["\\x3132", "\\x616220", "\\x616263", "\\xc3a9", "\\xe282ac"]),
                ("bytes", "text", ["ok", "22021", "22021", "22021"]),
                ("documents", "jsonb", ['{"a": 1}', "22P02"]),
                ("in_structure", "jsonb", ['{"d": {"a": 1}}', "22P02"]),
                ("lists", "int[]", ["{1,NULL}", "{}", "null", "22P02"]),
                ("lists", "positive[]", ["23502", "{}", "null", "22P02"]),
                ("lists", "short", ["23514", "{}", "null", "{2.5}"]),
                ("matrices", "text[]", ["{{1,2},{3,4}}", "2202E", "2202E"]),
                ("matrices", "json[]", ['{"[1,2]","[3,4]"}', '{[1],"[2,3]"}', "{NULL,[1]}"]),
                ("maps", "json", ['{"1":"a","2":null}', "{}"]), ("nulls", "point", ["null", "null"]),
                ("durations", "interval", ["-00:00:01.5", "48:00:00"]),
                ("durations", "bigint", ["-1500000", "172800000000"]),
                ("seconds", "interval[]", ["{00:01:30}"]),
                ("variants", "jsonb", ['{"a": 1, "b": [true, null, "x"]}', '{"a": "y", "c": [{"d": 1}]}',
                                       "1.50", '"2024-01-31"', '{"a": 2}'])):
            with self.subTest(name, column=column):
                self.assertEqual(self.values(name, column), expected)

    def test_nanoseconds_round_as_their_text_does(self):
        texts = self.values("nanoseconds", "text")
        self.assertEqual(texts[-4], "1969-12-31 23:59:59.999999999")
        self.sql("ALTER TABLE t RENAME TO texts")
        for column in ("timestamp", "timestamp(5)"):
            self.assertEqual(self.values("nanoseconds", column),
                             self.sql(f"SELECT v::{column} FROM texts ORDER BY ctid").splitlines())

    def test_other_database_encoding(self):
        self.sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
        self.assertEqual(self.cluster.sql(f"""CREATE TABLE t (v text);
            COPY t FROM '{self.folder}/strings.parquet' (format parquet, on_error reject, reject_table 'bad');
            SELECT encode(v::bytea, 'hex') FROM t OFFSET 3; SELECT sqlstate, encode(raw, 'hex') FROM bad""",
                                          database="latin").split(),
                         ["e9", "22P05|" + '{"v":"€"}'.encode().hex()])

    def test_patterns_and_defaults(self):
        self.sql("""CREATE TABLE t (id int GENERATED BY DEFAULT AS IDENTITY (START 10), note text,
                                    more int DEFAULT 7)""")
        self.assertEqual(self.load("part-*").tag, "COPY 4")
        self.assertEqual(self.rows(), ["(1,a,7)", "(2,b,7)", "(3,3.5,7)", "(10,d,7)"])

    def test_folder_as_spark_leaves_it(self):
        folder = self.folder / "job"
        folder.mkdir()
        for name, content in {"part-0.snappy.parquet": (self.folder / "part-1.parquet").read_bytes(),
                              ".part-0.snappy.parquet.crc": b"crc\0", "_SUCCESS": b""}.items():
            self.cluster.write_file(f"job/{name}", content)
        folder.chmod(0o755)
        self.sql(f"CREATE TABLE t (id int, note text); COPY t FROM '{folder}/*' (format parquet, parallel 2)")
        self.assertEqual(self.rows(), ["(1,a)", "(2,b)"])

    def test_matching(self):
        self.sql("CREATE TABLE t (id int, b text)")
        self.assert_fails(self.load("part-1"), "42703", 'Parquet column "Note" is not a column')
        self.assert_fails(self.load("twice"), "42701", "more than once")
        self.assert_fails(self.load("unnamed"), "42703", "has no name")
        self.assert_fails(self.load("part-4", ", match_by position"), "22P04", "is 1, expected 2")
        self.load("part-1", ", extra_fields ignore")
        self.load("part-3", ", match_by position", "t (b, id)")
        self.assertEqual(self.rows(), ["(1,)", "(2,)", "(3,3.5)"])

    def test_kinds_of_tables(self):
        columns = "(n serial, id int, amount text, tags int[])"
        self.sql(f"""SET parallel_copy.chunk_size = '1kB'; SET parallel_copy.on_fallback = silent;
            CREATE TEMP TABLE temporary {columns}; CREATE TABLE parted {columns} PARTITION BY HASH (id);
            CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
            CREATE TABLE part1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
            CREATE TABLE base {columns}; CREATE VIEW viewed AS TABLE base;
            CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO base VALUES (NEW.id + 1, NEW.id, NEW.amount,
                NEW.tags); RETURN NEW; END';
            CREATE TRIGGER pass INSTEAD OF INSERT ON viewed FOR EACH ROW EXECUTE FUNCTION pass()""")
        for table in ("temporary", "parted", "viewed"):
            with self.subTest(table):
                self.assertEqual(self.load("rows", target=table, where="WHERE id > 7").tag, "COPY 2992")
                self.assertIn("worker 1", self.sql("SELECT * FROM parallel_copy.last_load()"))
                self.assertEqual(self.sql(f"SELECT count(*) FROM {table} WHERE n = id + 1 AND tags[1] = id"),
                                 "2992")

    def test_errors_and_rejects(self):
        self.sql("""SET parallel_copy.chunk_size = '1kB';
                    CREATE TABLE t (n serial, id int UNIQUE, amount int, tags int[])""")
        self.assert_fails(self.load("rows"), "22P02",
                          f'COPY t, row 501, column amount\nfile "{self.folder}/rows.')
        self.sql("TRUNCATE t RESTART IDENTITY")
        self.assertEqual(self.load("rows", ", on_error reject, reject_table 'bad'").tag, "COPY 2997")
        self.assertEqual(self.sql("SELECT n FROM t WHERE id = 2999"), "2997")
        rejects = self.sql("SELECT line, column_name, convert_from(raw, 'UTF8') FROM bad").splitlines()
        self.assertEqual([(line, name, json.loads(raw)) for line, name,
                          raw in (row.split("|") for row in rejects)],
                         [*((str(i + 1), "amount", {"id": i, "amount": "x", "tags": [i]}) for i in (500, 1500,
                                                                                                    2500)),
                          ("3001", "", {"id": 7, "amount": "3000", "tags": [3000]})])
        self.assertEqual(self.load("rows", ", on_error reject, on_conflict update, conflict_key (id)").tag,
                         "COPY 2998")
        self.assertEqual(self.sql("SELECT amount FROM t WHERE id = 7"), "3000")

    def test_parsing_workers_run_no_added_cast(self):
        self.sql("""SET parallel_copy.on_fallback = silent;
            CREATE TABLE t (v date); CREATE TABLE seen (v int);
            CREATE FUNCTION day(bigint) RETURNS date STRICT LANGUAGE plpgsql AS $$BEGIN
                INSERT INTO seen VALUES ($1); RETURN date '2024-01-01' + $1::int; END$$;
            CREATE CAST (bigint AS date) WITH FUNCTION day(bigint) AS ASSIGNMENT""")
        reply = self.load("integers")
        self.assertEqual((reply.tag, reply.notices), ("COPY 4", []))
        self.assertNotIn("worker 1", self.sql("SELECT * FROM parallel_copy.last_load()"))
        self.assertEqual(self.rows("seen"), ["(1)", "(40000)", "(-1)"])

    def test_history_and_share_of_rejects(self):
        self.sql("CREATE TABLE t (id int UNIQUE, amount int, tags int[])")
        options = ", on_error reject, load_history h, reject_limit"
        self.assert_fails(self.load("rows", f"{options} '0.13%'"), "22P02", "more than reject_limit")
        self.assertEqual([self.load("rows", f"{options} '0.14%'").tag for _ in range(2)],
                         ["COPY 2997", "COPY 0"])
        self.assertEqual(self.sql("SELECT rows_loaded, rows_rejected, rows_skipped FROM h"), "2997|4|0")

    def test_streams_are_spooled(self):
        self.sql("CREATE TABLE t (id int, note text)")
        path = self.folder / "part-1.parquet"
        self.cluster.write_file("packed-1.parquet", gzip.compress(path.read_bytes()))
        self.cluster.write_file("packed-2.parquet", path.read_bytes())
        self.cluster.write_file("packed-3.parquet",
                                gzip.compress((self.folder / "part-3.parquet").read_bytes()))
        replies = [self.client.copy("COPY t FROM STDIN (format parquet)", path.read_bytes()),
                   self.client.execute(f"COPY t FROM PROGRAM 'cat {path}' (format parquet)"),
                   self.load("packed-*")]
        self.assertEqual([(reply.error, reply.notices) for reply in replies], [({}, [])] * 3)
        self.assertEqual(self.rows(), ["(1,a)", "(2,b)"] * 4 + ["(3,3.5)"])
        self.assert_fails(self.client.execute("COPY t FROM PROGRAM 'false' (format parquet)"), "38000",
                          "failed")
        self.assert_fails(self.client.copy("COPY t FROM STDIN (format parquet)", b""), "22P04", "truncated")
        self.assertEqual(self.sql("SELECT count(*) FROM pg_ls_tmpdir()"), "0")

    def test_psql_sends_it_unharmed(self):
        self.sql(f"CREATE TABLE t ({FLAT})")
        self.cluster.psql(f"\\copy t FROM '{self.folder}/flat-0.parquet' (format parquet)\n")
        self.assertEqual(self.sql("SELECT count(DISTINCT id) FROM t"), "1000")

    def test_progress(self):
        self.sql("""SET parallel_copy.on_fallback = silent; SET parallel_copy.chunk_size = '1B';
            CREATE FUNCTION reached() RETURNS text LANGUAGE plpgsql AS $$ BEGIN
                PERFORM pg_stat_clear_snapshot();
                RETURN (SELECT file || '/' || files || ' ' || (bytes = bytes_total) FROM
                parallel_copy.progress);
            END $$; CREATE TABLE t (id int, note text, progress text DEFAULT reached())""")
        self.assertEqual(self.load("part-*").error, {})
        self.assertEqual(self.sql("SELECT progress FROM t").splitlines(),
                         ["1/4 false", "1/4 false", "3/4 false", "4/4 true"])

    def test_bad_files(self):
        # With a checked domain, pages are read where a row's error would be caught.
        self.sql("CREATE DOMAIN word AS text CHECK (VALUE <> ''); CREATE TABLE t (id int, note word)")
        good = (self.folder / "checked.parquet").read_bytes()
        for content, sqlstate, text in (
                (good[:-1], "22P04", "is truncated"), (b"1,a\n", "22P04", "not in the Parquet format"),
                (good[:-8] + b"\xff\xff\xff\x7fPAR1", "22P04", "larger than the file"),
                (b"PARE" + good[4:-4] + b"PARE", "0A000", "is encrypted"),
                (good.replace(b"marker", b"market"), "22P04", "checksum.\nCOPY t, row 1, column note")):
            self.cluster.write_file("bad.parquet", content)
            for options in ("", ", on_error reject"):
                self.assert_fails(self.load("bad", options), sqlstate, text)
        self.assertEqual(self.load("bad", ", extra_fields ignore", "t (id)").tag, "COPY 100")
        descriptors = f"/proc/{self.client.pid}/fd/"
        sizes = f"SELECT (pg_stat_file('{descriptors}' || f, true)).size FROM pg_ls_dir('{descriptors}') f"
        self.assertNotIn(str(len(good)), self.sql(sizes).split())

    def test_many_columns(self):
        self.sql(f"CREATE TABLE t ({', '.join(f'c{i} smallint' for i in reversed(range(1000)))})")
        self.assertEqual(self.load("wide").tag, "COPY 40")
        self.assertEqual(self.sql("SELECT sum(c1), sum(c999), count(c500) FROM t"), "20|19980|20")

    def test_unsafe_cast(self):
        self.sql("""CREATE TYPE grade AS ENUM ('low', 'high'); CREATE TABLE t (v grade); CREATE
            TABLE seen (v bigint);
            CREATE FUNCTION grade(bigint) RETURNS grade STRICT LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO seen VALUES ($1); RETURN CASE WHEN $1 > 1 THEN ''high'' ELSE
                ''low'' END; END';
            CREATE CAST (bigint AS grade) WITH FUNCTION grade(bigint) AS ASSIGNMENT""")
        self.assertIn("a cast",
                      self.sql("SELECT * FROM parallel_copy.explain('t', options => 'format parquet')"))
        self.sql("SET parallel_copy.on_fallback = silent")
        self.assertEqual(self.load("integers").error, {})
        self.assertEqual(self.rows(), ["(low)", "()", "(high)", "(low)"])

    def test_statements_of_pg_parquet(self):
        self.sql("CREATE TABLE t (id int, note text); SET pg_parquet.enable_copy_hooks = on")
        statement = f"COPY t FROM '{self.folder}/part-1.parquet' (format parquet, match_by position"
        self.assert_fails(self.client.execute(statement + ")"), "22023",
                          'COPY format "parquet" not recognized')
        self.assertEqual(self.client.execute(statement + ", parallel 1)").tag, "COPY 2")

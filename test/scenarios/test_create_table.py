"""create_table and dialect auto with Parquet, archives, patterns, other sessions and other libraries."""

import bz2
import gzip
import json
import lzma
import os
import subprocess

from faults import IN_WORKERS
from harness import Scenario
from test_archives import tarred, zipped
from wire import Client

WRITE_PARQUET = """
import duckdb, pyarrow, pyarrow.parquet
for name, columns in {
        "first": {"id": [1, 2], "name": ["é", "007"], "size": [1, None], "marks": [[1], []]},
        "second": {"Name": ["c"], "id": [3], "size": [2.5], "marks": [[0.5]], "point": [{"x": 1}]},
        "clash": {"id": ["4"]}}.items():
    pyarrow.parquet.write_table(pyarrow.table(columns), f"{name}.parquet")
duckdb.sql('''COPY (SELECT true a, 255::utinyint b, 18446744073709551615::ubigint c, 1.5::decimal(9, 2) d,
    1.1::float e, date '2024-01-31' f, timestamp '2024-01-31 10:00:00' g, interval 3 day h, 'x'::blob i,
    ['a'] j, [[1], [2, 3]] k, map {'a': 1} l) TO 'types.parquet' ''')
"""
COLUMNS = """SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = 'fresh'::regclass AND attnum > 0"""
ROWS = "SELECT string_agg(fresh::text, ' ' ORDER BY ctid) FROM fresh"
JSON = "format 'json'"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


class Creating(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({"shared_preload_libraries": "parallel_copy", **IN_WORKERS})
        subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-B", "-c", WRITE_PARQUET],
                       cwd=cls.cluster.directory, check=True, umask=0o022)
        cls.first, cls.second, cls.clash, cls.types = (
            (cls.cluster.directory / f"{name}.parquet").read_bytes()
            for name in ("first", "second", "clash", "types"))

    def setUp(self):
        self.client = self.connect()
        self.client.sql("DROP TABLE IF EXISTS fresh")

    def connect(self, parameter=""):
        client = Client(self.cluster, parameter)
        self.addCleanup(client.close)
        return client

    @staticmethod
    def statement(source, options):
        return f"COPY fresh FROM {source} ({options}, create_table true, parallel 2)"

    def outcome(self, reply):
        """The table's columns and rows, or all of the error. It drops the table."""
        if reply.error:
            self.assertEqual(self.client.sql("SELECT to_regclass('fresh')"), "")
            return "\n".join(reply.error.values())
        table = self.client.sql(COLUMNS), self.client.sql(ROWS)
        self.client.sql("DROP TABLE fresh")
        return table

    def create(self, options, *contents):
        """From one file, or from a pattern of several."""
        for path in self.cluster.directory.glob("part-*"):
            path.unlink()
        for number, content in enumerate(contents):
            self.cluster.write_file(f"part-{number}", content)
        source = f"'{self.cluster.directory}/part-{'*' if len(contents) > 1 else 0}'"
        return self.outcome(self.client.execute(self.statement(source, options)))

    def create_each_way(self, options, content):
        path = self.cluster.write_file("whole", content)
        return {self.create(options, content),
                self.outcome(self.client.execute(self.statement(f"PROGRAM 'cat {path}'", options))),
                self.outcome(self.client.copy(self.statement("STDIN", options), content))}

    def assert_any_packing(self, named, first, second, of_first, of_both):
        members = {"1": first, "in/2": second}
        for options in (named, "dialect auto"):
            for number, (content, expected) in enumerate((
                    (first, of_first), (gzip.compress(first), of_first), (zipped(members), of_both),
                    (lzma.compress(tarred(members), preset=0), of_both))):
                with self.subTest(options, packing=number):
                    self.assertEqual(self.create_each_way(options, content), {expected})
            with self.subTest(options, packing="pattern"):
                self.assertEqual(self.create(options, bz2.compress(first), gzip.compress(second)), of_both)
        self.assertEqual(self.client.sql("SELECT pg_ls_tmpdir()"), "")

    def test_parquet(self):
        self.assert_any_packing(
            "format parquet", self.first, self.second,
            ("id bigint, name text, size bigint, marks bigint[]", "(1,é,1,{1}) (2,007,,{})"),
            ("id bigint, name text, size numeric, marks numeric[], point jsonb",
             '(1,é,1,{1},) (2,007,,{},) (3,c,2.5,{0.5},"{""x"": 1}")'))

    def test_json(self):
        self.assert_any_packing(
            JSON, lines({"id": 1, "é": "007"}), b'[{"at": "2024-01-31", "id": 2.5}]',
            ("id bigint, é text", "(1,007)"), ("id numeric, é text, at date", "(1,007,) (2.5,,2024-01-31)"))

    def test_csv(self):
        self.assert_any_packing(
            "format csv, header by_name", b"id,zip\n1,10115\n", b"ZIP,id\r\n01067,2\r\n",
            ("id bigint, zip bigint", "(1,10115)"), ("id bigint, zip text", "(1,10115) (2,01067)"))

    def test_types_of_parquet(self):
        self.assertEqual(self.create("format parquet", self.types), (
            "a boolean, b smallint, c numeric(20,0), d numeric(9,2), e real, f date, "
            "g timestamp without time zone, h interval, i bytea, j text[], k jsonb, l jsonb",
            '(t,255,18446744073709551615,1.50,1.1,2024-01-31,"2024-01-31 10:00:00","3 days","\\\\x78",{a},'
            '"[[1], [2, 3]]","{""a"": 1}")'))
        self.assertIn('column "id" has type text here, and bigint in an earlier file',
                      self.create("format parquet", self.first, self.clash))

    def test_similar_names_keep_their_own_columns(self):
        self.assertEqual(
            self.create("dialect auto", b"id,n\n1,1\n", b"id,n (%)\n2,007\n", b"id,n,n (%)\n3,3,3\n"),
            ("id bigint, n bigint, n (%) text", "(1,1,) (2,,007) (3,3,3)"))
        for size in (70, 300):
            long = f"n [{'x' * size}]"
            expected = (f"id bigint, n bigint, {long[:63]} text", "(1,1,) (2,,007) (2,,007)")
            record, table = {"id": 2, long: "007"}, f"id,{long}\n2,007\n"
            self.assertEqual(self.create(JSON, lines({"id": 1, "n": 1}, record, record)), expected)
            self.assertEqual(self.create("format csv, header by_name", "id,n\n1,1\n", table, table), expected)

    def test_one_named_field_among_others(self):
        for delimiter in ",;\t":
            with self.subTest(delimiter):
                for content, expected in ((",name\n0,x\n1,y\n", ("name text", "(x) (y)")),
                                          (",name\n0,5\n1,6\n", ("name bigint", "(5) (6)")),
                                          ("name,\nx,\ny,\n", ("name text", "(x) (y)"))):
                    self.assertEqual(self.create("dialect auto", content.replace(",", delimiter)), expected)
        self.client.sql("CREATE TABLE fresh (price numeric)")
        self.assertEqual(self.create("dialect auto", ",price\n0,5\n1,6\n"), ("price numeric", "(5) (6)"))

    def test_row_of_data_is_not_taken_for_the_header(self):
        for content in ("# x,y\n1,2\n3,4\n", "id,,,,\n1,a,b,c,d\n2,e,f,g,h\n",
                        "name\nSmith, John\nDoe, Jane\n"):
            for options in ("", ", HEADER true", ", header by_name"):
                with self.subTest(content, options=options):
                    self.assertIn("If line 1 is, give skip_lines 0",
                                  self.create("dialect auto" + options, content))
        self.assertEqual(self.create("dialect auto, HEADER true, skip_lines 0", "# x,y\n1,2\n3,4\n"),
                         ("# x bigint, y bigint", "(1,2) (3,4)"))

    def test_first_files_without_rows_do_not_choose_the_format(self):
        self.assertEqual(self.create("dialect auto", b"", b"[]\n", lines({"a": 1})), ("a bigint", "(1)"))
        self.assertEqual(self.create("dialect auto", b"", b"a,b\n1,2\n"), ("a bigint, b bigint", "(1,2)"))

    def test_other_format_is_no_bad_row(self):
        for first in (lines({"id": 1}), b"id,n\n1,2\n"):
            self.assertRegex(self.create("dialect auto, on_error reject", first, self.first),
                             "Parquet file among JSON files|differ in their format")
        self.assertIn("not in the Parquet format",
                      self.create("dialect auto, on_error reject", self.first, b"{}\n"))

    def test_input_without_a_good_record_says_why(self):
        for options in (JSON, "dialect auto"):
            self.assertIn("JSON has no such number", self.create(options, 2 * lines({"a": float("nan")})))
        self.assertIn("has no element beside it", self.create(JSON, b"[,]"))
        self.assertIn("give records false", self.create(JSON, b"[[1, 2]]"))
        self.assertEqual(self.create(JSON + ", on_error reject", b'{"a": NaN}\n{"a": 1}\n'),
                         ("a bigint", "(1)"))

    def test_errors_do_not_name_the_temporary_file(self):
        reply = self.client.copy(self.statement("STDIN", "format parquet"), self.first[:-1])
        self.assertEqual(reply.error["message"], "Parquet data in the input is truncated")

    def test_psql_is_told_what_works(self):
        script = f"\\copy fresh FROM '{self.cluster.directory}/first.parquet' (%s, create_table true)"
        with self.assertRaisesRegex(RuntimeError, "HINT: .* give format parquet"):
            self.cluster.psql(script % "dialect auto")
        self.cluster.psql(script % "format parquet")
        self.assertEqual(self.client.sql(ROWS), "(1,é,1,{1}) (2,007,,{})")

    def test_other_database_encoding(self):
        self.client.sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
        self.client = self.connect("database\0latin")
        self.client.sql("SET client_encoding = 'UTF8'")
        self.assertEqual(self.create("dialect auto", '{"\\u00e9": 1}\n{"é": 2}\n'), ("é bigint", "(1) (2)"))
        self.assertEqual(self.create("dialect auto", self.first)[1], "(1,é,1,{1}) (2,007,,{})")
        self.assertIn("no equivalent", self.create("dialect auto", '{"€": 1}'))

    def test_second_session_waits_for_the_first(self):
        other = self.connect()
        path = self.cluster.write_file("other", lines({"n": 2}))
        for ending, expected in (("COMMIT", ("n text", "(x) (2)")), ("ROLLBACK", ("n bigint", "(2)"))):
            with self.subTest(ending):
                self.client.sql("BEGIN")
                self.client.start_copy(self.statement("STDIN", JSON))
                other.sql("BEGIN ISOLATION LEVEL REPEATABLE READ")
                other.start(self.statement(f"'{path}'", "dialect auto"))
                self.cluster.wait_until(f"SELECT pg_blocking_pids({other.pid}) = '{{{self.client.pid}}}'")
                self.client.send_data(lines({"n": "x"}))
                self.assertEqual(self.client.end_copy().tag, "COPY 1")
                self.client.sql(ending)
                reply = other.reply()
                other.sql("COMMIT")
                self.assertEqual(self.outcome(reply), expected)


class EarlierHook(Scenario):
    def test_hook_refuses_before_the_input_is_read(self):
        libraries = "refusing_hook, parallel_copy"
        cluster = self.start_cluster({"shared_preload_libraries": libraries, **IN_WORKERS})
        trace = cluster.directory / "trace"
        path = cluster.write_file("input", lines({"n": 1}))
        options = "(dialect auto, create_table true, parallel 2)"
        result = cluster.execute(f"COPY fresh FROM PROGRAM 'touch {trace}' {options}", check=False)
        self.assertIn("the hook refuses programs", result.messages)
        self.assertFalse(trace.exists())
        result = cluster.execute(f"COPY taken FROM '{path}' {options}", check=False)
        self.assertIn("another extension runs this statement", result.messages)
        self.assertEqual(cluster.sql(f"COPY fresh FROM '{path}' {options}; TABLE fresh"), "1")

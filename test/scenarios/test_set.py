"""The options set and fields store what INSERT ... SELECT from a staging table would, on every route."""

import gzip
import io
import json
import os
import subprocess
import tarfile

from harness import Scenario
from wire import Client

ROWS = 400
COLUMNS = """id int, name text, customer int, amount numeric(9, 2), shout varchar(300), day date, line bigint,
    twice int GENERATED ALWAYS AS (customer * 2) STORED, fixed text DEFAULT 'x'"""
SET = """set $$ customer = "Cust No"::int, amount = amount::numeric / 100, shout = upper(name) || id,
    day = "Order Date", line = _line $$"""
NAMES = 'id, name, "Cust No", amount, "Order Date"'
SOURCE = rf"""SELECT i AS id, (ARRAY['plain', 'a "b", c', NULL, E'tab\there\\', repeat('é',
    100)])[i % 5 + 1] AS name,
    CASE i % 7 WHEN 0 THEN NULL WHEN 1 THEN ' +' || i ELSE i::text END AS "Cust No", (i * 1234.5)::text
    AS amount,
    nullif(date '2024-01-01' + i % 50, '2024-01-09') AS "Order Date" FROM generate_series(1, {ROWS}) i"""
UNSAFE_TRIGGER = """CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN PERFORM FROM t LIMIT 1; RETURN NEW; END';
    CREATE TRIGGER look BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION look()"""
TABLES = {
    "plain": "CREATE TABLE t ({})",
    "temporary": "CREATE TEMP TABLE t ({})",
    "partitioned": """CREATE TABLE t ({}) PARTITION BY RANGE (customer);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (99); CREATE TABLE high
        PARTITION OF t DEFAULT""",
    "parsing workers": "CREATE TABLE t ({}); " + UNSAFE_TRIGGER,
}


class Assignments(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({
            "shared_preload_libraries": "parallel_copy", "parallel_copy.min_input_size": 0,
            "parallel_copy.chunk_size": "2kB", "parallel_copy.on_fallback": "error",
            "statement_timeout": "60s"})
        cls.folder = folder = cls.cluster.directory
        cls.cluster.sql(f"""CREATE EXTENSION parallel_copy; CREATE SCHEMA kept; CREATE TABLE kept.source
            AS {SOURCE};
            COPY kept.source TO '{folder}/source.csv' (format csv, header);
            COPY kept.source TO '{folder}/source.txt'""")
        records = json.loads(cls.cluster.sql("SELECT json_strip_nulls(json_agg(s)) FROM kept.source s"))
        cls.cluster.write_file("source.json", "\n".join(map(json.dumps, records)))
        script = """if True:
            import json, pyarrow as pa, pyarrow.parquet as pq
            pq.write_table(pa.Table.from_pylist(list(map(json.loads, open('source.json')))), 'source.parquet')
            pq.write_table(pa.table({'id': [1], 'n': [7], 'tags': [['a', 'b']]}), 'mixed-1.parquet')
            pq.write_table(pa.table({'n': [2.5], 'id': [2]}), 'mixed-2.parquet')
            pq.write_table(pa.table({'n': ['3'], 'id': [3]}), 'mixed-3.parquet')"""
        subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-c", script], check=True, cwd=folder,
                       umask=0o022)

    def setUp(self):
        self.client = Client(self.cluster)
        self.addCleanup(self.client.close)
        self.sql = self.client.sql
        self.reset()

    def reset(self):
        self.sql("""DISCARD TEMP; DROP SCHEMA public CASCADE; CREATE SCHEMA public;
            GRANT USAGE ON SCHEMA public TO PUBLIC""")

    def load(self, name, options, target="t", where=""):
        workers = "" if "parallel" in options else ", parallel 2"
        return self.client.execute(f"COPY {target} FROM '{self.folder}/{name}' ({options}{workers}) {where}")

    def send(self, data, options, target="t", where=""):
        return self.client.copy(f"COPY {target} FROM STDIN ({options}, parallel 2) {where}", data.encode())

    def load_text(self, data, options, target="t"):
        self.cluster.write_file("input", data)
        return self.load("input", options, target)

    def assert_rows(self, reply, *rows, query="SELECT * FROM t ORDER BY 1"):
        self.assertEqual(reply.error, {})
        self.assertEqual(self.sql(query).replace(f"{self.folder}/", "").splitlines(), list(rows))

    def assert_fails(self, reply, sqlstate, text):
        self.assertEqual(reply.error.get("sqlstate"), sqlstate, reply)
        self.assertIn(text, "\n".join(reply.error.values()))

    def test_formats_and_routes(self):
        inputs = [("csv", "format csv, header true", 1), ("csv", "dialect auto", 1),
                  ("txt", f"fields ({NAMES})", 0),
                  ("txt", f"fields ({NAMES}), parallel 0", 0), ("json", "dialect auto", 0),
                  ("parquet", "format parquet", 0)]
        rows = "SELECT t::text, pg_column_size(t) FROM {} t ORDER BY id"
        for kind, definition in TABLES.items():
            self.reset()
            self.sql(f"{definition.format(COLUMNS)}; CREATE TABLE wanted ({COLUMNS})")
            for suffix, options, header in inputs:
                with self.subTest(kind, suffix=suffix, options=options):
                    self.sql(f"""TRUNCATE t, wanted; INSERT INTO wanted SELECT id, name, "Cust No"::int,
                        amount::numeric / 100, upper(name) || id, "Order Date", id + {header}
                        FROM kept.source""")
                    self.assertEqual(self.load(f"source.{suffix}", f"{options}, {SET}").error, {})
                    workers = self.sql("SELECT bool_or(process ~ 'worker') FROM parallel_copy.last_load()")
                    self.assertEqual(workers, "f" if "parallel 0" in options else "t")
                    self.assertEqual(self.sql(rows.format("t")), self.sql(rows.format("wanted")))

    def test_files_of_a_pattern_differ(self):
        self.sql("CREATE TABLE t (id int UNIQUE, cust_no int, amount numeric(9, 2), day date, source text)")
        self.cluster.write_file("feed-1.csv.gz",
                                gzip.compress(b"id;Cust No;cents;Ordered\n1;7;150;01/02/2024\n"))
        self.cluster.write_file("feed-2.csv.gz", gzip.compress(
            b"source;Ordered;CENTS;id\nshop;31/01/2024;5;2\nshop;;x;3\n"))
        options = """dialect auto, on_error reject, reject_table 'bad',
            set $$ amount = cents::numeric / 100 + coalesce("Cust No"::int, 0), day = ordered,
            source = _file $$"""
        reply = self.load("feed-*.csv.gz", options)
        self.assert_rows(reply, "1|7|8.50|2024-02-01|feed-1.csv.gz", "2||0.05|2024-01-31|feed-2.csv.gz")
        self.assertIn('fields that are not loaded: "source"', reply.notices)
        self.assertIn('fields that are null where a file does not have them: "Cust No"', reply.notices)
        self.assert_rows(reply, "feed-2.csv.gz|3|amount|22P02|shop;;x;3",
                         query="SELECT file, line, column_name, sqlstate, convert_from(raw, 'UTF8') FROM bad")
        for misspelt in (options.replace("cents", "pence"), options.replace("_file", "origin")):
            self.assert_fails(self.load("feed-*.csv.gz", misspelt), "42703", "which the input does not have")

    def test_names_by_position(self):
        self.sql("CREATE TABLE t (a int, b numeric, c text)")
        for data, target, options, row in (
                ("1\t250\n", "t", "set $$ b = b::int / 100.0, c = _file $$", "1|2.5000000000000000|"),
                ("x,y\n5,6\n", "t (b, a)", "format csv, header true, set $$ c = a || b $$", "6|5|65"),
                ("a,b\n5,6\n", "t", "format csv, header match, set $$ c = a || b $$", "5|6|56"),
                ("x\t1\ty\tz\n", "t", "fields (_, a, _, c)", "1||z"),
                ("1\tx\n", "t", "fields (a, c), set $$ c = 'y', b = DEFAULT $$", "1||y"),
                ("1\n", "t", "fields (a, b, f), missing_fields pad, set $$ c = concat(b, f, '.') $$", "1||."),
                ('1,,""\n', "t", "format csv, fields (a, f, g), force_not_null (f), force_null (g), "
                 "set $$ c = f || coalesce(g, 'null') $$", "1||null"),
                ('a,c\n1,"x\ny"\n', "t", "format csv, header true, set $$ b = _line + length(c) $$",
                 "1|6|x\ny"),
                ("a\t_line\n1\t9\n", "t", """header true, set $$ b = "_LINE", c = _line $$""", "1|9|2")):
            with self.subTest(options):
                self.sql("TRUNCATE t")
                self.assert_rows(self.send(data, options, target), *row.splitlines())

        for target, options, sqlstate, text in (
                ("t", "set $$ c = d $$", "42703", 'reads field "d"'),
                ("t", "fields (a, d)", "42703", "no expression reads it"),
                ("t", "fields (a, a)", "42701", "more than once"),
                ("t (a, c)", "set $$ c = 'x' $$", "42701", "both listed and assigned"),
                ("t", "fields (a, b, d), set $$ c = d $$", "22P04", 'missing data for column "d"'),
                ("t", "fields (a), header by_name", "22023", "no header by_name"),
                ("t", "set $$ c = 'x' $$, create_table true", "22023", "no create_table"),
                ("t", "format binary, set $$ c = a $$", "0A000", "BINARY")):
            self.assert_fails(self.load_text("1\t2\n", options, target), sqlstate, text)

    def test_only_assignments_are_accepted(self):
        self.sql("CREATE TABLE t (a int, b int, c char, d int[], g int GENERATED ALWAYS AS (a) STORED)")
        for text, sqlstate in (
                ("b = 1; DROP TABLE t", "42601"), ("b = 1 WHERE true", "42601"), ("b = 1 FROM t", "42601"),
                ("b = 1 RETURNING a", "42601"), ("b = 1 WHERE CURRENT OF c", "42601"), ("b = t.a", "42601"),
                ("b = (SELECT 1)", "0A000"), ("d = ARRAY(SELECT 1)", "0A000"), ("b = count(*)", "0A000"),
                ("b = rank() OVER ()", "0A000"), ("b = generate_series(1, 2)", "0A000"),
                ("d[1] = 1", "0A000"),
                ("(b, c) = (1, 2)", "0A000"), ("b = 1, b = 2", "42701"), ("g = 1", "42P10"),
                ("ctid = 1", "42703"),
                ("b = a || 'x'", "42804"), ("b = $1", "42P02"), ("c = a || 'xx'", "22001"),
                ("b = 1 /", "42601")):
            with self.subTest(text):
                self.assert_fails(self.load_text("1\n", f"fields (a), set $set${text}$set$"), sqlstate, "")
        with self.assertRaisesRegex(RuntimeError, r"LINE 1: b = 1 \+ no\(\)\n {16}\^"):
            self.cluster.run("psql", "-Xc", "COPY t FROM STDIN (set 'b = 1 + no()')")

    def test_error_names_the_earliest_row(self):
        self.sql("CREATE TABLE t (id int, n int)")
        data = "".join(f"{i}\t{'x' if i in (700, 900) else i}\n" for i in range(1, 1000))
        self.assert_fails(self.send(data, "set $$ n = n::int $$", where="WHERE id < 5"), "22P02",
                          'expression for column n\nCOPY t, line 700: "700\tx"')
        reply = self.send(data, "set $$ n = CASE WHEN n <> 'x' THEN -n::int END $$", where="WHERE n > -3")
        self.assert_rows(reply, "1|-1", "2|-2")

    def test_drawn_values_follow_the_rows(self):
        data = "".join(f"{'x' if i % 97 == 0 else i}\t{'y' if i % 89 == 0 else i}\n" for i in range(1, 1000))
        options = """on_error reject, fields (n, f), set $$ k = nextval('s'), r = random(),
            at = clock_timestamp(),
            m = f::int $$"""
        outcomes = set()
        for kind in ("plain", "temporary", "parsing workers"):
            self.reset()
            self.sql(TABLES[kind].format("n numeric, id serial, k int, r float8, at timestamptz, m int") +
                     "; CREATE SEQUENCE s; SELECT setseed(0.5)")
            self.assertEqual(self.send(data, options).error, {})
            outcomes.add(self.sql("""SELECT count(*), max(id), max(k), bool_and(at >= before),
                sum(r::numeric * n)
                FROM (SELECT *, lag(at) OVER (ORDER BY n) AS before FROM t) t WHERE m = n AND id = k"""))
        self.assertEqual(len(outcomes), 1, outcomes)
        self.assertRegex(outcomes.pop(), r"^978\|989\|989\|t\|")

    def test_unsafe_expressions_move_to_the_leader(self):
        self.sql("""CREATE TABLE t (id int, day date, earlier bigint, k bigint); CREATE SEQUENCE s;
            CREATE FUNCTION earlier() RETURNS bigint LANGUAGE plpgsql
            AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
            CREATE FUNCTION checked(text) RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS
                $$BEGIN IF $1 = '2' THEN RAISE 'no'; END IF; RETURN $1; END$$""")
        data = "".join(f"{i}\t2024-01-01\n" for i in range(300))
        self.assert_rows(self.send(data, "set 'earlier = earlier(), k = 1'"), "300",
                         query="SELECT count(*) FROM t WHERE earlier = id")
        self.sql("TRUNCATE t")
        reply = self.send(data, "set 'earlier = checked(id), k = 1', on_error reject, reject_table 'bad'")
        self.assert_rows(reply, "3|earlier|no|299",
                         query="SELECT line, column_name, message, (SELECT count(*) FROM t) FROM bad")

        def places(options):
            return self.sql(f"""SELECT string_agg(name || ' ' || runs_in, ', ')
                FROM parallel_copy.explain('t',
                options => $o${options}$o$) WHERE kind = 'expression'""")
        self.assertEqual(places("dialect auto, set $$ earlier = checked(f), k = nextval('s') $$"),
                         "earlier workers, k leader")
        self.assertEqual(places("dialect auto, set 'earlier = checked(f)', on_error reject"),
                         "earlier leader")
        self.assertEqual(places("format parquet, set 'k = f + 1, earlier = g::int'"),
                         "k workers, earlier workers")

    def test_updates_set_assigned_columns(self):
        for data, options in (("id,f\n1,5\n2,6\n", "format csv, header true"),
                              ('{"id": 1, "f": 5}\n{"f": "6", "id": 2}', "format 'json'")):
            self.reset()
            self.sql("CREATE TABLE t (k int PRIMARY KEY, n int, kept text); INSERT INTO t VALUES (1, 0, 'x')")
            reply = self.send(data, f"{options}, on_conflict update, set 'k = id, n = f::int + 1'")
            self.assert_rows(reply, "1|6|x", "2|7|")

    def test_field_by_itself_is_read_as_its_column(self):
        options = """fields (day, f, m), date_format 'DD.MM.YYYY', on_error reject, reject_table 'bad',
            set 'other = day, written = day || length(f), long = f, short = m, mood = m'"""
        data = f"01.02.2024\t{'z' * 99999}\tlow\n01.02.2024\t\tnone\n01.02.2024\t\thigh\n"
        for kind in ("plain", "parsing workers"):
            self.reset()
            self.sql("CREATE TYPE mood AS ENUM ('low', 'high')")
            self.sql(TABLES[kind].format("day date, other date, written text, long text, short varchar(3), "
                                         "mood mood"))
            self.assert_rows(self.send(data, options), "2024-02-01|2024-02-01|01.02.202499999|99999|low|low",
                             query="SELECT day, other, written, length(long), short, mood FROM t")
            self.assertEqual(self.sql("SELECT line, sqlstate FROM bad ORDER BY 1"), "2|22001\n3|22001")

    def test_view(self):
        self.sql("""CREATE TABLE t (a int, day date); CREATE VIEW v AS TABLE t;
            CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN INSERT INTO t SELECT NEW.*; RETURN NEW; END';
            CREATE TRIGGER pass INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION pass()""")
        reply = self.send("2024-01-31\n", "set 'a = length(day)', fields (day)", "v")
        self.assert_rows(reply, "10|2024-01-31")

    def test_rows_that_the_server_skips(self):
        if self.cluster.version < 17:
            self.skipTest("ON_ERROR ignore is new in PostgreSQL 17")
        self.sql("CREATE TABLE t (a int DEFAULT 9, b int, c text)")
        options = """fields (a, f), default 'D', on_error ignore, log_verbosity verbose,
            set 'b = f, c = a'"""
        reply = self.send("1\t2\n3\tx\nD\t4\n", options)
        self.assert_rows(reply, "1|2|1", "9|4|")
        self.assertIn('line 2 for column "f"', reply.notices[0])

    def test_rights(self):
        self.sql("""CREATE TABLE t (a int, b int, c int); CREATE ROLE loader; GRANT INSERT (a,
            b) ON t TO loader;
            CREATE FUNCTION secret(text) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT 1';
            REVOKE EXECUTE ON FUNCTION secret FROM PUBLIC; GRANT pg_read_server_files TO loader;
            SET ROLE loader""")
        self.assert_fails(self.load_text("1\n", "set 'c = 1'", "t (a)"), "42501", "table t")
        self.assert_fails(self.load_text("1\n", "set 'b = secret(a)'", "t (a)"), "42501", "function secret")
        reply = self.load_text("1\t2\n", "fields (a, c), set 'b = c'", "t (a)")
        self.sql("RESET ROLE")
        self.assert_rows(reply, "1|2|")

    def test_json(self):
        self.sql("""CREATE DOMAIN required AS int NOT NULL;
            CREATE TABLE t (id int, tags text[], city text, address jsonb, n required DEFAULT 0)""")
        data = '{"id": 1, "Labels": ["a"], "address": {"city": "Oslo"}, "city": "x"}\n{"id": 2}\n'
        options = "format 'json', set $$ tags = labels, city = address::jsonb ->> 'city' {} $$"
        self.assert_rows(self.send(data, options.format("")), '1|{a}|Oslo|{"city": "Oslo"}|0', "2||||0")
        self.assert_fails(self.send(data, options.format("|| zip")), "42703", 'reads field "zip"')
        self.assert_fails(self.send(data, options.format(", n = zip") + ", fields (zip)"), "23502",
                          "required")
        self.assert_fails(self.send('{"labels": [], "labels": []}', options.format("")), "22P04",
                          "more than once")
        self.sql("TRUNCATE t")
        options = "format 'json', records false, set $$ id = (document::jsonb ->> 'id')::int $$"
        self.assert_rows(self.send('{"id": 2}', options), '2|||{"id": 2}|0')
        self.assert_fails(self.send('{"id": 2,}', options, "t (id)"), "22P04", "JSON")

    def test_parquet_fields_have_types(self):
        self.sql("CREATE TABLE t (id int, half numeric(5, 2), tag text, file text)")
        options = "format parquet, set 'half = n / 2, tag = tags[2], file = _file'"
        self.assert_rows(self.load("mixed-[12].parquet", options), "1|3.50|b|mixed-1.parquet",
                         "2|1.25||mixed-2.parquet")
        self.assert_fails(self.load("mixed-*.parquet", options), "42804", "in an earlier file")
        self.sql("TRUNCATE t")
        self.assert_rows(self.load("mixed-*.parquet",
                                   "format parquet, set 'half = n, tag = cardinality(tags)'"),
                         "1|7.00|2|", "2|2.50||", "3|3.00||")
        self.sql("TRUNCATE t")
        self.assert_rows(self.load("mixed-2.parquet", "format parquet, fields (x, _), set 'id = x * 2'"),
                         "5|||")

    def test_origins(self):
        self.sql(f"""CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, _file text, n int);
            COPY (VALUES (7), (8)) TO '{self.folder}/rows.bin' (format binary)""")
        options = "set '_file = _file, id = _line'"
        self.assert_rows(self.load("rows.bin", f"format binary, {options}"), "1|rows.bin|7", "2|rows.bin|8")
        self.sql("TRUNCATE t")
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as members:
            for name, content in (("a.txt", b"1\n"), ("b.txt", b"2\n")):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                members.addfile(member, io.BytesIO(content))
        reply = self.client.copy(f"COPY t FROM STDIN ({options}, parallel 2)", archive.getvalue())
        self.assert_rows(reply, "1|a.txt|1", "1|b.txt|2",
                         query="SELECT id, right(_file, 5), n FROM t ORDER BY n")

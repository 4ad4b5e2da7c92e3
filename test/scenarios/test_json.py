"""Format json. The oracles are the server's own JSON functions, and what Python and DuckDB write."""

import gzip
import json
import os
import random
import subprocess

from faults import FaultScenario

CHUNK_SIZES = ("1B", "100B", "256kB")
MIXED = """(id int, big bigint, amount numeric, ratio float8, ok bool, day date, at timestamptz, name text,
            code char(3), key uuid, tags text[], grid int[], doc jsonb, raw json)"""
WRITE_WITH_DUCKDB = """
import duckdb, sys, tempfile
with tempfile.TemporaryDirectory() as folder:
    duckdb.sql(f"COPY ({sys.argv[1]}) TO '{folder}/f' (FORMAT json, ARRAY {sys.argv[2]})")
    sys.stdout.buffer.write(open(f"{folder}/f", "rb").read())"""


def records(count):
    pick = random.Random(1)
    texts = ["", "plain", 'q"uo\\te', "tab\tline\n", "é€😀", "NULL", "{a,b}", "x" * 300, "]},\n{"]
    for n in range(count):
        record = {"id": n, "big": pick.randrange(-2**63, 2**63), "amount": pick.randrange(10**30),
                  "ratio": pick.random() * 10**pick.randrange(-30, 30), "ok": n % 3 == 0, "day": "2024-02-29",
                  "at": "2024-01-31T10:00:00.5Z", "name": pick.choice(texts), "code": "é",
                  "key": "%032x" % pick.getrandbits(128), "tags": pick.sample(texts + [None], n % 4),
                  "grid": [[n, None], [3, 4]],
                  "doc": pick.choice([{"k": [n, {"s": texts}]}, [], "s", 1.5, True]),
                  "raw": [n]}
        items = [(key, None if pick.random() < 0.1 else value) for key, value in record.items()
                 if pick.random() < 0.95]
        if n % 7 == 0:
            pick.shuffle(items)
        yield dict(items)


def lines(documents, **style):
    return "".join(json.dumps(document, **style) + "\n" for document in documents)


class JsonScenario(FaultScenario):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.sql("CREATE EXTENSION parallel_copy")

    def table(self, definition, kind=""):
        self.client.sql(f"DROP TABLE IF EXISTS t CASCADE; CREATE {kind} TABLE t {definition}")

    def load(self, content, options="", target="t", where=""):
        return self.client.execute(
            f"COPY {target} FROM {self.file(content)} (format 'json', parallel 2{options}) {where}")

    def rows(self, columns="*", order=""):
        return self.client.execute(f"SELECT {columns} FROM t {order}").rows

    def assert_loads(self, content, rows, options="", columns="*"):
        self.client.sql("TRUNCATE t RESTART IDENTITY")
        reply = self.load(content, options)
        self.assertEqual((reply.error, self.rows(columns)), ({}, rows))
        return reply

    def assert_refuses(self, content, sqlstate, message, context="", options=""):
        self.client.sql("TRUNCATE t")
        reply = self.load(content, options)
        self.assert_failed(reply, sqlstate, message)
        self.assertIn(context, reply.error.get("context", ""))
        return reply.error

    def chunk_sizes(self):
        for size in CHUNK_SIZES:
            self.client.sql(f"SET parallel_copy.chunk_size = '{size}'")
            yield size

    def rejects(self):
        found = self.client.execute("SELECT line, encode(raw, 'hex') FROM bad ORDER BY line").rows
        self.client.sql("DROP TABLE bad")
        return found


class Layouts(JsonScenario):
    def test_as_the_server_populates_records(self):
        data = list(records(300))
        self.table(MIXED)
        shown = "t::text"
        expected = self.client.execute(f"""SELECT {shown} FROM
            jsonb_populate_recordset(NULL::t, $json${json.dumps(data)}$json$) t""").rows
        self.assertEqual(len(expected), len(data))
        # Column raw keeps its white space.
        shown = "jsonb_populate_record(t, jsonb_build_object('raw', raw))::text"
        forms = {"lines": lines(data), "tight": lines(data, separators=(",", ":"), ensure_ascii=False),
                 "indented": lines(data, indent=2), "unindented": lines(data, indent=0),
                 "glued": "".join(map(json.dumps, data)), "array": json.dumps(data),
                 "indented array": json.dumps(data, indent="\t"),
                 "two arrays": json.dumps(data[:9]) + json.dumps(data[9:]),
                 "blank lines": "\n" + lines(data).replace("\n", "\r\n \r\n"),
                 "PowerShell": json.dumps(data, indent=4).replace("\n", "\r\n").encode("utf-16"),
                 "gzip": gzip.compress(lines(data).encode("utf-8-sig"))}
        for size in self.chunk_sizes():
            for name, content in forms.items():
                with self.subTest(name, size=size):
                    self.assert_loads(content, expected, columns=shown)

    def test_files_of_duckdb(self):
        self.table("(n int, d numeric, s text, day date, at timestamp, l int[], o jsonb)")
        query = """SELECT 1 n, 1.25::decimal(30, 2) d, 'é"' s, date '2024-01-02' AS day,
                   timestamp '2024-01-02 03:04:05.678' AS at, [1, NULL] l, {'a': [2]} o FROM range(3)"""
        for is_array in (False, True):
            written = subprocess.check_output(
                [os.environ["PARALLEL_COPY_ORACLES"], "-c", WRITE_WITH_DUCKDB, query, str(is_array)])
            self.assert_loads(written,
                              ['1|1.25|é"|2024-01-02|2024-01-02 03:04:05.678|{1,NULL}|{"a": [2]}'] * 3)

    def test_whole_documents(self):
        self.table("(id serial, doc jsonb)")
        documents = [*records(50), None, "s", 12, [1, [2]], {"deep": json.loads("[" * 100 + "]" * 100)}]
        expected = self.client.execute(f"""SELECT n, d FROM
            jsonb_array_elements($j${json.dumps(documents)}$j$) WITH ORDINALITY e (d, n)""").rows
        for _ in self.chunk_sizes():
            for content in (lines(documents), lines(documents, indent=1), json.dumps(documents)):
                self.assert_loads(content, expected, ", records false")
        self.table("(doc json)")
        self.assert_loads('[1, 2]\n[ 3 ]\n', ["[1, 2]", "[ 3 ]"], ", records false")
        self.assert_loads('[1, {"a" : 2}]\n', ["1", '{"a" : 2}'], ", records false")
        self.assert_refuses("[" + "1234567890," * 400000 + "1]\n[2]", "22P04", "more after the outer array",
                            options=", records false")
        self.table("(a jsonb, b jsonb)")
        self.assert_refuses("{}", "42804", "exactly one column", options=", records false")
        self.assertEqual(self.load("{}", ", records false", "t (b)").tag, "COPY 1")

    def test_nothing(self):
        for content in ("", "\n \n", "[]", "[\n]\n"):
            self.assert_loads(content, [])

    def test_rows_and_gaps_larger_than_the_ring(self):
        self.client.sql("SET parallel_copy.chunk_size = '1kB'")
        data = [{"n": 1}, {"n": 2, "s": "\\" * 3000000}, {"n": 3}]
        for content in (lines(data), json.dumps(data)):
            self.assert_loads(content, ["1|", "2|3000000", "3|"], columns="n, length(s)")
        self.cluster.write_file("gap-1", '[{"n": 4}]' + " " * 6000000)
        self.cluster.write_file("gap-2", '{"n": 5}')
        reply = self.client.execute(f"COPY t FROM '{self.cluster.directory}/gap-*' (format 'json')")
        self.assertEqual(reply.tag, "COPY 2")

    def test_sources(self):
        self.cluster.write_file("part-1.json", '[{"n": 1}]')
        self.cluster.write_file("part-2.json", gzip.compress(b'{"s": "b", "n": 2}'))
        pattern = f"COPY t FROM '{self.cluster.directory}/part-*.json' (format 'json')"
        self.client.sql(pattern)
        self.client.sql("""COPY t FROM PROGRAM 'echo ''{"n": 3}''' (format 'json')""")
        self.client.start_copy("COPY t FROM STDIN (format 'json')")
        for byte in b'{"n": 4, "s": "\\\\."}\n\\.\r\n':
            self.client.send_data(bytes([byte]))
        self.assertEqual(self.client.end_copy().tag, "COPY 1")
        self.cluster.psql("""COPY t FROM STDIN (format 'json');\n[{"n": 5},\n{"n": 6}]\n\\.\n""")
        self.assertEqual(self.rows(), ["1|", "2|b", "3|", "4|\\.", "5|", "6|"])
        self.assertEqual(self.client.sql("SELECT count(*) > 0 FROM parallel_copy.last_load()"), "t")
        self.cluster.write_file("part-3.json", '\n{"n": "x"}')
        self.assertRegex(self.client.execute(pattern).error["context"],
                         r'^COPY t, line 2, column n: "x"\nfile ".*part-3.json"')


class BadRows(JsonScenario):
    def test_a_line_cut_anywhere_is_one_reject(self):
        whole = '{"n": 7, "s": "a\\"{[", "j": {"k": [1, {"l": null}]}}'
        pieces = [whole[:size].strip() for size in range(1, len(whole))]
        pieces += [whole[size:].strip() for size in range(1, len(whole))]
        content = "".join(f'{piece}\n{{"n": {n}}}\n' for n, piece in enumerate(pieces))
        self.table("(n int, s text, j jsonb)")
        for _ in self.chunk_sizes():
            self.assert_loads(content, [str(n) for n in range(len(pieces))],
                              ", on_error reject, reject_table 'bad'", "n")
            self.assertEqual(self.rejects(), [f"{2 * n + 1}|{piece.encode().hex()}"
                                              for n, piece in enumerate(pieces)])

    def test_damage_is_judged_as_python_judges_it(self):
        whole = '{"s": "a\\"b", "n": -10.5e1, "j": {"k": [1, "]"]}, "x": [{"y": null}], "b":true }'
        damaged = [whole[:at] + other + whole[at + gone:] for at in range(len(whole))
                   for other in ("", *'{}[]",:\\ 0.e\t') for gone in (0, 1)]
        invalid = []
        for number, text in enumerate(damaged, 2):
            try:
                json.loads(text)
            except ValueError:
                invalid.append(str(number))
        self.table("(s text, n text, j jsonb, b text)")
        self.load("\n".join([whole, *damaged]), ", extra_fields ignore, on_error reject, reject_table 'bad'")
        self.assertEqual([reject.split("|")[0] for reject in self.rejects()], invalid)

    def test_rejects_of_every_kind(self):
        self.table("(id serial, n int UNIQUE, s text)")
        bad = [b'{"n": 1}', b'{"n": 1.5}', b'{"s": "\\u0000"}', b'{"s": "\xff"}', b'{"x": 1}',
               b'{"n": 8, "n": 9}',
               b"[" * 1001 + b"]" * 1001, b"null", b'{"s": tru}']
        rows = [b'{"n": 1}', *bad, b'{"n": 2}']
        for _ in self.chunk_sizes():
            for content in (b"\n".join(rows), b"[" + b",".join(rows) + b"]"):
                self.assert_loads(content, ["1|1|", "3|2|"], ", on_error reject, reject_table 'bad'")
                self.assertEqual(self.rejects(), [f"{n}|{row.hex()}" for n, row in enumerate(bad, 2)])

    def test_errors_name_their_place(self):
        error = self.assert_refuses('{"n": 1}\n\n{\n  "s": "é" "n": 2\n}', "22P04", 'expected "," or "}"',
                                    "line 3:")
        self.assertEqual(error["detail"], 'At line 2, character 12 of the document: "n": 2')
        self.assert_refuses('[\n{"n": 1},\n\n{"n": true}]', "22P02", "type integer",
                            'line 4, column n: "true"')
        self.assert_refuses(b'{"n": 1}\n{"s": "\xff"}', "22021", "0xff", "line 2")
        self.assert_refuses('{"n": NaN}', "22P04", "expected a value")
        self.assert_refuses('{"s": ' + "[" * 1000000, "54000", "more than 1000 levels")
        self.assert_refuses("{}", "0A000", '"delimiter" cannot be used with format json',
                            options=", delimiter ';'")
        self.assert_refuses("{}", "0A000", '"on_error" cannot be used with format json',
                            options=", on_error ignore")

    def test_a_broken_array_is_no_reject(self):
        for content, message in (('[{"n": 1},\n{"n": 2}', "ends within its outer array"),
                                 ('[{"n": 1},\n{"n": 2,\n{"n": 3}]', "ends within its outer array"),
                                 ('[{"n": 1},\n{"s": "a},\n{"n": 3}]', "ends within a string"),
                                 ('[{"n": 1}],{"n": 2}]', "more after the outer array")):
            self.assert_refuses(content, "22P04", message, "line ", ", on_error reject")


class Keys(JsonScenario):
    def test_names(self):
        self.table('(id int, first_name text, "é" int)')
        self.assert_loads('{"ID": 1, "firstName": "a", "\\u00e9": 2}\n{"\\u0069d": 3}\n' * 2,
                          ["1|a|2", "3||"] * 2)
        self.assert_refuses('{"id": 1}\n{"id": 1, "Id": 2}', "22P04", 'names column "id" more than once',
                            "line 2")
        error = self.assert_refuses('{"id": 1, "name": "a"}', "22P04", 'key "name" is not a column')
        self.assertEqual(error["detail"], 'It may mean column "first_name".')
        for _ in self.chunk_sizes():
            reply = self.assert_loads('{"_id": 9, "id": 1, "x": [{}]}\n{"id": 2, "y": 1, "x": 2}\n' * 50,
                                      ["1||", "2||"] * 50, ", extra_fields ignore")
            self.assertEqual(reply.notices, ['keys that were not loaded: "_id", "x", "y"'])
        self.assert_refuses('{"id": 1, "x": [1]}\n{"id": 1, "x": [1 2]}', "22P04", "invalid JSON", "line 2",
                            ", extra_fields ignore")
        reply = self.assert_loads(lines({f"k{n}": 0, "id": n} for n in range(20000)),
                                  [str(sum(range(20000)))], ", extra_fields ignore", "sum(id)")
        self.assertTrue(reply.notices[0].endswith('"k99", and others'))

    def test_defaults(self):
        self.table("""(id serial, n int DEFAULT 7, s text DEFAULT 'd',
                       g int GENERATED ALWAYS AS (n + 1) STORED)""")
        for _ in self.chunk_sizes():
            self.assert_loads('{}\n{"id": 50, "n": null}\n{"s": "x"}\n', ["1|7|d|8", "50||d|", "2|7|x|8"])
        self.assertEqual(self.load('{"n": 1}', target="t (n)").tag, "COPY 1")
        self.assertIn('"s" is not a column', self.load('{"s": "a"}', target="t (n)").error["message"])
        self.client.sql("CREATE DOMAIN needed AS int NOT NULL")
        self.table("(n needed, s text DEFAULT 'd')")
        self.assert_loads('{"n": 1, "s": "a"}\n{"n": 2}\n' * 2, ["1|a", "2|d"] * 2)
        self.assert_refuses('{"s": "a"}', "23502", "needed", "column n: null input")

    def test_column_rights(self):
        self.client.sql("CREATE ROLE clerk; GRANT INSERT (n) ON t TO clerk; SET ROLE clerk")
        statement = "COPY t FROM STDIN (format 'json', extra_fields ignore, on_error reject)"
        self.assertEqual(self.client.copy(statement, b'{"n": 1}').tag, "COPY 1")
        self.assertEqual(self.client.copy(statement, b'{"n": 1}\n{"s": "a"}').error["sqlstate"], "42501")

    def test_an_update_keeps_what_its_row_does_not_give(self):
        columns = "(k int PRIMARY KEY, a text DEFAULT 'new', b text, id int GENERATED ALWAYS AS IDENTITY)"
        content = lines([{"k": 1, "b": "x" * 200, "a": "first"}, {"k": 1, "b": "b1"}, {"k": 2, "a": None},
                         {"k": 3},
                         {"b": "b3", "k": 3}, {"k": 4}])
        self.client.sql("""CREATE FUNCTION unsafe() RETURNS trigger LANGUAGE plpgsql AS
                           'BEGIN PERFORM txid_current(); RETURN NEW; END'""")
        for route in ("pages", "temporary", "partitions", "rows"):
            self.table(columns + (" PARTITION BY HASH (k)" if route == "partitions" else ""),
                       "TEMP" if route == "temporary" else "")
            for n in range(2 if route == "partitions" else 0):
                self.client.sql(
                    f"CREATE TABLE t{n} PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER {n})")
            if route == "rows":
                self.client.sql("""CREATE TRIGGER u BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION unsafe();
                                   SET parallel_copy.on_fallback = silent""")
            for size in self.chunk_sizes():
                with self.subTest(route, size=size):
                    self.client.sql("""TRUNCATE t;
                        INSERT INTO t VALUES (1, 'a', 'b'), (2, 'a', 'b'), (4, 'a', 'b')""")
                    self.assertEqual(self.load(content, ", on_conflict update").error, {})
                    self.assertEqual(self.rows("k, a, b", "ORDER BY k"),
                                     ["1|first|b1", "2||b", "3|new|b3", "4|a|b"])

    def test_where_and_views(self):
        self.client.sql("""CREATE VIEW v AS TABLE t;
            CREATE FUNCTION put() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN INSERT INTO t VALUES (-NEW.n); RETURN NEW; END';
            CREATE TRIGGER put INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION put()""")
        self.addCleanup(self.client.sql, "DROP VIEW v")
        self.load('{"n": 1}\n{"n": 2}', where="WHERE n > 1")
        self.client.sql("SET parallel_copy.on_fallback = silent")
        self.load('{"n": 3}', target="v")
        self.assertEqual(self.rows("n"), ["2", "-3"])
        findings = "parallel_copy.explain('t', NULL, $$format 'json'$$)"
        self.assertEqual(self.client.sql(f"SELECT count(*) FROM {findings} WHERE kind = 'column'"), "2")


class Values(JsonScenario):
    def assert_values(self, column_type, cases, options=""):
        """Each comes twice, as a row with new keys takes the general way, and so does any with a check."""
        for check in ("", ", CHECK (true)"):
            self.table(f"(v {column_type}{check})")
            self.assert_loads("".join(f'{{"v": {text}}}\n' for text in cases) * 2, list(cases.values()) * 2,
                              options, "coalesce(v::text, 'none')")

    def test_numbers(self):
        self.assert_values("bigint", {"1.0": "1", "-1e3": "-1000", '"12"': "12",
                                      "9007199254740993.0": "9007199254740993"})
        self.assert_refuses('{"v": 1.5}', "22P02", '"1.5"')
        self.assert_refuses('{"v": 1e19}', "22003", "out of range")
        digits = "1234567890" * 5 + ".0100"
        self.assert_values("numeric", {digits: digits, "1E-3": "0.001", '"NaN"': "NaN"})
        self.assert_values("text", {"1.10e+2": "1.10e+2", "true": "true", '{"a" : 1}': '{"a" : 1}'})
        self.assert_values("jsonb", {digits: digits, '"{}"': '"{}"', "null": "none", "[null]": "[null]"})

    def test_arrays(self):
        self.assert_values("int[]",
                           {"[]": "{}", "[[[1], [2.0]]]": "{{{1},{2}}}", '"{3}"': "{3}", '["4"]': "{4}"})
        for text in ("[1, [2]]", "[[1], [[2]]]", "[[1], [2, 3]]", "[[], []]", "{}", "[[[[[[[1]]]]]]]"):
            self.assert_refuses(f'{{"v": {text}}}', "22P02", "", "column v")
        self.assert_values("jsonb[]", {'[[1], "a", null, {}]': '{[1],"\\"a\\"",NULL,"{}"}'})
        self.assert_values("box[]", {'["1,1,0,0", "2,2,0,0"]': "{(1,1),(0,0);(2,2),(0,0)}"})

    def test_reading_options(self):
        self.assert_values("numeric",
                           {'"1.234,5"': "1234.5", "1.234": "1.234", '" NA "': "none", "-999": "none"},
                           ", decimal_separator ',', thousands_separator '.', trim, null_if ('NA', '-999')")
        self.assert_values("date[]", {'["01/02/2024"]': "{2024-02-01}"}, ", date_format 'DD/MM/YYYY'")
        self.assert_values("date", {'"1 February 2024"': "2024-02-01"}, ", date_format 'DD Month YYYY'")
        self.assert_values("timestamp", {"1700000000500": "2023-11-14 22:13:20.5"},
                           ", timestamp_format 'epoch_ms'")
        self.assert_refuses('{"v": 1700000101}', "22007", "needs a format")

    def test_escapes_that_are_no_characters(self):
        cases = {r'"a\u0000\\u0000"': "a\ufffd\\u0000", r'"\ud83d \ude00\ud83d\ude00"': "\ufffd \ufffd😀"}
        self.assert_values("text", cases, ", invalid_bytes replace")
        for text in cases:
            self.assert_refuses(f'{{"v": {text}}}', "22P05", "", "line 1, column v")
        self.table("(id serial, v jsonb)")
        self.assert_refuses(r'{"v": ["\u0000"]}', "22P05", "", "line 1, column v")
        reply = self.assert_loads(r'{"v": {"\u0000": "\ud800\\u0000"}}', ['1|{"\ufffd": "\ufffd\\\\u0000"}'],
                                  ", invalid_bytes replace, on_error reject")
        self.assertEqual(reply.notices[0], "2 invalid byte sequences were replaced")

    def test_another_encoding(self):
        self.client.sql("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
        client = self.connect("database\0latin\0client_encoding\0UTF8")
        client.sql('CREATE TABLE t ("é" text, j jsonb)')
        content = r'{"\u00e9": "é\u00e8", "j": ["é\u00e8"]}' + "\n" + r'{"é": "\u20ac", "j": ["\u20ac"]}'
        error = client.copy("COPY t FROM STDIN (format 'json')", content.encode()).error
        self.assertEqual(error["message"], 'character U+20AC has no equivalent in encoding "LATIN1"')
        client.copy("COPY t FROM STDIN (format 'json', invalid_bytes replace)", content.encode())
        self.assertEqual(client.execute("TABLE t").rows, ['éè|["éè"]', '?|["?"]'])

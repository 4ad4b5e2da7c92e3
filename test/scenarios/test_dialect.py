"""That "dialect auto" stores what a file means or asks, and that hints can be followed."""

import gzip
import random
import re

from faults import FaultScenario
from untidy_files import FILES

# So many rows put what follows beyond the sample.
FAR = 50000


class Loading(FaultScenario):
    def create(self, columns, rows=None):
        self.client.sql(
            f"DROP TABLE IF EXISTS t, wanted, bad; CREATE TABLE t ({columns}); CREATE TABLE wanted (LIKE t)"
        )
        if rows:
            self.client.sql(f"INSERT INTO wanted VALUES {rows}")

    def load(self, content, options, *, stream=False, chunk_size="256kB"):
        self.client.sql(f"TRUNCATE t RESTART IDENTITY; SET parallel_copy.chunk_size = '{chunk_size}'")
        content = content.encode() if isinstance(content, str) else content
        if stream:
            return self.client.copy(f"COPY t FROM STDIN ({options})", content)
        return self.client.execute(f"COPY t FROM {self.file(content)} ({options})")

    def assert_stored(self, reply):
        self.assertEqual(reply.error, {})
        self.assertEqual(
            *(self.client.sql(f"SELECT r::text FROM {table} r ORDER BY 1") for table in ("t", "wanted"))
        )

    def assert_asks(self, reply, option):
        self.assertIn(option, reply.error.get("hint", ""), reply)
        self.assertEqual(self.client.sql("SELECT count(*) FROM t"), "0")


class SmallFiles(Loading):
    def test_each_loads_or_asks_at_any_chunk_size(self):
        for name, file in FILES.items():
            self.create(file.columns, file.rows)
            for chunk_size, stream in (("1B", False), ("11B", True), ("1MB", False)):
                with self.subTest(name, chunk_size=chunk_size):
                    reply = self.load(file.text, "dialect auto", stream=stream, chunk_size=chunk_size)
                    if file.options:
                        self.assert_asks(reply, file.options.split()[0])
                        reply = self.load(
                            file.text, f"dialect auto, {file.options}", stream=stream, chunk_size=chunk_size
                        )
                    self.assert_stored(reply)

    def test_a_name_that_points_elsewhere_stops_the_load(self):
        self.create("id int, width int, height int")
        reply = self.load("id,hgt,wid\n1,2,3\n", "dialect auto")
        self.assertEqual(
            (reply.error["sqlstate"], reply.error["detail"]), ("42703", 'It may mean column "height".')
        )

    def test_a_field_without_a_name_must_have_no_value(self):
        self.create("n int, s text")
        for text in ("n,,s\n1,,a\n2,x,b\n", ",n,s\n0,1,a\nMazda,2,b\n"):
            for options in ("dialect auto", "format csv, header by_name"):
                with self.subTest(text, options=options):
                    self.assertIn("Line 3 has", self.load(text, options).error["detail"])

    def test_no_line_ends_a_file_of_csv_unnoticed(self):
        self.create("s text, n int")
        self.assertEqual(self.load("s,n\na,1\n\\.\nb,2\n", "dialect auto").error["sqlstate"], "22P04")

    def test_notices_tell_what_is_left_out(self):
        self.create("id serial, n int, s text")
        self.assertEqual(
            self.load(",s,n,colour\n0,a,1,red\n,,,\n\n", "dialect auto, extra_fields ignore").notices[1:],
            [
                'fields that are not loaded: unnamed field 1, "colour"',
                'columns that the input does not give: "id"',
                "2 blank rows were skipped",
            ],
        )

    def test_only_the_connection_can_choose_the_order_of_dates(self):
        self.create("n int, d date", "(1, '2031-06-05')")
        for setting, is_choice in (
            ("DateStyle\0ISO", False),
            ("DateStyle\0ISO, DMY", True),
            ("options\0-c DateStyle=DMY", True),
        ):
            with self.subTest(setting):
                self.client = self.connect(setting)
                reply = self.load("1,05/06/2031\n", "dialect auto")
                self.assert_stored(reply) if is_choice else self.assert_asks(reply, "date_format")
        self.client = self.connect()
        self.client.sql("SET DateStyle = 'ISO, DMY'")
        self.assert_stored(self.load("1,05/06/2031\n", "dialect auto"))


# For (n int, s text, d date, x numeric): the delimiter, and lines with the values that they mean after n.
READABLE = {
    "inch marks": (
        ",",
        [('5" nail,,', """'5" nail', NULL, NULL"""), ('6" nail,,', """'6" nail', NULL, NULL""")],
    ),
    "quotes": (",", [('"a,\n""b""",,', """E'a,\\n"b"', NULL, NULL""")]),
    "day first": (
        ",",
        [("a,04/03/2024,", "'a', '2024-03-04', NULL"), ("b,25/11/2024,", "'b', '2024-11-25', NULL")],
    ),
    "month first": (
        ";",
        [("a;04.03.2024;", "'a', '2024-04-03', NULL"), ("b;11.25.2024;", "'b', '2024-11-25', NULL")],
    ),
    "decimal comma": (
        "|",
        [("a|2000-01-01|1,234", "'a', '2000-01-01', 1.234"), ("b|2000-01-01|2,5", "'b', '2000-01-01', 2.5")],
    ),
    "thousands": (";", [("a;;1,234", "'a', NULL, 1234"), ("b;;(2.5)", "'b', NULL, -2.5")]),
    "escapes": (
        "\t",
        [("a\\nb\t2000-01-01\t1", "E'a\\nb', '2000-01-01', 1"), ("\\N\t\\N\t1", "NULL, NULL, 1")],
    ),
    "backslashes": (
        "\t",
        [
            ("a\\nb\t2000-01-01\t1", "'a\\nb', '2000-01-01', 1"),
            ("a\\d\t2000-01-01\t1", "'a\\d', '2000-01-01', 1"),
        ],
    ),
    "line ends": (",", [("a,,1\r", "'a', NULL, 1")]),
}
# The delimiter, lines, and the option that must be asked for.
AMBIGUOUS = {
    "either first": (",", ["a,04/03/2024,"], "date_format"),
    "both first": (",", ["a,25/11/2024,", "b,11/25/2024,"], "date_format"),
    "either mark": (";", ["a;;1.234"], "decimal_separator"),
    "both marks": (";", ["a;;1.5", "b;;2,5"], "decimal_separator"),
    "backslash": ("\t", ["LAB\\ted\t2000-01-01\t1"], "FORMAT"),
    "both formats": ("\t", ["a\\d\t2000-01-01\t1", "\\N\t2000-01-01\t1"], "FORMAT"),
    "word for NULL": (",", ["NULL,,"], "null_if"),
    "after a quote": (",", ['"Big" nail,,'], "QUOTE"),
}


class Position(Loading):
    """An oddity gives the same result at the start, beyond the sample, and at the end."""

    def placements(self, count):
        chance = random.Random(count)
        yield from (
            [1, 2],
            [FAR + 1, 2],
            [1, FAR + 1],
            [FAR - 7, FAR + 1],
            chance.sample(range(1, FAR + 2), 2),
        )

    def text(self, delimiter, lines, places):
        odd = dict(zip(places, lines))
        usual = delimiter.join(("some ordinary words", "2000-01-01", "7"))
        return (
            delimiter.join("nsdx")
            + "\n"
            + "".join(f"{n}{delimiter}{odd.get(n, usual)}\n" for n in range(1, FAR + 2))
        )

    def assert_means(self, reply, meanings, places):
        self.assertEqual((reply.error, reply.tag), ({}, f"COPY {FAR + 1}"))
        self.client.sql(
            "TRUNCATE wanted; INSERT INTO wanted VALUES "
            + ", ".join(f"({n}, {values})" for n, values in zip(places, meanings))
        )
        self.client.sql("DELETE FROM t WHERE (s, d, x) = ('some ordinary words', '2000-01-01', 7)")
        self.assert_stored(reply)

    def test_what_has_one_reading_loads(self):
        self.create("n int, s text, d date, x numeric")
        for name, (delimiter, rows) in READABLE.items():
            lines, meanings = zip(*rows)
            for places in self.placements(len(name)):
                with self.subTest(name, places=places):
                    text = self.text(delimiter, lines, places)
                    self.assert_means(self.load(text, "dialect auto", chunk_size="32kB"), meanings, places)
                    # A stream cannot be read twice. It may have to ask, but stores nothing else.
                    reply = self.load(text, "dialect auto", stream=True)
                    if reply.error and min(places[: len(lines)]) > 2:
                        self.assertRegex(reply.error["hint"], "^Give (FORMAT|date_format|decimal_separator)")
                    elif not (reply.error and places[0] > 2):
                        self.assert_means(reply, meanings, places)

    def test_what_has_two_is_asked_and_never_rejected(self):
        self.create("n int, s text, d date, x numeric")
        for name, (delimiter, lines, option) in AMBIGUOUS.items():
            for number, places in enumerate(self.placements(len(name))):
                with self.subTest(name, places=places):
                    reply = self.load(
                        self.text(delimiter, lines, places),
                        "dialect auto, on_error reject, reject_table 'bad'",
                        stream=number % 2 == 1,
                    )
                    self.assert_asks(reply, option)
                    line = max(places[: len(lines)]) + 1
                    self.assertRegex(
                        reply.error.get("detail", "") + reply.error.get("context", ""), f"[Ll]ine {line}\\b"
                    )

    def test_a_total_is_found_after_any_number_of_rows(self):
        chance = random.Random(1)
        for kind in ("int", "numeric", "float8", "money", "text"):
            self.create(f"s text, x {kind}")
            for count in (3, 9, 300, FAR):
                amounts = [chance.randrange(-9000, 9000) for _ in range(count)]
                rows = "s,x\n" + "".join(f"entry number {n},{amount}\n" for n, amount in enumerate(amounts))
                with self.subTest(kind, count=count):
                    self.assert_asks(
                        self.load(f"{rows}Balance,{sum(amounts)}\n", "dialect auto", chunk_size="4kB"),
                        "skip_footer 1.",
                    )
                    self.assertEqual(
                        self.load(f"{rows}Balance,{sum(amounts) + 1}\n", "dialect auto").tag,
                        f"COPY {count + 1}",
                    )

    def test_each_file_of_a_pattern_has_its_own_total_and_shares_its_evidence(self):
        self.create("d date, x int", "('2024-03-04', 120), ('2024-03-05', 35), ('2024-11-25', 155)")
        self.cluster.write_file("part-1", "d,x\n04/03/2024,120\n05/03/2024,35\n")
        self.cluster.write_file("part-2", gzip.compress(b"d,x\n" + b"\n" * 100000 + b"25/11/2024,155\n"))
        load = f"COPY t FROM '{self.cluster.directory}/part-*' (dialect auto)"
        self.assert_stored(self.client.execute(load))
        self.cluster.write_file("part-0", "d,x\n2024-01-01,70\n2024-01-01,11\n,81\n")
        self.assertRegex(self.client.execute(load).error["context"], r"line 4\n.*part-0")

    def test_blank_rows_that_overflow_the_ring_may_follow_a_footer(self):
        self.create("s text, x int", "('a', 120), ('b', 35)")
        text = "s,x\na,120\nb,35\nAll,155\n" + ("," + " " * 200 + "\n") * 60000
        self.assert_asks(self.load(text, "dialect auto", stream=True), "skip_footer 1.")
        self.assert_stored(self.load(text, "dialect auto, skip_footer 1", stream=True))
        self.assert_nothing_left()


_OPTION = re.compile(
    r"\b(?:dialect auto|header by_name|HEADER true|FORMAT csv|skip_(?:lines|footer) (?:N|\d+)"
    r"|null_if \(.*?'\)"
    r"|(?:\w+_(?:lines|fields|ends|quotes|numbers|bytes)|trailing_delimiter|trim) [a-z]+"
    r"|(?:DELIMITER|ESCAPE|QUOTE|ENCODING|comment|\w+_separator|\w+_format) (?:E|U&)?'(?:''|[^'])*')"
)
# For (s text, n numeric, d date), as CSV. Each means ('é', 1234.5, 2024-11-25) and ('b', NULL, NULL).
MISREAD = [
    "é;1234,5;25.11.2024\nb;;\n",
    "s,n,d\né,1234.5,2024-11-25\nb,,\n",
    "d,S,n\n2024-11-25,é,1234.5\n,b,\n",
    "Report\né,1234.5,2024-11-25\nb,,\n",
    "é,1234.5,2024-11-25\nb\n\n",
    "é,1234.5,2024-11-25\nb\nEnd of the report\n",
    "é,1234.5,2024-11-25\nb,,\nEnd\n",
    "é,1234.5,2024-11-25,,\r\nb,,,,\n",
    "é,1234.5,2024-11-25\nb,NA,-\n",
    "é,1234.5,2024-11-25\nb, , \n",
    'é,"$1,234.5",1732492800\nb,,\n',
    'é,"1.234,5",2024-11-25\n# a remark\nb,,\n\x1a',
    "s,n,d\né,1234.5,2024-11-25\ns,n,d\nb,,\n",
    "é,1\u00a0234.5,2024-11-25\nb,,\n",
    "é,1234.5,2024-11-25\nb,,\n".encode("cp1252"),
]


class Hints(Loading):
    def advice(self, reply):
        """The first options that the hint names, up to an alternative."""
        hint = reply.error.get("hint", "")
        first = _OPTION.search(hint)
        advised = re.split(r",? or |\. (?=[A-Z])", hint[first.start():])[0] if first else ""
        return [option.replace(" N", " 1") for option in _OPTION.findall(advised)]

    def test_following_them_ends_with_all_the_data(self):
        self.create("s text, n numeric, d date", "('é', 1234.5, '2024-11-25'), ('b', NULL, NULL)")
        for content in MISREAD:
            with self.subTest(content):
                options = {"FORMAT": "FORMAT csv", "PARALLEL": "parallel 2"}
                reply = self.load(content, ", ".join(options.values()))
                self.assertNotEqual(reply.error, {})
                for _ in range(6):
                    if reply.error:
                        self.assertNotEqual(self.advice(reply), [], reply)
                        options.update((option.split()[0].upper(), option) for option in self.advice(reply))
                        reply = self.load(content, ", ".join(options.values()))
                self.assert_stored(reply)

    def test_none_advises_to_drop_what_a_column_lacks(self):
        self.create("n int, given_name text")
        for text, options in (("n,Forename\n1,Ida\n", "header by_name"), ("1,Lee, Ida\n", "parallel 2")):
            with self.subTest(text):
                self.assertNotIn("extra_fields", self.load(text, f"format csv, {options}").error["hint"])

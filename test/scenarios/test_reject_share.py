"""A reject_limit that is a percentage."""

import gzip

from loads import SharedServer
from test_feeds import UNSAFE_TRIGGER


class Share(SharedServer):
    settings = {"parallel_copy.on_fallback": "silent"}

    def load(self, limit, content, options="parallel 2"):
        copy = self.copy_from_file("t", f"(on_error reject, reject_limit '{limit}', {options})", content)
        self.monitor.send(f"BEGIN; {copy}; ROLLBACK;")
        return self.monitor.wait(check=False)

    def test_place_and_route_do_not_matter(self):
        self.sql("CREATE TABLE t (id int UNIQUE); INSERT INTO t VALUES (0)")
        for change, options in (("SELECT", "parallel 2"), ("SELECT", "parallel 0"),
                                (UNSAFE_TRIGGER, "parallel 0")):
            self.sql(change)
            for count in (7, 8):
                bad = ["x", "0"] * 3 + ["x"] * (count - 6)
                good = [str(n) for n in range(1, 1001 - count)]
                for rows in (bad + good, good + bad):
                    with self.subTest(options, count=count, first=rows[0]):
                        result = self.load("0.7%", "\n".join(rows), options)
                        self.assertIn("993 rows loaded, 7 rejected" if count == 7 else
                                      "more than reject_limit (0.7%) of the rows were rejected",
                                      result.messages)

    def test_shortest_rows_and_compressed_ones(self):
        self.sql("CREATE TABLE t (a int, b int, c int)")
        rows = "\n" * 100 + ",,\n" * 99 + ",,"
        self.assertFalse(self.load("50%", rows, "FORMAT csv").failed)
        self.assertTrue(self.load("49.999999%", rows, "FORMAT csv").failed)
        self.assertFalse(self.load("10%", gzip.compress(b"x\n" * 500 + b",,\n" * 4500), "FORMAT csv").failed)
        self.assertFalse(self.load("10%", "x\n" * 50 + "\n" * 450, "FORMAT csv, blank_lines skip").failed)
        self.assertFalse(self.load("100%", "x\n").failed)
        self.assertFalse(self.load("0%", "").failed)
        self.assertTrue(self.load("0%", "x\n").failed)

    def test_a_certain_verdict_comes_early(self):
        self.sql("CREATE TABLE t (a int, b int, c int)")
        result = self.load("1%", "x,y,z\n" * 5000 + '"never closed', "FORMAT csv, parallel 2")
        self.assertIn("more than reject_limit (1%)", result.messages)

    def test_spelling(self):
        self.sql("CREATE TABLE t (a int)")
        for limit in ("%", ".%", "-1%", "100.1%", "1e1%", "1.2.3%", "0.0000001%", "1%%", "9" * 30 + "%"):
            self.assertIn("requires a percentage between", self.load(limit, "1\n").messages)
        for limit in (".5%", "5.%", "100.000000%"):
            self.assertFalse(self.load(limit, "1\n").failed)

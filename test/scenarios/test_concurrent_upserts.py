"""skip_unchanged leaves its rows unlocked, and still ends as some serial order of the writers would."""

import itertools

from loads import CHECK_INDEXES, SharedServer

COUNT = 300
ROWS = f"INSERT INTO t SELECT i, 'old' FROM generate_series(1, {COUNT}) i;"
TABLES = {
    "on trial": "CREATE TABLE t (id int PRIMARY KEY, note text, kept int DEFAULT 1);",
    "by the leader": "CREATE TABLE t (id int PRIMARY KEY, note text, kept int UNIQUE);",
}
CHANGES = ("UPDATE t SET note = 'theirs' WHERE id = 10", "DELETE FROM t WHERE id = 10",
           "UPDATE t SET id = -10 WHERE id = 10")
NEWS = "SELECT id, note FROM t WHERE id = 10 OR (id > 0 AND note <> 'old') ORDER BY id"


class Unchanged(SharedServer):
    def setUp(self):
        super().setUp()
        self.rival, self.loader = self.session(), self.session()

    def begin(self, table, isolation="READ COMMITTED"):
        self.sql(f"DROP TABLE IF EXISTS t; {table} {ROWS}")
        self.loader.sql(f"BEGIN ISOLATION LEVEL {isolation}; SELECT 1")

    def copy(self, changed):
        rows = "\n".join(f"{i}\t{'new' if i == changed else 'old'}" for i in range(1, COUNT + 1))
        options = "(parallel 2, on_conflict update, skip_unchanged)"
        return self.copy_from_file("t (id, note)", options, rows) + ";"

    def end(self):
        result = self.loader.wait(check=False)
        self.loader.sql(f"COMMIT; {CHECK_INDEXES}")
        return result.sqlstate or result.tags[-1], self.sql(NEWS).split()

    def test_waits_for_a_writer_of_the_row(self):
        for (way, table), change in itertools.product(TABLES.items(), CHANGES):
            for ending, tag in (("COMMIT", "COPY 2"), ("ROLLBACK", "COPY 1")):
                with self.subTest(way, change=change, ending=ending):
                    self.begin(table)
                    self.rival.sql(f"BEGIN; {change}")
                    self.loader.send(self.copy(200))
                    self.wait_until_blocked(self.loader, by=self.rival)
                    self.rival.sql(ending)
                    self.assertEqual(self.end(), (tag, ["10|old", "200|new"]))

    def test_row_changes_after_it_was_passed(self):
        """The load writes after the rival, so it must have the last word on both rows."""
        for (way, table), change in itertools.product(TABLES.items(), CHANGES):
            for more in ("", "UPDATE t SET note = 'theirs' WHERE id = 200"):
                with self.subTest(way, change=change, more=more):
                    self.begin(table)
                    self.rival.sql("BEGIN; SELECT FROM t WHERE id = 200 FOR SHARE")
                    self.loader.send(self.copy(200))
                    self.wait_until_blocked(self.loader, by=self.rival)
                    self.rival.sql(f"{change}; {more}; COMMIT")
                    self.assertEqual(self.end(), ("COPY 2", ["10|old", "200|new"]))

    def test_row_changes_after_the_snapshot(self):
        for (way, table), isolation in itertools.product(TABLES.items(), ("REPEATABLE READ", "SERIALIZABLE")):
            with self.subTest(way, isolation=isolation):
                self.begin(table, isolation)
                self.rival.sql(CHANGES[0])
                self.loader.send(self.copy(200))
                self.assertEqual(self.end(), ("40001", ["10|theirs"]))

    def test_neither_waits_for_a_lock_nor_holds_one(self):
        for way, table in TABLES.items():
            with self.subTest(way):
                self.begin(table)
                self.rival.sql("BEGIN; SELECT FROM t WHERE id = 10 FOR UPDATE")
                self.loader.sql(self.copy(200))
                self.rival.sql("SELECT FROM t WHERE id <> 200 FOR UPDATE NOWAIT; COMMIT")
                self.loader.sql("COMMIT")

    def test_second_load_undoes_the_change_of_the_first(self):
        for way, table in TABLES.items():
            with self.subTest(way):
                self.begin(table)
                self.rival.sql(f"BEGIN; {self.copy(200)}")
                self.loader.send(self.copy(10))
                self.wait_until_blocked(self.loader, by=self.rival)
                self.rival.sql("COMMIT")
                self.assertEqual(self.end(), ("COPY 2", ["10|new"]))

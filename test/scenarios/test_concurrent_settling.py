"""Under on_conflict and on_error reject, a load meets other writers as INSERT does."""

import itertools

import indexed_table
from loads import SharedServer, digest, lines

KEYS = range(600)
CONTESTED = 300
PLAIN = "CREATE TABLE t (id int PRIMARY KEY, note text);"
# One for each way of settling rows. The contested row may come on top.
TABLES = {
    "on trial": PLAIN + "CREATE UNIQUE INDEX ON t ((-id)) WHERE id < 0;",
    "probed": PLAIN + "INSERT INTO t VALUES (-1);",
    "by the leader": PLAIN + "ALTER TABLE t ADD EXCLUDE USING btree (id WITH =) WHERE (id < 0);",
}
# The options, and the clause of an INSERT that leaves the same rows.
MODES = {
    "ignore": ("on_conflict ignore", "DO NOTHING"),
    "update": ("on_conflict update", "(id) DO UPDATE SET id = excluded.id, note = excluded.note"),
    "reject": ("on_error reject", "DO NOTHING"),
}
INSERT = f"INSERT INTO t VALUES ({CONTESTED}, 'theirs');"


class Settling(SharedServer):
    def setUp(self):
        super().setUp()
        self.rival, self.loader = self.session(), self.session()
        self.input = self.cluster.write_file("input", lines(KEYS))

    def race(self, setup, rival, ending, isolation, load):
        """The rival acts after the load's snapshot is taken, and ends once the load waits for it."""
        self.sql(f"DROP TABLE IF EXISTS t, parent; {setup}")
        self.loader.sql(f"BEGIN ISOLATION LEVEL {isolation}; SELECT 1")
        self.rival.sql(f"BEGIN; {rival}")
        self.loader.send(f"{load};\n\\echo :ROW_COUNT")
        self.wait_until_blocked(self.loader, by=self.rival)
        self.rival.sql(ending)
        result = self.loader.wait(check=False)
        self.loader.sql("COMMIT")
        return result.sqlstate, result.output, self.sql(digest("t"))

    def assert_as_insert(self, old_rows, rival, endings, isolation="READ COMMITTED", modes=MODES):
        """`endings` gives the expected SQLSTATE for each."""
        for mode, (ending, sqlstate) in itertools.product(modes, endings.items()):
            options, clause = MODES[mode]
            insert = (f"INSERT INTO t SELECT i, repeat('x', 100) FROM generate_series(0, {KEYS[-1]}) i "
                      f"ON CONFLICT {clause}")
            copy = f"COPY t FROM '{self.input}' (parallel 2, {options})"
            for way, table in TABLES.items():
                with self.subTest(mode=mode, ending=ending, way=way):
                    expected = self.race(table + old_rows, rival, ending, isolation, insert)
                    self.assertEqual(expected[0], sqlstate)
                    self.assertEqual(self.race(table + old_rows, rival, ending, isolation, copy), expected)
                    self.assertEqual(indexed_table.damage(self.monitor), "")

    def test_insert(self):
        self.assert_as_insert("", INSERT, {"COMMIT": None, "ROLLBACK": None})

    def test_waiting_holds_no_key(self):
        again = f"DELETE FROM t WHERE id = {CONTESTED}; {INSERT} COMMIT"
        self.assert_as_insert("", INSERT, {again: None})

    def test_dropped_row_holds_no_key(self):
        """Its second key is free at once, and not only when the load's transaction ends."""
        self.sql("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);"
                 "CREATE TABLE t (a int PRIMARY KEY, b int UNIQUE, p int REFERENCES parent, note text)")
        for options, dropped in (("on_conflict ignore", "1,2,1"), ("on_error reject", "1,2,1"),
                                 ("on_error reject", "2,2,9")):
            with self.subTest(options=options, dropped=dropped):
                copy = self.copy_from_file("t (a, b, p)", f"(format csv, parallel 2, {options})",
                                           f"1,1,1\n{dropped}\n")
                self.loader.sql(f"BEGIN; {copy}")
                try:
                    self.rival.sql("SET lock_timeout = 1; INSERT INTO t VALUES (2, 2, 1)")
                finally:
                    self.loader.sql("COMMIT")
                self.assertEqual(self.sql("SELECT a, b FROM t ORDER BY a"), "1|1\n2|2")
                self.assertEqual(indexed_table.damage(self.monitor), "")
                self.sql("TRUNCATE t")

    def test_two_loads_of_the_same_rows(self):
        many = self.cluster.write_file("many", lines(range(50000)))
        self.sql(PLAIN)
        for session in (self.rival, self.loader):
            session.send(f"COPY t FROM '{many}' (parallel 2, on_conflict ignore);\n\\echo :ROW_COUNT")
        counts = [session.wait().output for session in (self.rival, self.loader)]
        self.assertEqual(sorted(counts), ["0", "50000"])
        self.assertEqual(indexed_table.damage(self.monitor), "")

    def test_update(self):
        self.assert_as_insert(INSERT, "UPDATE t SET note = 'changed' WHERE id > 0", {"COMMIT": None})

    def test_update_of_the_key(self):
        self.assert_as_insert(INSERT, "UPDATE t SET id = 9999 WHERE id > 0", {"COMMIT": None})

    def test_delete(self):
        self.assert_as_insert(INSERT, "DELETE FROM t WHERE id > 0", {"COMMIT": None, "ROLLBACK": None})

    def test_row_lock(self):
        self.assert_as_insert(INSERT, "SELECT FROM t FOR SHARE", {"COMMIT": None}, modes=["update"])

    def test_row_changes_while_it_is_locked(self):
        for change in ("UPDATE t SET note = 'changed' WHERE id > 0", "DELETE FROM t WHERE id > 0"):
            for isolation, sqlstate in (("READ COMMITTED", None), ("REPEATABLE READ", "40001")):
                self.assert_as_insert(INSERT, "SELECT FROM t FOR UPDATE", {f"{change}; COMMIT": sqlstate},
                                      isolation, ["update"])

    def test_repeatable_read(self):
        for old_rows, rival in (("", INSERT), (INSERT, "UPDATE t SET note = 'changed' WHERE id > 0")):
            self.assert_as_insert(old_rows, rival, {"COMMIT": "40001"}, "REPEATABLE READ",
                                  ["ignore", "update"])

    def test_repeatable_read_rejects_a_key_that_it_cannot_see(self):
        """A plain INSERT would get a unique violation too."""
        copy = f"COPY t FROM '{self.input}' (parallel 2, on_error reject)"
        for way, table in TABLES.items():
            with self.subTest(way):
                self.assertEqual(self.race(table, INSERT, "COMMIT", "REPEATABLE READ", copy)[:2],
                                 (None, str(len(KEYS) - 1)))

    def test_parent_being_deleted(self):
        setup = f"""CREATE TABLE parent (id int PRIMARY KEY);
            INSERT INTO parent SELECT generate_series(0, {KEYS[-1]});
            CREATE TABLE t (id int REFERENCES parent, note text)"""
        copy = f"COPY t FROM '{self.input}' (parallel 2, on_error reject)"
        for ending, stored in (("COMMIT", len(KEYS) - 1), ("ROLLBACK", len(KEYS))):
            with self.subTest(ending):
                outcome = self.race(setup, f"DELETE FROM parent WHERE id = {CONTESTED}", ending,
                                    "READ COMMITTED", copy)
                self.assertEqual(outcome[:2], (None, str(stored)))

"""Other sessions use the parent table and the sequence that a load depends on."""

import re

from loads import PARALLEL, OpenLoad, SharedServer, lines

ISOLATION_LEVELS = ("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")
PARENTS = {
    "plain": "CREATE TABLE parent (id int PRIMARY KEY, note text)",
    "partitioned": """CREATE TABLE parent (id int PRIMARY KEY, note text) PARTITION BY RANGE (id);
        CREATE TABLE parent_rest PARTITION OF parent DEFAULT""",
}
DELETE = "DELETE FROM parent WHERE id = 7"
CHANGE_KEY = "UPDATE parent SET id = -7 WHERE id = 7"
CHANGE_NOTE = "UPDATE parent SET note = 'new' WHERE id = 7"
KEYS = [number % 50 for number in range(1000)]


class ForeignKeys(SharedServer):
    def create_tables(self, parent="plain", action=""):
        self.sql(f"""{PARENTS[parent]}; INSERT INTO parent SELECT generate_series(0, 49);
            CREATE TABLE t (id int REFERENCES parent {action}, note text)""")

    def change_during_load(self, options, parent, isolation, change, ending, last_keys):
        """With an ending, the change is still uncommitted when the load checks its keys."""
        self.create_tables(parent)
        load = OpenLoad(self, "t", options, lines(KEYS), f"SET default_transaction_isolation = '{isolation}'")
        other = self.session() if ending else self.monitor
        other.sql(f"BEGIN; {change}" if ending else change)
        load.end_input(lines(last_keys))
        if ending:
            self.wait_until_blocked(load.session, by=other)
            other.sql(ending)
        result = load.session.wait(check=False)
        # The query that locks the parents is not the server's.
        messages = re.sub(r"\nCONTEXT:  SQL statement .*", "", result.messages)
        return result.sqlstate, messages, self.sql("SELECT count(*) FROM t")

    def check(self, change, ending, expected, parent="plain", last_keys=(1,)):
        for isolation, sqlstate in zip(ISOLATION_LEVELS, expected):
            with self.subTest(isolation):
                outcome = self.same_as_stock(lambda options: self.change_during_load(
                    options, parent, isolation, change, ending, last_keys))
                self.assertEqual(outcome[0], sqlstate)

    def test_parent_deleted(self):
        self.check(DELETE, None, ("23503", "40001", "40001"))

    def test_parent_deleted_from_a_partitioned_table(self):
        self.check(DELETE, None, ("23503", "23503", "23503"), "partitioned")

    def test_key_change_that_commits(self):
        self.check(CHANGE_KEY, "COMMIT", ("23503", "40001", "40001"))

    def test_deletion_that_rolls_back(self):
        self.check(DELETE, "ROLLBACK", (None, None, None))

    def test_other_column_changed(self):
        self.check(CHANGE_NOTE, None, (None, None, None))

    def test_parent_inserted(self):
        self.check("INSERT INTO parent VALUES (50)", None, (None, "23503", "23503"), last_keys=[50])

    def test_parents_stay_locked_until_the_commit(self):
        for action, expected in (("", ("23503", "1000")), ("ON DELETE CASCADE", (None, "980"))):
            def scenario(options):
                self.create_tables(action=action)
                load = self.session()
                load.sql(f"BEGIN; {self.copy_from_file('t', options, lines(KEYS))}")
                self.sql(CHANGE_NOTE)
                deleter = self.start(DELETE)
                self.wait_until_blocked(deleter, by=load)
                load.sql("COMMIT")
                return deleter.wait(check=False).sqlstate, self.sql("SELECT count(*) FROM t")

            with self.subTest(action):
                self.assertEqual(self.same_as_stock(scenario), expected)


class Sequences(SharedServer):
    def test_users_of_a_sequence_never_share_a_value(self):
        for cache in (1, 20):
            with self.subTest(cache=cache):
                self.sql(f"""CREATE TABLE t (id int, note text,
                    n int GENERATED ALWAYS AS IDENTITY (CACHE {cache}))""")
                loads = [OpenLoad(self, "t (id, note)", PARALLEL, lines(range(start, start + 1000)))
                         for start in (0, 10000)]
                inserter = self.start("INSERT INTO t VALUES (-1);" * 200 + "SELECT")
                for start, load in zip((0, 10000), loads):
                    load.end_input(lines(range(start + 1000, start + 5000)))
                inserter.wait()
                for start, load in zip((0, 10000), loads):
                    load.session.wait()
                    last_row = load.session.sql("SELECT id FROM t WHERE n = lastval()")
                    self.assertEqual(last_row, str(start + 4999))
                self.assertEqual(self.sql("SELECT count(*), count(DISTINCT n) FROM t"), "10200|10200")
                out_of_order = "SELECT a.id FROM t a JOIN t b ON b.id = a.id + 1 AND a.id >= 0 AND b.n < a.n"
                self.assertEqual(self.sql(out_of_order), "")
            self.reset()

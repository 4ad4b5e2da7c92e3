"""What other sessions do to, and see of, a trigger that workers run without PL/pgSQL."""

from loads import PARALLEL, OpenLoad, SharedServer, lines

FUNCTION = """CREATE OR REPLACE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN {}; RETURN NEW; END'"""


class ProvedTriggers(SharedServer):
    def create_table(self):
        self.sql(f"""{FUNCTION.format("NEW.note := upper(NEW.note)")};
            CREATE TABLE t (id int, note text) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (5000);
            CREATE TABLE high PARTITION OF t DEFAULT;
            CREATE TRIGGER edit BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION edit()""")

    def test_calls_are_counted(self):
        self.create_table()
        copy = self.copy_from_file("t", PARALLEL, lines(range(1000)))
        self.session().sql(f"SET track_functions = pl; {copy}")
        self.wait_for("SELECT calls = 1000 FROM pg_stat_user_functions WHERE funcid = 'edit'::regproc")

    def test_function_that_becomes_unsafe_is_not_run(self):
        self.create_table()
        load = OpenLoad(self, "t", PARALLEL, lines(range(2000)))
        self.sql(FUNCTION.format("NEW.note := (SELECT count(*) FROM t)"))
        result = load.finish(lines(range(5000, 7000)), check=False)
        self.assertIn("no longer known to be safe", str(result))
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "0")

"""parallel_copy.retry() runs nobody else's code, and gives nobody the rights of another."""

from harness import SqlError
from test_retry import KEEP, RETRY, Retrying


class Trust(Retrying):
    """Both etl and clerk may write the reject table, which etl owns."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql("CREATE ROLE etl LOGIN; CREATE ROLE clerk LOGIN IN ROLE pg_write_all_data")

    def setUp(self):
        super().setUp()
        self.sql("GRANT ALL ON SCHEMA public TO PUBLIC; CREATE TABLE secret (id int)")
        self.run_as("etl", f"""CREATE TABLE t (id int, who text DEFAULT current_user);
            COPY t (id) FROM STDIN ({KEEP});\nx1\n\\.\nGRANT ALL ON bad TO clerk""")
        self.mend("x", "")

    def run_as(self, user, script):
        return self.cluster.sql(script, user=user)

    def test_own_role_needs_no_right_to_files(self):
        self.assertEqual(self.run_as("etl", f"{RETRY}; TABLE t"), "1|0|0|0\n1|etl")

    def test_superuser_acts_as_the_author(self):
        self.run_as("etl",
                    "ALTER TABLE t ADD PRIMARY KEY (id), ADD FOREIGN KEY(id) REFERENCES t INITIALLY DEFERRED")
        self.assert_retry("1|0|0|0", ["1|etl"])

    def test_load_of_another_writer(self):
        self.run_as("clerk", f"""CREATE TABLE mine (id int);
            CREATE FUNCTION probe(int) RETURNS bool LANGUAGE plpgsql AS
                'BEGIN IF $1 = 2 THEN SET ROLE NONE; END IF; SET work_mem = 77;
                 RETURN current_user = ''clerk''; END';
            COPY mine FROM STDIN ({KEEP}, parallel 0) WHERE probe(id);\ny2\n\\.\n""")
        self.mend("y", "")
        self.assertEqual(self.run_as("etl", RETRY), "1|0|0|1")
        self.assertRaisesRegex(SqlError, 'cannot set parameter "role"', self.sql, RETRY)
        self.mend("2", "3")
        self.assertEqual(self.sql(f"{RETRY}; SHOW work_mem; SELECT current_user"), "1|0|0|0\n4MB\npostgres")

    def test_altered_and_copied_descriptions(self):
        self.sql(self.copy_from_file("secret", "(on_error reject, reject_table other)", "x\n"))
        for change in ("target = 'public.secret'",
                       """parallel_copy_load = parallel_copy_load || '{"role": "postgres"}'""",
                       """parallel_copy_load = parallel_copy_load || '{"search_path": "own"}'""",
                       """parallel_copy_load = parallel_copy_load || '{"statement": "FROM STDIN"}'""",
                       "(target, parallel_copy_load) = (SELECT target, parallel_copy_load FROM other)"):
            with self.subTest(change):
                self.assertEqual(self.sql(f"BEGIN; UPDATE bad SET {change}; {RETRY}; ROLLBACK"), "0|0|0|1")
        self.assertRaisesRegex(SqlError, "cannot change materialized view", self.run_as, "clerk",
                               "INSERT INTO parallel_copy.seals VALUES ('x')")
        self.sql("ALTER TABLE t RENAME TO renamed; UPDATE bad SET target = 'renamed'")
        self.assertEqual(self.sql("SELECT * FROM parallel_copy.retry('bad', trust => true)"), "1|0|0|0")

    def test_target_made_anew_by_another(self):
        self.sql("DROP TABLE t")
        self.assert_retry("0|0|0|1")
        self.run_as("clerk", "CREATE TABLE t (id int); GRANT ALL ON t TO etl")
        self.assert_retry("0|0|0|1", [])

    def test_code_on_the_reject_table(self):
        self.run_as("clerk", """CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN RETURN NULL; END';
            CREATE DOMAIN checked AS text CHECK (VALUE <> '')""")
        for code in ("CREATE TRIGGER hook AFTER DELETE ON bad FOR EACH ROW EXECUTE FUNCTION hook()",
                     "CREATE TRIGGER hook BEFORE UPDATE ON bad EXECUTE FUNCTION hook()",
                     "CREATE RULE hook AS ON DELETE TO bad DO ALSO NOTIFY hook",
                     "ALTER TABLE bad ADD CHECK (line > 0)", "CREATE INDEX ON bad ((line + 1))",
                     "ALTER TABLE bad ADD next bigint GENERATED ALWAYS AS (line + 1) STORED",
                     "ALTER TABLE bad ADD note checked", "ALTER TABLE bad ALTER message TYPE checked"):
            self.assertRaisesRegex(SqlError, "cannot retry reject table|not a reject table", self.cluster.sql,
                                   f"BEGIN; {code}; {RETRY}")
        self.run_as("etl", """CREATE FUNCTION plant() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                CREATE TRIGGER hook AFTER DELETE ON bad FOR EACH ROW EXECUTE FUNCTION hook();
                RETURN NULL; END $$;
            CREATE TRIGGER plant AFTER INSERT ON t EXECUTE FUNCTION plant()""")
        self.assertRaisesRegex(SqlError, 'it has trigger "hook"', self.sql, RETRY)

    def test_trigger_that_only_the_caller_can_have_made(self):
        self.sql(self.copy_from_file("secret", "(on_error reject, reject_table other)", "x\n"))
        self.assertEqual(self.sql("""CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN INSERT INTO secret VALUES (0); RETURN NULL; END';
            CREATE TRIGGER audit AFTER UPDATE ON other FOR EACH ROW EXECUTE FUNCTION audit();
            SELECT * FROM parallel_copy.retry('other'); TABLE secret"""), "0|1|0|0\n0")
        self.sql("GRANT TRIGGER ON other TO clerk; REVOKE ALL ON other FROM clerk")
        self.assertRaisesRegex(SqlError, "has trigger", self.sql, "SELECT parallel_copy.retry('other')")

    def test_rights_of_the_caller(self):
        self.run_as("etl", "REVOKE INSERT ON t FROM etl")
        self.assertRaisesRegex(SqlError, "permission denied for table t", self.run_as, "etl", RETRY)
        self.run_as("etl", "REVOKE SELECT ON bad FROM clerk")
        self.assertRaisesRegex(SqlError, "permission denied for table bad", self.run_as, "clerk", RETRY)

    def test_after_dump_and_restore(self):
        self.sql("CREATE DATABASE restored")
        self.addCleanup(self.sql, "DROP DATABASE restored (FORCE)")
        self.cluster.psql(self.cluster.run("pg_dump", "postgres"), database="restored")
        self.assertEqual(self.cluster.sql(f"""{RETRY}; SET ROLE etl;
            SELECT * FROM parallel_copy.retry('bad', trust => true); TABLE t""", database="restored"),
                         "0|0|0|1\n1|0|0|0\n1|etl")
        self.assertNotIn("seals", self.cluster.run("pg_dump", "--data-only", "postgres"))

    def test_after_a_refresh_of_all_views(self):
        self.sql("REFRESH MATERIALIZED VIEW parallel_copy.seals")
        self.assert_retry("1|0|0|0", ["1|etl"])

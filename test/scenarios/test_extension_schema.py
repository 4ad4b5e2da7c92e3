"""Whoever made the schema parallel_copy before CREATE EXTENSION gains nothing by it."""

from activation import CREATE, OnInactiveServer

OVERLOAD = "CREATE FUNCTION parallel_copy.explain(text) RETURNS int RETURN 1;"


class SchemaOfAnotherRole(OnInactiveServer):
    def setUp(self):
        super().setUp()
        self.sql("CREATE SCHEMA parallel_copy", user="plain")

    def assert_refused(self, what):
        result = self.cluster.execute(CREATE, database="shop", check=False)
        self.assertRegex(result.messages, f"ERROR: .* holds {what} of role .*not a superuser")
        self.assert_inactive()

    def test_operator_is_not_used(self):
        self.sql("""
            CREATE FUNCTION parallel_copy.planted(bigint, int) RETURNS bigint RETURN 0;
            CREATE OPERATOR parallel_copy.& (leftarg = bigint, rightarg = int,
                                             function = parallel_copy.planted)""", user="plain")
        self.sql(CREATE)
        self.sql("DROP OPERATOR parallel_copy.& (bigint, int) RESTRICT")

    def test_only_superusers_own_it_or_create_in_it(self):
        self.sql("""GRANT CREATE ON SCHEMA parallel_copy TO PUBLIC, pg_database_owner;
                    CREATE TABLE parallel_copy.kept (n int)""", user="plain")
        self.sql(CREATE)
        self.assertEqual(self.sql("""
            SELECT nspowner::regrole, has_schema_privilege(oid, 'CREATE'), has_schema_privilege(oid, 'USAGE')
            FROM pg_namespace WHERE nspname = 'parallel_copy'""", user="plain"), "postgres|f|t")

    def test_overload(self):
        self.sql(OVERLOAD, user="plain")
        self.assert_refused('function "explain"')

    def test_overload_in_an_open_transaction(self):
        with self.session(user="plain") as owner:
            owner.sql("BEGIN;" + OVERLOAD)
            self.assert_refused('function "explain"')

    def test_overload_made_before_the_commit(self):
        with self.session() as creator:
            creator.sql("BEGIN;" + CREATE)
            self.sql(OVERLOAD, user="plain")
            creator.send("COMMIT;")
            self.assertIn('holds function "explain"', creator.wait(check=False).messages)

    def test_domain_that_could_be_renamed(self):
        self.sql("CREATE DOMAIN parallel_copy.harmless AS text", user="plain")
        self.assert_refused('type "harmless"')

    def test_callers_search_path_is_kept(self):
        self.assertEqual(self.sql(f"BEGIN; SET LOCAL search_path = mine; {CREATE} SHOW search_path"), "mine")

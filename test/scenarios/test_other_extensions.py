"""Loads beside extensions that watch statements, or add types and index methods."""

import random
import re
import unittest

from faults import IN_WORKERS, rows
from harness import LONG, Scenario, SqlError


class WithExtension(Scenario):
    def require(self, cluster, name):
        if not cluster.has_extension(name):
            self.skipTest(f"this server does not have {name}")


class Watchers(WithExtension):
    """The library that is loaded last sees a statement first."""

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster(IN_WORKERS)
        cls.path = cls.cluster.write_file("input", rows(20000))

    def preload(self, watcher, ours_first):
        self.require(self.cluster, watcher)
        libraries = ["parallel_copy", watcher] if ours_first else [watcher, "parallel_copy"]
        self.cluster.configure({"shared_preload_libraries": ",".join(libraries)})
        self.cluster.restart()
        self.cluster.sql(f"CREATE EXTENSION IF NOT EXISTS {watcher}; DROP TABLE IF EXISTS t;"
                         "CREATE TABLE t (n int, s text)")

    def statistics(self, options):
        """Calls, rows, bytes of WAL and dirtied blocks for each entry that a load makes."""
        self.cluster.sql("TRUNCATE t; SELECT pg_stat_statements_reset()")
        self.cluster.sql(f"COPY t FROM '{self.path}' ({options})")
        self.assertEqual(self.cluster.sql("SELECT count(*) FROM t"), "20000")
        entries = self.cluster.sql("SELECT calls, rows, wal_bytes, shared_blks_dirtied "
                                   "FROM pg_stat_statements WHERE query LIKE 'COPY%'")
        return [[int(value) for value in entry.split("|")] for entry in entries.splitlines()]

    def assert_counted_as_stock(self):
        [stock], [ours] = self.statistics("format text"), self.statistics("parallel 2")
        self.assertEqual(ours[:2], [1, 20000])
        for actual, expected in zip(ours, stock):
            self.assertAlmostEqual(actual, expected, delta=expected / 2)
        self.cluster.sql("SELECT pg_stat_statements_reset(); SET pg_stat_statements.track_utility = off;"
                         f"COPY t FROM '{self.path}' (parallel 2)")
        self.assertEqual(self.cluster.sql("SELECT 1 FROM pg_stat_statements WHERE query LIKE 'COPY%'"), "")

    def test_pg_stat_statements_after_ours(self):
        self.preload("pg_stat_statements", ours_first=True)
        self.assert_counted_as_stock()

    def test_pg_stat_statements_before_ours(self):
        self.preload("pg_stat_statements", ours_first=False)
        self.assert_counted_as_stock()

    def audit(self, settings, options):
        """The entries for a load, without their numbers and the statement's text."""
        start = len(self.cluster.log())
        self.cluster.sql(f"{settings}; COPY t FROM '{self.path}' ({options})")
        return re.findall(r"AUDIT: (\w+),\d+,\d+,((?:[^,]*,){4})", self.cluster.log()[start:])

    def assert_audited(self):
        self.cluster.sql("DROP ROLE IF EXISTS auditor; CREATE ROLE auditor; GRANT INSERT ON t TO auditor")
        for settings in ("SET pgaudit.log = write", "SET pgaudit.log = write; SET pgaudit.log_relation = on",
                         "SET pgaudit.role = auditor"):
            with self.subTest(settings):
                stock = self.audit(settings, "format text")
                self.assertNotEqual(stock, [])
                self.assertEqual(self.audit(settings, "parallel 2"), stock)

        for options in ("header by_name", "dialect auto"):
            with self.subTest("a program whose header fails", options=options):
                start = len(self.cluster.log())
                failed = self.cluster.execute("SET pgaudit.log = write; COPY t FROM PROGRAM 'echo n,n,n,n,n' "
                                              f"(parallel 2, format csv, {options})", check=False)
                self.assertIsNotNone(failed.sqlstate)
                self.assertEqual(len(re.findall(r"AUDIT: .*WRITE,COPY,", self.cluster.log()[start:])), 1)

        # The load runs within another statement, and the workers and the leader run statements of their own.
        self.cluster.sql("""
            CREATE TABLE parents (n int PRIMARY KEY); INSERT INTO parents SELECT generate_series(1, 20000);
            CREATE FUNCTION positive(n int) RETURNS bool STABLE PARALLEL SAFE LANGUAGE plpgsql
                AS 'BEGIN RETURN n > 10 OR (SELECT n > 0); END';
            TRUNCATE t; ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES parents, ADD CHECK (positive(n))""")
        self.addCleanup(self.cluster.sql, "DROP TABLE parents CASCADE; DROP FUNCTION positive CASCADE")
        start = len(self.cluster.log())
        self.cluster.sql("SET pgaudit.log = 'all'; SET pgaudit.log_relation = on;"
                         f"DO $$ BEGIN COPY t FROM '{self.path}' (parallel 2); END $$")
        self.assertRegex(self.cluster.log()[start:], r"WRITE,\w+,TABLE,public.t,")

    def test_pgaudit_after_ours(self):
        self.preload("pgaudit", ours_first=True)
        self.assert_audited()

    def test_pgaudit_before_ours(self):
        self.preload("pgaudit", ours_first=False)
        self.assert_audited()


@unittest.skipUnless(LONG, "long form only")
class TypesAndIndexes(WithExtension):
    def load_both_ways(self, extension, column, index, values):
        """Fills the tables `stock` and `ours`, the second from text and then again from binary."""
        cluster = self.start_cluster({"shared_preload_libraries": "parallel_copy", "enable_seqscan": "off",
                                      "jit": "off", "parallel_copy.chunk_size": "8kB", **IN_WORKERS})
        self.require(cluster, extension)
        path = cluster.write_file("input", "".join(f"{n}\t{value}\n" for n, value in enumerate(values)))
        cluster.sql(f"""
            CREATE EXTENSION {extension};
            CREATE TABLE stock (n int PRIMARY KEY, v {column}); CREATE INDEX ON stock USING {index};
            CREATE TABLE ours (LIKE stock INCLUDING ALL);
            COPY stock FROM '{path}'; COPY stock TO '{path}.binary' (format binary)""", timeout=600)
        for source in (f"'{path}' (parallel 3)", f"'{path}.binary' (format binary, parallel 3)"):
            cluster.sql(f"TRUNCATE ours; COPY ours FROM {source}", timeout=600)
            self.assert_same(cluster, "SELECT md5(string_agg(v::text, ' ' ORDER BY n)) FROM {}")
        return cluster

    def assert_same(self, cluster, query):
        self.assertEqual(cluster.sql(query.format("ours")), cluster.sql(query.format("stock")))

    def test_pgvector_with_hnsw(self):
        generator = random.Random(1)
        vectors = [str([generator.randrange(1000) for _ in range(4)]) for _ in range(3000)]
        cluster = self.load_both_ways("vector", "vector(4)", "hnsw (v vector_l2_ops)", vectors)
        found = cluster.sql("SELECT count(*) FROM stock s "
                            "WHERE s.n = (SELECT n FROM ours ORDER BY v <-> s.v LIMIT 1)", timeout=600)
        self.assertGreater(int(found), 2950, "the search is approximate, but should miss few")

    def test_pgvector_has_a_decoder(self):
        generator = random.Random(1)
        vectors = ["[0]", "[-0,+1,.5,5.,1e-3]", "[ 1 ,  2 ] ", "[1e-40]", str([1] * 16000).replace(" ", "")]
        vectors += [str([generator.gauss(0, 1) for _ in range(n)]) for n in range(1, 600)]
        cluster = self.load_both_ways("vector", "vector", "btree (n)", vectors)
        self.assert_same(cluster, "SELECT count(*) FROM {} t JOIN stock s USING (n) "
                                  "WHERE record_image_eq(t, ROW(s.*))")
        cluster.sql("CREATE EXTENSION parallel_copy; CREATE TABLE pairs (v vector(2))")
        is_fast = cluster.sql("SELECT fast_path FROM parallel_copy.explain('ours') WHERE name = 'v'")
        self.assertEqual(is_fast, "t")
        for bad, message in (("[1,2,3]", "expected 2 dimensions"), ("[]", "at least 1 dimension"),
                             ("[1,nan]", "NaN not allowed"), ("[1,1e39]", "out of range"),
                             ("[1,2,]", "syntax"), (str([1] * 65538), "more than 16000")):
            path = cluster.write_file("bad", bad + "\n")
            with self.assertRaisesRegex(SqlError, message):
                cluster.sql(f"COPY pairs FROM '{path}' (parallel 2)")

    def test_postgis_with_gist(self):
        generator = random.Random(1)

        def points(count):
            return ",".join(f"{generator.uniform(0, 90)} {generator.uniform(0, 90)}" for _ in range(count))

        shapes = [f"SRID=4326;LINESTRING({points(2 if n % 100 else 2000)})" for n in range(5000)]
        cluster = self.load_both_ways("postgis", "geometry(LineString, 4326)", "gist (v)", shapes)
        self.assert_same(cluster, "SELECT sum(n) FROM {} WHERE v && ST_MakeEnvelope(50, 50, 60, 60, 4326)")

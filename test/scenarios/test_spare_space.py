"""The room that a load finds in a table, and the pages that it leaves unused in an index."""

from faults import WORKERS, FaultScenario, rows


class SpareSpace(FaultScenario):
    def test_rows_in_reused_space_are_counted_once(self):
        source = self.file(rows(5000))
        self.client.sql(f"COPY t FROM {source}; DELETE FROM t WHERE n % 10 > 0")
        self.client.sql("VACUUM t")
        size = int(self.client.sql("SELECT pg_relation_size('t')"))
        self.client.sql(f"COPY t FROM {source} (parallel 2)")
        self.assertLess(int(self.client.sql("SELECT pg_relation_size('t')")), size * 1.5)

        self.client.sql("SELECT pg_stat_force_next_flush()")
        self.client.sql("SELECT")
        self.wait_for(f"SELECT count(*) = 0 FROM {WORKERS}")
        self.assertEqual(self.observer.sql("SELECT pg_stat_get_tuples_inserted('t'::regclass)"), "10000")

    def test_spare_index_pages_survive_a_crash(self):
        # The repeats at the end take far fewer pages than their number suggests.
        source = self.file("".join(f"{n}\t{min(n, 15200):<400}\n" for n in range(10001, 16001)))
        self.client.sql('CREATE EXTENSION pgstattuple; CREATE INDEX tested ON t (s COLLATE "C")')
        self.client.sql(f"COPY t FROM {source} (parallel 1)")
        spare = "SELECT deleted_pages FROM pgstatindex('tested')"
        before = self.client.sql(spare)
        self.assertGreater(int(before), 0)
        self.cluster.restart("immediate")
        self.assertEqual(self.cluster.sql(spare), before)

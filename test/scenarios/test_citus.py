"""Loads into the tables of a real Citus, with a coordinator and two nodes."""

import re
import unittest
from pathlib import Path

from harness import Scenario, form_citus_cluster
from managed_tables import COLUMNS, COUNT, MANY, ROWS, SETTINGS, ManagedTable, lines, row

MANUAL = Path(__file__).resolve().parents[2] / "docs/managed.md"


class WithCitus(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({**SETTINGS, "citus.shard_count": 4})
        if not cls.cluster.has_extension("citus"):
            raise unittest.SkipTest("this server does not have Citus")
        cls.nodes = [cls.start_shared_cluster({**SETTINGS, "parallel_copy.log_min_duration": 0})
                     for _ in range(2)]
        form_citus_cluster(cls.cluster, cls.nodes)
        cls.cluster.sql("CREATE EXTENSION parallel_copy")


class Distributed(ManagedTable, WithCitus):
    def manage(self):
        self.sql("SELECT create_distributed_table('t', 'device')")

    def rows_on(self, node):
        shards = node.sql("SET citus.show_shards_for_app_name_prefixes = '*';"
                          "SELECT oid::regclass FROM pg_class WHERE relname ~ '^t_[0-9]+$'").split()
        return sum(int(node.sql(f"SELECT count(*) FROM {shard}")) for shard in shards)

    def reset_nodes(self):
        for node in self.nodes:
            node.sql("ALTER SYSTEM RESET parallel_copy.default_workers; SELECT pg_reload_conf()")

    def test_rows_lie_where_citus_looks_for_them(self):
        self.create()
        self.load(ROWS)
        self.assertEqual(sum(map(self.rows_on, self.nodes)), COUNT)
        for device in range(7):
            self.assertEqual(self.sql(f"SELECT count(*) FROM t WHERE device = {device}"),
                             str(len(ROWS[device::7])))

    def test_a_row_without_a_distribution_value(self):
        self.create()
        rows = [*ROWS, "2024-01-01,,1,x"]
        self.assertEqual(self.copy(rows).sqlstate, "22004")
        self.assertIn(f"{COUNT} rows loaded, 1 rejected", self.load(rows, ", on_error reject").messages)

    def test_partitions(self):
        self.sql(f"""CREATE TABLE t ({COLUMNS}) PARTITION BY RANGE (at);
            CREATE TABLE t_january PARTITION OF t FOR VALUES FROM ('2024-01-01') TO ('2024-02-01')""")
        self.manage()
        self.assert_refused(ROWS, "no partition")
        self.load(ROWS, ", on_error reject")
        self.load(ROWS[:5], target="t_january")
        self.assert_holds([*ROWS[:31 * 72], *ROWS[:5]])

    def test_foreign_key_to_a_reference_table(self):
        self.sql("""CREATE TABLE parents (id int PRIMARY KEY); SELECT create_reference_table('parents')""")
        self.create(then="ALTER TABLE t ADD FOREIGN KEY (device) REFERENCES parents")
        self.load(range(7), target="parents")
        self.assert_refused([*MANY, "2024-01-01,7,1,x"], "violates foreign key", ", on_error reject")
        self.load(MANY)
        self.assert_holds(MANY)

    def test_nodes_load_their_shards_in_workers(self):
        [recipe] = re.findall(r"(?ms)^```postgresql\n(.*?)^```", MANUAL.read_text())
        self.addCleanup(self.reset_nodes)
        self.cluster.sql(recipe)
        for node in self.nodes:
            node.wait_until("SELECT current_setting('parallel_copy.default_workers') = '2'")
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device)")
        starts = [len(node.log()) for node in self.nodes]
        self.load(ROWS[::2])
        for node, start in zip(self.nodes, starts):
            self.assertRegex(node.log()[start:], r"(?s)load into [^:]*t_\d+.*Workers \(2\)")
        self.assert_refused(ROWS, "duplicate key")
        self.load(ROWS, ", on_conflict ignore")
        self.assert_holds(ROWS)

    def test_a_node_dies_in_mid_load(self):
        self.create()
        self.session.send(f"COPY t FROM STDIN (format csv, parallel 2);\n{lines(MANY * 3)}")
        victim = self.nodes[1]
        victim.wait_until("SELECT count(*) > 0 FROM pg_stat_activity WHERE backend_xid IS NOT NULL")
        victim.kill()
        self.session.send(f"{lines(MANY)}\\.")
        reply = self.session.wait(check=False)
        victim.start()
        self.assertTrue(reply.failed, reply)
        self.assertEqual([self.rows_on(node) for node in self.nodes], [0, 0])
        self.load(ROWS)
        self.assert_holds(ROWS)

    def test_a_default_with_a_subtransaction(self):
        self.create(f"{COLUMNS}, CHECK (reading >= 0)", """
            CREATE FUNCTION unmarked() RETURNS text LANGUAGE plpgsql
                AS $$ BEGIN RETURN 'x'; EXCEPTION WHEN OTHERS THEN END $$;
            ALTER TABLE t ALTER note SET DEFAULT unmarked(); SET maintenance_work_mem = '1MB'""")
        self.load([text[:-2] for text in (*MANY, row(1, -1))], ", on_error reject",
                  "t (at, device, reading)")
        self.load([text[:-2] for text in ROWS], target="t (at, device, reading)")
        self.assert_holds([*MANY, *ROWS])

    def test_rules_are_not_followed(self):
        self.create(then="CREATE RULE nothing AS ON INSERT TO t DO INSTEAD NOTHING")
        self.load(ROWS)
        self.assert_holds(ROWS)

    def test_a_new_table_in_a_distributed_schema(self):
        self.sql("CREATE SCHEMA tenant; SELECT citus_schema_distribute('tenant')")
        self.load(["id,name", "1,a", "2,b"], ", header, create_table", "tenant.fresh")
        self.assertEqual([node.sql("SELECT sum(id) FROM tenant.fresh") for node in self.nodes], ["3", "3"])

    def test_rejects_and_history_stay_local(self):
        self.create()
        self.load(ROWS[:1], ", on_error reject, reject_table bad, load_history history")
        self.sql("SELECT create_reference_table('bad'), create_reference_table('history')")
        for options in ("on_error reject, reject_table bad", "load_history history"):
            self.assert_refused(ROWS, "cannot be a table that Citus manages", f", {options}")

    def test_its_own_options_stay_its_own(self):
        self.sql(f"CREATE TABLE t ({COLUMNS}); SELECT create_distributed_table('t', 'device', 'append')")
        shard = self.sql("SELECT master_create_empty_shard('t')")
        self.sql("SET parallel_copy.default_workers = 2;"
                 f"COPY t FROM STDIN (format csv, append_to_shard {shard});\n{row(1)}\n\\.")
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "1")


class Reference(ManagedTable, WithCitus):
    def manage(self):
        self.sql("SELECT create_reference_table('t')")

    def test_each_node_has_every_row(self):
        self.create()
        self.load(ROWS)
        self.assertEqual([node.sql("SELECT count(*) FROM t") for node in self.nodes], [str(COUNT)] * 2)

    def test_a_parent_may_come_after_its_child(self):
        self.create("id int PRIMARY KEY, parent int REFERENCES t", "SET maintenance_work_mem = '1MB'")
        for options in ("", ", on_conflict update"):
            self.sql("TRUNCATE t")
            self.assertEqual(self.load((f"{n},7999" for n in range(8000)), options).tags, ["COPY 8000"])


class LocalToTheCoordinator(ManagedTable, WithCitus):
    def manage(self):
        self.sql("SELECT citus_add_local_table_to_metadata('t')")

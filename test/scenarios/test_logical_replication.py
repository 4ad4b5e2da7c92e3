"""Logical decoding sees the rows of a load as it sees those of stock COPY."""

import uuid

import indexed_table
from harness import LONG, Scenario
from loads import PARALLEL, PRELOADED, STOCK, digest

ROWS = 20000 if LONG else 2000
SETTINGS = {**PRELOADED, "wal_level": "logical", "logical_decoding_work_mem": "64kB",
            "max_prepared_transactions": 4, "wal_retrieve_retry_interval": "50ms"}
TABLES = f"""
    CREATE TABLE plain ({indexed_table.COLUMNS}, PRIMARY KEY (id));
    CREATE TABLE parted ({indexed_table.COLUMNS}, PRIMARY KEY (id)) PARTITION BY HASH (id);
    CREATE TABLE part_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE part_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE TABLE bad (loaded_at timestamptz, target text, file text, line bigint, column_name text,
        sqlstate text, message text, raw bytea);
    CREATE TABLE marks (name text);"""


class Publisher(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster(SETTINGS)
        cls.cluster.sql(TABLES)
        # Runs of wide rows alternate with runs of short ones, so that some chunks have no TOAST at all.
        # A run of wide rows ends with a huge one, so that other workers log short rows in the meantime.
        cls.inputs = [
            indexed_table.export(cls.cluster, f"part_{part}", f"""(
                SELECT id, label, hashed, tags, spot, area, serial, code,
                    CASE WHEN id % 500 = 100 THEN repeat(body, 100) WHEN id % 500 < 100 THEN body
                        ELSE 'short' END
                FROM {indexed_table.rows(part * ROWS + 1, (part + 1) * ROWS, wide_every=5)} r)""")
            for part in range(2)]

    def setUp(self):
        self.cluster.sql("TRUNCATE plain, parted, bad")

    def copy(self, table, part=0, options=PARALLEL):
        return f"COPY {table} FROM '{self.inputs[part]}' {options};"


class Decoding(Publisher):
    def decode(self, script, *options):
        """The rows that test_decoding prints for a script: their number, their digest, and lost values."""
        arguments = "".join(f", '{option}', 'on'" for option in options)
        return self.cluster.sql(f"""
            TRUNCATE plain, parted;
            SELECT FROM pg_create_logical_replication_slot('s' || pg_backend_pid(), 'test_decoding', true);
            {script};
            SELECT count(*), sum(hashtextextended(data, 0)), count(*) FILTER (WHERE data ~ 'unchanged-toast')
            FROM pg_logical_slot_get_changes('s' || pg_backend_pid(), NULL, NULL {arguments})
            WHERE data LIKE 'table %: INSERT: %'""").splitlines()[-1].split("|")

    def assert_decodes_as_stock(self, script, count, *options):
        decoded = self.decode(script(PARALLEL), *options)
        self.assertEqual(decoded, self.decode(script(STOCK), *options))
        self.assertEqual((decoded[0], decoded[2]), (str(count), "0"))

    def test_toast_among_short_rows(self):
        # Only by chance does a worker log rows amid another's TOAST value, and most often in partitions.
        for table in ("plain", *["parted"] * 4):
            with self.subTest(table):
                self.assert_decodes_as_stock(lambda options: self.copy(table, 0, options), ROWS)

    def test_reused_free_space(self):
        self.assert_decodes_as_stock(lambda options: f"""
            {self.copy("plain", 0, options)} DELETE FROM plain WHERE id % 3 > 0; VACUUM plain;
            {self.copy("plain", 1, options)}""", 2 * ROWS)

    def test_freeze(self):
        frozen = {STOCK: "WITH (freeze)", PARALLEL: "WITH (freeze, parallel 3)"}
        self.assert_decodes_as_stock(
            lambda options: f"BEGIN; TRUNCATE plain; {self.copy('plain', 0, frozen[options])} COMMIT", ROWS)

    def test_rows_carry_the_origin(self):
        self.cluster.sql("SELECT pg_replication_origin_create('elsewhere')")
        # A commit with the origin would hide the whole transaction, whatever its rows say.
        self.assert_decodes_as_stock(lambda options: f"""
            BEGIN; SELECT pg_replication_origin_session_setup('elsewhere');
            {self.copy("parted", 0, options)}
            SELECT pg_replication_origin_session_reset();
            {self.copy("parted", 1, options)} COMMIT""", ROWS, "only-local")


class Subscribers(Publisher):
    """Each subscriber is another database of the same server."""

    subscriptions = {"at_commit": "streaming = off", "streamed": "streaming = on, two_phase = on"}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.sql("CREATE PUBLICATION everything FOR ALL TABLES")
        for name, options in cls.subscriptions.items():
            cls.cluster.sql(f"""CREATE DATABASE {name};
                SELECT pg_create_logical_replication_slot('{name}', 'pgoutput')""")
            cls.cluster.sql(f"""{TABLES}
                CREATE SUBSCRIPTION {name} CONNECTION '{cls.cluster.conninfo()}' PUBLICATION everything
                WITH (create_slot = off, copy_data = off, disable_on_error = on, {options})""", database=name)

    def assert_replicated(self, script, count, table="parted"):
        mark = uuid.uuid4()
        self.cluster.sql(f"{script}; INSERT INTO marks VALUES ('{mark}')")
        expected = self.cluster.sql(digest(table))
        self.assertEqual(expected.split("|")[0], str(count))
        for name in self.subscriptions:
            self.cluster.wait_until(f"""
                SELECT NOT subenabled OR EXISTS (SELECT FROM marks WHERE name = '{mark}')
                FROM pg_subscription WHERE subname = '{name}'""", database=name)
            self.assertEqual(self.cluster.sql(digest(table), database=name), expected, name)

    def test_plain_table(self):
        self.assert_replicated(self.copy("plain"), ROWS, "plain")
        self.cluster.wait_until(
            "SELECT stream_txns > 0 FROM pg_stat_replication_slots WHERE slot_name = 'streamed'")

    def test_partitions(self):
        self.assert_replicated(self.copy("parted"), ROWS)

    def test_rejects_and_conflicts(self):
        rows = self.inputs[0].read_text().splitlines(keepends=True)[:ROWS // 2]

        def copy(table, count, action):
            again = (row.replace("\t", f"\t{action} ", 1) + "bad\n" for row in rows[4:count:5])
            path = self.cluster.write_file(f"dirty_{count}", "".join([*rows[:count], *again]))
            return f"COPY {table} FROM '{path}' (parallel 3, on_error reject, reject_table bad {action});"

        self.assert_replicated(copy("plain", ROWS // 4, ""), ROWS // 4, "plain")
        self.assert_replicated(copy("plain", ROWS // 2, ", on_conflict update"), ROWS // 2, "plain")
        self.assert_replicated(f"""BEGIN; {copy("parted", ROWS // 4, ", on_conflict ignore")}
            SAVEPOINT s; {copy("parted", ROWS // 2, ", on_conflict update")} COMMIT""", ROWS // 2)
        self.assert_replicated("", 7 * ROWS // 20, "bad")

    # Without the first INSERT, the server itself would log whose subtransaction the load is in.
    def test_savepoints(self):
        self.assert_replicated(f"""
            BEGIN; INSERT INTO marks VALUES ('');
            SAVEPOINT dropped; {self.copy("parted", 0)} ROLLBACK TO dropped;
            SAVEPOINT kept; {self.copy("parted", 1)} RELEASE kept; COMMIT""", ROWS)

    def test_exception_blocks(self):
        self.assert_replicated(f"""
            DO $$ BEGIN
                INSERT INTO marks VALUES ('');
                BEGIN {self.copy("plain", 0)} EXCEPTION WHEN unique_violation THEN END;
                BEGIN {self.copy("plain", 0)} EXCEPTION WHEN unique_violation THEN END;
            END $$""", ROWS, "plain")

    def test_prepared_transactions(self):
        self.assert_replicated(f"""
            BEGIN; {self.copy("parted", 0)} PREPARE TRANSACTION 'dropped';
            BEGIN; {self.copy("parted", 1)} PREPARE TRANSACTION 'kept';
            ROLLBACK PREPARED 'dropped'; COMMIT PREPARED 'kept'""", ROWS)

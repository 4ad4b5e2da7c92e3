"""Loads into the hypertables of a real TimescaleDB, whose own COPY is the oracle."""

import random
import re
import unittest

from harness import Scenario
from loads import digest
from managed_tables import COLUMNS, COUNT, MANY, ROWS, SETTINGS, ManagedTable, lines, row

ONLY_PARSING = "can use workers only to parse"
SHUFFLED = random.Random(1).sample(ROWS, COUNT)
CHUNKS = "SELECT inhrelid::regclass FROM pg_inherits WHERE inhparent = 't'::regclass ORDER BY inhrelid"
FUNCTIONS = """
    CREATE TABLE events (n serial, what text);
    CREATE FUNCTION note_event() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO events (what) VALUES (TG_WHEN || ' ' || (SELECT count(*) FROM t)); RETURN NULL; END $$;
    CREATE FUNCTION note_added() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO events (what) SELECT sum(reading) FROM added; RETURN NULL; END $$;
    CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF NEW.device = 0 THEN RETURN NULL; END IF;
        IF NEW.note = 'late' THEN NEW.at := NEW.at + interval '1 year'; END IF;
        NEW.note := 'marked'; RETURN NEW; END $$;
    CREATE FUNCTION count_earlier() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        NEW.reading := (SELECT count(*) FROM t); RETURN NEW; END $$;"""


def without_ids(text):
    return re.sub(r"_hyper_\d+_\d+_chunk|(?<=[\" ])(\d+_)+|(?<=constraint_)\d+", "", text)


class WithTimescale(Scenario):
    dimensions = "'at'"

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.start_shared_cluster({**SETTINGS, "max_locks_per_transaction": 256})
        if not cls.cluster.has_extension("timescaledb"):
            raise unittest.SkipTest("this server does not have TimescaleDB")
        cls.cluster.configure({"shared_preload_libraries": "timescaledb",
                               "timescaledb.telemetry_level": "off", "timescaledb.max_background_workers": 0})
        cls.cluster.restart()
        cls.cluster.sql("CREATE EXTENSION timescaledb; CREATE EXTENSION parallel_copy;"
                        f"CREATE EXTENSION amcheck; {FUNCTIONS}")

    def manage(self):
        self.sql(f"SELECT create_hypertable('t', {self.dimensions})")


class Hypertable(ManagedTable):
    def test_a_refusal_comes_before_a_later_bad_value(self):
        self.create(f"{COLUMNS}, CHECK (reading >= 0)")
        for later in (["never,1,1,x"], [*ROWS, "never,1,1,x"], ['"open']):
            self.assert_refused([*ROWS, row(1, -1), *later], "violates check")


class WrittenByWorkers(Hypertable, WithTimescale):
    def load(self, *arguments, **named):
        reply = super().load(*arguments, **named)
        self.assertNotIn(ONLY_PARSING, reply.messages)
        return reply

    def contents(self):
        """The ranges, rows and indexes of each chunk, in the order in which they were created."""
        return [without_ids(self.sql(f"""
            SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = '{chunk}'::regclass
                ORDER BY 1;
            SELECT count(bt_index_check(indexrelid, true)) FROM pg_index WHERE indrelid = '{chunk}'::regclass;
            {digest(chunk)}""")) for chunk in self.sql(CHUNKS).split()]

    def assert_like_its_own(self, rows, columns=COLUMNS, then="", target="t", handed_over=False):
        """Returns the reply to our load."""
        path = self.cluster.write_file("input.csv", lines(rows))
        outcomes = []
        for options in ("", ", parallel 2"):
            self.create(columns, f"TRUNCATE events RESTART IDENTITY; {then}")
            reply = self.run_copy(f"COPY {target} FROM '{path}' (format csv{options})")
            reports = [without_ids(report) for report in reply.reports if ONLY_PARSING not in report]
            if handed_over:
                reports = [re.sub(r"(line \d+): .*", r"\1", report) for report in reports]
            outcomes.append((reply.tags, reports, self.contents(),
                             self.sql(f"SELECT count(*) FROM ONLY t; {digest('events')}")))
        self.assertEqual(outcomes[1], outcomes[0])
        self.assertEqual(ONLY_PARSING in reply.messages, handed_over, reply.messages)
        return reply

    def test_chunks_by_time(self):
        early = ["1969-12-31 23:59:59.999999,1,1,x", "1970-01-01,1,1,x", "0044-03-15 BC,,,"]
        for rows in (ROWS, SHUFFLED, early):
            self.assertFalse(self.assert_like_its_own(rows).failed)

    def test_chunks_by_time_and_hash(self):
        for column in ("device", "note", "reading"):
            with self.subTest(column):
                self.dimensions = f"'at', '{column}', 3"
                self.assert_like_its_own([row(n, note=n % 50 or "") for n in range(0, 1200, 3)])
                self.assertGreater(len(self.sql(CHUNKS).split()), 6)

    def test_other_types_of_time(self):
        for kind, interval, values in (
                ("smallint", 20000, (-32768, -20001, -20000, -1, 0, 19999, 20000, 32767)),
                ("int", 1000, (-2**31, -1000, 999, 1000, 2**31 - 1)),
                ("bigint", 10**15, (-10**18, 0, 10**18)),
                ("date", "interval '30 days'", ("1969-12-31", "1970-01-01", "1970-01-31", "2024-02-29")),
                ("timestamp", "interval '1 hour'", ("1900-01-01", "2024-01-01 0:59:59", "2024-01-01 1:00"))):
            with self.subTest(kind):
                self.dimensions = f"'at', chunk_time_interval => {interval}"
                self.assertFalse(self.assert_like_its_own(values, f"at {kind} NOT NULL").failed)

    def test_old_chunks_of_another_size_and_layout(self):
        self.dimensions = "'at', 'device', 2"
        self.assert_like_its_own(SHUFFLED, f"gone int, {COLUMNS}", """
            INSERT INTO t (at, device) VALUES ('2024-01-10', 1), ('2024-01-20', 2), ('2024-01-20', 3);
            SELECT set_chunk_time_interval('t', interval '17 days'), set_number_partitions('t', 3);
            ALTER TABLE t DROP gone""")

    def test_what_timescaledb_refuses(self):
        columns = f"{COLUMNS} NOT NULL, CHECK (reading >= 0), UNIQUE (at, device)"
        for bad, sqlstate in ((",1,1,x", "23502"), (row(COUNT, note=""), "23502"), (row(COUNT, -1), "23514"),
                              (ROWS[7], "23505"), (row(COUNT, "one"), "22P02")):
            with self.subTest(bad):
                self.assertEqual(self.assert_like_its_own([*ROWS, bad], columns).sqlstate, sqlstate)

    def test_what_only_timescaledb_can_place(self):
        for time in ("infinity", "-infinity", "294270-01-01"):
            with self.subTest(time):
                self.assert_like_its_own([*ROWS[:500], f"{time},1,1,x"], handed_over=True)
        self.dimensions = "'at', 'note', 2, partitioning_func => 'pg_catalog.hashtext'"
        self.assert_like_its_own([row(1, note="a")], handed_over=True)

    def test_times_from_defaults(self):
        default = "least(timestamptz '2024-01-01', now())"
        self.assert_like_its_own(range(500), f"n int, at timestamptz DEFAULT {default}", target="t (n)")
        self.dimensions = "'at', chunk_time_interval => 200"
        self.assert_like_its_own(range(500), "n int, at serial", target="t (n)", handed_over=True)

    def test_triggers(self):
        for trigger, handed_over in (
                ("BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION mark()", False),
                ("AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note_event()", False),
                ("AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_added()", False),
                ("BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION count_earlier()", True),
                ("BEFORE INSERT ON t EXECUTE FUNCTION note_event()", True)):
            with self.subTest(trigger):
                reply = self.assert_like_its_own(SHUFFLED[:300], then=f"CREATE TRIGGER it {trigger}",
                                                 handed_over=handed_over)
                self.assertFalse(reply.failed, reply.messages)

    def test_defaults_and_triggers_take_turns(self):
        self.sql("""
            CREATE FUNCTION next_number() RETURNS int LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
            CREATE FUNCTION note_drawn() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN NEW.drawn := currval('t_id_seq'); RETURN NEW; END $$""")
        self.sql("SET parallel_copy.on_fallback = silent")
        trigger = "CREATE TRIGGER it BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION note_drawn()"
        for default in ("0", "next_number()"):
            columns = f"{COLUMNS}, id serial, drawn int, n int DEFAULT {default}, PRIMARY KEY (at)"
            target = "t (at, device, reading, note)"
            self.assert_like_its_own(ROWS[:200], columns, trigger, target)
            expected = self.contents()
            self.create(columns, trigger)
            self.load(ROWS[:200], ", on_conflict update", target)
            self.assertEqual(self.contents(), expected)

    def test_a_trigger_cannot_move_a_row_out_of_its_chunk(self):
        """The COPY of TimescaleDB 2.29 stores such a row, where no query by time finds it."""
        self.create(then="CREATE TRIGGER it BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION mark()")
        self.assertEqual(self.copy([row(1, note="late")]).sqlstate, "23514")

    def test_foreign_keys(self):
        self.sql("CREATE TABLE parents (id int PRIMARY KEY);"
                 "INSERT INTO parents SELECT generate_series(0, 6)")
        columns = f"{COLUMNS}, FOREIGN KEY (device) REFERENCES parents"
        self.assertFalse(self.assert_like_its_own(ROWS, columns).failed)
        self.assertEqual(self.assert_like_its_own([*ROWS, "2024-01-01,7,1,x"], columns).sqlstate, "23503")

    def test_a_key_that_refers_to_a_hypertable(self):
        self.create(f"{COLUMNS}, UNIQUE (at)",
                    f"CREATE TABLE plain ({COLUMNS}, FOREIGN KEY (at) REFERENCES t (at))")
        self.load(ROWS[1:])
        # With a generic plan, the server's own check finds no parent under TimescaleDB 2.19.
        self.sql("SET plan_cache_mode = force_custom_plan")
        self.assertIn(f"{COUNT - 1} rows loaded, 1 rejected",
                      self.load(ROWS, ", on_error reject", "plain").messages)

    def test_duplicates_are_rejected_and_wild_times_get_no_chunk(self):
        self.create(f"{COLUMNS}, UNIQUE (at, device), CHECK (at > '2000-01-01')")
        reply = self.load([*ROWS[:100], ROWS[0], "1024-01-01,1,1,x", "3024-01-01,1,bad,x"],
                          ", on_error reject")
        self.assertIn("100 rows loaded, 3 rejected", reply.messages)
        self.assertEqual(len(self.sql(CHUNKS).split()), 1)

    def test_only_chunks_that_get_rows_are_locked(self):
        self.create()
        self.load(ROWS)
        with self.cluster.session() as other:
            other.sql(f"BEGIN; LOCK {self.sql(CHUNKS).split()[0]}")
            self.sql("SET lock_timeout = '10s'; BEGIN")
            self.load(ROWS[-10:])
            self.assertEqual(self.sql(f"SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND "
                                      f"relation IN ({CHUNKS})"), "1")
            self.sql("COMMIT")

    def test_two_loads_that_need_the_same_new_chunks(self):
        self.create(then="BEGIN")
        self.load(ROWS[::2])
        with self.cluster.session() as other:
            other.send(f"COPY t FROM STDIN (format csv, parallel 2);\n{lines(ROWS[1::2])}\\.")
            self.cluster.wait_until(f"SELECT cardinality(pg_blocking_pids({other.pid})) > 0")
            self.sql("COMMIT")
            self.assertEqual(other.wait().messages, "")
        self.assert_holds(ROWS)

    def test_a_dimension_that_comes_during_the_load(self):
        self.create()
        self.session.send(f"COPY t FROM STDIN (format csv, parallel 2);\n{lines(ROWS[:100])}")
        self.cluster.wait_until("SELECT query ~ '^COPY' AND wait_event_type IN ('Client', 'Extension') "
                                f"FROM pg_stat_activity WHERE pid = {self.session.pid}")
        self.cluster.sql("SELECT add_dimension('t', 'device', number_partitions => 4)")
        self.session.send("\\.")
        self.assertIn("another dimension", self.session.wait().messages)
        self.assertEqual(self.sql("SELECT count(*) FROM t WHERE device = 0"), "15")

    def test_two_unique_indexes_that_are_alike(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device)", "CREATE UNIQUE INDEX ON t (at, device)")
        self.load([row(1), row(1, 7)], ", on_conflict update")
        self.assert_holds([row(1, 7)])

    def test_a_check_on_one_chunk(self):
        self.create()
        self.load(ROWS[:1])
        self.sql(f"ALTER TABLE {self.sql(CHUNKS)} ADD CONSTRAINT constraint_99999 CHECK (reading < 5)")
        self.assert_refused(ROWS[:10], "constraint_99999")

    def test_a_chunk_as_the_target(self):
        self.create()
        self.load(ROWS[:1])
        self.assertIn("it is a chunk", self.copy(ROWS[1:5], target=self.sql(CHUNKS)).messages)
        self.assertEqual(self.copy(ROWS[-1:], target=self.sql(CHUNKS)).sqlstate, "23514")
        self.assert_holds(ROWS[:5])

    def test_rights(self):
        self.create(then="""DROP ROLE IF EXISTS loader; CREATE ROLE loader IN ROLE pg_read_server_files;
                            ALTER TABLE t ALTER note SET DEFAULT 'x'; SET ROLE loader""")
        load = f"COPY t (at, device, reading) FROM STDIN (format csv, parallel 2);\n{ROWS[1][:-2]}\n\\.\n"
        self.assertEqual(self.run_copy(load).sqlstate, "42501")
        self.sql("RESET ROLE; GRANT INSERT (at, device, reading) ON t TO loader; SET ROLE loader")
        self.assertIn("must be superuser", self.copy([], target="t (at)").messages)
        self.assertEqual(self.run_copy(load).messages, "")
        self.sql("RESET ROLE; SET temp_file_limit = '1GB'; SET ROLE loader")
        self.assertIn("temp_file_limit", self.run_copy(load).messages)
        self.sql("RESET ROLE")
        self.assert_holds([ROWS[1]] * 2)

    def test_explain(self):
        self.create()
        self.assertEqual(self.sql("SELECT DISTINCT runs_in FROM parallel_copy.explain('t')"), "workers")
        self.assertEqual(self.sql(CHUNKS), "")

    def test_extension_that_comes_between_two_loads(self):
        self.sql("CREATE DATABASE later")
        load = f"COPY t FROM STDIN (format csv, parallel 2);\n{ROWS[0]}\n\\.\n"
        counts = self.cluster.sql(f"""
            CREATE TABLE t ({COLUMNS}); {load} CREATE EXTENSION timescaledb;
            SELECT FROM create_hypertable('t', 'at', migrate_data => true); {load}
            SELECT count(*), (SELECT count(*) FROM ONLY t) FROM t""", database="later")
        self.assertEqual(counts.split(), ["2|0"])

    def test_a_crash_keeps_what_was_committed(self):
        self.create()
        self.load(ROWS)
        expected = self.contents()
        self.cluster.restart("immediate")
        self.session = self.cluster.session()
        self.assertEqual(self.contents(), expected)


class InsertedByTimescale(Hypertable, WithTimescale):
    """A partitioning function of the user's keeps workers from the chunks."""

    dimensions = "'at', time_partitioning_func => 'itself'"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.sql("CREATE FUNCTION itself(timestamptz) RETURNS timestamptz IMMUTABLE RETURN $1")

    def test_the_notice(self):
        self.create()
        self.assertIn(f"{ONLY_PARSING}: its dimensions", self.load(ROWS).messages)

    def test_triggers_see_one_statement(self):
        self.create(then="""TRUNCATE events; SET maintenance_work_mem = '1MB';
            CREATE TRIGGER it AFTER INSERT ON t REFERENCING NEW TABLE AS added
                EXECUTE FUNCTION note_added()""")
        self.load(MANY)
        self.load([])
        self.assertEqual(self.sql("SELECT array_agg(what ORDER BY n) FROM events"), "{12000,NULL}")

    def test_its_refusal_names_the_line_and_is_no_reject(self):
        self.create(f"{COLUMNS}, UNIQUE (device, at)")
        reply = self.copy([*ROWS[:100], ROWS[5], *ROWS[100:]], ", on_error reject")
        self.assertEqual(reply.sqlstate, "23505")
        self.assertIn("COPY t, line 101", reply.messages)

    def test_rejects_with_an_unsafe_default(self):
        self.create(f"{COLUMNS}, CHECK (reading >= 0)", """TRUNCATE events;
            CREATE OR REPLACE FUNCTION logged() RETURNS text LANGUAGE sql
                AS $$ INSERT INTO events (what) VALUES ('x') RETURNING what $$;
            ALTER TABLE t ALTER note SET DEFAULT logged()""")
        self.load([text[:-2] for text in (*ROWS[:50], row(1, -1))], ", on_error reject",
                  "t (at, device, reading)")
        self.assert_holds(ROWS[:50])
        self.assertEqual(self.sql("SELECT count(*) FROM events"), "50")


class BeyondTheApacheEdition(WithTimescale):
    """Debian's source package lacks compression and continuous aggregates."""

    def setUp(self):
        if self.cluster.sql("SHOW timescaledb.license") == "apache":
            self.skipTest("this TimescaleDB is the Apache edition")
        self.sql = self.cluster.sql
        self.sql(f"DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t ({COLUMNS}, PRIMARY KEY (at, device))")
        self.manage()

    def load(self, rows, options="", settings=""):
        path = self.cluster.write_file("input.csv", lines(rows))
        return self.cluster.execute(f"{settings}; COPY t FROM '{path}' (format csv, parallel 2{options})",
                                    check=False)

    def test_compressed_chunks(self):
        self.sql("ALTER TABLE t SET (timescaledb.compress, timescaledb.compress_segmentby = 'device')")
        self.assertEqual(self.load(ROWS[:1000:2]).messages, "")
        self.sql("SELECT compress_chunk(chunk) FROM show_chunks('t') chunk")
        self.assertEqual(self.load(ROWS[2000:]).messages, "")
        self.assertEqual(self.load(ROWS[:1]).sqlstate, "23505")
        reply = self.load(ROWS[:2000], ", on_conflict ignore")
        self.assertIn("compressed", reply.messages)
        self.assertEqual(reply.tags, ["COPY 1500"])
        self.assertEqual(self.load([row(0, 7)], ", on_conflict update").tags, ["COPY 1"])
        self.assertEqual(self.sql("SELECT count(*), sum(reading) FROM t"), f"{COUNT}|{sum(range(COUNT)) + 7}")

    def test_continuous_aggregates_learn_of_the_rows(self):
        self.load(ROWS[::2])
        self.sql("""CREATE MATERIALIZED VIEW daily WITH (timescaledb.continuous) AS
                    SELECT time_bucket('1 day', at), count(*) FROM t GROUP BY 1""")
        self.assertIn("continuous aggregate", self.load(ROWS[1::2]).messages)
        self.sql("CALL refresh_continuous_aggregate('daily', NULL, NULL)")
        self.assertEqual(self.sql("SELECT sum(count) FROM daily"), str(COUNT))

    def test_rows_that_are_compressed_as_they_come(self):
        if not self.sql("SELECT 1 FROM pg_settings WHERE name = 'timescaledb.enable_direct_compress_insert'"):
            self.skipTest("this TimescaleDB cannot compress rows as they come")
        self.sql("ALTER TABLE t DROP CONSTRAINT t_pkey; ALTER TABLE t SET (timescaledb.compress)")
        self.assertFalse(self.load(ROWS, settings="SET timescaledb.enable_direct_compress_copy = on").failed)
        self.assertEqual(self.sql("SELECT bool_and(is_compressed), (SELECT count(*) FROM t) "
                                  "FROM timescaledb_information.chunks"), f"t|{COUNT}")

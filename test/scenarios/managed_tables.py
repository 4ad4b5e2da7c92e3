"""What must hold for a table whose rows another extension stores, whichever that is."""

import gzip
import json
import os
import subprocess
from datetime import datetime, timedelta

from faults import IN_WORKERS
from harness import SqlError
from loads import digest

SETTINGS = {**IN_WORKERS, "parallel_copy.chunk_size": "8kB", "timezone": "UTC", "jit": "off"}
COLUMNS = "at timestamptz NOT NULL, device int, reading numeric, note text"
COUNT = 3000


def time_of(number):
    return datetime(2024, 1, 1) + timedelta(minutes=20 * number)


def row(number, reading=None, note="x"):
    return f"{time_of(number)},{number % 7},{number if reading is None else reading},{note}"


def lines(rows):
    return "".join(f"{text}\n" for text in rows)


ROWS = [row(number) for number in range(COUNT)]
# More than the ring holds, and than a batch does when maintenance_work_mem is 1MB.
MANY = [f"{time_of(number / 10)},{number % 7},1,x" for number in range(12000)]


class ManagedTable:
    """For a Scenario that has a `cluster`, and a method manage() that gives the table t to the extension."""

    def setUp(self):
        self.session = self.cluster.session()
        self.addCleanup(self.session.close)
        self.sql("DROP TABLE IF EXISTS plain, bad, history, parents CASCADE; DROP TABLE IF EXISTS t CASCADE")

    def sql(self, statements):
        return self.session.sql(statements)

    def create(self, columns=COLUMNS, then=""):
        self.sql(f"DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t ({columns})")
        self.manage()
        self.sql(then)

    def run_copy(self, statement, data=None):
        self.session.send(statement + ";", data=data)
        return self.session.wait(check=False)

    def copy(self, rows, options="", target="t", where=""):
        """Returns the reply to our load of these lines of CSV."""
        path = self.cluster.write_file("input.csv", lines(rows))
        return self.run_copy(f"COPY {target} FROM '{path}' (format csv, parallel 2{options}) {where}")

    def load(self, *arguments, **named):
        reply = self.copy(*arguments, **named)
        if reply.failed:
            raise SqlError(reply)
        return reply

    def digest_of(self, rows):
        path = self.cluster.write_file("expected.csv", lines(rows))
        return self.sql(f"DROP TABLE IF EXISTS plain; CREATE TABLE plain ({COLUMNS});"
                        f"COPY plain FROM '{path}' (format csv); {digest('plain')}")

    def assert_holds(self, rows):
        self.assertEqual(self.sql(digest("(SELECT at, device, reading, note FROM t)")), self.digest_of(rows))

    def assert_refused(self, rows, message, options=""):
        """Citus drops the SQLSTATE of a node's error."""
        with self.assertRaisesRegex(SqlError, f"ERROR: .*{message}"):
            self.load(rows, options)

    def last_process(self):
        return self.sql("SELECT max(process) FROM parallel_copy.last_load()")

    def test_every_format_and_source(self):
        self.create()
        expected = self.digest_of(ROWS)
        write = self.cluster.write_file
        csv = write("rows.csv", lines(ROWS))
        for part in range(3):
            write(f"part-{part}.csv.gz", gzip.compress(lines(ROWS[part::3]).encode()))
        names = ("at", "device", "reading", "note")
        records = write("rows.jsonl", lines(json.dumps(dict(zip(names, text.split(",")))) for text in ROWS))
        untidy = write("untidy.csv", lines(["Note;Reading;Device;At",
                                            *(";".join(text.split(",")[::-1]) for text in ROWS)]))
        binary, parquet = write("rows.bin", ""), csv.with_suffix(".parquet")
        self.sql(f"COPY plain TO '{binary}' (format binary)")
        query = f"COPY (FROM read_csv('{csv}', names = {list(names)})) TO '{parquet}'"
        subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-c",
                        "import duckdb, sys; duckdb.sql(sys.argv[1])", query], check=True, umask=0o022)

        for source, options, data in (
                (f"'{csv}'", "format csv", None), (f"'{csv}'", "format csv, freeze", None),
                ("STDIN", "format csv", csv), (f"PROGRAM 'cat {csv}'", "format csv", None),
                (f"'{binary}'", "format binary", None), ("STDIN", "format binary", binary),
                (f"'{csv.parent}/part-*.csv.gz'", "format csv", None),
                (f"'{records}'", "format 'json'", None),
                (f"'{untidy}'", "dialect auto", None), ("STDIN", "dialect auto", untidy),
                (f"'{untidy}'", "format csv, delimiter ';', header by_name", None),
                (f"'{parquet}'", "format parquet", None), ("STDIN", "format parquet", parquet)):
            with self.subTest(source=source, options=options):
                self.sql("TRUNCATE t")
                reply = self.run_copy(f"COPY t FROM {source} ({options}, parallel 2)", data)
                self.assertEqual(reply.tags, [f"COPY {COUNT}"], reply.messages)
                self.assertEqual(self.last_process(), "worker 2")
                self.assertEqual(self.sql(digest("t")), expected)

    def test_without_workers_and_below_the_least_size(self):
        self.create()
        path = self.cluster.write_file("rows.csv", lines(ROWS[:50]))
        self.sql(f"COPY t FROM '{path}' (format csv, parallel 0);"
                 "SET parallel_copy.min_input_size = '1MB'")
        self.load(ROWS[50:100])
        self.assertEqual(self.load([]).tags, ["COPY 0"])
        self.sql("SET parallel_copy.default_workers = 2;"
                 f"COPY t FROM STDIN (format csv);\n{lines(ROWS[100:150])}\\.")
        self.assert_holds(ROWS[:150])

    def test_bad_rows_without_workers(self):
        self.create(then="SET parallel_copy.min_input_size = '1MB'")
        self.assert_refused([*ROWS[:50], "never,1,1,x"], "invalid input")
        self.assert_refused([*ROWS[:50], "2024-01-01,1"], "missing data")
        self.load([*ROWS[:50], "never,1,1,x"], ", on_error reject")
        self.assert_holds(ROWS[:50])

    def test_no_default_runs_for_a_column_that_is_given(self):
        self.create(f"{COLUMNS} DEFAULT current_setting('application.unset')")
        self.load(ROWS)
        self.assert_holds(ROWS)

    def test_where_set_defaults_and_generated_columns(self):
        self.create("""gone int, id bigserial, at timestamptz NOT NULL, device int, reading numeric,
                       note text DEFAULT 'x', twice numeric GENERATED ALWAYS AS (reading * 2) STORED""",
                    "ALTER TABLE t DROP gone")
        self.load([text[:-2] for text in ROWS], ", set $$ reading = reading::int + 1 $$",
                  "t (at, device, reading)", "WHERE device > 0")
        self.assert_holds(row(number, number + 1) for number in range(COUNT) if number % 7 > 0)
        self.assertEqual(self.sql("SELECT bool_and(id = reading AND twice = 2 * id) FROM t"), "t")

    def test_a_failure_leaves_nothing(self):
        self.create(f"{COLUMNS}, UNIQUE (at, device)")
        for last, message in (("never,1,1,x", "invalid input"), (MANY[0], "duplicate key"),
                              ('"open', "unterminated")):
            with self.subTest(last):
                self.assert_refused([*MANY, last], message)
                self.assertEqual(self.sql("SELECT count(*) FROM t"), "0")

    def test_the_load_is_part_of_its_transaction(self):
        self.create()
        self.sql("BEGIN; SAVEPOINT s")
        self.load(ROWS)
        self.sql("ROLLBACK TO s")
        self.load(ROWS[:2000])
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "2000")
        self.assertEqual(self.cluster.sql("SELECT count(*) FROM t"), "0")
        self.load(ROWS[2000:])
        self.sql("COMMIT")
        self.assert_holds(ROWS)

    def test_a_bad_value_comes_before_a_later_refusal(self):
        self.create(f"{COLUMNS}, CHECK (reading >= 0)")
        reply = self.copy([*ROWS, "never,1,1,x", *ROWS, row(1, -1)])
        self.assertEqual(reply.sqlstate, "22007")
        self.assertIn(f"COPY t, line {COUNT + 1}, column at", reply.messages)

    def test_rejects_and_their_retry(self):
        self.create(f"{COLUMNS}, CHECK (reading >= 0)")
        bad = ["never,1,1,x", row(1, -1), ",1,1,x", row(1, "one"), "too,few"]
        reply = self.load([bad[0], *MANY[:9000], *bad[1:], *MANY[9000:]],
                          ", on_error reject, reject_table bad")
        self.assertIn("12000 rows loaded, 5 rejected", reply.messages)
        self.assertEqual(self.sql("SELECT string_agg(line || ':' || sqlstate, ' ' ORDER BY line) FROM bad"),
                         "1:22007 9002:23514 9003:23502 9004:22P02 9005:22007")
        self.sql("UPDATE bad SET row_text = replace(row_text, 'one', '11')")
        self.assertEqual(self.sql("SELECT loaded, rejected FROM parallel_copy.retry('bad')"), "1|4")
        self.assert_holds([*MANY, row(1, 11)])

    def test_the_servers_own_on_error(self):
        if self.cluster.version < 17:
            self.skipTest("this server has no ON_ERROR")
        self.create()
        reply = self.load([*ROWS[:1000], "never,1,1,x", *ROWS[1000:]], ", on_error ignore")
        self.assertEqual(reply.messages.count("1 row was skipped"), 1)
        self.assert_holds(ROWS)

    def test_conflicts_are_ignored(self):
        self.create(f"{COLUMNS}, UNIQUE (at, device)")
        self.load(ROWS[::2])
        again = [row(number, note="again") for number in range(COUNT)]
        self.assertEqual(self.load([*again, *ROWS], ", on_conflict ignore").tags, [f"COPY {COUNT // 2}"])
        self.assert_holds([*ROWS[::2], *again[1::2]])

    def test_the_last_row_with_a_key_wins(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device)")
        self.load(ROWS[::2])
        rows = [row(n, turn, f"turn {turn}") for turn in range(4) for n in range(0, COUNT, turn + 1)]
        self.assertEqual(self.load(rows, ", on_conflict update").tags, [f"COPY {len(rows)}"])
        last = {tuple(text.split(",")[:2]): text for text in rows}
        self.assert_holds(last.values())

    def test_updates_in_several_batches(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device), CHECK (reading >= 0)",
                    "SET maintenance_work_mem = '1MB'")
        again = [text.replace("x", "again") for text in MANY]
        self.assert_refused([*MANY, row(1, -1), "never,1,1,x"], "violates check", ", on_conflict update")
        self.assertEqual(self.load([*MANY, *again], ", on_conflict update").tags, ["COPY 24000"])
        self.assert_holds(again)

    def test_an_update_frees_a_second_key_for_a_later_row(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device, note), UNIQUE (at, device, reading)")
        rows = [row(1, 10, "a"), row(1, 20, "a"), row(1, 10, "b")]
        self.assertEqual(self.load(rows, ", on_conflict update").tags, ["COPY 3"])
        self.assert_holds(rows[1:])

    def test_a_savepoint_recovers_from_a_failed_load(self):
        self.create(f"{COLUMNS}, UNIQUE (at, device)", "BEGIN")
        self.load(ROWS[:100])
        for last, message in (("never,1,1,x", "invalid input"), (ROWS[0], "duplicate key")):
            self.sql("SAVEPOINT s")
            self.assert_refused([*ROWS[100:], last], message)
            self.sql("ROLLBACK TO s")
        self.load(ROWS[100:200])
        self.sql("COMMIT")
        self.assert_holds(ROWS[:200])

    def test_a_cancel_leaves_nothing(self):
        self.create()
        self.session.send(f"COPY t FROM STDIN (format csv, parallel 2);\n{lines(MANY)}")
        self.cluster.wait_until(f"SELECT query ~ '^COPY' AND wait_event_type IN ('Client', 'Extension') "
                                f"FROM pg_stat_activity WHERE pid = {self.session.pid}")
        self.cluster.sql(f"SELECT pg_cancel_backend({self.session.pid})")
        self.session.send("\\.")
        self.assertEqual(self.session.wait(check=False).sqlstate, "57014")
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "0")
        self.load(ROWS)
        self.assert_holds(ROWS)

    def test_update_columns_and_unchanged_rows(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device)")
        self.load(ROWS)
        # 1.0 is not 1.
        rows = [row(number, f"{number}.0" if number < 10 else None, "new") for number in range(COUNT + 1)]
        reply = self.load(rows, ", on_conflict update, update_columns (reading), skip_unchanged true")
        self.assertEqual(reply.tags, ["COPY 11"])
        self.assertIn(f"{COUNT - 10} unchanged", reply.messages)
        self.assert_holds([*(text.replace("new", "x") for text in rows[:COUNT]), rows[COUNT]])

    def test_a_record_updates_the_columns_that_it_gives(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device)")
        self.load(ROWS[:3])
        changes = ((0, {"note": "a"}), (1, {"reading": 5}), (0, {"reading": 6}), (2, {}), (0, {"note": "b"}))
        path = self.cluster.write_file("rows.jsonl", lines(
            json.dumps({"at": str(time_of(number)), "device": number, **more}) for number, more in changes))
        self.sql(f"COPY t FROM '{path}' (format 'json', on_conflict update)")
        self.assert_holds([row(0, 6, "b"), row(1, 5), ROWS[2]])

    def test_the_history_counts_each_file(self):
        self.create(f"{COLUMNS}, PRIMARY KEY (at, device)")
        for day, rows in enumerate((ROWS[:100], ROWS[50:300], ROWS[:10])):
            path = self.cluster.write_file(f"day-{day}.csv", lines(rows))
        load = f"COPY t FROM '{path.parent}/day-*.csv' (format csv, load_history history, on_conflict ignore)"
        self.assertEqual(self.run_copy(load).tags, ["COPY 300"])
        self.assertEqual(self.sql("SELECT array_agg(rows_loaded ORDER BY file) FROM history"), "{100,200,0}")
        self.assertEqual(self.run_copy(load).tags, ["COPY 0"])

    def test_odd_names(self):
        self.create(f'{COLUMNS}, "a ""b"" %s" text, excluded int, stored int, UNIQUE (at, device)')
        for value in ("one", "two"):
            self.load([f"{ROWS[1]},{value},1,2"], ", on_conflict update, conflict_key (at, device)")
        self.assertEqual(self.sql('SELECT "a ""b"" %s", excluded, stored FROM t'), "two|1|2")

    def test_other_tables_are_loaded_as_ever(self):
        self.create(then=f"CREATE TABLE plain ({COLUMNS})")
        self.assertEqual(self.load(ROWS, target="plain").messages, "")
        self.assertEqual(self.last_process(), "worker 2")

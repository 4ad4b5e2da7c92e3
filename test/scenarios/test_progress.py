"""The progress view follows a load through its phases, and shows each user what the server would."""

import gzip

from loads import PARALLEL, OpenLoad, SharedServer, lines

GATE = 7


class ProgressView(SharedServer):
    def setUp(self):
        super().setUp()
        self.sql("CREATE EXTENSION IF NOT EXISTS parallel_copy; CREATE TABLE t (id int, note text)")
        self.gate = self.session()
        self.gate.sql(f"SELECT pg_advisory_lock({GATE})")

    def progress(self, columns):
        return self.sql(f"SELECT {columns} FROM parallel_copy.progress")

    def test_client_load(self):
        load = OpenLoad(self, "t", "(parallel 3, on_error reject)", "x\ty\n" + lines(range(2000)))
        self.wait_for("SELECT rows >= 1000 FROM parallel_copy.progress")
        self.assertEqual(self.progress("pid, target, phase, workers, rejects, bytes > 100000,"
                                       "rows_per_second > 0, bytes_total, percent, time_left, bar, file"),
                         f"{load.session.pid}|t|loading|3|1|t|t|||||")
        load.finish()
        self.assertEqual(self.progress("count(*)"), "0")

    def test_compressed_files(self):
        self.sql(f"""
            CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                PERFORM pg_advisory_lock_shared({GATE}) WHERE NEW.id = 2500;
                RETURN NEW;
            END $$;
            CREATE TRIGGER pause BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pause()""")
        parts = (lines(range(first, first + 1000)).encode() for first in range(1000, 5000, 1000))
        paths = [self.cluster.write_file(f"part-{i}.gz", gzip.compress(part)) for i, part in enumerate(parts)]
        session = self.start(f"COPY t FROM '{self.cluster.directory}/part-*.gz' (parallel 0)")
        self.wait_until_blocked(session, self.gate)
        self.assertEqual(self.progress("file, files, bytes_total, round(percent, -1), time_left IS NOT NULL,"
                                       r"bar ~ '^\[#{9,10}\.{10,11}\]$'"),
                         f"2|4|{sum(path.stat().st_size for path in paths)}|50|t|t")

    def test_index_phase(self):
        # The comparison is first needed for the second key of a run.
        self.sql(f"""
            CREATE FUNCTION slow_compare(a int, b int) RETURNS int LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
            AS $$ BEGIN
                PERFORM pg_advisory_lock_shared({GATE});
                RETURN btint4cmp(a, b);
            END $$;
            CREATE OPERATOR CLASS slow_ops FOR TYPE int USING btree AS
                OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
                FUNCTION 1 slow_compare(int, int);
            CREATE INDEX ON t (id slow_ops)""")
        self.start(self.copy_from_file("t", PARALLEL, lines(range(1000))))
        self.wait_for("SELECT phase = 'filling indexes' AND rows = 1000 AND workers = 3 "
                      "FROM parallel_copy.progress")

    def test_foreign_key_phase(self):
        self.sql("CREATE TABLE parent (id int PRIMARY KEY);"
                 "INSERT INTO parent SELECT generate_series(0, 999);"
                 "ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES parent")
        self.gate.sql("BEGIN; SELECT FROM parent WHERE id = 5 FOR UPDATE")
        session = self.start(self.copy_from_file("t", PARALLEL, lines(range(1000))))
        self.wait_until_blocked(session, self.gate)
        self.assertEqual(self.progress("phase, rows, workers, percent"), "checking foreign keys|1000|0|0.0")

    def test_other_users_see_nothing(self):
        self.sql("CREATE ROLE onlooker; CREATE ROLE watcher IN ROLE pg_read_all_stats")
        OpenLoad(self, "t", PARALLEL, lines(range(2000)))
        for role, count in (("onlooker", "0"), ("watcher", "1")):
            seen = self.cluster.sql(f"SET ROLE {role}; SELECT count(*) FROM parallel_copy.progress")
            self.assertEqual(seen, count)

    def test_waits_have_names(self):
        OpenLoad(self, "t", PARALLEL, lines(range(2000)))
        expected = "ParallelCopyChunk,ParallelCopyInput" if self.cluster.version >= 17 else "Extension"
        self.wait_for(f"""
            SELECT string_agg(DISTINCT wait_event, ',') = '{expected}' FROM pg_stat_activity
            WHERE query LIKE 'COPY t FROM STDIN%'""")

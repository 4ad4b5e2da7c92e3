"""parallel_copy.retry() reads rejected rows as their load did, and loses none."""

import gzip
import io
import os
import struct
import subprocess
import tarfile

from harness import Scenario, SqlError
from loads import PRELOADED, SharedServer

KEEP = "on_error reject, reject_table bad"
RETRY = "SELECT * FROM parallel_copy.retry('bad')"
RELEASED_TABLE = """CREATE TABLE bad (loaded_at timestamptz NOT NULL, target text NOT NULL, file text,
    line bigint NOT NULL, column_name text, sqlstate text NOT NULL, message text NOT NULL,
    raw bytea NOT NULL)"""
WRITE_PARQUET = """
import datetime, decimal, sys, pyarrow as pa, pyarrow.parquet as pq
late = datetime.datetime(2024, 1, 1, 2, 30, tzinfo=datetime.timezone.utc)
utc = pa.array([late, None], pa.timestamp("us", "UTC"))
pq.write_table(pa.table({
    "id": [1, 2], "doc": ['{"a": [1]}', '"x"'], "blob": ["a\\\\b", "\\u00e9"], "word": [b"old", b""],
    "local": utc, "day": utc, "shown": utc, "instant": utc.cast(pa.timestamp("us")),
    "wide": pa.array([0.1, float("nan")], pa.float32()), "docs": [["1", '{"b": 2}'], []],
    "key": pa.array([b"0123456789abcdef", None], pa.binary(16)), "price": [decimal.Decimal("1.50"), None],
    "nest": [{"a": 1, "b": ["x"]}, None], "bytes": [b"\\x00\\xff", b""]}), sys.argv[1] + "/kinds.parquet")
pq.write_table(pa.table({"s": pa.array([b"\\xff"]).view(pa.string())}), sys.argv[1] + "/invalid.parquet")
"""


class Retrying(SharedServer):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql("CREATE EXTENSION parallel_copy")

    def load(self, content, options="", target="t", where=""):
        self.sql(self.copy_from_file(target, f"({KEEP}{', ' if options else ''}{options}) {where}", content))

    def rows(self, query="SELECT * FROM t ORDER BY 1"):
        return self.sql(query).splitlines()

    def mend(self, old, new):
        self.sql(f"UPDATE bad SET row_text = replace(row_text, '{old}', '{new}')")

    def assert_retry(self, counts, rows=None, call=RETRY):
        self.assertEqual(self.sql(call), counts, self.sql("SELECT line, message FROM bad"))
        if rows is not None:
            self.assertEqual(self.rows(), rows)


class Reading(Retrying):
    def test_rows_load_or_keep_their_place(self):
        self.sql("""CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n < 10), s serial);
            CREATE FUNCTION no_sevens() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN IF NEW.n = 7 THEN RETURN NULL; END IF; RETURN NEW; END';
            CREATE TRIGGER no_sevens BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION no_sevens()""")
        self.load("1\t1\n2\tx2\n3\tx30\n1\tx4\n5\tx5\n6\tx7\n7\ty\n", "reject_limit 6", "t (id, n)",
                  "WHERE n <> 5")
        self.sql("ALTER TABLE bad ADD note text; UPDATE bad SET note = 'line ' || line")
        self.mend("x", "")
        self.assert_retry("1|3|2|0")
        self.assertEqual(self.rows("SELECT id, n FROM t"), ["1|1", "2|2"])
        self.assertEqual(self.rows("SELECT line, sqlstate, column_name, note, row_text FROM bad ORDER BY 1"),
                         ["3|23514||line 3|3\t30", "4|23505||line 4|1\t4", "7|22P02|n|line 7|7\ty"])
        self.sql("ALTER TABLE t DROP CONSTRAINT t_n_check")
        self.assertEqual(self.sql(f"BEGIN; {RETRY}; ROLLBACK; SELECT count(*) FROM bad"), "1|2|0|0\n3")

    def test_loads_files_and_changed_columns(self):
        self.sql("CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE u (a int, b text)")
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            member = tarfile.TarInfo("in.csv")
            member.size = len(content := b"title\nid\nx3\n")
            tar.addfile(member, io.BytesIO(content))
        for name, content in (("1", b"\xef\xbb\xbftitle\r\nN,ID\r\n10,x1\r\n"),
                              ("2", gzip.compress(b"title\nid,n\nx2,20")), ("3", archive.getvalue())):
            self.cluster.write_file(f"shop-{name}", content)
        self.sql(f"COPY t FROM '{self.cluster.directory}/shop-?' "
                 f"(FORMAT csv, header by_name, skip_lines 1, {KEEP})")
        self.load("a|b\nx4|-\ntotal\n", "DELIMITER '|', NULL '-', HEADER match, skip_footer 1", "u")
        self.load("x1\t11\n", "on_conflict update")
        self.sql("""DROP TABLE u; CREATE TABLE u (extra int DEFAULT 9, b text, a int);
            ALTER TABLE t ADD later int DEFAULT 8""")
        self.mend("x", "")
        self.assert_retry("5|0|0|0", ["1|11|8", "2|20|8", "3||8"])
        self.assertEqual(self.rows("SELECT extra, b IS NULL, a FROM u"), ["9|t|4"])

    def test_mended_text_never_reaches_its_neighbours(self):
        self.sql("CREATE TABLE t (id int, s text)")
        mends = ['1,"open', "2,a", "3,a\n4,b", "", '5,"a\n\\.\nb"', "6,a\n", "\\.", '8,"\n",x',
                 "9,a", "#10,a"]
        self.load("x,\n" * len(mends), "FORMAT csv, comment '#'")
        for line, text in enumerate(mends, 1):
            self.sql(f"UPDATE bad SET row_text = convert_from('\\x{text.encode().hex()}', 'UTF8') "
                     f"WHERE line = {line}")
        self.assert_retry("4|6|0|0")
        self.assertEqual(self.rows("SELECT id, length(s) FROM t"), ["2|1", "5|6", "6|1", "9|1"])
        self.assertEqual(self.rows("SELECT line FROM bad ORDER BY 1"), ["1", "3", "4", "7", "8", "10"])

    def test_errors_name_the_original_position(self):
        self.sql("CREATE TABLE t (id int, s text)")
        self.load('1,a\n2,b\nx3,"c\nd"\n', "FORMAT csv")
        self.sql("""CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
            CREATE TRIGGER fail BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION fail()""")
        self.mend("x", "")
        self.assertEqual(self.sql("""CREATE FUNCTION context() RETURNS text LANGUAGE plpgsql AS $$
            DECLARE c text; BEGIN PERFORM parallel_copy.retry('bad');
            EXCEPTION WHEN raise_exception THEN GET STACKED DIAGNOSTICS c = PG_EXCEPTION_CONTEXT;
                RETURN c; END $$;
            SELECT context() LIKE '%COPY t, line 4%file "' || file || '"%' FROM bad"""), "t")

    def test_encodings_and_the_two_ways_to_mend(self):
        self.sql("CREATE TABLE t (id int, s text)")
        self.load("x1\t€é\n".encode("cp1252"), "ENCODING 'WIN1252'")
        self.load("\ufeffx2\t😀\r\n".encode("utf-16-be"))
        self.load(b"x3\tcaf\xe9\nx4\ta\0b\n")
        self.load(b"x5\t\xff\n", "invalid_bytes replace")
        self.mend("x1", "1")
        self.sql("UPDATE bad SET row_text = regexp_replace(row_text, '^x', '')")
        self.assert_retry("3|2|0|0", ["1|€é", "2|😀", "5|\ufffd"])
        self.mend("\\xe9", "é")
        self.mend("\\x00", "")
        self.assert_retry("2|0|0|0", ["1|€é", "2|😀", "3|café", "4|ab", "5|\ufffd"])

        self.sql("TRUNCATE t")
        self.load(b"x\t\x80\n" * 4, "ENCODING 'WIN1252'")
        self.sql(r"""UPDATE bad SET raw = line::text::bytea || '\x0980' WHERE line < 4;
            UPDATE bad SET raw = 'y' WHERE line = 4;
            UPDATE bad SET row_text = E'9\tboth' WHERE line IN (2, 3)""")
        self.assert_retry("1|3|0|0", ["1|€"])
        self.sql(r"""UPDATE bad SET row_text = NULL WHERE line = 2; UPDATE bad SET raw = '' WHERE line = 3;
            UPDATE bad SET row_text = replace(row_text, 'y', E'4\tnew') WHERE line = 4""")
        self.assert_retry("3|0|0|0", ["1|€", "2|€", "4|new", "9|both"])

    def test_settings_of_the_load(self):
        self.sql("""CREATE TABLE t (id int, at timestamptz); CREATE SCHEMA own;
            CREATE FUNCTION own.wanted(int) RETURNS bool RETURN $1 < 2;
            SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Tokyo'; SET search_path = public, own""")
        self.load("x1\t03/04/2024 09:00\nx2\t03/04/2024\n", where="WHERE wanted(id) AND at > '02/04/2024'")
        self.sql("RESET ALL; SET TimeZone = 'America/Lima'")
        self.mend("x", "")
        self.assert_retry("1|0|1|0", ["1|2024-04-02 19:00:00-05"])
        self.sql("RESET ALL; DROP SCHEMA own CASCADE")

    def test_dialect_auto_keeps_what_it_learned_late(self):
        self.sql("CREATE TABLE t (id int, day date, n numeric, s text)")
        filler = f"0;2024-01-01;1;{'f' * 500}\n" * 2500
        self.load(f'Id;Day;N;S\n{filler}x1;03/04/2024;1.234;5" disk\n0;25/11/2024;2,5;f\nx2;11/25/2024;1;\n',
                  "dialect auto")
        self.load("id,day,n,s\n0,2024-01-01,1,f\n0,2024-01-01,1,f\nx3,2024-01-01,1,\nx4,2024-01-01,1,\n",
                  "dialect auto")
        self.load('{"id": 0, "day": "25/11/2024"}\n{"id": "x5", "day": "03/04/2024"}\n', "dialect auto")
        self.sql("""DELETE FROM t; UPDATE bad SET row_text = replace(replace(row_text,
            'x3,2024-01-01', '3,25/11/2024'), 'x4,2024-01-01', '4,03/04/2024')""")
        self.mend("x", "")
        self.assert_retry("3|2|0|0", ['1|2024-04-03|1234|5" disk', "3|2024-11-25|1|", "5|2024-04-03||"])
        self.assertEqual(self.rows("SELECT DISTINCT message FROM bad"),
                         ["cannot tell the order of day and month in the input's dates"])

    def test_options_apply_again(self):
        self.sql("""CREATE TABLE parent (id int PRIMARY KEY);
            CREATE TABLE t (id int PRIMARY KEY REFERENCES parent, s text, n numeric, drawn serial)
                PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (5)""")
        self.load('1~~"NA"~~1,5\n1~~again~~2\n7~~it\'s~~\n3~~ab~~1.5\n2~~orphan~~1\n',
                  """FORMAT csv, delimiter '~~', null_if ('NA', 'it''s'), FORCE_NULL (s), on_conflict ignore,
                  conflict_key (id), decimal_separator ','""", "t (id, s, n)")
        self.sql("CREATE TABLE high PARTITION OF t DEFAULT; INSERT INTO parent VALUES (1), (3), (7)")
        self.assert_retry("2|2|1|0")
        self.assertEqual(self.rows("SELECT id, s, n FROM t ORDER BY 1"), ["1||1.5", "7||"])
        self.assertEqual(self.rows("SELECT line, sqlstate FROM bad ORDER BY 1"), ["4|22P02", "5|23503"])

    def test_dialect_auto_keeps_late_escapes(self):
        self.sql("CREATE TABLE t (id int, s text, n int)")
        self.load(f"0\t{'f' * 500}\t0\n" * 2500 + "x1\ta\\\\b\t1\n0\t\\N\t0\n", "dialect auto")
        self.sql("DELETE FROM t")
        self.mend("x", "")
        self.assert_retry("1|0|0|0", ["1|a\\b|1"])

    def test_binary_and_json(self):
        self.sql("CREATE TABLE t (id int CHECK (id < 0), doc jsonb)")
        rows = b"".join(struct.pack(">hiii", 2, 4, n, -1) for n in (1, 2, 3))
        self.load(b"PGCOPY\n\xff\r\n\0" + bytes(8) + rows + b"\xff\xff", "FORMAT binary")
        self.load('[{"id": 4,\n "doc": [1]}, {"id": 5, "new": 1}, {"id": 6}, {"id": 7}]', "format 'json'")
        self.load('{"a": x}\n', "format 'json', records false")
        self.sql("""ALTER TABLE t DROP CONSTRAINT t_id_check, ADD new int;
            UPDATE bad SET raw = raw || raw WHERE line = 2 AND row_text IS NULL""")
        self.mend("6}", "6")
        self.mend(": x", ": 8")
        self.assert_retry("6|2|0|0", ["1||", "3||", "4|[1]|", "5||1", "7||", '|{"a": 8}|'])

    def test_parquet_means_the_same_again(self):
        folder = self.cluster.directory
        subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-c", WRITE_PARQUET, folder], check=True,
                       umask=0o022)
        columns = """id int, doc jsonb, blob bytea, word text, local timestamp, day date, shown text,
            instant timestamptz, wide float8, docs jsonb[], key uuid, price numeric, nest jsonb,
            bytes bytea"""
        renamed = columns.replace("doc ", "x ").replace("word", "doc")
        for names, way in ((columns, "name"), (renamed, "position")):
            source = f"FROM '{folder}/kinds.parquet' (format parquet, match_by {way}, {KEEP})"
            self.sql(f"""DROP TABLE IF EXISTS t, direct; CREATE TABLE direct ({names});
                CREATE TABLE t (LIKE direct, CHECK (id < 0)); SET TimeZone = 'America/Lima';
                COPY direct {source}; COPY t {source}; RESET TimeZone;
                ALTER TABLE t DROP CONSTRAINT t_id_check""")
            self.assert_retry("2|0|0|0", self.rows("TABLE direct"))
        self.sql(f"CREATE TABLE u (s text); COPY u FROM '{folder}/invalid.parquet' (format parquet, {KEEP})")
        self.assert_retry("0|1|0|0")

    def test_many_and_large_rows(self):
        self.sql("CREATE TABLE t (id int PRIMARY KEY, s text CHECK (s = ''))")
        self.load("".join(f"{n % 11000}\t{'s' * (9_000_000 if n == 7 else 1)}\n" for n in range(11002)))
        self.sql("ALTER TABLE t DROP CONSTRAINT t_s_check")
        self.assert_retry("11000|2|0|0")
        self.assertEqual(self.rows("SELECT line FROM bad ORDER BY 1"), ["11001", "11002"])
        self.assertEqual(self.sql("SELECT max(length(s)) FROM t"), "9000000")

    def test_two_retries_at_once(self):
        self.sql("CREATE TABLE t (id int)")
        for level, outcome in (("READ COMMITTED", "0|0|0|0"), ("REPEATABLE READ", "40001")):
            self.load("x1\n")
            self.mend("x", "")
            first = self.session()
            first.sql(f"TRUNCATE t; BEGIN; {RETRY}")
            second = self.start(f"BEGIN ISOLATION LEVEL {level}; {RETRY}; COMMIT")
            self.wait_until_blocked(second, first)
            first.sql("COMMIT")
            result = second.wait(check=False)
            self.assertEqual((result.sqlstate or result.output, self.rows()), (outcome, ["1"]))

    def test_released_table(self):
        self.sql(f"""{RELEASED_TABLE}; ALTER TABLE bad ADD row_text text DEFAULT 'mine', ADD row_hash bigint;
            CREATE TABLE t (id int, n int); CREATE TABLE u (id int);
            INSERT INTO bad VALUES ('2020-01-01', 'public.t', '/old', 2, NULL, '22P02', 'old', '10,1'),
                ('2020-01-01', 'public.u', '/old', 3, NULL, '22P02', 'old', '3')""")
        self.load("x2,20\n", "FORMAT csv")
        self.assert_retry("0|0|0|3", [])
        call = "SELECT * FROM parallel_copy.retry('bad', 'COPY t {} FROM STDIN (FORMAT csv{})'{})"
        self.assertRaisesRegex(SqlError, "several files", self.sql, call.format("", "", ""))
        self.assertRaisesRegex(SqlError, "header", self.sql, call.format("", ", header by_name", ""))
        self.assert_retry("1|0|0|1", ["1|10"], call.format("(n, id)", ", HEADER", ", files => '/old'"))
        self.assert_retry("0|1|0|1", ["1|10"], call.format("", "", ""))
        self.assertEqual(self.rows("SELECT row_text, row_hash FROM bad"), ["mine|"] * 2)

        self.sql("ALTER TABLE bad RENAME row_text TO mine; ALTER TABLE bad ADD row_text text, "
                 "ADD parallel_copy_load jsonb")
        self.load("x4\t40\n")
        self.mend("x", "")
        self.assert_retry("1|0|0|2", ["1|10", "4|40"])


class WithOptions(Retrying):
    COLUMNS = "id int, amount numeric, day date, file text, line bigint, doc jsonb"
    ORIGIN = "file = _file, line = _line"

    def assert_loads_as_at_first(self, contents, options, columns=""):
        """All rows are rejected, and a retry must store what the load does where nothing refuses them."""
        prefix = f"part_{len(list(self.cluster.directory.iterdir()))}_"
        for number, content in enumerate(contents):
            path = self.cluster.write_file(f"{prefix}{number}", content)
        pattern = f"{str(path)[:-1]}?" if len(contents) > 1 else path
        with self.subTest(options, columns=columns):
            self.assert_source_loads_as_at_first(f"{columns} FROM '{pattern}' ({options}, {KEEP})")

    def assert_source_loads_as_at_first(self, source):
        self.sql(f"""DROP TABLE IF EXISTS t, direct, bad; CREATE TABLE direct ({self.COLUMNS});
            CREATE TABLE t (LIKE direct, CONSTRAINT never CHECK (false));
            COPY direct {source}; COPY t {source}; ALTER TABLE t DROP CONSTRAINT never; RESET ALL""")
        expected = self.rows("SELECT * FROM direct ORDER BY 1")
        self.assertGreater(len(expected), 1)
        self.assert_retry(f"{len(expected)}|0|0|0", expected)

    def test_set_by_name(self):
        cents = f"set $$ amount = cents::numeric / 100, day = \"Order Date\", {self.ORIGIN} $$"
        files = ['id,cents,Order Date\n1,"\n150\n",25/11/2024\n2,7,03/04/2024\n',
                 "Order Date,ID\n01/02/2024,3\n"]
        for options in ("FORMAT csv, HEADER, date_format 'DD/MM/YYYY'", "dialect auto"):
            self.assert_loads_as_at_first(files, f"{options}, {cents}")
        self.assert_loads_as_at_first(["amount,id\n5,1\n6,2\n"],
                                      "FORMAT csv, HEADER, set 'amount = amount::int * 2'")

    def test_set_by_position(self):
        twice = f"set $$ amount = amount::int * 2, {self.ORIGIN} $$"
        self.assert_loads_as_at_first(["1\t5\t2024-01-02\t[]\n2\t6\t\\N\t1\n"], twice)
        self.assert_loads_as_at_first(["1;5;2024-01-02;7\n2;6;2024-01-03;1\n"], f"dialect auto, {twice}")
        self.assert_loads_as_at_first(["a,b\n5,1\n6,2\n"], f"FORMAT csv, HEADER, {twice}", "(amount, id)")

    def test_set_with_fields(self):
        named = f"fields (d, _, id, c), set $$ amount = c::int + id::int, day = d, {self.ORIGIN} $$"
        rows = "25.11.2024;a;1;5\n03.04.2024;b;2;6\n"
        self.assert_loads_as_at_first([rows], f"DELIMITER ';', date_format 'DD.MM.YYYY', {named}")
        self.assert_loads_as_at_first([rows, rows.replace(";1;", ";3;").replace(";2;", ";4;")],
                                      f"dialect auto, {named}")
        self.assert_loads_as_at_first([f"day;x;id;amount\n{rows}"], f"dialect auto, HEADER, {named}")
        self.assert_loads_as_at_first([f"d;x;id;c\n{rows}"], f"dialect auto, {named}")

    def test_set_with_json(self):
        files = ['[{"id": 1,\n"c": 5,\n"d": "25/11/2024"},\n\n{"id": 2}, {"id": 3}]', '{"id": 4}\n']
        for options in ("format 'json', date_format 'DD/MM/YYYY'", "dialect auto"):
            self.assert_loads_as_at_first(files,
                                          f"{options}, set $$ amount = c::int, day = d, {self.ORIGIN} $$")
        whole = f"format 'json', records false, set $$ id = (document::jsonb ->> 'id')::int, {self.ORIGIN}"
        self.assert_loads_as_at_first(files, f"{whole} $$", "(doc)")
        self.assert_loads_as_at_first(files, f"{whole}, doc = document $$")
        self.assert_loads_as_at_first(files, f"{whole} $$")
        self.assert_loads_as_at_first(files, f"{whole} $$", "(id)")

    def test_set_has_the_settings_of_its_load(self):
        self.sql("SET bytea_output = escape; SET extra_float_digits = -12; SET transform_null_equals = on")
        self.assert_loads_as_at_first(["1\n2\n"], """fields (id),
            set $$ file = concat(id::bytea, ' ', id::float8 / 3, ' ', id = NULL) $$""")

    def test_set_with_parquet(self):
        path = self.cluster.directory / "plain.parquet"
        program = f"""import pyarrow as pa, pyarrow.parquet as pq
pq.write_table(pa.table({{"id": [1, 2], "line": [7, 8], "amount": [5, 6]}}), "{path}")
pq.write_table(pa.table({{"ID": [1, 2], "n": [7, None], "x": pa.array([0.1, 2.5], pa.float32()),
    "Sold At": pa.array([0, 10**9], pa.timestamp("s", "UTC")), "tags": [["a", "b"], []]}}), "{path}.typed")"""
        subprocess.run([os.environ["PARALLEL_COPY_ORACLES"], "-c", program], check=True, umask=0o022)
        source = f"FROM '{path}' (format parquet, {KEEP}, "
        for names in ("", "fields (amount, _, id),"):
            self.assert_source_loads_as_at_first(f"{source} {names} set '{self.ORIGIN}')")
        self.assert_source_loads_as_at_first(f"{source} set 'amount = amount / 2 + id')")
        self.assert_source_loads_as_at_first(f"""FROM '{path}.typed' (format parquet, {KEEP}, set $$
            amount = n / 2 + id, day = sold_at, line = _line,
            file = concat(pg_typeof(n), pg_typeof(x), x * 3, tags[2], extract(epoch FROM sold_at)) $$)""")

    def test_options_of_a_feed(self):
        self.sql("""CREATE TABLE t (id serial PRIMARY KEY, a int, b int);
            INSERT INTO t VALUES (1, 1, 1), (2, 2, 2)""")
        good = "".join(f"{n}\t0\t0\n" for n in range(3, 403))
        self.load(f"x1\t1\t9\nx2\t9\t9\nx900\t9\t9\n9\ty\t9\n{good}",
                  """on_conflict update, update_columns (a), skip_unchanged true, advance_sequences true,
                  load_history seen, reject_limit '1%'""")
        history = self.rows("TABLE seen")
        self.mend("x", "")
        self.assert_retry("2|1|1|0")
        self.assertEqual(self.rows("SELECT * FROM t WHERE a > 0 ORDER BY 1"), ["1|1|1", "2|9|2", "900|9|9"])
        self.assertEqual((self.sql("SELECT nextval('t_id_seq')"), self.rows("TABLE seen")), ("901", history))


class OtherServers(Scenario):
    def test_subscriber_crash_and_promotion(self):
        cluster = self.start_cluster({**PRELOADED, "wal_level": "logical",
                                      "wal_retrieve_retry_interval": "50ms"})
        tables = f"""CREATE TABLE t (id int PRIMARY KEY); {RELEASED_TABLE};
            ALTER TABLE bad ADD row_text text, ADD row_hash bigint, ADD parallel_copy_load jsonb,
                REPLICA IDENTITY FULL;"""
        cluster.sql(f"""CREATE EXTENSION parallel_copy; {tables}
            CREATE PUBLICATION everything FOR ALL TABLES; CREATE DATABASE subscriber;
            SELECT pg_create_logical_replication_slot('subscriber', 'pgoutput')""")
        cluster.sql(f"""{tables} CREATE SUBSCRIPTION subscriber CONNECTION '{cluster.conninfo()}'
            PUBLICATION everything WITH (create_slot = off, copy_data = off)""", database="subscriber")
        cluster.sql(f"COPY t FROM STDIN ({KEEP});\n1\nx2\n\\.\nUPDATE bad SET row_text = '2'")
        cluster.wait_until("SELECT count(*) = 1 FROM t, bad WHERE row_text = '2'", database="subscriber")
        cluster.sql("""ALTER SUBSCRIPTION subscriber REFRESH PUBLICATION WITH (copy_data = off);
            ALTER SUBSCRIPTION subscriber DISABLE""", database="subscriber")

        standby = self.start_standby(cluster)
        cluster.sql(f"COPY t FROM STDIN ({KEEP}, FORMAT csv);\nx3\n\\.\nUPDATE bad SET row_text = '3' "
                    "WHERE row_text = 'x3'")
        standby.wait_for_replay(cluster)
        standby.promote()
        cluster.restart("immediate")
        for server in (cluster, standby):
            self.assertEqual(server.sql(RETRY), "2|0|0|0")

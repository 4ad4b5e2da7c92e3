"""The reject table gets the file's own bytes, and loads can create it at the same time."""

import gzip
import random

from loads import OpenLoad, SharedServer, lines

KEEP = "on_error reject, reject_table bad"
WAYS = (("parallel 2", "16kB"), ("parallel 2", "7B"), ("parallel 0", "1MB"))


class RawBytes(SharedServer):
    def assert_kept(self, pieces, options="", database="postgres", codec="ascii", start=b"", end=b""):
        """Rows made of these pieces are refused, some by a worker and some as duplicates, among good ones."""
        choose = random.Random(1)
        rows = [f"{(n, 'x', 0)[n % 3]},".encode(codec) + b"".join(
            piece + " ".encode(codec) for piece in choose.choices(pieces, k=9000 if n == 301 else n % 20))
            for n in range(600)]
        rows.append("x,".encode(codec) + end)
        content = start + "\r\n".encode(codec).join([pieces[0], *rows])
        self.cluster.write_file("raw-1", content)
        self.cluster.write_file("raw-2", gzip.compress(content))
        for workers, chunk_size in WAYS:
            with self.subTest(options, workers=workers, chunk_size=chunk_size, database=database):
                kept = self.cluster.sql(f"""
                    BEGIN; SET parallel_copy.chunk_size = '{chunk_size}';
                    CREATE TABLE t (n int PRIMARY KEY, s text);
                    COPY t FROM '{self.cluster.directory}/raw-?'
                        (FORMAT csv, skip_lines 1, {KEEP}, {workers} {options});
                    SELECT line - 2, encode(raw, 'hex') FROM bad; ROLLBACK""", database=database).split()
                self.assertGreaterEqual(len(kept), 1000)
                self.assertEqual([line for line, raw in (row.split("|") for row in kept)
                                  if raw != rows[int(line)].hex()], [])

    def database(self, encoding):
        self.sql(f"CREATE DATABASE {encoding} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
        self.addCleanup(self.sql, f"DROP DATABASE {encoding} (FORCE)")
        return encoding

    def test_characters_with_several_codes(self):
        for encoding, pieces in (("SJIS", "8790 81e0 ed40 fa5c eef9 955c 815f b1 61"),
                                 ("SJIS", "8790 81e0 fcfc 80 61"),
                                 ("EUC_JP", "adf0 a2e2 8fa2b7 8ff3f3 a4a2"),
                                 ("BIG5", "a2cc a451 a15a a1c3 a1fe f9fa"),
                                 ("GB18030", "81308130 b0a1 90308130"),
                                 ("SHIFT_JIS_2004", "82f5 82a9 857b867b 8663 86808684"),
                                 ("WIN1252", "81 e9 80")):
            self.assert_kept([bytes.fromhex(piece) for piece in pieces.split()], f", ENCODING '{encoding}'")

    def test_other_database_encodings(self):
        self.assert_kept([bytes.fromhex(piece) for piece in ("8790", "ed40", "fa5c", "f040", "82a0")],
                         ", ENCODING 'SJIS'", self.database("euc_jp"))
        self.assert_kept([piece.encode() for piece in ("か\u309a", "か", "˩˥", "˩", "😀")],
                         ", ENCODING 'UTF8', invalid_bytes replace", self.database("euc_jis_2004"))

    def test_replaced_bytes(self):
        self.assert_kept([b"\xff", b"\0", b"\xe2\x82", "\ufffd".encode(), b"?"], ", invalid_bytes replace",
                         end=b"\xf0\x9f")

    def test_utf16(self):
        for database in ("postgres", self.database("latin1")):
            for codec in ("utf-16-le", "utf-16-be"):
                pieces = [piece.encode(codec, "surrogatepass") for piece in "\ud801a\udc02é\0€😀\ufffd"]
                for options in ("", ", invalid_bytes replace"):
                    self.assert_kept(pieces, options, database, codec, "\ufeff".encode(codec), b"\xd8")


class Creation(SharedServer):
    def test_loads_that_create_the_same_table(self):
        options = f"({KEEP}, parallel 1)"
        for level in ("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"):
            for ending, kept in (("COMMIT", "3"), ("ROLLBACK", "2")):
                with self.subTest(level, ending=ending):
                    self.sql("DROP TABLE IF EXISTS t, bad; CREATE TABLE t (id int, note text)")
                    begin = f"BEGIN ISOLATION LEVEL {level}; SELECT;"
                    first = OpenLoad(self, "t", options, lines(range(1000)), begin)
                    copy = self.copy_from_file("t", options, "x\ty\n")
                    others = [self.start(f"{begin} {copy}; COMMIT") for _ in range(2)]
                    for other in others:
                        self.wait_until_blocked(other, first.session)
                    first.finish("x\ty")
                    first.session.sql(ending)
                    for other in others:
                        other.wait()
                    self.assertEqual(self.sql("SELECT count(*) FROM bad"), kept)

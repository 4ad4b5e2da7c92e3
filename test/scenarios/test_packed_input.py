"""Compressed and UTF-16 input as it arrives over time, and what it costs the server."""

import gzip
import os
import re
import struct

from faults import FaultScenario, rows
from harness import LONG, processes, wait_until

MB = 1024 * 1024
TEXT = "s;n\r\n" + "".join(f"é😀{n};{n}\r\n" for n in range(1, 21))
NAMED = "format csv, delimiter ';', header by_name"


def zstd(content):
    """One frame with a block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(content) * 8 + 1).to_bytes(3, "little") + content


def lz4(content):
    """Likewise."""
    return b"\x04\x22\x4d\x18\x60\x40\x82" + struct.pack("<I", len(content) + 2**31) + content + bytes(4)


FORMS = {
    "gzip": gzip.compress(TEXT.encode()[:50]) + gzip.compress(TEXT.encode()[50:]),
    "zstd": zstd(TEXT.encode()),
    "lz4": lz4(TEXT.encode()),
    "UTF-8": TEXT.encode("utf-8-sig"),
    "UTF-16": ("\ufeff" + TEXT).encode("utf-16-be"),
    "UTF-16 in gzip": gzip.compress(("\ufeff" + TEXT).encode("utf-16-le")),
}


class Streams(FaultScenario):
    def assert_loaded(self, reply):
        self.assertEqual((reply.tag, reply.error), ("COPY 20", {}))
        self.assertEqual(self.client.sql("SELECT count(DISTINCT n) FROM t WHERE s = 'é😀' || n"), "20")
        self.client.sql("TRUNCATE t")

    def test_small_messages(self):
        for name, content in FORMS.items():
            for size, options in ((1, NAMED), (3, "dialect auto"), (MB, NAMED)):
                with self.subTest(name, size=size):
                    self.client.start_copy(f"COPY t FROM STDIN ({options}, parallel 2)")
                    for start in range(0, len(content), size):
                        self.client.send_data(content[start:start + size])
                        self.client.send_data(b"")
                    self.assert_loaded(self.client.end_copy())

    def test_small_input_needs_no_workers(self):
        self.client.sql("SET parallel_copy.min_input_size = '1MB'; SET max_parallel_workers = 0")
        for name, content in FORMS.items():
            with self.subTest(name):
                self.assert_loaded(self.client.copy(
                    "COPY t (s, n) FROM STDIN (format csv, delimiter ';', header, parallel 2)", content))

    def test_trickle(self):
        """The server has read each byte, and found no more, before it gets the next."""
        for name, content in FORMS.items():
            with self.subTest(name):
                self.client.start_copy(f"COPY t FROM STDIN ({NAMED}, parallel 2)")
                for byte in content:
                    self.client.send_data(bytes([byte]))
                    while not self.client.is_drained():
                        os.sched_yield()
                self.assert_loaded(self.client.end_copy())

    def test_rows_load_before_the_stream_ends(self):
        self.client.start_copy("COPY t FROM STDIN (parallel 2)")
        self.client.send_data(gzip.compress(rows(100)))
        self.wait_for("SELECT tuples_processed = 100 FROM pg_stat_progress_copy")
        self.assertEqual(self.client.end_copy().tag, "COPY 100")

    def test_program_that_pauses(self):
        for name, content in FORMS.items():
            with self.subTest(name):
                path = self.cluster.write_file("input", content)
                program = f"(for n in 1 2 38; do dd bs=1 count=$n status=none; sleep 0.02; done; cat) <{path}"
                reply = self.client.execute(f"COPY t FROM PROGRAM '{program}' ({NAMED}, parallel 2)")
                self.assert_loaded(reply)

    def test_program_that_stops_early(self):
        path = self.cluster.write_file("input", gzip.compress(rows(1000))[:-20])
        for status, sqlstate, message in ((0, "22P04", "is truncated"), (3, "38000", "failed")):
            reply = self.client.execute(f"COPY t FROM PROGRAM 'cat {path}; exit {status}' (parallel 2)")
            self.assert_failed(reply, sqlstate, message)

    def test_client_that_stops_early(self):
        reply = self.client.copy("COPY t FROM STDIN (parallel 2)", gzip.compress(rows(1000))[:-20])
        self.assert_failed(reply, "22P04", "gzip data in the input from the client is truncated")
        self.assertIn("\\copy", reply.error["hint"])

    def test_client_that_gives_up(self):
        """Its reason is reported, and not the broken end that it leaves."""
        for name, content in FORMS.items():
            for size in (1, 21, len(content) - 5):
                for options in (NAMED, "dialect auto"):
                    with self.subTest(name, size=size, options=options):
                        self.client.start_copy(f"COPY t FROM STDIN ({options}, parallel 1)")
                        self.client.send_data(content[:size])
                        self.client.send(b"f", b"no more\0")
                        self.assert_failed(self.client.reply(), "57014", "no more")

    def test_rest_of_a_refused_stream_is_discarded(self):
        for start, sqlstate in ((b"7z\xbc\xaf\x27\x1c", "0A000"), (FORMS["gzip"][:10] + b"\xff", "22P04")):
            reply = self.client.copy("COPY t FROM STDIN (parallel 2)", start + bytes(MB))
            self.assert_failed(reply, sqlstate)


class Costs(FaultScenario):
    def kilobytes(self, name):
        return int(re.search(rf"{name}:\s*(\d+)", processes.read(self.client.pid, "status"))[1])

    def test_bomb_needs_little_memory(self):
        members = 2000 if LONG else 100
        before = self.kilobytes("VmHWM")
        for content, options, tag in (
                (rows(1, width=1020) * 1024, "(parallel 2) WHERE n = 0", "COPY 0"),
                (b"x" * MB, "(skip_lines 1, parallel 2)", "COPY 0"),
                (b" " * MB, "(header by_name, blank_lines skip, parallel 2)", "")):
            with self.subTest(options):
                source = self.file(gzip.compress(content) * members)
                reply = self.client.execute(f"COPY t FROM {source} {options}")
                self.assertEqual((reply.tag, reply.error.get("message")),
                                 (tag, None if tag else "header line is too long"))
                self.assertLess(self.kilobytes("VmHWM") - before, 48 * 1024)

    def test_endless_stream_can_be_cancelled(self):
        path = self.cluster.write_file("input", gzip.compress(b"x" * MB))
        program = f"while cat {path}; do :; done"
        reply = self.client.execute("SET LOCAL statement_timeout = '200ms';"
                                    f"COPY t FROM PROGRAM '{program}' (skip_lines 1, parallel 2)")
        self.assert_failed(reply, "57014", "statement timeout")

    def test_damage_far_behind_a_bad_row(self):
        content = bytearray(gzip.compress(rows(100000), compresslevel=0))
        content[content.index(b"\n7\t") + 1] = ord("x")
        self.assert_failed(self.client.execute(f"COPY t FROM {self.file(bytes(content))} (parallel 2)"),
                           "22P04", "is corrupt")

    def test_failed_loads_leak_nothing(self):
        good = rows(2000)
        self.cluster.write_file("part-1", zstd(good))
        self.cluster.write_file("part-2", lz4(good)[:-9])
        loads = [(f"'{self.cluster.write_file(str(number), content)}' ({options}parallel 1)", sqlstate)
                 for number, (content, options, sqlstate) in enumerate((
                     (gzip.compress(good)[:-9], "", "22P04"),
                     (zstd(good + b"bad\tx\n"), "", "22P02"),
                     (lz4(b"colour\n" + good), "header by_name, ", "42703"),
                     (zstd(b"n,s\n" + b"1,NULL\n" * 9000), "dialect auto, ", "22P04")))]
        loads.append((f"'{self.cluster.directory}/part-*' (parallel 1)", "22P04"))
        loads.append((f"'{self.cluster.directory}/dat?' (parallel 1)", "42809"))

        def fail(rounds):
            for source, sqlstate in loads * rounds:
                self.assertEqual(self.client.execute(f"COPY t FROM {source}").error["sqlstate"], sqlstate)
            # Memory that is allocated and never touched counts too.
            return len(os.listdir(f"/proc/{self.client.pid}/fd")), self.kilobytes("VmData")

        descriptors, memory = fail(5)
        descriptors_after, memory_after = fail(300 if LONG else 20)
        self.assertLessEqual(descriptors_after, descriptors + 2)  # The table's two other forks.
        self.assertLess(memory_after - memory, 1024)
        self.assert_nothing_left()


class ManyFiles(FaultScenario):
    # Far fewer than the files.
    settings = {"max_files_per_process": 64}

    def test_thousands_of_files(self):
        self.observer.sql("ALTER TABLE t ADD place serial, ADD PRIMARY KEY (n)")
        forms = (b"n,s\n%d,x\n", b"s,n\r\nx,%d\r\n", b"n\n%d")
        for n in range(1, 3001):
            pack = (gzip.compress, zstd, lz4, bytes)[n % 4]
            self.cluster.write_file(f"many-{n:04}", pack(forms[n % 3] % n))
        load = f"COPY t FROM '{self.cluster.directory}/many-*' (dialect auto, parallel 2)"
        self.assertEqual(self.client.execute(load).tag, "COPY 3000")
        self.assertEqual(self.client.sql("SELECT count(*), count(s) FROM t WHERE place = n"), "3000|2000")

        self.client.sql("TRUNCATE t")
        path = self.cluster.write_file("many-2999", "n\n2999\n7\n")
        error = self.client.execute(load).error
        self.assertEqual((error["sqlstate"], error["context"]), ("23505", f'COPY t, line 3\nfile "{path}"'))
        self.assertEqual(self.client.sql("SELECT count(*) FROM t"), "0")

    def test_file_that_changes_after_its_header_was_read(self):
        self.observer.sql("""
            CREATE OR REPLACE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
            CREATE TRIGGER pause BEFORE INSERT ON t EXECUTE FUNCTION pause();
            SELECT pg_advisory_lock(1)""")
        for name in ("changing-1", "changing-2"):
            self.cluster.write_file(name, "n,s\n1,2\n")
        pattern = self.cluster.directory / "changing-*"
        self.client.start(f"COPY t FROM '{pattern}' (format csv, header by_name, parallel 2)")
        wait_until(lambda: self.observer.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == "1")
        self.cluster.write_file("changing-2", "s,n\n1,22\n")
        self.observer.sql("SELECT pg_advisory_unlock(1)")
        self.assert_failed(self.client.reply(), "55000", "changed after it was first read")


class Notice(FaultScenario):
    def test_its_options_can_be_pasted(self):
        self.observer.sql("ALTER TABLE t ALTER n TYPE numeric")
        for content in ("Sales\n\ns;n;\r\na;1.234,5;\n\n", "1\ta\\tb\n2\t\\N\n", "1,'a, b'\n2,'c'\n",
                        '1|"a \\"b\\"| c"\n', "n;s\n1\u00a0234,5;a\n", "n;s\n1'234.5;a\n"):
            with self.subTest(content):
                stored = []
                options = "dialect auto"
                for _ in range(2):
                    reply = self.client.copy(f"COPY t FROM STDIN ({options}, parallel 2)", content.encode())
                    self.assertEqual(reply.error, {})
                    options = "".join(reply.notices[:1]).removeprefix("dialect auto chose: ")
                    stored.append(self.client.sql("DELETE FROM t RETURNING t"))
                self.assertEqual(stored[0], stored[1])

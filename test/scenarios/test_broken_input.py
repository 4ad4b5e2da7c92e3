"""Clients, programs and files that let a load down."""

import os
import socket
import struct

from faults import FaultScenario, rows
from harness import wait_until

BAD_ROW = b"bad\tx\n"
COPY_IN = "COPY t FROM STDIN (parallel 2)"


def binary(count):
    body = b"".join(struct.pack("!hiii3s", 2, 4, n, 3, b"abc") for n in range(count))
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + body


class BrokenInput(FaultScenario):
    def assert_stream_fails_like_stock(self, data, end, sqlstate):
        def load(options):
            self.client.start_copy(f"COPY t FROM STDIN (format text{options})")
            self.client.send_data(data)
            self.client.send(*end)
            return self.client.reply()
        self.assert_fails_like_stock(load, sqlstate)

    def assert_connection_ends_cleanly(self):
        self.wait_for(f"SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = {self.client.pid}")
        self.assertEqual(self.observer.sql("SELECT count(*) FROM t"), "0")
        self.assert_nothing_left()

    def start_loading(self):
        self.client.start_copy(COPY_IN)
        self.client.send_data(rows(1000))
        self.wait_for("SELECT tuples_processed = 1000 FROM pg_stat_progress_copy")

    # Clients

    def test_early_bad_row_in_huge_messages(self):
        filler = rows(1, width=97) * 1_000_000
        self.client.start_copy(COPY_IN)
        self.client.send_data(rows(9) + BAD_ROW + filler)
        for _ in range(2):
            self.client.send_data(filler)
        reply = self.client.end_copy()
        self.assertEqual(reply.error["context"], 'COPY t, line 10, column n: "bad"')
        self.assertEqual(self.client.sql("SELECT 1"), "1")
        self.assert_failed(reply, "22P02")

    def test_error_reaches_an_idle_client(self):
        self.start_loading()
        self.client.send_data(BAD_ROW + b"1\thalf a row")
        reply = self.client.reply()
        self.client.send(b"c")
        self.assertEqual(reply.error["context"], 'COPY t, line 1001, column n: "bad"')
        self.assert_failed(reply, "22P02")

    def test_worker_ends_while_a_message_is_half_sent(self):
        self.start_loading()
        data = rows(100)
        self.client.socket.sendall(b"d" + struct.pack("!i", len(data) + 4) + data[:50])
        wait_until(self.client.is_drained, "the server to read half the message")
        self.observer.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                          f"WHERE leader_pid = {self.client.pid}")
        self.client.socket.sendall(data[50:])
        self.assert_failed(self.client.end_copy(), "57P01")

    def test_copy_fail(self):
        for data in (b"", rows(30000), rows(30000) + b"1\thalf a row", rows(10) + b"\\.\n"):
            with self.subTest(end=data[-12:]):
                self.assert_stream_fails_like_stock(data, (b"f", b"no more\0"), "57014")

    def test_bad_row_comes_before_copy_fail(self):
        self.assert_stream_fails_like_stock(rows(30000) + BAD_ROW, (b"f", b"no more\0"), "22P02")

    def test_flush_and_sync_are_ignored(self):
        self.start_loading()
        self.client.send(b"H")
        self.client.send(b"S")
        self.client.send_data(b"")
        self.client.send_data(rows(1))
        self.assertEqual(self.client.end_copy().tag, "COPY 1001")

    def test_extended_protocol(self):
        for data, tag, sqlstate in ((BAD_ROW, "", "22P02"), (rows(10), "COPY 10", None)):
            self.client.send(b"P", b"\0" + COPY_IN.encode() + bytes(3))
            self.client.send(b"B", bytes(8))
            self.client.send(b"E", bytes(5))
            self.client.reply()
            self.client.send_data(data)
            self.client.send(b"c")
            self.client.send(b"S")
            reply = self.client.reply()
            self.assertEqual((reply.tag, reply.error.get("sqlstate")), (tag, sqlstate))

    def test_client_vanishes_while_a_program_is_loaded(self):
        self.client.sql("SET client_connection_check_interval = 50")
        self.client.start("COPY t (n) FROM PROGRAM 'yes 1' (parallel 2) WHERE n = 0")
        self.wait_for("SELECT tuples_excluded > 0 FROM pg_stat_progress_copy")
        self.client.close()
        self.assert_connection_ends_cleanly()

    def test_client_vanishes_between_messages(self):
        self.start_loading()
        self.client.close()
        self.assert_connection_ends_cleanly()

    def test_client_vanishes_within_a_message(self):
        self.start_loading()
        self.client.socket.sendall(b"d" + struct.pack("!i", 1000) + rows(3))
        self.client.close()
        self.assert_connection_ends_cleanly()

    def test_client_that_stops_sending_hears_why_nothing_is_loaded(self):
        self.start_loading()
        self.client.socket.shutdown(socket.SHUT_WR)
        self.assertIn(self.client.reply().error["sqlstate"], ("08006", "08P01"))
        self.assert_connection_ends_cleanly()

    def test_statement_in_place_of_data(self):
        self.start_loading()
        self.assertEqual(self.client.execute("SELECT 1").error["sqlstate"], "08P01")
        self.assert_connection_ends_cleanly()

    # Programs

    def test_program_fails_midway(self):
        for ending in ("exit 3", "kill -KILL $$", "printf 1; exit 3"):
            with self.subTest(ending):
                copy = f"COPY t (n) FROM PROGRAM $p$seq 50000; {ending}$p$ (format text"
                self.assert_fails_like_stock(lambda more: self.client.execute(f"{copy}{more})"), "38000")

    def test_program_does_not_exist(self):
        self.assert_source_fails_like_stock("PROGRAM './no_such_program'", "38000")

    def test_bad_row_from_an_endless_program(self):
        self.assert_source_fails_like_stock("PROGRAM 'yes'", "22P02")

    def test_cancel_while_the_program_is_silent(self):
        self.client.start("COPY t (n) FROM PROGRAM 'seq 100; exec sleep 3600' (parallel 2)")
        self.wait_for("SELECT tuples_processed = 100 FROM pg_stat_progress_copy")
        self.observer.sql(f"SELECT pg_cancel_backend({self.client.pid})")
        self.assert_failed(self.client.reply(), "57014")

    # Files

    def test_file_ends_within_a_row(self):
        for options, content, sqlstate in (
                ("format text", rows(30000) + b"30001", "22P04"),
                ("format text", rows(30000) + "1\té".encode()[:-1], "22021"),
                ("format csv, delimiter E'\\t'", rows(30000) + b'1\t"open', "22P04"),
                *(("format binary", binary(30000)[:-cut], "22P04") for cut in (1, 3, 5, 9, 13, 15)),
                ("format binary", binary(0)[:13], "22P04")):
            with self.subTest(options=options, end=content[-12:]):
                self.assert_source_fails_like_stock(self.file(content), sqlstate, options)

    def test_file_shrinks_during_the_load(self):
        self.observer.sql("CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql "
                          "AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';"
                          "CREATE TRIGGER gate BEFORE INSERT ON t EXECUTE FUNCTION gate();"
                          "SELECT pg_advisory_lock(1)")
        path = self.cluster.write_file("input", rows(60000))
        self.client.start(f"COPY t FROM '{path}' (parallel 2)")
        self.wait_for("SELECT count(*) = 1 FROM pg_locks WHERE NOT granted")
        os.truncate(path, len(rows(30000)) + 2)
        self.observer.sql("SELECT pg_advisory_unlock(1)")
        reply = self.client.reply()
        self.assertEqual(reply.error["context"], 'COPY t, line 30001: "30"')
        self.assert_failed(reply, "22P04")

    def test_named_pipe_is_closed_within_a_row(self):
        path = self.cluster.directory / "pipe"
        os.mkfifo(path)

        def load(options):
            self.client.start(f"COPY t FROM '{path}' (format text{options})")
            path.write_bytes(rows(30000) + b"30001")
            return self.client.reply()
        self.assert_fails_like_stock(load, "22P04")

    def test_file_cannot_be_opened(self):
        self.assert_source_fails_like_stock(f"'{self.cluster.directory}/missing'", "58P01")
        self.assert_source_fails_like_stock(f"'{self.cluster.directory}'", "42809")

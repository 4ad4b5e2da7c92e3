"""zip, tar, xz and bzip2, as Python's libraries write them."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile

from faults import rows
from harness import processes
from test_file_sets import FileSet
from test_packed_input import zstd

NAMED = ", format csv, header by_name"
LOADED = "SELECT string_agg(n || coalesce(s, '-'), ' ' ORDER BY ctid) FROM t"
MEMBERS = {
    "z.csv": b"n,s\n1,a\n",
    "__MACOSX/._z.csv": b"\0\5\x16\7",
    "in/._é.csv": b"\0\5\x16\7",
    "in/.DS_Store": b"\0\0\0\1Bud1",
    "in/é.csv": "s,n\r\nb,2\r\n".encode("utf-16"),
    "in/_SUCCESS": b'{"committer": "magic"}',
    "in/.part-0.csv.crc": b"crc\0\0\0\2\0",
    "empty.csv": b"",
    "a.csv.gz": gzip.compress(b"n\n3"),
    "b.csv.xz": lzma.compress(b"\xef\xbb\xbfN,S\n4,d\n"),
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in {"in/": b"", "link.csv": b"z.csv", **members}.items():
            entry = zipfile.ZipInfo(name)  # A bare name would bring the time of day into the bytes.
            entry.external_attr = {"in/": 0o040775, "link.csv": 0o120777}.get(name, 0o600) << 16
            archive.writestr(entry, content, zipfile.ZIP_STORED if name == "link.csv" else method)
    return output.getvalue()


def tarred(members, style=tarfile.PAX_FORMAT):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w", format=style) as archive:
        for kind in (tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE):
            entry = tarfile.TarInfo("in")
            entry.type, entry.linkname = kind, "z.csv"
            archive.addfile(entry)
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return output.getvalue()


def spoiled(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1:]


class Archives(FileSet):
    def load_each_way(self, content, options=""):
        self.put("input", content)
        yield self.load("input", options)
        self.client.sql("TRUNCATE t")
        yield self.client.copy(f"COPY t FROM STDIN (parallel 2{options})", content)
        self.client.sql("TRUNCATE t")
        yield self.client.execute(f"COPY t FROM PROGRAM 'cat {self.root}/input' (parallel 0{options})")

    def assert_refused(self, content, sqlstate, message):
        for reply in self.load_each_way(content):
            self.assert_failed(reply, sqlstate, message)


class Members(Archives):
    def test_each_has_its_own_header_mark_and_compression(self):
        tar = tarred(MEMBERS)
        first, *others = MEMBERS.items()
        for name, content in {
                "zip": zipped(MEMBERS), "stored": zipped(MEMBERS, zipfile.ZIP_STORED), "tar": tar,
                "gnu": tarred(MEMBERS, tarfile.GNU_FORMAT), "tgz": gzip.compress(tar), "tzst": zstd(tar),
                "txz": lzma.compress(tar), "tbz": bz2.compress(tar), "zip.gz": gzip.compress(zipped(MEMBERS)),
                "joined": tarred(dict([first])) + tarred(dict(others)),
                "nested": tarred({"a.zip": zipped({"b.tgz": gzip.compress(tar)})})}.items():
            with self.subTest(name):
                for reply in self.load_each_way(content, NAMED):
                    self.assertEqual((reply.error, self.client.sql(LOADED)), ({}, "1a 2b 3- 4d"))
                    self.assert_nothing_left()

    def test_compression_alone(self):
        for pack in (lzma.compress, bz2.compress):
            joined = pack(rows(9000)) + pack(b"") + pack(rows(1))
            for content, tag in ((joined, "COPY 9001"), (pack(b""), "COPY 0")):
                self.assertEqual([reply.tag for reply in self.load_each_way(content)], [tag] * 3)

    def test_in_a_pattern(self):
        self.put("1", b"n,s\n0,p\n")
        self.put("2", zipped(MEMBERS))
        self.put("3", bz2.compress(b"n,s\n5,e\n"))
        self.put("4", gzip.compress(tarred({"x": b"s,n\nf,6\n"})))
        self.assertEqual((self.load("*", NAMED).error, self.client.sql(LOADED)), ({}, "0p 1a 2b 3- 4d 5e 6f"))

    def test_pattern_keeps_rows_under_the_name_of_sparks_marker(self):
        (self.root / "_SUCCESS").mkdir()
        (self.root / "_SUCCESS").chmod(0o755)
        self.put("_SUCCESS/_SUCCESS", b"n,s\n1,a\n")
        self.assertEqual((self.load("*/*", NAMED).error, self.client.sql(LOADED)), ({}, "1a"))

    def test_binary_format(self):
        self.client.sql(f"COPY (SELECT 7, 'x'::text) TO '{self.cluster.directory}/binary' (format binary)")
        content = (self.cluster.directory / "binary").read_bytes()
        for reply in self.load_each_way(zipped({"a": content, "b": content}), ", format binary"):
            self.assertEqual((reply.error, self.client.sql(LOADED)), ({}, "7x 7x"))

    def test_dialect_auto_looks_ahead_in_them(self):
        self.observer.sql("ALTER TABLE t ALTER s TYPE date USING NULL")
        late = b"n;s\n" + b"2;03/04/2024\n" * 9000 + b"3;25/11/2024\n"
        for reply in self.load_each_way(zipped({"a": b"n;s\n1;01/02/2024\n", "b": late}), ", dialect auto"):
            self.assertEqual(reply.error, {})
            self.assertEqual(self.client.sql("SELECT s FROM t WHERE n = 1"), "2024-02-01")

    def test_errors_and_rejects_name_them(self):
        self.observer.sql("ALTER TABLE t ADD PRIMARY KEY (n)")
        names = (f"{self.root}/input/in/é.csv", "in/é.csv", "in/é.csv")
        for bad, place in ((b"x\tb\n", ', column n: "x"'), (b"1\tb\n", ""), (b"\xff\n", "")):
            content = zipped({"a": rows(1), "in/é.csv": b"2\tb\n" + bad})
            for name, reply in zip(names, self.load_each_way(content)):
                self.assertEqual(reply.error["context"], f'COPY t, line 2{place}\nfile "{name}"')
            for name, reply in zip(names, self.load_each_way(content, ", on_error reject")):
                self.assertIn(f'rejected file "{name}", line 2', reply.notices[0])

    def test_thousands(self):
        self.observer.sql("ALTER TABLE t ADD place serial")
        members = {f"{3000 - n}.csv": b"n\n%d\n" % n for n in range(1, 3001)}
        for content in (zipped(members), gzip.compress(tarred(members), 1)):
            self.put("input", content)
            self.client.sql("ALTER SEQUENCE t_place_seq RESTART")
            self.assertEqual(self.load("input", NAMED).error, {})
            self.assertEqual(self.client.sql("SELECT count(*) FROM t WHERE n = place"), "3000")

    def test_text_is_never_taken_for_one(self):
        for text in ("PK", "PK00\2a", "PK\1\2", "BZh91AY&SYabcdefgh", "\2" * 257 + "ustar" + " " * 600):
            self.put("input", f"{text}\n".encode())
            self.client.sql(f"TRUNCATE t; COPY t (s) FROM '{self.root}/input' (parallel 2)")
            self.assertEqual(self.client.sql("SELECT s FROM t"), text)


class Refusals(Archives):
    def test_truncated(self):
        members = {"a": rows(100), "b": rows(100)}
        tar = tarred(members)
        second = tar.index(b"b" + bytes(99))
        for content in (zipped(members)[:-30], zipped(members)[:200], tar[:second], tar[:second + 100],
                        tar[:second + 600], gzip.compress(tar)[:-4], lzma.compress(rows(100))[:-4],
                        bz2.compress(rows(100))[:-4]):
            self.assert_refused(content, "22P04", "is truncated")

    def test_corrupt(self):
        members = {"a": rows(100), "b": rows(100, first=500)}
        stored, tar, packed = zipped(members, zipfile.ZIP_STORED), tarred(members), bz2.compress(rows(100))
        for content in (spoiled(stored, stored.index(b"550\t")), spoiled(stored, stored.index(b"550\t") + 3),
                        spoiled(tar, tar.index(b"b" + bytes(99))), tar + rows(100),
                        spoiled(gzip.compress(tar), -6), spoiled(lzma.compress(rows(100)), 80),
                        spoiled(packed, 11), packed + packed[:9], packed + rows(1), stored + stored):
            self.assert_refused(content, "22P04", "is corrupt")

    def test_what_is_no_data(self):
        encrypted = bytearray(zipped({"a": rows(9)}))
        encrypted[encrypted.rindex(b"PK\3\4") + 6] |= 1
        encrypted[encrypted.rindex(b"PK\1\2") + 8] |= 1
        encrypted[encrypted.rindex(b"PK\3\4") + 14] ^= 1  # The checksum differs when zip writes to a pipe.
        self.assert_refused(bytes(encrypted), "0A000", "is encrypted")
        self.assert_refused(zipped({"xl/workbook.xml": b"<", "[Content_Types].xml": b"<"}), "0A000", "(xlsx)")
        self.assert_refused(zipped({"mimetype": b"a", "META-INF/manifest.xml": b"<"}), "0A000", "(ods)")
        self.assert_refused(lzma.compress(lzma.compress(rows(1))), "0A000", "once decompressed")
        for content in (zipped({}), tarred({}), b"PK\5\6" + bytes(18)):
            self.assert_refused(content, "58P01", "holds no file")
        self.assert_refused(tarred({"a.gz": b""}), "22P04", 'gzip data in member "a.gz" of')

    def test_nesting(self):
        content = rows(1)
        for _ in range(4):
            content = zipped({"a": content})
        self.assertEqual([reply.tag for reply in self.load_each_way(content)], ["COPY 1"] * 3)
        self.assert_refused(zipped({"a": content}), "54000", "nested more than 4 deep")

    def test_client_that_gives_up(self):
        for content in (zipped(MEMBERS), lzma.compress(rows(9000)), bz2.compress(rows(9000))):
            self.client.start_copy("COPY t FROM STDIN (parallel 1)")
            self.client.send_data(content[:-9])
            self.client.send(b"f", b"no more\0")
            self.assert_failed(self.client.reply(), "57014", "no more")

    def test_psql_is_told_what_works(self):
        def psql(source):
            self.cluster.psql(f"\\copy t FROM {source} (parallel 2)")

        # What psql makes of the bytes depends on every one, so they must not hold the time.
        for content in (gzip.compress(rows(999), mtime=1), lzma.compress(rows(999)), bz2.compress(rows(999)),
                        zipped({"a": rows(999)})):
            path = self.cluster.write_file("input", content)
            with self.assertRaisesRegex(RuntimeError, r"HINT:  psql's \\copy damages") as failure:
                psql(f"'{path}'")
            program = re.search(r"PROGRAM '(.*) \.\.\.'", str(failure.exception))[1]
            if program.startswith("gzip"):
                psql(f"PROGRAM '{program} {path}'")
        self.assertEqual(self.client.sql("SELECT count(*) FROM t"), "999")

    def test_failed_loads_leak_nothing(self):
        self.put("1", lzma.compress(tarred({"a.zip": zipped({"b": rows(9) + b"x\n"})})))
        self.put("2", bz2.compress(rows(900))[:-9])

        def fail(rounds):
            for name, sqlstate in (("1", "22P02"), ("2", "22P04")) * rounds:
                self.assertEqual(self.load(name).error["sqlstate"], sqlstate)
            size = re.search(r"VmData:\s*(\d+)", processes.read(self.client.pid, "status"))[1]
            links = (os.readlink(entry) for entry in os.scandir(f"/proc/{self.client.pid}/fd"))
            return [link for link in links if "pgsql_tmp" in link or str(self.root) in link], int(size)

        _, memory = fail(3)
        descriptors, memory_after = fail(15)
        self.assertEqual(descriptors, [])
        self.assertLess(memory_after - memory, 8 * 1024)

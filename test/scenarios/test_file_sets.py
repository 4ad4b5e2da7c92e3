"""Patterns and file names: nothing that could hold rows is passed over, and no name spoils a message."""

import bz2
import gzip
import lzma
import os
import tempfile
from pathlib import Path

from faults import FaultScenario
from test_packed_input import lz4, zstd

ROW = b"1\ta\n"


class FileSet(FaultScenario):
    def setUp(self):
        super().setUp()
        self.root = Path(tempfile.mkdtemp(dir=self.cluster.directory))
        self.root.chmod(0o755)

    def put(self, name, content=ROW):
        path = self.root / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def load(self, name, options=""):
        self.client.sql("TRUNCATE t")
        return self.client.execute(f"COPY t FROM '{self.root}/{name}' (parallel 2{options})")


class Patterns(FileSet):
    def restrict(self, name, mode):
        (self.root / name).chmod(mode)
        self.addCleanup((self.root / name).chmod, 0o755)

    def test_closed_directories(self):
        self.put("in/a/day/part.csv")
        self.put("in/b/day/part.csv")
        for closed in ("in/b", "in/b/day"):
            for mode in (0o000, 0o444):
                for pattern in ("in/*/day/part.csv", "in/*/*/part.csv", "in/?/day/*.csv", "*/*/*/*"):
                    with self.subTest(closed=closed, mode=mode, pattern=pattern):
                        self.restrict(closed, mode)
                        self.assert_failed(self.load(pattern), "42501")
            self.restrict(closed, 0o755)

    def test_directory_that_can_only_be_entered(self):
        self.put("in/a/part.csv")
        self.put("in/b/part.csv")
        self.restrict("in/b", 0o111)
        self.assertEqual(self.load("in/*/part.csv").tag, "COPY 2")
        self.assert_failed(self.load("in/*/*.csv"), "42501")

    def test_links(self):
        self.put("in/a/part.csv")
        self.put("open/part.csv")
        self.put("closed/b/part.csv")
        self.restrict("closed", 0)
        for target, sqlstate in (("../closed/b", "42501"), ("../unmounted", "58P01"), ("b", "XX000"),
                                 ("../open", None)):
            (self.root / "in/b").unlink(missing_ok=True)
            (self.root / "in/b").symlink_to(target)
            for pattern in ("in/*/part.csv", "in/*/*.csv"):
                with self.subTest(target=target, pattern=pattern):
                    reply = self.load(pattern)
                    self.assertEqual((reply.error.get("sqlstate"), reply.tag),
                                     (sqlstate, "" if sqlstate else "COPY 2"))

    def test_what_cannot_match_is_passed_over(self):
        for name in ("in/a*/part.csv", "in/ab/other.csv", "in/a.txt", "in/.a/part.csv", "in/z/part.csv"):
            self.put(name)
        self.restrict("in/z", 0)
        for pattern in ("in/[!z]*/part.csv", "in//a\\*/./*.csv", "in/.*/part.csv"):
            self.assertEqual(self.load(pattern).tag, "COPY 1", pattern)


class Truncation(FileSet):
    def test_cut_within_the_signature(self):
        for extensions, signature in (
                ("gz GZ gzip tgz", gzip.compress(ROW)[:3]), ("zst Zstd", zstd(ROW)[:4]),
                ("zst lz4", b"P*M\x18"), ("lz4", lz4(ROW)[:4]), ("bz2", bz2.compress(ROW)[:10]),
                ("xz", lzma.compress(ROW)[:6]), ("zip xlsx", b"PK\3\4"), ("7z", b"7z\xbc\xaf\x27\x1c"),
                ("parquet", b"PAR1\x15"), ("tar", b"a")):
            for extension in extensions.split():
                self.put(f"1.csv.{extension}")
                for size in range(len(signature)):
                    self.put(f"2.csv.{extension}", signature[:size])
                    for name in (f"2.csv.{extension}", f"*.{extension}"):
                        with self.subTest(name, size=size):
                            self.assert_failed(self.load(name), "22P04", f'2.csv.{extension}" is truncated')

    def test_later_member(self):
        for pack in (gzip.compress, zstd, lz4):
            for size in range(1, 8):
                self.put("input", pack(ROW) + pack(ROW)[:size])
                self.assert_failed(self.load("input"), "22P04", "is truncated")

    def test_whole_input_loads(self):
        for name, content, tag in (("a.gz", ROW, "COPY 1"), ("a.gz", b"7", "COPY 1"), ("gz", b"", "COPY 0"),
                                   ("a.gz", gzip.compress(b""), "COPY 0"), ("a.gz.csv", b"", "COPY 0")):
            self.put(name, content)
            self.assertEqual(self.load(name, ", missing_fields pad").tag, tag)
        self.assertEqual(self.client.execute("COPY t FROM PROGRAM 'true a.gz' (parallel 2)").tag, "COPY 0")


class InvalidNames(FileSet):
    def test_name_is_escaped(self):
        name, shown = b"\xc3\xa9\xe9.gz", f"{self.root}/é\\xe9.gz"
        self.put(name, b"x\ta\n")
        self.assertIn(shown, self.load("*").error["context"])
        self.assertIn(shown, self.load("*", ", header by_name").error["context"])
        self.assertIn(shown, self.load("*", ", on_error reject").notices[0])
        self.load("*", ", on_error reject, reject_table bad")
        self.assertEqual(self.client.sql("SELECT file FROM bad"), shown)
        self.put(name, b"")
        self.assert_failed(self.load("*"), "22P04", shown)
        (self.root / os.fsdecode(name)).chmod(0)
        self.assert_failed(self.load("*"), "42501", shown)
        self.put(b"\xff/a")
        self.assert_failed(self.load("*"), "42809", "\\xff")

"""What the two packages hold, and what they say of themselves."""

import json
import os
import re
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from versions import SCRIPTS, default_version

PACKAGE = Path(os.environ["PARALLEL_COPY_PACKAGE"])


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Debian(unittest.TestCase):
    def setUp(self):
        self.major = re.search(r"\d+", output(os.environ["PG_CONFIG"], "--version"))[0]
        self.name = f"postgresql-{self.major}-parallel-copy"

    def field(self, name):
        return output("dpkg-deb", "--field", PACKAGE, name)

    def test_name_and_version(self):
        self.assertEqual(self.field("Package"), self.name)
        self.assertEqual(self.field("Version"), f"{default_version()}-1")

    def test_depends_on_the_server_and_the_libraries(self):
        needed = {item.split()[0] for item in self.field("Depends").split(",")}
        libraries = {"libc6", "libisal2", "libzstd1", "liblz4-1",
                     "libsnappy1v5", "libbrotli1", "libarchive13"}
        self.assertLessEqual({f"postgresql-{self.major}", *libraries}, needed)
        self.assertTrue(any(name.startswith("libsimdjson") for name in needed), needed)

    def test_preloaded_library_needs_only_libc(self):
        with tempfile.TemporaryDirectory() as root:
            output("dpkg-deb", "--extract", PACKAGE, root)
            headers = output("objdump", "-p", f"{root}/usr/lib/postgresql/{self.major}/lib/parallel_copy.so")
        self.assertEqual(re.findall(r"NEEDED +(lib\S+)", headers), ["libc.so.6"])

    def test_files(self):
        entries = [line.split() for line in output("dpkg-deb", "--contents", PACKAGE).splitlines()]
        extension = [*SCRIPTS.glob("parallel_copy.con*"), *SCRIPTS.glob("*.sql")]
        self.assertCountEqual(
            [" ".join(entry[5:]) for entry in entries if not entry[5].endswith("/")],
            [f"./usr/lib/postgresql/{self.major}/lib/parallel_copy.so",
             f"./usr/lib/postgresql/{self.major}/lib/parallel_copy_engine.so",
             f"./usr/lib/postgresql/{self.major}/lib/plugins/parallel_copy.so -> ../parallel_copy.so",
             f"./usr/share/doc/{self.name}/copyright",
             *(f"./usr/share/postgresql/{self.major}/extension/{file.name}" for file in extension)])
        self.assertEqual({(entry[0], entry[1]) for entry in entries},
                         {(mode, "root/root") for mode in ("drwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")})


class Pgxn(unittest.TestCase):
    def setUp(self):
        with zipfile.ZipFile(PACKAGE) as archive:
            self.files = archive.namelist()
            self.meta = json.loads(archive.read(f"{PACKAGE.stem}/META.json"))

    def test_has_the_fields_that_pgxn_requires(self):
        for field in ("name", "version", "abstract", "maintainer", "license", "provides", "meta-spec"):
            self.assertTrue(self.meta.get(field), field)

    def test_version(self):
        version = ".".join([*default_version().split("."), "0", "0"][:3])
        self.assertEqual(self.meta["version"], version)
        self.assertEqual(self.meta["provides"]["parallel_copy"]["version"], version)
        self.assertEqual({file.split("/")[0] for file in self.files}, {f"parallel_copy-{version}"})

    def test_has_the_files_that_it_names(self):
        for field in ("file", "docfile"):
            self.assertIn(f"{PACKAGE.stem}/{self.meta['provides']['parallel_copy'][field]}", self.files)

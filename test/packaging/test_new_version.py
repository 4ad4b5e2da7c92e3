"""A new version takes one upgrade script and one changed line, as docs/contributing.md says."""

import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from harness import Scenario
from installed import SERVER_ROOT, files_under
from versions import SCRIPTS, check_updates, default_version

NEW_VERSION = "99.1"


class NewVersion(Scenario):
    def setUp(self):
        self.copy = Path(tempfile.mkdtemp()) / "parallel_copy"
        self.addCleanup(shutil.rmtree, self.copy.parent)
        not_source = shutil.ignore_patterns(".*", "build", "build-*")
        shutil.copytree(SCRIPTS.parents[1], self.copy, ignore=not_source)
        self.scripts = self.copy / "src" / "extension"
        self.script = self.scripts / f"parallel_copy--{default_version()}--{NEW_VERSION}.sql"
        self.script.write_text("CREATE FUNCTION added() RETURNS int RETURN 1;\n")
        control = self.scripts / "parallel_copy.control"
        control.write_text(control.read_text().replace(f"'{default_version()}'", f"'{NEW_VERSION}'"))

    def run_in_copy(self, *command):
        done = subprocess.run(command, cwd=self.copy, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_every_version_updates_to_it(self):
        self.addCleanup(lambda: self.assertEqual(files_under(SERVER_ROOT), [], "uninstall leaves nothing"))
        self.addCleanup(self.run_in_copy, "make", "-f", "Makefile.pgxs", "uninstall")
        self.run_in_copy("make", "-f", "Makefile.pgxs", "install")
        fresh = check_updates(self, self.start_cluster(), self.scripts)
        self.assertEqual(fresh[0], NEW_VERSION)
        self.assertIn("function parallel_copy.added()", fresh)

    def test_cmake_and_the_archive_follow(self):
        self.run_in_copy("cmake", "-B", "build", "-DBUILD_TESTING=OFF")
        self.assertIn(self.script.name, (self.copy / "build" / "cmake_install.cmake").read_text())
        self.run_in_copy("cmake", "--build", "build", "--target", "pgxn")
        name = f"parallel_copy-{NEW_VERSION}.0"
        with zipfile.ZipFile(self.copy / "build" / f"{name}.zip") as archive:
            self.assertIn(f"{name}/src/extension/{self.script.name}", archive.namelist())

"""The Debian package's prerm, on throwaway clusters that are laid out as Debian's are."""

import os
import pwd
import subprocess

from harness import Scenario


class Prerm(Scenario):
    def setUp(self):
        self.cluster = self.start_cluster()
        # The script connects under the name of the cluster's owner.
        owner = pwd.getpwuid(self.cluster.data.stat().st_uid).pw_name
        if owner != "postgres":
            self.cluster.sql(f'CREATE ROLE "{owner}" LOGIN SUPERUSER')
        control = self.cluster.directory / "control"
        subprocess.run(["dpkg-deb", "--control", os.environ["PARALLEL_COPY_PACKAGE"], control], check=True)
        self.script = control / "prerm"
        self.root = self.cluster.directory / "etc"
        self.root.mkdir()

    def register(self, version=None):
        directory = self.root / str(version or self.cluster.version) / "main"
        directory.mkdir(parents=True)
        config = self.cluster.write_file("postgresql.conf", f"""
            data_directory = '{self.cluster.data}'
            include '{self.cluster.data}/postgresql.conf'\n""")
        config.rename(directory / config.name)

    def prerm(self, *arguments):
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "PG_CLUSTER_CONF_ROOT": str(self.root)}
        done = subprocess.run([self.script, *arguments], env=environment, capture_output=True, text=True)
        return done.returncode, done.stderr

    def assert_allows(self, *arguments):
        self.assertEqual(self.prerm(*arguments), (0, ""))

    def assert_refuses(self, reason):
        status, messages = self.prerm("remove")
        self.assertEqual(status, 1)
        self.assertRegex(messages, f"(?s)/main still preloads.*{reason}.*DROP EXTENSION")

    def test_extension(self):
        self.cluster.sql("CREATE EXTENSION parallel_copy")
        self.assert_allows("remove")
        self.register(self.cluster.version - 1)
        self.assert_allows("remove")
        self.register()
        self.assert_refuses("running server: local_preload_libraries")
        self.assert_allows("upgrade", "99.1-1")
        self.cluster.stop()
        self.assert_refuses("configuration files: local_preload_libraries")
        self.cluster.start()
        self.cluster.sql("DROP EXTENSION parallel_copy")
        self.assert_allows("remove")

    def test_lists_of_the_administrator(self):
        self.register()
        for name in ("shared_preload_libraries", "session_preload_libraries"):
            self.cluster.configure({name: 'auto_explain, "$libdir/parallel_copy.so"'})
            self.assert_refuses(name)
            self.cluster.configure({name: "not_parallel_copy, parallel_copy_too"})
            self.assert_allows("remove")

    def test_lists_of_databases_and_roles(self):
        self.register()
        self.cluster.sql("CREATE DATABASE shop; CREATE ROLE loader")
        for owner in ("database shop", "role loader"):
            self.cluster.sql(f"ALTER {owner} SET session_preload_libraries = parallel_copy, seg")
            self.assert_refuses(owner)
            self.cluster.sql(f"ALTER {owner} RESET ALL")
        self.assert_allows("remove")

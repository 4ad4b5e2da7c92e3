"""Workers never run another build of the library than their leader."""

import os
import shutil
from pathlib import Path

from faults import rows
from harness import Scenario


class ReplacedLibrary(Scenario):
    def load_after_replacing(self, settings):
        """Returns the messages of a load in a connection that is older than the library's file."""
        cluster = self.start_cluster({"parallel_copy.min_input_size": 0, **settings})
        load = f"COPY t FROM '{cluster.write_file('input', rows(100))}' (parallel 2);"
        with cluster.session() as older:
            older.send(f"LOAD 'parallel_copy'; CREATE TABLE t (n int, s text); {load}")
            self.assertEqual(older.wait().messages, "")

            for library in Path(cluster.run("pg_config", "--pkglibdir").strip()).glob("parallel_copy*.so"):
                os.replace(shutil.copy(library, library.with_suffix(".new")), library)
            older.send(f"{load} SELECT count(*) FROM t;")
            result = older.wait()
        self.assertEqual(result.output, "200")
        self.assertEqual(cluster.execute(f"LOAD 'parallel_copy'; {load}").messages, "")
        return result.messages

    def test_older_connection_loads_alone(self):
        self.assertIn("cannot use workers: the library of parallel_copy was replaced",
                      self.load_after_replacing({}))

    def test_workers_inherit_a_shared_preloaded_library(self):
        self.assertEqual(self.load_after_replacing({"shared_preload_libraries": "parallel_copy"}), "")

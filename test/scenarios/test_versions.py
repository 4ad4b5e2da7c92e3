"""The scripts of the SQL objects lead from every released version to the default one."""

from harness import Scenario
from versions import SCRIPTS, check_updates, install_version, named_versions


class Versions(Scenario):
    def test_each_updates_to_a_fresh_install(self):
        check_updates(self, self.start_cluster())

    def test_scripts_form_one_chain(self):
        versions = named_versions()
        steps = [install_version(), *(f"{old}--{new}" for old, new in zip(versions, versions[1:]))]
        self.assertCountEqual([script.name for script in SCRIPTS.glob("*.sql")],
                              [f"parallel_copy--{step}.sql" for step in steps])

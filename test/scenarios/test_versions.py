"""Every released version of the SQL objects installs, and updates to the default one."""

from harness import Scenario
from versions import SCRIPTS, check_updates, named_versions


class Versions(Scenario):
    def test_each_updates_to_a_fresh_install(self):
        check_updates(self, self.start_cluster())

    def test_scripts_form_one_chain(self):
        # A second way to a version would hold a second copy of its objects.
        versions = named_versions()
        steps = [versions[0], *(f"{old}--{new}" for old, new in zip(versions, versions[1:]))]
        self.assertCountEqual([script.name for script in SCRIPTS.glob("*.sql")],
                              [f"parallel_copy--{step}.sql" for step in steps])

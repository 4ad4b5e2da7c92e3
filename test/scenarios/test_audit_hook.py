"""A hook on the check of rights sees a load once, as it sees stock COPY."""

from faults import FaultScenario


class AuditHook(FaultScenario):
    settings = {"shared_preload_libraries": "refusing_hook, parallel_copy"}

    def checks_seen(self, statement):
        reply = self.client.execute(statement)
        self.assertEqual(reply.error, {})
        return reply.notices.count("the hook saw a check of rights")

    def test_one_check_is_seen(self):
        self.client.sql("SET refusing_hook.audit = on")
        source = self.file("n,s\n1,x\n")
        for options in ("header", "header, parallel 2", "header by_name, parallel 2"):
            with self.subTest(options):
                self.assertEqual(self.checks_seen(f"COPY t FROM {source} (format csv, {options})"), 1)
                self.assertEqual(self.checks_seen("TABLE t"), 1)

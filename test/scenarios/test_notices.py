"""The notices that rows raise in workers reach the client as stock COPY's do, and no others."""

from faults import FaultScenario, rows


class Notices(FaultScenario):
    settings = {"parallel_copy.chunk_size": "16kB"}

    def test_order_is_that_of_the_input(self):
        self.observer.sql("""
            CREATE FUNCTION tell() RETURNS trigger STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN
                IF NEW.n % 50 = 0 THEN RAISE NOTICE '%', NEW.n; END IF;
                RETURN NEW;
            END $$;
            CREATE TRIGGER tell BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION tell()""")
        source = self.file(rows(30000) + b"bad\tx\n" + rows(5000))
        reply = self.client.execute(f"COPY t FROM {source} (parallel 3)")
        self.assertEqual(reply.error["sqlstate"], "22P02")
        self.assertEqual(" ".join(reply.notices), " ".join(map(str, range(50, 30001, 50))))

    def test_splits_are_not_reported_as_interrupted(self):
        self.client.sql("CREATE INDEX ON t (n); SET client_min_messages = debug1")
        reply = self.client.execute(f"COPY t FROM {self.file(rows(5000))} (parallel 2)")
        self.assertEqual(reply.tag, "COPY 5000")
        self.assertEqual([notice for notice in reply.notices if "split" in notice], [])

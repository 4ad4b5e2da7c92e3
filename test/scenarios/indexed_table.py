"""A table t with TOAST and an index for every way of writing one, and the checks that it is intact."""

COLUMNS = """id int, label text, hashed int, tags int[], spot point, area point, serial int, code int,
    body text"""

# Sorted B-trees, GIN, four that workers insert into directly, and one that the leader does. In a new
# table, three of the four are rebuilt instead.
INDEXES = """
    ALTER TABLE t ADD PRIMARY KEY (id);
    CREATE INDEX t_label ON t (label);
    CREATE INDEX t_tags ON t USING gin (tags);
    CREATE INDEX t_hashed ON t USING hash (hashed);
    CREATE INDEX t_spot ON t USING gist (spot);
    CREATE INDEX t_area ON t USING spgist (area);
    CREATE INDEX t_serial ON t USING brin (serial) WITH (pages_per_range = 2);
    ALTER TABLE t ADD CONSTRAINT t_code EXCLUDE USING hash (code WITH =);"""
CREATE = f"CREATE TABLE t ({COLUMNS}); {INDEXES}"

# For each index that amcheck cannot vouch for, a condition by which row a finds itself as b.
_LOOKUPS = {"t_tags": "b.tags @> ARRAY[a.id]", "t_hashed": "b.hashed = a.hashed",
            "t_spot": "b.spot ~= a.spot", "t_area": "b.area ~= a.area", "t_code": "b.code = a.code"}


def rows(first, last, wide_every=40):
    """A subquery. Some of its rows have a value that takes several TOAST chunks."""
    return f"""(
        SELECT id, md5((id % 500)::text) label, id hashed, ARRAY[id, -(id % 7) - 1] tags,
            point(id * 7919 % 1009, id) spot, point(id * 7919 % 1009, id) area, id serial, id code,
            CASE WHEN id % {wide_every} = 0
                THEN (SELECT string_agg(md5(id || '.' || part), '') FROM generate_series(1, 200) part)
                ELSE 'short' END body
        FROM generate_series({first}, {last}) id)"""


def export(cluster, name, query):
    path = cluster.directory / name
    cluster.sql(f"COPY {query} TO '{path}'")
    return path


def damage(session, table="t"):
    """What amcheck and pg_visibility, in schema checks, find in a table and its TOAST table."""
    return session.sql(f"""
        WITH heaps AS (
            SELECT unnest(ARRAY[oid, reltoastrelid]) heap FROM pg_class WHERE oid = '{table}'::regclass),
        btrees AS MATERIALIZED (
            SELECT c.oid FROM heaps JOIN pg_index ON indrelid = heap JOIN pg_class c ON c.oid = indexrelid
            WHERE relam = (SELECT oid FROM pg_am WHERE amname = 'btree'))
        SELECT msg FROM heaps, checks.verify_heapam(heap, check_toast => true)
        UNION ALL SELECT 'not visible: ' || t_ctid FROM heaps, checks.pg_check_visible(heap)
        UNION ALL SELECT 'not frozen: ' || t_ctid FROM heaps, checks.pg_check_frozen(heap)
        UNION ALL SELECT 'only the map calls block ' || blkno || ' visible'
            FROM heaps, checks.pg_visibility(heap) WHERE all_visible AND NOT pd_all_visible
        UNION ALL SELECT oid::regclass::text FROM btrees
            WHERE CASE WHEN pg_is_in_recovery() THEN checks.bt_index_check(oid, true)::text
                ELSE checks.bt_index_parent_check(oid, true)::text END <> ''""")


def assert_intact(test, session):
    test.assertEqual(damage(session), "")
    count = session.sql("SELECT count(*) FROM t")
    session.sql("SET enable_seqscan = off; SET jit = off")
    queries = {index: f"SELECT count(*) FROM t a WHERE (SELECT count(*) FROM t b WHERE {condition}) = 1"
               for index, condition in _LOOKUPS.items()}
    queries["t_serial"] = """
        SELECT sum((SELECT count(*) FROM t WHERE serial >= low AND serial < low + 250))
        FROM generate_series(0, (SELECT coalesce(max(id), 0) FROM t), 250) low"""
    for index, query in queries.items():
        test.assertIn(index, session.sql(f"EXPLAIN {query}"))
        test.assertEqual(session.sql(query), count, f"rows found through {index}")
    session.sql("RESET enable_seqscan")

-- update_columns and skip_unchanged.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

SET parallel_copy.chunk_size = '8B';
\set skip 'on_conflict update, skip_unchanged true'
\set keyed 'CREATE % TABLE t (k int PRIMARY KEY, v text, w int DEFAULT 0); CREATE INDEX ON t (v);'
\set old 'INSERT INTO t VALUES (1, ''old'', 7), (2, ''old'', 7), (3, NULL, 7);'
\set noted 'CREATE TRIGGER a AFTER INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION note();'

-- A row is compared with what the rows before it have left.
CALL write_bytes(E'1,old,7\n2,new,7\n2,old,7\n2,old,7\n3,,7\n4,a,1\n4,a,1\n1,old,8\n');
CALL on_every_path(:'keyed' || :'old' || :'noted', :'skip');
CALL on_every_path(:'keyed' || :'old' || :'noted', :'skip' || ', update_columns (v)');
CALL on_every_path(:'keyed' || :'old', 'on_conflict update, update_columns w');
CALL on_every_path(:'keyed' || :'old' || 'ALTER TABLE t ADD CHECK (w < 8 OR v <> ''old'')', :'skip' || ', ' || :'keep');

-- The notices. Unchanged rows stay where they are, and are not even locked.
CREATE TABLE t (k int PRIMARY KEY, v text, w int);
INSERT INTO t VALUES (1, 'old', 7), (2, 'old', 7), (3, NULL, 7);
COPY t FROM :input (FORMAT csv, parallel 2, :skip);
SELECT *, xmax = 0 AS is_unlocked FROM t WHERE ctid <= '(0,3)';
COPY t FROM :input (FORMAT csv, parallel 0, :skip, :keep);
COPY t FROM :input (FORMAT csv, parallel 2, on_conflict update, skip_unchanged false);
BEGIN ISOLATION LEVEL SERIALIZABLE;
COPY t FROM :input (FORMAT csv, parallel 2, :skip);
COMMIT;

-- What will not do.
COPY t FROM :input (FORMAT csv, parallel 2, skip_unchanged true);
COPY t FROM :input (FORMAT csv, parallel 2, on_conflict ignore, update_columns (v));
COPY t FROM :input (FORMAT csv, parallel 2, on_conflict update, update_columns (x));
COPY t FROM :input (FORMAT csv, parallel 2, on_conflict update, update_columns (v, v));
COPY t (k, v) FROM :input (FORMAT csv, parallel 2, on_conflict update, update_columns (w));
ALTER TABLE t ADD g int GENERATED ALWAYS AS (w + 1) STORED;
COPY t FROM :input (FORMAT csv, parallel 2, on_conflict update, update_columns (g));

-- Only the listed columns need UPDATE, and SELECT.
CREATE ROLE regress_merger IN ROLE pg_read_server_files;
GRANT INSERT, SELECT (k), UPDATE (v) ON t TO regress_merger;
SET ROLE regress_merger;
COPY t FROM :input (FORMAT csv, parallel 2, :skip, update_columns (v));
RESET ROLE;
GRANT SELECT (v) ON t TO regress_merger;
SET ROLE regress_merger;
COPY t FROM :input (FORMAT csv, parallel 2, :skip, update_columns (v));
COPY t FROM :input (FORMAT csv, parallel 2, :skip, update_columns (v, w));
COPY t FROM :input (FORMAT csv, parallel 2, :skip);
RESET ROLE;

-- A JSON row sets, and is compared in, the listed columns that it gives.
CALL write_bytes(E'{"k": 1}\n{"k": 1, "w": 1}\n{"k": 2, "v": "json", "w": 1}\n{"k": 2, "v": "json"}\n{"k": 5, "w": 5}\n');
SET ROLE regress_merger;
COPY t FROM :input (FORMAT 'json', parallel 2, :skip, update_columns (v));
RESET ROLE;
COPY t FROM :input (FORMAT 'json', parallel 2, :skip);
TABLE t ORDER BY k;
DROP OWNED BY regress_merger;
DROP ROLE regress_merger;

-- Values that are equal and yet differ are changes, in the key too. Types need no equality.
\set typed 'CREATE % TABLE t (k numeric PRIMARY KEY, n numeric, f float8, c bpchar, p char(3), j json, i interval, s int2);'
\set typed :typed 'INSERT INTO t SELECT k, 1.0, 0, ''a'', ''a'', ''[1]'', ''1 day'', -1 FROM generate_series(1, 8) k;'
CALL write_bytes(E'1,1.0,0,a,a ,[1],1 day,-1\n2.0,1.0,0,a,a,[1],1 day,-1\n3,1.00,0,a,a,[1],1 day,-1\n4,1.0,-0,a,a,[1],1 day,-1\n'
                  '5,1.0,0,a ,a,[1],1 day,-1\n6,1.0,0,a,a,[ 1],1 day,-1\n7,1.0,0,a,a,[1],24:00,-1\n8,1.0,0,a,a,[1],1 day,\n');
CALL on_every_path(:'typed', :'skip', probe => 'SELECT * FROM t ORDER BY k');

-- It does not matter how a value is stored, or whether the row is older than its column.
CALL on_every_path('CREATE % TABLE t (k int PRIMARY KEY, gone int, v text);
                    INSERT INTO t VALUES (1, 0, noise(1, 9000)), (2, 0, repeat(''x'', 9000)), (3, 0, noise(3, 9000));
                    ALTER TABLE t DROP gone, ADD w int DEFAULT 5',
                   :'skip', format(E'1,%s,5\n2,%s,5\n3,%s!,5\n3,%s,5\n', noise(1, 9000), repeat('x', 9000), noise(3, 8999), noise(3, 9000)),
                   'SELECT k, length(v), v = noise(k, 9000), w FROM t ORDER BY k');

-- The row is compared as BEFORE INSERT triggers leave it, and before any BEFORE UPDATE trigger.
CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.v := lower(NEW.v);
    NEW.w := coalesce(OLD.w, 0) + 1;
    RETURN NEW;
END $$;
CALL on_every_path(:'keyed' || :'old' || 'CREATE TRIGGER a BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION tidy()',
                   :'skip', E'1,OLD\n2,NEW\n2,New\n', columns => '(k, v)');

-- Generated columns and checks see the kept values. An identity column that is not set may be loaded.
\set derived 'CREATE % TABLE t (k int PRIMARY KEY, a int, b int CHECK (a <= b), n int GENERATED ALWAYS AS IDENTITY,'
\set derived :derived 'g int GENERATED ALWAYS AS (a + b) STORED); INSERT INTO t VALUES (1, 1, 5), (2, 1, 5), (3, 1, 5)'
CALL on_every_path(:'derived', :'skip' || ', update_columns (a), ' || :'keep', E'1,1,9,9\n2,2,9,9\n3,7,9,9\n4,1,1,9\n');

-- A second key is taken, kept and freed in the order of the input.
\set two 'CREATE % TABLE t (a int PRIMARY KEY, b int UNIQUE); INSERT INTO t VALUES (1, 1), (2, 2)'
CALL on_every_path(:'two', :'skip' || ', ' || :'keep', E'1,1\n2,3\n3,2\n2,2\n4,1\n2,3\n');
CALL on_every_path(:'two', 'on_conflict update, ' || :'keep', E'1,5\n1,6\n1,7\n1,6\n3,7\n1,7\n2,6\n1,8\n2,6\n1,6\n');

-- Partitions with their own orders of columns.
CALL on_every_path('CREATE TABLE t (k int PRIMARY KEY, v text, w int) PARTITION BY LIST (k);
                    CREATE UNLOGGED TABLE one (w int, v text, k int NOT NULL); ALTER TABLE t ATTACH PARTITION one FOR VALUES IN (1, 2);
                    CREATE TABLE rest PARTITION OF t DEFAULT;' || :'old',
                   :'skip' || ', update_columns (v)', E'1,old,0\n2,new,0\n3,,0\n3,new,0\n4,new,0\n');

-- The trigger of one partition finds the rows that were updated in another, and none of later lines.
CREATE TABLE t (k int PRIMARY KEY, v text) PARTITION BY LIST (k);
CREATE UNLOGGED TABLE one PARTITION OF t FOR VALUES IN (1);
CREATE UNLOGGED TABLE rest PARTITION OF t DEFAULT;
CREATE INDEX ON t (v);
INSERT INTO t VALUES (1, 'old'), (2, 'old');
CREATE FUNCTION look_around() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO t VALUES (2, 'twice') ON CONFLICT DO NOTHING;
    NEW.v := (SELECT string_agg(v, ' ') FROM rest);
    RETURN NEW;
END $$;
CREATE TRIGGER a BEFORE UPDATE ON one FOR EACH ROW EXECUTE FUNCTION look_around();
CALL write_bytes(E'2,earlier\n1,new\n3,later\n');
SET parallel_copy.on_fallback = silent;
COPY t FROM :input (FORMAT csv, parallel 2, on_conflict update);
SET parallel_copy.on_fallback = error;
TABLE t ORDER BY k;
DROP TABLE t;

-- An assigned column is set and compared like one with a field.
CALL write_bytes(E'1,OLD,70\n2,old,80\n2,Old,80\n3,,70\n4,A,10\n');
\set assign 'fields (k, word, tens), set $$v = lower(word), w = tens::int / 10$$, '
CALL on_every_path(:'keyed' || :'old', :'assign' || :'skip');
CALL on_every_path(:'keyed' || :'old', :'assign' || :'skip' || ', update_columns (v)');

-- Many rows, in the order of the key and not, with some keys twice. New versions get all their entries.
RESET parallel_copy.chunk_size;
SET maintenance_work_mem = '1MB';
CREATE UNLOGGED TABLE many (k int, name text, grp int, tags int[], PRIMARY KEY (grp, k));
CREATE INDEX ON many (name DESC);
CREATE INDEX ON many ((k % 7)) WHERE grp > 0;
CREATE INDEX ON many USING gin (tags);
INSERT INTO many SELECT i, md5(i::text), i / 5000, ARRAY[i % 3] FROM generate_series(1, 12000) i;
CALL write_rows($$SELECT k, md5((k + (k % 10 > 0)::int)::text), k / 5000, ARRAY[k % 3]
                  FROM (SELECT generate_series(1, 12500) UNION ALL SELECT i * 7919 % 12000 + 1 FROM generate_series(1, 500) i) s (k)$$);
COPY many FROM :input (parallel 2, :skip);
COPY many FROM :input (parallel 2, on_conflict update);
SELECT count(*) FROM pg_class, bt_index_check(oid, true) WHERE relname IN ('many_pkey', 'many_name_idx', 'many_expr_idx');
SET enable_seqscan = off;
SELECT count(*) FROM many WHERE tags @> '{1}' AND name = md5((k + (k % 10 > 0)::int)::text);

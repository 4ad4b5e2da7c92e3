-- Uncommon ends of rejects and conflicts.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

-- Keys that are null or outside a partial index are no duplicates of old rows.
CALL on_every_path('CREATE % TABLE t (k int UNIQUE); INSERT INTO t VALUES (NULL), (1)', 'on_conflict ignore', E'\n1\n2\n');
CALL on_every_path('CREATE % TABLE t (k int); CREATE UNIQUE INDEX ON t (k) WHERE k > 1; INSERT INTO t VALUES (1), (2)',
                   'on_conflict ignore', E'1\n2\n');
-- An identity key is matched, and not set.
CALL on_every_path('CREATE % TABLE t (k int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v text)', 'on_conflict update',
                   E'1,a\n1,b\n');

-- BEFORE UPDATE triggers that fail, change their own row, or move it.
CREATE FUNCTION misbehave() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.v = 'fail' THEN
        RAISE 'no';
    ELSIF NEW.v = 'change' THEN
        UPDATE t SET v = 'changed';
    ELSIF NEW.v = 'move' THEN
        NEW.k := 2;
    END IF;
    RETURN NEW;
END $$;
\set trigger 'CREATE TRIGGER a BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION misbehave()'
\set keyed 'CREATE % TABLE t (k int PRIMARY KEY, v text);' :trigger
CALL on_every_path(:'keyed', 'on_conflict update, ' || :'keep', E'1,a\n1,fail\n');
CALL on_every_path(:'keyed', 'on_conflict update', E'1,a\n1,change\n');
CALL on_every_path('CREATE TABLE t (k int PRIMARY KEY, v text) PARTITION BY LIST (k);
                    CREATE TABLE one PARTITION OF t FOR VALUES IN (1); CREATE TABLE rest PARTITION OF t DEFAULT;'
                   || :'trigger', 'on_conflict update', E'1,a\n1,move\n');

-- More keys without a parent than the leader remembers. It looks the forgotten ones up again.
CREATE UNLOGGED TABLE parent (k text PRIMARY KEY);
CREATE UNLOGGED TABLE child (n int, k text REFERENCES parent);
CREATE VIEW keys AS SELECT i, lpad(i::text, 2000, '0') AS k FROM generate_series(1, 9000) i;
INSERT INTO parent SELECT k FROM keys WHERE i % 100 = 0;
CALL write_rows('TABLE keys');
SET parallel_copy.chunk_size = '256kB';
TRUNCATE bad;
COPY child FROM :input (:keep, parallel 2);
SELECT count(*), bool_and(n % 100 = 0) FROM child;
SELECT count(*), bool_and(line % 100 <> 0), min(sqlstate) FROM bad;

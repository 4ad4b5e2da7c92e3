-- on_conflict gives the result of INSERT ... ON CONFLICT for each row in turn.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

SET parallel_copy.chunk_size = '8B';
\set keyed 'CREATE % TABLE t (k int PRIMARY KEY, v text, kept int DEFAULT 0, n serial);'
\set old 'INSERT INTO t VALUES (1, ''old'', 7);'

-- The first row wins, or the last. Only loaded columns are set, and every row takes a sequence value.
CALL write_bytes(E'2,a\n1,b\n2,c\n3,d\n2,e\n1,f\n');
CALL on_every_path(:'keyed', 'on_conflict ignore', columns => '(k, v)');
CALL on_every_path(:'keyed', 'on_conflict update', columns => '(k, v)');
CALL on_every_path(:'keyed' || :'old', 'on_conflict ignore', columns => '(k, v)');
CALL on_every_path(:'keyed' || :'old', 'on_conflict update', columns => '(k, v)');

-- Statement triggers fire once, and row triggers in the order of the input.
\set triggers 'CREATE TRIGGER a AFTER INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION note();'
\set triggers :triggers 'CREATE TRIGGER b BEFORE INSERT OR UPDATE ON t EXECUTE FUNCTION note();'
\set triggers :triggers 'CREATE TRIGGER added AFTER INSERT ON t REFERENCING NEW TABLE changed EXECUTE FUNCTION note_changed();'
\set triggers :triggers 'CREATE TRIGGER was AFTER UPDATE ON t REFERENCING OLD TABLE changed EXECUTE FUNCTION note_changed();'
CALL on_every_path(:'keyed' || :'old' || :'triggers', 'on_conflict update', columns => '(k, v)');
CALL on_every_path(:'keyed' || :'old' || :'triggers', 'on_conflict ignore', columns => '(k, v)');
-- The same in a partition with another order of columns.
CREATE TABLE parted (k int PRIMARY KEY, v text) PARTITION BY RANGE (k);
CREATE UNLOGGED TABLE part (v text, k int NOT NULL);
ALTER TABLE parted ATTACH PARTITION part DEFAULT;
CREATE TRIGGER became AFTER UPDATE ON parted REFERENCING NEW TABLE changed EXECUTE FUNCTION note_changed();
COPY parted FROM :input (FORMAT csv, on_conflict update, parallel 2);
SELECT entry FROM audit;

-- A BEFORE UPDATE trigger may drop or change an update.
CREATE FUNCTION count_updates() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.kept := OLD.kept + 1;
    RETURN CASE WHEN NEW.v <> 'f' THEN NEW END;
END $$;
CALL on_every_path(:'keyed' || 'CREATE TRIGGER a BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION count_updates()',
                   'on_conflict update', columns => '(k, v)');

-- Two unique indexes. An ignored row holds no key, and an update frees one.
\set two 'CREATE % TABLE t (a int PRIMARY KEY, b int UNIQUE)'
CALL on_every_path(:'two', 'on_conflict ignore', E'1,1\n1,2\n2,2\n3,1\n');
CALL on_every_path(:'two', 'on_conflict update');
CALL on_every_path(:'two', 'on_conflict ignore, conflict_key (a)');
CALL on_every_path(:'two', 'on_conflict update, ' || :'keep');
CALL on_every_path(:'two', 'on_conflict update, conflict_key (b), ' || :'keep');

-- NULLs are no duplicates. The key is set too, which shows where equal values differ.
CALL on_every_path('CREATE % TABLE t (k numeric UNIQUE, v text)', 'on_conflict update, conflict_key k',
                   E',a\n,b\n1.0,c\n1.00,d\n');
CALL on_every_path('CREATE % TABLE t (r int4range, EXCLUDE USING gist (r WITH &&))', 'on_conflict ignore',
                   E'"[1,4)"\n"[3,6)"\n"[5,8)"\n');
-- An update can move a generated key to where a later row looks for it.
CALL on_every_path('CREATE % TABLE t (a int, b int DEFAULT 0, g int GENERATED ALWAYS AS (a + b) STORED UNIQUE);
                    INSERT INTO t VALUES (1, 4)', 'on_conflict update, conflict_key (g)', E'5\n9\n', columns => '(a)');

-- A duplicate never reaches the other indexes, or only merged with the old row.
\set ratio 'CREATE % TABLE t (k int PRIMARY KEY, a int, b int DEFAULT 0); CREATE INDEX ON t ((a / b));'
CALL on_every_path(:'ratio', 'on_conflict ignore', E'1,1,1\n1,1,0\n');
CALL on_every_path(:'ratio', 'on_conflict ignore', E'1,1,0\n1,1,1\n');
CALL on_every_path(:'ratio' || 'INSERT INTO t VALUES (1, 1, 1)', 'on_conflict update, ' || :'keep', E'1,5\n2,5\n',
                   columns => '(k, a)');
CALL on_every_path('CREATE % TABLE t (k int PRIMARY KEY, a text, b text); CREATE INDEX ON t (a, b);
                    INSERT INTO t VALUES (1, noise(1, 1500), ''old'')', 'on_conflict update, ' || :'keep',
                   '1,' || noise(2, 1500), 'SELECT b FROM t', '(k, b)');

-- Nor does it matter whether a duplicate would fit a page.
\set plain 'CREATE % TABLE t (k int PRIMARY KEY, v text); ALTER TABLE t ALTER v SET STORAGE plain'
CALL on_every_path(:'plain', 'on_conflict ignore', format(E'1,a\n1,%s\n', noise(1, 9000)));
CALL on_every_path(:'plain', 'on_conflict ignore, ' || :'keep', format(E'1,%1$s\n1,a\n1,%1$s\n', noise(1, 9000)));
SELECT format('CREATE %% TABLE t (k int PRIMARY KEY, %s)', string_agg(format('v%s text', i), ', ')) AS wide
FROM generate_series(1, 500) i \gset
CALL on_every_path(:'wide', 'on_conflict ignore', format(E'1%s\n1%s\n', repeat(',', 500), repeat(',' || noise(1, 20), 500)),
                   'SELECT k, v1 FROM t');

-- Old and new values may be too large together.
CALL on_every_path(:'plain' || '; ALTER TABLE t ADD kept text, ALTER kept SET STORAGE plain;
                    INSERT INTO t VALUES (1, ''old'', noise(1, 7000))', 'on_conflict update, ' || :'keep',
                   '1,' || noise(2, 2000), 'SELECT v FROM t', '(k, v)');

-- So may a default that lies in another table's TOAST.
CREATE TABLE library AS SELECT noise(1, 9000) AS book;
CREATE FUNCTION borrowed() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE RETURN (SELECT book FROM library);
CALL on_every_path(:'plain' || ', ALTER v SET DEFAULT borrowed()', :'keep', E'1\n', columns => '(k)');

-- What an update sets off through a foreign key does not meet later rows.
CREATE FUNCTION touch_all() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE t SET touched = true; RETURN NEW; END';
CREATE TABLE parent AS SELECT 1 AS p;
ALTER TABLE parent ADD PRIMARY KEY (p), SET UNLOGGED;
\set cascade 'CREATE UNLOGGED TABLE t (k numeric PRIMARY KEY, code int, p int REFERENCES parent, touched bool);'
\set cascade :cascade 'INSERT INTO t VALUES (1, 1, 1); CREATE UNLOGGED TABLE other AS SELECT k, code FROM t;'
\set cascade :cascade 'CREATE TRIGGER a BEFORE UPDATE ON other FOR EACH ROW EXECUTE FUNCTION touch_all();'
CALL on_every_path(:'cascade' || 'ALTER TABLE t ADD UNIQUE (code);
                                  ALTER TABLE other ADD FOREIGN KEY (code) REFERENCES t (code) ON UPDATE CASCADE',
                   'on_conflict update, ' || :'keep', E'1,5,1\n2,2,9\n3,3,1\n', columns => '(k, code, p)');
-- An equal key can still cascade, if it is spelt in another way.
CALL on_every_path(:'cascade' || 'ALTER TABLE other ADD FOREIGN KEY (k) REFERENCES t ON UPDATE CASCADE',
                   'on_conflict update, ' || :'keep', E'1.0,5,1\n2,2,9\n', columns => '(k, code, p)');
CALL on_every_path(replace(:'cascade', 'numeric', 'bpchar') || 'ALTER TABLE other ADD FOREIGN KEY (k) REFERENCES t ON UPDATE CASCADE',
                   'on_conflict update, ' || :'keep', E'1 ,5,1\n2,2,9\n', columns => '(k, code, p)');

-- TOAST values survive being taken back, and being kept.
CALL on_every_path('CREATE % TABLE t (k int PRIMARY KEY, v text, kept text);
                    INSERT INTO t VALUES (1, NULL, noise(0, 9000))',
                   'on_conflict update', format(E'2,%s\n1,%s\n2,%s\n', noise(1, 9000), noise(2, 9000), noise(3, 9000)),
                   'SELECT v = noise(k + 1, 9000), kept = noise(0, 9000) FROM t ORDER BY k', '(k, v)');

-- Keys that will not do.
CALL on_every_path('CREATE % TABLE t (a int UNIQUE, b int)', 'on_conflict update', E'1,1\n');
CALL on_every_path(:'two', 'on_conflict update, conflict_key (a, b)');
CALL on_every_path(:'two', 'on_conflict update, conflict_key (c)');
CALL on_every_path('CREATE % TABLE t (a int PRIMARY KEY DEFERRABLE, b int)', 'on_conflict update');
CALL on_every_path('CREATE % TABLE t (a int PRIMARY KEY, b int GENERATED ALWAYS AS IDENTITY)', 'on_conflict update');

-- The privileges are those of the INSERT.
CREATE ROLE regress_upserter IN ROLE pg_read_server_files;
CREATE TABLE guarded (k int PRIMARY KEY, v int, secret int);
CREATE FUNCTION allowed(rights text, options text, clause text, OUT copy boolean, OUT as_insert boolean)
LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    REVOKE ALL ON guarded FROM regress_upserter;
    EXECUTE format('GRANT %s ON guarded TO regress_upserter', rights);
    SET LOCAL ROLE regress_upserter;
    FOREACH statement IN ARRAY ARRAY['INSERT INTO guarded (k, v) VALUES (1, 1) ON CONFLICT ' || clause,
        format('COPY guarded (k, v) FROM :input (FORMAT csv, parallel 2, on_conflict %s)', options)] LOOP
        as_insert := copy;
        BEGIN
            copy := run_copy(statement, false) >= 0;
        EXCEPTION WHEN insufficient_privilege THEN
            copy := false;
        END;
    END LOOP;
    as_insert := as_insert = copy;
    RESET ROLE;
END $$;
SELECT options, rights, a.*
FROM (VALUES ('ignore', 'DO NOTHING'), ('ignore, conflict_key k', '(k) DO NOTHING'),
             ('update', '(k) DO UPDATE SET k = excluded.k, v = excluded.v')) o (options, clause),
     unnest(ARRAY['INSERT', 'INSERT, SELECT (k)', 'INSERT, SELECT, UPDATE (v)', 'INSERT, SELECT (k), UPDATE',
                  'INSERT (k, v), SELECT (k, v), UPDATE (k, v)']) rights,
     allowed(rights, options, clause) a
ORDER BY 1, 2;
DROP OWNED BY regress_upserter;
DROP ROLE regress_upserter;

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

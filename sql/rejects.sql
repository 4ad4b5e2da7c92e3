-- What on_error reject sets aside, and what still ends the load.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/settling.psql

SET parallel_copy.chunk_size = '16B';

-- Fields and values. A row that cannot be read takes no sequence value.
CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 10);
CALL on_every_path('CREATE % TABLE t (id serial, n small, s varchar(3) NOT NULL CHECK (s <> ''no''))', :'keep',
                   E'1,a\n2\n3,a,extra\nx,a\n10,a\n,a\n4,long\n5,\n6,no\n7,"a\nb"\n8,"too\nlong"\n9,z',
                   columns => '(n, s)');

-- Partitions and generated columns.
CALL on_every_path('CREATE % TABLE t (n int, inverse int GENERATED ALWAYS AS (6 / n) STORED)', :'keep', E'1\n0\n2\n');
CREATE TABLE parted (n int, s text) PARTITION BY LIST (n);
CREATE TABLE part (s text, n int);
ALTER TABLE parted ATTACH PARTITION part FOR VALUES IN (1);
CALL write_bytes(E'1\ta\n2\tb\n1\tc\n');
COPY parted FROM :input (on_error reject, parallel 2);
COPY part (n, s) FROM :input (on_error reject, parallel 2);

-- The earlier row stays, and a rejected row holds no key.
CALL on_every_path('CREATE % TABLE t (a int PRIMARY KEY, b int UNIQUE); INSERT INTO t VALUES (0, 0)', :'keep',
                   E'1,1\n1,2\n2,2\n3,0\n3,3\n');
CALL on_every_path('CREATE % TABLE t (a int PRIMARY KEY, b int); INSERT INTO t VALUES (0, 0)', :'keep',
                   E'1,1\n0,2\n1,3\n');
CALL on_every_path('CREATE % TABLE t (r int4range, EXCLUDE USING gist (r WITH &&))', :'keep',
                   E'"[1,4)"\n"[3,6)"\n"[5,8)"\n');

-- Parents. One in the same table must come no later than its child.
\set parent 'CREATE % TABLE other (id int PRIMARY KEY); INSERT INTO other VALUES (1);'
CALL on_every_path(:'parent' || 'CREATE % TABLE t (id int UNIQUE, p int REFERENCES other)', :'keep',
                   E'1,2\n1,1\n1,2\n2,\n');
CALL on_every_path('CREATE % TABLE t (id int PRIMARY KEY, up int REFERENCES t)', :'keep', E'1,1\n2,3\n3,1\n4,2\n');
CREATE TABLE grandparent (id int PRIMARY KEY);
CREATE TABLE family (id int, up int, further int) PARTITION BY RANGE (id);
CREATE UNLOGGED TABLE elders PARTITION OF family (UNIQUE (id), FOREIGN KEY (further) REFERENCES grandparent) DEFAULT;
CREATE UNLOGGED TABLE young PARTITION OF family (FOREIGN KEY (up) REFERENCES elders (id)) FOR VALUES FROM (0) TO (9);
CALL write_bytes(E'1,50,\n50,,7\n');
COPY family FROM :input (FORMAT csv, on_error reject, parallel 2);

-- A deferrable constraint rejects rows unless it is deferred.
CALL on_every_path('CREATE % TABLE t (a int UNIQUE DEFERRABLE)', :'keep', E'1\n1\n2\n');
CALL on_every_path('CREATE % TABLE t (a int UNIQUE DEFERRABLE INITIALLY DEFERRED)', :'keep');
CALL on_every_path(:'parent' || 'CREATE % TABLE t (p int REFERENCES other DEFERRABLE)', :'keep');
CALL on_every_path(:'parent' || 'CREATE % TABLE t (p int REFERENCES other INITIALLY DEFERRED)', :'keep');

-- What an index cannot take. Indexes have their turns, and a row that one refuses holds no key in another.
CALL on_every_path('CREATE % TABLE t (a int, b int); CREATE INDEX ON t ((6 / b))', :'keep', E'1,0\n1,1\n1,0\n');
CALL on_every_path('CREATE % TABLE t (a int UNIQUE, b int); CREATE INDEX ON t ((6 / b))', :'keep');
CALL on_every_path('CREATE % TABLE t (a int, b int); CREATE INDEX ON t ((6 / b)); CREATE UNIQUE INDEX ON t (a)', :'keep');
CALL on_every_path('CREATE % TABLE t (s text UNIQUE)', :'keep', concat_ws(E'\n', noise(1, 3000), repeat('a', 3000), 'b'),
                   'SELECT length(s) FROM t ORDER BY 1');
CALL on_every_path('CREATE % TABLE t (s text[]); CREATE INDEX ON t USING gin (s)', :'keep',
                   format(E'{%s}\n{%s}\n', noise(1, 3000), noise(1, 2500)), 'SELECT length(s[1]) FROM t');
CALL on_every_path('CREATE % TABLE t (s text); ALTER TABLE t ALTER s SET STORAGE plain', :'keep',
                   noise(1, 9000) || E'\na\n');

-- A rejected row fires no AFTER trigger.
CALL on_every_path('CREATE % TABLE t (a int PRIMARY KEY CHECK (a > 0));
                    CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
                    CREATE TRIGGER b BEFORE INSERT ON t EXECUTE FUNCTION note();
                    CREATE TRIGGER c AFTER INSERT ON t REFERENCING NEW TABLE changed EXECUTE FUNCTION note_changed()',
                   :'keep', E'3\n0\n3\nx\n1\n');

-- These end the load.
CALL on_every_path('CREATE % TABLE t (s text)', :'keep', E'a\n"open\nb\n');
CALL on_every_path('CREATE % TABLE t (a int, b int DEFAULT 1 / (random() * 0)::int)', :'keep', E'1\n', columns => '(a)');
CALL on_every_path('CREATE % TABLE t (a int, b int GENERATED ALWAYS AS IDENTITY (MAXVALUE 2))', :'keep', E'1\nx\n2\n3\n',
                   'SELECT 1', '(a)');
CALL on_every_path('CREATE % TABLE t (a int CHECK (a < 2147483647 + 1))', :'keep', E'1\n2\n3\n');

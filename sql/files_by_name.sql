-- The option "header by_name".
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets($$id int DEFAULT nextval('counter'), n int, "Full name" text DEFAULT 'none'$$);
\set by_name 'FORMAT csv, header by_name'
CALL load_text(E' FULL NAME ,"N"\na,1\n,2\n', :'by_name');
CALL load_text(E'n\tid\r1\t\\N\r', 'header by_name');
CALL load_text('', :'by_name');
CALL load_text('n', :'by_name');
CALL load_text(E'Full name,n\n,""\n', :'by_name' || ', FORCE_NULL (n), FORCE_NOT_NULL ("Full name")');
CALL load_text(E'n,id\n1,x\n', :'by_name');
CALL load_text(E'n,id\n1\n', :'by_name');
CALL load_text(E'n,id\n1,2,3\n', :'by_name');
CALL load_text(E'n,id\n1\n', :'by_name' || ', missing_fields pad');

-- Names that are unknown, repeated, empty or outside the statement's list.
CALL load_text(E'n,colour\n1,red\n', :'by_name');
CALL load_text(E'colour,n,colour\nred,1,"a,b"\n', :'by_name' || ', extra_fields ignore');
CALL load_text(E'n,colour\n1\n', :'by_name' || ', extra_fields ignore');
CALL load_text(E'colour,size\nred,1\n', :'by_name' || ', extra_fields ignore');
CALL load_text(E'n, N\n1,2\n', :'by_name');
CALL load_text(E'n;id\n1;2\n', :'by_name');
CALL load_text(E'n,id,\n1,2,\n', :'by_name');
CALL load_text(E'n,id,\n1,2,\n', :'by_name' || ', trailing_delimiter');
CALL load_text(E'n,id\n1,2\n', :'by_name', '(n)');
CALL load_text(E'n,"id\n1,2\n', :'by_name');
CALL load_bytes('n,\351\012', :'by_name');
CALL load_text(E'title\n\n,\nn,colour\n', :'by_name' || ', skip_lines 1, blank_lines skip');

-- Among columns that differ only in case, the spelling decides.
CALL make_targets('"ab" int, "AB" int, "größe" int');
CALL load_text(E'AB,ab\n1,2\n', :'by_name');
CALL load_text(E'Ab\n1\n', :'by_name');
CALL load_text(E'GRÖßE\n1\n', :'by_name');

-- Identity, generated and dropped columns, a domain, and partitions whose columns lie otherwise.
CREATE DOMAIN required AS int NOT NULL;
CREATE TABLE parts (gone int, id int GENERATED ALWAYS AS IDENTITY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED,
                    r required DEFAULT 0) PARTITION BY RANGE (n);
ALTER TABLE parts DROP gone;
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10);
CREATE TABLE high PARTITION OF parts DEFAULT;
COPY parts FROM STDIN (FORMAT csv, header by_name, parallel 2);
n
1
11
\.
COPY parts FROM STDIN (FORMAT csv, header by_name, parallel 2);
r,n,id
5,2,100
\.
COPY parts FROM STDIN (FORMAT csv, header by_name, parallel 2);
n,twice
\.
COPY parts FROM STDIN (FORMAT csv, header by_name, missing_fields pad, parallel 2);
n,r
3
\.
SELECT tableoid::regclass, * FROM parts ORDER BY id;

-- The rights that are needed are those for the columns that the header names.
CREATE TABLE guarded (open int, secret int DEFAULT 7);
CREATE ROLE regress_clerk;
GRANT pg_read_server_files TO regress_clerk;
GRANT ALL ON counter TO regress_clerk;
\set load 'COPY guarded FROM ''' :directory 'rights-*'' (FORMAT csv, header by_name, parallel 2)'
SET ROLE regress_clerk;
SELECT result FROM attempt('guarded', :'load');
RESET ROLE;
GRANT INSERT (open), SELECT ON guarded TO regress_clerk;
CALL put('rights-1', utf8(E'open\n1\n'));
SET ROLE regress_clerk;
SELECT result FROM attempt('guarded', :'load');
SELECT result FROM attempt('guarded', replace(:'load', 'header by_name', 'dialect auto'));
SELECT result FROM attempt('guarded', replace(:'load', 'header by_name', 'dialect auto, HEADER'));
RESET ROLE;
CALL put('rights-2', utf8(E'secret,open\n2,2\n'));
SET ROLE regress_clerk;
SELECT result FROM attempt('guarded', :'load');
COPY guarded FROM STDIN (FORMAT csv, header by_name, parallel 2);
secret
3
\.
RESET ROLE;

-- Row security is refused as by stock COPY.
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
SET ROLE regress_clerk;
SELECT result FROM attempt('guarded', replace(:'load', 'guarded', 'guarded (open)'));
RESET ROLE;
DROP OWNED BY regress_clerk;
DROP ROLE regress_clerk;

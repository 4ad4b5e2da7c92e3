-- bytea, addresses, enums and domains are read as their input functions read them.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/decoders.psql

SELECT ARRAY['', 'abc', '\001', '\x', '\x00ff', '\xAbCd', '\x00 ff'] ||
       ARRAY(SELECT '\x' || noise(n, 2 * n) FROM unnest('{7, 8, 9, 16, 126, 127, 3000}'::int[]) n) AS bytes \gset
CALL check_type('bytea', :'bytes', '/09:@AFG`afg\x é');

SELECT ARRAY['10.0.0.1', '255.255.255.255/32', '0.0.0.0/0', '192.168.1.0/24', '10.128.0.0/9', '224.0.0.0', '10.1/16',
             '010.0.0.1', '::', '::1', '1::', '::/0', '2001:db8::/32', 'fe80::1:2/127', '1:2:3:4:5:6:7:8/128',
             '1:2:3:4:5:6:7::', '1:2:3:4::5:6:7:8', 'ABCD:0:00a::f', '::ffff:1.2.3.4'] AS addresses \gset
CALL check_type('inet', :'addresses', '012569.:/fgx -');
CALL check_type('cidr', :'addresses', '012569.:/fgx -');

SELECT ARRAY['', ' a', 'a', 'é', 'eight ch', 'eight chars', repeat('x', 63)] ||
       ARRAY(SELECT 'same head ' || i || ' same tail' FROM generate_series(1, 12) i) AS labels \gset
SELECT format('CREATE TYPE label AS ENUM (%s)', string_agg(quote_literal(l), ', ')) AS creation
FROM unnest(:'labels'::text[]) l \gset
:creation;
CALL check_type('label', :'labels', 'ax1 ');

-- A label cannot be used in the transaction that adds it.
CREATE TABLE t (l label);
CALL write_bytes(E'a\nlate\n');
BEGIN;
ALTER TYPE label ADD VALUE 'late';
SELECT (outcome('COPY t FROM :input (parallel 1)', stock, NULL)).summary FROM unnest('{t,f}'::boolean[]) stock;
COMMIT;
COPY t FROM :input (parallel 1);
DROP TABLE t;

-- A domain has its base type's typmod, and the checks of all domains under it.
CREATE DOMAIN price AS numeric(4, 1);
CALL check_type('price', '{1.25,999.94,999.95}', '059.-');
CREATE DOMAIN cheap AS price CHECK (VALUE BETWEEN 0 AND 10);
CREATE DOMAIN not_free AS cheap NOT NULL CHECK (VALUE <> 0);
CALL check_type('cheap', '{0.04,-0.05,10.04,5}', '059.-');
CALL check_type('not_free', '{0.04,-0.05,10.04,5}', '059.-');
CREATE DOMAIN code AS varchar(3) CHECK (VALUE IS NOT NULL AND (VALUE IN ('a', 'b') OR length(VALUE) = 3));
CALL check_type('code', '{a,c,ééé}', 'abé ');
CREATE DOMAIN first_label AS label CHECK (VALUE IS NOT NULL);
CALL check_type('first_label', '{a}', 'ax');
CREATE DOMAIN document AS jsonb NOT NULL;
CALL check_type('document', ARRAY['[1]'], '[]1');

-- A check that may fail or have effects runs once, in the domain's own function.
CREATE DOMAIN divisor AS int CHECK (6 / VALUE > 1);
CALL check_type('divisor', '{0,1,6}', '01');
CREATE TABLE t (n not_free, d divisor, c code);
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'1,1,a\n1,0,a\n');
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'1,1,a\n11,1,a\n');
ALTER TABLE t DROP d;
CALL compare('COPY t FROM :input (FORMAT csv, parallel 1)', E'1,a\n1,\n');
CALL compare('COPY t FROM :input (parallel 1)', E'1\ta\n1\tab\\xe9\n');
CALL compare('COPY t (n) FROM :input (parallel 1)', E'1\n', probe => 'TABLE t');
CALL write_bytes(E'1\n');
COPY t FROM :input (FORMAT csv, missing_fields pad, parallel 1);

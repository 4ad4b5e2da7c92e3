-- Workers parse for the leader whatever the format and the options.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

SET parallel_copy.on_fallback = silent;
CREATE FUNCTION workers_parsed() RETURNS boolean LANGUAGE sql AS $$
    SELECT count(*) > 0 FROM parallel_copy.last_load() WHERE process LIKE 'worker%' AND stage = 'parsing rows'
$$;
-- The audit shows the order of checks, defaults and triggers.
CREATE FUNCTION noted(what text) RETURNS text LANGUAGE sql AS 'INSERT INTO audit (entry) VALUES ($1) RETURNING $1';
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE DOMAIN day AS date CHECK (noted('check ' || VALUE) IS DISTINCT FROM 'check 2000-01-01');
CREATE TABLE t (n int PRIMARY KEY, s text DEFAULT noted('s'), e mood, y day, x numeric DEFAULT length(noted('x')),
                d date, rest text DEFAULT noted('rest'));
CREATE FUNCTION log_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM noted(NEW::text);
    IF NEW.s = 'switch' THEN
        SET LOCAL DateStyle = DMY;
    ELSIF NEW.s = 'recode' THEN
        SET LOCAL client_encoding = LATIN1;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER log_row BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION log_row();
\set load 'COPY t (n, s, e, y, x, d) FROM :input'

-- Writes 200 lines after the first ones, and "odd" in place of line 150.
CREATE PROCEDURE write_lines(usual text, odd text = NULL, first text = '', last text = '', encoding name = 'UTF8')
LANGUAGE plpgsql AS $$
DECLARE
    content text := (SELECT string_agg(format(CASE WHEN i = 150 THEN coalesce(odd, usual) ELSE usual END || E'\n', i),
                                       '' ORDER BY i) FROM generate_series(1, 200) i);
BEGIN
    CALL write_bytes(convert_to(first || content || last, encoding));
END $$;

-- Binary input.
CREATE PROCEDURE write_binary(odd_x text, odd_e text) LANGUAGE plpgsql AS $$
BEGIN
    CALL write_rows(format($q$
        SELECT i, nullif('row ' || i, 'row 7'), CASE i WHEN 150 THEN %L WHEN 9 THEN NULL ELSE 'low' END,
               date '2024-01-01' + nullif(i, 8), numeric_send(i / 4.0) || CASE i WHEN 150 THEN %L::bytea ELSE '' END,
               date '2024-02-03'
        FROM generate_series(1, 200) i$q$, odd_e, odd_x), 'FORMAT binary');
END $$;
CALL write_binary('', 'high');
CALL compare(:'load' || ' (FORMAT binary, parallel 2)');
SELECT workers_parsed();
CALL write_binary('surplus', 'high');
CALL compare(:'load' || ' (FORMAT binary, parallel 2)');
CALL write_binary('surplus', 'bad');
CALL compare(:'load' || ' (FORMAT binary, parallel 2)');
CALL write_binary('', 'bad');
CALL compare(:'load' || ' (FORMAT binary, parallel 2)');
-- Its text is in the client's encoding, which a trigger changes: each byte then counts as a character.
CALL write_rows($$SELECT i, CASE i WHEN 150 THEN 'recode' ELSE E'\u00e9' END FROM generate_series(1, 200) i$$,
                'FORMAT binary');
CALL compare('COPY t (n, s) FROM :input (FORMAT binary, parallel 2)',
             probe => 'SELECT count(*) FROM t WHERE length(s) = 2');
-- Two such columns repay no workers, and these do.
CALL write_rows($$SELECT i, CASE i WHEN 150 THEN 'recode' ELSE E'\u00e9' END, i / 4.0, date '2024-02-03'
                  FROM generate_series(1, 200) i$$, 'FORMAT binary');
CALL compare('COPY t (n, s, x, d) FROM :input (FORMAT binary, parallel 2)',
             probe => 'SELECT count(*) FROM t WHERE length(s) = 2');
SELECT workers_parsed();

-- A header, and an encoding that workers convert.
CALL write_lines(E'%s,\u00e9t\u00e9,low,2024-01-02,1.5,2024-01-02', NULL, E'n,s,e,y,x,d\n', encoding => 'LATIN1');
CALL compare(:'load' || ' (FORMAT csv, HEADER match, ENCODING latin1, parallel 2)');
CALL write_lines(E'%s,\u00e9t\u00e9,low,2024-01-02,1.5,2024-01-02', '1,a,low,,,', encoding => 'LATIN1');
CALL compare(:'load' || ' (FORMAT csv, ENCODING latin1, parallel 2)');

-- The leader catches up under the former settings, as the chunk's earlier rows are bad under the new ones.
CALL write_bytes(E'1,a,,,,01/13/2024\n2,switch,,,,01/13/2024\n3,a,,,,13/01/2024\n4,a,,,,01/02/2024\n');
CALL compare(:'load' || ' (FORMAT csv, parallel 2)', probe => 'SELECT max(d) FROM t');

\if :since_16
CALL write_lines('%s,D,low,2024-01-02,D,', '150,D,low,2000-01-01,D,');
CALL compare(:'load' || ' (FORMAT csv, DEFAULT ''D'', parallel 2)', shown => 'nothing');
CALL write_lines('%s,D,low,2024-01-02,D,', '150,D,low,2024-01-02,D,D');
CALL compare(:'load' || ' (FORMAT csv, DEFAULT ''D'', parallel 2)', shown => 'nothing');
CALL write_lines('%s,D,low,2024-01-02,D,', '150,a,low,2024-01-02,1,');
CALL compare(:'load' || ' (FORMAT csv, DEFAULT ''D'', parallel 2)', shown => 'nothing');
DO $$ BEGIN ASSERT workers_parsed(); END $$;
\endif

-- A skipped row has taken the steps before its bad field, and none after it.
\if :since_17
SET client_min_messages = warning;
\set skipping ' (FORMAT csv, DEFAULT ''D'', ON_ERROR ignore, parallel 2)'
CALL write_lines('%s,D,low,2024-01-02,D,', '150,D,low,2024-01-03,D,bad');
CALL compare(:'load' || :'skipping', shown => 'nothing');
CALL write_lines('%s,D,low,2024-01-02,D,', '150,D,bad,2024-01-03,D,bad');
CALL compare(:'load' || :'skipping', shown => 'nothing');
CALL write_lines('%s,D,low,2024-01-02,D,', '150,D,low,2000-01-01,D,');
CALL compare(:'load' || :'skipping', shown => 'nothing');
DO $$ BEGIN ASSERT workers_parsed(); END $$;
RESET client_min_messages;
\endif
\if :since_18
CALL write_lines('%s,a,bad,,,', '150,a,low,,bad,');
CALL compare(:'load' || ' (FORMAT csv, ON_ERROR ignore, REJECT_LIMIT 149, parallel 2)', shown => 'nothing');
CALL compare(:'load' || ' (FORMAT csv, ON_ERROR ignore, REJECT_LIMIT 150, parallel 2)', shown => 'nothing');
\endif

-- Stock COPY lacks our options, so these loads are compared with the leader's alone.
CREATE FUNCTION as_alone(options text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcomes text[];
    found record;
BEGIN
    FOR workers IN 0..2 BY 2 LOOP
        TRUNCATE t, audit RESTART IDENTITY;
        found := outcome(format('COPY t (n, s, e, y, x, d) FROM :input (%s, parallel %s)', options, workers), false,
                         'SELECT sum(x), min(y), max(d) FROM t');
        outcomes := outcomes || found::text;
    END LOOP;
    ASSERT outcomes[1] = outcomes[2], outcomes;
    ASSERT workers_parsed() OR found.summary !~ '^COPY';
    RETURN found.summary;
END $$;
\pset format unaligned
\pset tuples_only
SET client_min_messages = warning;

\set options 'FORMAT csv, DELIMITER '';'', header by_name, extra_fields ignore, trim, blank_lines skip'
\set options :options ', date_format ''DD.MM.YYYY'', decimal_separator '','''
\set usual '03.02.2024 ; more ; %s ; a ; low ; 01.02.2024 ; 1,5'
\set header 'd;other;n;s;e;y;x\n'
CALL write_lines(:'usual', '', :'header');
SELECT as_alone(:'options');
-- An error shows a value as it was written.
CALL write_lines(:'usual', ';;150;;;01.01.2000;', :'header');
SELECT as_alone(:'options');
CALL write_lines(:'usual', '30.02.2024;;150;;;;', :'header');
SELECT as_alone(:'options');

-- The guesses of dialect auto are verified, also when the leader has taken over.
\set usual '%s,a,low,2024-01-02,1.5,13/01/2024'
\set header 'n,s,e,y,x,d\n'
CALL write_lines(:'usual', NULL, :'header');
SELECT as_alone('dialect auto');
CALL write_lines(:'usual', '150,switch,low,2024-01-02,1.5,13/01/2024', :'header', E'201,Total,,,300.0,\n');
SELECT as_alone('dialect auto');
CALL write_lines(:'usual', NULL, :'header', E'201,Total,,,300.0,\n');
SELECT as_alone('dialect auto');
SELECT string_agg(i || ',' || repeat('a', 9000) || E',,,,\n', '') AS past_sample FROM generate_series(201, 350) i \gset
CALL write_lines(:'usual', NULL, :'header', :'past_sample' || E'351,a,,,,01/13/2024\n');
SELECT split_part(as_alone('dialect auto'), E'\n', 1);

-- A rejected row is kept as it was written, whoever has read it.
TRUNCATE t;
CALL write_lines('%s,a,low,,1.5,', E'1,duplicate,low,,1.5,\n201,a,bad,,,\n202,a,low,,bad,\n2,duplicate,,,,');
COPY t (n, s, e, y, x, d) FROM :input (FORMAT csv, parallel 2, on_error reject, reject_table 'bad');
SELECT workers_parsed(), count(*) FROM t;
SELECT line, column_name, sqlstate, encode(raw, 'escape') FROM bad;

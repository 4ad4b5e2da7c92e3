-- Expressions that ask about the connection get the leader's answers.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

\set load 'COPY t (n) FROM :input (parallel 2)'
CREATE TABLE t (n int, v text DEFAULT current_setting('app.who', true));
CALL compare(:'load', E'1\n', probe => 'TABLE t');
-- A setting that has been undone is empty.
BEGIN;
SET LOCAL app.who = 'ann';
COMMIT;
CALL compare(:'load', probe => 'TABLE t');
ALTER TABLE t ALTER v SET DEFAULT current_setting('app.who');
CALL compare(:'load', probe => 'TABLE t');

-- These run in workers only while they can.
ALTER TABLE t ALTER v SET DEFAULT CURRENT_SCHEMA || ' ' || pg_client_encoding();
CALL compare(:'load', probe => 'TABLE t');
SET parallel_copy.on_fallback = notice;
SET client_encoding = LATIN1;
CALL compare(:'load', probe => 'TABLE t');
ALTER TABLE t ALTER v SET DEFAULT textsend(chr(233) || current_setting('app.who'));
CALL compare(:'load', probe => 'TABLE t');
RESET client_encoding;
ALTER TABLE t ALTER v SET DEFAULT left(CURRENT_SCHEMA, 7);
SET search_path = pg_temp, test, public;
COPY t (n) FROM :input (parallel 2);
SELECT v FROM t ORDER BY ctid DESC LIMIT 1;

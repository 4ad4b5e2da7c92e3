-- ON_ERROR (17), REJECT_LIMIT (18) and the DEFAULT marker (16).
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

-- A server that lacks an option refuses it in both loads, so only a difference is shown.
SET parallel_copy.chunk_size = '64B';
CREATE DOMAIN small AS int CHECK (VALUE < 290);
CREATE TABLE t (id serial, n small UNIQUE, s text NOT NULL DEFAULT 'default');
CREATE PROCEDURE expect(available boolean, statement text, expected_rows int, input text = NULL)
LANGUAGE plpgsql AS $$
BEGIN
    CALL compare(statement, input, probe => 'SELECT last_value FROM t_id_seq', shown => 'nothing');
    ASSERT NOT available OR (SELECT count(*) FROM t) = expected_rows;
END $$;
SET client_min_messages = warning; -- The differential test compares the notices.

CALL write_rows($$SELECT CASE WHEN i % 10 = 0 THEN 'bad' ELSE i::text END, 's' FROM generate_series(1, 300) i$$);
CALL expect(:'since_17', 'COPY t (n, s) FROM :input (ON_ERROR stop, parallel 3)', 0);
CALL expect(:'since_17', 'COPY t (n, s) FROM :input (ON_ERROR ignore, parallel 3)', 261);
CALL expect(:'since_17', 'COPY t (n, s) FROM :input (ON_ERROR ignore, LOG_VERBOSITY verbose, parallel 3)
                          WHERE n % 2 = 0', 116);
CALL expect(:'since_18', 'COPY t (n, s) FROM :input (ON_ERROR ignore, LOG_VERBOSITY silent, REJECT_LIMIT 39,
                          FORMAT text, parallel 3)', 261);
CALL expect(:'since_18', 'COPY t (n, s) FROM :input (ON_ERROR ignore, REJECT_LIMIT 38, parallel 3)', 0);
CALL expect(:'since_18', 'COPY t (n, s) FROM :input (ON_ERROR ignore, REJECT_LIMIT 3, parallel 3)', 0);

-- Only a value's conversion is forgiven.
\set load 'COPY t (n, s) FROM :input (ON_ERROR ignore, parallel 2)'
CALL expect(:'since_17', :'load', 0, E'bad\ts\n1\t\\N\n');
CALL expect(:'since_17', :'load', 0, E'bad\ts\n1\ts\n1\ts\n');
CALL expect(:'since_17', :'load', 0, E'bad\ts\n1\ts\n2\ts\textra\n');

-- The marker takes a sequence value only where it stands.
CALL write_rows($$SELECT CASE WHEN i % 3 = 0 THEN 'D' ELSE (-i)::text END, i, 'D' FROM generate_series(1, 280) i$$);
CALL expect(:'since_16', $$COPY t FROM :input (DEFAULT 'D', parallel 3)$$, 280);
CALL expect(:'since_16', $$COPY t FROM :input (FORMAT csv, DEFAULT 'D', parallel 2)$$, 2,
            E'D,1,D\nD,2,"D"\n');
CALL expect(:'since_17', $$COPY t FROM :input (DEFAULT 'D', ON_ERROR ignore, parallel 2)$$, 2,
            E'D\t1\tD\nD\tbad\tD\nbad\t2\tD\nD\t3\tD\n');

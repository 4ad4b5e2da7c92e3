-- Defaults that are evaluated once, and generated columns.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql

CREATE FUNCTION chatty() RETURNS int LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RAISE NOTICE 'called';
    RETURN 1;
END $$;
CREATE TABLE t (n int, who text DEFAULT current_user || '!', began timestamptz DEFAULT now(), nothing int DEFAULT nullif(1, 1),
    long text DEFAULT repeat(current_setting('DateStyle'), 3000), list int[] DEFAULT array_append('{1}', length(current_user) * 0),
    label text GENERATED ALWAYS AS (nullif(n, 2) || who) STORED CHECK (label NOT LIKE '7%'));
BEGIN;
COPY t (n) FROM STDIN (parallel 2);
1
2
3
\.
SELECT n, who = current_user || '!' AS who, began = now() AS began, nothing, length(long), list, label = n || who AS label FROM t ORDER BY n;
COMMIT;
ALTER TABLE t DROP began;
\set load 'COPY t (n) FROM :input (parallel 2)'
CALL compare(:'load', repeat(E'1\n2\n\\N\n', 100));
CALL compare(:'load', E'1\n2\n7\n', shown => 'code');

-- The first row that needs a default gets its error, and without rows there is none.
ALTER TABLE t ADD failing int;
ALTER TABLE t ALTER failing SET DEFAULT current_setting('no.such_setting')::int;
CALL compare(:'load', E'1\n2\n');
CALL compare(:'load', '');

-- A function of the user's is called for each row.
ALTER TABLE t ALTER failing SET DEFAULT chatty();
COPY t (n) FROM STDIN (parallel 1);
1
2
\.

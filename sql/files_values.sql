-- The options that say how numbers and dates are written.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql
SET lc_monetary = 'C';
SET TimeZone = 'Europe/Berlin';

CREATE DOMAIN amount AS numeric(9, 2);
CALL make_targets('i int, n numeric, a amount, m money');
CALL load_text(E'1362.0\t(3.50)\t5.25-\t−$1,234.50\n1,234\t£1,234.5\t€ 2\t7\n-0.00\tNaN\t1e2\t(1)\n', 'formatted_numbers true');
CALL load_text(E'1\t1,234\t1\t1\n', 'formatted_numbers true');
CALL load_text(E'1.5\t1\t1\t1\n', 'formatted_numbers true');
CALL load_text(E'1\t5%\t1\t1\n', 'formatted_numbers true');

-- The server would read both of these amounts as 350.
CALL load_text(E'1\t1,5\t2,5\t3,50\n1\t1\t1\t1.234,50 €\n', $$decimal_separator ','$$);
CALL load_text(E'1\t1\t1\t3,50\n', $$decimal_separator '.'$$);

CREATE DOMAIN day AS date;
CALL make_targets('d date, e day, t timestamp(0), z timestamptz');
-- A template for dates gives the order of day and month for timestamps too, and ISO 8601 is always read.
CALL load_text(E'3/4/2024\t03.04.24\t03/04/2024 10:00:00.6\t2024-04-03 10:00\ninfinity\t2024-04-03\t\\N\t3/4/2024\n',
    $$date_format 'DD/MM/YYYY'$$);
CALL load_text(E'04/25/2024\n', $$date_format 'DD/MM/YYYY'$$, '(d)');
CALL load_text(E'2024-03-04\n', $$date_format 'YYYY-DD-MM'$$, '(d)');
CALL load_text(E'3 April 2024\t2024-04-03-02.30.00.250000\t2024-04-03-02.30.00.250000\n',
    $$date_format 'DD Month YYYY', timestamp_format 'YYYY-MM-DD-HH24.MI.SS.US'$$, '(e, t, z)');
CALL load_text(E'03.04.2024 10:00 -05\n', $$timestamp_format 'DD.MM.YYYY HH24:MI TZH'$$, '(z)');
-- The clock has no such time in this zone, which must not shift a timestamp without one.
CALL load_text(E'31 March 2024 02:30\n', $$timestamp_format 'DD Month YYYY HH24:MI'$$, '(t)');
-- Nothing of a value is passed over, and no year is that short.
CALL load_text(E'03.04.2024 10:00:59\n', $$timestamp_format 'DD.MM.YYYY HH12:MI'$$, '(t)');
CALL load_text(E'03.04.24 10:00\n', $$timestamp_format 'DD.MM.YYYY HH24:MI'$$, '(t)');
CALL load_text(E'1700000000\t1700000000500\t-1\n', $$date_format 'epoch', timestamp_format 'epoch_ms'$$, '(d, t, z)');
CALL load_text(E'soon\n', $$timestamp_format 'epoch'$$, '(t)');
CALL load_text('', $$date_format '%d/%m/%Y'$$);

-- Dates inside arrays and ranges are read likewise, and under dialect auto they are evidence like any others.
CALL make_targets('a day[], stay daterange, z tstzmultirange');
CALL load_text(E'{3/4/2024,NULL,"25.04.2024",2024-01-02}\t[01/02/2024,05/02/2024)\t{["3/4/2024 10:00",infinity)}\n'
               '[0:0]={3/4/2024}\tempty\t{}\n', $$date_format 'DD/MM/YYYY'$$);
CALL load_text(E'{04/25/2024}\n', $$date_format 'DD/MM/YYYY'$$, '(a)');
CALL load_text(E'{[0,86400)}\n', $$timestamp_format 'epoch'$$, '(z)');
CALL load_text(E'stay\n"[25/01/2024,05/02/2024)"\n"[01/02/2024,05/02/2024)"\n', 'dialect auto', '(stay)');
CALL load_text(E'stay\n"[01/02/2024,05/02/2024)"\n"[25/01/2024,05/02/2024)"\n', 'dialect auto', '(stay)');

-- Our reader of templates agrees with the server's.
CREATE TABLE moments (wanted timestamp, read timestamp);
CREATE FUNCTION differences(template text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE moments;
    SET LOCAL TimeZone = 'UTC';
    EXECUTE format($sql$
        COPY (SELECT to_timestamp(to_char(moment, %1$L), %1$L)::timestamp, to_char(moment, %1$L)
              FROM generate_series(timestamp '1965-01-01', '2075-01-01', '37 days 01:07:13') moment) TO %2$L;
        COPY moments FROM %2$L (timestamp_format %1$L)$sql$, template, current_setting('test.directory') || 'moments');
    RETURN (SELECT format('%s of %s', count(*) FILTER (WHERE wanted <> read), count(*)) FROM moments);
END $$;
SELECT template, differences(template)
FROM unnest(ARRAY['DD/MM/YYYY HH24:MI:SS', 'MM-DD-YY HH12:MI AM', 'YYYYMMDDHH24MISS', 'DD-MON-YY HH.MI.SS pm',
                  'Mon DD, YYYY HH12:MI', 'YYMMDD', 'FMDD.FMMM.YYYY FMHH24', 'YYYY DDD SSSS']) template;

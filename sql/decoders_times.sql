-- Dates in the session's DateStyle, times and intervals are read as their input functions read them.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/decoders.psql

\set dates '{12/29/2026,29.12.2026,01-02-2003,1/2/2003,02/29/2024,29/02/2023,2024/1/2,2024.01.02,1/2/03,01/02/0003}'
SELECT ARRAY['12/29/2026 10:00:00', '29.12.2026 23:59:59.999', '1/2/2003 4:05', '01/02/2003', '03/10/2024 02:30:00',
             '11/03/2024 1:30:00 AM', '1/2/2003 12:00 am', '1/2/2003 12:59:59.5 PM', '1/2/2003 11:00 pm',
             '01/02/2003 10:00:00 EST', '01/07/2003 10:00:00.25 CEST', '01/02/2003 10:00:00 MSK', '1/2/2003 10:00 BC',
             '2003-01-02 10:00:00 UTC', '2003-01-02 10:00:00 IST', '01/02/1880 10:00:00 LMT', '1/2/2003 10:00 SAT',
             '01-02-2003 10:00-05', '01/02/2003 10:00:00 +0530', '2003/1/2 3:04:05+05:30',
             'Thu Jan 02 10:00:00 2003 EST', 'Sat 31 Dec 23:59:59.5 2005', 'Sun 12 May 01:02:03 0012 -03',
             '1/2/2003 10:00 Pm', '1/2/2003 10:00 PM EST', 'Thu Jan 02 10:00:00 2003-05'] AS moments \gset
\set alphabet '''0123569/.-: +APM'''
SET TimeZone = 'America/New_York';
CALL check_type('date', :'dates', :alphabet);
CALL check_type('timestamp', :'moments', :alphabet);
CALL check_type('timestamptz', :'moments', :alphabet);
SET DateStyle = German;
SET TimeZone = 'Asia/Kolkata';
CALL check_type('date', :'dates', :alphabet);
CALL check_type('timestamptz(1)', :'moments', :alphabet);
SET DateStyle = 'ISO, YMD';
SET timezone_abbreviations = 'Australia';
CALL check_type('date', :'dates', :alphabet);
CALL check_type('timestamptz', :'moments', :alphabet);
RESET timezone_abbreviations;

-- DateStyle has no say where the statement gives the order, or the input shows it.
SET DateStyle = 'ISO, MDY';
CREATE TABLE t (d date, at timestamp);
CALL write_bytes(E'01/02/2003,01/02/2003 10:00:00\n13/02/2003,13/02/2003 10:00:00\n');
COPY t FROM :input (FORMAT csv, date_format 'DD/MM/YYYY', parallel 1);
COPY t FROM :input (FORMAT csv, timestamp_format 'DD/MM/YYYY HH24:MI:SS', parallel 1);
COPY t FROM :input (dialect auto, parallel 1);
SELECT d, at, count(*) FROM t GROUP BY d, at ORDER BY d;
-- A clock of twelve hours keeps the date from being reordered on the way to its decoder.
TRUNCATE t;
CALL write_bytes(E'01/02/2003 10:00:00\n');
COPY t (at) FROM :input (timestamp_format 'DD/MM/YYYY HH12:MI:SS', parallel 1);
DO $$ BEGIN ASSERT (SELECT at FROM t) = '2003-02-01 10:00'; END $$;
DROP TABLE t;

\set times '{00:00,9:05,23:59:59,23:59:59.96,10:00:00.1234565,24:00:00,12:59:60,10:00.5,"10:00 PM",10:00:00+05}'
CALL check_type('time', :'times', :alphabet);
CALL check_type('time(1)', :'times', :alphabet);

SELECT ARRAY['00:00:00', '27:46:39', '-00:00:01.55', '99999999:59:59.999999', '1 day', '-1 days +02:03:04', '10:20',
             '1 year 2 mons 3 days 04:05:06.789', '-1 years -2 mons +3 days -04:05:06', '-1 day 02:00:00', '1 day 1 day',
             '99999999 years 99999999 mons 99999999 days', '3 days 1 year', '1 month', '1 day ago', '1 2:03:04'] AS spans \gset
CALL check_type('interval', :'spans', '01569-+:. s');
CALL check_type('interval(1)', :'spans', '01569-+:. s');
CALL check_type('interval day to second(0)', :'spans', '01569-+:. s');
CALL check_type('interval hour to minute', :'spans', '01569-+:. s');
SET IntervalStyle = sql_standard;
CALL check_type('interval', :'spans', '01569-+:. s');

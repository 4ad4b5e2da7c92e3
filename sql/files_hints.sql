-- Hints. All else about these errors is as in stock COPY.
\getenv root PG_ABS_SRCDIR
\i :root/sql/prelude.psql
\i :root/sql/files.psql

CALL make_targets('id int, name text, price numeric, day date');
CREATE PROCEDURE fail(content text, options text = 'FORMAT csv') LANGUAGE plpgsql AS $$
BEGIN
    CALL load_text(content, options, like_stock => true);
END $$;
\set good '1,Ann,1.5,2024-03-04\n'

-- The syntax.
CALL fail(E'1;Ann;1.5;2024-03-04\n');
CALL fail(:'good', 'FORMAT text');
CALL fail(E'"1"\t"Ann"\t1.5\t2024-03-04\n', 'FORMAT text');
CALL fail(:'good' || E'2,Lee,2.5,2024-03-04\r\n');
CALL fail(:'good' || E'2,Lee,2.5,2024-03-04,\n');
CALL fail(:'good' || E'2,Lee,2.5,2024-03-04,x\n');
CALL fail(:'good' || E'2,Lee\n');
CALL fail(:'good' || E'2,"Lee,2.5,2024-03-04\n' || :'good' || :'good');
CALL fail(E'2,"Lee,2.5,2024-03-04\n' || :'good');
CALL fail(:'good' || E'2,5" disk,2.5,2024-03-04\n' || :'good' || E'4,3" disk,2.5,2024-03-04,x\n');

-- Lines that are no data.
CALL fail(E'id,name,price,day\n' || :'good');
CALL fail(E'name,id,price,day\n' || :'good');
CALL fail(E'Sales in March\nid,name,price,day\n' || :'good');
CALL fail(E'Sales in March\nid,name,price,day\n' || :'good', 'FORMAT csv, HEADER');
CALL fail(E'sep=;\n');
CALL fail(:'good' || E'id,name,price,day\n');
CALL fail(:'good' || E'\n' || :'good');
CALL fail(:'good' || E'Total,,1.5,\n');
CALL put('input.data', utf8(:'good' || chr(26)));
SELECT hint FROM attempt('t', format('COPY t FROM %L (FORMAT csv, parallel 2)', :'input_path'));

-- Values.
CALL fail(:'good' || E'2,Lee,"2,5",2024-03-04\n');
CALL fail(:'good' || E'2,Lee,2,5,2024-03-04\n');
CALL fail(:'good' || E'2,Lee,"1,234.5",2024-03-04\n');
CALL fail(:'good' || E'2,Lee,$2.50,2024-03-04\n');
CALL fail(:'good' || E'2,Lee,n/a,2024-03-04\n');
CALL fail(:'good' || E'2,Lee,"",2024-03-04\n');
CALL fail(:'good' || E'2,Lee,2.5,31/12/2024\n');
CALL fail(:'good' || E'2,Lee,2.5,45355\n');
CALL load_bytes('1,Ann,,\0122,Jos\351,,\012', 'FORMAT csv', like_stock => true);
CALL load_bytes('1\000,\000', 'FORMAT csv', like_stock => true);

-- No cause is known.
CALL fail(:'good' || E'2,Lee,cheap,2024-03-04\n');

-- Constraints and triggers, which a foreign table or a view would report in other words.
CREATE TABLE strict (id int NOT NULL, name text);
\set load 'COPY strict FROM ' :input ' (FORMAT csv, parallel 2)'
CALL write_bytes(E'1,a\n,\n');
SELECT hint FROM attempt('strict', :'load');
RESET parallel_copy.min_input_size;
SELECT hint FROM attempt('strict', :'load');
SET parallel_copy.min_input_size = 0;

-- A statement without the option gets none, even where a setting gives it workers.
SET parallel_copy.default_workers = 2;
SELECT hint FROM attempt('strict', replace(:'load', ', parallel 2', ''));

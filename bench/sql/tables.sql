-- The tables that the workloads load. Run rows.sql first.

-- Short rows, so whatever is paid once a row decides the time.
CREATE TABLE readings (taken_at timestamptz, device int, seq bigint, temperature float8, ok boolean);

-- Shaped like TPC-H's largest table. Stock COPY spends its time in input functions here.
CREATE TABLE lineitem (
    orderkey bigint NOT NULL, partkey int NOT NULL, suppkey int NOT NULL, linenumber int NOT NULL,
    quantity numeric(15,2), extendedprice numeric(15,2), discount numeric(15,2), tax numeric(15,2),
    returnflag char(1), linestatus char(1), shipdate date, commitdate date, receiptdate date,
    shipinstruct char(25), shipmode char(10), comment varchar(44));

-- Rows of 520 bytes whose cost is their indexes: with one on text, and with all on integers.
CREATE TABLE mixed_index (id int, a int, b int, label text, payload text);
CREATE INDEX ON mixed_index (id);
CREATE INDEX ON mixed_index (a);
CREATE INDEX ON mixed_index (label);

CREATE TABLE int_index (LIKE mixed_index);
CREATE INDEX ON int_index (id);
CREATE INDEX ON int_index (a);
CREATE INDEX ON int_index (b);

-- Rows of 1,320 kB, whose cost is compressing them and storing them out of line.
CREATE TABLE toast_plain (id int, a int, label text, body text);

CREATE TABLE toast_index (LIKE toast_plain);
CREATE INDEX ON toast_index (id);
CREATE INDEX ON toast_index (a);
CREATE INDEX ON toast_index (label);

-- Neighbouring rows go to different partitions, and fields hold quotes and line breaks.
CREATE TABLE events (id uuid, account int, happened_at timestamp, note text, detail jsonb)
    PARTITION BY HASH (account);
CREATE TABLE many_partitions (LIKE events) PARTITION BY HASH (account);
DO $$ DECLARE parent text; parts int; BEGIN
    FOR parent, parts IN VALUES ('events', 64), ('many_partitions', 1000) LOOP
        FOR i IN 0 .. parts - 1 LOOP
            EXECUTE format('CREATE TABLE %1$s_%2$s PARTITION OF %1$s FOR VALUES WITH (MODULUS %3$s, REMAINDER %2$s)',
                           parent, i, parts);
            COMMIT;  -- The lock table may have no room for all of them.
        END LOOP;
    END LOOP;
END $$;

-- What an application's table usually has. The input gives only reference, customer and amount.
CREATE TABLE customers (id int PRIMARY KEY);
INSERT INTO customers SELECT generate_series(1, 100000);
CREATE TABLE orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reference uuid UNIQUE,
    customer int NOT NULL REFERENCES customers,
    amount numeric(12,2) CHECK (amount >= 0),
    loaded_at timestamptz NOT NULL DEFAULT now());

CREATE TABLE sparse (LIKE source.sparse);
CREATE TABLE hundred_columns (LIKE source.hundred_columns);
CREATE TABLE non_ascii (LIKE source.non_ascii);

CREATE TABLE documents (id bigint, detail jsonb);
CREATE INDEX ON documents USING gin (detail);

-- The trigger's own work cannot be shared among workers, so this shows the least that a load gains.
CREATE TABLE audited (LIKE readings);
CREATE TABLE audit_log (seq bigint, action text, actor name);
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_log VALUES (NEW.seq, TG_OP, current_user);
    RETURN NULL;
END
$$;
CREATE TRIGGER audit AFTER INSERT ON audited FOR EACH ROW EXECUTE FUNCTION audit();

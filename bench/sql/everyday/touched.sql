-- A trigger that stamps each row. Like most, its function is left VOLATILE and PARALLEL UNSAFE.
CREATE TABLE t (id bigint PRIMARY KEY, sku text, price numeric(10,2), updated_at timestamptz);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.updated_at := now();
    NEW.sku := upper(NEW.sku);
    RETURN NEW;
END $$;
CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION touch();

CREATE VIEW input (id, sku, price) AS
    SELECT i, 'sku-' || pick(i, 1, 9999999), (pick(i, 2, 99999) / 100.0)::numeric(10,2) FROM numbers;

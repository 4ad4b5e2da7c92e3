"""The definition of a load's result: a PL/pgSQL loop that reads and inserts one row at a time."""

from cases import Case
from rows import BAD_BYTE, Line, text_row


def _source_row(line: Line) -> str:
    def element(value: str | None) -> str:
        if value is None:
            return "NULL"
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace(BAD_BYTE, "?") + '"'

    fields = None if line.fields is None else "{" + ",".join(map(element, line.fields)) + "}"
    return text_row([str(line.number), fields, "\\x" + line.raw.hex()])


def _conflict_clause(case: Case) -> str:
    key = f"({', '.join(case.key)})" if case.key else ""
    if case.on_conflict == "update":
        old, new = (", ".join(f"{row}.{c}" for c in case.update_columns) for row in ("t", "excluded"))
        differs = f"record_image_ne(ROW({old}), ROW({new}))" if case.skips_unchanged else "true"
        return (f"ON CONFLICT {key} DO UPDATE SET ({', '.join(case.update_columns)}) = ROW({new}) "
                f"WHERE set_config('test.differs', {differs}::text, true)::boolean")
    return f"ON CONFLICT {key} DO NOTHING" if case.on_conflict else ""


def _read_values(case: Case) -> str:
    """Statements that fail as COPY does for a row that it cannot read."""
    steps = [f"""
        PERFORM convert_from(r.raw, 'UTF8');
        IF cardinality(r.fields) > {len(case.columns)} THEN
            RAISE bad_copy_file_format USING MESSAGE = 'extra data after last expected column';
        END IF;"""]
    for place, column in enumerate(case.columns, 1):
        steps.append(f"""
            IF cardinality(r.fields) < {place} THEN
                RAISE bad_copy_file_format USING MESSAGE = 'missing data for column "{column}"';
            END IF;
            reading := '{column}';
            DECLARE value {case.table.types[column]} := r.fields[{place}]; BEGIN END;
            reading := NULL;""")
    return "".join(steps)


def script(case: Case) -> str:
    """Fills table bad, and ends with the notice or error that the load should give."""
    values = {column: f"r.fields[{place}]::{case.table.types[column]}"
              for place, column in enumerate(case.columns, 1)}
    where = case.where.format(values["grp"]) if case.where else "true"
    defaults = ""
    if case.table.has_serial:
        # A row takes its value before WHERE sees it.
        defaults = "serial_value := nextval('counter');"
        values["n"] = "serial_value"
    insert = f"INSERT INTO {case.table.target} ({', '.join(values)})"
    clause = _conflict_clause(case)
    limit = "NULL" if case.limit is None else case.limit

    return "\n".join(["TRUNCATE source; COPY source FROM STDIN;", *map(_source_row, case.lines), "\\.", f"""
        CREATE TABLE bad (line bigint, column_name text, sqlstate text, message text, raw bytea);
        DO $$
        DECLARE
            r source; reading text; at_fault text; serial_value bigint;
            stored int; loaded int := 0; rejected int := 0; updated int := 0; unchanged int := 0;
        BEGIN
            {insert} SELECT {', '.join(values.values())} WHERE false {clause};
            SET LOCAL test.single_rows = on;
            FOR r IN SELECT * FROM source WHERE fields IS NOT NULL ORDER BY line LOOP
                BEGIN
                    reading := NULL;
                    {_read_values(case)}
                    {defaults}
                    CONTINUE WHEN ({where}) IS NOT TRUE;
                    PERFORM set_config('test.differs', '', true);
                    {insert} VALUES ({', '.join(values.values())}) {clause};
                    GET DIAGNOSTICS stored = ROW_COUNT;
                    loaded := loaded + stored;
                    updated := updated + stored * (current_setting('test.differs') = 'true')::int;
                    unchanged := unchanged + (current_setting('test.differs') = 'false')::int;
                EXCEPTION WHEN OTHERS THEN
                    IF NOT {case.rejects} OR left(SQLSTATE, 2) NOT IN ('22', '23', '54') THEN
                        RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, DETAIL = 'COPY t, line ' || r.line;
                    END IF;
                    GET STACKED DIAGNOSTICS at_fault = COLUMN_NAME;
                    INSERT INTO bad
                    VALUES (r.line, coalesce(reading, nullif(at_fault, '')), SQLSTATE, SQLERRM, r.raw);
                    rejected := rejected + 1;
                    IF rejected > {limit} THEN
                        RAISE invalid_text_representation USING DETAIL = 'COPY t, line ' || r.line,
                            MESSAGE = 'more than reject_limit ({limit}) rows were rejected';
                    END IF;
                END;
            END LOOP;
            PERFORM set_config('test.tag', loaded::text, true);
            IF {case.on_conflict == "update"} THEN
                RAISE NOTICE '% % inserted, % updated, % unchanged', loaded - updated,
                    CASE loaded - updated WHEN 1 THEN 'row' ELSE 'rows' END, updated, unchanged;
            END IF;
            IF {case.rejects} THEN
                RAISE NOTICE '% % loaded, % rejected, % skipped', loaded,
                    CASE loaded WHEN 1 THEN 'row' ELSE 'rows' END, rejected,
                    {len(case.lines)} - loaded - rejected;
            END IF;
        END $$;
        SELECT current_setting('test.tag');"""])

"""A random table, input and COPY statement."""

from dataclasses import dataclass
from random import Random

from rows import Line, Values, make_lines, text_row
from tables import Builder, Table


@dataclass
class Case:
    table: Table
    setup: str  # Makes and fills the tables.
    begin: str  # Begins the load's transaction.
    settings: str
    columns: list[str]
    lines: list[Line]
    content: bytes
    options: list[str]
    where: str | None  # With {} for the value of column grp.
    rejects: bool
    limit: int | None
    on_conflict: str | None
    key: list[str]
    update_columns: list[str]
    skips_unchanged: bool

    def statement(self, path: str) -> str:
        where = f" WHERE {self.where.format('grp')}" if self.where else ""
        return (f"COPY {self.table.target} ({', '.join(self.columns)}) FROM '{path}' "
                f"({', '.join(self.options)}){where}")


def _old_rows(values: Values, table: Table, count: int) -> str:
    """Statements that insert those of some random rows that the constraints allow."""
    rows = [text_row(list(values.row().values())) for _ in range(count)]
    names = ", ".join(table.types)
    definitions = ", ".join(f"{name} text" for name in table.types)
    casts = ", ".join(f"r.{name}::{kind}" for name, kind in table.types.items())
    cleanup = values.chance.choice(["", "", "DELETE FROM t WHERE alt % 3 = 0;", "UPDATE t SET tags = '{}';"])
    copy = f"CREATE TEMP TABLE old_rows ({definitions}); COPY old_rows FROM STDIN;"
    return "\n".join([copy, *rows, "\\.", f"""
        DO $$ DECLARE r record; BEGIN
            FOR r IN TABLE old_rows LOOP
                BEGIN
                    INSERT INTO t ({names}) VALUES ({casts});
                    SET CONSTRAINTS ALL IMMEDIATE;
                EXCEPTION WHEN OTHERS THEN END;
            END LOOP;
            BEGIN {cleanup} EXCEPTION WHEN foreign_key_violation THEN END;
        END $$;
        DROP TABLE old_rows"""])


def _settings(chance: Random, table: Table, count: int) -> str:
    sizes = ["1B", "100B", "1kB", "8kB", "256kB"] if count < 1000 else ["4kB", "64kB"]
    return (f"SET LOCAL parallel_copy.chunk_size = '{chance.choice(sizes)}';"
            f"SET LOCAL parallel_copy.on_fallback = {'error' if table.allows_workers else 'silent'};"
            f"SET LOCAL work_mem = '{chance.choice(['64kB', '4MB'])}';"
            f"SET LOCAL maintenance_work_mem = '{chance.choice(['1MB', '64MB'])}';")


def generate(seed: int, number: int) -> Case:
    chance = Random(f"{seed} {number}")
    rejects, on_conflict = chance.choice([(True, None), (True, None), (True, "ignore"), (True, "update"),
                                          (True, "update"), (False, "ignore"), (False, "update")])
    table = Builder(chance, rejects, on_conflict).build()
    count = chance.choices([0, 3, 30, 120, 400, 3000], [1, 5, 40, 40, 13, 1])[0]
    values = Values(chance, count)

    options = [f"parallel {chance.choice([0, 1, 2, 2, 3, 4])}"]
    limit = chance.choice([0, 3, count // 4, count // 2]) if rejects and chance.random() < 0.12 else None
    if rejects:
        options += ["on_error reject", "reject_table 'bad'"] + [f"reject_limit {limit}"] * (limit is not None)
    key = table.primary_key if on_conflict == "update" else []
    if on_conflict:
        options.append(f"on_conflict {on_conflict}")
        needs_key = not key if on_conflict == "update" else table.has_deferrable_index
        if table.keys and (needs_key or chance.random() < (0.3 if rejects else 0.1)):
            key = chance.choice(table.keys)
            options.append(f"conflict_key ({', '.join(key)})")

    columns = [name for name in table.types if name in ("id", "grp", "code") or chance.random() < 0.88]
    chance.shuffle(columns)
    update_columns = []
    skips_unchanged = on_conflict == "update" and chance.random() < 0.6
    if on_conflict == "update" and chance.random() < 0.4:
        update_columns = chance.sample(columns, chance.randint(1, len(columns)))
        options.append(f"update_columns ({', '.join(update_columns)})")
    options += ["skip_unchanged"] * skips_unchanged
    values.repeat_share = chance.choice([0.2, 0.6]) if skips_unchanged else 0
    is_csv, has_header, skips_blanks = (chance.random() < share for share in (0.5, 0.2, 0.15))
    options += ["format csv"] * is_csv + ["header"] * has_header + ["blank_lines skip"] * skips_blanks
    chance.shuffle(options)

    old_rows = _old_rows(values, table, min(count, 100) // 2 + 1) if chance.random() < 0.55 else ""
    bad_share = chance.choice([0, 0.02, 0.1, 0.3, 1] if rejects else [0, 0, 0, 0, 0.01])
    line_end = chance.choice([b"\n", b"\n", b"\r\n"])
    lines = make_lines(values, columns, count, bad_share, is_csv, has_header, 0.05 * skips_blanks,
                       line_end == b"\n")
    content = b"".join(raw + line_end for raw in [b"header"] * has_header + [line.raw for line in lines])
    if chance.random() < 0.2 and lines and lines[-1].raw:
        content = content.removesuffix(line_end)

    setup = ";\n".join([*table.statements, old_rows, *table.late_statements, ""])
    level = chance.choice(["READ COMMITTED"] * 4 + ["REPEATABLE READ", "SERIALIZABLE"])
    begin = f"BEGIN ISOLATION LEVEL {level};"
    if chance.random() < 0.15:
        setup, begin = "", f"{begin} {setup} SET CONSTRAINTS ALL IMMEDIATE;"
    begin += chance.choice(["", "", "", "SAVEPOINT s;"])
    where = chance.choice(["{} <> 3", "12 / {} > 2"][:1 + rejects]) if chance.random() < 0.12 else None
    return Case(table, setup, begin, _settings(chance, table, count), columns, lines, content, options, where,
                rejects, limit, on_conflict, key, update_columns or columns, skips_unchanged)

"""Random tables, with every kind of constraint and trigger that bears on a row's fate."""

from dataclasses import dataclass, field
from random import Random

TYPES = {"id": ["int", "bigint"], "grp": ["int"], "alt": ["int"], "code": ["varchar(8)", "word", "text"],
         "amount": ["price", "numeric(6, 2)"], "ref": ["int"], "up": ["int"], "span": ["int4range"],
         "tags": ["int[]", "text[]"], "body": ["text"]}
DEFAULTS = {"alt": "DEFAULT 1", "ref": "DEFAULT 2", "amount": "DEFAULT 9.5"}
PARENTS = 40
GROUPS = 6


@dataclass
class Table:
    types: dict[str, str]  # Of the columns that input may give.
    statements: list[str] = field(default_factory=list)
    target: str = "t"
    primary_key: list[str] = field(default_factory=list)
    keys: list[list[str]] = field(default_factory=list)  # Those that conflict_key may name.
    has_serial: bool = False
    allows_workers: bool = True
    has_deferrable_index: bool = False
    late_statements: list[str] = field(default_factory=list)  # For after the table's first rows.


class Builder:
    def __init__(self, chance: Random, rejects: bool, on_conflict: str | None) -> None:
        self.chance = chance
        self.rejects = rejects
        self.on_conflict = on_conflict
        self.table = Table({name: chance.choice(types) for name, types in TYPES.items()})
        self.persistence = chance.choices(["UNLOGGED", "", "TEMP"], [7, 2, 1])[0]
        self.partitioned = self.percent(30)
        self.leaves = ["t"]

    def percent(self, chance: int) -> bool:
        return self.chance.randrange(100) < chance

    def add(self, statement: str) -> None:
        self.table.statements.append(statement)

    def build(self) -> Table:
        self.create()
        self.add_unique_indexes()
        self.add_other_indexes()
        self.add_checks()
        self.add_foreign_keys()
        if self.on_conflict is None and self.is_plain and self.percent(10):
            self.add("CREATE VIEW v AS TABLE t; CREATE TRIGGER instead INSTEAD OF INSERT ON v "
                     "FOR EACH ROW EXECUTE FUNCTION insert_into_t()")
            self.table.target = "v"
            self.table.allows_workers = False
        self.add_triggers()
        return self.table

    def create(self) -> None:
        columns = [f"{name} {kind} {DEFAULTS.get(name, '')}" for name, kind in self.table.types.items()]
        columns += ["kept int DEFAULT 7", "dropped int"]
        self.table.has_serial = self.percent(35)
        self.has_generated = self.percent(25)
        self.is_plain = not self.table.has_serial and not self.has_generated
        if self.table.has_serial:
            self.add(f"CREATE {'TEMP' if self.persistence == 'TEMP' else ''} SEQUENCE counter")
            columns.append("n bigint DEFAULT nextval('counter')")
        if self.has_generated:
            divisor = "alt % 29 - 3" if self.rejects else "1"
            columns.append(f"made int GENERATED ALWAYS AS (alt / 3 + 0 / ({divisor})) STORED")

        def create(name: str, persistence: str, rest: str = "") -> None:
            self.chance.shuffle(columns)
            self.add(f"CREATE {persistence} TABLE {name} ({', '.join(columns)}) {rest};"
                     f"ALTER TABLE {name} DROP dropped")

        if not self.partitioned:
            create("t", self.persistence, self.chance.choice(["", "WITH (fillfactor = 40)"]))
            return
        temporary = self.persistence == "TEMP"
        create("t", "TEMP" if temporary else "", "PARTITION BY RANGE (grp)")
        self.leaves = [f"t_{low}" for low in range(0, GROUPS, 2)]
        for low, leaf in zip(range(0, GROUPS, 2), self.leaves):
            create(leaf, self.persistence if temporary or self.percent(85) else "")
            self.add(f"ALTER TABLE t ATTACH PARTITION {leaf} FOR VALUES FROM ({low}) TO ({low + 2})")

    def key(self, *columns: str) -> list[str]:
        return [*columns, "grp"] if self.partitioned and "grp" not in columns else list(columns)

    def add_unique_indexes(self) -> None:
        if self.on_conflict == "update" or self.percent(85):
            key = self.key(*self.chance.choice([["id"], ["id"], ["id"], ["id", "code"], ["code"]]))
            is_primary = self.percent(70)
            kind = "PRIMARY KEY" if is_primary else "UNIQUE" + self.chance.choice(["", " NULLS NOT DISTINCT"])
            self.add(f"ALTER TABLE t ADD {kind} ({', '.join(key)})")
            self.table.keys.append(key)
            self.table.primary_key = key if is_primary else []

        # Without rejects, a second index would nearly always end an updating load.
        for _ in range(self.chance.choice([0, 0, 1, 1, 2, 3]) if self.rejects or self.percent(50) else 0):
            self.add_unique_index()

    def add_unique_index(self) -> None:
        leaf = self.chance.choice(self.leaves)
        kind = self.chance.choices(["plain", "expression", "partial", "exclusion", "deferrable"],
                                   [6, 3, 3, 1, 1])[0]
        if kind == "plain":
            choices = [["alt"], ["code"], ["alt", "grp"], ["alt", "kept"]]
            choices += [["n"]] * self.table.has_serial + [["made"]] * self.has_generated
            key = self.key(*self.chance.choice(choices))
            included = self.chance.choice(["", "INCLUDE (amount)"])
            self.add(f"CREATE UNIQUE INDEX ON t ({', '.join(key)}) {included}")
            self.table.keys.append(key)
        elif kind == "expression":
            expression = self.chance.choice(["lower(code)", "(alt / 2)", "(id + alt)", "md5(body), grp"] +
                                            ["folded(alt)"] * self.rejects)
            self.add(f"CREATE UNIQUE INDEX ON {leaf} ({expression})")
        elif kind == "partial":
            column = self.chance.choice(["alt", "code DESC"])
            condition = self.chance.choice(["grp % 2 = 0", "amount > 300", "id % 3 = 0"])
            self.add(f"CREATE UNIQUE INDEX ON {leaf} ({column}) WHERE {condition}")
        elif kind == "exclusion":
            self.add(f"ALTER TABLE {leaf} ADD EXCLUDE USING "
                     + self.chance.choice(["gist (span WITH &&)", "hash (alt WITH =)"]))
        elif self.on_conflict != "ignore" or self.table.keys:
            self.add(f"ALTER TABLE {leaf} ADD UNIQUE (alt) DEFERRABLE INITIALLY {self.timing()}")
            self.table.has_deferrable_index = True

    def timing(self) -> str:
        return "DEFERRED" if self.percent(20) else "IMMEDIATE"

    def add_other_indexes(self) -> None:
        indexes = ["(amount)", "USING gin (tags)", "USING hash (code)", "USING brin (alt)",
                   "USING gist (span)", "(upper(code)) WHERE grp > 1", "(body)", "(tags, body)",
                   "USING brin (body)", "((100 / (alt % 41 - 9)))"]
        for index in indexes:
            if self.percent(12):
                self.add(f"CREATE INDEX ON t {index}")

    def add_checks(self) -> None:
        if self.percent(30):
            self.add(f"ALTER TABLE t ALTER {self.chance.choice(['alt', 'code', 'grp'])} SET NOT NULL")
        if not self.rejects and self.percent(80):
            return
        for check in ("amount < 950", "alt % 19 <> 4", "100 / (alt % 43 - 6) <> 1000", "kept < 9"):
            if self.percent(15):
                self.add(f"ALTER TABLE t ADD CHECK ({check})")
        if self.percent(6):
            self.add("ALTER TABLE t ADD CHECK (is_allowed(alt))")
            self.table.allows_workers &= not self.rejects

    def add_foreign_keys(self) -> None:
        persistence = "TEMP" if self.persistence == "TEMP" else ""
        late = self.table.late_statements
        if self.percent(40):
            self.add(f"CREATE {persistence} TABLE parent (id int PRIMARY KEY, grp int, UNIQUE (id, grp));"
                     f"INSERT INTO parent SELECT i, i % {GROUPS} FROM generate_series(0, {PARENTS - 1}) i")
            keys = ["(ref) REFERENCES parent"]
            if self.rejects and self.percent(25):
                match = self.chance.choice(["SIMPLE", "FULL"])
                keys.insert(self.chance.randrange(2), f"(ref, grp) REFERENCES parent (id, grp) MATCH {match}")
            for key in keys:
                timing = f"DEFERRABLE INITIALLY {self.timing()}" if self.percent(20) else ""
                self.add(f"ALTER TABLE t ADD FOREIGN KEY {key} {timing}")
        if self.table.primary_key == ["id"] and self.percent(20):
            late.append("ALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t NOT VALID")
        if self.partitioned and self.rejects and self.percent(25):
            # A logged table cannot refer to an unlogged one.
            unlogged = "" if self.persistence == "TEMP" else "ALTER TABLE t_0 SET UNLOGGED;"
            self.add(f"{unlogged} ALTER TABLE t_2 ADD UNIQUE (id);"
                     "ALTER TABLE t_0 ADD FOREIGN KEY (up) REFERENCES t_2 (id)")
        if ["alt"] in self.table.keys and self.on_conflict == "update" and self.percent(50):
            action = self.chance.choice(["NO ACTION", "RESTRICT", "CASCADE", "SET NULL"])
            late.append(f"CREATE {self.persistence} TABLE child AS SELECT alt FROM t WHERE alt % 2 = 0;"
                        f"ALTER TABLE child ADD FOREIGN KEY (alt) REFERENCES t (alt) ON UPDATE {action}")

    def add_trigger(self, when: str, action: str, table: str = "t") -> None:
        late = self.table.late_statements
        late.append(f"CREATE TRIGGER trigger_{len(late)} {when} ON {table} {action}")

    def add_triggers(self) -> None:
        each_row = "FOR EACH ROW EXECUTE FUNCTION"
        if self.percent(45):
            condition = self.chance.choice(["", "WHEN (NEW.id % 3 <> 0)"])
            self.add_trigger("AFTER INSERT OR UPDATE",
                             f"FOR EACH ROW {condition} EXECUTE FUNCTION audit_row()",
                             self.chance.choice(["t", *self.leaves]))
        if self.percent(15):
            column = self.chance.choice(["amount", "kept"])
            self.add_trigger(f"AFTER UPDATE OF {column}", f"{each_row} audit_row()")
        for event, rows in (("INSERT", "NEW"), ("UPDATE", "NEW"), ("UPDATE", "OLD")):
            # INSERT captures a routed row before its generated columns are computed.
            if self.percent(12) and not (event == "INSERT" and self.partitioned and self.has_generated):
                self.add_trigger(f"AFTER {event}",
                                 f"REFERENCING {rows} TABLE AS changed EXECUTE FUNCTION audit_transition()")
        for when in ("BEFORE", "AFTER"):
            # Behind a view, each row has a statement of its own.
            if self.percent(10) and self.table.target == "t":
                self.add_trigger(f"{when} INSERT OR UPDATE", "EXECUTE FUNCTION audit_statement()")

        code = self.chance.choice(["23514", "22000", "P0001"])
        for function in ("change_row()", "drop_row()", f"refuse_row('{code}')", "audit_row()"):
            if self.percent(4):
                self.add_trigger("BEFORE INSERT", f"{each_row} {function}")
                # The body of drop_row() is beyond proof, so its marking decides.
                self.table.allows_workers &= function != "audit_row()" and not (
                    self.rejects and function == "drop_row()")
            if self.percent(7):
                self.add_trigger("BEFORE UPDATE", f"{each_row} {function}")

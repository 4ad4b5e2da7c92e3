"""Random input with duplicates and bad rows, as a file and as the fields that the file holds."""

from dataclasses import dataclass
from random import Random

from tables import GROUPS, PARENTS

BAD_VALUES = {"id": ["x", "", "99999999999999999999", None], "grp": ["1.5", "9", None], "alt": ["-", None],
              "code": ["much too long", "taboo", None], "amount": ["-1", "10000", "1,5"],
              "ref": [str(PARENTS), "77", "78", "?"], "up": ["-5"], "span": ["[3,1)", "[1"],
              "tags": ["{1,x}"], "body": [None]}
# Python's stand-in for a byte that is not UTF-8.
BAD_BYTE = "\udcff"


@dataclass
class Line:
    number: int
    fields: list[str | None] | None  # None if it is blank.
    raw: bytes


class Values:
    def __init__(self, chance: Random, count: int) -> None:
        self.chance = chance
        self.spreads = {name: max(2, int(count * chance.choice([0.1, 0.6, 2, 10, 1000])))
                        for name in ("id", "alt", "code", "span")}
        self.wide_share = chance.choice([0, 0, 0.03, 0.2]) if count < 1000 else 0
        self.ids: list[int] = []
        self.repeat_share = 0.0
        self.earlier: list[dict[str, str | None]] = []

    def draw(self, column: str) -> int:
        return self.chance.randrange(self.spreads[column])

    def body(self) -> str:
        if self.chance.random() >= self.wide_share:
            return self.chance.choice(["", "é", 'a "b", c', "back\\slash\t"]) + str(self.draw("alt"))
        size = self.chance.choice([1100, 1500, 5000])
        return self.chance.choice([self.chance.randbytes(size).hex(), "wide " * size])

    def row(self) -> dict[str, str | None]:
        """Some are earlier rows again, as they were or with one new value."""
        row = self.new_row()
        if self.earlier and self.chance.random() < self.repeat_share:
            changed = self.chance.choice([None, None, self.chance.choice(list(row))])
            row = {name: row[name] if name == changed else value
                   for name, value in self.chance.choice(self.earlier).items()}
        self.earlier.append(row)
        return row

    def new_row(self) -> dict[str, str | None]:
        chance = self.chance
        self.ids.append(self.draw("id"))
        start = self.draw("span") * 2
        # Rows with one id mostly share their group, or a partitioned table would see few duplicates.
        group = (self.ids[-1] + (chance.random() < 0.1)) % GROUPS
        ref = chance.randrange(PARENTS // GROUPS) * GROUPS + group
        row = {"id": self.ids[-1], "grp": group, "alt": self.draw("alt"),
               "code": chance.choice("kK") + str(self.draw("code")), "amount": chance.randrange(100000) / 100,
               "ref": chance.choice([ref, ref, ref, None]),
               "up": chance.choice([None, chance.choice(self.ids)]),
               "span": f"[{start},{start + chance.randint(1, 3)})", "tags": f"{{{group},{start}}}",
               "body": self.body()}
        if chance.random() < self.wide_share:
            row["tags"] = f"{{{chance.randbytes(chance.choice([700, 1200, 1500])).hex()}}}"
        return {name: None if value is None else str(value) for name, value in row.items()}


def _text_field(value: str | None) -> str:
    if value is None:
        return "\\N"
    return value.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


def _csv_field(value: str | None) -> str:
    if value is not None and (value == "" or any(special in value for special in ',"\n')):
        return '"' + value.replace('"', '""') + '"'
    return value or ""


def text_row(fields: list[str | None], is_csv: bool = False) -> str:
    return ",".join(map(_csv_field, fields)) if is_csv else "\t".join(map(_text_field, fields))


def _spoil(chance: Random, columns: list[str], fields: list[str | None]) -> None:
    place = chance.randrange(min(len(columns), len(fields)))
    fault = chance.choices(["value", "parent", "extra", "missing", "byte"], [10, 3, 1, 1, 1])[0]
    if fault == "parent" and "ref" in columns[:len(fields)]:
        place = columns.index("ref")
    if fault == "extra":
        fields.append("extra")
    elif fault == "missing" and len(fields) > 2:
        fields.pop()
    elif fault == "byte":
        fields[place] = f"a{BAD_BYTE}z"
    else:
        fields[place] = chance.choice(BAD_VALUES[columns[place]])


def make_lines(values: Values, columns: list[str], count: int, bad_share: float, is_csv: bool,
               lines_before: int, blank_share: float, quoted_newlines: bool) -> list[Line]:
    chance = values.chance
    lines: list[Line] = []
    number = lines_before
    for _ in range(count):
        number += 1
        if chance.random() < blank_share:
            lines.append(Line(number, None, b""))
            continue
        row = values.row()
        fields = [row[column] for column in columns]
        for _ in range(2):
            if chance.random() >= bad_share:
                break
            _spoil(chance, columns, fields)
        # COPY counts quoted line ends only once it has seen an unquoted one.
        if quoted_newlines and number > 1 and row["body"] in fields and chance.random() < 0.1:
            if BAD_BYTE not in text_row(fields):
                fields[fields.index(row["body"])] = "two\nlines"
                number += is_csv
        lines.append(Line(number, fields, text_row(fields, is_csv).encode(errors="surrogateescape")))
    return lines

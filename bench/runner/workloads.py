"""What is loaded, and where. The views and tables are in bench/sql."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Workload:
    name: str
    table: str
    view: str
    rows: int  # At scale 1.
    format: str = "csv"
    columns: str = ""  # The column list, if the input lacks some columns.
    quote_all: bool = False
    crlf: bool = False
    time_zone: str = "UTC"
    through_client: bool = False  # By COPY FROM STDIN, as \copy does.
    prefilled: bool = False  # The table already holds as many rows again.
    side_tables: tuple[str, ...] = ()  # Filled by triggers.
    compared: str = "t"  # The part of a row t that every loader must store alike.
    numbered_by: str = ""  # A column that depends on the order of the rows, which not every rival keeps.
    suits_bulkload: bool = False

    def rows_at(self, scale: float) -> int:
        return max(1, round(self.rows * scale))


@dataclass(frozen=True)
class Everyday:
    """Its file in bench/sql/everyday makes the table t, and the view `input` of the rows to load."""

    name: str
    rows: int  # At scale 1.
    columns: str = ""
    compared: str = "t"
    date_style: str = "ISO, MDY"
    encoding: str = ""
    gzipped: bool = False  # Stock COPY reads it through gzip -dc.
    temporary: bool = False
    suits_bulkload: bool = False

    def rows_at(self, scale: float) -> int:
        return max(1, round(self.rows * scale))


EVERYDAY = {workload.name: workload for workload in [
    Everyday("plain", 2_500_000, suits_bulkload=True),
    Everyday("defaults", 800_000, columns="(email, name, age, score)",
             compared="id, email, name, age, active, score, domain"),
    Everyday("append", 500_000, suits_bulkload=True),
    Everyday("monthly", 1_200_000),
    Everyday("collated", 400_000, suits_bulkload=True),
    Everyday("staging", 2_500_000, temporary=True),
    Everyday("touched", 700_000, columns="(id, sku, price)", compared="id, sku, price, updated_at IS NULL"),
    Everyday("documents", 500_000, suits_bulkload=True),
    Everyday("typed", 700_000, suits_bulkload=True),
    Everyday("embeddings", 25_000, suits_bulkload=True),
    Everyday("articles", 25_000, suits_bulkload=True),
    Everyday("us_dates", 1_500_000, date_style="SQL, MDY", suits_bulkload=True),
    Everyday("latin1", 2_000_000, encoding="WIN1252", suits_bulkload=True),
    Everyday("gzipped", 2_000_000, gzipped=True),
]}

_READINGS = Workload("readings", "readings", "readings", 4_000_000, suits_bulkload=True)
_LINEITEM = Workload("lineitem", "lineitem", "lineitem", 2_000_000, suits_bulkload=True)
_MIXED_INDEX = Workload("mixed_index", "mixed_index", "wide", 500_000, suits_bulkload=True)
_INT_INDEX = Workload("int_index", "int_index", "wide", 500_000, suits_bulkload=True)
_TOAST_INDEX = Workload("toast_index", "toast_index", "toast", 150, suits_bulkload=True)

GROUPS: dict[str, list[Workload]] = {
    "reference": [
        _READINGS,
        _LINEITEM,
        _MIXED_INDEX,
        Workload("mixed_binary", "mixed_index", "wide", 500_000, format="binary"),
        _INT_INDEX,
        _TOAST_INDEX,
        Workload("toast_binary", "toast_plain", "toast", 150, format="binary"),
        Workload("events", "events", "events", 1_000_000),
        Workload("orders", "orders", "orders", 2_000_000, columns="(reference, customer, amount)",
                 compared="reference, customer, amount", numbered_by="id"),
    ],
    "prefilled": [
        replace(_MIXED_INDEX, name="mixed_prefilled", prefilled=True),
        replace(_INT_INDEX, name="int_prefilled", prefilled=True),
        replace(_TOAST_INDEX, name="toast_prefilled", prefilled=True),
    ],
    "shapes": [
        Workload("text_nulls", "sparse", "sparse", 2_000_000, format="text"),
        Workload("hundred_columns", "hundred_columns", "hundred_columns", 300_000, suits_bulkload=True),
        replace(_LINEITEM, name="quoted", quote_all=True),
        replace(_LINEITEM, name="crlf", crlf=True),
        Workload("non_ascii", "non_ascii", "non_ascii", 2_000_000, suits_bulkload=True),
        Workload("local_times", "readings", "local_times", 4_000_000, time_zone="Europe/Berlin"),
        replace(_LINEITEM, name="client_copy", through_client=True, suits_bulkload=False),
        Workload("many_partitions", "many_partitions", "events", 1_000_000),
    ],
    "application": [
        Workload("jsonb_gin", "documents", "documents", 500_000),
        Workload("audit_trigger", "audited", "readings", 1_000_000, side_tables=("audit_log",)),
    ],
}
ALL = [workload for group in GROUPS.values() for workload in group]


def select(names: str) -> list[Workload]:
    """The workloads for a comma-separated list of workloads and groups. Raises KeyError for other names."""
    known = {"all": ALL, **GROUPS, **{workload.name: [workload] for workload in ALL}}
    return list(dict.fromkeys(workload for name in names.split(",") for workload in known[name]))

"""What compression, the reading options and rejects cost, on lineitem."""

from __future__ import annotations

import gzip
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from statistics import median
from typing import Callable, Iterable, Iterator

from .loaders import timing_of
from .options import Options
from .report import print_table, progress
from .server import LOAD_TIMEOUT, Server
from .workloads import select

Rewrite = Callable[[Iterable[bytes]], Iterator[bytes]]

_LINEITEM = select("lineitem")[0]
_HEADER = (b"orderkey,partkey,suppkey,linenumber,quantity,extendedprice,discount,tax,returnflag,linestatus,"
           b"shipdate,commitdate,receiptdate,shipinstruct,shipmode,comment\n")
_COLUMNS = _HEADER.decode().strip().split(",")
# The first loads on a new server are slow, whatever they read.
_WARM_UP_LOADS = 6


def _with_header(lines: Iterable[bytes]) -> Iterator[bytes]:
    yield _HEADER
    yield from lines


def _mixed_line_ends(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (line[:-1] + b"\r\n" if len(line) % 2 else line for line in lines)


def _decimal_commas(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (line.replace(b",", b";", len(_COLUMNS) - 1).replace(b".", b",", 4) for line in lines)


def _long_delimiter(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (line.replace(b",", b"~|~", len(_COLUMNS) - 1) for line in lines)


def _spaced(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (line.replace(b",", b", ", len(_COLUMNS) - 1) for line in lines)


def _day_first(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (re.sub(rb",(\d{4})-(\d\d)-(\d\d)", rb",\3/\2/\1", line) for line in lines)


def _some_comments(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (b"# page\n" + line if number % 1000 == 0 else line for number, line in enumerate(lines))


def _some_bad_values(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (b"x" + line if number % 100 == 0 else line for number, line in enumerate(lines))


def _derived(path: Path, name: str, write: Callable[[Path], object]) -> Path:
    derived = path.with_name(f"{path.name}.{name}")
    if not derived.exists():
        progress(f"writing {derived}")
        unfinished = derived.with_name(derived.name + ".unfinished")
        write(unfinished)
        subprocess.run(["sync", unfinished], check=True)
        unfinished.rename(derived)
    return derived


def _rewritten(path: Path, rewrite: Rewrite) -> Path:
    def write(target: Path) -> None:
        with open(path, "rb") as source, open(target, "wb") as out:
            out.writelines(rewrite(source))
    return _derived(path, rewrite.__name__.strip("_"), write)


def _gzipped(path: Path) -> Path:
    def write(target: Path) -> None:
        with open(path, "rb") as source, gzip.open(target, "wb", compresslevel=3) as out:
            shutil.copyfileobj(source, out)
    return _derived(path, "gz", write)


def _compressed(path: Path, program: str) -> Path:
    def write(target: Path) -> None:
        with open(target, "wb") as out:
            subprocess.run([program, "-c", path], stdout=out, check=True)
    return _derived(path, program, write)


@dataclass(frozen=True)
class _Variant:
    name: str
    file: Callable[[], Path]  # Writes it, if no run has yet.
    options: str = ""
    date_style: str = "ISO, MDY"


def _variants(clean: Path) -> list[_Variant]:
    def rewritten(*rewrites: Rewrite) -> Callable[[], Path]:
        return lambda: reduce(_rewritten, rewrites, clean)

    return [
        *(_Variant(name, partial(_compressed, clean, name)) for name in ("zstd", "lz4")
          if shutil.which(name)),
        _Variant("gzip", partial(_gzipped, clean)),
        _Variant("header by_name", rewritten(_with_header), "header by_name"),
        _Variant("extra_fields, missing_fields, blank_lines", rewritten(),
                 "extra_fields ignore, missing_fields pad, blank_lines skip"),
        _Variant("line_ends, mixed", rewritten(_mixed_line_ends), "line_ends mixed"),
        _Variant("decimal_separator", rewritten(_decimal_commas),
                 "delimiter ';', decimal_separator ','"),
        _Variant("thousands_separator", rewritten(), "thousands_separator ' '"),
        _Variant("invalid_bytes", rewritten(), "invalid_bytes replace"),
        _Variant("formatted_numbers", rewritten(), "formatted_numbers true"),
        _Variant("null_if", rewritten(), "null_if ('NA', 'N/A', 'NULL')"),
        _Variant("trim, every field", rewritten(_spaced), "trim true"),
        _Variant("skip_footer", rewritten(), "skip_footer 2"),
        _Variant("comment", rewritten(_some_comments), "comment '#'"),
        _Variant("stray_quotes", rewritten(), "stray_quotes keep"),
        _Variant("long delimiter", rewritten(_long_delimiter), "delimiter '~|~'"),
        _Variant("date_format", rewritten(_day_first), "date_format 'DD/MM/YYYY'"),
        _Variant("dialect auto", rewritten(_with_header), "dialect auto"),
        _Variant("dialect auto, day first", rewritten(_with_header, _day_first), "dialect auto", "ISO, DMY"),
        _Variant("on_error reject, 1% bad", rewritten(_some_bad_values),
                 "on_error reject, reject_table 'rejects'"),
    ]


def _time(server: Server, table: str, path: Path, statements: list[str]) -> float:
    server.sql(f"TRUNCATE {table}; DROP TABLE IF EXISTS rejects")
    server.settle(path)
    seconds = 0.0
    with server.connect(_LINEITEM) as session:
        for statement in statements:
            session.send(statement + ";")
            seconds += timing_of(session.wait(timeout=LOAD_TIMEOUT)).seconds
    return seconds


def _study_reading(server: Server, clean: Path, options: Options) -> None:
    def load(variant: _Variant) -> float:
        given = ", ".join(filter(None, ["FORMAT csv", f"parallel {options.workers[0]}", variant.options]))
        path = variant.file()
        return _time(server, "lineitem", path,
                     [f"SET DateStyle = '{variant.date_style}'", f"COPY lineitem FROM '{path}' ({given})"])

    baseline, variants = _Variant("clean", lambda: clean), _variants(clean)
    for wanted in options.variants:
        if not any(variant.name.startswith(wanted) for variant in variants):
            sys.exit(f"error: no such variant as {wanted!r} among {[variant.name for variant in variants]}")
    if options.variants:
        variants = [variant for variant in variants if variant.name.startswith(tuple(options.variants))]

    for _ in range(_WARM_UP_LOADS):
        load(baseline)

    table = []
    for variant in variants:
        pairs = [(load(baseline), load(variant)) for _ in range(options.pairs)]
        table.append({"input": variant.name, "time": f"{median(ours for _, ours in pairs):.3f} s",
                      "of the clean rate": f"{median(plain / ours for plain, ours in pairs):.0%}"})
    print_table("lineitem, in turn with the clean file:", table)


def study_features(server: Server, options: Options) -> None:
    for scale in options.scales:
        count = _LINEITEM.rows_at(scale)
        _study_reading(server, server.input_file(_LINEITEM, range(1, count + 1)), options)

"""The command line."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from pathlib import Path

from . import workloads
from .loaders import RIVALS, Loader
from .workloads import EVERYDAY, Everyday, Workload

_STUDIES = f"""studies:
  everyday  stock COPY's time over each loader's, on a server as initdb leaves it (the default)
  formats   the same for Parquet and JSON, beside DuckDB piped into stock COPY
  feed      expressions in "set" against stock COPY into a staging table and INSERT ... SELECT
  upsert    the same for on_conflict, against a staging table and INSERT ... ON CONFLICT
  timescaledb, citus
            that extension's own COPY against ours, on a server that has it
  reference the same on a tuned server, as all the rest are, with heap, index and WAL sizes
  sizes     the same ratio from one row up
  memory    peak private memory of each process, and the shared segment, at each scale
  scaling   worker counts and concurrent loads, with stages, waits, and a model for more cores
  features  the cost of compression, reading options and rejects
  restore   pg_restore with and without parallel_copy.default_workers
  connect   the CPU time of a connection that never loads, with and without the library
  serve     only write the input files, and leave the server running

workloads of the everyday study:
  {' '.join(EVERYDAY)}

workloads of the others, by group ("all" is every group):
"""
_DEFAULT_WORKLOADS = {
    "everyday": ",".join(EVERYDAY),
    "reference": "reference",
    "sizes": "readings,mixed_index,events,orders",
    "memory": "readings,mixed_index",
    "scaling": "lineitem,mixed_index",
    "features": "lineitem",
    "restore": "lineitem",
    "formats": "reference",
    "feed": "reference",
    "upsert": "reference",
    "timescaledb": "reference",
    "citus": "reference",
    "connect": "reference",
    "serve": "reference",
}


@dataclass(frozen=True)
class Options:
    study: str
    workloads: list[Workload]
    everyday: list[Everyday]
    variants: list[str]
    scales: list[float]
    workers: list[int]
    loads: list[int]
    pairs: int
    rivals: list[Loader]
    check: bool
    keep: bool
    full_cache: bool
    chart: Path | None
    settings: dict[str, str]
    version: str | None
    directory: Path | None


def integers(text: str) -> list[int]:
    return [int(item) for item in text.split(",") if item != "none"]


def numbers(text: str) -> list[float]:
    return [float(item) for item in text.split(",")]


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def _parser() -> argparse.ArgumentParser:
    groups = "\n".join(f"  {group}: {' '.join(each.name for each in members)}"
                       for group, members in workloads.GROUPS.items())
    parser = argparse.ArgumentParser(
        prog="bench/run", epilog=_STUDIES + groups, formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Builds the extension and measures it on a throwaway server. Lists are comma-separated.")
    add = parser.add_argument
    add("study", nargs="?", default="everyday", choices=list(_DEFAULT_WORKLOADS))
    add("-w", "--workloads", metavar="LIST", help="workloads or groups (those of the study)")
    add("-v", "--variants", metavar="LIST",
        help="for features, formats, upsert and timescaledb, only the inputs whose names begin so (all)")
    add("-s", "--scale", type=numbers, metavar="LIST", help="a factor for the rows (1; memory: 1,10)")
    add("-j", "--workers", type=integers, metavar="LIST", help="worker counts (2; scaling: 1,2,4,8,16,20,30)")
    add("-p", "--pairs", type=int, default=3, metavar="N", help="runs of each loader, in turn with stock (3)")
    add("-r", "--rivals", default="split,bulkload", metavar="LIST", help="split, bulkload or none (both)")
    add("--loads", type=integers, default=[1, 2, 4, 8, 16], metavar="LIST",
        help="numbers of concurrent loads for scaling, or none (1,2,4,8,16)")
    add("--no-check", action="store_true", help="do not compare the stored rows with stock's")
    add("--keep", action="store_true", help="leave the server running, and say how to use and stop it")
    add("--full-cache", action="store_true", help="fill shared_buffers with another table before each load")
    add("--chart", type=Path, metavar="FILE", help="draw this study's part of an SVG, and keep the other")
    add("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help="a server setting")
    add("--version", metavar="N", help="PostgreSQL's major version (the server in PG_CONFIG, else 15)")
    add("--directory", type=Path, help="where the server's data goes, to choose the disk (the cache)")
    return parser


def parse() -> Options:
    parser = _parser()
    given = parser.parse_args()
    try:
        names = given.workloads or _DEFAULT_WORKLOADS[given.study]
        everyday = [EVERYDAY[name] for name in names.split(",")] if given.study == "everyday" else []
        chosen = [] if everyday else workloads.select(names)
        rivals = [RIVALS[name] for name in given.rivals.split(",") if name != "none"]
    except KeyError as error:
        parser.error(f"the {given.study} study has no such workload or rival as {error}")
    options = Options(
        study=given.study, workloads=chosen, rivals=rivals, loads=given.loads, pairs=given.pairs,
        everyday=everyday, variants=given.variants.split(",") if given.variants else [],
        scales=given.scale or ([1.0, 10.0] if given.study == "memory" else [1.0]),
        workers=given.workers or ([1, 2, 4, 8, 16, 20, 30] if given.study == "scaling" else [2]),
        check=not given.no_check, keep=given.keep or given.study == "serve", chart=given.chart,
        full_cache=given.full_cache, settings=dict(given.set), version=given.version,
        directory=given.directory)
    if min(options.pairs, *options.scales, *options.loads) <= 0 or min(options.workers) < 0:
        parser.error("pairs, scales and loads must be positive, and workers not negative")
    if options.chart and (options.study not in ("everyday", "reference") or len(options.scales) > 1):
        parser.error("--chart draws the everyday or the reference study, at one scale")
    return options

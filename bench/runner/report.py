"""Results go to standard output as Markdown, and progress to standard error."""

from __future__ import annotations

import os
import platform
import re
import sys
from pathlib import Path
from typing import Mapping, Sequence

MEGABYTE = 1024 * 1024


def progress(text: str) -> None:
    print(f"== {text}", file=sys.stderr, flush=True)


def cores() -> int:
    return len(os.sched_getaffinity(0))


def hardware() -> str:
    model = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{cores()} cores of {model[1] if model else platform.machine()}"


def megabytes(size: float) -> str:
    return f"{size / MEGABYTE:.1f}"


def print_table(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    """The columns are the rows' keys, in the order in which they first appear."""
    if not rows:
        return
    header = list(dict.fromkeys(name for row in rows for name in row))
    lines = [header, *([str(row.get(name, "")) for name in header] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |", flush=True)


def stage_columns(stages: Mapping[str, float]) -> dict[str, str]:
    return {name: f"{milliseconds:.1f}" for name, milliseconds in stages.items()}

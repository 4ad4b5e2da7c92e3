"""Checks that the includes of src and include run one way. Prints those that do not."""

import re
import sys
from pathlib import Path

# A folder may include itself and those before it.
LAYERS = ["pure/base", "pure/scan", "pure/decode", "pure/pglz", "pure/unpack", "pure/json", "pure/parquet",
          "pure/sniff", "pure/infer", "pure/ring", "pure/timing", "server", "preload", "model", "exchange",
          "source", "rows", "format", "store/heap", "store/index", "settle", "plan", "run", "command"]


def rank(path: str) -> int | None:
    return next((number for number, layer in enumerate(LAYERS) if path.startswith(layer + "/")), None)


def faults(top: Path) -> list[str]:
    found = []
    for file in sorted(top.rglob("*.[ch]pp")):
        own = rank(file.relative_to(top).as_posix())
        if own is None:
            found.append(f"{file}: its folder is no layer")
            continue
        for header in re.findall(r'(?m)^#include "(.*\.hpp)"', file.read_text()):
            other = rank(header)
            if other is None or other > own:
                found.append(f"{file}: {LAYERS[own]} must not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path("src")) + faults(Path("include"))) or None)

"""Draws the ratios as an SVG bar chart."""

from __future__ import annotations

import json
import math
import re
from html import escape, unescape
from pathlib import Path
from typing import Mapping

Ratios = Mapping[str, Mapping[str, float]]  # By workload, and then by loader.

_TITLES = {"everyday": "Times as fast as stock COPY: everyday tables, default settings",
           "reference": "Times as fast as stock COPY: reference workloads, tuned server"}
_WIDTH, _LEFT, _RIGHT, _TOP = 760, 130, 50, 76
_BAR, _GAP = 14, 12
_OUR_COLOURS = ("#0b5fa5", "#3b8fd4", "#1b7f5c", "#7cb8e8", "#5a3fa0", "#58b894", "#0a3358")
_RIVAL_COLOURS = ("#a6a6a6", "#e0a040")


def _text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(content)}</text>'


def _box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{_BAR - 2}" fill="{colour}"/>'


def _colours(loaders: list[str]) -> dict[str, str]:
    ours = [name for name in loaders if name.startswith("parallel")]
    rivals = [name for name in loaders if name not in ours]
    return {**{name: _OUR_COLOURS[i % len(_OUR_COLOURS)] for i, name in enumerate(ours)},
            **dict(zip(rivals, _RIVAL_COLOURS))}


def _panel(title: str, caption: str, ratios: Ratios, largest: int) -> tuple[list[str], int]:
    """Returns its elements and its height."""
    colours = _colours(list(dict.fromkeys(loader for bars in ratios.values() for loader in bars)))
    unit = (_WIDTH - _LEFT - _RIGHT) / largest
    bottom = _TOP + sum(len(bars) * _BAR + _GAP for bars in ratios.values())

    parts = [_text(_LEFT, 22, title, 'font-size="15" font-weight="bold"'),
             _text(_LEFT, 40, caption, 'fill="#555"')]
    legend_step = min(110, (_WIDTH - _LEFT) / len(colours))
    for i, (loader, colour) in enumerate(colours.items()):
        x = _LEFT + i * legend_step
        parts += [_box(x, 50, _BAR - 2, colour), _text(x + _BAR + 2, 60, loader)]

    for tick in sorted({1, *range(0, largest + 1, math.ceil(largest / 12))}):
        x = _LEFT + tick * unit
        stroke = 'stroke="#444" stroke-dasharray="4 3"' if tick == 1 else 'stroke="#e2e2e2"'
        parts += [f'<path d="M{x:.0f} {_TOP - 4}V{bottom}" {stroke}/>',
                  _text(x, bottom + 16, "stock" if tick == 1 else f"{tick}x", 'text-anchor="middle"')]

    y = _TOP
    for workload, bars in ratios.items():
        parts.append(_text(_LEFT - 8, y + len(bars) * _BAR / 2 + 3, workload, 'text-anchor="end"'))
        for loader, ratio in bars.items():
            parts += [_box(_LEFT, y, ratio * unit, colours[loader]),
                      _text(_LEFT + ratio * unit + 4, y + 10, f"{ratio:.1f}x", 'font-size="11"')]
            y += _BAR
        y += _GAP

    return parts, bottom + 36


def _draw(studies: Mapping[str, tuple[str, Ratios]]) -> str:
    largest = math.ceil(max(ratio for _, ratios in studies.values() for bars in ratios.values()
                            for ratio in bars.values()))
    parts, height = [], 0
    for study, title in _TITLES.items():
        if study in studies:
            panel, panel_height = _panel(title, *studies[study], largest)
            parts += [f'<g transform="translate(0 {height})">', *panel, "</g>"]
            height += panel_height

    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" '
        f'height="{height}" font-family="sans-serif" font-size="12">',
        f"<metadata>{escape(json.dumps(studies), quote=False)}</metadata>",
        '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def update(path: Path, study: str, caption: str, ratios: Ratios) -> None:
    """Draws one study anew. The two need different servers, so the file keeps the other's figures."""
    kept = re.search("<metadata>(.*)</metadata>", path.read_text()) if path.exists() else None
    rounded = {workload: {loader: round(ratio, 3) for loader, ratio in bars.items()}
               for workload, bars in ratios.items()}
    path.write_text(_draw({**(json.loads(unescape(kept[1])) if kept else {}), study: (caption, rounded)}))

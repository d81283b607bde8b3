"""Draws the speed-ups as bars on a logarithmic axis, in SVG."""

import math
from pathlib import Path

LEFT, WIDTH, ROW, TOP = 140, 520, 24, 34
LEAST, MOST = 0.5, 64.0


def position(ratio: float) -> float:
    share = math.log(min(max(ratio, LEAST), MOST) / LEAST) / math.log(MOST / LEAST)
    return round(LEFT + WIDTH * share, 1)


def draw_chart(path: Path, rows: list[tuple[str, float]]) -> None:
    """Each row is a name and the measured speed-up."""
    bottom, one = TOP + ROW * len(rows), position(1)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" '
        f'height="{bottom + 26}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="18">Speed-up over the fastest peer</text>',
    ]
    for tick in (0.5, 1, 2, 4, 8, 16, 32, 64):
        x = position(tick)
        parts.append(f'<path d="M{x} {TOP}V{bottom}" stroke="{"#444" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for i, (name, speedup) in enumerate(rows):
        y, x = TOP + ROW * i, position(speedup)
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 16}" text-anchor="end">{name}</text>',
            f'<path d="M{one} {y + 12}H{x}" stroke="#2b7bba" stroke-width="14"/>',
            f'<text x="{max(x, one) + 6}" y="{y + 16}">{speedup:.2f}x</text>',
        ]
    path.write_text("\n".join([*parts, "</svg>\n"]))

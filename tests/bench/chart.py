"""Draws the main one-core ratios, from benchmarks' JSON files, as SVG."""

import json
import math
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW = 820, 330, 60, 62, 26
PEERS = ("tfhe-ntt", "hashlib")


def text(x, y, words, anchor="start", style=""):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def draw(reports):
    results = (result for report in reports for result in report["results"])
    rows = [row for row in results if row["target"] and any(peer in row["peer"] for peer in PEERS)]
    most = math.ceil(max(row["ratio"] for row in rows))
    bottom = TOP + ROW * len(rows)

    def x_of(ratio):
        return LEFT + ratio / most * (WIDTH - LEFT - RIGHT)

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 32}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">'
    )
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    title = "Times as fast as tfhe-ntt (products) and hashlib.sha3_256 (hashes), on one core"
    yield text(16, 24, title, style='font-size="15" font-weight="bold"')
    setting = "Measured on {processor}, {kernels} kernels."
    yield text(16, 44, setting.format(**reports[0]), style='fill="#59636e"')
    for ratio in range(most + 1):
        colour = "#59636e" if ratio == 1 else "#e1e4e8"
        yield f'<path d="M{x_of(ratio):.0f} {TOP - 4}V{bottom}" stroke="{colour}"/>'
        yield text(x_of(ratio), bottom + 18, "1 (the peer)" if ratio == 1 else f"{ratio}", "middle")
    for index, row in enumerate(rows):
        y, end = TOP + ROW * index, x_of(row["ratio"])
        yield text(LEFT - 10, y + 15, row["work"], "end")
        yield f'<rect x="{LEFT}" y="{y + 2}" width="{end - LEFT:.0f}" height="17" fill="#54aeff"/>'
        yield text(end + 6, y + 15, f"{row['ratio']:.2f}")
    yield "</svg>"


if __name__ == "__main__":
    print(*draw([json.loads(Path(name).read_text()) for name in sys.argv[1:]]), sep="\n")

"""Draws the wide benchmark's results."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from workloads import TITLES


def draw(results: dict[int, dict[str, dict[str, float]]], path: Path) -> None:
    """`results` has the milliseconds by threads, network and engine."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(results)
    for index, (threads, networks) in enumerate(results.items()):
        ratios = [
            min(time for engine, time in times.items() if engine != "yuloh") / times["yuloh"]
            for times in networks.values()
        ]
        places = [row - 0.4 + (index + 0.5) * height for row in range(len(ratios))]
        bars = axes.barh(places, ratios, height, label=f"{threads} thread{'s' * (threads > 1)}")
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
        axes.set_yticks(range(len(ratios)), [TITLES[name] for name in networks])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("yuloh's speed over that of the fastest peer")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.legend(frameon=False, loc="lower right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None})

#!/usr/bin/env python3
"""Draws compare.py's output as speeds relative to plain CUDA.

usage: compare.py DIR --xla | chart.py FILE.svg
"""

import argparse
import sys

import matplotlib.pyplot as plt

# In the order of compare.py's columns, after plain CUDA's.
SERIES = [("Tuned CUDA", "#76b900"), ("XLA", "#9e9e9e"), ("Steeple", "#1f5fbf")]
NAME_WIDTH = 28
BAR = 0.27


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture")
    picture = parser.parse_args().picture
    lines = [line for line in sys.stdin if not line.startswith(("milliseconds", "geometric"))]
    rows = {line[:NAME_WIDTH].strip(): line[NAME_WIDTH:].split() for line in lines}

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "steeple"})
    figure, axes = plt.subplots(figsize=(8, 7), layout="constrained")
    for column, (label, colour) in enumerate(SERIES, start=1):
        timed = [(row, times) for row, times in enumerate(rows.values()) if times[column] != "-"]
        places = [row + (column - 2) * BAR for row, _ in timed]
        speeds = [float(times[0]) / float(times[column]) for _, times in timed]
        axes.barh(places, [speed - 1 for speed in speeds], BAR, left=1, label=label, color=colour)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 5, 10, 20, 50, 100], ["0.5", "1", "2", "5", "10", "20", "50", "100"])
    axes.set_xlabel("Times the speed of plain CUDA")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    main()

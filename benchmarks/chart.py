"""Draw accuracy against human minutes, from the curves that `effort.py --save` wrote.

python chart.py effort.json ../docs/images/effort.png
"""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from effort import best_peer, saving
from sets import CHECKPOINTS, PEERS

LINES = {
    "stock": ("Label Studio's scikit-learn example", "#b3b3b3"),
    "svm": ("SVM, active learning", "#e69f00"),
    "encoder": ("Sentence encoder, active learning", "#009e73"),
}
OURS, SETFIT = "#1f4fd1", "#cc3d7a"
COLUMNS = 5


def draw(axes: Axes, name: str, ours: dict, peers: dict) -> None:
    minutes, curve = ours["minutes"] * np.array(CHECKPOINTS), np.array(ours["curve"])
    best = best_peer(peers)[1]
    axes.plot(minutes, 100 * curve, color=OURS, linewidth=2.6, label="Rulemill", zorder=3)
    for peer, (label, colour) in LINES.items():
        axes.plot(minutes, 100 * np.array(peers[peer]["curve"]), color=colour, linewidth=1.3, label=label)
    if "setfit" in peers:
        axes.plot(minutes[-1], 100 * peers["setfit"]["accuracy"], "D", color=SETFIT, markersize=5, label="SetFit")
    axes.axhline(100 * best["accuracy"], color="#555555", linewidth=0.7, linestyle=":", label="Best peer, 400 labels")
    axes.set_title(name, loc="left", fontsize=10)
    axes.set_title(f"{saving(curve, best):.1f}×", loc="right", fontsize=11, color=OURS, fontweight="bold")
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curves", type=Path)
    parser.add_argument("image", type=Path)
    args = parser.parse_args()
    curves, peers = json.loads(args.curves.read_text()), json.loads(PEERS.read_text())["effort"]
    rows = -(-len(curves) // COLUMNS)
    figure, grid = plt.subplots(rows, COLUMNS, figsize=(13, 0.9 + 2.4 * rows), layout="constrained", squeeze=False)
    for axes, (name, ours) in zip(grid.flat, curves.items(), strict=False):
        draw(axes, name, ours, peers[name])
    figure.supxlabel(
        "Minutes of a simulated team's time. Above each set: the time saved against its best peer.", fontsize=10
    )
    figure.supylabel("Accuracy, %", fontsize=10)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(args.image, dpi=130)


if __name__ == "__main__":
    main()

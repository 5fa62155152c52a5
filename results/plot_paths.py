#!/usr/bin/env python3
"""Draw speed.png and crossover.png from the figures in this folder."""

import matplotlib.pyplot as plt
from recorded import FOLDER, gain, read
from recorded import PATHS_WORKLOADS as WORKLOADS

MEASURES = ("sssp-update", "sssp-kernels", "mosp-update")
MARKERS = {"traffic-1000": "o", "local-10000": "s", "safe-50000": "^", "global-50000": "v"}
STRATEGIES = {"incremental": "s--", "recompute": "^--", "auto": "o-"}


def plot_speed() -> None:
    rows = [row for row in read("speed") if row["measure"] in MEASURES]
    figure, panels = plt.subplots(1, len(MEASURES), figsize=(11, 3.4), sharey=True)
    for measure, panel in zip(MEASURES, panels, strict=True):
        for place, (batch, marker) in enumerate(MARKERS.items()):
            mine = [row for row in rows if (row["measure"], row["batch"]) == (measure, batch)]
            xs = [WORKLOADS.index(row["workload"]) + 0.14 * (place - 1.5) for row in mine]
            panel.plot(xs, [gain(row) for row in mine], marker, label=batch)
        panel.set(title=measure, yscale="log", ylim=(1, 4000), xlim=(-0.5, len(WORKLOADS) - 0.5))
        panel.set_xticks(range(len(WORKLOADS)), WORKLOADS, fontsize=9)
        panel.yaxis.set_major_formatter("{x:g}×")
        panel.grid(axis="y", alpha=0.3)
    panels[0].set_ylabel(f"{rows[0]['peer']}'s time over Oxbow's\n({rows[0]['device']})")
    panels[-1].legend()
    figure.tight_layout()
    figure.savefig(FOLDER / "speed.png", dpi=100)


def plot_crossover() -> None:
    rows = read("crossover")
    workloads = list(dict.fromkeys(row["workload"] for row in rows))
    figure, panels = plt.subplots(1, len(workloads), figsize=(9, 3.4), squeeze=False)
    for workload, panel in zip(workloads, panels[0], strict=True):
        mine = [row for row in rows if row["workload"] == workload]
        sizes = [int(row["changes"]) for row in mine]
        for strategy, style in STRATEGIES.items():
            panel.plot(sizes, [float(row[f"{strategy}_ms"]) for row in mine], style, label=strategy)
        panel.set(title=workload, xscale="log", xlabel="changes in a global batch")
        panel.set_ylim(0, 1.08 * panel.get_ylim()[1])
        panel.grid(alpha=0.3)
    panels[0, 0].set_ylabel(f"ms a batch ({rows[0]['device']})")
    panels[0, 0].legend()
    figure.tight_layout()
    figure.savefig(FOLDER / "crossover.png", dpi=100)


if __name__ == "__main__":
    plot_speed()
    plot_crossover()

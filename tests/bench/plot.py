#!/usr/bin/env python3
"""Draw the plots of docs/performance.md from the figures in results/."""

import matplotlib.pyplot as plt
from figures import FOLDER, gain, read
from figures import PATHS_WORKLOADS as WORKLOADS
from tables import times

CYCLES_MEASURES = ("cycles3-static", "cycles4-static", "cycles-long-static", "cycles4-update")
PATHS_MEASURES = ("sssp-update", "sssp-kernels", "mosp-update")
MARKERS = {"traffic-1000": "o", "local-10000": "s", "safe-50000": "^", "global-50000": "v"}
STRATEGIES = {"incremental": "s--", "recompute": "^--", "auto": "o-"}


def plot_paths_speed() -> None:
    rows = [row for row in read("speed") if row["measure"] in PATHS_MEASURES]
    figure, panels = plt.subplots(1, len(PATHS_MEASURES), figsize=(11, 3.4), sharey=True)
    for measure, panel in zip(PATHS_MEASURES, panels, strict=True):
        for place, (batch, marker) in enumerate(MARKERS.items()):
            mine = [row for row in rows if (row["measure"], row["batch"]) == (measure, batch)]
            xs = [WORKLOADS.index(row["workload"]) + 0.14 * (place - 1.5) for row in mine]
            panel.plot(xs, [gain(row) for row in mine], marker, label=batch)
        panel.set(title=measure, yscale="log", ylim=(1, 4000), xlim=(-0.5, len(WORKLOADS) - 0.5))
        panel.set_xticks(range(len(WORKLOADS)), WORKLOADS, fontsize=9)
        panel.yaxis.set_major_formatter("{x:g}×")
        panel.grid(axis="y", alpha=0.3)
    panels[0].set_ylabel(f"{rows[0]['peer']}'s time over Oxbow's\n({rows[0]['device']})")
    panels[1].legend(loc="upper left", ncols=2, fontsize="small")
    figure.tight_layout()
    figure.savefig(FOLDER / "speed.png", dpi=100)


def plot_paths_crossover() -> None:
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


def plot_cycles_speed() -> None:
    rows = [row for row in read("speed") if row["measure"] in CYCLES_MEASURES and row["peer"]]
    figure, panels = plt.subplots(1, len(CYCLES_MEASURES), figsize=(13, 4.2))
    for measure, panel in zip(CYCLES_MEASURES, panels, strict=True):
        ratios = {
            f"{row['workload']} {row['batch']}": gain(row)
            for row in rows
            if row["measure"] == measure
        }
        names = sorted(ratios, key=ratios.__getitem__)
        bars = panel.barh(names, [ratios[name] - 1 for name in names], left=1, height=0.6)
        panel.bar_label(bars, [f"{times(ratios[name])}×" for name in names], padding=2, fontsize=8)
        panel.set(title=measure, xscale="log", xlim=(1, 2 * max(ratios.values()) ** 1.3))
        panel.set_xticks([])
        panel.minorticks_off()
        panel.tick_params(labelsize=8)
    figure.supxlabel(f"{rows[0]['peer']}'s time over Oxbow's, log scale ({rows[0]['device']})")
    figure.tight_layout()
    figure.savefig(FOLDER / "cycles_speed.png", dpi=90)


def plot_cycles_crossover() -> None:
    rows = [row for row in read("cycles_crossover") if row["batch"].startswith("churn")]
    workloads = ("facebook", "dd", "collab", "rmat-18")
    figure, panels = plt.subplots(1, len(workloads), figsize=(12, 3.2))
    for workload, panel in zip(workloads, panels, strict=True):
        mine = [row for row in rows if row["workload"] == workload]
        sizes = [int(row["batch"].split("-")[1]) for row in mine]
        for strategy, style in STRATEGIES.items():
            panel.plot(sizes, [float(row[f"{strategy}_ms"]) for row in mine], style, label=strategy)
        panel.set(title=workload, xscale="log", xlabel="changes in a churn batch")
        panel.set_ylim(0, 1.08 * panel.get_ylim()[1])
        panel.grid(alpha=0.3)
    panels[0].set_ylabel(f"ms a batch ({rows[0]['device']})")
    panels[0].legend()
    figure.tight_layout()
    figure.savefig(FOLDER / "cycles_crossover.png", dpi=90)


if __name__ == "__main__":
    plot_paths_speed()
    plot_paths_crossover()
    plot_cycles_speed()
    plot_cycles_crossover()

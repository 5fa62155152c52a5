#!/usr/bin/env python3
"""Draw cycles_speed.png and cycles_crossover.png from the figures in this folder."""

import matplotlib.pyplot as plt
from plot_paths import STRATEGIES
from recorded import FOLDER, gain, read
from tables import times

MEASURES = ("cycles3-static", "cycles4-static", "cycles-long-static", "cycles4-update")


def plot_speed() -> None:
    rows = [row for row in read("speed") if row["measure"] in MEASURES and row["peer"]]
    figure, panels = plt.subplots(1, len(MEASURES), figsize=(13, 4.2))
    for measure, panel in zip(MEASURES, panels, strict=True):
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


def plot_crossover() -> None:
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
    plot_speed()
    plot_crossover()

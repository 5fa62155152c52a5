"""The figures of oxbow-plot. Each function returns None if the runs have nothing for it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from run_results import Array, Run, Scaling, median

COLUMN = (3.5, 2.7)  # inches: one column of a paper
MARKERS = "os"
BESIDE: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}


def panels(count: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(count * COLUMN[0], COLUMN[1]), layout="constrained")
    axes = [figure.add_subplot(1, count, i + 1) for i in range(count)]
    for panel in axes:
        panel.grid(alpha=0.3)
        panel.set_axisbelow(True)
    return figure, axes


def against_ranks(panel: Axes, scaling: Scaling) -> None:
    panel.set_xscale("log", base=2)
    panel.set_xticks(scaling.ranks, [str(ranks) for ranks in scaling.ranks])
    panel.minorticks_off()
    panel.set_xlabel("ranks")


def against_batches(panel: Axes, label: str) -> None:
    panel.set(xlabel="batch", ylabel=label)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))


def batch_ms(runs: list[Run]) -> Array:
    return np.asarray(1000 * np.median([run.batches["seconds"][1:] for run in runs], axis=0))


def has_batches(scaling: Scaling) -> bool:
    return all(len(runs[0].batches["seconds"]) > 1 for runs in scaling.runs.values())


def speed_up(scaling: Scaling) -> Figure | None:
    """The bars span the repeats."""
    if len(scaling.ranks) < 2:
        return None
    figure, (left, right) = panels(2)
    ideal = np.array(scaling.ranks) / scaling.ranks[0]
    parts = {"first_seconds": "first computation"}
    parts |= {"batches_seconds": "batches"} if has_batches(scaling) else {}
    for panel, divisor in ((left, np.ones_like(ideal)), (right, ideal)):
        panel.plot(scaling.ranks, ideal / divisor, "k:", label="ideal")
        for (part, label), marker in zip(parts.items(), MARKERS, strict=False):
            low, middle, high = (
                [scaling.speed_up(part, n, pick(scaling.values(part, n))) for n in scaling.ranks]
                / divisor
                for pick in (max, median, min)
            )
            bars = (middle - low, high - middle)
            panel.errorbar(scaling.ranks, middle, bars, marker=marker, capsize=2, label=label)
        against_ranks(panel, scaling)
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    left.set_ylabel("scaled speed-up" if scaling.is_weak else "speed-up")
    right.set_ylabel(f"{'weak' if scaling.is_weak else 'strong'}-scaling efficiency")
    left.legend()
    return figure


def stages(scaling: Scaling) -> Figure | None:
    if not has_batches(scaling):
        return None
    figure, (panel,) = panels()
    labels, below = [str(ranks) for ranks in scaling.ranks], np.zeros(len(scaling.ranks))
    batches = np.array([median(scaling.values("batches", ranks)) for ranks in scaling.ranks])
    for stage in scaling.runs[scaling.ranks[0]][0].stages():
        seconds = [median(run.stages()[stage] for run in runs) for runs in scaling.runs.values()]
        heights = 1000 * np.array(seconds) / batches
        if heights.any():
            panel.bar(labels, heights, 0.6, bottom=below, label=stage)
            below = below + heights
    panel.set(xlabel="ranks", ylabel="ms a batch")
    panel.legend(**BESIDE)
    return figure


def batches(scaling: Scaling) -> Figure | None:
    if not has_batches(scaling):
        return None
    figure, (panel,) = panels()
    for ranks, runs in scaling.runs.items():
        times = batch_ms(runs)
        marker = "." if len(times) <= 100 else ""
        panel.plot(range(1, len(times) + 1), times, marker=marker, linewidth=1, label=str(ranks))
    against_batches(panel, "ms")
    panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    panel.legend(title="ranks", **BESIDE)
    return figure


def update_against_recompute(scaling: Scaling) -> Figure | None:
    """Without runs that always recompute, the first computation stands for them."""
    if not has_batches(scaling) or scaling.runs[scaling.ranks[0]][0].always_recomputes:
        return None
    figure, (panel,) = panels()
    afresh = {n: [run for run in scaling.recomputing if run.ranks == n] for n in scaling.ranks}
    if all(afresh.values()):
        label, times = "recompute", [median(batch_ms(runs)) for runs in afresh.values()]
    else:
        label = "first computation"
        times = [1000 * median(scaling.values("first_seconds", n)) for n in scaling.ranks]
    panel.plot(scaling.ranks, times, "s--", label=label)
    updates = [median(batch_ms(runs)) for runs in scaling.runs.values()]
    panel.plot(scaling.ranks, updates, "o-", label="update")
    against_ranks(panel, scaling)
    panel.set(ylabel="ms a batch", ylim=(0, 1.15 * max(*times, *updates)))
    panel.legend()
    return figure


def cycles(scaling: Scaling) -> Figure | None:
    """Also as changes from batch 0, since the lengths' counts lie orders of magnitude apart."""
    counts = scaling.runs[scaling.ranks[0]][0].cycles
    if counts is None:
        return None
    figure, (left, right) = panels(2)
    marker = "." if len(counts) <= 100 else ""
    for length, history in enumerate(counts.astype(float).T, 2):
        line = left.plot(history, marker=marker, linewidth=1, label=str(length))[0]
        if history[0] > 0:
            change = 100 * (history / history[0] - 1)
            right.plot(change, marker=marker, linewidth=1, color=line.get_color())
    left.set_yscale("symlog", linthresh=1)
    left.set_ylim(counts.min() / 3, 3 * max(float(counts.max()), 1))
    against_batches(left, "cycles")
    against_batches(right, "change since batch 0, %")
    right.legend(
        *left.get_legend_handles_labels(), title="length", ncol=1 + counts.shape[1] // 12, **BESIDE
    )
    return figure


def betweenness(scaling: Scaling) -> Figure | None:
    scores = scaling.runs[scaling.ranks[0]][0].betweenness
    if not scores:
        return None
    figure, (panel,) = panels()
    panel.barh(range(len(scores)), list(scores.values()))
    panel.set_yticks(range(len(scores)), [name[:24] for name in scores], parse_math=False)
    panel.invert_yaxis()
    panel.grid(False, axis="y")
    panel.set_xlabel("betweenness after the last batch")
    panel.set_ylabel("vertex")
    return figure


ALL = (speed_up, stages, batches, update_against_recompute, cycles, betweenness)

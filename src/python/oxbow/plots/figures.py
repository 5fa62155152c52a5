"""The figures of a study's runs. Each function returns None if the runs have nothing for it."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oxbow.plots.scaling import Scaling, batch_ms, median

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


def has_batches(scaling: Scaling) -> bool:
    return any(scaling.times("batches", ranks) for ranks in scaling.ranks)


def speed_up(scaling: Scaling) -> Figure | None:
    """The bars span the repeats."""
    if len(scaling.ranks) < 2:
        return None
    figure, (left, right) = panels(2)
    ideal = np.array(scaling.ranks) / scaling.ranks[0]
    phases = {"first": "first computation"}
    phases |= {"batches": "batches"} if has_batches(scaling) else {}
    for panel, divisor in ((left, np.ones_like(ideal)), (right, ideal)):
        panel.plot(scaling.ranks, ideal / divisor, "k:", label="ideal")
        for (phase, label), marker in zip(phases.items(), MARKERS, strict=False):
            times = {n: scaling.times(phase, n) or [np.nan] for n in scaling.ranks}
            low, middle, high = (
                [scaling.speed_up(phase, n, pick(times[n])) for n in scaling.ranks] / divisor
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
    for stage in scaling.stages:
        seconds = [median(each.mean(stage) for each in some) for some in scaling.repeats.values()]
        heights = 1000 * np.nan_to_num(seconds)
        if heights.any():
            panel.bar(labels, heights, 0.6, bottom=below, label=stage.removesuffix("_seconds"))
            below = below + heights
    panel.set(xlabel="ranks", ylabel="ms a batch")
    panel.legend(**BESIDE)
    return figure


def batches(scaling: Scaling) -> Figure | None:
    if not has_batches(scaling):
        return None
    figure, (panel,) = panels()
    for ranks, repeats in scaling.repeats.items():
        times = batch_ms(repeats)
        marker = "." if len(times) <= 100 else ""
        panel.plot(range(1, len(times) + 1), times, marker=marker, linewidth=1, label=str(ranks))
    against_batches(panel, "ms")
    panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    panel.legend(title="ranks", **BESIDE)
    return figure


def update_against_recompute(scaling: Scaling) -> Figure | None:
    """Without runs that always recompute, the first computation stands for them."""
    if not has_batches(scaling) or scaling.sample.always_recomputes:
        return None
    figure, (panel,) = panels()
    if all(ranks in scaling.recomputing for ranks in scaling.ranks):
        label = "recompute"
        times = [median(batch_ms(scaling.recomputing[n])) for n in scaling.ranks]
    else:
        label = "first computation"
        times = [1000 * median(scaling.times("first", n)) for n in scaling.ranks]
    panel.plot(scaling.ranks, times, "s--", label=label)
    updates = [median(batch_ms(repeats)) for repeats in scaling.repeats.values()]
    panel.plot(scaling.ranks, updates, "o-", label="update")
    against_ranks(panel, scaling)
    panel.set(ylabel="ms a batch", ylim=(0, 1.15 * np.nanmax([*times, *updates])))
    panel.legend()
    return figure


def cycles(scaling: Scaling) -> Figure | None:
    """Also as changes from batch 0, since the lengths' counts lie orders of magnitude apart."""
    counts = scaling.sample.cycles
    if counts is None:
        return None
    figure, (left, right) = panels(2)
    marker = "." if len(counts) <= 100 else ""
    end = len(scaling.sample.batch_ranks)
    batches = range(end - len(counts), end)  # the library may have attached the counts late
    for length, history in enumerate(counts.astype(float).T, 2):
        line = left.plot(batches, history, marker=marker, linewidth=1, label=str(length))[0]
        if history[0] > 0:
            change = 100 * (history / history[0] - 1)
            right.plot(batches, change, marker=marker, linewidth=1, color=line.get_color())
    left.set_yscale("symlog", linthresh=1)
    left.set_ylim(counts.min() / 3, 3 * max(float(counts.max()), 1))
    against_batches(left, "cycles")
    against_batches(right, f"change since batch {batches[0]}, %")
    right.legend(
        *left.get_legend_handles_labels(), title="length", ncol=1 + counts.shape[1] // 12, **BESIDE
    )
    return figure


def betweenness(scaling: Scaling) -> Figure | None:
    scores = scaling.sample.betweenness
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


def draw_all(scaling: Scaling, out: Path) -> list[str]:
    """Returns the names of those that were drawn."""
    drawn = []
    # Journals refuse the Type 3 fonts that a PDF would otherwise get.
    with matplotlib.rc_context({"font.size": 9, "pdf.fonttype": 42, "legend.frameon": False}):
        for draw in (speed_up, stages, batches, update_against_recompute, cycles, betweenness):
            if (figure := draw(scaling)) is not None:
                drawn.append(draw.__name__)
                figure.savefig(out / f"{draw.__name__}.png", dpi=200)
                figure.set_layout_engine("none")  # the layout holds, and takes half of the time
                figure.savefig(out / f"{draw.__name__}.pdf")
    return drawn

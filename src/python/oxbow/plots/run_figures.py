"""The figures that need the results files. Each is None if they have nothing for it."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oxbow.plots.layout import BESIDE, panels, save_all
from oxbow.plots.scaling import Scaling, batch_ms


def against_batches(panel: Axes, label: str) -> None:
    panel.set(xlabel="batch", ylabel=label)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))


def batches(scaling: Scaling) -> Figure | None:
    if not scaling.table.has("mean_batch"):
        return None
    figure, (panel,) = panels(scaling.table)
    for ranks, repeats in scaling.repeats.items():
        times = batch_ms(repeats)
        marker = "." if len(times) <= 100 else ""
        panel.plot(range(1, len(times) + 1), times, marker=marker, linewidth=1, label=str(ranks))
    against_batches(panel, "ms")
    panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    panel.legend(title="ranks", **BESIDE)
    return figure


def cycles(scaling: Scaling) -> Figure | None:
    """Also as changes from batch 0, since the lengths' counts lie orders of magnitude apart."""
    counts = scaling.sample.cycles
    if counts is None:
        return None
    figure, (left, right) = panels(scaling.table, 2)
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
    figure, (panel,) = panels(scaling.table)
    panel.barh(range(len(scores)), list(scores.values()))
    panel.set_yticks(range(len(scores)), [name[:24] for name in scores], parse_math=False)
    panel.invert_yaxis()
    panel.grid(False, axis="y")
    panel.set_xlabel("betweenness after the last batch")
    panel.set_ylabel("vertex")
    return figure


def draw_runs(scaling: Scaling, out: Path) -> list[str]:
    """Returns the names of those that were drawn."""
    return save_all((batches, cycles, betweenness), scaling, out)

"""Runs by their rank count: their medians, speed-ups, and the table scaling.csv."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from oxbow.plots.errors import BadResultsError
from oxbow.plots.results import EXCHANGE, Array, Run
from oxbow.plots.table import Table, distinct, shown


def median(values: Iterable[float]) -> float:
    """Of those that are known. NaN stands for the others, and for the median of none."""
    known = [float(value) for value in values if not math.isnan(value)]
    return statistics.median(known) if known else math.nan


def medians(rows: Array) -> Array:
    """Likewise, of each row."""
    ordered, known = np.sort(rows, axis=1), (~np.isnan(rows)).sum(axis=1)  # NaN sorts last
    each = np.arange(len(rows))
    middles: Array = (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2
    return middles


@dataclass(frozen=True)
class Segment:
    """The batches of a run that one rank count computed: all, unless it was resumed on another."""

    run: Run
    ranks: int

    def column(self, name: str) -> Array:
        values: Array = self.run.batches[name][self.run.batch_ranks == self.ranks]
        return values

    @property
    def has_first(self) -> bool:
        """Whether it has batch 0, the first computation."""
        return bool(self.run.batch_ranks[0] == self.ranks)

    @property
    def is_last(self) -> bool:
        """Whether the file's devices and loading time are its own."""
        return self.ranks == self.run.ranks

    def updates(self, name: str) -> Array:
        """The column without batch 0."""
        return self.column(name)[int(self.has_first) :]

    def first(self, name: str) -> float:
        """Of batch 0, or NaN. On an empty graph that computes nothing."""
        is_known = self.has_first and name in self.run.batches and not self.run.starts_empty
        return float(self.column(name)[0]) if is_known else math.nan

    def mean(self, name: str) -> float:
        """Of the later batches, or NaN."""
        is_known = name in self.run.batches and len(self.updates(name)) > 0
        return float(self.updates(name).mean()) if is_known else math.nan


def segments(runs: list[Run]) -> dict[int, list[Segment]]:
    counts = sorted({int(ranks) for run in runs for ranks in np.unique(run.batch_ranks)})
    return {n: [Segment(run, n) for run in runs if n in run.batch_ranks] for n in counts}


def batch_ms(repeats: list[Segment]) -> Array:
    """The median time of each batch from 1, or NaN for one that other rank counts computed."""
    times = [
        np.where(each.run.batch_ranks == each.ranks, each.run.batches["seconds"], np.nan)[1:]
        for each in repeats
    ]
    return 1000 * medians(np.transpose(times))


def spread(phase: str, seconds: list[float]) -> dict[str, float]:
    known = [each for each in seconds if not math.isnan(each)]
    return {
        f"{phase}_seconds": median(known),
        f"{phase}_least_seconds": min(known, default=math.nan),
        f"{phase}_greatest_seconds": max(known, default=math.nan),
    }


def spreads(repeats: list[Segment], recomputing: list[Segment]) -> dict[str, float]:
    """Each phase's spread over the repeats, and its time in exchanges."""
    columns: dict[str, float] = {}
    for phase, value_of in (("first", Segment.first), ("mean_batch", Segment.mean)):
        columns |= spread(phase, [value_of(each, "seconds") for each in repeats])
        columns[f"{phase}_{EXCHANGE}"] = median(value_of(each, EXCHANGE) for each in repeats)
    return columns | spread("recompute", [each.mean("seconds") for each in recomputing])


CHANGES = ("inserted", "deleted", "reweighted")
COLUMNS: dict[str, Callable[[Segment], float]] = {
    "vertices": lambda each: each.run.size("vertices"),
    "edges": lambda each: each.run.size("edges"),
    "batches": lambda each: len(each.updates("seconds")),
    "load_seconds": lambda each: each.run.load_seconds if each.is_last else math.nan,
    "first_seconds": lambda each: each.first("seconds"),
    "batches_seconds": lambda each: each.updates("seconds").sum(),
    "exchange_rounds": lambda each: each.column("exchange_rounds").sum(),
    "exchanged_bytes": lambda each: each.column("exchanged_bytes").sum(),
    "peak_rank_bytes": lambda each: each.column("peak_rank_bytes").max(),
}
# The times that speed-ups compare. Segments need not have as many batches, so those go by the mean.
PHASES: dict[str, Callable[[Segment], float]] = {
    "first": lambda each: each.first("seconds"),
    "batches": lambda each: each.mean("seconds"),
}


class Scaling:
    def __init__(self, runs: list[Run], is_weak: bool) -> None:
        usual = [run for run in runs if not run.always_recomputes] or runs
        self.repeats = segments(usual)
        self.recomputing = segments([run for run in runs if run.always_recomputes])
        self.ranks, self.is_weak = list(self.repeats), is_weak
        self.sample = self.repeats[self.ranks[0]][0].run  # for what all runs agree in
        self.stages = [n for n in self.sample.batches if n.endswith("_seconds") and n != EXCHANGE]
        is_mixed = any(len(self.devices(ranks)) > 1 for ranks in self.ranks)
        if is_mixed or len({run.build for run in runs}) > 1:
            kinds = {f"{run.devices}, build {run.build}": run.path for run in runs}
            raise BadResultsError(
                "the runs differ in their backend, build or devices; plot one study at a time"
                + "".join(f"\n{path}: {kind}" for kind, path in kinds.items())
            )
        self.table = Table([{k: shown(v) for k, v in self.row(n).items()} for n in self.ranks])

    def devices(self, ranks: int) -> set[str]:
        return {each.run.devices for each in self.repeats[ranks] if each.is_last}

    def times(self, phase: str, ranks: int) -> list[float]:
        """Of the repeats that had this phase on so many ranks."""
        return [time for time in map(PHASES[phase], self.repeats[ranks]) if not math.isnan(time)]

    def speed_up(self, phase: str, ranks: int, seconds: float) -> float:
        """Over the fewest ranks. In weak scaling, it allows for the larger graph."""
        least = self.ranks[0]
        growth = ranks / least if self.is_weak else 1
        return growth * median(self.times(phase, least)) / seconds if seconds > 0 else math.nan

    def row(self, ranks: int) -> dict[str, object]:
        repeats = self.repeats[ranks]
        row: dict[str, object] = {"ranks": ranks, "runs": len(repeats)}
        row |= {name: median(map(value_of, repeats)) for name, value_of in COLUMNS.items()}
        for phase in PHASES:
            speed_up = self.speed_up(phase, ranks, median(self.times(phase, ranks)))
            row[f"{phase}_speed_up"] = speed_up
            row[f"{phase}_efficiency"] = speed_up * self.ranks[0] / ranks
        for stage in self.stages:
            row[stage] = median(each.updates(stage).sum() for each in repeats)
        row["devices"] = "".join(self.devices(ranks))
        row |= spreads(repeats, self.recomputing.get(ranks, []))
        row["mean_batch_changes"] = median(sum(map(each.mean, CHANGES)) for each in repeats)
        row["scaling"] = "weak" if self.is_weak else "strong"
        row["strategy"] = "recompute" if self.sample.always_recomputes else "update"
        for name in self.sample.about:
            row[name] = distinct(each.run.about[name] for each in repeats)
        return row | {"commit": self.sample.build[1]}

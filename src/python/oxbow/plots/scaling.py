"""Runs by their rank count: their medians, speed-ups, and the table scaling.csv."""

import csv
import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oxbow.plots.errors import BadResultsError
from oxbow.plots.results import Array, Run


def median(values: Iterable[float]) -> float:
    """Of those that are known. NaN stands for the others, and for the median of none."""
    known = [float(value) for value in values if not math.isnan(value)]
    return statistics.median(known) if known else math.nan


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

    def mean(self, name: str) -> float:
        return float(values.mean()) if len(values := self.updates(name)) else math.nan


def segments(runs: list[Run]) -> dict[int, list[Segment]]:
    counts = sorted({int(ranks) for run in runs for ranks in np.unique(run.batch_ranks)})
    return {n: [Segment(run, n) for run in runs if n in run.batch_ranks] for n in counts}


def batch_ms(repeats: list[Segment]) -> Array:
    """The median time of each batch from 1, or NaN for one that other rank counts computed."""
    times = [
        np.where(each.run.batch_ranks == each.ranks, each.run.batches["seconds"], np.nan)[1:]
        for each in repeats
    ]
    return np.array([1000 * median(batch) for batch in zip(*times, strict=True)])


def first_seconds(segment: Segment) -> float:
    return float(segment.column("seconds")[0]) if segment.has_first else math.nan


COLUMNS: dict[str, Callable[[Segment], float]] = {
    "vertices": lambda each: each.run.batches["vertices"][0],
    "edges": lambda each: each.run.batches["edges"][0],
    "batches": lambda each: len(each.updates("seconds")),
    "load_seconds": lambda each: each.run.load_seconds if each.is_last else math.nan,
    "first_seconds": first_seconds,
    "batches_seconds": lambda each: each.updates("seconds").sum(),
    "exchange_rounds": lambda each: each.column("exchange_rounds").sum(),
    "exchanged_bytes": lambda each: each.column("exchanged_bytes").sum(),
    "peak_rank_bytes": lambda each: each.column("peak_rank_bytes").max(),
}
# The times that speed-ups compare. Segments need not have as many batches, so those go by the mean.
PHASES: dict[str, Callable[[Segment], float]] = {
    "first": first_seconds,
    "batches": lambda each: each.mean("seconds"),
}


class Scaling:
    def __init__(self, runs: list[Run], is_weak: bool) -> None:
        usual = [run for run in runs if not run.always_recomputes] or runs
        self.repeats = segments(usual)
        self.recomputing = segments([run for run in runs if run.always_recomputes])
        self.ranks, self.is_weak = list(self.repeats), is_weak
        self.sample = self.repeats[self.ranks[0]][0].run  # for what all runs agree in
        self.stages = [name for name in self.sample.batches if name.endswith("_seconds")]
        is_mixed = any(len(self.devices(ranks)) > 1 for ranks in self.ranks)
        if is_mixed or len({run.build for run in runs}) > 1:
            raise BadResultsError(
                "the runs differ in their backend, build or devices; plot one study at a time"
            )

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
        return row | {"devices": "".join(self.devices(ranks))}

    def write(self, path: Path) -> None:
        rows = [{k: shown(v) for k, v in self.row(ranks).items()} for ranks in self.ranks]
        with path.open("w") as file:
            table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            table.writeheader()
            table.writerows(rows)


def shown(value: object) -> object:
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else "" if math.isnan(value) else f"{value:.6g}"

"""Results files, as oxbow-plot needs them, and the table of their medians."""

import re
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ANSWERS = ("inserted", "deleted", "reweighted", "ignored", "vertices", "edges")
HIGHEST = 15


def highest_scores(file: h5py.File) -> dict[str, float]:
    """Of betweenness, by the vertices' names."""
    if "betweenness" not in file:
        return {}
    scores = file["betweenness/score"][:]
    top = np.argsort(-scores, kind="stable")[:HIGHEST]
    names = file["betweenness/vertex"][:][top]
    if "names" in file:
        places = np.searchsorted(file["names/key"][:], names)
        names = [file["names/label"][place].decode() for place in places]
    return {str(name): float(score) for name, score in zip(names, scores[top], strict=True)}


class BadResultsError(Exception):
    """The user's to mend."""


@dataclass(frozen=True)
class Run:
    path: Path
    ranks: int
    devices: str
    build: tuple[str, str]  # the backend and the commit
    always_recomputes: bool
    load_seconds: float
    batches: dict[str, Array]
    digests: dict[str, str]  # by analytic
    cycles: Array | None  # by batch, then length from 2
    betweenness: dict[str, float]  # the highest, in order

    @staticmethod
    def read(path: Path) -> "Run":
        try:
            with h5py.File(path, "r") as file:
                notes = {
                    k: v.decode() if isinstance(v, bytes) else v for k, v in file.attrs.items()
                }
                columns = file["batches"].attrs["columns"].decode().split(",")
                return Run(
                    path,
                    int(notes["ranks"]),
                    notes["devices"],
                    (notes["backend"], notes["commit"]),
                    re.search(r"--strategy[ =]recompute", notes["options"]) is not None,
                    float(notes["load_seconds"]),
                    {name: file["batches"][name][:] for name in columns},
                    {k: str(v.attrs["digest"]) for k, v in file.items() if "digest" in v.attrs},
                    file["cycles/count"][:] if "cycles" in file else None,
                    highest_scores(file),
                )
        except (OSError, KeyError) as error:
            raise BadResultsError(f"{path} is not a results file of Oxbow's: {error}") from error

    def stages(self) -> dict[str, float]:
        """Seconds in all the batches after the first computation."""
        names = [name for name in self.batches if name.endswith("_seconds")]
        return {
            name.removesuffix("_seconds"): float(self.batches[name][1:].sum()) for name in names
        }

    def difference(self, other: "Run") -> str | None:
        """What tells the two runs' results apart."""
        for name in sorted(self.digests.keys() | other.digests.keys()):
            if self.digests.get(name) != other.digests.get(name):
                return name
        if not np.array_equal(np.asarray(self.cycles), np.asarray(other.cycles)):
            return "cycles"
        unlike = (n for n in ANSWERS if not np.array_equal(self.batches[n], other.batches[n]))
        return next(unlike, None)


def have_grown(runs: list[Run]) -> bool:
    """Whether these look like weak scaling."""
    return len({int(run.batches["vertices"][0]) for run in runs}) > 1


def differences(runs: list[Run], is_weak: bool) -> list[str]:
    """All runs must have the same results; in weak scaling, all on as many ranks."""
    firsts: dict[int, Run] = {}
    pairs = [(firsts.setdefault(run.ranks if is_weak else 0, run), run) for run in runs]
    found = [(first, run, first.difference(run)) for first, run in pairs]
    return [f"{first.path} and {run.path} differ in {what}" for first, run, what in found if what]


FIGURES: dict[str, Callable[[Run], float]] = {
    "vertices": lambda run: run.batches["vertices"][0],
    "edges": lambda run: run.batches["edges"][0],
    "batches": lambda run: len(run.batches["seconds"]) - 1,
    "load_seconds": lambda run: run.load_seconds,
    "first_seconds": lambda run: run.batches["seconds"][0],
    "batches_seconds": lambda run: run.batches["seconds"][1:].sum(),
    "exchange_rounds": lambda run: run.batches["exchange_rounds"].sum(),
    "exchanged_bytes": lambda run: run.batches["exchanged_bytes"].sum(),
    "peak_rank_bytes": lambda run: run.batches["peak_rank_bytes"].max(),
}


def median(values: Iterable[float]) -> float:
    return statistics.median(float(value) for value in values)


class Scaling:
    """Runs by their rank count."""

    def __init__(self, runs: list[Run], is_weak: bool) -> None:
        self.recomputing = [run for run in runs if run.always_recomputes]
        usual = [run for run in runs if not run.always_recomputes] or runs
        self.ranks = sorted({run.ranks for run in usual})
        self.runs = {ranks: [run for run in usual if run.ranks == ranks] for ranks in self.ranks}
        self.is_weak = is_weak
        on_each = [{run.devices for run in repeats} for repeats in self.runs.values()]
        if len({run.build for run in runs}) > 1 or any(len(each) > 1 for each in on_each):
            raise BadResultsError(
                "the runs differ in their backend, build or devices; plot one study at a time"
            )

    def values(self, figure: str, ranks: int) -> list[float]:
        return [float(FIGURES[figure](run)) for run in self.runs[ranks]]

    def speed_up(self, figure: str, ranks: int, seconds: float) -> float:
        """Over the fewest ranks. In weak scaling, it allows for the larger graph."""
        least = self.ranks[0]
        growth = ranks / least if self.is_weak else 1
        return growth * median(self.values(figure, least)) / seconds if seconds > 0 else np.nan

    def row(self, ranks: int) -> dict[str, object]:
        runs = self.runs[ranks]
        row: dict[str, object] = {"ranks": ranks, "runs": len(runs)}
        row |= {figure: median(self.values(figure, ranks)) for figure in FIGURES}
        for part in ("first", "batches"):
            seconds = median(self.values(f"{part}_seconds", ranks))
            speed_up = self.speed_up(f"{part}_seconds", ranks, seconds)
            row[f"{part}_speed_up"] = speed_up
            row[f"{part}_efficiency"] = speed_up * self.ranks[0] / ranks
        for stage in runs[0].stages():
            row[f"{stage}_seconds"] = median(run.stages()[stage] for run in runs)
        return row | {"devices": runs[0].devices}

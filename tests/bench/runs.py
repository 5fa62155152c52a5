"""Running Oxbow on one rank, and reading back its times and results."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import h5py
from workloads import REPEATS, Array, Workloads


def timed(kind: int) -> range:
    """The numbers of the batches of a run's update file number `kind`, without their inverses."""
    return range(1 + 2 * REPEATS * kind, 1 + 2 * REPEATS * (kind + 1), 2)


@dataclass(frozen=True)
class Timing:
    median: float
    slowest: float

    @staticmethod
    def of(milliseconds: Iterable[float]) -> "Timing":
        values = [float(value) for value in milliseconds]
        return Timing(statistics.median(values), max(values))


@dataclass(frozen=True)
class Run:
    path: Path

    def read(self, dataset: str) -> Array:
        with h5py.File(self.path) as file:
            values: Array = file[dataset][:]
        return values

    def keep(self, name: str) -> "Run":
        """Moves the results out of the next run's way."""
        return Run(self.path.replace(self.path.with_name(name)))

    def timing(self, batches: range, *stages: str) -> Timing:
        """Of whole batches, or of the sum of these stages."""
        columns = [f"batches/{stage}_seconds" for stage in stages] or ["batches/seconds"]
        return Timing.of(1000 * sum(self.read(c)[batch] for c in columns) for batch in batches)

    def peak_mib(self, batches: slice) -> float:
        return float(self.read("batches/peak_rank_bytes")[batches].max() / 2**20)

    def origin(self) -> tuple[str, str]:
        """The device and the commit."""
        with h5py.File(self.path) as file:
            devices, commit = (file.attrs[name].decode() for name in ("devices", "commit"))
        return devices.split(" on ")[-1], commit


@dataclass(frozen=True)
class Runner:
    workloads: Workloads
    backend: str

    def run(self, graph: Path, updates: Iterable[Path], *options: object) -> Run:
        """A timed run, which replaces the results of the one before."""
        out = self.workloads.work / "results.h5"
        inputs = [word for path in updates for word in ("--updates", path)]
        how = ("--backend", self.backend, "--quiet", "--out", out)
        self.workloads.oxbow("run", "--graph", graph, *inputs, *options, *how)
        return Run(out)

    def run_checked(self, graph: Path, updates: list[Path], *options: object) -> Run:
        """The same, after an untimed run has verified every batch."""
        self.run(graph, updates, *options, "--verify")
        return self.run(graph, updates, *options)

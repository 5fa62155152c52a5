"""Reading results files, and comparing their answers."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from oxbow.plots.errors import BadResultsError

Array = NDArray[Any]

ANSWERS = ("inserted", "deleted", "reweighted", "ignored", "vertices", "edges")
HIGHEST = 15
EXCHANGE = "exchange_seconds"  # a part of the stages' times, which older files lack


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def computation(file: h5py.File, options: str) -> str:
    """In words, with the options that change how ranks share it."""
    parts = []
    if "sssp" in file:
        sources, objectives, _ = file["sssp/distance"].shape
        each = f" for {objectives} objectives" if objectives > 1 else ""
        parts.append(f"shortest paths from {counted(sources, 'source')}{each}")
    if "mosp" in file:
        parts.append("multi-objective paths")
    if "cycles" in file:
        parts.append(f"cycles to length {file['cycles/length'][-1]}")
    if "betweenness" in file:
        sources = int(file["betweenness"].attrs["sources"])
        parts.append(f"betweenness from {counted(sources, 'source')}")
    chosen = dict(re.findall(r"--(partition|replicate)[ =](\w+)", options))
    return ", ".join(parts + [f"--{key} {how}" for key, how in chosen.items() if how != "auto"])


def setting(path: Path, summary: str) -> dict[str, str]:
    """The graph and the host, as oxbow-study notes them beside a run; else the graph's file."""
    graph = re.match(r"Graph +(.*?) \(", summary)
    known = {"graph": Path(graph[1]).name if graph else "", "host": ""}
    try:
        note = json.loads(path.with_suffix(".json").read_text())
        return {key: str(note[key]) for key in known}
    except (OSError, ValueError, KeyError, TypeError):
        return known


@dataclass(frozen=True)
class Run:
    path: Path
    ranks: int  # at its end; a resumed run may have had others
    devices: str  # likewise
    build: tuple[str, str]  # the backend and the commit
    always_recomputes: bool
    load_seconds: float
    batches: dict[str, Array]  # by column
    batch_ranks: Array  # the rank count that computed each batch
    digests: dict[str, str]  # by analytic
    cycles: Array | None  # by batch, then length from 2
    betweenness: dict[str, float]  # the highest, in order
    about: dict[str, str]  # the computation, the graph and the host, in words

    @staticmethod
    def read(path: Path) -> "Run":
        try:
            with h5py.File(path, "r") as file:
                notes = {
                    k: v.decode() if isinstance(v, bytes) else v for k, v in file.attrs.items()
                }
                batches, ranks = file["batches"], int(notes["ranks"])
                columns = batches.attrs["columns"].decode().split(",")
                columns += [EXCHANGE] if EXCHANGE in batches else []
                return Run(
                    path,
                    ranks,
                    notes["devices"],
                    (notes["backend"], notes["commit"]),
                    re.search(r"--strategy[ =]recompute", notes["options"]) is not None,
                    float(notes["load_seconds"]),
                    {name: batches[name][:] for name in columns},
                    batches["ranks"][:]
                    if "ranks" in batches
                    else np.full(len(batches["seconds"]), ranks),
                    {k: str(v.attrs["digest"]) for k, v in file.items() if "digest" in v.attrs},
                    file["cycles/count"][:] if "cycles" in file else None,
                    highest_scores(file),
                    {"computation": computation(file, notes["options"])}
                    | setting(path, notes.get("summary", "")),
                )
        except (OSError, KeyError) as error:
            raise BadResultsError(f"{path} is not a results file of Oxbow's: {error}") from error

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

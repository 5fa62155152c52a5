"""The benchmarks' graphs and batches: generating them once, and reading them as arrays."""

import json
import math
import os
import subprocess
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

REPEATS = 7
OBJECTIVES = 3
GENERATED = {
    "road-2M": ("road", 2_000_000),
    "road-24M": ("road", 24_000_000),
    "rgg-1M": ("rgg", 1 << 20),
    "rmat-18": ("rmat", 1 << 18),
    "rmat-22": ("rmat", 1 << 22),
    "egos": ("egos", 3_810_000),
}
REAL = {
    "ny": "road/USA-road-d.NY.gr.gz",
    "wiki-vote": "social/wiki-Vote.txt.gz",
    "facebook": "social/facebook_combined.txt.gz",
    "enron": "social/email-Enron.txt.gz",
}
SHUFFLED = "-shuffled"  # after the name of a workload
LISTED_ONE_WAY = ("facebook",)
COMPONENTS = {"dd": "components/DD.zip", "collab": "components/COLLAB.zip"}


@dataclass(frozen=True)
class Edges:
    """A graph whose vertex i is named first_name + i."""

    first_name: int
    vertices: int
    sources: Array
    targets: Array
    weights: Array  # by edge, then objective


@dataclass(frozen=True)
class Batch:
    """Rows of source, target and weights, in the graph's names. No edge is named twice."""

    upserts: Array
    deletions: Array


def unpack_components(archive: Path, out: Path) -> None:
    """Each graph is its size, then a line for each vertex: a tag, its degree and its neighbours."""
    with zipfile.ZipFile(archive) as opened:
        lines = iter(opened.read(f"{archive.stem}/{archive.stem}.txt").decode().splitlines())
    rows: list[Array] = []
    for _ in range(int(next(lines))):
        first = len(rows)
        for _ in range(int(next(lines).split()[0])):
            numbers = np.fromstring(next(lines), dtype=np.int32, sep=" ")
            rows.append(first + np.sort(numbers[2 : 2 + numbers[1]]))
    with h5py.File(out, "w") as file:
        file.attrs["format_version"] = 1
        file["graph/vertex"] = np.arange(len(rows))
        file["graph/source"] = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        file["graph/target"] = np.concatenate(rows)


def shuffle(graph: Path, out: Path) -> None:
    """The same graph under a random permutation of its names, which must run from 0."""
    with h5py.File(graph) as old, h5py.File(out, "w") as new:
        names = shuffled_names(len(old["graph/vertex"]))
        sources, targets = (names[old[f"graph/{end}"][:]] for end in ("source", "target"))
        order = np.argsort(sources, kind="stable")
        new.attrs["format_version"] = 1
        new["graph/vertex"] = np.arange(len(names))
        new["graph/source"], new["graph/target"] = sources[order], targets[order]
        if "weight" in old["graph"]:
            new["graph/weight"] = old["graph/weight"][:][:, order]


def shuffled_names(count: int) -> Array:
    return np.random.default_rng(1).permutation(count)


def split_batches(path: Path) -> list[str]:
    """The text of each batch of a generated file, with its commit line."""
    texts, text, start = [], path.read_text(), 0
    while (commit := text.find("commit", start)) >= 0:
        end = text.index("\n", commit) + 1
        texts.append(text[start:end])
        start = end
    return texts


def parse_batch(text: str, objectives: int) -> Batch:
    lines = text.splitlines()

    def rows(signs: str, width: int) -> Array:
        numbers = " ".join(line[2:] for line in lines if line[0] in signs)
        return np.fromstring(numbers, dtype=np.int32, sep=" ").reshape(-1, width)

    return Batch(rows("+=", 2 + objectives), rows("-", 2))


@dataclass(frozen=True)
class Workloads:
    program: str
    work: Path
    data: Path

    def oxbow(self, *words: object, threads: int | None = None) -> str:
        limit = {} if threads is None else {"OMP_NUM_THREADS": str(threads)}
        command = [self.program, *map(str, words)]
        return subprocess.check_output(command, text=True, env=os.environ | limit)

    def graph(self, workload: str, threads: int | None = None) -> Path:
        path = self.work / f"{workload}.h5"
        if path.exists():
            return path
        if workload.endswith(SHUFFLED):
            shuffle(self.graph(workload.removesuffix(SHUFFLED), threads), path)
        elif workload in COMPONENTS:
            unpack_components(self.data / COMPONENTS[workload], path)
        elif workload in REAL:
            how = ["--quiet", *(["--undirected"] if workload in LISTED_ONE_WAY else [])]
            self.oxbow("convert", self.data / REAL[workload], path, *how, threads=threads)
        else:
            kind, vertices = GENERATED[workload]
            weights = () if kind == "egos" else ("--objectives", OBJECTIVES)
            recipe = (kind, "--vertices", vertices, *weights)
            self.oxbow("generate", "graph", *recipe, "--out", path, "--quiet", threads=threads)
        return path

    def source(self, workload: str) -> int:
        """A vertex with the most out-edges: on a grid, the first such from the centre on."""
        if workload.endswith(SHUFFLED):
            plain = workload.removesuffix(SHUFFLED)
            with h5py.File(self.graph(plain)) as file:
                return int(shuffled_names(len(file["graph/vertex"]))[self.source(plain)])
        note = self.work / f"{workload}.source"
        if not note.exists():
            with h5py.File(self.graph(workload)) as file:
                degrees = np.bincount(file["graph/source"][:])
            start = 0
            if workload.startswith("road"):
                side = math.ceil(math.sqrt(GENERATED[workload][1]))
                start = side // 2 * side + side // 2
            note.write_text(json.dumps(start + int(np.argmax(degrees[start:]))))
        return int(note.read_text())

    def updates(self, workload: str, batch: str, threads: int | None = None) -> Path:
        """REPEATS batches such as global-50000, each followed by its inverse."""
        path = self.work / f"{workload}.{batch}.updates"
        if not path.exists():
            kind, changes = batch.split("-")
            source = self.source(workload)
            graph = ("--graph", self.graph(workload), "--directed", "--source", source)
            recipe = ("--kind", kind, "--changes", changes, "--batches", REPEATS, "--undo")
            command = ("generate", "updates", *graph, *recipe, "--out", path, "--quiet")
            self.oxbow(*command, threads=threads)
        return path

    def chain(self, workload: str) -> Path:
        """1,000 batches of churn-1000, none of them undone."""
        path = self.work / f"{workload}.chain.updates"
        if not path.exists():
            recipe = ("--kind", "churn", "--changes", 1000, "--batches", 1000, "--out", path)
            self.oxbow("generate", "updates", "--graph", self.graph(workload), *recipe, "--quiet")
        return path

    def prepare(self, cases: Iterable[tuple[str, str]], others: Iterable[str] = ()) -> None:
        """Generates these workloads and batches, and the other workloads, several at a time."""
        cases = list(dict.fromkeys(cases))
        workloads = dict.fromkeys([*dict(cases), *others])
        cores = len(os.sched_getaffinity(0))
        threads = max(cores // max(len(cases), 1), min(cores, 2))

        def prepare_workload(workload: str) -> None:
            self.graph(workload, max(cores // len(workloads), threads))
            self.source(workload)
            mine = [batch for name, batch in cases if name == workload]
            list(batches.map(lambda batch: self.updates(workload, batch, threads), mine))

        jobs = cores // threads
        with ThreadPoolExecutor(jobs) as batches, ThreadPoolExecutor(jobs) as graphs:
            list(graphs.map(prepare_workload, workloads))

    def objectives(self, workload: str) -> int:
        """0 for a graph without weights."""
        with h5py.File(self.graph(workload)) as file:
            return len(file["graph/weight"]) if "graph/weight" in file else 0

    def edges(self, workload: str) -> Edges:
        with h5py.File(self.graph(workload)) as file:
            names = file["graph/vertex"][:]
            first = int(names[0])
            if names[-1] - first + 1 != len(names):
                raise ValueError(f"the vertices of {workload} are not consecutive")
            sources, targets, weights = (
                file[f"graph/{name}"][:].astype(np.int32) for name in ("source", "target", "weight")
            )
        return Edges(
            first, len(names), sources - first, targets - first, np.ascontiguousarray(weights.T)
        )

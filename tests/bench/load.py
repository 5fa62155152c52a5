#!/usr/bin/env python3
"""Times loading text into a resident graph against dynG, and parsing it on one core."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dyng
import h5py
import numpy as np
from command import parse_command
from figures import LOADING, SPEED, Figures
from peer import NAME
from runs import Run, Runner, Timing

ROUNDS = 7
PARSES = 3
CASES = ["load:collab", "load:road-2M", "parse:collab", "parse:road-2M", "parse:road-24M"]
LAYOUTS = ("cycle_enum_compatible", "mosp_compatible", None)


def text_of(runner: Runner, workload: str) -> tuple[Path, list[Path]]:
    """What --graph takes, and its files: COLLAB is an edge list, and a road MOSP's text CSR."""
    workloads = runner.workloads
    if workload == "collab":
        name = workloads.work / "collab.txt"
        files = [name]
    else:
        name = workloads.work / f"{workload}-"
        files = [Path(f"{name}{part}.txt") for part in ("RowPtr", "ColInd", "Values")]
    if not files[0].exists():
        workloads.oxbow("convert", workloads.graph(workload), files[0], "--quiet")
    return name, files


def load(runner: Runner, name: Path, *options: object, threads: int | None = None) -> Path:
    out = runner.workloads.work / "results.h5"
    how = ("--backend", runner.backend, "--quiet", "--out", out)
    runner.workloads.oxbow("run", "--graph", name, *how, *options, threads=threads)
    return out


def milliseconds(results: Path, attribute: str) -> float:
    with h5py.File(results) as file:
        return 1000 * float(file.attrs[attribute])


def peer_readers(name: Path, resources: dyng.Resources) -> list[Callable[[], Any]]:
    if name.suffix != ".txt":
        read = partial(dyng.io.read_csr_triplet, name, resources=resources)
        return [partial(read, properties=layout) for layout in LAYOUTS]
    read = partial(dyng.io.read_edge_list, name, ids="as_is", resources=resources)
    return [
        partial(read, properties=layout, duplicates=repeats)
        for layout in LAYOUTS
        for repeats in ("merge", "keep")
    ]


def check_equal(runner: Runner, name: Path, graph: dyng.Graph) -> None:
    state = runner.workloads.work / "loaded.h5"
    state.unlink(missing_ok=True)
    load(runner, name, "--checkpoint", state)
    theirs = graph.to_csr()
    sources = np.repeat(np.arange(graph.num_vertices), np.diff(theirs.row_ptr))
    order = np.lexsort((theirs.col_ind, sources))
    with h5py.File(state) as file:
        np.testing.assert_array_equal(file["graph/source"][:], sources[order])
        np.testing.assert_array_equal(file["graph/target"][:], np.asarray(theirs.col_ind)[order])
        if "graph/weight" in file:
            weights = np.asarray(theirs.weights)[order]
            np.testing.assert_array_equal(file["graph/weight"][:].T, weights)
    state.unlink()


def contest(runner: Runner, figures: Figures, workload: str) -> None:
    """The peer gets the fastest of its layouts, and the two take turns."""
    name, _ = text_of(runner, workload)
    resources = dyng.Resources("cuda" if runner.backend == "cuda" else "openmp")
    resources.warm_up()

    def time_peer(read: Callable[[], Any]) -> float:
        start = time.perf_counter()
        graph = read()
        resources.synchronize()
        elapsed = time.perf_counter() - start
        del graph
        return 1000 * elapsed

    best = min(peer_readers(name, resources), key=lambda read: min(map(time_peer, [read] * 2)))
    check_equal(runner, name, best())
    ours, theirs = [], []
    for _ in range(ROUNDS):
        results = load(runner, name)
        ours.append(milliseconds(results, "load_seconds"))
        theirs.append(time_peer(best))
    timing, peer = Timing.of(ours), (NAME, Timing.of(theirs).median)
    row = ("load", workload, runner.backend, timing.median, timing.slowest, *peer)
    figures.record("speed", SPEED, *row, *Run(results).origin())


def parse(runner: Runner, figures: Figures, workload: str) -> None:
    name, files = text_of(runner, workload)
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    reads, loads = [], []
    for _ in range(PARSES):
        results = load(runner, name, threads=1)
        reads.append(milliseconds(results, "read_seconds"))
        loads.append(milliseconds(results, "load_seconds"))
    with h5py.File(results) as file:
        peak = int(file["ranks/peak_host_bytes"][0]) / 2**20
    read = Timing.of(reads).median
    row = (workload, megabytes, read, 1000 * megabytes / read, Timing.of(loads).median, peak)
    figures.record("loading", LOADING, *row, *Run(results).origin())


def main() -> None:
    runner, figures, cases, only_prepares = parse_command(__doc__, {"cuda": CASES, "cpu": CASES})
    for measure, workload in cases:
        text_of(runner, workload)
        if not only_prepares:
            (contest if measure == "load" else parse)(runner, figures, workload)


if __name__ == "__main__":
    main()

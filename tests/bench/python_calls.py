#!/usr/bin/env python3
"""Measure the Python package: whole calls from NumPy arrays, and loading from arrays.

`update` is against the engine's own time for the batch, and against dynG's Python calls.
`arrays` is against reading the same graph from HDF5, with the file in the page cache.
"""

import time
from collections.abc import Callable
from functools import partial

import h5py
from command import parse_command
from figures import SPEED, Figures
from peer import NAME, Peer
from runs import Run, Runner, Timing
from workloads import REPEATS

import oxbow

CASES = {backend: ["update:ny", "arrays:road-9M"] for backend in ("cuda", "cpu")}
BATCH, LOADS = "traffic-1000", 3


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def results_of(runner: Runner, graph: oxbow.Graph) -> Run:
    run = Run(runner.workloads.work / "results.h5")
    graph.write_results(run.path)
    return run


def update(runner: Runner, workload: str) -> tuple[Run, dict[str, tuple[Timing, str, float]]]:
    """A call is a batch and then its distances as an array. Every other batch undoes one."""
    source, edges = runner.workloads.source(workload), runner.workloads.edges(workload)
    batches = runner.workloads.batches(runner.workloads.updates(workload, BATCH))[: 2 * REPEATS - 1]
    graph = oxbow.Graph.read(runner.workloads.graph(workload), backend=runner.backend)
    paths, peer = graph.shortest_paths(source), Peer(runner.backend, edges, source)
    calls, engine, reading = [], [], []
    for batch in batches:
        rows = batch.upserts
        changes = (*rows[:, :2].T.astype("int64", "C"), rows[:, 2:].astype("float64"))
        calls.append(milliseconds(partial(graph.update, reweight=changes)))
        engine.append(1000 * graph.statistics.seconds)
        reading.append(milliseconds(lambda: paths.arrays()["distance"]))
    peer.compute("sssp")
    theirs = [milliseconds(peer.update, batch) for batch in batches]
    run = results_of(runner, graph)
    peer.expect_equal(run, "sssp")
    added = Timing.of(call - own for call, own in zip(calls, engine, strict=True))
    return run, {
        "whole call": (Timing.of(calls[::2]), NAME, Timing.of(theirs[::2]).median),
        "beyond the engine": (added, "", 0),
        "distances": (Timing.of(reading), "", 0),
    }


def arrays(runner: Runner, workload: str) -> tuple[Run, dict[str, tuple[Timing, str, float]]]:
    path = runner.workloads.graph(workload)
    with h5py.File(path) as file:
        edges = (file["graph/source"][:], file["graph/target"][:], file["graph/weight"][:].T.copy())
    ours: list[float] = []
    from_file: list[float] = []
    for _ in range(LOADS):
        for times, make in (
            (from_file, partial(oxbow.Graph.read, path)),
            (ours, partial(oxbow.Graph.from_edges, *edges)),
        ):
            start = time.perf_counter()
            with make(backend=runner.backend) as graph:
                times.append(1000 * (time.perf_counter() - start))
                if graph.statistics.edges != len(edges[0]):
                    raise AssertionError(f"{workload} has lost edges")
                run = results_of(runner, graph)
    return run, {"loading": (Timing.of(ours), "from HDF5", Timing.of(from_file).median)}


def measure(runner: Runner, figures: Figures, kind: str, workload: str) -> None:
    run, rows = {"update": update, "arrays": arrays}[kind](runner, workload)
    name = "python" if runner.backend == "cuda" else "python-cpu"
    for what, (ours, peer, theirs) in rows.items():
        times = (ours.median, ours.slowest, peer, theirs or "")
        figures.record("speed", SPEED, name, workload, what, *times, *run.origin())


def main() -> None:
    runner, figures, cases, only_prepare = parse_command(__doc__, CASES)
    runner.workloads.prepare((), (workload for _, workload in cases))
    for case in [] if only_prepare else cases:
        measure(runner, figures, *case)


if __name__ == "__main__":
    main()

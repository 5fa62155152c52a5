"""Measures that need no dynG: idle and huge batches, roads, strategies, memory, extreme graphs."""

import time
from pathlib import Path

import h5py
import numpy as np
import scipy
from figures import CROSSOVER, MEMORY, PATHS_WORKLOADS, SPEED, Figures
from runs import Runner, Timing, timed
from workloads import REPEATS, Array

STRATEGIES = ("auto", "incremental", "recompute")
EXTREME_VERTICES = 1_000_000


def idle(runner: Runner, figures: Figures, workload: str) -> None:
    """Ten new edges that lead to the source, which no tree can use."""
    source = runner.workloads.source(workload)
    text = ""
    for first in range(0, 1000 * REPEATS, 1000):
        tails = range(first, first + 1000, 100)
        text += "".join(f"+ {tail} {source} 50 50 50\n" for tail in tails) + "commit\n"
        text += "".join(f"- {tail} {source}\n" for tail in tails) + "commit undo\n"
    updates = runner.workloads.work / "idle.updates"
    updates.write_text(text)
    run = runner.run_checked(runner.workloads.graph(workload), [updates], "--sssp", source)
    ours = run.timing(timed(0))
    row = (workload, "idle-10", ours.median, ours.slowest, "", "", *run.origin())
    figures.record("speed", SPEED, "sssp-idle", *row)


def apply(runner: Runner, figures: Figures, workload: str, batch: str) -> None:
    updates = runner.workloads.updates(workload, batch)
    run = runner.run(runner.workloads.graph(workload), [updates])
    edits = sum(run.read(f"batches/{column}")[1:] for column in ("inserted", "deleted"))
    if np.any(edits != int(batch.split("-")[1])):
        raise AssertionError(f"{batch} did not change as many edges as it has lines")
    ours = run.timing(timed(0))
    row = (workload, batch, ours.median, ours.slowest, "", "", *run.origin())
    figures.record("speed", SPEED, "apply", *row)


def roads(runner: Runner, figures: Figures, workload: str) -> None:
    """Closures, and traffic where dynG is not measured. An untimed run verifies every batch."""
    workloads = runner.workloads
    graph, source = workloads.graph(workload), workloads.source(workload)
    updates = [workloads.updates(workload, "traffic-1000"), workloads.closures(workload, 1000)]
    runner.run(graph, updates, "--mosp", source, "--verify")
    batches = {"closures-1000": range(2 * REPEATS + 2, 3 * REPEATS + 2)}
    if workload not in PATHS_WORKLOADS:
        batches["traffic-1000"] = timed(0)
    for analytic in ("sssp", "mosp"):
        run = runner.run(graph, updates, f"--{analytic}", source)
        for batch, numbers in batches.items():
            ours = run.timing(numbers)
            row = (workload, batch, ours.median, ours.slowest, "", "", *run.origin())
            figures.record("speed", SPEED, f"{analytic}-roads", *row)


def compare_strategies(
    runner: Runner, workload: str, batches: list[str], *options: object
) -> dict[str, list[object]]:
    """For each kind of batch, its time under each strategy, the device and the commit."""
    graph = runner.workloads.graph(workload)
    updates = [runner.workloads.updates(workload, batch) for batch in batches]
    runner.run(graph, updates, *options, "--strategy", "incremental", "--verify")
    medians = []
    for strategy in STRATEGIES:
        run = runner.run(graph, updates, *options, "--strategy", strategy)
        medians.append([run.timing(timed(kind)).median for kind in range(len(batches))])
    rows = zip(batches, *medians, strict=True)
    return {batch: [*times, *run.origin()] for batch, *times in rows}


def crossover(runner: Runner, figures: Figures, workload: str, batches: list[str]) -> None:
    options = ("--sssp", runner.workloads.source(workload))
    for batch, row in compare_strategies(runner, workload, batches, *options).items():
        figures.record("crossover", CROSSOVER, workload, batch.split("-")[1], *row)


def steady(runner: Runner, figures: Figures, workload: str) -> None:
    """1,000 different batches, each of which deletes as many edges as it inserts."""
    graph, updates = runner.workloads.graph(workload), runner.workloads.chain(workload)
    run = runner.run_checked(graph, [updates], "--mosp", runner.workloads.source(workload))
    for first, last in ((1, 500), (501, 1000)):
        peak = run.peak_mib(slice(first, last + 1))
        row = (workload, f"batches {first}-{last}", peak, "", "", *run.origin())
        figures.record("memory", MEMORY, "mosp-steady", *row)


def extreme_edges(runner: Runner, shape: str) -> tuple[Array, Array, Array, int]:
    """Sources, targets, one weight each, and the source vertex."""
    random = np.random.default_rng(1)
    if shape == "spread":
        road = runner.workloads.edges("road-2M")
        weights = 10 ** random.uniform(-6, 6, len(road.sources))
        return road.sources, road.targets, weights, runner.workloads.source("road-2M")
    targets = np.arange(1, EXTREME_VERTICES + (shape == "star"), dtype=np.int32)
    sources = targets - 1 if shape == "path" else np.zeros_like(targets)
    return sources, targets, random.integers(1, 101, len(targets)).astype(float), 0


def write_graph(path: Path, vertices: int, edges: tuple[Array, Array, Array]) -> None:
    with h5py.File(path, "w") as file:
        file.attrs["format_version"] = 1
        file["graph/vertex"] = np.arange(vertices)
        file["graph/source"], file["graph/target"] = edges[:2]
        file["graph/weight"] = edges[2][np.newaxis]


def extreme(runner: Runner, figures: Figures, shape: str) -> None:
    sources, targets, weights, source = extreme_edges(runner, shape)
    vertices = int(max(sources.max(), targets.max())) + 1
    graph, empty = runner.workloads.work / "extreme.h5", runner.workloads.work / "empty.updates"
    write_graph(graph, vertices, (sources, targets, weights))
    empty.write_text("commit\n" * 3)
    run = runner.run(graph, [empty], "--sssp", source, "--strategy", "recompute")
    matrix = scipy.sparse.csr_array((weights, (sources, targets)), shape=(vertices, vertices))
    times = []
    for _ in range(3):
        start = time.perf_counter()
        distances = scipy.sparse.csgraph.dijkstra(matrix, indices=source)
        times.append(1000 * (time.perf_counter() - start))
    if not np.array_equal(run.read("sssp/distance")[0, 0], distances):
        raise AssertionError(f"the distances on {shape} differ from Dijkstra's")
    ours, peer = run.timing(range(1, 4)), f"scipy {scipy.__version__} Dijkstra"
    row = (ours.median, ours.slowest, peer, Timing.of(times).median, *run.origin())
    figures.record("speed", SPEED, "sssp-extreme", shape, "", *row)
    peak = (run.peak_mib(slice(None)), "", "", *run.origin())
    figures.record("memory", MEMORY, "sssp-extreme", shape, "", *peak)

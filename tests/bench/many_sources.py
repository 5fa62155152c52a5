"""Trees from many sources at once, against scipy's Dijkstra on one core."""

import time
from pathlib import Path

import h5py
import numpy as np
import scipy
from figures import SPEED, Figures
from runs import Run, Runner, timed
from workloads import Workloads

# For each case: its workload, and its sources if they are not its zones.
CASES = {
    "ny-64": ("ny", 64),
    "ny-1024": ("ny", 1024),
    "chicago": ("chicago", None),
    "rmat-18": ("rmat-18", 256),
}
RECOMPUTATIONS = 3


def scipy_ms(graph: Path, run: Run) -> float:
    """For all the run's trees, whose every distance it must match."""
    elapsed = 0.0
    with h5py.File(graph) as file, h5py.File(run.path) as results:
        names = file["graph/vertex"][:]
        ends = tuple(
            np.searchsorted(names, file[f"graph/{end}"][:]) for end in ("source", "target")
        )
        sources = np.searchsorted(names, results["sssp/source"][:])
        for objective, weights in enumerate(file["graph/weight"]):
            matrix = scipy.sparse.csr_array((weights, ends), shape=(len(names), len(names)))
            start = time.perf_counter()
            distances, _ = scipy.sparse.csgraph.dijkstra(
                matrix, indices=sources, return_predecessors=True
            )
            elapsed += time.perf_counter() - start
            if not np.array_equal(results["sssp/distance"][:, objective], distances):
                raise AssertionError(f"the distances on {graph} differ from Dijkstra's")
    return 1000 * elapsed


def batches_of(workloads: Workloads, workload: str) -> dict[str, Path]:
    if workload == "chicago":
        return {"closure": workloads.single_closures(workload)}
    batches = {"traffic-1000": workloads.updates(workload, "traffic-1000")}
    if workload == "ny":
        batches["new-roads"] = workloads.with_new_roads(workload, "traffic-1000", 100)
    return batches


def measure(runner: Runner, figures: Figures, case: str) -> None:
    workload, count = CASES[case]
    work, graph = runner.workloads.work, runner.workloads.graph(workload)
    if count is None:
        sources: tuple[object, ...] = ("--zones", "--through-zones")
    else:
        np.savetxt(work / "sources.txt", runner.workloads.evenly_spaced(workload, count), "%d")
        sources = ("--sources", work / "sources.txt")
    (work / "empty.updates").write_text("commit\n" * RECOMPUTATIONS)
    run = runner.run(graph, [work / "empty.updates"], *sources, "--strategy", "recompute")
    timings = {"first": run.timing(range(1)), "again": run.timing(range(1, RECOMPUTATIONS + 1))}
    # Each batch is undone, so the run ends with the first graph.
    batches = batches_of(runner.workloads, workload)
    run = runner.run(graph, batches.values(), *sources)
    timings |= {batch: run.timing(timed(kind)) for kind, batch in enumerate(batches)}
    peer = (f"scipy {scipy.__version__} Dijkstra", scipy_ms(graph, run))
    name = "sssp-many" if runner.backend == "cuda" else "sssp-many-cpu"
    for what, ours in timings.items():
        figures.record(
            "speed", SPEED, name, case, what, ours.median, ours.slowest, *peer, *run.origin()
        )

"""dynG, through its Python API: the graph resident, warmed up, and one update for all results."""

import ctypes
import subprocess
import time
from collections.abc import Callable
from typing import Any

import dyng
import numpy as np
from runs import Run
from workloads import Array, Batch, Edges

NAME = f"dynG {dyng.__version__}"
# Its stages that apply the batch, and that check it against the graph on the host.
APPLYING = ("update.commit", "sssp.prepare")


def device_mib() -> float:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return float(subprocess.check_output(query, text=True))


def bare_context_mib() -> float:
    """Before dynG warms up: that reserves a pool, which holds all of a small graph."""
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    if cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0):
        raise OSError("the CUDA driver gave no context")
    return device_mib()


class Peer:
    def __init__(self, backend: str, edges: Edges, source: int) -> None:
        self.resources = dyng.Resources("cuda" if backend == "cuda" else "openmp")
        self.resources.warm_up()
        self.first_name = edges.first_name
        self.source = source - edges.first_name
        self.objectives = edges.weights.shape[1]
        self.results: list[Any] = []
        self.graph = dyng.Graph.from_edges(
            edges.sources,
            edges.targets,
            edges.weights,
            num_vertices=edges.vertices,
            properties="mosp_compatible",  # it applies batches faster than the default does
            resources=self.resources,
        )

    def milliseconds(self, work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        self.resources.synchronize()
        return 1000 * (time.perf_counter() - start)

    def compute(self, analytic: str) -> float:
        """Replaces the results by those of sssp or mosp from scratch, and returns the time."""

        def work() -> None:
            if analytic == "mosp":
                self.results = [dyng.mosp.compute(self.graph, self.source)]
            else:
                self.results = [
                    dyng.sssp.compute(self.graph, self.source, objective=k)
                    for k in range(self.objectives)
                ]

        self.results = []
        return self.milliseconds(work)

    def update(self, batch: Batch, profiled: bool = False) -> tuple[float, float]:
        """Returns the whole time, and if `profiled` the part of it that applied the batch."""
        upserts, deletions = batch.upserts, batch.deletions - self.first_name
        ends = upserts[:, :2] - self.first_name
        changes = dyng.EdgeBatch(
            insert=(ends[:, 0].copy(), ends[:, 1].copy(), upserts[:, 2:].copy()),
            delete=(deletions[:, 0].copy(), deletions[:, 1].copy()),
        )

        def work() -> None:
            dyng.update(self.graph, changes, *self.results)

        if not profiled:
            return self.milliseconds(work), 0
        with dyng.profile(self.resources, sync_stages=True) as profile:
            whole = self.milliseconds(work)
        stages = {stage.name: stage.host_ms for stage in profile.stages}
        return whole, sum(stages[name] for name in APPLYING)

    def expect_equal(self, run: Run, analytic: str) -> None:
        """Compares every distance, parent and cost with Oxbow's."""

        def expect(what: str, ours: Array, theirs: Array) -> None:
            if "parent" in what:
                expected = np.where(theirs < 0, -1, theirs + self.first_name)
            else:
                expected = np.where(theirs == dyng.sssp.INFINITE_DISTANCE, np.inf, theirs)
            if not np.array_equal(ours, expected):
                raise AssertionError(f"{what} differs from {NAME}'s")

        first = self.results[0]
        for what, member in (("sssp/distance", "distances"), ("sssp/parent", "parents")):
            for k, ours in enumerate(run.read(what)[0]):
                is_mosp = analytic == "mosp"
                theirs = getattr(first, member)(k) if is_mosp else getattr(self.results[k], member)
                expect(what, ours, theirs.to_numpy())
        if analytic == "mosp":
            expect("mosp/distance", run.read("mosp/distance"), first.combined_distances.to_numpy())
            expect("mosp/parent", run.read("mosp/parent"), first.combined_parents.to_numpy())
            expect("mosp/cost", run.read("mosp/cost"), first.path_costs.to_numpy().T)

"""dynG's cycle counts, in a process of their own so that a long case can be stopped."""

import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from workloads import Array, Batch

NAME = f"dynG {version('dyng')}"
LIMIT_SECONDS = 30


@dataclass(frozen=True)
class Answer:
    """Without counts, the peer was stopped, and the time is a lower bound."""

    milliseconds: float
    counts: list[int] | None


class Counter:
    """The graph resident, in the layout that dynG keeps for cycles, with its vertices from 0."""

    def __init__(self, backend: str, graph: Path) -> None:
        import dyng  # only this process may hold its device memory

        self.dyng = dyng
        self.resources = dyng.Resources("cuda" if backend == "cuda" else "openmp")
        self.resources.warm_up()
        with h5py.File(graph) as file:
            self.names = file["graph/vertex"][:]
            ends = [self.ids(file[f"graph/{end}"][:]) for end in ("source", "target")]
        self.graph = dyng.Graph.from_edges(
            *ends,
            num_vertices=len(self.names),
            properties="cycle_enum_compatible",
            resources=self.resources,
        )
        self.result: Any = dyng.cycle_count.compute(self.graph, max_length=2)

    def ids(self, names: Array) -> Array:
        if self.names[-1] - self.names[0] + 1 == len(self.names):
            return np.asarray(names - self.names[0], dtype=np.int32)
        return np.searchsorted(self.names, names).astype(np.int32)

    def timed(self, work: Callable[[], object]) -> Answer:
        start = time.perf_counter()
        work()
        self.resources.synchronize()
        milliseconds = 1000 * (time.perf_counter() - start)
        return Answer(milliseconds, self.result.counts.tolist()[2:])

    def compute(self, longest: int, work_items: str) -> Answer:
        def work() -> None:
            options = {"max_length": longest, "work_items": work_items}
            self.result = self.dyng.cycle_count.compute(self.graph, **options)

        return self.timed(work)

    def update(self, batch: Batch) -> Answer:
        changes = self.dyng.EdgeBatch(
            insert=(self.ids(batch.upserts[:, 0]), self.ids(batch.upserts[:, 1])),
            delete=(self.ids(batch.deletions[:, 0]), self.ids(batch.deletions[:, 1])),
        )
        return self.timed(lambda: self.dyng.update(self.graph, changes, self.result))


def serve(pipe: Connection, backend: str, graph: Path) -> None:
    counter = Counter(backend, graph)
    pipe.send(None)
    while True:
        method, arguments = pipe.recv()
        pipe.send(getattr(counter, method)(*arguments))


class Peer:
    """Calls a Counter's methods. After a call that was stopped, it starts again from the graph."""

    def __init__(self, backend: str, graph: Path) -> None:
        self.backend, self.graph = backend, graph
        self.process: Any = None

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        arguments = (theirs, self.backend, self.graph)
        self.process = context.Process(target=serve, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        self.pipe.recv()

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.join()
        self.process = None

    def call(self, method: str, *arguments: object, limit: float = LIMIT_SECONDS) -> Answer:
        if self.process is None:
            self.start()
        self.pipe.send((method, arguments))
        if not self.pipe.poll(limit):
            self.stop()
            return Answer(1000.0 * limit, None)
        answer: Answer = self.pipe.recv()
        return answer

"""The context manager of `what_if`."""

from typing import TYPE_CHECKING

from oxbow.bindings import interrupts
from oxbow.bindings.library import Pointer, library

if TYPE_CHECKING:
    from oxbow.bindings.graph import Graph, Statistics


class Scenario:
    """Other threads wait for the graph until the block is over."""

    def __init__(self, graph: "Graph", batch: tuple[Pointer, object]) -> None:
        self._graph, self._batch = graph, batch
        self._entered: list[tuple[int, bool]] = []  # the batch before, and as stand_in returned

    @interrupts.protected
    def __enter__(self) -> "Statistics":
        graph = self._graph
        graph._context.lock.acquire()
        self._entered.append((-1, False))
        try:
            before = graph._state().batch
            self._entered[-1] = (before, interrupts.stand_in())
            graph._call(library().oxbow_graph_suppose, self._batch[0], is_batch=True)
            statistics = graph.statistics
            interrupts.deliver(graph._loss())
        except BaseException:
            self.__exit__()
            raise
        return statistics

    @interrupts.protected
    def __exit__(self, *exception: object) -> None:
        graph = self._graph
        before, has_stood_in = self._entered.pop()
        try:
            if (
                graph._handle is not None
                and 0 <= before < graph._state().batch
                and not graph._loss()
            ):
                graph._call(library().oxbow_graph_retract, is_batch=True)
        finally:
            graph._context.lock.release()
            interrupts.step_down(has_stood_in)
        interrupts.deliver()

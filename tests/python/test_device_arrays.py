"""Edges from a GPU's memory, and results that stay there."""

import gc

import numpy as np
import pytest
from conftest import BACKEND, attach_all, everything, random_edges

import oxbow


class Arrays:
    def __init__(self, name):
        if BACKEND != "cuda":
            pytest.skip("it needs the CUDA backend")
        pytest.importorskip("array_api_compat")
        self.module = pytest.importorskip(name)
        self.is_torch = name == "torch"

    def put(self, values, dtype=None):
        values = np.asarray(values, dtype)
        return (
            self.module.as_tensor(values, device="cuda")
            if self.is_torch
            else self.module.asarray(values)
        )

    def get(self, column):
        shared = self.module.from_dlpack(column)
        return shared.cpu().numpy() if self.is_torch else shared.get()


@pytest.fixture(params=["cupy", "torch"])
def gpu(request):
    return Arrays(request.param)


def results(graph):
    return {name: table for name, table in everything(graph).items() if name != "batches"}


def test_edges_and_batches_equal_those_from_the_host(gpu):
    sources, targets, weights = random_edges(1)
    pairs = gpu.put(np.column_stack([sources, targets]))  # whose columns are not contiguous
    on_host = oxbow.Graph.from_edges(sources, targets, weights, vertices=[99], backend="cuda")
    on_gpu = oxbow.Graph.from_edges(pairs[:, 0], pairs[:, 1], gpu.put(weights.T).T, vertices=[99])
    for graph, put in ((on_host, np.asarray), (on_gpu, gpu.put)):
        attach_all(graph)
        graph.update(
            delete=(put(sources[:9], np.int32), put(targets[:9], np.int32)),
            insert=(put([0, 77]), put([77, 9]), put([[0.5, 1], [0, 2]], np.float32)),
            reweight=([int(sources[20])], [int(targets[20])], [[3, 4]]),
        )
        graph.update(insert=([5], [77], [[1, 1]]))
        with graph.what_if(delete=(put([0]), put([77]))) as supposed:
            assert supposed.deleted == 1
        graph.update(delete=(put(sources[9:14]), put(targets[9:14])))
    assert on_gpu.statistics[:-1] == on_host.statistics[:-1]
    assert results(on_gpu) == results(on_host)


def test_repeats_are_merged_as_on_the_host(gpu):
    edges = (gpu.put([1, 1, 2]), gpu.put([2, 2, 3]), gpu.put([[1, 5], [4, 2], [1, 1]]))
    for merge, merged in ((None, [1, 2]), ("sum", [5, 7])):
        table = oxbow.Graph.from_edges(*edges, merge=merge).arrays("edges")
        assert [table["weight_0"][0], table["weight_1"][0]] == merged


def test_the_producers_stream_is_waited_for(gpu):
    if not gpu.is_torch:
        pytest.skip("PyTorch has a way to delay a stream")
    torch = gpu.module
    with torch.cuda.stream(torch.cuda.Stream()):
        sources, targets = gpu.put([0, 1]), gpu.put([0, 0])
        graph = oxbow.Graph.from_edges([5], [6], backend="cuda")
        torch.cuda._sleep(1 << 28)
        targets += 9
        graph.update(insert=(sources, targets))
    assert graph.arrays("edges")["target"].tolist() == [9, 9, 6]


def test_bad_edges_change_nothing(gpu, town):
    paths = town.shortest_paths(1)
    ends = (gpu.put([1, 2, 3]), gpu.put([4, 4, 1]))
    for changes, cause in (
        ((*ends, gpu.put([1, -2.5, -3])), "change 1: .*-2.5"),
        ((*ends, gpu.put([1, 2, np.nan])), "change 2: "),
        ((ends[0], gpu.put([4, 4, -7]), 1), "change 2: vertex -7 is negative"),
        (ends, "change 0: its weights are missing"),
        ((gpu.put([1.0, 2, 3]), ends[1], 1), "must be integral"),
        ((ends[0], gpu.put([4]), 1), "3 sources, but 1 targets"),
        ((ends[0], ["a", "b", "c"], 1), "the targets"),
    ):
        with pytest.raises(oxbow.InputError, match=cause):
            town.update(insert=changes)
    assert town.statistics.batch == 0 and paths.distance(4) == 4.5
    with pytest.raises(oxbow.InputError, match="the graph is on the CPU"):
        oxbow.Graph.from_edges(*ends, backend="cpu")
    with pytest.raises(oxbow.InputError, match="negative|-1"):
        oxbow.Graph.from_edges(*ends, gpu.put([1, -1, 1])).shortest_paths(1)


def test_results_outlast_their_graph(gpu, town):
    paths = town.shortest_paths(1)
    shared = gpu.module.from_dlpack(paths.arrays(on_device=True)["distance"])
    parents = paths.arrays(on_device=True)["parent"]
    town.update(delete=(2, 3))
    town.close()
    del paths
    gc.collect()
    others = [gpu.put(np.full(4, 77.0)) for _ in range(9)]
    assert shared.tolist() == [0, 1, 2.5, 4.5] and len(others) == 9
    assert gpu.get(parents).tolist() == [-1, 1, 2, 3]
    with pytest.raises(TypeError, match="on a GPU"):
        np.asarray(parents)


@pytest.mark.parametrize("labels", [False, True])
def test_tables_on_the_device_equal_those_on_the_host(labels):
    get = Arrays("cupy").get if BACKEND == "cuda" else np.asarray
    sources, targets, weights = random_edges(2)
    name = str if labels else int
    graph = oxbow.Graph.from_edges(
        [*map(name, sources)], [*map(name, targets)], weights, backend=BACKEND
    )
    graph.shortest_paths([name(5), name(9)])
    graph.cycles(4)
    graph.betweenness("all")
    questions = [{"name": each} for each in ("edges", "cycles", "betweenness", "batches")]
    questions += [{"name": "distances", "source": name(9), "objective": 1}]
    questions += [{"name": "distances", "vertices": [name(9), name(5)]}]
    for question in questions:
        on_host, on_device = graph.arrays(**question), graph.arrays(**question, on_device=True)
        assert list(on_device) == list(on_host) and on_host.rows > 0
        for column, values in on_host.items():
            found = on_device[column] if values.dtype == object else get(on_device[column])
            assert found.dtype == values.dtype and found.tolist() == values.tolist()

"""Batches, scenarios, and the life of results."""

import copy
import gc
import threading

import numpy as np
import pytest
from conftest import BACKEND, attach_all, everything, make_town, random_edges

import oxbow


def test_deletions_come_first(town):
    paths = town.shortest_paths(1)
    now = town.update(insert=([2, 4], [3, 5], [0.5, 1]), delete=(2, 3), reweight=(1, 2, 2), label=7)
    assert (now.batch, now.vertices, now.inserted, now.reweighted, now.deleted) == (1, 5, 1, 2, 0)
    assert list(paths.distance([3, 5])) == [2.5, 5.5]
    assert town.table("batches").label.tolist() == ["", "7"]
    assert town.update(delete=(5, 1), vertices=[9]).ignored == 1
    assert paths.distance(9) == np.inf
    assert town.update(insert=([], [], [])).batch == 3


def test_the_weights_of_one_edge():
    graph = oxbow.Graph.from_edges([0], [1], [[1, 2]], backend=BACKEND)
    graph.update(reweight=(0, 1, [3, 4]))
    assert graph.table("edges").values.tolist() == [[0, 1, 3, 4]]


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        ({"delete": (1, 2), "insert": ([7, 8], [1, 1], [1, -1])}, "change 2"),
        ({"insert": (7, 1)}, "weights are missing"),
        ({"insert": (7, 1), "reweight": (1, 2, 3)}, "as many weights"),
        ({"insert": ([7], [1], [[1, 2]])}, "has 1 weights an edge"),
        ({"delete": [(1, 2), (2, 3)]}, "takes a tuple"),
        ({"insert": ((1, 4, 9), (2, 5, 9))}, "edges or columns"),
        ({"delete": ("a", "b")}, "vertices are numbers"),
        ({"insert": (7, 1, 1), "label": "a\nb"}, "label"),
    ],
)
def test_a_bad_batch_changes_nothing(town, batch, cause):
    paths = town.shortest_paths(1)
    before = (town.statistics, town.table("edges"))
    with pytest.raises(oxbow.InputError, match=cause):
        town.update(**batch)
    assert town.statistics == before[0] and town.table("edges").equals(before[1])
    assert paths.path(4) == [1, 2, 3, 4]


@pytest.mark.parametrize("undirected", [False, True])
def test_what_if_is_an_update_that_leaves_no_trace(undirected):
    sources, targets, weights = random_edges(2)
    options = {"backend": BACKEND, "undirected": undirected, "verify": True}
    graph, twin = (oxbow.Graph.from_edges(sources, targets, weights, **options) for _ in range(2))
    attach_all(graph)
    attach_all(twin)
    batch = {
        "delete": (sources[:30], targets[:30]),
        "insert": (targets[20:50], sources[20:50], weights[:30] + 0.25),
        "reweight": (sources[60:70], targets[60:70], weights[:10] * 1e9),
    }
    before = everything(graph)
    twin.update(**batch)
    with pytest.raises(ZeroDivisionError), graph.what_if(**batch):
        inside = everything(graph)
        assert inside | {"batches": None} == everything(twin) | {"batches": None}
        with graph.what_if(delete=(sources[80], targets[80])):
            assert everything(graph)["edges"] != inside["edges"]
        assert everything(graph) == inside
        raise ZeroDivisionError
    assert everything(graph) == before
    graph.save("state.h5")
    loaded = oxbow.Graph.load("state.h5", backend=BACKEND)
    for each in (graph, loaded):
        each.update(**batch)
        assert everything(each) | {"batches": None} == inside | {"batches": None}


def test_what_what_if_refuses(town):
    for batch, cause in (
        ({"insert": (1, 9, 1)}, "not in the graph"),
        ({"delete": (3, 2)}, "no such edge"),
    ):
        with pytest.raises(oxbow.InputError, match=cause), town.what_if(**batch):
            pytest.fail("the block was entered")
    with town.what_if(delete=(1, 2)):
        with pytest.raises(oxbow.InputError, match="only supposed"):
            town.update(delete=(2, 3))
        with pytest.raises(oxbow.InputError, match="only supposed"):
            town.cycles(3)
        with pytest.raises(oxbow.InputError, match="only supposed"):
            town.save("state.h5")
        with pytest.raises(oxbow.InputError, match="no such edge"), town.what_if(delete=(1, 2)):
            pytest.fail("the block was entered")
        assert town.statistics.edges == 4
    assert town.statistics[:3] == (0, 4, 5)


def test_arrays_outlive_everything():
    graph = make_town()
    distances = graph.shortest_paths(1).arrays()["distance"]
    graph.update(delete=(2, 3))
    graph.close()
    with pytest.raises(oxbow.InputError, match="closed"):
        graph.cycles(3)
    del graph
    gc.collect()
    others = [make_town().shortest_paths(2).arrays() for _ in range(5)]
    assert distances.tolist() == [0, 1, 2.5, 4.5] != others[0]["distance"].tolist()
    with pytest.raises(ValueError, match="WRITEABLE"):
        distances.flags.writeable = True


def test_attaching_twice(town):
    paths = town.shortest_paths([1])
    assert town.shortest_paths(1).distance(2) == 1
    with pytest.raises(oxbow.InputError, match="detach"):
        town.shortest_paths(2)
    paths.detach()
    with pytest.raises(oxbow.InputError, match="source 9 is not in the graph"):
        town.shortest_paths(9)
    assert town.shortest_paths(2).distance(1) == 4.5
    with pytest.raises(oxbow.InputError, match="was detached"):
        paths.distance(2)
    with pytest.raises(TypeError, match="save"):
        copy.deepcopy(town)


def test_analytics_come_from_their_declarations(town):
    assert {"mosp", "watch", "betweenness"} < set(dir(town)) and not hasattr(town, "pagerank")
    assert town.mosp(1).path(3) == [1, 2, 3]
    assert list(town.analytics) == ["sssp", "mosp"]
    scores = town.betweenness("all")
    assert scores.tables == ["betweenness", "edge-betweenness"]
    assert scores.arrays([4, 2])["score"].tolist() == [3, 0]


def test_betweenness_by_weight_and_of_edges(tmp_path):
    weights = [[1, 1], [1, 1], [1, 2]]
    graph = oxbow.Graph.from_edges(
        [1, 2, 1], [2, 3, 3], weights, objective_names=["toll", "Way km"]
    )
    with pytest.raises(oxbow.InputError, match="no objective is called 'time'"):
        graph.betweenness("all", by="time")
    scores = graph.betweenness("all", by="way km", edge_betweenness=True)
    assert scores.edges().values.tolist() == [[1, 2, 1.5], [1, 3, 0.5], [2, 3, 1.5]]
    with pytest.raises(oxbow.InputError, match=r"takes no .*objective"):
        graph.table("edge-betweenness", objective="toll")
    with pytest.raises(oxbow.InputError, match="negative"):
        graph.update(insert=([3], [1], [[1, -1]]))
    graph.save(tmp_path / "state.h5")
    loaded = oxbow.Graph.load(tmp_path / "state.h5")
    loaded.update(reweight=([1], [3], [[1, 3]]))
    assert loaded.arrays("edge-betweenness")["score"].tolist() == [2, 0, 2]


def test_threads_take_turns(town):
    cycles = town.cycles(3)

    def add_triangles(first):
        for v in range(first, first + 60, 3):
            town.update(insert=([v, v + 1, v + 2], [v + 1, v + 2, v], 1))

    threads = [threading.Thread(target=add_triangles, args=(first,)) for first in (100, 200, 300)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert cycles.counts[3] == 61

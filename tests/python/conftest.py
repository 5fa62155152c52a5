"""tests/cli/python.sh runs these, with the program on the PATH."""

import os
import subprocess

import numpy as np
import pytest

import oxbow

BACKEND = os.environ.get("BACKEND", "cpu")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(*words):
    return subprocess.check_output(["oxbow", *map(str, words)], text=True)


def make_town(**options):
    """1 -> 2 -> 3 -> 4 -> 1, and a slow way from 1 to 3."""
    edges = ([1, 2, 3, 4, 1], [2, 3, 4, 1, 3], [1, 1.5, 2, 1, 7])
    return oxbow.Graph.from_edges(*edges, backend=BACKEND, **options)


@pytest.fixture
def town():
    return make_town()


def random_edges(seed, vertices=60, edges=300):
    """Without loops or repeats, and with two objectives, of which one has zeros and fractions."""
    random = np.random.default_rng(seed)
    pairs = np.unique(random.integers(0, vertices, (edges, 2)), axis=0)
    sources, targets = pairs[pairs[:, 0] < pairs[:, 1]].T
    flips = random.random(len(sources)) < 0.4
    sources, targets = np.where(flips, targets, sources), np.where(flips, sources, targets)
    weights = random.integers(0, 9, (len(sources), 2)) / [10, 1] + [0, 1]
    return sources, targets, weights


def attach_all(graph):
    graph.shortest_paths([0, 5, 9])
    graph.mosp(5)
    graph.watch("all")
    graph.cycles(5)
    graph.betweenness(20, seed=3)


def everything(graph):
    """Every table, to the bit."""
    found = {}
    for name in ("edges", "mosp", "watch", "cycles", "betweenness", "batches"):
        found[name] = {column: values.tolist() for column, values in graph.arrays(name).items()}
    for source in (0, 5, 9):
        for objective in (0, 1):
            tree = graph.arrays("distances", source=source, objective=objective)
            found[source, objective] = [values.tolist() for values in tree.values()]
    return found

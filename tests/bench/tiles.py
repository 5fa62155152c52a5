"""A large map with real streets: copies of a road graph, laid out in a square."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy
from numpy.typing import NDArray

GATES = 32  # the links between two neighbouring copies, in each direction
GATE_WEIGHT = 5000.0
DISTRICT_SHARE = 20  # one in so many vertices is in the district of a side


def gates_of_four_sides(
    roads: scipy.sparse.csr_array, random: np.random.Generator
) -> list[NDArray[Any]]:
    """Each side's are drawn around the vertex that is farthest from the sides before it."""
    search = scipy.sparse.csgraph.dijkstra
    from_sides = [search(roads, indices=int(search(roads, indices=0).argmax()))]
    while len(from_sides) < 4:
        from_sides.append(search(roads, indices=int(np.min(from_sides, axis=0).argmax())))
    size = roads.shape[0] // DISTRICT_SHARE
    return [random.choice(np.argsort(each)[:size], GATES, replace=False) for each in from_sides]


def write_tiles(graph: Path, side: int, out: Path) -> None:
    """The graph's names must be consecutive. Two more objectives are its own, times 0.5 to 1.5."""
    with h5py.File(graph) as file:
        first, count = int(file["graph/vertex"][0]), len(file["graph/vertex"])
        ends = np.stack([file["graph/source"][:], file["graph/target"][:]]) - first
        lengths = file["graph/weight"][0]
    random = np.random.default_rng(1)
    roads = scipy.sparse.csr_array((lengths, tuple(ends)), shape=(count, count))
    east, west, south, north = gates_of_four_sides(roads, random)
    origins = first + count * np.arange(side * side).reshape(side, side, 1)
    gates = np.stack(
        [
            np.append(origins[:, :-1] + east, origins[:-1] + south),
            np.append(origins[:, 1:] + west, origins[1:] + north),
        ]
    )
    ends = np.hstack([*(ends + origin for origin in origins.flat), gates, gates[::-1]])
    lengths = np.append(np.tile(lengths, side * side), np.full(gates.size, GATE_WEIGHT))
    with h5py.File(out, "w") as file:
        file.attrs["format_version"] = 1
        file["graph/vertex"] = first + np.arange(count * side * side)
        file["graph/source"], file["graph/target"] = ends
        weights = file.create_dataset("graph/weight", (3, len(lengths)), float)
        weights[0] = lengths
        for objective in (1, 2):
            weights[objective] = np.ceil(lengths * random.uniform(0.5, 1.5, len(lengths)))

"""The edges of other libraries' graphs and tables, as arrays. None of those is imported here."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oxbow.bindings.errors import InputError

if TYPE_CHECKING:
    import networkx
    import pandas
    import scipy.sparse


class EdgeList(NamedTuple):
    sources: ArrayLike
    targets: ArrayLike
    weights: ArrayLike | None = None
    vertices: ArrayLike | None = None  # which may have no edges
    objective_names: Sequence[Hashable] = ()


def names_of(weights: Hashable | list[Hashable]) -> list[Hashable]:
    return (
        [] if weights is None else list(weights) if isinstance(weights, list | tuple) else [weights]
    )


def of_pandas(
    frame: "pandas.DataFrame",
    source: Hashable,
    target: Hashable,
    weights: Hashable | list[Hashable],
) -> EdgeList:
    names = names_of(weights)
    if weights is None:
        numeric = [name for name in frame.select_dtypes("number") if name not in (source, target)]
        names = [name for name in frame.columns if str(name).lower() == "weight"][:1]
        if numeric and not names and {source, target} <= set(frame.columns):
            raise InputError(
                f"say which of the columns {', '.join(map(repr, numeric))} are weights, "
                f"as in weights={numeric[0]!r}, or weights=[] for none"
            )
    for name in (source, target, *names):
        if (count := list(frame.columns).count(name)) != 1:
            columns = ", ".join(map(repr, frame.columns))
            raise InputError(
                f"{count or 'no'} columns are called {name!r}; the frame has {columns}"
            )
        if (gaps := frame[name].isna()).any():
            raise InputError(f"the column {name!r} has no value in the row {gaps.idxmax()!r}")
    by_edge = frame[names].to_numpy() if names else None
    return EdgeList(frame[source].to_numpy(), frame[target].to_numpy(), by_edge, None, names)


def of_scipy(matrix: "scipy.sparse.sparray") -> EdgeList:
    """Every stored entry is an edge, a zero too. Repeated ones add up, as in scipy."""
    if not hasattr(matrix, "tocoo") or matrix.shape != (matrix.shape[0],) * 2:
        raise InputError("a graph needs a sparse matrix that is square")
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    return EdgeList(entries.row, entries.col, entries.data, np.arange(matrix.shape[0]))


def of_networkx(graph: "networkx.Graph", weights: Hashable | list[Hashable]) -> EdgeList:
    """An edge that lacks an attribute weighs 1, as in NetworkX."""
    edges, names = list(graph.edges(data=True)), names_of(weights)
    if weights is None and any("weight" in data for _, _, data in edges):
        names = ["weight"]
    for name in names:
        if edges and not any(name in data for _, _, data in edges):
            raise InputError(f"no edge has the attribute {name!r}")
    if any(isinstance(node, tuple) for node in graph):
        raise InputError(
            "nodes must be numbers or str; see networkx.convert_node_labels_to_integers"
        )
    by_edge = [[data.get(name, 1) for name in names] for _, _, data in edges]
    sources, targets = ([edge[end] for edge in edges] for end in (0, 1))
    shaped = np.array(by_edge, object).reshape(len(edges), len(names)) if names else None
    return EdgeList(sources, targets, shaped, list(graph), names)

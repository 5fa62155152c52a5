"""Oxbow keeps graph results exact under batches of edge changes. docs/python.md is its manual."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oxbow.bindings.analytics import (
        Analytic,
        Betweenness,
        Cycles,
        Matrix,
        Paths,
        Reach,
        TemporalCycles,
    )
    from oxbow.bindings.context import Progress
    from oxbow.bindings.dlpack import DeviceArray
    from oxbow.bindings.errors import InputError, InputWarning, MachineError
    from oxbow.bindings.graph import Graph, Statistics
    from oxbow.bindings.tables import Results, Table, read_results

    __version__: str

__all__ = [
    "Analytic",
    "Betweenness",
    "Cycles",
    "DeviceArray",
    "Graph",
    "InputError",
    "InputWarning",
    "MachineError",
    "Matrix",
    "Paths",
    "Progress",
    "Reach",
    "Results",
    "Statistics",
    "Table",
    "TemporalCycles",
    "read_results",
]


def __getattr__(name: str) -> object:
    """The bindings are imported on first use, since the commands need neither them nor cffi."""
    if name == "__version__":
        return importlib.import_module("oxbow.bindings.library").version()
    if name in __all__:
        for module in ("errors", "context", "tables", "analytics", "graph"):
            if found := getattr(importlib.import_module(f"oxbow.bindings.{module}"), name, None):
                return found
    raise AttributeError(f"module 'oxbow' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__

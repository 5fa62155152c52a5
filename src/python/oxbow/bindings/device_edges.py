"""Arrays on a GPU as an oxbow_edges. Their own library casts and joins them, there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oxbow.bindings.context import Device
from oxbow.bindings.dlpack import Imported, gpu_of
from oxbow.bindings.edges import Changes, Part, joined_weights, part_of, weights_by_edge
from oxbow.bindings.errors import InputError
from oxbow.bindings.library import Pointer, ffi, library

CTYPES = {
    "sources": "int64_t *",
    "targets": "int64_t *",
    "weights": "double *",
    "operations": "uint8_t *",
}


class DeviceEdges:
    """Changes by their operation, of which some are on the GPU of `sample`."""

    def __init__(self, changes: Sequence[tuple[str, Changes]], sample: object) -> None:
        import array_api_compat

        self.gpu = gpu_of(sample)
        try:
            self._xp = xp = array_api_compat.array_namespace(sample)
        except TypeError:
            raise InputError(
                f"a {type(sample).__name__} on a GPU must first become an array of CuPy or "
                "PyTorch, by their from_dlpack"
            ) from None
        self._where = {"device": array_api_compat.device(sample)}
        parts = [self._part_of(*each) for each in changes]
        parts = [part for part in parts if len(part.sources) > 0] or parts[:1]
        self._columns = {
            end: self._joined([getattr(p, end) for p in parts]) for end in ("sources", "targets")
        }
        self._objectives = 0
        weights = joined_weights(
            parts, lambda shape: xp.ones(shape, dtype=xp.float64, **self._where), self._joined
        )
        if weights is not None:
            self._columns["weights"], self._objectives = (
                xp.reshape(weights, (-1,)),
                weights.shape[1],
            )
        self._columns["operations"] = self._joined(
            [xp.full((len(p.sources),), p.operation, dtype=xp.uint8, **self._where) for p in parts]
        )
        self._kept: list[Imported] = []

    def _joined(self, arrays: list[Any]) -> Any:  # noqa: ANN401
        return arrays[0] if len(arrays) == 1 else self._xp.concat(arrays)

    def _cast(self, values: object, what: str, kinds: tuple[str, ...], dtype: object) -> Any:  # noqa: ANN401
        if gpu_of(values) not in (None, self.gpu):
            raise InputError("the arrays are on different GPUs")
        try:
            array = self._xp.asarray(
                np.asarray(values) if gpu_of(values) is None else values, **self._where
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"the {what} cannot join arrays on a GPU: {error}") from None
        if not self._xp.isdtype(array.dtype, kinds):
            raise InputError(
                f"the {what} are {array.dtype}, but on a GPU they must be {' or '.join(kinds)}"
            )
        array = self._xp.astype(array, dtype, copy=False)
        if array.dtype != dtype:
            raise InputError("the arrays' library must allow numbers of 64 bits")
        return array

    def _vertices(self, values: object, what: str) -> Any:  # noqa: ANN401
        array = self._cast(values, what, ("integral",), self._xp.int64)
        if array.ndim > 1:
            raise InputError(f"the {what} have the shape {tuple(array.shape)}, not one dimension")
        return self._xp.reshape(array, (-1,))

    def _weights(self, values: object, sources: ArrayLike, count: int) -> Any:  # noqa: ANN401
        array = self._cast(
            values, "weights", ("integral", "real floating", "bool"), self._xp.float64
        )
        return weights_by_edge(self._xp, array, sources, count)

    def _part_of(self, operation: str, changes: Changes) -> Part:
        return part_of(operation, changes, self._vertices, self._weights)

    def pointer_for(self, device: Device) -> Pointer:
        """It lasts as long as this does."""
        if device.gpu != self.gpu:
            own = "the CPU" if device.gpu is None else f"GPU {device.gpu}"
            raise InputError(f"the arrays are on GPU {self.gpu}, but the graph is on {own}")
        edges = ffi.new(
            "oxbow_edges *", {"memory": library().OXBOW_DEVICE, "objectives": self._objectives}
        )
        edges.count = len(self._columns["sources"])
        for name, array in self._columns.items():
            imported = Imported(array, device.stream)
            if not imported.is_contiguous:
                imported = Imported(self._xp.concat([array[:1], array[1:]]), device.stream)
            self._kept.append(imported)
            setattr(edges, name, ffi.cast(CTYPES[name], imported.address))
        return edges

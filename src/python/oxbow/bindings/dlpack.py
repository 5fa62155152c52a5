"""Arrays in a GPU's memory, to and from other libraries by DLPack."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oxbow.bindings.errors import InputError
from oxbow.bindings.library import Pointer, ffi

CUDA, CUDA_MANAGED = 2, 13  # DLPack's types of device

_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def tensor_in(capsule: object) -> Pointer:
    """Its DLTensor, as long as the capsule lasts."""
    return ffi.cast("DLTensor *", _pointer_in(capsule, b"dltensor"))


def gpu_of(values: Any) -> int | None:  # noqa: ANN401
    """The number of the GPU that an array is on."""
    if type(values) is np.ndarray or not hasattr(values, "__dlpack_device__"):
        return None
    kind, number = values.__dlpack_device__()
    return int(number) if kind in (CUDA, CUDA_MANAGED) else None


class Imported:
    """Another library's array of one dimension, which is ready in the order of `stream`."""

    def __init__(self, array: Any, stream: int) -> None:  # noqa: ANN401
        try:
            self._capsule = array.__dlpack__(stream=stream)
        except (BufferError, RuntimeError) as error:
            raise InputError(f"an array cannot be taken from the GPU: {error}") from None
        tensor = tensor_in(self._capsule)
        self.is_contiguous = not tensor.strides or tensor.shape[0] < 2 or tensor.strides[0] == 1
        self.address = int(ffi.cast("uintptr_t", tensor.data)) + tensor.byte_offset


class DeviceArray:
    """A column in a GPU's memory, for cupy.from_dlpack, torch.from_dlpack and the like."""

    def __init__(self, memory: NDArray[Any], gpu: int) -> None:
        """NumPy takes `memory` for the host's, so it must never read that."""
        self._memory, self._gpu = memory, gpu
        self.shape, self.dtype = memory.shape, memory.dtype

    def __len__(self) -> int:
        return len(self._memory)

    def __repr__(self) -> str:
        return f"<oxbow.DeviceArray: {len(self):,} of {self.dtype}, on GPU {self._gpu}>"

    def __array__(self, *arguments: object, **options: object) -> None:
        raise TypeError("this column is on a GPU; take it by DLPack, or ask for it on the host")

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self._gpu

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: object = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """It is finished, and so ready on any stream. NumPy's capsule keeps the table alive."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("this column can be shared on its GPU, but not copied")
        capsule = self._memory.__dlpack__()
        tensor = tensor_in(capsule)
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule

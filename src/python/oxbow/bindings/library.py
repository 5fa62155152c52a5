"""Loading liboxbow, with the declarations of its own header, and spelling settings for it."""

import datetime
import functools
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import cffi

from oxbow.bindings.errors import InputError

Pointer = Any  # one of cffi's objects

# Of oxbow_mpi.h, which needs mpi.h.
FOR_RANKS = """oxbow_status oxbow_context_create_fortran(int, const oxbow_context_options *,
                                                         oxbow_context **);"""

# With its device and its type of element spelled out.
DLPACK = """typedef struct { void *data; int32_t device_type, device_id, ndim; uint32_t dtype;
                             int64_t *shape, *strides; uint64_t byte_offset; } DLTensor;"""

ffi = cffi.FFI()


def prefix() -> Path:
    """A wheel is its own. Otherwise it is that of the program on the PATH."""
    package = Path(__file__).resolve().parent.parent
    if (package / "include").is_dir():
        return package
    if program := shutil.which("oxbow"):
        return Path(program).resolve().parent.parent
    raise ImportError(
        "liboxbow was not found: install the package with pip, or put oxbow on the PATH"
    )


@functools.cache
def library() -> Any:  # noqa: ANN401
    header = (prefix() / "include/oxbow.h").read_text(encoding="utf-8")
    not_c = r"(?s:#ifdef __cplusplus.*?#endif)|^#.*|__attribute__\(\(.*\)\)"
    ffi.cdef(re.sub(not_c, "", header, flags=re.MULTILINE) + FOR_RANKS + DLPACK)
    for path in (*prefix().glob("lib*/liboxbow.so"), *prefix().glob("lib/*/liboxbow.so")):
        # It must outlast the interpreter: OpenMP's threads and MPI_Finalize still run its code.
        return ffi.dlopen(str(path), os.RTLD_NOW | os.RTLD_NODELETE)
    raise ImportError(f"there is no liboxbow.so under {prefix()}")


def text_at(pointer: Pointer) -> str | None:
    return ffi.string(pointer).decode(errors="replace") if pointer else None


def version() -> str:
    """The library's, without its commit."""
    return str(text_at(library().oxbow_version())).split()[0]


def listed(name_of: Callable[[int], Pointer]) -> list[str]:
    """All that a function such as oxbow_table_name gives."""
    names: list[str] = []
    while name := text_at(name_of(len(names))):
        names.append(name)
    return names


def encoded(text: str | os.PathLike[str]) -> bytes:
    if b"\0" in (result := os.fsencode(text)):
        raise InputError(f"{text!r} has a zero byte")
    return result


def quoted(item: object) -> str:
    """As an item of a list, where it is no keyword either."""
    text = str(item)
    needs_quotes = re.search(r'[,"]|^\s|\s$|^all$', text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def spelled(value: object) -> bytes:
    """An option's value as the command line would have it."""
    if isinstance(value, str | os.PathLike):
        return encoded(value)
    if isinstance(value, datetime.timedelta):
        return encoded(str(value.total_seconds()))
    return encoded(",".join(map(quoted, value)) if isinstance(value, Iterable) else str(value))


class Settings:
    """Keyword arguments as oxbow_setting. `pointer` lasts as long as this does."""

    def __init__(self, options: Mapping[str, object]) -> None:
        library()
        self._texts = [
            (
                ffi.new("char[]", encoded(name.replace("_", "-"))),
                ffi.NULL if value is True else ffi.new("char[]", spelled(value)),
            )
            for name, value in options.items()
            if value is not None and value is not False
        ]
        self.pointer = ffi.new("oxbow_setting[]", [*self._texts, (ffi.NULL,)])

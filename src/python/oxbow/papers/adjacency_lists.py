"""TUDataset's graphs as adjacency lists in a zip file, a form that the program does not read.

NAME.txt holds the number of graphs. Each then has a line with its size, and one for each vertex: a
tag, its degree, and its neighbours from 0.
"""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from oxbow.studies.errors import BadStudyError

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError)


def find_lists(archive: Path, name: str) -> str | None:
    """The member that holds them. No edge list begins with a lone number."""
    if not archive.is_file():
        return None
    try:
        with zipfile.ZipFile(archive) as opened:
            for member in opened.namelist():
                if PurePosixPath(member).name == f"{name}.txt":
                    with opened.open(member) as lines:
                        return member if lines.readline(100).strip().isdigit() else None
    except (*DAMAGE, RuntimeError):  # the program reads it, or says what is wrong with it
        pass
    return None


def write_graph(lines: Iterator[bytes], out: Path, first_name: int) -> None:
    import h5py
    import numpy as np

    rows: list[Any] = []
    for _ in range(int(next(lines))):
        offset, size = first_name + len(rows), int(next(lines).split()[0])
        for _ in range(size):
            numbers = np.fromstring(next(lines), dtype=np.int32, sep=" ")
            rows.append(offset + np.sort(numbers[2 : 2 + numbers[1]]))
            if len(rows[-1]) != numbers[1]:
                raise ValueError(f"vertex {len(rows)} has fewer neighbours than it says")
    names = first_name + np.arange(len(rows), dtype=np.int32)
    targets = np.concatenate(rows)
    with h5py.File(out, "w") as file:
        file.attrs.update({"format_version": 1, "one_based": first_name})
        file["graph/vertex"] = names
        file["graph/source"] = np.repeat(names, [len(row) for row in rows])
        file["graph/target"] = targets


def convert_lists(archive: Path, member: str, out: Path, first_name: int = 1) -> None:
    """Joins the graphs into one, as HDF5. Its names run from 1, as TUDataset's do, or from 0."""
    try:
        with zipfile.ZipFile(archive) as opened, opened.open(member) as lines:
            write_graph(lines, out, first_name)
    except (*DAMAGE, ValueError, IndexError, StopIteration) as error:
        cause = str(error) or "it ends early"
        raise BadStudyError(f"{member} in {archive} is not adjacency lists: {cause}") from error

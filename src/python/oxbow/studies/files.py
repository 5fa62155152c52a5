"""Telling whether a study's inputs have changed, and writing its notes whole."""

import hashlib
import json
import os
from pathlib import Path

from oxbow.studies.errors import BadStudyError

# The program lists an input's files only after it has read them all, which is too slow before each
# run. So these follow ox_source_find_beside: the files that are read with one of this ending.
PACKINGS = (".gz", ".bz2", ".xz", ".zst")
CSR = "RowPtr.txt"
COMPANIONS = {
    CSR: ("ColInd.txt", "Values.txt"),
    "_A.txt": ("_graph_indicator.txt",),
    ".e": (".v", ".properties"),
}


def packing_of(path: Path) -> str:
    return path.suffix if path.suffix in PACKINGS else ""


def has_ending(path: Path, ending: str) -> bool:
    return path.name.removesuffix(packing_of(path)).lower().endswith(ending.lower())


def look_for(name: str, packing: str = "") -> Path | None:
    """The file under this packing, or else plain, or else gzipped."""
    paths = (Path(name + each) for each in (packing, "", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def companions_of(path: Path) -> list[Path]:
    packing = packing_of(path)
    found = (
        look_for(str(path)[: -len(ending + packing)] + other, packing)
        for ending, others in COMPANIONS.items()
        if has_ending(path, ending)
        for other in others
    )
    return [companion for companion in found if companion]


def files_of(path: Path) -> list[Path]:
    """The name is that of a file, a text CSR's prefix, a batch folder, or ARCHIVE/MEMBER."""
    if main := path if path.is_file() else look_for(f"{path}{CSR}"):
        return [main, *companions_of(main)]
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.exists())
    if path.exists():  # a pipe or a device
        return [path]
    if archives := [parent for parent in path.parents if parent.is_file()]:
        return archives
    raise BadStudyError(f"there is no file {path}")


def stamps(path: Path) -> list[tuple[int, int]]:
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files_of(path)]


def digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def write_whole(path: Path, text: str) -> None:
    """The file is never seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_text(text)
    partial.replace(path)

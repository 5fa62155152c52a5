"""The manifest of data sets: where each is published, and how to know it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from oxbow.studies.errors import BadStudyError
from oxbow.studies.program import recipe_keys
from oxbow.studies.study_file import (
    check_keys,
    mapping,
    positive,
    read_mapping,
    require_keys,
    whole,
)

NEEDED = ("publisher", "address", "citation")
KEYS = (*NEEDED, "vertices", "edges", "within", "sha256", "stand-in")


def sha256_of(path: Path) -> str:
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hashed.update(block)
    return hashed.hexdigest()


@dataclass(frozen=True)
class Dataset:
    name: str
    publisher: str
    address: str
    citation: str
    size: tuple[int, int] | None  # vertices and directed edges
    within: float  # the share by which a size from rounded means may be off
    sha256: str | None
    stand_in: dict[str, str]  # a kind and options of `oxbow generate graph`, or nothing

    @property
    def archive(self) -> str:
        return Path(urlsplit(self.address).path).name

    def has_size(self, vertices: int, edges: int) -> bool:
        if self.size is None:
            return False
        pairs = zip((vertices, edges), self.size, strict=True)
        return all(abs(found - listed) <= self.within * listed for found, listed in pairs)

    def shown_size(self) -> str:
        if self.size is None:
            return "no listed size"
        about = "about " if self.within else ""
        return f"{about}{self.size[0]:,} vertices and {self.size[1]:,} edges"

    def find(self, folder: Path) -> Path | None:
        """The user's copy, in the form that is quickest to read."""
        places = (folder, folder / self.name, folder / self.name / "raw")
        names = [self.name + ending for ending in (".h5", "_RowPtr.txt", ".mtx", "_A.txt")]
        paths = (place / name for name in (*names, self.archive) for place in places)
        return next((path for path in paths if path.is_file()), None)


def read_stand_in(entry: dict[str, Any], where: str) -> dict[str, str]:
    if "stand-in" not in entry:
        return {}
    recipe = {key: entry[key] for key in ("vertices", "edges") if key in entry}
    recipe |= mapping(entry["stand-in"], f"the stand-in of {where}")
    known = [key for key in recipe_keys("graph") if key != "objectives"]  # each case has its own
    check_keys(recipe, known, f"the stand-in of {where}")
    require_keys(recipe, ("kind", "vertices", *recipe), f"the stand-in of {where}")
    return recipe


def read_dataset(name: str, entry: dict[str, Any], where: str) -> Dataset:
    check_keys(entry, KEYS, where)
    is_sized = "vertices" in entry or "edges" in entry or "sha256" not in entry
    require_keys(entry, (*NEEDED, *(("vertices", "edges") if is_sized else ())), where)
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise BadStudyError(f"{where} needs a name that suits a file")
    if not re.fullmatch(r"https?://[\w.:-]+/([^\s?#]*/)?\w[^\s/?#]*", entry["address"]):
        raise BadStudyError(f"the address of {where} must be that of a file, by http or https")
    if "sha256" in entry and not re.fullmatch(r"[0-9a-f]{64}", str(entry["sha256"])):
        raise BadStudyError(f"the sha256 of {where} must be 64 digits from 0 to f")
    return Dataset(
        name,
        entry["publisher"],
        entry["address"],
        entry["citation"],
        (whole(entry["vertices"], "vertices"), whole(entry["edges"], "edges"))
        if is_sized
        else None,
        positive(entry["within"], "within") if "within" in entry else 0,
        entry.get("sha256"),
        read_stand_in(entry, where),
    )


def read_manifest(path: Path) -> dict[str, Dataset]:
    datasets = {}
    for name, entry in read_mapping(path, "a manifest").items():
        where = f"'{name}' in {path.name}"
        datasets[name] = read_dataset(name, mapping(entry, where), where)
    return datasets

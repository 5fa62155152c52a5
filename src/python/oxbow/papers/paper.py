"""A paper's study file: its cases, and the figures that were published for them."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from oxbow.papers.manifest import Dataset, read_manifest
from oxbow.studies.errors import BadStudyError
from oxbow.studies.program import kinds_of
from oxbow.studies.study_file import (
    check_choice,
    check_keys,
    mapping,
    positive,
    read_mapping,
    require_keys,
    whole,
)

NEEDED = ("paper", "published-by", "published-on", "manifest")
FIGURES = ("published-ms", "published-end-to-end-s")
CASE_KEYS = ("graph", "objectives", "cycles", "batch", *FIGURES)


@dataclass(frozen=True)
class Case:
    dataset: Dataset
    is_paths: bool  # or cycles
    k: int  # the objectives, or the longest cycle
    batch: str  # such as safe-50000, or nothing for a computation from scratch
    published_ms: str  # as they were printed, or nothing
    published_end_to_end_s: str

    @property
    def name(self) -> str:
        return f"{self.dataset.name}/K{self.k}/{self.batch or 'static'}"

    def matches(self, pattern: str) -> bool:
        return fnmatchcase(self.name, pattern) or fnmatchcase(self.name, f"{pattern}/*")


def read_case(entry: dict[str, Any], datasets: dict[str, Dataset], where: str) -> Case:
    check_keys(entry, CASE_KEYS, where)
    require_keys(entry, ("graph", *entry), where)
    check_choice(entry["graph"], list(datasets), "graph")
    if len(keys := entry.keys() & {"objectives", "cycles"}) != 1:
        raise BadStudyError(f"{where} needs either 'objectives' or 'cycles'")
    key = keys.pop()
    k = whole(entry[key], key)
    kinds, batch = kinds_of("updates"), entry.get("batch", "")
    if batch and not re.fullmatch(rf"({'|'.join(kinds)})-[1-9][0-9]*", batch):
        raise BadStudyError(
            f"'batch' is KIND-CHANGES, with one of {', '.join(kinds)}, not '{batch}'"
        )
    for figure in entry.keys() & FIGURES:
        positive(entry[figure], figure)
    figures = (entry.get(figure, "") for figure in FIGURES)
    return Case(datasets[entry["graph"]], key == "objectives", k, batch, *figures)


class Paper:
    def __init__(self, path: Path) -> None:
        study = read_mapping(path, "a study file")
        check_keys(study, (*NEEDED, "note", "cases"), "a paper's study file")
        require_keys(study, NEEDED, "a paper's study file")
        if not isinstance(study.get("cases"), list) or not study["cases"]:
            raise BadStudyError("'cases' must be a list of at least one")
        self.name = path.stem
        self.title, self.note = str(study["paper"]), str(study.get("note", ""))
        self.published_by, self.published_on = (
            str(study["published-by"]),
            str(study["published-on"]),
        )
        datasets = read_manifest(path.parent / study["manifest"])
        self.cases: list[Case] = []
        for number, entry in enumerate(study["cases"], 1):
            case = read_case(mapping(entry, f"case {number}"), datasets, f"case {number}")
            if any(case.name == earlier.name for earlier in self.cases):
                raise BadStudyError(f"{case.name} is listed twice")
            self.cases.append(case)

    def matching(self, pattern: str) -> list[Case]:
        if found := [case for case in self.cases if case.matches(pattern)]:
            return found
        raise BadStudyError(f"no case is called '{pattern}'; --list names them")

    def select(self, only: list[str], skip: list[str]) -> list[Case]:
        wanted = {case.name for pattern in only or ["*"] for case in self.matching(pattern)}
        wanted -= {case.name for pattern in skip for case in self.matching(pattern)}
        if not wanted:
            raise BadStudyError("--skip leaves no case")
        return [case for case in self.cases if case.name in wanted]

    def assign(self, given: list[tuple[str, Path]]) -> dict[str, Path]:
        """By the cases' names. Of several that match, the last counts."""
        return {case.name: path for pattern, path in given for case in self.matching(pattern)}

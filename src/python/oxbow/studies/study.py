"""A study file with a sweep: its rank counts, and a sweep for each of its cases."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from oxbow.papers.manifest import Dataset, read_manifest
from oxbow.studies.errors import BadStudyError, say
from oxbow.studies.program import ask, input_keys, options_of
from oxbow.studies.study_file import check_choice, check_keys, mapping, read_mapping, whole
from oxbow.studies.sweep import Sweep

CASE_KEYS = ("repeats", "warm-up", "recompute", "generate-graph", "generate-updates", "dataset")
KEYS = ("scaling", "ranks", "threads", "folder", *CASE_KEYS, "manifest", "cases")
SERIES = ("first", "step", "count")


def word_for(value: object, key: str) -> str:
    """A case's option as the command line takes it. A mapping is a series of numbers."""
    if isinstance(value, dict):
        check_keys(value, SERIES, f"'{key}'")
        if not isinstance(first := value.get("first"), str) or not first.isdecimal():
            raise BadStudyError(f"'first' takes a whole number from 0, not '{first or ''}'")
        step, count = whole(value.get("step", "1"), "step"), whole(value.get("count", ""), "count")
        value = [int(first) + step * index for index in range(count)]
    if not isinstance(value, list):
        return str(value)
    csv.writer(line := io.StringIO(), lineterminator="").writerow(value)
    return line.getvalue()


def read_case(name: str, entry: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its options of `oxbow run`, and its keys of the sweep."""
    where = f"the case '{name}'"
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise BadStudyError(f"{where} needs a name that suits a folder")
    case = mapping(entry, where)
    files = input_keys()
    known = [key for key, value in options_of("run").items() if key in files or "FILE" not in value]
    check_keys(case, (*known, *CASE_KEYS), where)
    if empty := [key for key, value in case.items() if not value]:
        raise BadStudyError(f"{where} needs a value for '{empty[0]}'")
    options = {key: word_for(case[key], key) for key in case if key not in (*CASE_KEYS, *files)}
    options |= {key: case[key] for key in files if key in case}
    return options, {key: case[key] for key in CASE_KEYS if key in case}


class Study:
    """Without `cases` it has one sweep, whose name is empty. `data` is the folder of data sets."""

    def __init__(self, path: Path, data: Path) -> None:
        self.path, self.data = path.absolute(), data.absolute()
        options = read_mapping(path, "a study file")
        if "sweep" not in options:
            raise BadStudyError("it has no 'sweep'; 'oxbow run' takes a study without one")
        shared = mapping(options.pop("sweep"), "'sweep'")
        check_keys(options, options_of("run"), "a study file")
        if series := [key for key, value in options.items() if isinstance(value, dict)]:
            raise BadStudyError(f"'{series[0]}' takes values; only a case takes a series")
        check_keys(shared, KEYS, "'sweep'")
        self.folder = (self.path.parent / str(shared.get("folder", path.stem))).resolve()
        self.has_cases = "cases" in shared
        entries = mapping(shared.get("cases", {}), "'cases'")
        if self.has_cases and not entries:
            raise BadStudyError("'cases' must hold at least one")
        cases = {name: read_case(name, entry) for name, entry in entries.items()} or {"": ({}, {})}
        self.datasets: dict[str, Dataset] = {}
        self.sweeps: dict[str, Sweep] = {}
        for name, (own, keys) in cases.items():
            if "dataset" in (keys := shared | keys):
                given = options | own
                role = "events" if "every" in given and "events" not in given else "graph"
                if role == "graph" and ("graph" in given or "generate-graph" in keys):
                    raise BadStudyError("give one of 'graph', 'generate-graph' and 'dataset'")
                dataset = self.datasets[name] = self.dataset(keys)
                own = own | {role: str(dataset.find(self.data) or self.data / dataset.archive)}
            self.sweeps[name] = Sweep(self.path, self.folder / name, options, own, keys)
        first = next(iter(self.sweeps.values()))
        self.ranks, self.threads, self.is_weak = first.ranks, first.threads, first.is_weak
        for sweep in self.ready().values():
            for ranks in self.ranks:
                sweep.fingerprint(ranks)  # refuses a file that is not there

    def dataset(self, keys: dict[str, Any]) -> Dataset:
        if "manifest" not in keys:
            raise BadStudyError("'dataset' needs the key 'manifest' in 'sweep'")
        datasets = read_manifest(self.path.parent / str(keys["manifest"]))
        check_choice(keys["dataset"], list(datasets), "dataset")
        return datasets[keys["dataset"]]

    def lacking(self) -> dict[str, Dataset]:
        """The data sets that are yet to be downloaded, by case."""
        return {name: each for name, each in self.datasets.items() if not each.find(self.data)}

    def ready(self) -> dict[str, Sweep]:
        lacking = self.lacking()
        return {name: sweep for name, sweep in self.sweeps.items() if name not in lacking}

    def fetch(self, dry_run: bool) -> None:
        """Downloads the data sets that are missing, and warns of a file of another size."""
        from oxbow.papers.graphs import get

        for dataset in {each.name: each for each in self.datasets.values()}.values():
            if path := dataset.find(self.data):
                facts = json.loads(ask("info", str(path), "--directed", "--json"))
                size = facts.get("vertices", 0), facts.get("edges", 0)
                if dataset.size and not dataset.has_size(*size):
                    say(f"warning: {path} is not {dataset.name}, which has {dataset.shown_size()}")
            elif dry_run:
                print(f"# download {dataset.address} into {self.data}, and then run its cases")
            else:
                get(dataset, self.data, self.folder / "inputs")

"""A study file's sweep: its rank counts, and the commands that each of them takes."""

import difflib
import hashlib
import json
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

KEYS = (
    *("scaling", "ranks", "repeats", "warm-up", "recompute", "threads", "folder"),
    *("generate-graph", "generate-updates"),
)
GROWING = {"graph": "vertices", "updates": "changes"}  # with the ranks, in weak scaling


class BadStudyError(Exception):
    """The user's to mend."""


@dataclass(frozen=True)
class Step:
    """A command of oxbow's that writes one file, and only once that is whole."""

    arguments: list[str]
    output: Path


def check_keys(given: Iterable[object], known: Iterable[str], where: str) -> None:
    names = list(known)
    for key in given:
        if key not in names:
            near = difflib.get_close_matches(str(key), names, 1)
            hint = f"did you mean '{near[0]}'?" if near else f"it takes {', '.join(names)}"
            raise BadStudyError(f"{where} has no key '{key}'; {hint}")


def options_of(command: str) -> list[str]:
    text = subprocess.check_output(["oxbow", command, "--help"], text=True)
    return re.findall(r"^  --([a-z-]+)", text, re.MULTILINE)


def whole(value: object, key: str, least: int = 1) -> int:
    if not isinstance(value, str) or not value.isdecimal() or int(value) < least:
        raise BadStudyError(f"'{key}' takes whole numbers from {least}, not '{value}'")
    return int(value)


def flag(value: object, key: str) -> bool:
    if value not in ("true", "false"):
        raise BadStudyError(f"'{key}' is true or false, not '{value}'")
    return value == "true"


def mapping(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadStudyError(f"{what} must hold 'key: value' lines")
    return value


def listed(value: Any) -> list[Any]:  # noqa: ANN401
    return value if isinstance(value, list) else [value]


class Sweep:
    """Values stay text, as oxbow itself reads them."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        try:
            self.options = mapping(yaml.load(path.read_text(), yaml.BaseLoader), "a study file")
        except (OSError, UnicodeError, yaml.YAMLError) as error:
            raise BadStudyError(str(error)) from error
        if "sweep" not in self.options:
            raise BadStudyError("it has no 'sweep'; 'oxbow run' takes a study without one")
        sweep = self.settings = mapping(self.options.pop("sweep"), "'sweep'")
        check_keys(self.options, options_of("run"), "a study file")
        check_keys(sweep, KEYS, "'sweep'")
        if sweep.get("scaling", "strong") not in ("strong", "weak"):
            raise BadStudyError(f"'scaling' is strong or weak, not '{sweep['scaling']}'")
        self.is_weak = sweep.get("scaling") == "weak"
        self.ranks = sorted({whole(each, "ranks") for each in listed(sweep.get("ranks", []))})
        if not self.ranks:
            raise BadStudyError("'sweep' needs 'ranks', such as [1, 2, 4, 8]")
        self.repeats = whole(sweep.get("repeats", "3"), "repeats")
        self.warms_up = flag(sweep.get("warm-up", "true"), "warm-up")
        self.recomputes = flag(sweep.get("recompute", "false"), "recompute")
        self.threads = whole(sweep["threads"], "threads") if "threads" in sweep else None
        self.folder = (self.path.parent / str(sweep.get("folder", path.stem))).resolve()
        self.recipes = {
            what: mapping(sweep[f"generate-{what}"], f"'generate-{what}'")
            for what in GROWING
            if f"generate-{what}" in sweep
        }
        self.check_inputs()

    def check_inputs(self) -> None:
        for what, recipe in self.recipes.items():
            known = set(options_of("generate")) - {"out", "graph", "quiet"}
            check_keys(recipe, sorted(known), f"'generate-{what}'")
            whole(recipe.get(GROWING[what], ""), GROWING[what])
            if what in self.options:
                raise BadStudyError(f"give '{what}' or 'generate-{what}', not both")
            if "kind" not in recipe:
                raise BadStudyError(f"'generate-{what}' needs a 'kind'")
        if "graph" not in self.recipes and "graph" not in self.options:
            raise BadStudyError("a sweep needs 'graph' or 'generate-graph'")
        if "graph" in self.options and self.is_weak != ("{ranks}" in self.options["graph"]):
            raise BadStudyError("'graph' has {ranks} in its name if, and only if, scaling is weak")
        for ranks in self.ranks:
            for path in self.given_files(ranks):
                if not path.exists():
                    raise BadStudyError(f"there is no file {path}")

    def files(self, what: str, ranks: int) -> list[Path]:
        if what in self.recipes:
            size = f"-{ranks}" if self.is_weak else ""
            return [self.folder / "inputs" / f"{what}{size}.{'h5' if what == 'graph' else 'txt'}"]
        names = listed(self.options.get(what, []))
        return [self.path.parent / str(name).replace("{ranks}", str(ranks)) for name in names]

    def generated(self) -> list[Path]:
        """The generated inputs that exist, for any rank count."""
        names = re.compile(r"graph(-\d+)?\.h5|updates(-\d+)?\.txt")
        found = self.folder.glob("inputs/*")
        given = {path.resolve() for ranks in self.ranks for path in self.given_files(ranks)}
        return [path for path in found if names.fullmatch(path.name) and path not in given]

    def given_files(self, ranks: int) -> list[Path]:
        given = [what for what in GROWING if what not in self.recipes]
        return [path for what in given for path in self.files(what, ranks)]

    def inputs(self, ranks: int) -> list[Step]:
        steps = []
        for what, recipe in self.recipes.items():
            size = int(recipe[GROWING[what]]) * (ranks if self.is_weak else 1)
            settings: Mapping[str, object] = recipe | {GROWING[what]: size}
            words = [f"--{key}={value}" for key, value in settings.items() if key != "kind"]
            if what == "graph":
                words = [recipe["kind"], *words]
            else:
                words += [f"--kind={recipe['kind']}", f"--graph={self.files('graph', ranks)[0]}"]
                shared = ("undirected", "directed", "format", "columns", "skip-lines")
                words += [f"--{key}={self.options[key]}" for key in shared if key in self.options]
            output = self.files(what, ranks)[0]
            steps.append(Step(["generate", what, *words, f"--out={output}"], output))
        return steps

    def run(self, ranks: int, name: str, *options: str) -> Step:
        output = self.folder / f"ranks-{ranks}" / f"{name}.h5"
        inputs = [f"--{what}={path}" for what in GROWING for path in self.files(what, ranks)]
        return Step(["run", str(self.path), *inputs, *options, f"--out={output}"], output)

    def measured(self, ranks: int) -> list[Step]:
        steps = [self.run(ranks, f"run-{repeat + 1}") for repeat in range(self.repeats)]
        extra = [self.run(ranks, "recompute", "--strategy=recompute")] if self.recomputes else []
        return steps + extra

    def fingerprint(self, ranks: int) -> str:
        """Of all that one rank count's results depend on. More ranks or repeats leave it alone."""
        files = [(path.stat().st_size, path.stat().st_mtime) for path in self.given_files(ranks)]
        facts = (self.options, self.recipes, self.is_weak, self.threads, files)
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

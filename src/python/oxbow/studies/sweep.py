"""The sweep of one case: its rank counts, and the commands that each of them takes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from oxbow.studies.errors import BadStudyError
from oxbow.studies.files import digest, files_of
from oxbow.studies.launch import Step, backend_for
from oxbow.studies.program import input_keys, kinds_of, options_of, recipe_keys
from oxbow.studies.study_file import (
    check_choice,
    check_keys,
    flag,
    listed,
    mapping,
    require_keys,
    whole,
)

SIZES = {"graph": "vertices", "updates": "changes"}  # what each recipe must give
GROWING = ("vertices", "edges", "changes")  # with the ranks, in weak scaling


class Sweep:
    def __init__(
        self,
        path: Path,
        folder: Path,
        shared: dict[str, Any],
        own: dict[str, Any],
        sweep: dict[str, Any],
    ) -> None:
        """`oxbow run` reads the `shared` options from the file at `path`. The case's `own` go on
        its command line, and prevail."""
        self.path, self.folder, self.own, self.options = path, folder, own, shared | own
        self.check_options()
        check_choice(sweep.get("scaling", "strong"), ("strong", "weak"), "scaling")
        self.is_weak = sweep.get("scaling") == "weak"
        self.ranks = sorted({whole(each, "ranks") for each in listed(sweep.get("ranks", []))})
        if not self.ranks:
            raise BadStudyError("'sweep' needs 'ranks', such as [1, 2, 4, 8]")
        self.repeats = whole(sweep.get("repeats", "3"), "repeats")
        self.warms_up = flag(sweep.get("warm-up", "true"), "warm-up")
        self.recomputes = flag(sweep.get("recompute", "false"), "recompute")
        self.threads = whole(sweep["threads"], "threads") if "threads" in sweep else None
        self.recipes = {
            what: mapping(sweep[f"generate-{what}"], f"'generate-{what}'")
            for what in SIZES
            if f"generate-{what}" in sweep
        }
        self.check_inputs()

    def check_options(self) -> None:
        """As far as that can be done before a job has waited in the queue."""
        known = options_of("run")
        for key, value in self.options.items():
            if re.fullmatch(r"[a-z0-9]+(\|[a-z0-9]+)+", known[key]):
                check_choice(value, known[key].split("|"), key)
        if "checkpoint" in self.options:
            raise BadStudyError(
                "each run of a sweep starts afresh, so leave out 'checkpoint' and 'resume'; "
                "running a sweep again does only its missing runs"
            )

    def check_inputs(self) -> None:
        for what, recipe in self.recipes.items():
            check_keys(recipe, recipe_keys(what), f"'generate-{what}'")
            check_choice(recipe.get("kind", ""), kinds_of(what), "kind")
            needed = set() if recipe["kind"] == "each-edge" else {SIZES[what]}
            for key in needed | (recipe.keys() & GROWING):
                whole(recipe.get(key, ""), key)
            if what in self.options:
                raise BadStudyError(f"give '{what}' or 'generate-{what}', not both")
        if "graph" not in self.recipes and not self.options.keys() & {"graph", "events"}:
            raise BadStudyError("a sweep needs 'graph', 'generate-graph', 'events' or a 'dataset'")
        if "events" in self.options:
            self.check_events()
        for key in ("graph", "events"):
            if key in self.options and self.is_weak != ("{ranks}" in self.options[key]):
                raise BadStudyError(
                    f"'{key}' has {{ranks}} in its name if, and only if, scaling is weak"
                )

    def check_events(self) -> None:
        require_keys(self.options, ("events", "every"), "a sweep of events")
        if "updates" in self.options or "updates" in self.recipes:
            raise BadStudyError("'events' takes the place of 'updates' and 'generate-updates'")
        name, path = self.options["events"], self.files("events", self.ranks[0])[0]
        if name == "-" or path.is_fifo() or path.is_char_device():
            raise BadStudyError("every run of a sweep reads 'events', so it cannot be a pipe")

    def graph_name(self, ranks: int) -> str:
        if "graph" in self.recipes:
            return f"generated {self.recipes['graph']['kind']}"
        return self.files("graph" if "graph" in self.options else "events", ranks)[0].name

    def files(self, what: str, ranks: int) -> list[Path]:
        if what in self.recipes:
            # Named by all that it depends on, it is neither stale nor a file of the user's.
            made_from: list[object] = [self.recipes.get("graph"), self.stamps("graph", ranks)]
            if what == "updates":
                made_from += [self.recipes[what], self.input_options()]
                made_from += self.stamps("weights", ranks)
            name = f"{what}{f'-{ranks}' if self.is_weak else ''}-{digest(made_from)[:8]}"
            return [self.folder / "inputs" / f"{name}.{'h5' if what == 'graph' else 'txt'}"]
        names = listed(self.options.get(what, []))
        return [self.path.parent / str(name).replace("{ranks}", str(ranks)) for name in names]

    def stamps(self, what: str, ranks: int) -> list[tuple[int, float]]:
        """The sizes and times of the user's own files."""
        paths = [] if what in self.recipes else self.files(what, ranks)
        files = [file for path in paths for file in files_of(path)]
        return [(file.stat().st_size, file.stat().st_mtime) for file in files]

    def input_options(self) -> list[str]:
        """Those that say how to read the graph, files aside: what `info` shares with `run`."""
        given = [
            key for key in options_of("info") if key in self.options and key not in input_keys()
        ]
        return [f"--{key}={','.join(listed(self.options[key]))}" for key in given]

    def file_options(self, keys: Iterable[str], ranks: int) -> list[str]:
        return [f"--{key}={path}" for key in keys for path in self.files(key, ranks)]

    def inputs(self, ranks: int) -> list[Step]:
        steps = []
        for what, recipe in self.recipes.items():
            growth = ranks if self.is_weak else 1
            settings = recipe | {key: int(recipe[key]) * growth for key in GROWING if key in recipe}
            words = [f"--{key}={value}" for key, value in settings.items() if key != "kind"]
            if what == "graph":
                words = [recipe["kind"], *words]
            else:
                words += [f"--kind={recipe['kind']}", *self.input_options()]
                words += self.file_options(("graph", "weights"), ranks)
            output = self.files(what, ranks)[0]
            steps.append(Step(["generate", what, *words, f"--out={output}"], output))
        return steps

    def run(self, ranks: int, name: str, *options: str) -> Step:
        output = self.folder / f"ranks-{ranks}" / f"{name}.h5"
        inputs = self.file_options(input_keys(), ranks)
        replaced = (*input_keys(), "backend", *(word[2:].partition("=")[0] for word in options))
        inputs += [f"--{key}={value}" for key, value in self.own.items() if key not in replaced]
        backend = f"--backend={backend_for(self.options.get('backend', 'auto'))}"
        return Step(["run", str(self.path), *inputs, *options, backend, f"--out={output}"], output)

    def measured(self, ranks: int) -> list[Step]:
        steps = [self.run(ranks, f"run-{repeat + 1}") for repeat in range(self.repeats)]
        extra = [self.run(ranks, "recompute", "--strategy=recompute")] if self.recomputes else []
        return steps + extra

    def fingerprint(self, ranks: int) -> str:
        """Of all that one rank count's results depend on. More ranks or repeats leave it alone."""
        files = [self.stamps(what, ranks) for what in SIZES]
        others = sorted(self.options.keys() & set(input_keys()) - SIZES.keys(), reverse=True)
        files += [self.stamps(key, ranks) for key in others]
        return digest((self.options, self.recipes, self.is_weak, self.threads, files))

#!/usr/bin/env python3
"""Edits Oxbow's HDF5 files as a script might by mistake, and runs the commands that read them.

Each edit changes one dataset or attribute, and deletes its checksums as the manual says. A command
may succeed or refuse the file. It must not crash, hang, or draw a sanitizer's report.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

EDITED = "edited.h5"
PATIENCE_SECONDS = 60
OUTCOMES = {0: "succeeded", 2: "refused"}
LAUNCHER = Path(__file__).resolve().parents[1] / "environment.sh"

TEXTS = {
    "roads.txt": "1 2 0 1\n2 3 0 2\n3 1 4 1\n3 4 2 1\n4 1 1 1\n2 4 3 3\n5 4 1 1\n4 5 2 2\n",
    "roads.updates": "= 2 4 1 _\nclose 3 4\ncommit first\n- 2 3\n+ 4 6 1 2\n+ 6 3 1 1\ncommit\n",
    "roads.more": "open 3 4\n+ 2 3 1 1\n= 4 1 5 5\ncommit\n- 4 5\nremove 6\ncommit\n",
    "roads.open": "= 2 4 1 _\nclose 3 4\ncommit first\n+ 4 6 1 2\n",
    "roads.xy": "".join(f"{vertex} {vertex} {vertex % 3}\n" for vertex in range(1, 7)),
    "trips.txt": "1 4 2\n2 4 3.5\n",
    "people.csv": "from,to,km\na,b,1\nb,c,2\nc,a,1\nc,d,3\nd,a,1\n",
    "people.updates": "+ b d 1\ncommit first\n- c a\n+ d e 2\ncommit\n",
    "people.more": "+ e a 1\n- a b\ncommit\n",
    "events.csv": "from,to,amount,time\n"
    + "".join(
        f"{n % 4},{(n + 1 + n // 7) % 4},{n + 1},{1700000000 + 900 * n}\n" for n in range(20)
    ),
}
ROADS = "--graph roads.txt --updates roads.updates"
PEOPLE = "--graph people.csv --updates people.updates"
EVENTS = "--events events.csv --every 1h --window 3h"
# The options of a run, those that carry it on from its checkpoint, and what reads its results.
RUNS = [
    (
        f"{ROADS} --sssp 1,2 --mosp 1 --watch all",
        "--updates roads.more",
        [
            *(f"export {{}} {table}" for table in ("distances", "mosp", "watch", "closed")),
            "path {} --to 4",
            "path {} --to 4 --mosp --coordinates roads.xy --format geojson",
            "export {} mosp --format mosp --out mosp",
        ],
    ),
    (
        f"{ROADS} --nearest 1,5 --reverse --first-thru-node 2",
        "--updates roads.more",
        ["export {} nearest", "path {} --to 3", "export {} batches", "export {} ranks"],
    ),
    (
        f"{ROADS} --sssp 1,2 --matrix --matrix-targets 3,4 --demand trips.txt",
        "--updates roads.more",
        ["export {} matrix", "export {} impact", "export {} matrix --out matrix.omx"],
    ),
    (
        f"{PEOPLE} --betweenness all --edge-betweenness --by km",
        "--updates people.more",
        ["export {} betweenness", "export {} edge-betweenness"],
    ),
    (
        f"{PEOPLE} --reach 3 --registers 16",
        "--updates people.more",
        [
            *(f"export {{}} {table}" for table in ("reach", "closeness", "neighbourhood")),
            "export {} effective-diameter",
            "similar {} --to a",
        ],
    ),
    (
        f"{PEOPLE} --cycles 4 --members --list-cycles 9",
        "--updates people.more",
        [f"export {{}} {table}" for table in ("cycles", "cycle-members", "cycle-list")],
    ),
    ("--graph roads.txt --updates roads.open --sssp 1 --cycles 3", "", ["export {} effort"]),
    (
        f"{EVENTS} --merge sum --temporal-cycles 4 --span 2h --members --list-cycles 9",
        "",
        [f"export {{}} {table}" for table in ("temporal-cycles", "temporal-members", "cycle-list")],
    ),
]

Array = np.ndarray[Any, Any]
NUMBERS = [0, 1, 2, 3, 7, -1, 65, 2**20, 2**31, 2**32, 2**62, 2**63 - 1, -(2**63)]
FRACTIONS = [0.0, -1.0, 0.5, 1e308, np.inf, -np.inf, np.nan]


def with_one_changed(values: Array, draw: random.Random) -> Array:
    if values.dtype.kind in "SO":
        changed, choices = values.astype("S300"), [b"", b"x" * 300, b"\xff", b"a=b,,", b"%s%n"]
        value: Any = draw.choice(choices)
    else:
        changed = values.copy()
        value = np.array(draw.choice(FRACTIONS if values.dtype.kind == "f" else NUMBERS))
    if changed.size:
        changed.flat[draw.randrange(changed.size)] = np.array(value).astype(changed.dtype)
    return changed


def resized(values: Array, draw: random.Random) -> Array:
    shape = list(values.shape or (1,))
    axis = draw.randrange(len(shape))
    shape[axis] = draw.choice([0, max(shape[axis] - 1, 0), shape[axis] + 1, 70])
    return np.resize(values, shape)


EDITS: dict[str, Callable[[Array, random.Random], Array | None]] = {
    "deleted": lambda values, draw: None,
    "one changed": with_one_changed,
    "resized": resized,
    "reversed": lambda values, draw: np.flip(values),
    "all alike": lambda values, draw: np.resize(values.ravel()[-1:], values.shape),
    "another rank": lambda values, draw: draw.choice([values[None], values.ravel()]),
    "another type": lambda values, draw: np.full(values.shape, draw.choice([b"7", 0.5, -1, True])),
}
SHARES = [1, 6, 3, 1, 1, 1, 1]


@dataclass
class Seed:
    path: Path
    commands: list[str]


@dataclass
class Program:
    path: Path
    ranks: int
    folder: Path

    def execute(self, command: str) -> tuple[int, str]:
        """A command that hangs ends with the status 124."""
        words = command.format(EDITED).split()
        ranks = self.ranks if words[0] in ("run", "convert") else 1
        ended = subprocess.run(
            ["timeout", str(PATIENCE_SECONDS), LAUNCHER, "-n", str(ranks), self.path, *words],
            cwd=self.folder,
            capture_output=True,
            check=False,
        )
        return ended.returncode, ended.stderr.decode(errors="replace")


def make_seeds(oxbow: Program, folder: Path) -> list[Seed]:
    """Every command must succeed on its seed as it is, or it would reach none of the edits."""
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    run = "run --backend cpu --quiet"
    seeds: list[Seed] = []

    def add(making: str, commands: list[str]) -> None:
        seed = Seed(folder / f"seed-{len(seeds)}.h5", [*commands, "info {}"])
        for command in (making.format(seed.path.name), *seed.commands):
            if seed.path.exists():
                shutil.copy(seed.path, folder / EDITED)
            status, message = oxbow.execute(command)
            if status not in (0, 75):
                sys.exit(f"fuzz_hdf5: '{command}' fails on a file that was not edited: {message}")
        seeds.append(seed)

    for options, more, readers in RUNS:
        add(f"{run} {options} --out {{}}", readers)
        stop = "--stop-after 3" if "--events" in options else ""
        add(
            f"{run} {options} {stop} --checkpoint {{}}",
            [f"{run} {options} {more} --checkpoint {{}} --resume --out out.h5", "export {} edges"],
        )
    for graph, source in (
        ("roads.txt --first-thru-node 2 --partition scotch", 1),
        ("people.csv", "a"),
    ):
        add(f"convert {graph} {{}}", [f"{run} --graph {{}} --sssp {source} --cycles 3 --verify"])
    for name, graph in ("roads", "roads.txt"), ("people", "people.csv"):
        add(
            f"convert {name}.updates {{}}",
            [f"{run} --graph {graph} --updates {{}} --cycles 3", "convert {} updates.txt"],
        )
    return seeds


def edit(path: Path, draw: random.Random) -> str:
    """Groups are drawn evenly, so that the many columns of times do not crowd out the rest."""
    with h5py.File(path, "r+") as file:
        names = ["/"]
        file.visit(names.append)
        groups = [file[name] for name in names if "checksum" not in name]
        group = draw.choice([each for each in groups if isinstance(each, h5py.Group)])
        places = [(group.attrs, name) for name in group.attrs]
        places += [(group, name) for name in group if isinstance(group[name], h5py.Dataset)]
        if not places:
            del file[group.name]
            return f"{group.name} deleted"
        holder, name = draw.choice(places)
        [how] = draw.choices(list(EDITS), SHARES)
        values = EDITS[how](np.array(holder[name]), draw)
        del holder[name]
        if values is not None:
            holder[name] = values
        root = "/committed" if group.name.startswith("/committed") else ""
        for checksum in {f"checksum{group.name}", f"{root}/checksum{group.name[len(root) :]}"}:
            file.pop(f"{checksum}/{name}", None)
        return f"{'dataset' if holder is group else 'attribute'} {name} of {group.name}: {how}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oxbow", type=Path, help="the program, best built with the sanitizers")
    parser.add_argument("--first", type=int, default=0, help="an edit's number decides it")
    parser.add_argument("--edits", type=int, default=100)
    parser.add_argument("--ranks", type=int, default=1, help="for run and convert")
    parser.add_argument("--keep", type=Path, help="a new folder for the files that fail")
    options = parser.parse_args()
    outcomes = Counter[str]()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=not options.keep)
        oxbow = Program(options.oxbow.resolve(), options.ranks, folder)
        seeds = make_seeds(oxbow, folder)
        for number in range(options.first, options.first + options.edits):
            seed, case = seeds[number % len(seeds)], folder / f"edit-{number}.h5"
            shutil.copy(seed.path, case)
            what, failures = edit(case, random.Random(number)), outcomes["failed"]
            for command in seed.commands:
                shutil.copy(case, folder / EDITED)
                status, message = oxbow.execute(command)
                outcome = OUTCOMES.get(status, "failed")
                outcomes[outcome] += 1
                if outcome == "failed":
                    print(f"edit {number}, {what}: {status} from '{command}'", flush=True)
                    print(*message.splitlines()[:12], sep="\n", flush=True)
            if outcomes["failed"] == failures:
                case.unlink()
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())))
    return int("failed" in outcomes)


if __name__ == "__main__":
    sys.exit(main())

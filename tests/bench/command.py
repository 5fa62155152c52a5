"""The command line that the benchmarks share."""

import argparse
import os
from pathlib import Path

from figures import Figures
from runs import Runner
from workloads import Workloads


def parse_command(
    description: str, cases: dict[str, list[str]]
) -> tuple[Runner, Figures, list[tuple[str, str]], bool]:
    """`cases` are by backend. Also returns the chosen ones, and whether only to prepare them."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--oxbow", default="oxbow", help="the program")
    parser.add_argument("--backend", default="cuda", choices=cases)
    parser.add_argument("--work", type=Path, default=Path("data"), help="for generated inputs")
    parser.add_argument("--results", type=Path, default=Path("results"), help="for the figures")
    parser.add_argument("--prepare", action="store_true", help="only generate the inputs")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases["cuda"]))
    options = parser.parse_args()
    names = options.cases or cases[options.backend]
    if unknown := set(names) - set(cases[options.backend]):
        parser.error(f"no such case for this backend: {', '.join(sorted(unknown))}")
    workloads = Workloads(options.oxbow, options.work, Path(os.environ.get("OXBOW_DATA", ".")))
    for folder in (options.work, options.results):
        folder.mkdir(parents=True, exist_ok=True)
    chosen = [(name.split(":")[0], name.split(":")[1]) for name in names]
    return Runner(workloads, options.backend), Figures(options.results), chosen, options.prepare

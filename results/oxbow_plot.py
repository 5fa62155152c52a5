#!/usr/bin/env python3
"""Turn the results of one study into scaling.csv, and figures as PDF and PNG.

Runs on as many ranks are repeats, and count by their median. All runs must have the same
results, or in weak scaling all repeats; if they differ, nothing is drawn and the status is 1.
"""

import argparse
import csv
import sys
from pathlib import Path

try:
    import matplotlib
    import run_figures
    from run_results import BadResultsError, Run, Scaling, differences, have_grown
except ImportError as missing:
    sys.exit(f"oxbow-plot: error: {missing}; install h5py and matplotlib")


def files_in(path: Path) -> list[Path]:
    """A study's folder also holds its generated inputs, and maybe a warm-up."""
    if not path.is_dir():
        return [path]
    found = sorted([*path.glob("*.h5"), *path.glob("ranks-*/r*.h5")])
    if not found:
        raise BadResultsError(f"{path} holds no results")
    return found


def shown(value: object) -> object:
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else "" if value != value else f"{value:.6g}"


def write(scaling: Scaling, out: Path) -> list[str]:
    out.mkdir(parents=True, exist_ok=True)
    rows = [{k: shown(v) for k, v in scaling.row(ranks).items()} for ranks in scaling.ranks]
    with (out / "scaling.csv").open("w") as file:
        table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
    # Journals refuse the Type 3 fonts that a PDF would otherwise get.
    matplotlib.rcParams.update({"font.size": 9, "pdf.fonttype": 42, "legend.frameon": False})
    drawn = []
    for draw in run_figures.ALL:
        if (figure := draw(scaling)) is not None:
            drawn.append(draw.__name__)
            for suffix in ("pdf", "png"):
                figure.savefig(out / f"{draw.__name__}.{suffix}", dpi=200)
    return drawn


def main() -> int:
    parser = argparse.ArgumentParser(prog="oxbow-plot", description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="results files, or folders of them")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--scaling", choices=("strong", "weak"), help="by default, weak if the graphs' sizes differ"
    )
    options = parser.parse_args()
    try:
        runs = [Run.read(path) for given in options.results for path in files_in(given)]
        is_weak = options.scaling == "weak" if options.scaling else have_grown(runs)
        if unlike := differences(runs, is_weak):
            print(*(f"oxbow-plot: error: {line}" for line in unlike), sep="\n", file=sys.stderr)
            return 1
        drawn = write(Scaling(runs, is_weak), options.out)
    except (BadResultsError, OSError) as error:
        print(f"oxbow-plot: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadResultsError) else 1
    kind, agreeing = ("weak", "all repeats") if is_weak else ("strong", "all")
    print(f"{len(runs)} runs of {kind} scaling; {agreeing} have the same results")
    print(f"{options.out}: scaling.csv, {', '.join(drawn) or 'no figures'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Turn the results of one study into scaling.csv and figures, or a table into its figures.

Runs on as many ranks are repeats, and count by their median. All runs must have the same
results, or in weak scaling all repeats; if they differ, nothing is drawn and the status is 1.
"""

import argparse
import filecmp
import sys
from pathlib import Path

from oxbow.plots.errors import BadResultsError, DifferenceError
from oxbow.plots.table import TABLE, Table, is_of_scaling


def files_in(path: Path) -> list[Path]:
    """A study's folder also holds its generated inputs, and maybe a warm-up."""
    if not path.is_dir():
        return [path]
    found = sorted([*path.glob("*.h5"), *path.glob("ranks-*/r*.h5")])
    if not found:
        raise BadResultsError(f"{path} holds no results")
    return found


def plot_runs(options: argparse.Namespace) -> None:
    from oxbow.plots.report import illustrate, tabulate

    paths = [path for given in options.results for path in files_in(given)]
    is_weak = options.scaling == "weak" if options.scaling else None
    scaling = tabulate(paths, options.out, is_weak, options.objective or "0")
    illustrate(scaling, options.out, options.draws, options.coordinates)


def plot_scaling(path: Path, out: Path) -> None:
    from oxbow.plots.scaling_figures import draw_table

    table = Table.read(path)
    if (own := out / TABLE).exists() and not filecmp.cmp(own, path, shallow=False):
        raise BadResultsError(f"{out} is for the figures of {own}; give {path} another --out")
    out.mkdir(parents=True, exist_ok=True)
    print(f"{out}: {', '.join(draw_table(table, out)) or 'no figures'}")


def plot_paper(table: Path, out: Path) -> None:
    from oxbow.plots.paper import plot_table

    plot_table(table, *(out / f"{table.stem}.{suffix}" for suffix in ("pdf", "png")))
    print(f"{out}: {table.stem}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="oxbow-plot", description=__doc__)
    add = parser.add_argument
    add("results", type=Path, nargs="+", help="results files, folders of them, or one TABLE.csv")
    add("--out", type=Path, required=True, metavar="DIR", help="for each figure as PDF and PNG")
    add("--scaling", choices=("strong", "weak"), help="by default, weak if graphs differ in size")
    add("--no-figures", dest="draws", action="store_false", help="only write scaling.csv")
    add("--coordinates", type=Path, metavar="FILE", help="for maps: DIMACS, TNTP or vertex,x,y")
    add("--objective", metavar="I|NAME", help="of paths and impact; by default, 0")
    options = parser.parse_args()
    is_table = any(path.suffix == ".csv" for path in options.results)
    if is_table and (
        len(options.results) > 1 or options.scaling or options.objective or not options.draws
    ):
        parser.error("a table is drawn by itself, with no option but --out")
    if options.coordinates and (is_table or not options.draws):
        parser.error("--coordinates is for maps, which need results files and figures")
    if options.coordinates and options.coordinates.resolve() == (options.out / TABLE).resolve():
        parser.error(f"{options.coordinates} is an input, and would be replaced")
    try:
        if is_table and is_of_scaling(options.results[0]):
            plot_scaling(options.results[0], options.out)
        elif is_table:
            plot_paper(options.results[0], options.out)
        else:
            plot_runs(options)
    except ImportError as error:
        print(f"oxbow-plot: error: {error}; install h5py and matplotlib", file=sys.stderr)
        return 1
    except (BadResultsError, OSError) as error:
        for line in str(error).splitlines():
            print(f"oxbow-plot: error: {line}", file=sys.stderr)
        return 1 if isinstance(error, DifferenceError | OSError) else 2
    return 0

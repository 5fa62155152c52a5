"""From the results files of one study to its table and figures."""

from itertools import count
from pathlib import Path

from oxbow.plots.errors import DifferenceError, warn
from oxbow.plots.results import Run, differences, have_grown
from oxbow.plots.scaling import Scaling
from oxbow.plots.table import TABLE, as_csv

FIGURES = (
    *("speed_up", "time_split", "stages", "update_against_recompute", "batches", "neighbourhood"),
    *("cycles", "temporal_cycles", "cycle_members", "temporal_members"),
    *("betweenness", "link_betweenness", "impact"),
    *("tree_map", "betweenness_map", "link_betweenness_map", "impact_map"),
)


def set_aside(out: Path, new: str) -> None:
    """Moves a table that has lines which the new one lacks to a folder, with its figures. Its runs
    may be gone, or on another machine."""
    path = out / TABLE
    if not path.is_file() or set(path.read_bytes().splitlines()) <= set(new.encode().splitlines()):
        return
    folders = (out / f"earlier-{number}" for number in count(1))
    folder = next(each for each in folders if not each.exists())
    folder.mkdir()
    for name in (TABLE, *(f"{figure}.{kind}" for figure in FIGURES for kind in ("pdf", "png"))):
        if (out / name).exists():
            (out / name).rename(folder / name)
    warn(f"{path} differs from the new table, so it and its figures are now in {folder}")


def tabulate(paths: list[Path], out: Path, is_weak: bool | None, objective: str = "0") -> Scaling:
    """Writes nothing if the runs' results differ. Without `is_weak`, the graphs' sizes tell."""
    runs = [Run.read(path, objective) for path in paths]
    for run in runs:
        if not run.is_complete:
            last = len(run.batch_ranks) - 1
            warn(f"{run.path} is incomplete: its run stopped early, after batch {last}")
    is_weak = have_grown(runs) if is_weak is None else is_weak
    if unlike := differences(runs, is_weak):
        raise DifferenceError("\n".join(unlike))
    scaling = Scaling(runs, is_weak)
    out.mkdir(parents=True, exist_ok=True)
    text = as_csv(scaling.table.rows)
    set_aside(out, text)
    (out / TABLE).write_text(text, encoding="utf-8")
    kind, agreeing = ("weak", "all repeats") if is_weak else ("strong", "all")
    if len(runs) > (len({run.ranks for run in runs}) if is_weak else 1):
        print(f"{len(runs)} runs of {kind} scaling; {agreeing} have the same results")
    return scaling


def illustrate(scaling: Scaling, out: Path, draws: bool, coordinates: Path | None = None) -> None:
    """Draws the figures if asked to, and says what `out` holds."""
    drawn = []
    if draws:  # matplotlib is slow to load, and may be missing
        from oxbow.plots.maps import draw_maps
        from oxbow.plots.run_figures import draw_runs
        from oxbow.plots.scaling_figures import draw_table

        drawn = draw_table(scaling.table, out) + draw_runs(scaling, out)
        if coordinates:  # last, so that a fault in them costs no other figure
            drawn += draw_maps(scaling, coordinates, out)
    print(f"{out}: {TABLE}, {', '.join(drawn) or 'no figures'}")

"""From the results files of one study to its table and figures."""

from pathlib import Path

from oxbow.plots.errors import DifferenceError
from oxbow.plots.results import Run, differences, have_grown
from oxbow.plots.scaling import Scaling


def report(paths: list[Path], out: Path, is_weak: bool | None, draws: bool) -> None:
    """Writes nothing if the runs' results differ. Without `is_weak`, the graphs' sizes tell."""
    runs = [Run.read(path) for path in paths]
    is_weak = have_grown(runs) if is_weak is None else is_weak
    if unlike := differences(runs, is_weak):
        raise DifferenceError("\n".join(unlike))
    scaling = Scaling(runs, is_weak)
    out.mkdir(parents=True, exist_ok=True)
    scaling.write(out / "scaling.csv")
    drawn = []
    if draws:
        from oxbow.plots.figures import draw_all  # matplotlib is slow to load

        drawn = draw_all(scaling, out)
    kind, agreeing = ("weak", "all repeats") if is_weak else ("strong", "all")
    print(f"{len(runs)} runs of {kind} scaling; {agreeing} have the same results")
    print(f"{out}: scaling.csv, {', '.join(drawn) or 'no figures'}")

"""The figures that need the vertices' coordinates. Each is None without its results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from oxbow.plots.errors import BadResultsError, warn
from oxbow.plots.layout import ABOVE, panels, save_all
from oxbow.plots.points import Points
from oxbow.plots.results import Array, Run, counted
from oxbow.plots.run_figures import shortened
from oxbow.plots.scaling import Scaling
from oxbow.plots.table import Table

WIDTH = 5.3  # inches that two columns leave between the axis and the colour bar
HEIGHTS = (2.5, 7.0)  # the least and the most, in inches
MOST_VECTORS = 20_000  # vertices: a PDF with more is slow to show, and gets an image
LEAST_COSINE = 0.1  # of the latitude, so that a map near a pole keeps some width
GREY = "0.75"
FAINT = "0.84"
HEAT = LinearSegmentedColormap.from_list(
    "heat", (FAINT, "#f5c26b", "#ee7b33", "#c0182f", "#3b0a45")
)
BLUE = "#1f78d1"  # which HEAT has nothing like
WIDEST_LINK = 5.0  # points
NAMED_LINKS = 5
TAG_POINTS = 24  # from a link to its tag: nearer would hide its neighbours
TAG_REACH = 8  # points from its middle, within which a tag hides a mark
NAME_POINTS = 110  # for each end of a link in the legend
LEGEND_LETTERS = 72  # that fit across a map


@dataclass(frozen=True)
class Layers:
    table: Table
    tree: Points | None
    scores: Points | None
    distance: str  # what the tree measures
    link_scores: Points | None
    impact: Points | None
    added_cost: str  # what that measures


def canvas(table: Table, points: Points, *notes: str) -> tuple[Figure, Axes]:
    """A mile is as long to the east as to the north, at the middle latitude."""
    low, high = points.located.min(axis=0), points.located.max(axis=0)
    aspect, x, y = 1.0, "x", "y"
    if points.may_be_degrees:
        cosine = math.cos(math.radians((low[1] + high[1]) / 2))
        aspect, x, y = 1 / max(cosine, LEAST_COSINE), "longitude", "latitude"
    width, height = high - low
    tall = np.clip(WIDTH * aspect * height / width if width > 0 else math.inf, *HEIGHTS)
    figure, (panel,) = panels(table, 2, *notes, across=1, tall=float(tall) + 0.6)
    panel.set(xlabel=x, ylabel=y)
    panel.set_aspect(aspect, adjustable="datalim")
    panel.grid(visible=False)
    panel.ticklabel_format(style="plain", useOffset=False)
    panel.xaxis.set_major_locator(MaxNLocator(6, steps=(1, 2, 5, 10)))
    return figure, panel


def stroke(points: Points) -> float:
    """The width of a line in points, which shrinks as the vertices crowd."""
    return float(np.clip(70 / math.sqrt(len(points.positions)), 0.25, 2))


def is_crowded(points: Points) -> bool:
    return len(points.positions) > MOST_VECTORS


def mark(panel: Axes, position: Array, label: str, colour: str = "red") -> None:
    shown = label.replace("$", r"\$")
    panel.scatter(*position, s=90, marker="*", c=colour, edgecolors="white", label=shown, zorder=3)


def add_keys(figure: Figure, panel: Axes, colours: ScalarMappable, label: str) -> None:
    ticks = EngFormatter(sep="") if colours.get_clim()[1] >= 1e4 else None
    bar = figure.colorbar(colours, ax=panel, format=ticks, aspect=35, pad=0.02)
    bar.set_label(label, parse_math=False)
    if labels := panel.get_legend_handles_labels()[1]:
        columns = LEGEND_LETTERS // max(map(len, labels))
        panel.legend(ncols=max(min(len(labels), columns, 3), 1), **ABOVE)


def tree_map(layers: Layers) -> Figure | None:
    if (tree := layers.tree) is None:
        return None
    distances, parents = tree.numbers("distance"), tree.parents()
    children, unreached = np.flatnonzero(parents >= 0), np.isnan(distances)
    figure, panel = canvas(layers.table, tree)
    edges = LineCollection(
        list(np.stack([tree.positions[parents[children]], tree.positions[children]], axis=1)),
        array=distances[children],
        norm=Normalize(0, distances[children].max(initial=0) or 1),
        linewidths=stroke(tree),
        capstyle="round",
        rasterized=is_crowded(tree),
    )
    panel.add_collection(edges)
    roots = np.flatnonzero((parents < 0) & ~unreached)
    kind = "site" if "site" in tree.columns else "source"
    label = f"{kind}: {tree.columns['vertex'][roots[0]]}"
    mark(panel, tree.positions[roots].T, label if len(roots) == 1 else counted(len(roots), kind))
    if unreached.any():
        panel.scatter(
            *tree.positions[unreached].T,
            s=(3 * stroke(tree)) ** 2,
            c=GREY,
            linewidths=0,
            label=f"not reached: {unreached.sum():,}",
            rasterized=is_crowded(tree),
        )
    panel.autoscale_view()
    add_keys(figure, panel, edges, layers.distance)
    return figure


def betweenness_map(layers: Layers) -> Figure | None:
    """A few vertices have most of the score, so colours and areas grow with its square root."""
    if (points := layers.scores) is None:
        return None
    scores = points.numbers("score")
    order = np.argsort(scores, kind="stable")  # the highest are drawn last
    top = int(scores.argmax())
    highest = scores[top] or 1
    figure, panel = canvas(layers.table, points)
    dots = panel.scatter(
        *points.positions[order].T,
        c=scores[order],
        s=stroke(points) ** 2 * (2 + 22 * np.sqrt(scores[order] / highest)),
        cmap=HEAT,
        norm=PowerNorm(0.5, 0, highest),
        linewidths=0,
        rasterized=is_crowded(points),
    )
    mark(panel, points.positions[top], f"highest: {points.columns['vertex'][top]}", BLUE)
    add_keys(figure, panel, dots, "betweenness")
    return figure


def add_lines(panel: Axes, links: Points, rows: Array, **style: Any) -> LineCollection:  # noqa: ANN401
    segments = list(links.segments[rows])
    lines = LineCollection(segments, capstyle="round", rasterized=is_crowded(links), **style)
    panel.add_collection(lines)
    return lines


def circled(digit: int) -> str:
    """As a marker."""
    return f"${chr(ord('①') + digit - 1)}$"


def tag_links(
    panel: Axes, network: Points, links: Points, rows: list[int], marked: Sequence[int]
) -> None:
    """Numbers them from 1. Each tag stands on the side that is farthest from the other links and
    from the tags before it, and if there is room, off the marked links. A link that is not located
    is only in the legend."""
    aspect = np.array([1, panel.get_aspect()])
    spans = np.ptp(network.located, axis=0) * aspect
    room = 72 * np.array([WIDTH, np.clip(WIDTH * spans[1] / (spans[0] or 1), *HEIGHTS)])
    to_points = aspect / ((spans / room).max() or 1)
    middles = links.segments[rows].mean(axis=1)
    taken, marks = list(middles * to_points), links.segments[list(marked)].mean(axis=1) * to_points
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False) + np.pi / 4
    offsets = TAG_POINTS * np.stack([np.cos(turns), np.sin(turns)], axis=1)
    for rank, (row, middle) in enumerate(zip(rows, middles, strict=True), 1):
        places = taken[rank - 1] + offsets
        gaps = np.linalg.norm(places[:, None] - taken, axis=2)
        hides = (np.linalg.norm(places[:, None] - marks, axis=2) < TAG_REACH).any(axis=1)
        side = (np.fmin.reduce(gaps, axis=1).round() - TAG_REACH * hides).argmax()
        taken.append(places[side])
        panel.annotate(
            str(rank),
            middle,
            offsets[side],
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=7,
            bbox={"boxstyle": "circle,pad=0.25", "facecolor": "white", "linewidth": 0.6},
            arrowprops={"arrowstyle": "-", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0},
        )
        ends = (str(links.columns[end][row]) for end in ("source", "target"))
        shown = " → ".join(shortened(end, NAME_POINTS) for end in ends).replace("$", r"\$")
        panel.scatter([], [], s=70, c="black", marker=circled(rank), linewidths=0, label=shown)


def highest_roads(links: Points, values: Array) -> list[int]:
    """The rows of the top few, each road by its greater direction."""
    pairs = links.links()
    rows: dict[frozenset[Any], int] = {}
    for row in np.argsort(-values, kind="stable"):
        if values[row] <= 0 or len(rows) == NAMED_LINKS:
            break
        rows.setdefault(frozenset(pairs[row]), int(row))
    return list(rows.values())


def weigh_links(
    panel: Axes, network: Points, links: Points, values: Array, marked: Sequence[int] = ()
) -> LineCollection:
    """Over the faint network, and from the least to the greatest: so of a road's two directions,
    the greater covers the other."""
    least, widest = max(stroke(network) / 2, 0.3), min(3 + 3 * stroke(network), WIDEST_LINK)
    add_lines(panel, network, np.arange(len(network.segments)), colors=FAINT, linewidths=least)
    rows = np.flatnonzero(values > 0)
    rows = rows[np.argsort(values[rows], kind="stable")]
    highest = values.max() if len(rows) > 0 else 1
    widths = least + (widest - least) * (values[rows] / highest) ** 0.75
    norm = PowerNorm(0.5, 0, highest)
    lines = add_lines(
        panel, links, rows, array=values[rows], cmap=HEAT, norm=norm, linewidths=widths
    )
    tag_links(panel, network, links, highest_roads(links, values), marked)
    panel.autoscale_view()
    return lines


def link_betweenness_map(layers: Layers) -> Figure | None:
    if (links := layers.link_scores) is None:
        return None
    figure, panel = canvas(layers.table, links)
    add_keys(figure, panel, weigh_links(panel, links, links, links.numbers("score")), "betweenness")
    return figure


def impact_map(layers: Layers) -> Figure | None:
    """The pairs that a closure cuts off add no cost, so such links are marked apart."""
    if (links := layers.impact) is None:
        return None
    note = "The most critical links: what closing each adds, over the pairs that are still reached"
    network = layers.link_scores or links  # a study may close only some
    figure, panel = canvas(layers.table, network, note)
    cutting = np.flatnonzero(links.numbers("cut_off") > 0).tolist()
    lines = weigh_links(panel, network, links, links.numbers("added_cost"), cutting)
    if cutting:
        size = np.clip(70 / math.sqrt(len(cutting)), 1.5, 6)  # every zone may hang on one link
        panel.scatter(
            *links.segments[cutting].mean(axis=1).T,
            s=size**2,
            c=BLUE,
            marker="x",
            linewidths=size / 5,
            rasterized=is_crowded(links),
            zorder=2.5,
        )
        label = f"cuts pairs off: {counted(len(cutting), 'directed link')}"
        panel.scatter([], [], s=20, c=BLUE, marker="x", linewidths=1, label=label)
    add_keys(figure, panel, lines, layers.added_cost)
    return figure


def read_impact(run: Run, coordinates: Path) -> Points | None:
    """Only a study of single closures has such a map. The other figures are drawn without it."""
    if run.impact is None:
        return None
    cause = "the run had no --scenarios, so each batch adds to those before"
    try:
        if not run.impact.is_cumulative:
            return Points.read(run.path, "impact", coordinates, f"--objective={run.objective}")
    except BadResultsError as error:
        if "is no edge" not in (cause := str(error)):
            raise
    warn(f"there is no impact_map: {cause}")
    return None


def draw_maps(scaling: Scaling, coordinates: Path, out: Path) -> list[str]:
    """Returns the names of those that were drawn. Bad coordinates stop it before the first."""
    run = scaling.sample
    if not (run.trees or run.betweenness or run.link_betweenness or run.impact):
        raise BadResultsError(f"{run.path} has no shortest paths, betweenness or impact to map")
    objective = f"--objective={run.objective}"
    layers = Layers(
        scaling.table,
        Points.read(run.path, run.trees.table, coordinates, objective) if run.trees else None,
        Points.read(run.path, "betweenness", coordinates) if run.betweenness else None,
        run.trees.measure if run.trees else "",
        Points.read(run.path, "edge-betweenness", coordinates) if run.link_betweenness else None,
        read_impact(run, coordinates),
        run.impact.measure if run.impact else "",
    )
    return save_all((tree_map, betweenness_map, link_betweenness_map, impact_map), layers, out)

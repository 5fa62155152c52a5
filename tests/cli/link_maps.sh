#!/usr/bin/env bash
# GeoJSON of the tables of links, and what their figures show.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# study A B C D: closes each edge of a triangle with a spur from C to D, whose vertices are so named in CSV.
study() {
    printf '%s\n' source,target,km "$1,$2,1" "$2,$1,1" "$2,$3,1" "$3,$2,1" "$1,$3,5" "$3,$1,5" "$3,$4,1" >graph.csv
    printf '%s\n' source,target,trips "$1,$2,10" "$2,$1,2" "$1,$4,1" >trips.csv
    printf '%s\n' vertex,x,y "$1,0,0" "$2,2,0" "$3,2,2" "$4,4,2" >nodes.csv
    printf '%s\n' "$@" >zones.txt
    oxbow generate updates --graph graph.csv --kind each-edge --out closures.txt --quiet
    matrix=(--graph graph.csv --sources zones.txt --matrix --demand trips.csv --scenarios)
    run 1 "${matrix[@]}" --updates closures.txt --edge-betweenness
}

geojson=(--format geojson --coordinates nodes.csv)
study '"Elm ""St"", N"' =b 007 D
contains '[[0,0],[2,0]]},"properties":{"batch":' "$(oxbow export out.h5 impact "${geojson[@]}" | grep -F \
    '"longer":2,"shorter":0,"cut_off":0,"added_cost":53,"source":"Elm \"St\", N","target":"=b"}}')"
printf 'close 007 D\ncommit morning peak\n' >named.txt
run 1 "${matrix[@]}" --updates named.txt
refused "the label of batch 1, 'morning peak', is no edge" oxbow export out.h5 impact "${geojson[@]}"
is_empty "$(cat stdout.txt)"

# A link's label may be in cells, and the summary shows it whole.
far='Mill Road and the second street to the north'
study 'Elm St' "$far" C D
for label in ",Elm St,$far" ",\"Elm St\",\"$far\"" ";Elm St;$far;;" $'\tElm St\t'"$far"; do
    printf '%s\n' "close,Elm St,$far" "commit$label" >cells.txt
    run 1 "${matrix[@]}" --updates cells.txt
    contains "\"added_cost\":53,\"source\":\"Elm St\",\"target\":\"$far\"" "$(oxbow export out.h5 impact "${geojson[@]}")"
    contains "$far" "$(oxbow info out.h5 | grep Costliest)"
done

study 1 2 3 4
mv out.h5 closures.h5
oxbow export closures.h5 impact --coordinates nodes.csv --out impact.geojson
same 7 "$(grep -c LineString impact.geojson)"
contains '[[2,2],[4,2]]},"properties":{"batch":7,"label":"3 4","objective":0,"longer":0,"shorter":0,"cut_off":1,"added_cost":0,"source":3,"target":4}}' \
    "$(cat impact.geojson)"
contains '[[2,2],[4,2]]},"properties":{"source":3,"target":4,"score":3}}' \
    "$(oxbow export closures.h5 edge-betweenness "${geojson[@]}")"
for choice in source objective; do
    refused "edge-betweenness takes no --$choice" oxbow export closures.h5 edge-betweenness --$choice 1
done
printf 'close 1 2\ncommit 1 2 3\n' >named.txt
run 1 "${matrix[@]}" --updates named.txt
refused "is no edge" oxbow export out.h5 impact "${geojson[@]}"
run 1 "${matrix[@]::5}" --updates closures.txt
mv out.h5 cumulative.h5
printf '1 2 1 10\n2 3 1 20\n4 3 5 1\n' >two.txt
run 1 --graph two.txt --nearest 1,4
mv out.h5 nearest.h5
run 1 "${matrix[@]}" --updates named.txt --edge-betweenness

grep -v ^1, nodes.csv >few.csv
use_scripts
PYTHONPATH=$project/src/python python3 - 2>stderr.txt <<'END' || fail "$(cat stderr.txt)"
import sys
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from matplotlib.figure import Figure
from oxbow.commands.plot import main
from oxbow.plots import maps, report, run_figures, scaling_figures


def keep(drawers, source, _):
    """Saving takes seconds."""
    assert {draw.__name__ for draw in drawers} <= set(report.FIGURES)
    wanted = [draw for draw in drawers if draw.__name__.startswith(("impact", "link", "tree"))]
    drawn.update({draw.__name__: figure.axes for draw in wanted if (figure := draw(source))})
    return []


def plot(results, *options):
    drawn.clear()
    sys.argv = ["oxbow-plot", results, "--out", "figures", "--coordinates", "nodes.csv", *options]
    return main()


def bars(panel):
    return [(name.get_text(), bar.get_width()) for name, bar in zip(panel.get_yticklabels(), panel.patches)]


drawn = {}
maps.save_all = run_figures.save_all = scaling_figures.save_all = keep
assert plot("closures.h5") == 0
panel = drawn["impact_map"][0]
network, costly, *_, crosses, _ = panel.collections
assert len(network.get_segments()) == 7
assert costly.get_array().tolist() == [3, 10, 53]  # so the greater direction covers the other
assert costly.get_segments()[-1].tolist() == [[0, 0], [2, 0]]
assert list(costly.get_linewidths()) == sorted(set(costly.get_linewidths()))
assert crosses.get_offsets().tolist() == [[3, 2]]
assert panel.get_legend_handles_labels()[1] == ["1 → 2", "2 → 3", "cuts pairs off: 1 directed link"]
assert [list(tag.xy) for tag in panel.texts] == [[1, 0], [2, 1]]
assert list(map(bars, drawn["impact"])) == [[("1 2", 53), ("2 1", 10), ("2 3", 3)], [("3 4", 1)]]
assert drawn["link_betweenness_map"][0].collections[1].get_array().tolist() == [1, 1, 1, 1, 2, 2, 3]
assert bars(drawn["link_betweenness"][0])[::3] == [("3 → 4", 3), ("1 ↔ 2", 1)]

# A tag keeps clear of a cross that lies where it would stand. Amid crosses, tags keep clear of each other.
links = maps.Points.read(Path("closures.h5"), "impact", Path("nodes.csv"))
point = 4 / (72 * maps.WIDTH)  # the map is 4 wide


def tags(count, crosses):
    """The offsets of so many on one link, with crosses at these offsets."""
    segments = links.segments[0] + point * np.array([[0, 0]] * count + crosses)[:, None]
    panel, rows = Figure().add_subplot(aspect=1), list(range(len(segments)))
    maps.tag_links(panel, links, SimpleNamespace(segments=segments, columns=links.columns), rows[:count], rows[count:])
    return np.array([tag.xyann for tag in panel.texts])


(usual,) = tags(1, [])
assert np.linalg.norm(tags(1, [usual]) - usual) > maps.TAG_REACH
crowded = tags(5, [[x, y] for x in range(-32, 33, 4) for y in range(-32, 33, 4)])
assert min(np.linalg.norm(a - b) for a, b in combinations(crowded, 2)) > 2 * maps.TAG_REACH

# Without vertex 1, its links keep their ranks, and only the others are drawn.
assert plot("closures.h5", "--coordinates", "few.csv") == 0
panel = drawn["impact_map"][0]
panel.figure.draw_without_rendering()
assert [line.tolist() for line in panel.collections[1].get_segments() if len(line)] == [[[2, 0], [2, 2]]]
assert panel.get_legend_handles_labels()[1][:2] == ["1 → 2", "2 → 3"] and "link_betweenness_map" in drawn

assert plot("out.h5") == 0 and set(drawn) == {"impact", "link_betweenness", "link_betweenness_map"}
assert plot("nearest.h5", "--objective", "1") == 0
edges, sites = drawn["tree_map"][0].collections
assert edges.get_array().tolist() == [10, 1] and sites.get_offsets().tolist() == [[0, 0], [4, 2]]
assert plot("nearest.h5", "--objective", "2") == 2
assert plot("cumulative.h5") == 0 and set(drawn) == {"impact"}
END
contains "of impact, 4 rows have no place on the map: few.csv has no coordinates for vertex 1" "$(cat stderr.txt)"
contains "is no edge" "$(grep -m 1 "warning: there is no impact_map" stderr.txt)"
contains "no impact_map: the run had no --scenarios" "$(tail -n 1 stderr.txt)"
finish

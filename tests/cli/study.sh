#!/usr/bin/env bash
# oxbow-study without Slurm, and oxbow-plot.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
use_scripts
export OXBOW_MPIRUN=${project@Q}/tests/environment.sh # which starts one rank without a launcher
export OMP_NUM_THREADS=1

# fails STATUS PART COMMAND...
fails() {
    ends_with "$1" "${@:3}"
    contains "$2" "$(cat stderr.txt)"
}

# sweep STUDY [OPTION...]: without the figures, which take most of the time.
sweep() {
    oxbow-study --local --no-figures "$@"
}

# cells TABLE COLUMN...: each row's, between spaces.
cells() {
    python3 -S -c 'import csv, sys
print(*(",".join(row[name] for name in sys.argv[2:]) for row in csv.DictReader(open(sys.argv[1]))))' "$@"
}

mkdir 'a study'
cd 'a study'
cat >strong.yaml <<END
sssp: [210]
betweenness: 9
cycles: 4
reach: 2
backend: cpu
quiet: true
sweep:
  ranks: [1, 2]
  repeats: 2
  recompute: true
  generate-graph: {kind: road, vertices: 400}
  generate-updates: {kind: global, changes: 10, batches: 4}
END
same 10 "$(sweep strong.yaml --dry-run | wc -l)" # 2 inputs, and 4 runs for each count
[[ ! -e strong ]] || fail "a dry run wrote files"
contains "6 runs of strong scaling; all have the same results" "$(oxbow-study strong.yaml --local 2>/dev/null)"
same "ranks,runs,vertices,batches 1,2,400,4 2,2,400,4" "$(cut -d, -f1-3,5 strong/figures/scaling.csv | paste -sd ' ')"
for figure in speed_up time_split stages batches update_against_recompute cycles betweenness neighbourhood; do
    [[ -s strong/figures/$figure.pdf && -s strong/figures/$figure.png ]] || fail "no figure $figure"
done
# Speed-up and efficiency follow from the medians.
same 1 "$(awk -F, 'NR == 2 { one = $8 } NR == 3 { print ($14 * $8 / one - 1) ^ 2 + ($15 * 2 / $14 - 1) ^ 2 < 1e-8 }' strong/figures/scaling.csv)"

# The table names the graph and the hardware, and has the spread and the exchanges of known times.
same "generated road generated road" "$(cells strong/figures/scaling.csv graph)"
contains "logical CPUs" "$(cells strong/figures/scaling.csv host)"
mkdir timed untimed
python3 - <<'END'
import h5py, shutil
for ranks, repeat, first in ((1, 1, 8), (1, 2, 8), (1, 3, 8), (2, 1, 4), (2, 2, 10), (2, 3, 5)):
    for folder in ("timed", "untimed"):
        with h5py.File(shutil.copy(f"strong/ranks-{ranks}/run-1.h5", f"{folder}/{ranks}-{repeat}.h5"), "r+") as file:
            batches = file["batches"]
            batches["seconds"][:] = [first, *[first / 2] * 4]
            batches.pop("exchange_seconds", None)
            names = [name for name in batches.attrs["columns"].split(b",") if name != b"exchange_seconds"]
            if folder == "timed":
                batches["exchange_seconds"] = batches["seconds"][:] * (ranks - 1) / 5
                names.append(b"exchange_seconds")
            batches.attrs.create("columns", b",".join(names), dtype="S999")
END
for folder in timed untimed; do oxbow-plot $folder --out $folder --no-figures >/dev/null; done
same "8,8,8,0 5,4,10,1" "$(cells timed/scaling.csv first{,_least,_greatest,_exchange}_seconds)"
same "4,4,4,0 2.5,2,5,0.5" "$(cells timed/scaling.csv mean_batch{,_least,_greatest,_exchange}_seconds)"
same "8,, 5,," "$(cells untimed/scaling.csv first_seconds {first,mean_batch}_exchange_seconds)"
same "the figures show the table" "$(PYTHONPATH=$project/src/python python3 - <<'END'
import sys
from pathlib import Path
from oxbow.plots.scaling_figures import speed_up, time_split
from oxbow.plots.table import Table

def heading(figure):
    return " ".join(" ".join(text.get_text() for text in figure.texts).split())

timed, untimed = (Table.read(Path(name, "scaling.csv")) for name in ("timed", "untimed"))
panel = speed_up(timed).axes[0]
assert panel.get_xscale() == panel.get_yscale() == "log" and list(panel.lines[0].get_ydata()) == [1, 2]
assert panel.collections[0].get_segments()[-1].round(6).tolist() == [[2, 0.8], [2, 2]]
figure = time_split(timed)
assert [bar.get_height() for bar in figure.axes[0].patches] == [8000, 4000, 0, 1000]
for part in ("cycles to length 4", "400 vertices", "cpu backend, 2 ranks", "Median of 3 runs"):
    assert part in heading(figure), part
assert "unknown" not in heading(figure) and "exchanging is unknown" in heading(time_split(untimed))
assert "exchange_seconds" not in timed.stages and "h5py" not in sys.modules
print("the figures show the table")
END
)"
# A table is enough to draw from, even with its leading columns alone.
cut -d, -f1-15 timed/scaling.csv | head -2 >alone.csv
same "alone: time_split, update_against_recompute" "$(oxbow-plot alone.csv --out alone)"
fails 2 "give alone.csv another --out" oxbow-plot alone.csv --out timed
sed -i '2s/,/,x/' alone.csv
fails 2 "not a study's table" oxbow-plot alone.csv --out alone

# The table of a study is kept if other runs are drawn into its folder, but not if its own are.
mkdir reused && cp timed/scaling.csv reused
oxbow-plot timed --out reused --no-figures >/dev/null
same scaling.csv "$(ls reused)"
touch reused/{speed_up.pdf,mine.png}
fails 0 "are now in reused/earlier-1" oxbow-plot strong/ranks-1/run-1.h5 --out reused --no-figures
cmp timed/scaling.csv reused/earlier-1/scaling.csv || fail "the study's table was lost"
same "earlier-1 mine.png scaling.csv scaling.csv speed_up.pdf" "$(cd reused && echo *) $(cd reused/earlier-1 && echo *)"
# So is that of one run which differs only in its times, and a file that is no table.
cp reused/scaling.csv first.csv
oxbow-plot strong/ranks-1/run-2.h5 --out reused --no-figures >/dev/null 2>&1
cmp first.csv reused/earlier-2/scaling.csv || fail "a run's table was lost"
printf 'my notes\xff' | tee notes.txt >reused/scaling.csv
oxbow-plot timed --out reused --no-figures >/dev/null 2>&1
cmp notes.txt reused/earlier-3/scaling.csv || fail "another file was lost"

# Again, only what is missing; other settings are refused.
prints_nothing sweep strong.yaml --dry-run
rm strong/ranks-2/run-2.h5
same "warm-up.h5 run-2.h5" "$(sweep strong.yaml 2>&1 | grep -o '[a-z0-9-]*\.h5$' | paste -sd ' ')"
sed 's/cycles: 4/cycles: 3/; s/repeats: 2/folder: strong/' strong.yaml >other.yaml
fails 2 "other settings or inputs" sweep other.yaml

# A run that was resumed on another rank count: batches 0 and 1 on one rank, and 2 to 4 on two.
cp strong/ranks-2/run-1.h5 resumed.h5
python3 - <<'END'
import h5py, numpy
with h5py.File("resumed.h5", "r+") as file:
    file["batches"].pop("ranks", None)
    file["batches/ranks"] = numpy.array([1, 1, 2, 2, 2], dtype=numpy.uint64)
    file["batches/seconds"][:] = [9, 6, 1, 2, 3]
END
contains "speed_up, time_split, stages, update_against_recompute, batches" "$(oxbow-plot resumed.h5 --out resumed)"
same "ranks,batches,first_seconds,batches_seconds,batches_speed_up 1,1,9,6,1 2,3,,6,3" \
    "$(cut -d, -f1,5,7,8,14 resumed/scaling.csv | paste -sd ' ')"
# Beside whole runs, it counts for both. Its file names the devices of the last count alone.
oxbow-plot resumed.h5 strong/ranks-1/run-1.h5 --out resumed --no-figures >/dev/null
same "ranks,runs 1,2 2,1" "$(cut -d, -f1,2 resumed/scaling.csv | paste -sd ' ')"

# A rank count with other results is found, even in a file of other bytes.
oxbow generate graph road --vertices 400 --out graph.h5 --quiet
oxbow run strong.yaml --graph graph.h5 --updates strong/inputs/updates-*.txt --sssp 211 --out strong/ranks-2/run-1.h5
fails 1 "differ in sssp" sweep strong.yaml

# Weak scaling, on generated graphs and on the user's own.
sed 's/repeats: 2/repeats: 1/; s/recompute: true/scaling: weak\n  warm-up: false/; s/400/&, edges: 900/' strong.yaml >weak.yaml
contains "--vertices=800 --edges=1800" "$(sweep weak.yaml --dry-run)"
sweep weak.yaml >weak.log 2>&1
! grep "same results" weak.log || fail "runs without repeats were said to agree"
same "vertices 400 800" "$(cut -d, -f3 weak/figures/scaling.csv | paste -sd ' ')"
cp weak/inputs/graph-1-*.h5 own-1.h5
cp weak/inputs/graph-2-*.h5 own-2.h5
printf 'graph: own-{ranks}.h5\ncycles: 3\nbackend: cpu\nquiet: true\nsweep: {scaling: weak, threads: 1, ranks: [1, 2], repeats: 1, warm-up: false}\n' >own.yaml
sweep own.yaml >/dev/null 2>&1
same "vertices,batches 400,0 800,0" "$(cut -d, -f3,5 own/figures/scaling.csv | paste -sd ' ')"

# bad PART SED-SCRIPT
bad() {
    sed "$2" strong.yaml >bad.yaml
    fails 2 "$1" sweep bad.yaml
}
bad "did you mean 'repeats'" s/repeats/repeat/
bad "did you mean 'cycles'" s/cycles/cycle/
bad "whole numbers from 1" 's/\[1, 2\]/[0, 2]/'
bad "not both" '1i graph: graph.h5'
bad "there is no file" '/generate-graph/d; 1i graph: absent.txt'
bad "one of auto, cuda, cpu" 's/backend: cpu/backend: gpu/'
bad "one of road" s/road/raod/
bad "one of global" s/global/globe/
bad "did you mean 'batches'" s/batches/batch/
bad "'repeats' is given twice" '/repeats/p'
bad "leave out 'checkpoint'" '1i checkpoint: state.h5\nresume: true'
bad "has no 'sweep'" '/sweep/,/^END/d'
bad "is not in the graph" s/210/9999/
# That left inputs but no results, so the mended study starts afresh.
sed 's/400/900/; s/ranks: .*/ranks: 1/; s/repeats: 2/repeats: 1/; s/recompute: true/warm-up: false/' strong.yaml >bad.yaml
sweep bad.yaml >/dev/null 2>&1
same "vertices 900" "$(cut -d, -f3 bad/figures/scaling.csv | paste -sd ' ')"
fails 2 "not a results file" oxbow-plot graph.h5 --out figures
fails 1 "differ in" oxbow-plot weak own --out figures
OMP_NUM_THREADS=5 oxbow run own.yaml --graph own-1.h5 --out own/ranks-1/run-2.h5
fails 2 "one study at a time" oxbow-plot own --out figures
contains "own/ranks-1/run-2.h5: cpu backend, 1 rank on 5 CPU threads" "$(cat stderr.txt)"

# Later runs get as many threads a rank as the first ones had, or are refused.
# grow FOLDER RANKS REPEATS
grow() {
    printf 'graph: own-1.h5\ncycles: 3\nbackend: cpu\nquiet: true\nsweep: {folder: %s, ranks: [%s], repeats: %s, warm-up: false}\n' \
        "$@" >grown.yaml
    on_two_cores oxbow-study --local --no-figures grown.yaml
}
on_two_cores() {
    taskset -c "$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')" "$@"
}
if (($(env -u OMP_NUM_THREADS nproc) > 1)); then
    grow wide 1 1 >/dev/null 2>&1
    fails 2 "holds runs with 2 threads a rank, and now there are cores for only 1" grow wide 1,2 1
    grow narrow 1,2 1 >/dev/null 2>&1
    echo damaged >narrow/ranks-2/run-1.json
    grow narrow 1 2 >/dev/null 2>&1
    same "2,cpu backend, 1 rank on 1 CPU thread" "$(cells narrow/figures/scaling.csv runs devices)"
else
    echo "skipped: the threads of a study that grows, which needs two cores"
fi

# A bad batch leaves no results to pass for a whole run, and the user's own files stay.
mkdir -p mine/inputs
printf '1 2 5\n2 1 5\n' >mine/inputs/graph.txt
printf -- '- 1 2\ncommit\ngarbage\n' >mine/inputs/updates.txt
printf 'graph: inputs/graph.txt\ncolumns: [source, target, weight]\nupdates: inputs/updates.txt\ncycles: 2\nsweep:
  {ranks: 1, repeats: 1, warm-up: false, folder: .}\n' >mine/study.yaml
fails 2 "Batch 2 was not applied" sweep mine/study.yaml
same fingerprint "$(ls mine/ranks-1)"
sed -i '/^updates/d; s/folder: ./&, generate-updates: {kind: traffic, changes: 1}/' mine/study.yaml
sweep mine/study.yaml >/dev/null 2>&1
same garbage "$(tail -1 mine/inputs/updates.txt)"
same "batches 1" "$(cut -d, -f5 mine/figures/scaling.csv | paste -sd ' ')"

# Nor does a run that saves on the signal that kills its study, as at a job's time limit.
cat >time-limit <<'END'
#!/bin/sh
"$LAUNCHER" "$@" --stop-after 0
kill $PPID
END
chmod +x time-limit
rm mine/ranks-1/run-1.h5
LAUNCHER=$project/tests/environment.sh OXBOW_MPIRUN=./time-limit fails 143 "stopped after batch 0" sweep mine/study.yaml
fails 0 "run-1.h5 is incomplete: its run stopped early, after batch 0" oxbow-plot mine --out stopped --no-figures
sweep mine/study.yaml >/dev/null 2>&1
same "batches 1" "$(cut -d, -f5 mine/figures/scaling.csv | paste -sd ' ')"

# A file's name need not be UTF-8.
cp mine/inputs/graph.txt $'Z\xfcrich.txt'
oxbow run --graph $'Z\xfcrich.txt' --cycles 2 --out latin.h5 --quiet
oxbow-plot latin.h5 --out latin --no-figures >/dev/null
contains rich.txt "$(cells latin/scaling.csv graph)"

# The files that are read with a graph count as inputs too.
printf '1 2\n2 1\n' >pair.e
seq 2 >pair.v
printf 'graph: pair.e\ncycles: 2\nsweep: {ranks: 1, repeats: 1, warm-up: false}\n' >pair.yaml
sweep pair.yaml >/dev/null 2>&1
seq 3 >pair.v
fails 2 "other settings or inputs" sweep pair.yaml
oxbow convert graph.h5 csr_ --to mosp --quiet
sed s/pair.e/csr_/ pair.yaml >csr.yaml
contains "--graph=$PWD/csr_ " "$(sweep csr.yaml --dry-run | tr -d "'")"

# Updates are drawn from the graph as the runs read it, with every input option.
printf 'a 1 2 5\na 2 1 5\n' | tee time-1.gr >length-1.gr
printf 'graph: length-{ranks}.gr\nweights: time-{ranks}.gr\nsssp: 1\nsweep:
  {scaling: weak, ranks: 1, repeats: 1, warm-up: false, generate-updates: {kind: traffic, changes: 1}}\n' >two.yaml
mkdir elsewhere
(cd elsewhere && sweep ../two.yaml >/dev/null 2>&1)
same 5 "$(awk '$1 == "=" { print NF }' two/inputs/updates-*.txt)" # with two weights
printf 'a 1 2 50\na 2 1 50\n' >time-1.gr
fails 2 "other settings or inputs" sweep two.yaml
printf '2019 2020\n1 2\n' >years.txt
printf 'graph: years.txt\nheader: yes\ncycles: 2\nstrict: true\nsweep:
  {ranks: 1, repeats: 1, warm-up: false, generate-updates: {kind: traffic, changes: 1, batches: 9}}\n' >years.yaml
sweep years.yaml >/dev/null 2>&1
same "1 2" "$(awk '$1 == "=" { print $2, $3 }' years/inputs/updates-*.txt | sort -u)"

# Events, named from the study's folder. One ring goes round in time, and another against it.
mkdir rings
cat >rings/paid.csv <<'END'
source,target,time,weight
a,b,2024-03-01 01:00,5
b,$\q$,2024-03-01 02:00,5
$\q$,a,2024-03-01 03:00,5
$\q$,a,2024-03-01 04:00,1
$\q$,b,2024-03-03 01:00,5
a,$\q$,2024-03-03 02:00,5
b,a,2024-03-03 03:00,5
END
cat >rings/study.yaml <<END
{events: paid.csv, every: 1d, window: 2d, min-weight: 2, cycles: 3, temporal-cycles: 3, span: 6h, members: true,
 list-cycles: 5, shortest-cycle: 3, backend: cpu, quiet: true,
 sweep: {ranks: [1, 2], repeats: 1, warm-up: false, cases: {any: {any-order: true}}}}
END
contains "2 runs of strong scaling; all have the same results" "$(sweep rings/study.yaml 2>/dev/null)"
same "any,mean batch,paid.csv,3,3" "$(cells rings/study/cases.csv case timed graph vertices edges)"
same "the figures show the events" "$(PYTHONPATH=$project/src/python python3 - <<'END'
import h5py, numpy, shutil
from dataclasses import replace
from pathlib import Path
from oxbow.plots import run_figures as draw
from oxbow.plots.results import Run
from oxbow.plots.scaling import Scaling
from oxbow.plots.timeline import dates_of

run = Run.read(Path("rings/study/any/ranks-2/run-1.h5"))
scaling = Scaling([run], False)
for figure in (draw.batches, draw.cycles, draw.temporal_cycles):
    line = figure(scaling).axes[0].lines[-1]
    assert line.get_xdata().astype("M8[D]").astype(str).tolist() == ["2024-03-01", "2024-03-02", "2024-03-03"]
assert line.get_ydata().tolist() == [1, 0, 1] and "temporal_cycles_seconds" in scaling.table.stages
figure = draw.temporal_members(scaling)
figure.draw_without_rendering()  # as mathtext, the label would raise
assert sorted(name.get_text() for name in figure.axes[0].get_yticklabels()) == [r"$\q$", "a", "b"]
assert [bar.get_width() for bar in figure.axes[0].patches] == [2, 2, 2]
short = draw.shortened("W" * 999 + "\n7", 100)
assert len(short) < 15 and short.endswith(" 7"), short
for labels in ([b"2024"], [b"2024-03-01", b"undo"], [b"2024-03-02", b"2024-03-01"]):
    assert dates_of(numpy.array(labels)) is None, labels

# Many batches are drawn in groups, which lose no cycle.
minutes = numpy.arange(5001).astype("M8[m]").astype("S20")
scaling.sample = replace(run, batches={"label": minutes}, temporal_cycles=numpy.ones((5001, 1)))
panel = draw.temporal_cycles(scaling).axes[0]
assert panel.get_ylabel().endswith("each hour") and panel.lines[0].get_ydata().tolist() == [60] * 83 + [20]

# Neither is in a digest: the batch of a cycle, and the cycles that are listed.
for column in ("temporal-cycles/count", "cycle-list/source"):
    with h5py.File(shutil.copy(run.path, "other.h5"), "r+") as file:
        file[column][:] = numpy.roll(file[column][:], 2)
    assert run.difference(Run.read(Path("other.h5"))) == column.split("/")[0]
print("the figures show the events")
END
)"
echo 'a,b,2024-03-04 01:00,5' >>rings/paid.csv
fails 2 "other settings or inputs" sweep rings/study.yaml
sed -i "s/paid.csv/'-'/" rings/study.yaml
fails 2 "cannot be a pipe" sweep rings/study.yaml

# Cases, of which one has a data set on a server of this test's own.
mkdir served
printf '1 2\n2 3\n3 1\n' >served/ring.txt
python3 "$project/tests/cli/flaky_server.py" served requests.log >port &
server=$!
trap 'kill $server; rm -rf "$work"' EXIT
eventually "the server" test -s port
export no_proxy=127.0.0.1
echo "ring: {publisher: us, citation: none, vertices: 3, edges: 3, address: 'http://127.0.0.1:$(cat port)/ring.txt'}" >sets.yaml
cat >cases.yaml <<END
updates: ['$project/configs/again.updates']
strategy: recompute
cycles: 2
backend: cpu
quiet: true
sweep:
  ranks: [1, 2]
  repeats: 1
  warm-up: false
  manifest: sets.yaml
  cases:
    ring: {cycles: 3, dataset: ring}
    paths: {sssp: {first: 1, step: 7, count: 3}, generate-graph: {kind: road, vertices: 100}}
END
contains "# download http://127.0.0.1" "$(sweep cases.yaml --dry-run)"
[[ ! -e requests.log && ! -e cases ]] || fail "a dry run downloaded or wrote files"
contains "| Case | Milliseconds of | 1 rank | 2 |" "$(sweep cases.yaml --data sets 2>/dev/null)"
same "ring,first computation,ring.txt ring,recomputation,ring.txt paths,first computation,generated road paths,recomputation,generated road" \
    "$(cells cases/cases.csv case timed graph)"
same "3,3,1" "$(oxbow export cases/ring/ranks-2/run-1.h5 cycles | tail -1)"
same "1 8 15" "$(python3 -c 'import h5py; print(*h5py.File("cases/paths/ranks-2/run-1.h5")["sssp/source"])')"
same 1 "$(echo "$(cells cases/cases.csv ms_2) $(cells cases/paths/figures/scaling.csv mean_batch_seconds)" |
    awk '{ print ($4 / $6 / 1000 - 1) ^ 2 < 1e-8 }')"
prints_nothing sweep cases.yaml --data sets --dry-run
echo '3 4' >>sets/ring.txt
fails 2 "is not ring, which has 3 vertices" sweep cases.yaml --data sets
for fault in "s/^cycles: 2/sssp: {first: 1, count: 2}/|only a case takes a series" \
    "s/count/cont/|did you mean 'count'" "s/dataset: ring/dataset: rung/|one of ring" \
    "s/cycles: 3/ranks: 3/|has no key 'ranks'" "s/cycles: 3/graph: graph.h5/|give one of"; do
    sed "${fault%|*}" cases.yaml >bad.yaml
    fails 2 "${fault#*|}" sweep bad.yaml --dry-run
done

# The package is light, and its commands say which library they lack.
PYTHONPATH=$project/src/python prints_nothing python3 -c 'import sys, oxbow; print(*{"h5py", "numpy", "yaml"} & set(sys.modules))'
fails 1 "install PyYAML" python3 -S "$project/src/python/oxbow-study" strong.yaml
mkdir lacking
echo 'raise ImportError("no h5py")' >lacking/h5py.py
printf 'graph: %s\nsssp: [1]\nsweep: {ranks: [1], folder: early}\n' "$project/configs/town.edges" >early.yaml
PYTHONPATH=$PWD/lacking fails 1 "no h5py; install" sweep early.yaml
prints_nothing find early -name '*.h5'
fails 1 "install h5py" python3 -S "$project/src/python/oxbow-plot" resumed.h5 --out figures

for study in "$project"/configs/*-{strong,weak}.yaml; do
    sed '/folder:/d' "$study" >shipped.yaml
    contains "ranks-8/run-3.h5" "$(sweep shipped.yaml --dry-run)"
done

# The closure study, on a small network. Its runs do not stand for another demand.
sed 's/^graph:.*/graph: ring.txt/; s/^cost:.*/demand: trips.txt/; s/^zones:.*/sssp: [1, 3]/; s/ranks: .*/ranks: 1/; /folder:/d' \
    "$project/configs/closures.yaml" >closures.yaml
printf '1 2 1\n2 3 1\n1 3 5\n' >ring.txt
echo '1 3 2' >trips.txt
sweep closures.yaml >/dev/null
contains "1,1 2,0,1,0,0,6" "$(oxbow export closures/ranks-1/run-1.h5 impact)"
echo '1 3 10' >trips.txt
fails 2 "other settings or inputs" sweep closures.yaml
contains "cycles-rmat-22/ranks-8/run-3.h5" "$(cp "$project"/configs/{datasets.yaml,again.updates} . &&
    sed '/folder:/d' "$project/configs/gpus.yaml" >shipped.yaml && sweep shipped.yaml --dry-run)"
finish

# shellcheck shell=bash
# Shared by the command-line tests, which CTest runs with OXBOW, BACKEND and MPIEXEC set.
set -euo pipefail

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
checks=0
exec {never}<> <(:) # a read of this waits without the cost of a process

skip() {
    echo "skipped: $*"
    exit 77
}

is_thorough() {
    [[ -n ${OXBOW_THOROUGH:-} ]]
}

fail() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# on RANKS ARGUMENT...: runs oxbow, and fails rather than hang. The status of a "$(...)" is often lost, so
# a crash, a hang or a sanitizer's report is also noted for `finish`. 141 is a reader that has had enough.
on() {
    local launcher=() status=0
    (($1 == 1)) || launcher=("$project/tests/environment.sh" -n "$1")
    timeout 600 "${launcher[@]}" "$OXBOW" "${@:2}" || status=$?
    [[ $status =~ ^(0|1|2|75|141)$ ]] || echo "exit status $status from oxbow ${*:2}" >>"$work/crashes.txt"
    return $status
}

oxbow() {
    on 1 "$@"
}

# run RANKS ARGUMENT...: a quiet run on the backend under test, into out.h5.
run() {
    local ranks=$1
    shift
    rm -f out.h5
    on "$ranks" run --backend "$BACKEND" --quiet --out out.h5 "$@"
}

# same EXPECTED ACTUAL. Two commands that both fail print the same, so something must be expected.
same() {
    [[ -n $1 ]] || fail "nothing is expected, so the check proves nothing"
    [[ $1 == "$2" ]] || fail $'expected\n'"$1"$'\nbut got\n'"$2"
    checks=$((checks + 1))
}

# differs ONE OTHER
differs() {
    [[ -n $1 && -n $2 && $1 != "$2" ]] || fail $'expected two different texts, but got\n'"$1"$'\nand\n'"$2"
    checks=$((checks + 1))
}

# is_empty TEXT
is_empty() {
    [[ -z $1 ]] || fail "expected nothing, but got: $1"
    checks=$((checks + 1))
}

# contains PART TEXT
contains() {
    [[ -n $1 && $2 == *"$1"* ]] || fail "expected '$1' in: $2"
    checks=$((checks + 1))
}

# refused PART COMMAND...: exit status 2, and one error message that contains PART.
refused() {
    local part=$1 status=0
    shift
    "$@" >stdout.txt 2>stderr.txt </dev/null || status=$?
    [[ $status == 2 ]] || fail "exit status $status, not 2, from $*: $(cat stderr.txt)"
    same 1 "$(grep -c '^oxbow: error: ' stderr.txt)"
    contains "$part" "$(grep '^oxbow: error: ' stderr.txt)"
}

# table NAME [OPTION...]: a table of out.h5 without its header, rows between spaces.
table() {
    oxbow export out.h5 "$@" | tail -n +2 | paste -sd ' '
}

# edges_of FILE [OPTION...]: the edges of a graph, between spaces. It is left in out.h5.
edges_of() {
    rm -f out.h5
    on "${ranks:-1}" convert "$@" out.h5 --quiet
    table edges
}

# tables_of FILE NAME...: those tables, whole. It fails at the first that is missing.
tables_of() {
    local name
    for name in "${@:2}"; do oxbow export "$1" "$name" || return; done
}

# results FILE: every table of a run with all analytics, without times and counters.
results() {
    tables_of "$1" distances mosp watch cycles && oxbow export "$1" batches | cut -d, -f1-8
}

# ends_with STATUS COMMAND...: keeps its output in stdout.txt and stderr.txt.
ends_with() {
    local expected=$1 status=0
    shift
    "$@" >stdout.txt 2>stderr.txt || status=$?
    [[ $status == "$expected" ]] || fail "exit status $status, not $expected, from $*: $(cat stderr.txt)"
    checks=$((checks + 1))
}

# as_first_to_end COMMAND...: for a job in which one rank fails without the others. MPICH's launcher kills those, and
# now and then reports that signal in place of the failure.
as_first_to_end() {
    local status=0
    "$@" || status=$?
    [[ $status != 9 || $("$OXBOW" doctor) != *MPICH* ]] || status=1
    return "$status"
}

# prints_nothing COMMAND...: it succeeds, with nothing on standard output.
prints_nothing() {
    ends_with 0 "$@"
    is_empty "$(cat stdout.txt)"
}

# eventually WHAT COMMAND...: waits until the command succeeds.
eventually() {
    local deadline=$((SECONDS + 180))
    until "${@:2}" 2>/dev/null; do
        ((SECONDS < deadline)) || { tail -n 20 ./*.log ./*/*.log ./*/*/*.log >&2 || true; fail "waited in vain for $1"; }
        read -rt "${pause:-0.02}" -u "$never" || true
    done
}

# A small road graph, road.h5, its 12 batches, road.updates, and a study of them, road.yaml.
make_road_study() {
    oxbow generate graph road --vertices 900 --objectives 2 --out road.h5 --quiet
    oxbow generate updates --graph road.h5 --kind global --changes 30 --batches 12 --out road.updates --quiet
    printf 'graph: road.h5\nsssp: [7]\nmosp: 465\nwatch: all\ncycles: 4\nbackend: %s\n' "$BACKEND" >road.yaml
    run 1 road.yaml --updates road.updates
    results out.h5 >whole.csv
    rm out.h5
}

# is_whole FILE: its tables are those of the road study in one go.
is_whole() {
    results "$1" | cmp -s - whole.csv || fail "$1 differs: $(results "$1" | diff - whole.csv | head)"
    checks=$((checks + 1))
}

# batch_of CHECKPOINT
batch_of() {
    oxbow export "$1" batches 2>/dev/null | tail -n 1 | cut -d, -f1
}

# has_batch CHECKPOINT BATCH
has_batch() {
    [[ $(batch_of "$1") == "$2" ]]
}

# Puts oxbow, its scripts and a python3 that can run them on the PATH, or skips the
# test. `modules` may list more that it must have, between commas.
use_scripts() {
    local python wrapper=$work/bin/python3
    rm -f "$wrapper" # that of an earlier call would be found, and made to run itself
    for python in $(type -ap python3); do
        # The interpreter itself, since a shim such as pyenv's takes longer than most commands.
        python=$("$python" -c "import h5py, matplotlib, sys, yaml${modules:+, $modules}; print(sys.executable)" 2>/dev/null) || continue
        mkdir -p "$work/bin"
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$python" >"$wrapper"
        chmod +x "$wrapper"
        PATH=$work/bin:$(dirname "$OXBOW"):$PATH
        return
    done
    skip "no python3 has PyYAML, h5py and matplotlib${modules:+, with $modules}"
}

finish() {
    [[ ! -e $work/crashes.txt ]] || fail "$(cat "$work/crashes.txt")"
    echo "$checks checks passed"
}

if [[ $BACKEND == cuda ]] && ! reason=$(oxbow doctor --backend cuda 2>&1 >/dev/null); then
    [[ $reason == *"needs a GPU"* ]] || fail "$reason"
    skip "$reason"
fi

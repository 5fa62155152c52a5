# shellcheck shell=bash
# Shared by the command-line tests, which CTest runs with OXBOW, BACKEND and MPIEXEC set.
set -euo pipefail

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
checks=0

skip() {
    echo "skipped: $*"
    exit 77
}

fail() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# on RANKS ARGUMENT...: runs oxbow, and fails rather than hang.
on() {
    local ranks=$1
    shift
    timeout 600 "$project/tests/environment.sh" -n "$ranks" "$OXBOW" "$@"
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

# same EXPECTED ACTUAL
same() {
    [[ $1 == "$2" ]] || fail $'expected\n'"$1"$'\nbut got\n'"$2"
    checks=$((checks + 1))
}

# contains PART TEXT
contains() {
    [[ $2 == *"$1"* ]] || fail "expected '$1' in: $2"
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

# Puts oxbow, its scripts and a python3 that can run them on the PATH, or skips the test.
use_scripts() {
    local python
    for python in $(type -ap python3); do
        "$python" -c 'import h5py, matplotlib, yaml' 2>/dev/null || continue
        mkdir -p bin
        printf '#!/bin/sh\nexec "%s" -B "$@"\n' "$python" >bin/python3
        chmod +x bin/python3
        PATH=$work/bin:$(dirname "$OXBOW"):$PATH
        return
    done
    skip "no python3 has PyYAML, h5py and matplotlib"
}

finish() {
    echo "$checks checks passed"
}

if [[ $BACKEND == cuda ]] && ! reason=$(oxbow doctor --backend cuda 2>&1 >/dev/null); then
    [[ $reason == *"needs a GPU"* ]] || fail "$reason"
    skip "$reason"
fi

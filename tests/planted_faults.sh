#!/usr/bin/env bash
# Proves that the suite can fail: plants one fault at a time in a copy of the source, and expects the
# oracles to notice it on the CPU backend.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$project"/{CMakeLists.txt,src,kernels,mpi,io,tests} "$work"
cd "$work"
cmake -S . -B build -DOXBOW_CUDA=OFF -DCMAKE_C_FLAGS_RELEASE=-O0 -DCMAKE_BUILD_TYPE=Release >/dev/null

build() {
    cmake --build build --target test_oracles --parallel "$(nproc)" >build.log 2>&1 || { cat build.log && exit 1; }
}

oracles() {
    timeout 300 tests/environment.sh -n 2 build/bin/test_oracles cpu '*_weights' >oracles.log 2>&1
}

# plant WHAT FILE RIGHT WRONG
plant() {
    local text
    text=$(<"$2")
    [[ $text == *"$3"* ]] || { echo "FAILED: $2 no longer has '$3'" && exit 1; }
    echo "${text/"$3"/"$4"}" >"$2"
    build
    if oracles || ! grep -Eq 'seed [0-9]*, batch [0-9]*: |differs from a computation' oracles.log; then
        echo "FAILED: no oracle noticed a fault in $1" && cat oracles.log && exit 1
    fi
    echo "noticed: a fault in $1"
    cp "$project/$2" "$2"
}

build
oracles || { echo "FAILED without any fault" && cat oracles.log && exit 1; }
plant "the tie rule" kernels/sssp/sssp.h 'names[candidate] < names[parent]' 'candidate < parent'
plant "an offer that ties" kernels/sssp/near_far.h 'outcome == OX_TIED &&' 'false &&'
plant "the invalidation" kernels/sssp/sssp.h 'edited.offer <= held' 'edited.offer != OX_UNREACHED'
plant "the boundary exchange" kernels/sssp/update.h 'edit.operation == OX_INSERT &&' 'false &&'
plant "the combined tree's ties" kernels/mosp/mosp.h 'names[source] < names[parent]' 'names[source] > names[parent]'
plant "the costs' invalidation" kernels/mosp/mosp.h 'parent[edit.end] == edit.row' 'parent[edit.end] == edit.end'
plant "the ownership of a cycle" kernels/cycles/cycles.h 'source > names[quest->goal]' 'true'
plant "the correction for mutual edges" kernels/cycles/cycles.h '(all * (all - 1) -' '(lower * (lower - 1) -'
plant "the correction of pentagons" kernels/cycles/small_roots.h 'higher + mutuals[' 'mutuals['
plant "the sources that an insertion affects" kernels/betweenness/visit.h 'to_target > to_source' 'to_target > to_source + 1'
plant "the zones of paths" kernels/sssp/forest.h 'measure <= OX_DEPTHS' 'measure < OX_DEPTHS'
plant "the zones of betweenness" kernels/betweenness/visit.h '(further || ox_search_may_leave' '(true || ox_search_may_leave'
plant "the horizon" kernels/sssp/update.h 'priority > flood->horizon' 'false'
plant "the cycles that stay in a slice" src/cycles/census.c 'work.hop + 1 < census' 'work.hop + 2 < census'

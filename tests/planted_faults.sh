#!/usr/bin/env bash
# Proves that the suite can fail: plants faults in a copy of the source, and expects the oracles to notice
# each on the CPU backend. The copy is built once, and OXBOW_FAULT says which fault is live.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$project"/{CMakeLists.txt,src,kernels,mpi,io,tests} "$work"
cd "$work"

faults=()

# plant WHAT FILE RIGHT WRONG. Both are whole expressions, and the first RIGHT in the file is meant.
plant() {
    local text
    text=$(<"$2")
    [[ $text == *"$3"* ]] || { echo "FAILED: $2 no longer has '$3'" && exit 1; }
    echo "${text/"$3"/"(live_fault == ${#faults[@]} ? ($4) : ($3))"}" >"$2"
    faults+=("$1")
}

plant "the tie rule" kernels/steps/sssp.h 'names[candidate] < names[parent]' 'candidate < parent'
plant "an offer that ties" kernels/flood.h 'outcome == OX_TIED && flood->dirty != NULL' 'false'
plant "the invalidation" kernels/steps/sssp.h 'edited.offer <= held' 'edited.offer != OX_UNREACHED'
plant "the boundary exchange" kernels/steps/forest.h 'edit.operation == OX_INSERT && !work->is_introduced' 'false'
plant "the combined tree's ties" kernels/steps/mosp.h 'names[source] < names[parent]' 'names[source] > names[parent]'
plant "the costs' invalidation" kernels/steps/mosp.h 'forest->guide.parent[edit.end] == edit.row' 'forest->guide.parent[edit.end] == edit.end'
plant "the ownership of a cycle" kernels/steps/cycles.h 'source > names[quest->goal]' 'true'
plant "the correction for mutual edges" kernels/steps/cycles.h 'all * (all - 1)' 'lower * (lower - 1)'
plant "the correction of pentagons" kernels/steps/cycles_small_roots.h 'higher + mutuals[in.ends[i]]' 'mutuals[in.ends[i]]'
plant "the sources that an insertion affects" kernels/steps/betweenness_visit.h 'to_target > to_source' 'to_target > to_source + 1'
plant "the zones of paths" kernels/forest.h 'measure <= OX_DEPTHS' 'measure < OX_DEPTHS'
plant "the zones of betweenness" kernels/steps/betweenness_visit.h 'further || ox_search_may_leave(search, ends[i])' 'true'
plant "the horizon" kernels/steps/forest.h 'priority > flood->horizon' 'false'
plant "the cycles that stay in a slice" src/cycles/census.c 'work.hop + 1 < census->longest' 'work.hop + 2 < census->longest'

echo 'extern int live_fault;' >fault.h
cat >>tests/harness.c <<'END'
int live_fault;
__attribute__((constructor)) static void choose_fault(void) {
    live_fault = atoi(getenv("OXBOW_FAULT"));
}
END
{
    cmake -S . -B build -DOXBOW_CUDA=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O0 -include $work/fault.h" &&
        cmake --build build --target test_oracles --parallel "$(nproc)"
} >build.log 2>&1 || { cat build.log && exit 1; }

# oracles FAULT
oracles() {
    OXBOW_FAULT=$1 timeout 600 tests/environment.sh -n 2 build/bin/test_oracles cpu '*_weights' >oracles.log 2>&1
}

oracles -1 || { echo "FAILED without any fault" && cat oracles.log && exit 1; }
for fault in "${!faults[@]}"; do
    if oracles "$fault" || ! grep -Eq 'seed [0-9]*, batch [0-9]*: |differs from a computation' oracles.log; then
        echo "FAILED: no oracle noticed a fault in ${faults[fault]}" && cat oracles.log && exit 1
    fi
    echo "noticed: a fault in ${faults[fault]}"
done

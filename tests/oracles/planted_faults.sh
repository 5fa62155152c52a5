#!/usr/bin/env bash
# Proves that the suite can fail: plants faults in a copy of the source, and expects the oracles to notice
# each on the CPU backend. The copy is built once, and OXBOW_FAULT says which fault is live.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$project"/{CMakeLists.txt,src,kernels,mpi,io,tests,docs} "$work"
cd "$work"

faults=() programs=() patterns=() program=test_oracles tests='*_weights'

# plant WHAT FILE RIGHT WRONG. Both are whole expressions, and the first RIGHT in the file is meant.
# The oracles of `program` that match `tests` must notice it.
plant() {
    local text
    text=$(<"$2")
    [[ $text == *"$3"* ]] || { echo "FAILED: $2 no longer has '$3'" && exit 1; }
    echo "${text/"$3"/"(live_fault == ${#faults[@]} ? ($4) : ($3))"}" >"$2"
    faults+=("$1") programs+=("$program") patterns+=("$tests")
}

plant "the tie rule" kernels/sssp/sssp.h 'names[candidate] < names[parent]' 'candidate < parent'
plant "an offer that ties" kernels/sssp/near_far.h 'outcome == OX_TIED && relaxation->changed != NULL' 'false'
plant "the invalidation" kernels/sssp/sssp.h 'arc.offer <= held' 'arc.offer != OX_UNREACHED'
plant "the ghost updates" kernels/sssp/seed.h 'update.operation == OX_INSERT' 'false'
plant "the zones of paths" kernels/sssp/forest.h 'metric <= OX_DEPTHS' 'metric < OX_DEPTHS'
plant "the bucket bound" kernels/sssp/rounds.h 'priority > rounds->earlier_bound' 'false'
plant "the combined tree's ties" kernels/mosp/mosp.h 'names[source] < names[parent]' 'names[source] > names[parent]'
plant "the costs' invalidation" kernels/mosp/mosp.h 'forest->input.parent[update.neighbour] == update.row' 'false'
plant "the sources that an insertion affects" kernels/betweenness/brandes.h 'to_head > to_tail' 'to_head > to_tail + 1'
plant "the zones of betweenness" kernels/betweenness/brandes.h 'of_successors || ox_bfs_may_leave(bfs, neighbours[i])' 'true'
tests=weighted_betweenness plant "the depths of betweenness" kernels/betweenness/weighted.h 'self->bfs.tight.depths == NULL' 'false'
tests=weighted_betweenness plant "the weight that a change is judged by" kernels/betweenness/sources.h 'OX_MIN(before, after)' 'OX_MAX(before, after)'
plant "the ownership of a cycle" kernels/cycles/query.h 'source > names[query->goal]' 'true'
plant "the correction for mutual edges" kernels/cycles/query.h 'all * (all - 1)' 'lower * (lower - 1)'
plant "the correction of pentagons" kernels/cycles/small_roots.h 'higher + mutuals[in.neighbours[i]]' 'mutuals[in.neighbours[i]]'
plant "the cycles that stay on a rank" src/cycles/queries.c 'bfs.level + 1 < self->longest' 'bfs.level + 2 < self->longest'
tests='methods_in_turn_*'
plant "the ties of stepping" kernels/sssp/stepping.h '(key ^ offer.key) <= 1' 'false'
plant "the ties among orphans" kernels/sssp/depths.h 'names[arc.source] < names[parent]' 'false'
plant "the zones of a hierarchy" src/sssp/hierarchy.c 'ox_is_zone(self->zones, self->vertex_at[position])' 'false'
plant "the ties of a sweep" src/sssp/hierarchy.c '!is_sorted' 'false'
tests='stepping_*' plant "the search that gives up" kernels/sssp/stepping.h 'search.length > 0' 'false'
tests=brief_lifting
plant "the edges that are lifted" src/sssp/methods.c 'self->batch->tally[OX_BATCH_INSERTED] > 0' 'false'
plant "the arcs to lifted vertices" src/sssp/lifting.c 'shape->arcs + arc' 'arc'
tests='shifting_*'
plant "a tour that is stale" kernels/sssp/shifting.h 'parent != work->tour.parent[slot]' 'false'
plant "the subtrees of a repeated tour" kernels/sssp/tour.h 'work->of_one.end[vertex]' 'work->of_one.position[vertex] + 1'
plant "the ties after a shift" kernels/sssp/shifting.h 'offer == held && ox_tie_may_matter(work, arc, offer)' 'false'
plant "the rounds that near-far finishes" kernels/sssp/shifting.h 'work->counters->is_finished' 'true'
plant "the sums that are not exact" src/sssp/exactness.c 'follows && self->is_exact' 'true'
tests=brief_shifting_and_teams
plant "the ties of a team's update" kernels/sssp/team_search.h 'offer << 1 > seen' '(offer << 1 | 1) >= seen'
plant "the forests that a batch affects" kernels/sssp/whole_forests.h 'forest.parent[arc.target] == arc.update.row' 'false'
tests='nearest_*'
plant "the roots that move" kernels/nearest/nearest.h 'root != ox_load64(&roots->distance[ox_parent_slot(roots, slot)])' 'false'
plant "the mirror ranks of the transpose" kernels/graph/transpose.h 'net.operation == OX_INSERT' 'false'
tests='reach_*'
plant "the losses that travel" kernels/reach/update.h 'ox_holds_loss(sketch[s], arc.sketch[s])' 'false'
plant "the index that a new vertex reuses" kernels/reach/levels.h 'old >> 16' 'element >> 16'
tests=brief_members_and_list plant "the members that are lost" kernels/cycles/member_counts.h 'members->subtracts' 'false'
tests='hubs_that_share_*'
plant "the middles on a bundle's path" kernels/cycles/bundles.h 'ox_is_middle(ball, vertices[depth], ball->bundled)' '0'
program=test_matrix tests=scenarios_in_groups
plant "the insertions of a scenario" kernels/matrix/scenarios.h 'updates[i].operation == OX_INSERT' 'false'
plant "the zones of a scenario" kernels/matrix/scenarios.h 'ox_forest_may_leave(&self->forest, *at)' 'true'
program=test_events tests=temporal_cycles
plant "the end of a span" kernels/temporal/bundles.h 'log->times[stamp] - span' 'log->times[stamp] - span + 1'
plant "the events that tie" kernels/temporal/rows.h 'ox_log_first_from(log, log->times[stamp], stamp)' 'stamp'
plant "the links between events" kernels/temporal/rows.h 'entry->key + 1' 'entry->key + 2'
tests='a_pair_*' plant "the repeats that are skipped" kernels/temporal/rows.h 'rows->minima[level][some->at >> bits] > low' 'true'

echo 'extern int live_fault;' >fault.h
cat >>tests/support/harness.c <<'END'
int live_fault;
__attribute__((constructor)) static void choose_fault(void) {
    live_fault = atoi(getenv("OXBOW_FAULT"));
}
END
{
    cmake -S . -B build -DOXBOW_CUDA=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O0 -include $work/fault.h" &&
        cmake --build build --target test_oracles test_events test_matrix --parallel "$(nproc)"
} >build.log 2>&1 || { cat build.log && exit 1; }

# oracles FAULT PROGRAM PATTERN
oracles() {
    OXBOW_FAULT=$1 timeout 120 tests/environment.sh -n 2 "build/bin/$2" cpu "$3" >oracles.log 2>&1
}

if ! oracles -1 test_oracles '*_weights' || ! oracles -1 test_events 'brief_*' ||
    ! oracles -1 test_matrix scenarios_in_groups; then
    echo "FAILED without any fault" && cat oracles.log && exit 1
fi
for fault in "${!faults[@]}"; do
    if oracles "$fault" "${programs[fault]}" "${patterns[fault]}" ||
        ! grep -Eq 'seed [0-9]*, batch [0-9]*: |differs from a computation' oracles.log; then
        echo "FAILED: no oracle noticed a fault in ${faults[fault]}" && cat oracles.log && exit 1
    fi
    echo "noticed: a fault in ${faults[fault]}"
done

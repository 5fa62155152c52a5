#!/usr/bin/env bash
# The benchmarks' critical_path takes each analytic to the end on ranks that take turns, with one rank's results.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

oxbow generate graph rmat --vertices 512 --out graph.h5 --quiet
oxbow generate updates --graph graph.h5 --kind global --changes 20 --batches 2 --out changes.updates --quiet
sources=$(oxbow export graph.h5 edges | awk -F, 'NR > 1 && !seen[$1]++ && ++count <= 40 { print $1 }' | paste -sd ,)

# digests RANKS STRATEGY ANALYTIC: one for the first computation, and one for each batch.
digests() {
    timeout 120 "$project/tests/environment.sh" -n "$1" "$(dirname "$OXBOW")/critical_path" "$BACKEND" \
        graph.h5 changes.updates "${@:2}" >rows.csv || fail "exit status $? from $3 on $1 ranks"
    tail -n +2 rows.csv | cut -d, -f6
}

for analytic in "sssp=${sources%%,*}" "sssp=$sources" cycles=4 betweenness=all reach=3; do
    digests 1 auto "$analytic" >expected.txt
    same 3 "$(wc -l <expected.txt)"
    for strategy in auto recompute; do
        digests 3 $strategy "$analytic" >found.txt
        same "$(cat expected.txt)" "$(cat found.txt)"
    done
done

for change in "close 0 1" "open 0 1" "remove 0"; do
    echo "$change" >changes.updates
    ! (digests 3 auto cycles=4) 2>stderr.txt || fail "'$change' was projected"
    contains "closes or opens an edge, or removes a vertex" "$(cat stderr.txt)"
done
finish

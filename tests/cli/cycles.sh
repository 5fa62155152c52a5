#!/usr/bin/env bash
# Counting cycles within a memory budget, and counts that take long.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# The most device memory of any rank, in the batches after the first computation.
peak() {
    oxbow export out.h5 batches | awk -F, 'NR > 2 && $12 > most { most = $12 } END { print most }'
}

# within BUDGET-MIB STRATEGY UPDATES: the counts of one rank, in no more memory than a run without
# cycles and the budget.
within() {
    local inputs=(--graph social.h5 --updates "$3" --strategy "$2") expected idle
    run 1 "${inputs[@]}" --cycles 4
    expected=$(table cycles)
    inputs+=(--replicate no)
    run 3 "${inputs[@]}"
    idle=$(peak)
    run 3 "${inputs[@]}" --cycles 4
    (($(peak) - idle > $1 << 20)) || fail "without a budget, $2 took only $(($(peak) - idle)) bytes"
    run 3 "${inputs[@]}" --cycles 4 --memory-budget "$1M"
    same "$expected" "$(table cycles)"
    (($(peak) - idle <= $1 << 20)) || fail "$2 took $(($(peak) - idle)) bytes of a budget of $1M"
}

# The hubs' two-hop paths are most of this graph's edges, so they must be split.
oxbow generate graph rmat --vertices 16384 --edges 120000 --out social.h5 --quiet
oxbow generate updates --graph social.h5 --kind churn --changes 400 --batches 2 --out social.updates --quiet
echo commit >empty.updates
within 4 recompute empty.updates
within 4 incremental social.updates

# A run's first choice of strategy rests on estimates alone. The later ones must still be right.
oxbow generate updates --graph social.h5 --kind churn --changes 60000 --batches 2 --out large.updates --quiet
head -1 social.updates >one.updates
for ranks in 1 2; do
    run $ranks --graph social.h5 --updates large.updates --updates social.updates --cycles 4 --verify
    contains recompute "$(oxbow export out.h5 batches | grep ^1,)"
    run $ranks --graph social.h5 --updates one.updates --updates large.updates --cycles 4 --verify
    contains incremental "$(oxbow export out.h5 batches | grep ^1,)"
done

# A budget that one vertex's rows overflow is refused, with one that then does.
oxbow generate graph rmat --vertices 128 --out small.h5 --quiet
for longest in 4 5; do
    run 1 --graph small.h5 --cycles $longest
    expected=$(table cycles)
    refused "need a --memory-budget of at least" run 3 --graph small.h5 --cycles $longest --replicate no --memory-budget 16K
    enough=$(grep -o '[0-9]*[KM] is sure' stderr.txt | cut -d' ' -f1)
    run 3 --graph small.h5 --cycles $longest --replicate no --memory-budget "$enough"
    same "$expected" "$(table cycles)"
done
refused "need a --memory-budget of at least" run 2 --graph small.h5 --cycles 2 --memory-budget 1

# Paths without end that close no cycle: a walk asks for many blocks, and then needs one.
awk 'BEGIN { for (u = 0; u < 600; u++) for (k = 1; k <= 8; k++) print u, u + (u * 7 + k * k * 3) % 40 + 1 }' >acyclic.txt
printf '+ 300 301\ncommit\n+ 305 300\n' >acyclic.updates
run 1 --graph acyclic.txt --updates acyclic.updates --cycles 20 --strategy incremental --verify
same 0 "$(oxbow export out.h5 cycles | awk -F, '$1 == 1 { sum += $3 } END { print sum }')"

has_ended() {
    ! kill -0 "$1"
}

# interrupted RANKS LENGTH WORDS: a count that would take ages says WORDS, and ends on SIGINT. Job
# control gives it a process group, and env undoes any ignoring of that signal by a caller.
interrupted() {
    rm -f out.h5 stderr.txt
    set -m
    env --default-signal "$project/tests/environment.sh" -n "$1" "$OXBOW" run --backend "$BACKEND" \
        --graph clique.txt --cycles "$2" --out out.h5 2>stderr.txt </dev/null &
    local job=$! status=0
    set +m
    # shellcheck disable=SC2064 # the job is this call's
    trap "kill -KILL -- -$job 2>/dev/null; rm -rf '$work'" EXIT
    pause=0.1 eventually "'$3'" grep -q "$3" stderr.txt
    kill -INT $job
    pause=0.1 eventually "SIGINT to end the run" has_ended $job
    ! kill -KILL -- -$job 2>/dev/null || fail "the run outlived SIGINT"
    wait $job || status=$?
    trap 'rm -rf "$work"' EXIT
    contains "$3" "$(cat stderr.txt)"
    [[ $status != 0 && ! -e out.h5 ]] || fail "an interrupted run ended with $status, or left results"
}

awk 'BEGIN { for (u = 0; u < 100; u++) for (v = 0; v < 100; v++) if (u != v) print u, v }' >clique.txt
interrupted 1 "$([[ $BACKEND == cpu ]] && echo 8 || echo 9)" "counting cycles: about"
awk 'BEGIN { for (u = 0; u < 20000; u++) print u, u + 1 } { print $1 + 50000, $2 + 50000 }' clique.txt >uneven.txt
mv uneven.txt clique.txt
interrupted 2 30 "counting cycles: waiting for other ranks"
finish

#!/usr/bin/env bash
# What each partition makes of each kind of graph, and partitions stored in files.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

summary() {
    oxbow info out.h5
}

# chose KIND MOST-PERCENT: the last run's partition, which cuts no more and is balanced.
chose() {
    contains "; $1 partition" "$(summary)"
    same fine "$(oxbow export out.h5 ranks | awk -F, -v most="$2" 'NR > 1 {
        edges += $4; cut += $6; if ($4 + $5 > fullest) fullest = $4 + $5 }
        END { print (100 * cut <= most * edges && fullest * (NR - 1) < 2.3 * edges) ? "fine" : cut " of " edges ", " fullest }')"
}

# The results of the last run, as one line.
answer() {
    { table distances && table cycles; } | cksum
}

# shuffle FILE [PRIME]: multiplies the names by a number, modulo a prime that exceeds them.
shuffle() {
    awk -v prime="${2:-100003}" '{ $1 = $1 * 7919 % prime; $2 = $2 * 7919 % prime; print }' "$1"
}

# peak RANKS FILE: the fullest rank's device bytes in partitioning and loading. With checking, scratch
# is not pooled, so the count is exact even on a small graph.
peak() {
    OXBOW_CHECK=1 run "$1" --graph "$2" --partition scotch
    oxbow export out.h5 ranks | awk -F, 'NR > 1 && $10 > most { most = $10 } END { print most }'
}

# shrinks VERTICES RANKS MOST-PERCENT: of one rank's peak, on a shuffled road graph.
shrinks() {
    local alone fullest
    oxbow generate graph road --vertices "$1" --objectives 1 --out "road-$1.txt" --quiet 2>/dev/null
    shuffle "road-$1.txt" 1000003 >large.txt
    alone=$(peak 1 large.txt)
    fullest=$(peak "$2" large.txt)
    chose scotch 1
    ((100 * fullest <= $3 * alone)) || fail "the fullest of $2 ranks peaks at $fullest bytes, and one at $alone"
}

oxbow generate graph road --vertices 90000 --objectives 2 --out road.txt --quiet 2>/dev/null
oxbow generate graph egos --vertices 30000 --out egos.txt --quiet
oxbow generate graph rmat --vertices 16384 --out social.txt --quiet 2>/dev/null
shuffle road.txt >shuffled-road.txt
shuffle egos.txt >shuffled-egos.txt
source=$(awk 'NR == 126000 { print $1 }' shuffled-road.txt)
printf '+ %s 200000 1 1\n+ 200000 200001 2 2\ncommit\n+ 200001 7919 1 1\n+ 7919 200000 1 1\n- 0 7919\n' \
    "$source" >new.updates
wanted=(--updates new.updates --sssp "$source" --cycles 4 --verify)
run 1 --graph shuffled-road.txt "${wanted[@]}"
expected=$(answer)
alone=$(oxbow export out.h5 ranks | awk -F, 'NR == 2 { print $2, $3, $4, $6 }')
same "$(oxbow export out.h5 batches | awk -F, 'END { print $7, 0, $8, 0 }')" "$alone"

listed=scotch most=2
if [[ $(oxbow doctor --backend cpu) == *"PT-Scotch not in this build"* ]]; then
    echo "skipped: the checks of PT-Scotch, which this build lacks"
    refused "needs PT-Scotch" run 2 --graph road.txt --partition scotch
    listed=clusters most=25
else
    run 3 --graph social.txt --partition scotch --cycles 3
    chose scotch 67
    run 2 --graph shuffled-road.txt --partition scotch "${wanted[@]}"
    chose scotch $most
    same "$expected" "$(answer)"
    if [[ $BACKEND == cpu ]]; then
        shrinks 250000 4 60
        if is_thorough; then
            shrinks 500000 8 30
        fi
    fi
fi

run 4 --graph shuffled-road.txt "${wanted[@]}"
chose $listed $most
same "$expected" "$(answer)"
cut=$(oxbow export out.h5 ranks | awk -F, 'NR > 1 { cut += $6 } END { print cut }')
contains "Partition $cut edges cut" "$(summary | tr -d ,)"
run 3 --graph road.txt
chose block 1
run 3 --graph egos.txt
chose block 0
run 3 --graph shuffled-egos.txt
chose clusters 0
run 3 --graph social.txt
chose hash 70
awk 'NR <= 9000 { print "+", $0 }' road.txt | cut -d' ' -f1-4 >growing.updates
run 3 --updates growing.updates --sssp 0
chose hash 70

# Neither a depot with edges all over a road graph, nor a few large components, hide their locality.
awk '{ print } NR % 500 == 0 { print 100005, $1, 1, 1 }' shuffled-road.txt >depot.txt
run 4 --graph depot.txt
chose $listed $((most + 8))
awk 'BEGIN { for (u = 0; u < 24000; u++) for (k = 0; k < 5; k++) print u, int(rand() * 3000) * 8 + u % 8 }' >eight.txt
run 4 --graph eight.txt
chose clusters 0

# The bucket bound must not take a round for each of the distances' 900 magnitudes. It is dropped
# after at most 40 lean rounds, and depths take as many again.
awk 'BEGIN { for (u = 0; u < 900; u++) print u, u + 1, 2 ^ u }' >steep.txt
run 2 --graph steep.txt --sssp 0
(($(oxbow export out.h5 batches | awk -F, 'NR == 2 { print $10 }') < 90)) || fail "too many rounds"

# A stored partition serves any rank count, survives another conversion, and yields to an option.
for ranks in 1 3; do
    on $ranks convert shuffled-road.txt stored.h5 --partition auto --quiet
    run $((5 - ranks)) --graph stored.h5 "${wanted[@]}"
    chose $listed $most
    contains "taken from the graph's file" "$(summary)"
    same "$expected" "$(answer)"
done
on 2 convert stored.h5 again.h5 --quiet
run 3 --graph again.h5
contains "taken from the graph's file" "$(summary)"
chose $listed $most
run 1 --graph again.h5 "${wanted[@]}"
same "$expected" "$(answer)"
run 2 --graph again.h5 --partition hash
chose hash 55
oxbow convert road.txt hashed.h5 --partition hash --quiet
run 2 --graph hashed.h5
chose hash 55
contains "Partition block, stored" "$(oxbow convert hashed.h5 chosen.h5 --partition auto 2>&1)"
refused "only HDF5 can store a partition" oxbow convert road.txt other.txt --partition auto

# own PARTS LIST: a ring of four vertices, with a partition that another program has written.
own() {
    python3 -c "import h5py
with h5py.File('own.h5', 'w') as file:
    file.attrs['format_version'] = 1
    file['graph/vertex'] = file['graph/source'] = [0, 1, 2, 3]
    file['graph/target'] = [1, 2, 3, 0]
    file['graph/part'] = $2
    file['graph'].attrs['parts'] = $1"
}

if (use_scripts); then
    use_scripts
    own 2 '[1, 1, 1, 0]'
    run 2 --graph own.h5 --cycles 4
    same "1 3" "$(oxbow export out.h5 ranks | tail -n +2 | cut -d, -f2 | paste -sd ' ')"
    same "0,2,0 0,3,0 0,4,1" "$(table cycles)"
    contains "too few parts for 3 ranks" "$(run 3 --graph own.h5 2>&1)"
    own 2 '[1, 1, -1, 0]'
    refused "graph/part[2] must be from 0 to 1" run 2 --graph own.h5
    own 0 '[0, 0, 0, 0]'
    refused "needs an attribute 'parts'" run 2 --graph own.h5
    own 2 '[0, 1]'
    refused "graph/part" run 2 --graph own.h5
fi
finish

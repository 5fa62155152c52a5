#!/usr/bin/env bash
# Signals, ranks that die or stall, two jobs at once, and disks that are full.
if [[ ${1:-} != inside ]] && unshare -m true 2>/dev/null; then
    exec unshare -m "$0" inside
fi
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/background.sh
source "$project/tests/cli/background.sh"
make_road_study
sed "$(grep -n '^commit' road.updates | sed -n 4p | cut -d: -f1)q" road.updates >first.updates
mkfifo silence

# wait_at_four RANKS [OPTION...]: starts a run that applies four batches, saves, and waits for more.
wait_at_four() {
    rm -f state.h5 out.h5
    exec 3<>silence
    start "$1" road.yaml --updates first.updates --updates silence --checkpoint state.h5 \
        --checkpoint-every 2 --out out.h5 "${@:2}"
    eventually "batch 4" has_batch state.h5 4
}

resume() {
    sed "1,$(wc -l <first.updates)d" road.updates >rest.updates
    run 1 road.yaml --updates rest.updates --checkpoint state.h5 --resume
    is_whole out.h5
}

# Open MPI's launcher reports SIGKILL as a shell does, and MPICH's by its number.
ends_killed() {
    local status=0
    wait "$job" || status=$?
    same 9 $((status % 128))
}

one_error() {
    same 1 "$(grep -c '^oxbow: error: ' job.log)"
    contains "$1" "$(grep '^oxbow: error: ' job.log)"
}

launcher_forwards() {
    env --default-signal "$project/tests/environment.sh" -n 2 \
        sh -c 'trap "touch got; exit" USR1; touch waits; sleep 5 & wait' &>/dev/null </dev/null &
    eventually "the launcher" test -e waits
    sleep 0.5
    kill -s USR1 $!
    wait $! || true
    [[ -e got ]]
}

# Either signal, to any rank or to the launcher.
for case in "1 TERM 0" "3 USR1 2" "3 TERM 1" "2 USR1 launcher"; do
    read -r ranks signal whom <<<"$case"
    if [[ $whom == launcher ]] && ! launcher_forwards; then
        echo "skipped: a signal to the launcher, since this one does not forward it"
        continue
    fi
    wait_at_four "$ranks"
    kill -s "$signal" "$(if [[ $whom == launcher ]]; then echo "$job"; else rank_id "$whom"; fi)"
    ends_with 75 wait "$job"
    same 1 "$(grep -c '^oxbow: stopped after batch 4, on a signal' job.log)"
    same "interrupted 4" "$(cat state.txt) $(batch_of out.h5)"
    for command in "export out.h5 cycles" "path out.h5 --to 7" "info out.h5"; do
        # shellcheck disable=SC2086 # they are several words
        contains "out.h5 is incomplete: its run stopped early, after batch 4" "$(oxbow $command 2>&1)"
    done
    resume
    is_empty "$(oxbow info out.h5 2>&1 >/dev/null)"
done

# In the middle of endless batches, the one in hand is finished and saved.
rm state.h5
start 1 --updates <(yes $'+ 1 2\n+ 2 1\ncommit\n- 1 2\ncommit') --cycles 2 --checkpoint state.h5
eventually "some batches" grep -q 'batch 9:' job.log
kill -s USR1 "$job"
ends_with 75 wait "$job"
batch=$(batch_of state.h5)
contains "stopped after batch $batch," "$(cat job.log)"
same "$batch,2,$((batch % 2))" "$(oxbow export state.h5 cycles | tail -n 1)"

# Nothing need ask for a checkpoint but the time that has passed, so a kill loses little.
rm state.h5
start 2 road.yaml --updates first.updates --updates silence --checkpoint state.h5 --checkpoint-interval 0.1
eventually "batch 4" has_batch state.h5 4
kill -s KILL "$(rank_id 0)"
ends_killed
resume

# A second job is kept off the checkpoint. SIGINT gives up at once.
wait_at_four 1
refused "another job is writing state.h5" oxbow run road.yaml --checkpoint state.h5 --resume
kill -s INT "$job"
ends_with 130 wait "$job"
same "running" "$(cat state.txt; find . -name out.h5)"
resume

# Waiting for input is no stall. A rank that stands still is one, and is named.
wait_at_four 3 --timeout 4
sleep 5
is_empty "$(grep error job.log)"
kill -s STOP "$(rank_id 2)"
ends_with 1 as_first_to_end wait "$job"
one_error "rank 0 has waited more than 4 s for rank 2"
resume
wait_at_four 2 --timeout 60
kill -s KILL "$(rank_id 1)"
ends_killed
resume

# A limit on the size of files, and a disk with room for one checkpoint but not for two.
rm state.h5
ends_with 75 run 1 road.yaml --updates road.updates --checkpoint state.h5 --stop-after 4
kept=$(cksum <state.h5)
if [[ $BACKEND == cpu ]]; then # a GPU's driver keeps a cache in files
    (ulimit -f 200 && ends_with 1 run 1 road.yaml --updates road.updates --checkpoint state.h5 --resume)
    contains "state.h5: File too large" "$(cat stderr.txt)"
    same "$kept" "$(cksum <state.h5; find . -name '*.partial')"
fi
mkdir small
size=$(stat -c %s state.h5)
if [[ ${1:-} == inside ]] && mount -t tmpfs -o size=$((size + 8192)) none small; then
    cp state.h5 small/
    for case in "1 0" "3 0" "1 300000" "2 300000" "3 $((size * 9 / 10))"; do
        read -r ranks room <<<"$case"
        mount -o remount,size=$((size + 8192 + room)) small
        ends_with 1 run "$ranks" road.yaml --updates road.updates --checkpoint small/state.h5 --resume
        cp stderr.txt job.log
        one_error "small/state.h5: No space left on device"
        one_error "small/state.h5 holds batch 4"
        same "$kept state.h5" "$(cksum <small/state.h5) $(ls small)"
    done
    umount small
else
    echo "skipped: the full disk, since mounting one needs root"
fi
finish

#!/usr/bin/env bash
# What an output may replace, two jobs on one output, and folders that the ranks do not share.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/background.sh
source "$project/tests/cli/background.sh"

printf '1 2 5\n2 3 5\n' >g.txt
echo '+ 1 3 1' >log
echo '\documentclass{article}' >thesis.tex
oxbow convert g.txt g.h5 --quiet
oxbow run --graph g.txt --sssp 1 --out r.h5 --quiet
kept=$(cksum log thesis.tex g.txt g.h5 r.h5)

# Results replace only results, and only results replace them.
for file in thesis.tex g.h5 log; do
    refused "would overwrite a file that holds no results" on 2 run --graph g.txt --out $file
done
refused "would overwrite the results of a run" oxbow convert g.txt r.h5
refused "would overwrite the results of a run" oxbow generate graph road --vertices 9 --out r.h5
refused "would overwrite the results of a run" oxbow export g.h5 edges --out r.h5
refused "holds other data" oxbow run --graph g.txt --checkpoint state.h5 --state-file thesis.tex
refused "would start from nothing and replace r.h5" oxbow run --updates log --sssp 1 --checkpoint stale.h5 --resume --out r.h5
refused "would overwrite each other" oxbow run --graph g.txt --out new.h5 --checkpoint new.h5.lock

# No output replaces an input, however that is reached.
# shellcheck disable=SC2094 # that is the mistake
ends_with 2 oxbow run --updates - --sssp 1 --checkpoint log --resume <log
contains "would overwrite the input" "$(cat stderr.txt)"
ln -s g.txt link.txt
ln g.txt hard.txt
for name in link.txt hard.txt "../${PWD##*/}/g.txt"; do
    refused "would overwrite the input" oxbow convert g.txt "$name"
    refused "would overwrite the input" oxbow generate updates --graph g.txt --kind global --changes 1 --out "$name"
done

# Nor does an export replace what its results were made from, in any folder, or a log that has grown since.
mkdir made
(
    cd made
    echo 1 >'two words.txt'
    trips="the drivers' and riders' trips.csv"
    echo 1,3,20 >"$trips"
    cp ../log grown
    oxbow run --graph ../g.h5 --updates grown --sources 'two words.txt' --matrix --matrix-targets 3 \
        --demand "$trips" --out city.h5 --quiet
    echo '+ 3 1 1' >>grown
    inputs=('two words.txt' "$trips" grown ../g.h5)
    before=$(cksum "${inputs[@]}")
    for name in "${inputs[@]}"; do
        refused "would overwrite an input that city.h5 was made from" oxbow export city.h5 batches --out "$name"
    done
    refused "an input that city.h5" oxbow export city.h5 matrix --format omx --out ../g.h5
    refused "an input that ../r.h5" oxbow path ../r.h5 --to 3 --out ../g.txt
    refused "an input that ../g.h5" oxbow export ../g.h5 edges --out ../link.txt
    same "$before" "$(cksum "${inputs[@]}")"
    # An earlier export may go, even if it is named as another option's value.
    oxbow export city.h5 batches --out 3
    oxbow export city.h5 matrix --out 3
    same "$(oxbow export city.h5 matrix)" "$(cat 3)"
)
same "$kept" "$(cksum log thesis.tex g.txt g.h5 r.h5)"

# An empty file may go. Permissions stay, and so does a file that only has a lock's name.
: >empty.h5
chmod 600 empty.h5
echo mine >empty.h5.lock
on 2 run --graph g.txt --sssp 1 --out empty.h5 --quiet
same "600 mine" "$(stat -c %a empty.h5) $(cat empty.h5.lock)"
same "$(oxbow export r.h5 distances)" "$(oxbow export empty.h5 distances)"
rm empty.h5.lock

# While a job has an output, every command is refused it. Once the job is killed, none is.
mkfifo silence
exec 3<>silence
start 1 --graph g.txt --sssp 2 --updates silence --checkpoint state.h5 --out busy.h5
others=("run --graph g.txt --out" "convert g.txt" "convert log" "generate graph road --vertices 9 --out" "export r.h5 distances --out")
waiting=()
for i in "${!others[@]}"; do
    # shellcheck disable=SC2086 # they are several words
    oxbow ${others[i]} busy.h5 2>"other-$i.txt" &
    waiting+=($!)
done
for i in "${!others[@]}"; do
    ends_with 2 wait "${waiting[i]}"
    contains "another job is writing busy.h5" "$(cat "other-$i.txt")"
done
kill -s KILL "$job"
ends_with 137 wait "$job"
echo half >busy.h5.partial
oxbow run --graph g.txt --sssp 1 --out busy.h5 --checkpoint state.h5 --resume --state-file state.txt --quiet
same "$(oxbow export r.h5 distances)" "$(oxbow export busy.h5 distances)"

# Without the lock, as on a file system that has none, a job never places another's temporary file.
oxbow export r.h5 distances --out late.csv
oxbow generate graph road --vertices 900 --out road.h5 --quiet
"$OXBOW" generate updates --graph road.h5 --kind global --changes 1 --batches 20000 --out both.txt --quiet 2>job.log &
job=$!
pause=0.002 eventually "the temporary file" test -e both.txt.partial
kill -s STOP $job
rm both.txt.lock
oxbow export r.h5 distances --out both.txt
kill -s CONT $job
ends_with 1 wait $job
contains "another job has begun to write both.txt" "$(cat job.log)"
cmp late.csv both.txt

# Ranks in different folders are refused before they read anything.
mkdir node0 node1
apart() {
    # shellcheck disable=SC2016 # each rank's shell expands it
    timeout 600 "$project/tests/environment.sh" -n 2 sh -c 'cd "node${PMIX_RANK:-$PMI_RANK}" && exec "$@"' sh "$OXBOW" "$@"
}
for command in "run --graph ../g.txt --out r.h5" "run --graph ../g.txt --checkpoint r.h5" "convert ../g.txt g.mtx" \
    "generate graph road --vertices 9 --out g.h5" "doctor --backend cpu"; do
    # shellcheck disable=SC2086
    refused "rank 1 does not share the folder" apart $command
    is_empty "$(grep reading stderr.txt; find node0 node1 -type f)"
done

# Names that MPI finds hard either work, or are refused first.
long=$(printf 'folder-%0100d/' 1 2 3)
mkdir -p "$long"
for name in run-12:00.h5 "${long}r.h5" "$(printf '%0238d' 0).h5"; do
    on 2 run --graph g.txt --sssp 1 --out "$name" --quiet 2>stderr.txt || { contains "perhaps for the colon" "$(cat stderr.txt)" && continue; }
    same "$(oxbow export r.h5 distances)" "$(oxbow export "$name" distances)"
done
refused "File name too long" on 2 run --graph g.txt --out "$(printf '%0246d' 0).h5"
if [[ $(oxbow doctor) == *"Open MPI"* ]] &&
    romio=$(ompi_info --parsable 2>/dev/null | grep -om 1 'romio[0-9]*' | head -n 1) && [[ -n $romio ]]; then
    OMPI_MCA_io=$romio refused "perhaps for the colon" on 2 run --graph g.txt --out run-13:00.h5
    is_empty "$(grep reading stderr.txt)"
else
    echo "skipped: a colon under ROMIO, since this is no Open MPI that has it"
fi

# A job that is killed while Open MPI opens its file can leave that name's semaphore taken.
taken=/dev/shm/sem.OMPIO_taken-$$.h5.partial
head -c 32 /dev/zero >"$taken"
trap 'rm -rf "$work" "$taken"' EXIT
ends_with 0 timeout 60 "$project/tests/environment.sh" -n 2 "$OXBOW" run --graph g.txt --sssp 1 --out taken-$$.h5
is_empty "$(find . -name '*.partial' -o -name '*.lock' -o -name '*.0??????')"
finish

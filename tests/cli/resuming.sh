#!/usr/bin/env bash
# Pipes, copies and several logs: a resumed study ends as one run does, or is refused.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
printf '1 2 5\n2 3 5\n' >g.txt
study=(--graph g.txt --sssp 1 --cycles 3)

tables() {
    oxbow export out.h5 batches | cut -d, -f1-8
    oxbow export out.h5 distances
    oxbow export out.h5 cycles
}

resume() {
    run "${ranks:-1}" "${study[@]}" --checkpoint state.h5 --resume "$@"
}

# piped FILE [OPTION...]
piped() {
    resume --updates - "${@:2}" < <(cat "$1")
}

# is_one_run OPTION...: out.h5 has the tables of a run without a checkpoint.
is_one_run() {
    local resumed
    resumed=$(tables)
    run 1 "${study[@]}" "$@"
    same "$(tables)" "$resumed"
}

# A log that is piped in, caught anywhere, and piped again.
printf '+ 3 4 1\ncommit a\n+ 3 1 1\n- 1 2\ncommit bc\n+ 1 4 25\n' >whole.log
run 1 "${study[@]}" --updates whole.log
whole=$(tables)
for bytes in 6 7 8 14 16 17 24 25 31 39 48 49; do
    rm -f state.h5
    head -c $bytes whole.log >part
    piped part 2>/dev/null || same 6 $bytes
    # What was applied is one short batch, which another night may bring again.
    if ((bytes > 6 && bytes <= 17)); then
        refused "Pass --updates-are continued" piped whole.log
        piped whole.log --updates-are continued 2>/dev/null
    else
        ranks=$((bytes == 25 ? 2 : 1)) piped whole.log 2>/dev/null
    fi
    same "$bytes $whole" "$bytes $(tables)"
done

# It may be a file on one of the nights, and in other bytes. Another pipe makes the batch final.
head -n 3 whole.log >part
sed 's/$/\r/' whole.log | gzip >whole.gz
for nights in 'resume --updates part;piped whole.gz' 'piped part;resume --updates whole.log --updates-are continued'; do
    rm state.h5
    eval "$nights" 2>/dev/null
    same "$whole" "$(tables)"
done
rm state.h5
echo '- 3 1' >other
piped part
cp state.h5 open.h5
piped other
is_one_run --updates part --updates other

# A file that was empty is still compared with the others, and half a commit may gain a label.
rm state.h5
: >log
resume --updates log
piped part
cp whole.log log
resume --updates log
same "$whole" "$(tables)"
rm state.h5
for bytes in 8 14 49; do piped <(head -c $bytes whole.log) --batch-size 1 --updates-are continued 2>/dev/null; done
is_one_run --updates whole.log --batch-size 1

# A silent pipe is no stall, and a signal ends the wait.
cp open.h5 state.h5
mkfifo silence
"$OXBOW" run "${study[@]}" --backend "$BACKEND" --checkpoint state.h5 --resume --updates silence --state-file word 2>job.log &
eventually "the job" grep -q running word
kill -USR1 $!
ends_with 75 wait $!
same "stuck $(cksum <open.h5)" "$(cat word) $(cksum <state.h5)"

# Two logs that both grow.
rm state.h5
printf '+ 1 3 1\ncommit a1\n' >a
printf '+ 1 3 2\ncommit b1\n' >b
resume --updates a --updates b
echo '# nothing today' >>a
printf '+ 1 3 3\ncommit b2\n' >>b
resume --updates a --updates b
is_one_run --updates a --updates b
cp a a1
printf '+ 1 3 4\ncommit a2\n' | tee a2 >>a
refused "a has more to apply, but b was applied after it" resume --updates a --updates b
refused "a has more to apply, but b was applied after it" resume --updates b --updates a
refused "standard input has more to apply, but b was" piped a --updates b
resume --updates a --updates b --updates-are continued 2>/dev/null
is_one_run --updates a1 --updates b --updates a2
rm state.h5
ends_with 75 resume --updates a --stop-after 1
refused "b would come between what was applied from a and the rest" resume --updates b --updates a
rm state.h5
cp part log
ends_with 75 resume --updates log --updates b --stop-after 2
echo '- 1 2' >>log
refused "log adds to its last batch, which is final" resume --updates log --updates b

# A file and its copy that are new on the same night. A first run takes what it is given.
rm state.h5
gzip -k b
oxbow convert b b.h5 --quiet
resume --updates a
head -n 2 b >b1
for copy in b.gz b.h5 b; do
    refused "$copy begins with the changes of b, which this run has too" resume --updates b --updates $copy
done
refused "b begins with the changes of b1" resume --updates b --updates b1
refused "standard input begins with the changes of b" piped b.gz --updates b
resume --updates b --updates b.gz --updates-are new
is_one_run --updates a --updates b --updates b
rm state.h5
ends_with 75 resume --updates a --updates b --updates a --stop-after 1
resume --updates a --updates b --updates a
is_one_run --updates a --updates b --updates a

# A log that is written anew in its place goes on if it has the same batches.
for lines in 2 3; do
    rm state.h5
    head -n $lines whole.log >log
    resume --updates log
    sed 's/$/\r/' whole.log >log
    resume --updates log
    same "$whole" "$(tables)"
done
sed '3a commit' whole.log >log
refused "log differs from the 6 lines" resume --updates log --updates-are continued

# HDF5 is checked as its text is, and a line is one of that text.
printf '+ 1 3 1\ncommit\n- 1 3\n+ 2 1 -1\n- 7 8\n' >bad.txt
oxbow convert bad.txt bad.h5 --quiet
refused "bad.h5:4: weight -1 is negative" run 1 "${study[@]}" --updates bad.h5
refused "bad.h5:5: there is no edge from 7 to 8" run 1 --graph g.txt --updates bad.h5 --strict
run 1 --graph g.txt --updates bad.h5 --names text --batch-size 2 --checkpoint text.h5
same "3 1,2,5 2,1,-1 2,3,5" "$(batch_of out.h5) $(oxbow export text.h5 edges | tail -n +2 | tr -d '"' | paste -sd ' ')"

# Release 0.1.0 has applied this file up to the middle of its second batch, and to its end.
cp "$project"/tests/fixtures/hdf5-updates/*.h5 .
study=(--sssp a --cycles 3 --batch-size 2)
for checkpoint in part.h5 whole.h5; do
    cp $checkpoint state.h5
    resume --updates changes.h5
    is_one_run --updates changes.h5
    resume --updates changes.h5
    is_one_run --updates changes.h5
done
cp whole.h5 state.h5
cp changes.h5 copy.h5
refused "Leave one out" resume --updates changes.h5 --updates copy.h5
finish

#!/usr/bin/env bash
# Runs from events: files, pipes and resuming, with temporal cycles, members and lists of cycles.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/background.sh
source "$project/tests/cli/background.sh"

# anew RANKS ARGUMENT...: a run whose checkpoint, which has the edges too, is out.h5.
anew() {
    rm -f out.h5
    again "$@"
}

# again RANKS ARGUMENT...: resumes it.
again() {
    on "$1" run --backend "$BACKEND" --quiet --checkpoint out.h5 --resume "${@:2}"
}

# piped LINES COMMAND...: the command reads events from a pipe, in batches of 10 s.
piped() {
    printf '%b' "$1" | "${@:2}" --events - --every 10
}

# filed LINES COMMAND...: likewise from lines.txt.
filed() {
    printf '%b' "$1" >lines.txt
    "${@:2}" --events lines.txt --every 10
}

# batches FIELDS: those of each batch after batch 0.
batches() {
    oxbow export out.h5 batches | tail -n +3 | cut -d, -f"$1" | paste -sd ' '
}

# ---- Transfers, out of order. Ann, Bob and Cy make two rings within a day, and one ends exactly on it.

sed 's/$/\r/' >transfers.csv <<END
from,to,amount,time
dee,eve,7,2024-03-05 00:00
ann,bob,2,2024-03-02 10:00
ann,bob,5,2024-03-01 09:00
bob,cy,4,2024-03-01 10:00
cy,ann,3,2024-03-02 08:00
bob,ann,1,2024-03-02 09:30
END
days=(--every 1d --window 2d)
rings=("${days[@]}" --sssp ann --cycles 3 --temporal-cycles 3 --span 1d --members --list-cycles 2 --shortest-cycle 3)

tables() {
    tables_of out.h5 edges distances cycles temporal-cycles temporal-members cycle-list
}

anew 1 --events transfers.csv "${rings[@]}" --verify
whole=$(tables)
same "2024-03-01,3,2 2024-03-02,3,4 2024-03-03,3,3 2024-03-04,1,0 2024-03-05,3,1" "$(batches 2,7,8)"
same "ann,0, dee,inf, eve,inf," "$(table distances)"
same "2,2,1 2,3,2" "$(oxbow export out.h5 temporal-cycles | grep ',[1-9]$' | paste -sd ' ')"
same "ann,2,1 ann,3,2 bob,2,1 bob,3,2 cy,3,2" "$(table temporal-members)"
same "0,0,ann,bob,1709283600,5 0,1,bob,cy,1709287200,4 0,2,cy,ann,1709366400,3 1,0,bob,cy,1709287200,4 \
1,1,cy,ann,1709366400,3 1,2,ann,bob,1709373600,2" "$(table cycle-list | sed 's/2,2024-03-02,//g')"

summary=$(oxbow run --backend "$BACKEND" --events transfers.csv "${days[@]}" --temporal-cycles 3 --span 1d \
    --members --list-cycles 2 2>/dev/null)
contains "the peak is 4 edges, at 2024-03-02" "$summary"
contains "from 2024-03-01 to 2024-03-05" "$summary"
contains "length 3: 2 in all; the peak is 2, at 2024-03-02" "$summary"
contains "cy on 2" "$summary"
contains "there were more than 2 in 1 batch: 2024-03-02" "$summary"

# A replay has the same batches and edges, but its vertices stay.
from_events="$(batches 1-6,8) $(table edges) $(table cycles)"
oxbow generate updates --replay transfers.csv "${days[@]}" --out days.updates --quiet
anew 1 --updates days.updates --cycles 3
same "$from_events" "$(batches 1-6,8) $(table edges) $(table cycles)"

# Stopped on a packed file, and resumed from a pipe on other ranks.
gzip -k transfers.csv
{ head -n 1 transfers.csv && tail -n +2 transfers.csv | sort -t, -k4; } >sorted.csv
ends_with 75 anew 1 --events transfers.csv.gz "${rings[@]}" --stop-after 1
gzip -c sorted.csv | again 2 --events - "${rings[@]}"
same "$whole" "$(tables)"
if is_thorough; then
    for stop in 0 2 3 4; do
        ends_with 75 anew 3 --events transfers.csv "${rings[@]}" --stop-after $stop </dev/null
        again $((1 + stop % 2)) --events transfers.csv "${rings[@]}" </dev/null
        same "$whole" "$(tables)"
    done
fi

# ---- Banks' exports. Each has one ring, which a misreading would lose.

# exported HEADER ROW ARGUMENT...: FROM, TO, HOUR and NUM in the row differ among the three transfers.
exported() {
    local ends=(A1 B2 C3 A1) n row
    for n in 0 1 2; do
        row=${2//FROM/${ends[n]}} row=${row//TO/${ends[n + 1]}} row=${row//HOUR/1$n}
        echo "${row//NUM/$n}"
    done | cat <(echo "$1") - >export.csv
    run_export "${@:3}"
}

run_export() {
    run 1 --events export.csv --every 1d --temporal-cycles 3 --span 6h "$@"
}

has_ring() {
    exported "$@"
    same 1,3,1 "$(oxbow export out.h5 temporal-cycles | tail -n 1)"
}

has_ring date,time,from,to '2024-03-01 00:00:00,HOUR:00,FROM,TO'
has_ring date,cutoff,time,from,to 2024-03-01,18:00,HOUR:00,FROM,TO
has_ring date,time,from,to 2024-03-01,HOUR0000,FROM,TO --columns time=date,time=time
has_ring date,creditor_iban,debtor_iban 2024-03-01THOUR:00,TO,FROM
has_ring ref,time,from,to '"#NUM",2024-03-01THOUR:00,FROM,TO'
has_ring time,from,to,amount,fee 2024-03-01THOUR:00,FROM,TO,950,1 --min-weight 100
echo 2024-03-01T13:00,A1,,2,1 >>export.csv
run_export --min-weight 100
refused "could be the time of day" exported a_time,b_time,date,from,to 08:00,HOUR:00,2024-03-01,FROM,TO
refused "'#0' could be a label or begin a comment" exported ref,time,from,to '#NUM,2024-03-01THOUR:00,FROM,TO'
refused "source=sender_iban,target=receiver_iban" exported date,sender_name,sender_iban,receiver_name,receiver_iban \
    2024-03-01THOUR:00,FROM,FROM,Lee,TO
refused "weight=amount,weight=fee" exported time,from,to,fee,amount 2024-03-01THOUR:00,FROM,TO,1,950 --min-weight 100
refused "several zones" exported time,timezone,from,to 2024-03-01THOUR:00,+0NUM:00,FROM,TO
refused "if NULL is its label" exported time,from,to 2024-03-01THOUR:00,FROM,NULL
printf 'date,time,from,to\n2024-03-01,09:00,a,b\n2024-03-01,,b,a\n' >export.csv
refused "export.csv:3: the time of day is missing" run_export
printf 'ref,time,from,to\nR1,5,1,2\n# a remark, on, two, lines\n#2,6,2,1\n' >export.csv
refused "export.csv:4: '#2' could be" run_export
printf 'time;from;to;amount\n5;a;b;940\n6;b;a;1.950\n' >export.csv
refused "'1.950' could mark thousands" run_export --min-weight 100

# ---- Weights

repeats='1 2 1e20 1\n1 2 1 2\n1 2 -1e20 3\n1 2 2 14\n'
for case in last:2 sum:3 min:-1e+20 max:1e+20 best:-1e+20; do
    filed "$repeats" anew 1 --merge "${case%:*}"
    same "${case#*:}" "$(table edges | awk -F, '{ printf "%g", $3 }')"
done
filed "$repeats" anew 1 --merge sum --window 10 --undirected
same "1,2,2 2,1,2" "$(table edges)"
refused "sum takes them up to 1e+24" filed '1 2 1e25 5\n' anew 1 --merge sum
refused "best is not for events with several weights" \
    filed '1 2 3 4 5\n' anew 1 --merge best --columns source,target,weight,weight,time

signed='1 2 -3 5\n1 3 2 15\n3 4 1 16\n1 4 -1 55\n'
refused "lines.txt:1: weight -3 is negative" filed "$signed" anew 1 --sssp 1
filed "$signed" anew 1 --sssp 1 --min-weight 2
same "1970-01-01T00:00:10Z 1,0, 3,2,1" "$(batches 2) $(table distances)"

# Beside a graph, the options on lines are for the events. Only edges that had an event expire.
printf '1 2 7\n2 3 1\n' >graph.txt
filed '5000,1,2,4\n15000,3,1,2\n' anew 1 --graph graph.txt --columns time,source,target,weight --time-unit ms --window 10
same "2,3,1 3,1,2" "$(table edges)"
refused "was made with --time-unit=ms" filed '25,1,2,4\n' again 1 --columns time,source,target,weight --window 10
refused "these are undirected" filed '1 2 5\n' anew 1 --undirected --temporal-cycles 3 --span 5

# ---- Counts that no walk could reach

# ring EVENTS BATCHES: in each batch, a ring of 8 with that many events on each edge.
ring() {
    awk -v events="$1" -v batches="$2" 'BEGIN {
        for (i = 0; i < 8 * events * batches; i++) print i % 8, (i + 1) % 8, i % 8 + 100 * int(i / (8 * events)) }' >ring.txt
    run 1 --events ring.txt --every 100 --temporal-cycles 8 --span 50
}
ring 255 1
contains " 1,8,17878103347812890625" "$(table temporal-cycles)"
ends_with 1 ring 256 1
contains "length 8 reaches 2^64" "$(cat stderr.txt)"
ends_with 1 ring 255 2
contains "over the batches" "$(cat stderr.txt)"

# ---- Resuming: an interval that was applied comes whole or not at all

filed '1 2 5\n2 3 15\n' anew 1
cp out.h5 before.h5
refused "lines.txt:2: this event at 1970-01-01T00:00:16Z is too late" filed '1 2 5\n3 1 16\n2 3 15\n4 5 25\n' again 1
refused "standard input:2: this event at 1970-01-01T00:00:15Z is too late" piped '1 2 5\n2 4 15\n4 5 25\n' again 1
refused "was made with no --window" filed '4 5 25\n' again 1 --window 10
filed '' again 1
cmp out.h5 before.h5 || fail "the checkpoint has changed"
filed '1 2 5\n2 3 15\n3 4 25\n' again 1
filed '4 5 45\n' again 1
same "1,1 2,2 3,3 4,3 5,4" "$(batches 1,8)"

# ---- Pipes

refused "standard input:4: this event at 1970-01-01T00:00:19Z is too late" piped '1 2 7\n2 3 5\n3 4 25\n4 5 19\n' anew 1
same "1,2 2,2" "$(batches 1,8)"

# What a run has taken from a pipe must come again, even after empty intervals.
ends_with 75 piped '1 2 5\n2 3 35\n3 4 36\n4 5 45\n' anew 1 --stop-after 1
cp out.h5 before.h5
refused "has only 0" piped '4 5 45\n' again 1
cmp out.h5 before.h5 || fail "the checkpoint has changed"
refused "has only 1" piped '2 3 35\n4 5 45\n' again 1
filed '3 4 36\n2 3 35\n' again 1
same "1,2,1 2,3,1 3,4,1" "$(table edges)"

# A mistyped time is not awaited, and does not hide what is taken later.
refused "standard input:2: the events run from" piped '1 2 5\n2 3 1500000000\n' anew 1
ends_with 75 piped '2 3 15\n3 4 25\n' again 1 --stop-after 2
refused "has only 0" piped '4 5 35\n' again 1

# A live pipe is applied as it comes. Its rest alone does not make up for what was taken.
mkfifo live
cases=("1 TERM")
! is_thorough || cases+=("3 USR1")
for case in "${cases[@]}"; do
    rm out.h5
    exec 3<>live
    printf '1 2 5\n2 3 15\n' >&3
    start "${case% *}" --backend "$BACKEND" --events live --every 10 --checkpoint out.h5 --checkpoint-every 1
    pause=0.1 eventually "batch 1" has_batch out.h5 1
    kill -s "${case#* }" "$(rank_id 0)"
    ends_with 75 wait "$job"
    exec 3>&-
    refused "has 2 without the first of those" piped '3 4 16\n4 5 17\n' again 1
    piped '2 3 15\n3 4 16\n' again 1
    same "1,2,1 2,3,1 3,4,1" "$(table edges)"
done

# ---- A self-loop is one ignored change in each interval that has it

printf '1 2 10\n1 1 11\n1 1 12\n1 1 13\n1 1 25\n' >loops.txt
rm out.h5
ends_with 0 oxbow run --backend "$BACKEND" --events loops.txt --every 10 --out out.h5
contains "; 2 changes ignored" "$(cat stdout.txt)"
same "1 1" "$(batches 6)"

# ---- A file of many blocks, out of order, whose accounts come and go

if is_thorough; then
    awk 'BEGIN { for (i = 0; i < 300000; i++) { first = int(i / 6)
        print "account" first + int(rand() * 12), "account" first + int(rand() * 12), 1 + i % 9, i + int(rand() * 3000) } }' >many.txt
    many=(--every 1000 --window 2000 --merge sum --sssp account5 --cycles 3 --temporal-cycles 3 --span 1500 --members --list-cycles 2)
    anew 1 --events many.txt "${many[@]}"
    whole=$(tables | cksum)
    ends_with 75 anew 3 --events many.txt "${many[@]}" --stop-after 170 </dev/null
    sort -snk4,4 many.txt | again 2 --events - "${many[@]}"
    same "$whole" "$(tables | cksum)"
    sed -i '200001i account1 account2 1 77' many.txt
    refused "many.txt:200001: this event" again 3 --events many.txt "${many[@]}"
fi
finish

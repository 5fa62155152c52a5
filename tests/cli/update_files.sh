#!/usr/bin/env bash
# Updates as people write them, as HDF5 and as MOSP's folders, and --strict.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

printf 'p sp 4 2\na 1 2 7\na 2 3 1\n' >line.gr

# twin COMMAND...: its output is a file of the same two batches.
twin() {
    "$@" >twin.updates
    run 1 --graph line.gr --updates twin.updates --sssp 1
    same "1,0, 2,7,1 3,2,1 4,2.5,3" "$(table distances)"
    same '1,"say ""hi""",2,0,0,0 2,,0,1,0,0' "$(oxbow export out.h5 batches | tail -n +3 | cut -d, -f1-6 | paste -sd ' ')"
}
printf '+ 1 3 2\n+ 3 4 0.5\n= 1 2 _\ncommit say "hi"\n- 2 3\n' >clean.updates
twin cat clean.updates
twin printf '\xef\xbb\xbf# note\r\n+,1,3,2\r\n+\t3\t4\t0,5\r\n= 1 2 _ # kept\r\ncommit,"say ""hi"""\r\n-  2  3'
twin printf 'Changes on Monday\n\nop;from;to;km\n+;1;3.0;+2\n;;;\n+;3;4;0,5\nCOMMIT;say "hi";;\n-;2;3;\n'
twin printf '"+","1","3","2"\r"+","3","4",".5"\r"commit","say ""hi""","",""\r"-","2","3",""\r'
twin printf 'op,a,b,w\n+,1,3,2\n+,3,4,0.5\ncommit,say "hi"\nop,a,b,w\n-,2,3\n'
twin printf ',op,source,target,km\n0,+,1,3.0,2.0\n1,+,3,4,0.5\n2,commit,"say ""hi""",,\n3,-,2,3,\n'
twin printf '\top\ta\tb\tw\n0\t+\t1\t3\t2\n1\t+\t3\t4\t0.5\n2\tcommit\tsay "hi"\t\t\n- 2 3\n'
twin printf '"","op","a","b","w"\n"1","+",1,3,2\n"2","+",3,4,0.5\n"3","commit","say ""hi"""\n"4","-",2,3\n'
twin printf 'op|from|to|w\n+|1|3|2\n+|3|4|0.5\ncommit|say "hi"||\n-|2|3|\n'
twin iconv -f UTF-8 -t UTF-16 clean.updates
twin gzip -c clean.updates
gzip -c clean.updates | run 1 --graph line.gr --updates - --sssp 1
contains "4,2.5,3" "$(table distances)"
printf 'op,target,source\n+,1,2\n' >turned.updates
refused "turned.updates:1: the columns of updates are" run 1 --graph line.gr --updates turned.updates
printf 'from,to,length_km,travel_time\n1,2,3,4\n' >named.csv
for header in op,from,to,travel_time,length_km 'op,a,b,"Travel_Time",x' ,op,from,to,km,length_km; do
    printf '%s\n=,1,2,30,0.5\n' "$header" >turned.updates
    refused "turned.updates:1: the weights of updates are in the graph's order, so objective" \
        run 1 --graph named.csv --updates turned.updates
done
for header in op,from,to,length_km,travel_time op,from,to,km,minutes; do
    printf '%s\n=,1,2,0.5,30\n' "$header" >turned.updates
    run 1 --graph named.csv --updates turned.updates --sssp 1
    same "1,0, 2,30,1" "$(table distances --objective travel_time)"
done
# headed COST HEADING: runs an update whose weight is so called.
headed() {
    printf 'op,from,to,%s\n=,1,2,30\n' "$2" >headed.updates
    run 1 --graph named.csv --cost "$1" --updates headed.updates --sssp 1
}
sum='travel_time+0.5*length_km'
for pair in travel_time,{weight,weight_0,new_cost,V4,minutes,TravelTime,free_flow_time} length_km,{km,distance} \
    "$sum",{cost,'travel_time + 0.5 * length_km'}; do
    headed "${pair%,*}" "${pair#*,}"
    same "1,0, 2,30,1" "$(table distances)"
done
for pair in travel_time,{length_km,toll,speedKph,timestamp} length_km,{length_m,minutes} "$sum",{travel_time,minutes} \
    '60*travel_time,travel_time'; do
    refused "headed.updates:1: column 4 is called '${pair#*,}', but would be taken for the graph's objective 0 (${pair%,*})" \
        headed "${pair%,*}" "${pair#*,}"
done
printf 'op,from,to,minutes,km\n=,1,2,30,0.5\n' >turned.updates
refused "column 4 is called 'minutes'" run 1 --graph named.csv --updates turned.updates
# A graph without names takes any measure. A moment is no length, but may stand beside cycles.
printf 'op,from,to,timestamp\n+,2,1,1700000000\n' >dated.updates
refused "column 4 is called 'timestamp'" run 1 --graph line.gr --updates dated.updates --sssp 1
run 1 --graph line.gr --updates dated.updates --cycles 2
contains "1,2,1" "$(table cycles)"
printf 'batch,op,source,target\n1,+,1,2\n' >turned.updates
refused "turned.updates:1: the columns of updates are" run 1 --graph line.gr --updates turned.updates
printf 'op,source,target\n1,+,1,2\n' >turned.updates
refused "turned.updates:2: '1' begins no update" run 1 --graph line.gr --updates turned.updates
printf '+,1,2,3\n#REF!,2,3,4\n' >lost.updates
refused "lost.updates:2: '#REF!' is a spreadsheet's error value" run 2 --graph line.gr --updates lost.updates
printf 'add 1 2 3\n+ 1 2 3\n' >word.updates
refused "word.updates:1: 'add' begins no update" run 1 --graph line.gr --updates word.updates

on 2 convert clean.updates clean.h5 --quiet
twin cat clean.h5
contains "4 changes in 2 batches" "$(oxbow info clean.h5)"
same "$(cat clean.updates && echo commit)" "$(oxbow convert clean.h5 -)"
printf '+ a "b c"\ncommit\ncommit " x"\n= a "b c" 3\ncommit\n' >labels.updates
oxbow convert labels.updates labels.h5 --quiet
same "$(cat labels.updates)" "$(oxbow convert labels.h5 -)"
make_road_study
oxbow convert road.updates batches.h5 --quiet
ends_with 75 run 2 road.yaml --updates batches.h5 --checkpoint state.h5 --checkpoint-every 1 --stop-after 7
run 1 road.yaml --updates batches.h5 --checkpoint state.h5 --resume
is_whole out.h5

# Without a graph, the first changes tell the number of weights.
printf '+ 1 2 3 4\n+ 2 3 1 1\n' >two.updates
run 2 --updates two.updates --sssp 1
same "1,0, 2,4,1 3,5,2" "$(table distances --objective 1)"
{ seq 1500 | sed 's/^/- 0 /' && cat two.updates; } >late.updates
run 1 --updates late.updates --sssp 1
same "1,0, 2,4,1 3,5,2" "$(table distances --objective 1)"
contains "1,502 changes in 1 batches, for 2 objectives" "$(oxbow info late.updates)"

# Row numbers are no names, and a resumed run knows of them without passing the header.
printf ',op,from,to,a,b\n0,+,x,y,3,4\n1,commit,,,,\n2,+,y,z,1,1\n' >frame.csv
ends_with 75 run 1 --updates frame.csv --sssp x --checkpoint frame.h5 --stop-after 1
run 1 --updates frame.csv --sssp x --checkpoint frame.h5 --resume
same "x,0, y,4,x z,5,y" "$(table distances --objective 1)"
printf '+ x y 3\ncommit\n2 + y z 1\n' >frame.csv
ends_with 2 run 1 --updates frame.csv --sssp x --checkpoint plain.h5
refused "frame.csv:3: '2' begins no update" run 1 --updates frame.csv --sssp x --checkpoint plain.h5 --resume

# A MOSP folder is one batch: one-way, counted from 0, and with its deletions first.
mkdir first none
printf '0 1\n1 2\n' >first/delete.txt
printf '0 1 4\n0 3 9' >first/insert.txt
: >none/delete.txt
: >none/insert.txt
printf '%%%%MatrixMarket matrix coordinate integer symmetric\n4 4 2\n2 1 7\n3 2 1\n' >line.mtx
mosp=(--graph line.mtx --updates first --updates none/ --sssp 1 --checkpoint mosp.h5 --resume)
cp first/insert.txt insert.txt
printf '\n2 3 x\n' >>first/insert.txt
refused "first/insert.txt:3: 'x' is not a weight" run 1 "${mosp[@]}"
mv insert.txt first
run 2 "${mosp[@]}"
run 1 "${mosp[@]}"
same "1,2,4 1,4,9 2,1,7 3,2,1" "$(oxbow export mosp.h5 edges | tail -n +2 | paste -sd ' ')"
same 2 "$(batch_of out.h5)"
contains "shifted by one" "$(oxbow info out.h5)"
mkdir again
echo '0 1' >again/delete.txt
for insertion in '0 1 3' '2 0 4' '2 0 4'; do
    echo "$insertion" >again/insert.txt
    run 1 --graph line.gr --updates again --checkpoint again.h5 --resume --updates-are new
done
same "2 2,3,1 3,1,4" "$(batch_of out.h5) $(oxbow export again.h5 edges | tail -n +2 | paste -sd ' ')"
echo '1 2 3' >one.txt
contains "they are not shifted" "$(run 1 --graph one.txt --updates first 2>&1)"
printf 'a 0 1 7\na 1 2 1\n' >zero.gr
run 1 --graph zero.gr --updates first --sssp 0
same "0,0, 1,4,0 2,inf, 3,9,0" "$(table distances)"
refused "--directed makes all one-way" run 1 --graph line.mtx --updates first --updates clean.updates
refused "has neither MOSP's delete.txt" run 1 --graph line.gr --updates .

# strictly RANKS LINES PART [OPTION...]: the second batch is refused, and the first is kept.
strictly() {
    printf '+ 1 3 2\ncommit\n= 1 3 1\n%b\n+ 4 9 1\n' "$2" >strict.updates
    refused "strict.updates:$3" run "$1" --graph line.gr --updates strict.updates --sssp 1 --strict "${@:4}"
    same "1,0, 2,$([[ $* == *--undirected* ]] && echo 3,3 || echo 7,1) 3,2,1 4,inf," "$(table distances)"
}
for ranks in 1 3; do
    strictly $ranks '+ 2 2 1' "4: the edge from 2 to itself is a self-loop"
    strictly $ranks '+ 4 1 1\n- 4 1\n- 2 1' "6: there is no edge from 2 to 1" --partition hash
    strictly $ranks '- 1 2\n+ 1 2 3\n- 1 2\n= 1 2 5' "7: there is no edge from 1 to 2"
    strictly $ranks '- 2 1\n- 1 2' "5: there is no edge from 1 to 2" --undirected
    strictly $ranks '- 8 1' "4: there is no edge from 8 to 1"
    strictly $ranks '+ 4 1 1\n+ 3 4 1' "6: 9 is a new vertex, which --strict refuses"
done
refused "strict.updates:6" run 2 --graph line.gr --updates strict.updates --sssp 1 --strict --checkpoint strict.h5
run 1 --graph line.gr --updates strict.updates --sssp 1 --checkpoint strict.h5 --resume
same "1,0, 2,7,1 3,1,1 4,2,3 9,3,4" "$(table distances)"
run 3 road.yaml --updates road.updates --strict --partition hash
is_whole out.h5
# A batch's label stays text.
printf 'commit =1+1\ncommit -5\ncommit @a,b\n' >labels.updates
run 1 --updates labels.updates
same "1,'=1+1 2,-5 3,\"'@a,b\"" "$(oxbow export out.h5 batches | sed -n '3,$s/,0,.*//p' | paste -sd ' ')"
printf 'commit \033[2J\n' >labels.updates
refused "labels.updates:1: a label is not plain UTF-8 text" run 1 --updates labels.updates
printf 'commit %04097d\n' 7 >labels.updates
refused "longer than the limit of 4096 bytes" run 1 --updates labels.updates

# Large batches, which all ranks parse. Here that is all but a batch's first change.
export OXBOW_LARGE_BATCH=1

# outcome RANKS ARGUMENT...: the exit status, the messages, the batches, and the checkpoint's edges.
outcome() {
    rm -f large.h5
    run "$@" --checkpoint large.h5 <"${piped:-/dev/null}" 2>stderr.txt || echo "status $?"
    grep '^oxbow: ' stderr.txt | grep -v 'ranks share a GPU' || true
    oxbow export large.h5 batches | cut -d, -f1-8
    oxbow export large.h5 edges
}

# as_alone PART ARGUMENT...: three ranks do as one does, whose outcome contains PART.
as_alone() {
    local alone
    alone=$(outcome 1 "${@:2}")
    contains "$1" "$alone"
    same "$alone" "$(outcome 3 "${@:2}")"
}

# Each edge's changes are in the parts of several ranks, and their order counts.
{
    printf ',op,from,to,km\r\n'
    for i in {1..9}; do printf '%s,+,1,%s,%s\r\n\r\n# note\n7,"-",1,3\nop,a,b,w\n%s,'\''+,%s,4,2\n' "$i" $((i % 3 + 2)) "$i" "$i" "$i"; done
    printf 'commit first\n+ 2 4 1\n= 2 4 2\n- 2 4\n+ 2 4 3\ncommit\n- 1 2\n+ 1 2 8\n= 1 2 9'
} >large.updates
as_alone "1,first," --graph line.gr --updates large.updates
# The resume log knows them by their changes, in another form too.
oxbow convert large.updates large.converted.h5 --quiet
contains "are not applied again" "$(run 1 --graph line.gr --updates large.converted.h5 --updates-are continued --checkpoint large.h5 --resume 2>&1)"
same 3 "$(batch_of out.h5)"
as_alone "6,first," --graph line.gr --updates large.converted.h5 --batch-size 5
gzip -c large.updates >large.gz
piped=large.gz as_alone "6,first," --graph line.gr --updates - --batch-size 5
as_alone "1,4,9" --graph line.mtx --updates first

printf '1 2 7\n2 3 1\n' >line.txt
# bad_lines PART LINES [OPTION...]: they end the second batch, which three ranks share.
bad_lines() {
    printf '+ 1 3 2\ncommit\n= 1 3 1\n+ 3 2 1\n\n- 3 2\n+ 3 1 1\n%b\n' "$2" >bad.updates
    as_alone "bad.updates:$1" --graph line.txt --updates bad.updates "${@:3}"
}
bad_lines "8: 'x' is not a weight" '+ 1 2 x\n+ 1 2 1\n+ 1 y 1'
bad_lines "8: a deletion takes no weights" '- 1 2 3\nadd 1 2'
bad_lines "9: there is no edge from 3 to 2" '+ 2 1 1\n= 3 2 1\n+ 3 3 1' --strict
bad_lines "9: b is a new vertex" '- 3 1\n+ 1 b 1\n- 3 1' --strict --names text
bad_lines "11: the labels" '+ aoByevjiaskvg 1 1\n+ 1 2 1\n+ 1 2 1\n- pjuupCxzjvtDb 1' --names text

# Each rank routes its part, so the first sends no more than the others together.
oxbow generate updates --graph road.h5 --kind traffic --changes 2000 --out traffic.updates --quiet
first_sends_most() {
    run 3 --graph road.h5 --updates traffic.updates --partition hash
    oxbow export out.h5 ranks | awk -F, 'NR == 1 { while ($++column != "exchanged_bytes" && column < NF); }
        NR > 1 { excess += NR == 2 ? $column : -$column } END { print (excess > 0 ? "yes" : "no") }'
}
same no "$(first_sends_most)"
same yes "$(OXBOW_LARGE_BATCH=2000 first_sends_most)"

# Between semicolons, a point before three digits could mark thousands.
printf '1 2 3\n' >pair.txt
printf '=;1;2;1.200\n' >thousands.csv
refused "the point in '1.200' could mark thousands" run 1 --graph pair.txt --updates thousands.csv --sssp 1
for weight in 1,200:1.2 1.25:1.25 0.125:0.125 1234.125:1234.125 1.2e3:1200; do
    echo "=;1;2;${weight%:*}" >thousands.csv
    run 1 --graph pair.txt --updates thousands.csv --sssp 1
    same "1,0, 2,${weight#*:},1" "$(table distances)"
done

# A link's label may be typed as its quoted ends, or quoted whole as in CSV.
printf 'commit %s\n' '"Elm St" "Mill Rd"' '"""Elm St"" ""Mill Rd"""' '"Elm St" Harbour' >links.updates
run 1 --graph pair.txt --updates links.updates --sssp 1
same '"""Elm St"" ""Mill Rd"""|"""Elm St"" ""Mill Rd"""|"""Elm St"" Harbour"' \
    "$(oxbow export out.h5 batches | tail -n 3 | cut -d, -f2 | paste -sd '|')"
finish

#!/usr/bin/env bash
# Many sources of shortest paths: from a file, from a network's zones, and more than fit.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# trees SOURCE...: those of the last run, and the summary's lines on all of them, as one number.
trees() {
    local source
    { for source in "$@"; do table distances --source "$source" || return; done &&
        oxbow info out.h5 | sed -n '/from .* reached\|more sources/p'; } | cksum
}

oxbow generate graph road --vertices 900 --out road.h5 --quiet
oxbow generate updates --graph road.h5 --kind traffic --changes 50 --batches 3 --out road.updates --quiet
roads=(--graph road.h5 --updates road.updates)
run 1 "${roads[@]}" --sssp 7,300,41
expected=$(trees 7 300 41)

printf '7\n300\n41\n' >plain.txt
printf '\xef\xbb\xbfnode\r\n7.0\r\n\r\n "300" \r\n# the depot\r\n41\r\n7' >saved.csv
gzip -k plain.txt
printf ',0\n0,7\n1,300\n2,41\n' >pandas.csv
printf '"","x"\n"1",7\n"2",300\n"3",41\n' >r.csv
printf '"V1"\n7\n300\n41\n' >named.csv
tr , ';' <pandas.csv >semicolons.csv
for file in plain.txt plain.txt.gz saved.csv pandas.csv r.csv named.csv semicolons.csv; do
    run 1 "${roads[@]}" --sources $file
    same "$expected" "$(trees 7 300 41)"
done
run 1 "${roads[@]}" --sources <(printf '300\n41\n7\n') --sssp 7
same "$expected" "$(trees 7 300 41)"
run 3 "${roads[@]}" --sources saved.csv
same "$expected" "$(trees 7 300 41)"
mkdir study
printf 'graph: ../road.h5\nupdates: ../road.updates\nsources: ../plain.txt\n' >study/study.yaml
run 1 study/study.yaml
same "$expected" "$(trees 7 300 41)"

printf '7\n300,41\n' >row.txt
printf '7\nfour\n' >word.txt
printf '7\n9000\n' >absent.txt
printf 'vertex\n' >empty.txt
refused "row.txt:2: '300,41' is not one vertex" run 2 "${roads[@]}" --sources row.txt
refused "word.txt:2: 'four' is not a vertex" run 1 "${roads[@]}" --sources word.txt
printf 'node\n7\n#N/A\n41\n' >lost.csv
refused "lost.csv:3: '#N/A' is a spreadsheet's error value" run 2 "${roads[@]}" --sources lost.csv
printf 'N5\n7\n' >slip.txt
refused "slip.txt:1: 'N5' is not a vertex" run 1 "${roads[@]}" --sources slip.txt
refused "a file of vertices; --sssp takes a list" run 2 "${roads[@]}" --sources 7,41
refused "a file of vertices; --nearest takes a list" run 1 "${roads[@]}" --sites 7
refused "a file of vertices; --matrix-targets takes a list" run 1 "${roads[@]}" --sssp 7 --matrix --targets 7,41
for list in 7-41 7..41 7:41 '7;41' '7 41 300'; do
    refused "'$list' is not one number; list each, between commas" run 1 "${roads[@]}" --sssp "1,$list"
done
refused "'7-a' is not a vertex" run 1 "${roads[@]}" --sssp 7-a
refused "source 9000 is not in the graph" run 1 "${roads[@]}" --sources absent.txt
refused "empty.txt lists no vertex" run 1 "${roads[@]}" --sources empty.txt
refused "none.txt: No such file" run 1 "${roads[@]}" --sources none.txt
refused "standard input" run 1 "${roads[@]}" --sources -
refused "source 41 is listed twice" run 1 "${roads[@]}" --sssp 7,41,300,41,7
cp plain.txt list.h5
refused "would overwrite the input" oxbow run "${roads[@]}" --sources list.h5 --out list.h5

# A line is one label, whatever it holds.
printf 'source,target\n"Smith, J.",Zoë\nZoë,"#tag"\n"#tag",Ann\n' >people.csv
printf '# who\nSmith, J.\n#tag\n' >people.txt
run 2 --graph people.csv --sources people.txt
contains "Ann,3," "$(table distances --source '"Smith, J."')"
contains "Ann,1," "$(table distances --source '#tag')"
printf '"";"x"\n"1";"Smith, J."\n' >german.csv
run 1 --graph people.csv --sources german.csv
contains "Ann,3," "$(table distances)"
printf ',name,x,y\n4,"Smith, J.",8.8,53\n' >frame.csv
refused "frame.csv:1: there are 3 columns after the row numbers" run 1 --graph people.csv --sources frame.csv
printf 'name\nAnn\n' >headed.txt
refused "to 'Zoë'. If it is its file's header" run 2 --graph people.csv --sources headed.txt
refused "If it is its file's header" run 1 --graph people.csv --sssp Ann --matrix --targets headed.txt
printf 'Ann\nBob\n' >stranger.txt
refused "source 'Bob' is not in the graph" run 1 --graph people.csv --sources stranger.txt
same 0 "$(grep -c header stderr.txt)"

# A resumed run needs the same sources, however they are given.
ends_with 75 run 1 "${roads[@]}" --sources plain.txt --checkpoint state.h5 --stop-after 1
refused "was made with --sssp=7,300,41" run 1 "${roads[@]}" --sources absent.txt --checkpoint state.h5 --resume
run 2 "${roads[@]}" --sssp 7,300,41 --checkpoint state.h5 --resume
same "$expected" "$(trees 7 300 41)"

# Many sources are shortened in the summary and in messages, and are the same on several ranks.
seq 0 9 899 >many.txt
run 1 "${roads[@]}" --sources many.txt --verify
expected=$(trees 9 450 891)
contains "and from 96 more sources" "$(oxbow info out.h5)"
refused "0, 9, 18, 27, 36, 45, 54, 63 and 92 more" oxbow export out.h5 distances --source 1
for replicate in auto no; do
    run 2 "${roads[@]}" --sources many.txt --replicate $replicate
    same "$expected" "$(trees 9 450 891)"
done

# Zones are sources even where paths may cross them, and HDF5 keeps their number.
for first_thru in 1 3; do
    printf '<NUMBER OF ZONES> 2\n<NUMBER OF NODES> 4\n<FIRST THRU NODE> %d\n<NUMBER OF LINKS> 5\n<END OF METADATA>\n' $first_thru >net.tntp
    printf '%s 1 %s 1 ;\n' '1 3' 1 '3 2' 1 '2 4' 1 '3 4' 7 '4 1' 1 >>net.tntp
    oxbow convert net.tntp net.h5 --quiet
    run 1 --graph net.tntp --sssp 1,2
    expected=$(trees 1 2)
    for graph in net.tntp net.h5; do
        run 1 --graph $graph --zones
        same "$expected" "$(trees 1 2)"
    done
done
same "1,0, 2,2,3 3,1,1 4,8,3" "$(table distances)"
run 1 --graph net.tntp --zones --checkpoint zones.h5
run 2 --zones --checkpoint zones.h5 --resume
same "$expected" "$(trees 1 2)"
refused "must be a TNTP network" run 1 "${roads[@]}" --zones

# 300,000 trees of as many vertices take over a terabyte.
oxbow generate graph road --vertices 300000 --out large.h5 --quiet
seq 0 299999 >all.txt
ends_with 1 run 1 --graph large.h5 --sources all.txt
contains "the trees of 300,000 sources need 1." "$(cat stderr.txt)"
finish

#!/usr/bin/env bash
# Bad usage and bad input: one message with the file, line and cause, status 2, and nothing lost.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# bad_graph TEXT PART [OPTION...]
bad_graph() {
    printf '%b' "$1" >bad.txt
    refused "$2" run 1 --graph bad.txt --sssp 1 "${@:3}"
}

bad_graph '1 2 3\r\n\r\n2 x 3\r\n' "bad.txt:3: 'x' is not a vertex"
bad_graph '1 2 3\n2 3\n' "bad.txt:2: the line has 2 fields, where an edge has 3"
bad_graph '1 2\n2 3 4\n' "bad.txt:2: the line has 3 fields"
bad_graph '1 2 3\n2 3 nan\n' "bad.txt:2: 'nan' is not a weight"
bad_graph '1,2,3,4\n2,3,,4\n' "bad.txt:2: a weight is empty"
bad_graph '1\t2\t\t7\n2\t3\t5\t\n' "bad.txt:1: a weight is empty"
bad_graph '1,2,950\n2,3,"1,200"\n' "bad.txt:2: the comma in '1,200'"
bad_graph '1\t2\t950\n2\t3\t1,200\n' "bad.txt:2: the comma in '1,200'"
bad_graph '1 2 3\n2 3 -1\n' "bad.txt:2: weight -1 is negative"
bad_graph '1 9223372036854775808\n' "bad.txt:1: vertex 9223372036854775808 is too large"
bad_graph 'from,to\n1,2\n2,3\n3,1\n' "bad.txt:1: 'from' is not a vertex" --header no
bad_graph '1 2\n2 3\nthree 4\n4 1\n' "bad.txt:3: 'three' is not a vertex"
bad_graph 'from,to,cost\n1,2,NA\n2,3,NA\n3,4,5\n' "bad.txt:2: 'NA' is not a weight"
bad_graph 'ann,bob,NA\ncy,dan,4\ndan,eve,5\n' "bad.txt:1: 'NA' is not a weight"
bad_graph '1,2,x\n1,2,"see\n7,8,here"\n' "bad.txt:2: the quotes in '\"see' do not close"
bad_graph 'a,b\n#,a\n' "bad.txt:2: '#' could be a label"
bad_graph '1 2\n1.23457E+11 2\n' "bad.txt:2: '1.23457E+11' is not a vertex"
bad_graph '1 2 3\n2 3 inf\n' "bad.txt:2: 'inf' is not a weight"
bad_graph 'a,b\nc,"d\n' "bad.txt:2: the quotes"
bad_graph 'a b\nc \xe9\n' "bad.txt:2: a label is not plain UTF-8"
bad_graph "a b\nc $(printf 'x%.0s' {1..1001})\n" "limit of 1000 bytes"
bad_graph "1 2 $(seq -s ' ' 17)\n" "limit of 16"
bad_graph '1 2 1082040961\n' "--columns source,target,time"
bad_graph "$(seq 300 | sed 's/$/ 1 2 3/')" "--columns skip,source,target,weight"
bad_graph 'p sp 2 2\na 1 2 3\n' "bad.txt:1: the problem line declares 2 arcs, but the file has 1"
bad_graph 'p sp 2 1\nc\na 1 3 3\n' "bad.txt:3: vertex 3 is outside 1 to 2"
bad_graph 'p sp 1000000000000000 0\n' "limit of 2^31"
bad_graph '%%MatrixMarket matrix coordinate pattern general\n1000000000000000 1000000000000000 0\n' "limit of 2^31"
bad_graph '\x7fELF\0\0\0\n' "binary file"
bad_graph '2 3\n9 3\n' "source 1 is not in the graph, whose 3 vertices have names from 2 to 9"
head -c 3000000 /dev/zero | tr '\0' 1 >long.txt
capped() (
    [[ $(ldd "$OXBOW") == *libasan* ]] || ulimit -d 300000 # ASan reserves terabytes
    OMP_NUM_THREADS=2 "$@"
)
truncate -s 1G long.txt
refused "long.txt:1: the line is longer than the limit of 1 MiB" capped oxbow info long.txt
refused "missing.txt: No such file" run 1 --graph missing.txt
refused ". is a folder" run 1 --graph .

# Of two bad lines in the parts of different ranks, the first is reported.
awk 'BEGIN { for (i = 1; i <= 1000000; i++) print 1000000 + i % 1000, (i == 400000 || i == 700000 ? "oops" : 1000000 + i % 997) }' >big.txt
refused "big.txt:400000: 'oops'" run 3 --graph big.txt --cycles 2
grep -v oops big.txt | gzip -1 >big.gz
head -c 100000 big.gz >cut.gz
refused "cut.gz: the gzip file is truncated" run 3 --graph cut.gz
{ head -c -8 big.gz && printf 'XXXX' && tail -c 4 big.gz; } >flipped.gz
refused "flipped.gz: the gzip file is damaged" run 1 --graph flipped.gz
printf '1 2 3\n2 3 4\n' >good.txt
oxbow convert good.txt good.h5 --quiet
head -c 1000 good.h5 >cut.h5
refused "cut.h5: the HDF5 file is truncated" run 2 --graph cut.h5

# A bad line leaves its whole batch unapplied, and the results before it are written.
bad_update() {
    printf '+ 1 3 1\ncommit\n- 1 2\n%s\n' "$2" >bad.updates
    refused "bad.updates:4: $3" run "$1" --graph good.txt --updates bad.updates --sssp 1
    same "1,0, 2,3,1 3,1,1" "$(table distances)"
}
bad_update 3 '+ 1 2 3 4' "the line has 2 weights, but the graph's edges have 1"
bad_update 1 '+ 1 2' "the line has 0 weights"
bad_update 1 '+ 1 2 _' "'_' keeps a weight only"
bad_update 1 '= 1 2 -3' "weight -3 is negative"
bad_update 1 '- 1' "'-' needs two vertices"
bad_update 1 '- 1 2 3' "a deletion takes no weights"
bad_update 1 '1 2 3' "'1' begins no update"
bad_update 1 '= 1 2 0,5' "the line has both spaces and commas"
bad_update 1 'commit "open' "the label's quotes do not match"

refused "has no paths from 2; its sources are 1" oxbow export out.h5 distances --source 2
refused "has no objective 1" oxbow path out.h5 --to 2 --objective 1
refused "has no vertex 9" oxbow path out.h5 --to 9
refused "has no cycle counts" oxbow export out.h5 cycles
refused "holds no graph" oxbow run --graph out.h5
refused "is not one of distances" oxbow export out.h5 distance
refused "good.txt is not an HDF5 file" oxbow export good.txt edges

# No output replaces an input, and a failed run leaves an older output as it was.
cp out.h5 before.h5
refused "would overwrite the input" oxbow export out.h5 distances --out ./out.h5
refused "would overwrite the input" oxbow run --graph good.h5 --out good.h5
refused "source 9" on 2 run --graph good.txt --sssp 9 --out out.h5
cmp out.h5 before.h5
refused "cannot write nowhere/out.h5" on 2 run --graph good.txt --out nowhere/out.h5
refused "results are HDF5" oxbow run --graph good.txt --out notes.csv
refused "good.h5 has no updates" run 1 --graph good.txt --updates good.h5
refused "missing.updates: No such file" run 2 --graph good.txt --updates missing.updates

# A word after an option's value is told what that option takes.
refused "'2' was taken for a study file: 2: No such file or directory. --sssp takes a list between commas" \
    run 2 --graph good.txt --sssp 1 2
refused "'3' is one argument too many. --sssp takes a list" run 1 --graph good.txt --sssp 1 2 3
refused "--updates takes one value, and may be repeated" run 1 --updates good.txt good.txt
refused "--graph takes one value, which needs quotes" run 1 --graph two words.txt
refused "--verify takes no value" run 1 --graph good.txt --verify true
refused "missing.yaml" run 1 --sssp 1 missing.yaml
same "oxbow: error: missing.yaml: No such file or directory" "$(cat stderr.txt)"
is_empty "$(find . -name '*.partial')"

# A failure does not wait for standard input, which stays open here.
mkfifo feed
exec 3<>feed
ends_with 2 run 1 --graph good.txt --updates - --sssp 9 <feed

refused "the nearest is '--cycles'" on 2 run --cylces 4
refused "--cycles: '65' is not a whole number from 2 to 64" oxbow run --graph good.txt --cycles 65
refused "--backend: 'gpu' is not one of auto|cuda|cpu" oxbow run --backend gpu
refused "--preferences: they are for --mosp" oxbow run --graph good.txt --sssp 1 --preferences 1
refused "--preferences: they are whole numbers from 1" oxbow run --graph good.txt --mosp 1 --preferences 0
refused "multiple must be at most 1048576" oxbow run --graph good.txt --mosp 1 --preferences 1025,1024
refused "multiple must be at most 1048576" oxbow run --graph good.txt --mosp 1 --preferences 9223372036854775807
refused "--preferences: '1,1.5' is not a list of whole numbers" oxbow run --graph good.txt --mosp 1 --preferences 1,1.5
refused "--mosp: it takes one vertex, not the list '1,2'" oxbow run --graph good.txt --mosp 1,2
refused "--mosp: it is given twice" oxbow run --graph good.txt --mosp 1 --mosp 2
refused "the graph has 1, and it gives 2" on 2 run --graph good.txt --mosp 1 --preferences 1,2
refused "source 9 is not in the graph" on 2 run --graph good.txt --mosp 9
refused "--watch: there are no paths to watch" oxbow run --graph good.txt --cycles 3 --watch 1
refused "--watch: 'x'" oxbow run --graph good.txt --sssp 1 --watch 1,x
refused "has no multi-objective paths" oxbow path before.h5 --to 1 --mosp
refused "has no watched vertices" oxbow export before.h5 watch
refused "--sssp needs a value" oxbow run --sssp --verify
refused "--sssp: it is given twice" oxbow run --sssp 1 --sssp 2
refused "not a size" oxbow run --memory-budget 4X
refused "choose one of" oxbow info good.txt --directed --undirected
refused "there is nothing to run" oxbow run --sssp 1
refused "is not a command" oxbow walk
refused "cannot tell what format" oxbow convert good.txt good.xyz
printf 'graph: good.txt\nstrategie: auto\n' >study.yaml
refused "study.yaml:2: unknown option 'strategie'; the nearest is 'strategy'" oxbow run study.yaml
printf 'graph: good.txt\ncycles: many\n' >study.yaml
refused "study.yaml:2: cycles: 'many'" oxbow run study.yaml
printf 'graph: good.txt\nout: null\n' >study.yaml
refused "study.yaml:2: the value is null" oxbow run study.yaml
printf 'graph: good.txt\n---\ncycles: 3\n' >study.yaml
refused "study.yaml:3: a study file is one YAML document" oxbow run study.yaml
printf 'graph: good.txt\n---\ncycles 3\n' >study.yaml
refused "study.yaml:3: a study file is one YAML document" oxbow run study.yaml
printf 'graph: good.txt\nsssp: ["", 1]\n' >study.yaml
refused "study.yaml:2: sssp: a vertex is missing" oxbow run study.yaml
printf 'graph: [good.txt\n' >study.yaml
refused "study.yaml:2: this is not a YAML" oxbow run study.yaml

CUDA_VISIBLE_DEVICES='' ends_with 1 on 2 run --graph good.txt --backend cuda
contains "--backend cuda needs a GPU" "$(cat stderr.txt)"

for command in run export path similar convert "generate graph" "generate updates" info doctor; do
    # shellcheck disable=SC2086 # some commands are two words
    contains $'Examples:\n  oxbow '"$command" "$(oxbow $command --help)"
done
finish

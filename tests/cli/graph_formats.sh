#!/usr/bin/env bash
# Each format of graph, and each way to pack one.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# reads NAME TEXT EDGES [OPTION...]
reads() {
    printf '%b' "$2" >"$1"
    same "$3" "$(edges_of "$1" "${@:4}")"
}

# rejects NAME TEXT PART [OPTION...]
rejects() {
    printf '%b' "$2" >"$1"
    refused "$3" run 1 --graph "$1" "${@:4}"
}

has() {
    contains "$2" "$(oxbow info "$1" --json)"
}

reads a.gr 'p sp 3 2\na 1 2 5\na 2 3 6\n' "1,2,5 2,3,6"
printf 'a 1 2 50\na 2 3 60\n' >time.gr
same "1,2,5,50 2,3,6,60" "$(ranks=3 edges_of a.gr --weights time.gr)"
rejects b.gr 'a 1 2 5\na 3 2 6\n' "edge number 2 of time.gr has other ends" --weights time.gr
rejects b.gr 'a 1 2 5\n' "time.gr has 2 and b.gr has 1" --weights time.gr
refused "would overwrite the input time.gr" oxbow convert a.gr time.gr --to edges --weights time.gr

banner='%%MatrixMarket matrix coordinate'
reads m.mtx "$banner pattern general\n% note\n4 4 2\n1 2\n3 1\n" "1,2,1 3,1,1"
has m.mtx '"vertices": 4'
reads m.txt "$banner integer symmetric\n3 3 3\n2 1 4\n3 2 5\n3 1 6\n" "1,2,4 1,3,6 2,1,4 2,3,5 3,1,6 3,2,5"
run 1 --graph m.txt --cycles 3
same "0,2,3 0,3,2" "$(table cycles)"
reads m.mtx "%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 1.5\n" "1,2,-1.5 2,1,1.5"
refused "m.mtx:3: " run 1 --graph m.mtx --sssp 1
reads m.mtx "$banner real hermitian\n2 2 2\n1 1 3\n2 1 .5\n" "1,2,0.5 2,1,0.5"
rejects m.mtx "$banner real general\n2 2 2\n1 2 3\n" "m.mtx:2: the header declares 2 edges, but the file has 1"
rejects m.mtx "$banner real general\n2 2 1\n1 3 3\n" "m.mtx:3: vertex 3 is outside 1 to 2"
rejects m.mtx "%%MatrixMarket matrix array real general\n1 1\n3\n" "m.mtx:1: "

reads g.graph '% note\n4 2\n2\n1 4\n\n2\n' "1,2,1 2,1,1 2,4,1 4,2,1"
has g.graph '"isolated": 1'
ranks=2 reads g.graph '3 2 1\n2 7\n1 7 3 8\n2 8\n' "1,2,7 2,1,7 2,3,8 3,2,8"
reads g.graph '2 1 11 2\n5 6 2 7\n5 6 1 7\n' "1,2,7 2,1,7"
reads g.txt '2 1 10\n9 2\n9 1\n' "1,2,1 2,1,1" --format metis
rejects g.graph '3 2\n2\n1\n\n' "g.graph:1: the header declares 2 edges"
rejects g.graph '9 1\n2\n1\n' "g.graph:1: the header declares 9 vertices"

reads out.k '% sym unweighted\n% 1 2 2\n1 2\n' "1,2,1 2,1,1"
reads out.k '% asym posweighted\n1 2 3 1200000000\n2 3 4 1200000001\n' "1,2,3 2,3,4"
# In a positive network the third column counts repeats.
reads out.k '% asym positive\n1 2 3\n2 3\n' "1,2,1 2,3,1"
reads out.k '% asym positive\n1 2 3\n2 3 4\n1 2 1\n' "1,2,4 2,3,4" --merge sum

printf '1\n2\n70\n' >g.v
reads g.e '1 2 0.5\n' "1,2,0.5"
has g.e '"highest_name": 70'
echo 'graph.g.directed = false' >g.properties
same "1,2,0.5 2,1,0.5" "$(edges_of g.e)"

reads net.tntp '<NUMBER OF ZONES> 2\n<NUMBER OF NODES> 4\n<FIRST THRU NODE> 3\n<NUMBER OF LINKS> 2\n<END OF METADATA>\n\n~\tinit\tterm\tcapacity\tlength\tfree\tb\t;\n\t1\t3\t900.5\t6\t0.5\t0.15\t;\n\t3\t2\t900\t4\t2\t0.15\t;\n' \
    "1,3,6,0.5 3,2,4,2"
same "1,3,0.5,900.5 3,2,2,900" "$(edges_of net.tntp --columns weight=free_flow_time,weight=capacity)"

# A network may number its nodes as it likes, but one stray number is a mistake.
counts='<NUMBER OF NODES> 3\n<NUMBER OF LINKS> 2\n'
ranks=2 reads own.tntp "${counts}701 90000000000 9 1 2 ;\n90000000000 5 9 3 4 ;\n" "701,90000000000,1,2 90000000000,5,3,4"
has own.tntp '"vertices": 3'
rejects own.tntp "${counts}1 2 9 1 2 ;\n2 33 9 3 4 ;\n" "own.tntp:4: vertex 33 is outside 1 to 3"

# Formats that are not read are named, by their endings or their first bytes.
while read -r name title text; do
    rejects "$name" "$text" "${title//_/ }, which Oxbow does not read"
done <<'END'
g.gml GML 1 2\n
g.txt GML graph [\r\n  directed 1\r\n]
g.net Pajek % made by hand\n*Vertices 2\n*Arcs\n1 2\n
g.sif SIF a pp b\n
g.adjlist adjacency_list 0 1 2\n1 0 2\n
g.txt adjacency_list #make.py\n# GMT Tue Dec 29 12:00:00 2026\n# \n0 1 2\n1 0 2\n
g.xml GEXF <?xml version="1.0"?>\n<gexf>
g.txt DOT digraph g {\n a -> b\n}
g.txt JSON {"nodes": []}
g.bin Parquet PAR1\x15\x04\0\0
g.npz npz PK\x03\x04
g.xlsx ods) PK\x03\x04
g.csv adjacency_matrix 0,1,1\n1,0,0\n0,1,0\n
g.csv adjacency_matrix ,a,b,c\na,0,1,1\nb,1,0,0\nc,0,1,0\n
END
reads g.net '1 2\n' "1,2,1"
reads g.gml '1 2\n' "1,2,1" --format edges

mkdir SET
printf '1\n1\n2\n' >SET/SET_graph_indicator.txt
printf '0\n1\n' >SET/SET_graph_labels.txt
reads SET/SET_A.txt '1, 2\n2, 1\n' "1,2,1 2,1,1"
has SET/SET_A.txt '"vertices": 3'

printf '0\n2\n2\n3\n3\n' >csrRowPtr.txt
printf '1\n2\n0\n' >csrColInd.txt
printf '1 10\n2 20\n3 30\n' >csrValues.txt
for ranks in 3 1; do same "0,1,1,10 0,2,2,20 2,0,3,30" "$(edges_of csr)"; done
has csr '"vertices": 4'
refused "would overwrite the input csrValues.txt" oxbow convert csr csrValues.txt
printf '1\n2\n4\n' >csrColInd.txt
refused "has the target 4" run 2 --graph csr
printf '1\n2\n' >csrColInd.txt
refused "is one of them truncated?" run 1 --graph csr

pack() {
    cmake -E tar c "$@"
}
pack SET.zip --format=zip SET
[[ $(oxbow info SET.zip 2>&1) != *"no libarchive"* ]] || skip "this build has no libarchive"
has SET.zip '"vertices": 3'
mkdir m
cp m.txt m/m.mtx
echo "Read me" >m/README.txt
triangle=$(edges_of m.txt)
for flag in "" z j J; do
    cmake -E tar "c$flag" m.tar m
    same "$triangle" "$(edges_of m.tar)"
done
pack m.tar.zst --zstd m
same "$triangle" "$(ranks=2 edges_of m.tar.zst)"
seq 20000 | awk '{ print $1, $1 * 7919 % 20011 }' >long.txt
long=$(edges_of long.txt)
for tool in gzip bzip2 xz zstd; do
    command -v $tool >/dev/null || { echo "skipped: there is no $tool" && continue; }
    $tool -c long.txt >packed
    same "$long" "$(ranks=2 edges_of packed)"
    head -c -100 packed >short
    refused "truncated" run 1 --graph short
    cat packed packed >twice
    same "$long" "$(edges_of twice)"
    { cat packed && printf X && tail -c +2 packed; } >twice
    refused "damaged" run 1 --graph twice
done
{ gzip -c long.txt && head -c 300000 /dev/zero; } >padded
same "$long" "$(edges_of padded)"
printf '2 1\n2\n1\n' >Zürich.graph
LC_ALL=C.UTF-8 pack city.zip --format=zip Zürich.graph m/README.txt
contains "(METIS, symmetric, in Zürich.graph)" "$(LC_ALL=C oxbow info city.zip)"
same "1,2,1 2,1,1" "$(edges_of city.zip/Zürich.graph)"
# Every reader knows a spreadsheet by its content.
mkdir xl META-INF
touch xl/workbook.xml META-INF/manifest.xml mimetype
pack excel --format=zip xl
pack calc --format=zip mimetype META-INF
printf '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1' >old-excel
for file in excel calc old-excel; do
    for input in --graph '--every 1 --events' '--graph a.gr --updates' '--graph a.gr --sources' \
        '--graph a.gr --sssp 1 --matrix --demand'; do
        # shellcheck disable=SC2086 # several words
        refused "$file: this is a spreadsheet" oxbow run $input $file
    done
done
pack two.zip --format=zip long.txt a.gr time.gr
refused "holds several files. Choose one, as two.zip/NAME: a.gr, time.gr" oxbow info two.zip
same "1,2,5,50 2,3,6,60" "$(edges_of two.zip/a.gr --weights two.zip/time.gr)"
refused "two.zip/c.gr: the archive has no such file" oxbow info two.zip/c.gr
refused "would overwrite the input two.zip" oxbow convert two.zip/a.gr two.zip --to hdf5
head -c 3000 two.zip >cut.zip
refused "cut.zip" oxbow info cut.zip/long.txt
finish

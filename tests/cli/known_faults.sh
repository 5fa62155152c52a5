#!/usr/bin/env bash
# Inputs on which users have seen other graph tools fail. Each names its report.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# gunrock/essentials 9: a vertex without out-edges.
printf '1 2\n1 3\n' >sink.txt
run 1 --graph sink.txt --sssp 2,1
same "1,inf, 2,0, 3,inf," "$(table distances)"

# evenfurther/pathfinding 788: cycles of weight zero.
printf '9 2 1\n2 1 0\n1 2 0\n1 1 0\n2 9 0\n' >zero.txt
run 2 --graph zero.txt --sssp 9
same "1,1,2 2,1,9 9,0," "$(table distances)"

# gunrock/gunrock 774: many paths of one length. In a grid, the lowest parent is the one above.
awk 'BEGIN { for (v = 0; v < 900; v++) { if (v % 30 < 29) print v, v + 1; if (v < 870) print v, v + 30 } }' >grid.txt
run 2 --graph grid.txt --undirected --sssp 0
same "$(awk 'BEGIN { printf "0,0,"; for (v = 1; v < 900; v++) printf " %d,%d,%d", v, v % 30 + int(v / 30), v < 30 ? v - 1 : v - 30 }')" "$(table distances)"

# KatanaGraph/katana 106: weights far above any bucket width that the smallest suggests.
printf '0 1 1e-9\n1 2 1e200\n2 3 1e250\n0 4 1e-9\n' >spread.txt
run 1 --graph spread.txt --sssp 0
same "0,0, 1,1e-09,0 2,1e+200,1 3,1e+250,2 4,1e-09,0" "$(table distances)"

# rapidsai/cugraph 1796: ranks without vertices.
run 8 --graph sink.txt --sssp 1 --cycles 3
same "1,0, 2,1,1 3,1,1" "$(table distances)"

# rapidsai/cuhornet 41: one edge several times in a batch.
printf '+ 2 3 4\n+ 2 3 5\n+ 2 3 6\n+ 3 2 1\n+ 3 2 1\n' >repeats.updates
run 2 --graph sink.txt --updates repeats.updates --checkpoint state.h5
same "1,2,1 1,3,1 2,3,6 3,2,1" "$(oxbow export state.h5 edges | tail -n +2 | paste -sd ' ')"

# networkx/networkx 8737: a ring of 32 diamonds, whose 2^32 cycles are one longer than the bound.
awk 'BEGIN { for (v = 0; v < 96; v += 3) for (side = 1; side <= 2; side++) print v, v + side "\n" v + side, (v + 3) % 96 }' >diamonds.txt
run 1 --graph diamonds.txt --cycles 63
same "0" "$(oxbow export out.h5 cycles | tail -n +2 | cut -d, -f3 | sort -u)"
finish

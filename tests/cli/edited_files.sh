#!/usr/bin/env bash
# HDF5 files that a script has edited are read or refused. They make no command crash, or write without end.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
use_scripts

# with_vertices LIST: makes edited.h5, a copy of out.h5 whose trees have those vertices.
with_vertices() {
    cp out.h5 edited.h5
    python3 -c "import h5py
with h5py.File('edited.h5', 'r+') as file:
    file['sssp/vertex'][:] = [$1]
    del file['checksum/sssp/vertex']"
}

printf '1 2 3\n2 3 4\n' >line.txt
run 1 --graph line.txt --mosp 1
for vertices in '1, 2**20, 3' '3, 2, 1' '1, 2, 2'; do
    with_vertices "$vertices"
    unordered="edited.h5 is damaged: the vertices of sssp are not in ascending order"
    refused "$unordered" oxbow export edited.h5 distances --format mosp --out trees
    refused "$unordered" oxbow path edited.h5 --to 1
done

python3 "$project/tests/fuzz/fuzz_hdf5.py" "$OXBOW" --edits 20 || fail "an edit was neither read nor refused"
finish

#!/usr/bin/env bash
# Threads share the reading and writing of a large dataset, whichever way another program stored it.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

use_scripts
oxbow generate graph road --vertices 150000 --objectives 2 --out road.h5 --quiet
echo '+ 7 149000 1 1' >road.updates

digest() {
    oxbow export "$@" | cksum
}

OMP_NUM_THREADS=1 run 1 --graph road.h5 --updates road.updates --sssp 75000
edges=$(OMP_NUM_THREADS=1 digest road.h5 edges) distances=$(OMP_NUM_THREADS=1 digest out.h5 distances)

export OMP_NUM_THREADS=3
run 1 --graph road.h5 --sssp 75000 --checkpoint saved.h5
for ranks in 1 2; do
    cp saved.h5 state.h5
    run $ranks --updates road.updates --sssp 75000 --checkpoint state.h5 --resume
    same "$distances" "$(OMP_NUM_THREADS=1 digest out.h5 distances)"
done

# This one is large enough to be synced while it is still being written.
sources=$(seq -s, 0 5000 149999)
run 1 --graph road.h5 --sssp "$sources" --checkpoint large.h5
(($(stat -c %s large.h5) > 2 * 64 * 2 ** 20)) || fail "the checkpoint is too small for two syncs"
last=$(digest out.h5 distances --source 145000 --objective 1)
run 1 --sssp "$sources" --checkpoint large.h5 --resume
same "$last" "$(digest out.h5 distances --source 145000 --objective 1)"

# is_mostly_cached FILE
is_mostly_cached() {
    (($(fincore --bytes --noheadings --output RES "$1") > $(stat -c %s "$1") / 2))
}

# A file that is replaced gives up its place in the page cache. A second name for it keeps its bytes.
dd if=saved.h5 iflag=nocache count=0 status=none
if ! command -v fincore >/dev/null || is_mostly_cached saved.h5; then
    echo "skipped: the page cache, which needs fincore and a file system that is not in memory"
else
    for ranks in 1 2; do
        ln -f large.h5 replaced.h5
        before=$(cksum <replaced.h5)
        seq "$ranks" | sed 's/.*/commit/' >empty.updates
        run $ranks --updates empty.updates --sssp "$sources" --checkpoint large.h5 --resume
        ! is_mostly_cached replaced.h5 || fail "the replaced checkpoint is still in the page cache"
        same "$before" "$(cksum <replaced.h5)"
        same "$last" "$(digest out.h5 distances --source 145000 --objective 1)"
    done
fi
rm -f large.h5 replaced.h5

# altered FILE PYTHON: makes other.h5, a copy that the Python has changed as `file`.
altered() {
    cp "$1" other.h5
    python3 -c "import h5py
def store(name, **how):
    values = file[name][:]
    del file[name]
    file.create_dataset(name, data=values, **how)
with h5py.File('other.h5', 'r+') as file:
    $2"
}

python3 -c "import h5py
with h5py.File('road.h5') as file, h5py.File('beside.h5', 'w', userblock_size=1024) as beside:
    beside['target'] = file['graph/target'][:]"
touch raw.bin
for change in "store('graph/target', compression='gzip')" "store('graph/target', dtype='i4')" \
    "store('graph/target', dtype='>i8')" "store('graph/weight', dtype='f4')" \
    "store('graph/target', external='raw.bin')" \
    "del file['graph/target']; file['graph/target'] = h5py.ExternalLink('beside.h5', 'target')"; do
    altered road.h5 "$change"
    oxbow convert other.h5 again.h5 --quiet
    same "$edges" "$(digest again.h5 edges)"
done

# The first of several bad values is named, whichever thread finds it.
altered road.h5 "file['graph/source'][[200001, 300000]] = -1"
refused "graph/source[200001] is not a name" run 1 --graph other.h5
altered road.h5 "file['graph/weight'][1, [200001, 300000]] = -2"
refused "graph/weight[1, 200001]: weight -2 is negative" run 1 --graph other.h5 --sssp 75000
for place in 0 200001 -1; do
    altered saved.h5 "file['graph/target'][$place] ^= 1"
    refused "graph/target does not match its checksum" run 1 --sssp 75000 --checkpoint other.h5 --resume
done
finish

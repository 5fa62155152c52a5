#!/usr/bin/env bash
# One long label among many short ones: a file's size follows the total of the text.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
long=$(printf 'L%0999d' 7)

# is_smaller BYTES FILE...
is_smaller() {
    local file
    for file in "${@:2}"; do
        (($(stat -c %s "$file") < $1)) || fail "$file has $(stat -c %s "$file") bytes"
        checks=$((checks + 1))
    done
}

# Padded, these names would take 20 MB. The last batch is open, so the checkpoint has them twice.
{ seq 20000 | sed 's/.*/hub v&/' && echo "hub $long"; } >names.txt
printf '+ v1 v2\ncommit\n+ v2 %s' "$long" >names.updates
for ranks in 1 2; do
    rm -f state.h5
    cp names.updates log
    run $ranks --graph names.txt --sssp v1 --updates log --checkpoint state.h5
    is_smaller 1500000 out.h5
    is_smaller 4000000 state.h5
    printf '\n+ %s v3\ncommit\n' "$long" >>log
    run $((3 - ranks)) --sssp v1 --updates log --checkpoint state.h5 --resume
    same "2 $long,2,v2 v1,0, v2,1,v1 v3,3,$long" \
        "$(batch_of out.h5) $(oxbow export out.h5 distances | tail -n +2 | grep -v inf | paste -sd ' ')"
done
mv out.h5 names.h5

# And these labels of batches 2 MB.
{ seq 1000 | sed 's/^/commit day /' && echo "commit $long" && seq 1001 2000 | sed 's/^/commit day /'; } >days.updates
on 2 convert days.updates days.h5 --quiet
is_smaller 100000 days.h5
same "$(cat days.updates)" "$(oxbow convert days.h5 -)"
for ranks in 1 2; do
    rm state.h5
    ends_with 75 run $ranks --updates days.h5 --checkpoint state.h5 --stop-after 1990
    run $((3 - ranks)) --updates days.h5 --checkpoint state.h5 --resume
    is_smaller 800000 out.h5 state.h5
    same "$(cut -d' ' -f2- days.updates)" "$(oxbow export out.h5 batches | tail -n +3 | cut -d, -f2)"
done

use_scripts
same "S1000 20002 True S1000 day 1 True" "$(python3 -c '
import h5py, sys
names, batches = h5py.File("names.h5")["names/label"], h5py.File("out.h5")["batches/label"]
print(names.dtype.str[1:], len(set(names.asstr()[:])), sys.argv[1] in names.asstr()[:],
      batches.dtype.str[1:], batches.asstr()[1], batches.asstr()[1001] == sys.argv[1])' "$long")"
finish

#!/usr/bin/env bash
# Inputs that are not what they seem: ranks that see different files of one name, and a checkpoint that is not there.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# apart ARGUMENT...: ranks 0 and 2 are in the folder 0, and rank 1 is in the folder 1.
apart() {
    # shellcheck disable=SC2016 # each rank's shell expands it
    timeout 600 "$project/tests/environment.sh" -n "${ranks:-2}" \
        sh -c 'cd $((${PMIX_RANK:-$PMI_RANK} % 2)) && exec "$@"' sh "$OXBOW" "$@"
}

mkdir 0 1 0/folder
for i in 0 1; do
    oxbow generate graph road --vertices 300 --seed $((i + 1)) --out $i/g.h5 --quiet
    printf '0 1 1\n1 2 1\n' >$i/g.txt
    printf '0 1 5\n1 2 %d\n' $i >$i/weights.txt
    printf 'graph: g.txt\nsssp: %d\n' $i >$i/study.yaml
    # One byte differs, in the second block and between the samples.
    awk -v i=$i 'BEGIN { for (n = 0; n < 120000; n++) print n % 100, 100 + n % 7, n == 110000 ? 100 + i : 500 }' >$i/long.txt
done
cp 0/g.txt 0/first.txt
cp 0/study.yaml 0/first.yaml
touch 0/folder/{insert,delete}.txt

refused "g.h5 is not the same file on rank 1" apart run --graph g.h5 --sssp 0
refused "weights.txt is not the same file on rank 1" apart run --graph g.txt --weights weights.txt --sssp 0
refused "long.txt is not the same file on rank 1" apart info long.txt
refused "study.yaml has other settings on rank 1" apart run study.yaml
refused "rank 1: first.txt: No such file" apart run --graph first.txt --sssp 0
refused "rank 1: first.yaml: No such file" apart run first.yaml
refused "a folder on rank 0, but not on rank 1" apart run --graph g.txt --undirected --updates folder --sssp 0

cp 0/long.txt 1/
ranks=3 apart run --graph long.txt --sssp 0 --backend "$BACKEND" --quiet --out ../out.h5
copied=$(table distances)
run 1 --graph 0/long.txt --sssp 0
same "$(table distances)" "$copied"

# A job script may pass --resume from the first run on, but a mistyped checkpoint costs no batches.
echo '+ 2 0 1' >one.updates
study=(run --graph 0/g.txt --sssp 0 --backend "$BACKEND" --quiet --out out.h5 --resume)
oxbow "${study[@]}" --checkpoint state.h5 --updates one.updates
refused "replace out.h5, which has reached batch 1" oxbow "${study[@]}" --checkpoint typo.h5
refused "there is no typo.h5" oxbow "${study[@]}" --checkpoint typo.h5 --updates one.updates
same 1 "$(batch_of out.h5)"
finish

#!/usr/bin/env bash
# Libraries that fail on one rank, a full disk that gives no warning, and the wrong launcher.
if [[ ${1:-} != inside ]] && unshare -m true 2>/dev/null; then
    exec unshare -m "$0" inside
fi
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
make_road_study
preload=$(dirname "$OXBOW")/libpreload_failures.so

# failing CALL RANK|all RANKS ARGUMENT...: the job must fail, with one message.
failing() {
    local alone=()
    [[ $1 != scotch ]] || alone=(as_first_to_end) # the others wait inside that library
    # shellcheck disable=SC2016 # each rank's shell expands it
    ends_with 1 "${alone[@]}" timeout 300 "$project/tests/environment.sh" -n "$3" --nccl sh -c \
        'case $2 in all | "${PMIX_RANK:-${PMI_RANK:-0}}") export OXBOW_FAIL="$1" LD_PRELOAD="$3" ;; esac
        shift 3; ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 exec "$@"' \
        sh "$1" "$2" "$preload" "$OXBOW" "${@:4}" </dev/null
    same 1 "$(grep -c '^oxbow: error: ' stderr.txt)"
    error=$(grep '^oxbow: error: ' stderr.txt)
}

if [[ $BACKEND == cuda ]]; then
    failing nccl 1 2 run road.yaml
    contains "NCCL failed to start" "$error"
    failing nccl 0 2 doctor --backend cuda
    contains "NCCL failed to start" "$error"
    finish
    exit
fi

if [[ $(ldd "$OXBOW") == *libptscotch* ]]; then
    failing scotch 1 2 run road.yaml --partition scotch
    contains "PT-Scotch failed" "$error"
else
    echo "skipped: PT-Scotch, which this build lacks or has linked statically"
fi

# Where space cannot be claimed, the disk may fill at any write, up to the last.
ends_with 75 run 2 road.yaml --updates road.updates --checkpoint state.h5 --stop-after 4
mkdir small
size=$(stat -c %s state.h5)
if [[ ${1:-} == inside ]] && mount -t tmpfs -o size=$((size + 8192)) none small; then
    cp state.h5 small/
    for case in "1 0" "2 0" "1 300000" "2 20000" "2 300000" "3 $((size / 2))" "2 $((size * 9 / 10))" "3 $size"; do
        read -r ranks room <<<"$case"
        mount -o remount,size=$((size + 8192 + room)) small
        failing fallocate all "$ranks" run road.yaml --updates road.updates --checkpoint small/state.h5 --resume
        contains "cannot write small/state.h5: No space left" "$error"
        same "$(cksum <state.h5) state.h5" "$(cksum <small/state.h5) $(find small -name '*.h5' -printf %f -o -name '*.partial' -print)"
    done
    umount small
else
    echo "skipped: the full disk, since mounting one needs root"
fi

# A large file is synced while it is written, and the system tells of a failure there only once.
oxbow generate graph road --vertices 600000 --objectives 3 --out large.h5 --quiet
run 1 --graph large.h5 --checkpoint large-state.h5
before=$(cksum <large-state.h5)
echo '- 0 1' >one.updates
failing sync 0 1 run --backend cpu --updates one.updates --checkpoint large-state.h5 --resume
contains "cannot write large-state.h5: Input/output error" "$error"
same "$before" "$(cksum <large-state.h5)"
is_empty "$(find . -name 'large-state.h5.partial')"

# A launcher that this MPI does not understand starts processes that each think they are alone.
foreign=(PMI_RANK=1 PMI_SIZE=2)
[[ $(oxbow doctor) == *"Open MPI"* ]] || foreign=(OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2)
ASAN_OPTIONS=detect_leaks=0 refused "started 2 processes, but MPI sees each as a job of its own" \
    env "${foreign[@]}" "$OXBOW" run road.yaml --out foreign.h5
is_empty "$(find . -name 'foreign.h5*')"
# MPICH may also give up as it starts, when it sees signs of PMIx.
if [[ $(oxbow doctor) == *MPICH* ]]; then
    contains "use the mpirun of that MPI" "$(env "${foreign[@]}" PMIX_RANK=1 PMIX_NAMESPACE=other "$OXBOW" run road.yaml 2>&1)"
fi

# In a step of Slurm, what needs no other rank starts no MPI. There is no server here for it to find.
step=(PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.1.0 SLURM_PROCID=0 SLURM_JOBID=1 SLURM_STEP_ID=0 SLURM_STEPID=0 SLURM_NODELIST=localhost)
same "$(oxbow --version)" "$(env "${step[@]}" SLURM_STEP_NUM_TASKS=4 "$OXBOW" --version)"
same "$(oxbow export state.h5 cycles)" "$(env "${step[@]}" SLURM_STEP_NUM_TASKS=4 "$OXBOW" export state.h5 cycles)"
contains "900 vertices" "$(env "${step[@]}" SLURM_STEP_NUM_TASKS=1 "$OXBOW" info road.h5)"
contains "900 vertices" "$(env "${step[@]}" SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 script -qec "'$OXBOW' info road.h5; true" /dev/null </dev/null)"
same "$(oxbow --version)" "$(on 2 --version)"
refused "is not a command" on 2 walk
finish

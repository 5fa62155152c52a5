#!/usr/bin/env bash
# One run. The arguments are those of `oxbow run`:
#
#   slurm/submit 4 slurm/run.sbatch configs/road.yaml --cycles 3 --checkpoint state.h5
#
# With a checkpoint, the run saves before the time limit, and the job is requeued and resumes. The
# warning must leave time for a batch and for writing; `submit --signal=B:USR1@SECONDS` changes it.
#
#SBATCH --job-name=oxbow
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@300
set -eo pipefail
is_warned=no
trap 'is_warned=yes' USR1
# Slurm runs a copy of this script, so `submit` says where the original lies.
# shellcheck source=slurm/site.sh
source "${OXBOW_SITE:-slurm/site.sh}"
load_software

# Slurm sends SIGTERM to the ranks too, and they need this script to outlive their writing.
trap : TERM
state=$(mktemp) # stays empty without a checkpoint
trap 'rm -f "$state"' EXIT
(
    trap : TERM
    launch oxbow run --state-file "$state" "$@"
    exit # so that the launcher is a child of this subshell, and does not replace it
) <&0 &
while kill -0 $! 2>/dev/null; do
    if [[ $is_warned == yes && -s $state ]]; then
        pkill -USR1 --parent $! || true
        is_warned=forwarded
    fi
    sleep 0.2 || true
done
status=0
wait $! || status=$?

# A launcher that ends the other ranks when one exits may report their status instead.
case $(<"$state") in
interrupted | stopped | stuck) status=75 ;;
esac
case $is_warned,$(<"$state") in
forwarded,interrupted) scontrol requeue "$SLURM_JOB_ID" ;;
forwarded,stuck) echo "not requeued, since no batch was finished; raise the time limit" >&2 ;;
esac
exit $status

#!/usr/bin/env bash
# The job scripts and oxbow-study on a real one-node Slurm, in a network namespace of its own.
if [[ ${1:-} != inside ]] && unshare -n true 2>/dev/null; then
    exec unshare -n "$0" inside
fi
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
PATH+=:/usr/sbin:/sbin
[[ ${1:-} == inside && $EUID == 0 ]] || skip "a network namespace and Slurm's daemons need root"
for program in munged slurmctld slurmd sbatch ip; do
    command -v $program >/dev/null || skip "$program is not installed"
done
use_scripts

daemons=()
stop_cluster() {
    timeout 10 scancel --me 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}

# eventually WHAT COMMAND...
eventually() {
    for _ in $(seq 600); do
        ! "${@:2}" 2>/dev/null || return 0
        sleep 0.3
    done
    tail -n 20 ./*.log ./*.out ./*/*.log ./*/*/*.log >&2 || true
    fail "waited in vain for $1"
}

is_idle() {
    [[ $(sinfo --noheader --format=%t) == idle ]]
}

is_through() {
    local jobs
    jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

# Name lookup needs an address besides 127.0.0.1.
ip link set lo up
ip address add 127.0.0.2/8 dev lo
export SLURM_CONF=$work/slurm.conf OXBOW_SITE=$work/site.sh
mkdir state spool
chmod 755 "$work"
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
TmpFS=$work
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=paused Nodes=ALL State=DOWN
END
{ cat "$project/slurm/site.sh" && echo 'use_gpus=no cores_per_rank=1 ranks_per_node=8 time_limit=5'; } >site.sh
trap stop_cluster EXIT
munged --foreground --force --socket="$work/munge.socket" --key-file=munge.key --pid-file=munge.pid \
    --seed-file=munge.seed 2>munge.log &
daemons+=($!)
eventually munged test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D >slurmd.log 2>&1 &
daemons+=($!)
eventually "the node" is_idle
export OMP_NUM_THREADS=1 ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0

# One run, and its status.
"$project/slurm/submit" --wait --output=run.log 3 "$project/slurm/run.sbatch" "$project/configs/town.yaml" \
    --backend cpu --out out.h5 >/dev/null || fail "$(cat run.log)"
contains "3 ranks" "$(cat run.log)"
mv out.h5 queued.h5
run 1 "$project/configs/town.yaml"
same "$(table distances)" "$(oxbow export queued.h5 distances | tail -n +2 | paste -sd ' ')"
status=0
"$project/slurm/submit" --wait --output=bad.log 2 "$project/slurm/run.sbatch" --graph absent.txt >/dev/null || status=$?
same 2 $status
contains "--nodes=2 --ntasks=6 --ntasks-per-node=3 --cpus-per-task=4 --gpus-per-node=3" \
    "$(OXBOW_SITE='' "$project/slurm/submit" --dry-run 6 script)"

# A study. While its jobs wait, submitting it again adds only a job to collect.
cat >study.yaml <<END
sssp: [210]
cycles: 4
backend: cpu
sweep:
  ranks: [1, 2, 4]
  repeats: 1
  generate-graph: {kind: road, vertices: 400}
  generate-updates: {kind: global, changes: 10, batches: 4}
END
same 5 "$(oxbow-study study.yaml --dry-run | grep -c '^sbatch ')"
{ cat site.sh && echo partition=paused; } >paused.sh
OXBOW_SITE=paused.sh oxbow-study study.yaml 2>/dev/null
same 5 "$(squeue --noheader | wc -l)"
same 4 "$(OXBOW_SITE=paused.sh oxbow-study study.yaml 2>&1 | grep -c 'is already job')"
scontrol update PartitionName=paused State=UP
eventually "the study" is_through
! grep -q error study/collect.log || fail "$(tail -n 30 study/collect.log study/*/*.log)"
contains "3 runs of strong scaling; all have the same results" "$(cat study/collect.log)"
same "ranks 1 2 4" "$(cut -d, -f1 study/figures/scaling.csv | paste -sd ' ')"

# One sbatch command does what is missing.
rm -r study/ranks-2/run-1.h5 study/figures
kept=$(cksum study/ranks-4/run-1.h5)
ln -s "$project/slurm" slurm
sbatch --wait --output=submit.log slurm/study.sbatch study.yaml >/dev/null || fail "$(cat submit.log)"
eventually "the rest of the study" is_through
same "ranks 1 2 4" "$(cut -d, -f1 study/figures/scaling.csv | paste -sd ' ')"
same "$kept" "$(cksum study/ranks-4/run-1.h5)"
finish

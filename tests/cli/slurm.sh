#!/usr/bin/env bash
# The job scripts and oxbow-study on a real Slurm, whose four nodes are this machine, in a network namespace of its own.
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

pause=0.3
daemons=()
stop_cluster() {
    timeout 10 scancel --me 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}

is_idle() {
    [[ $(sinfo --noheader --format=%t | sort -u) == idle ]]
}

is_through() {
    local jobs
    jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

# Name lookup needs an address besides 127.0.0.1.
ip link set lo up
ip address add 127.0.0.2/8 dev lo
export SLURM_CONF=$work/slurm.conf OXBOW_SITE=$work/site.sh
mkdir state
chmod 755 "$work"
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
MinJobAge=3600
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool-%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
TmpFS=$work
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU,CR_Pack_Nodes
GresTypes=gpu
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=one NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=6820 CPUs=8 Gres=gpu:1
NodeName=two NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=6821 CPUs=8 Gres=gpu:1
NodeName=three NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=6822 CPUs=8 Gres=gpu:1
NodeName=wide NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=6823 Sockets=2 CoresPerSocket=56 ThreadsPerCore=2 Gres=gpu:8 Features=gpu
PartitionName=main Nodes=one Default=YES State=UP
PartitionName=paused Nodes=one State=DOWN
PartitionName=both Nodes=one,two State=UP
PartitionName=aside Nodes=three State=UP
PartitionName=wide Nodes=wide State=UP
END
# To Slurm any device is a GPU. CUDA is to find none.
for gpu in {0..7}; do ln -s /dev/null "gpu$gpu"; done
printf 'NodeName=%s Name=gpu File=%s Flags=%s\n' one,two,three /dev/null no_gpu_env wide "$work/gpu[0-7]" nvidia_gpu_env >gres.conf
export CUDA_VISIBLE_DEVICES=-1
{ cat "$project/slurm/site.sh" && echo 'use_gpus=no cores_per_rank=1 ranks_per_node=8 time_limit=5'; } >site.sh
trap stop_cluster EXIT
munged --foreground --force --socket="$work/munge.socket" --key-file=munge.key --pid-file=munge.pid \
    --seed-file=munge.seed 2>munge.log &
daemons+=($!)
eventually munged test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
for node in one two three wide; do
    slurmd -D -N $node >slurmd-$node.log 2>&1 &
    daemons+=($!)
done
eventually "the nodes" is_idle
export OMP_NUM_THREADS=1 ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0

submit=$project/slurm/submit
export SQUEUE_PARTITION=main,paused,both,wide # the jobs that this shell waits for

# A run with a checkpoint. It reads a pipe, which this test fills when the job may go on.
make_road_study
sed "$(grep -n '^commit' road.updates | sed -n 4p | cut -d: -f1)q" road.updates >first.updates

# queue NAME [OPTION...]: sets `job`.
queue() {
    job=$("$submit" --output="$1.log" --time="${limit:-60}" --partition="${SQUEUE_PARTITION%%,*}" 2 "$project/slurm/run.sbatch" \
        road.yaml --checkpoint "$1.h5" --out out.h5 "${@:2}" 3>&-)
}

# has_logged NAME TIMES TEXT
has_logged() {
    (($(grep -c "$3" "$1.log") >= $2))
}

# The job's state, its restarts and its exit status.
fate() {
    scontrol show job "$job" | grep -oE '(JobState|Restarts|ExitCode)=[^ ]*' | cut -d= -f2 | paste -sd ' '
}

is_requeued() {
    [[ $(fate) == "PENDING 1 "* ]]
}

# A short job works on after Slurm's notice, until its limit is near. It ends as if it had never stopped.
# That takes most of a minute, so it has a node and a folder to itself while the other checks go on.
near_the_limit() {
    SQUEUE_PARTITION=aside
    mkdir aside
    cp road.* first.updates whole.csv aside
    cd aside
    mkfifo feed
    exec 3<>feed
    limit=5:00 queue late --updates feed
    eventually "the notice" has_logged late 1 'stopped 75 s before'
    cat first.updates >&3
    eventually "batch 4" has_logged late 1 'batch 4:'
    same "RUNNING 0 0:0" "$(fate)"
    scontrol update JobId="$job" TimeLimit=1
    eventually "the requeue" is_requeued
    scontrol update JobId="$job" TimeLimit=60
    eventually "the second start" has_logged late 1 'resuming from'
    contains "stopped after batch 4, on a signal" "$(cat late.log)"
    cat road.updates >&3
    eventually "the pipe to be taken" has_logged late 1 'batch 12:'
    exec 3>&-
    eventually "the job" is_through
    same "COMPLETED 1 0:0" "$(fate)"
    is_whole out.h5

    # It is not requeued without progress.
    exec 3<>feed
    queue late --updates feed --resume
    eventually "the third start" has_logged late 2 'resuming from'
    scancel --batch --signal=USR1 "$job"
    eventually "the job" is_through
    same "FAILED 0 75:0" "$(fate)"
    contains "not requeued" "$(cat late.log)"
    echo "$checks" >checks
}
near_the_limit &
aside=$!
daemons+=("$aside")

# Jobs are submitted together and then checked, since each start takes Slurm a second or more.
declare -A ids

# begin NAME COMMAND...: the command submits a job, whose output is NAME.log.
begin() {
    ids[$1]=$("$2" --parsable --output="$work/$1.log" "${@:3}")
}

has_ended() {
    [[ $(fate) == @(COMPLETED|FAILED)* ]]
}

# ended NAME STATUS [PART...]: waits for that job, whose log must have these parts.
ended() {
    local job=${ids[$1]} part
    eventually "the job $1" has_ended
    [[ $(fate) == *" $2:0" ]] || fail "$1 ended as $(fate), not with status $2: $(cat "$1.log")"
    for part in "${@:3}"; do contains "$part" "$(cat "$1.log")"; done
}

# One run, and its status.
begin run "$submit" 3 "$project/slurm/run.sbatch" "$project/configs/town.yaml" --backend cpu --out queued.h5
begin bad "$submit" 2 "$project/slurm/run.sbatch" --graph absent.txt
begin doctor "$submit" --time 4:00:00 2 "$project/slurm/doctor.sbatch"
contains "--nodes=2 --ntasks=6 --ntasks-per-node=3 --cpus-per-task=4 --gpus-per-node=3" \
    "$(OXBOW_SITE='' "$submit" --dry-run 6 script)"

# submit takes sbatch's options in any form, and a dry run prints what a shell can run.
printf '#!/bin/sh\nprintf "[%%s]" "$@"\n' >words.sh
ids[words]=$(eval "$("$submit" --dry-run --parsable -k -A name -t 7 --comment 'a b' -J 5 --output words.log 1 words.sh "it's" '' '*' 2)")
for words in '' 4 '--time 4:00:00 words.sh' '4 --time=5 words.sh' 'stray 4 words.sh'; do
    # shellcheck disable=SC2086
    ends_with 2 "$submit" $words
done

# Plain sbatch finds the site.sh beside the script, from any folder, but cannot have its account.
mkdir 'far away'
cp -r "$project/slurm" 'far away'
{ cat site.sh && echo "account=lab; load_software() { echo the far site; }"; } >'far away/slurm/site.sh'
OXBOW_SITE='' begin plain sbatch --ntasks=2 'far away/slurm/run.sbatch' "$project/configs/town.yaml"
OXBOW_SITE='' SBATCH_ACCOUNT=lab begin charged sbatch 'far away/slurm/doctor.sbatch'
OXBOW_SITE='' begin chosen 'far away/slurm/submit' -A mine 1 'far away/slurm/doctor.sbatch'

# A script can stand for oxbow, as one that starts a container does. The job asks it for its MPI, and runs it.
mkdir wrapper
cat >wrapper/oxbow <<END
#!/bin/sh
echo "\$1" >>"$work/wrapped.txt"
exec "$OXBOW" "\$@"
END
chmod +x wrapper/oxbow
{ cat site.sh && printf 'load_software() { PATH=%q:%q; }\n' "$work/wrapper" "$PATH"; } >wrapped.sh
OXBOW_SITE=wrapped.sh begin wrapped "$submit" 2 "$project/slurm/run.sbatch" "$project/configs/town.yaml"

ended run 0 "3 ranks"
run 1 "$project/configs/town.yaml"
same "$(table distances)" "$(oxbow export queued.h5 distances | tail -n +2 | paste -sd ' ')"
ended wrapped 0 "2 ranks"
same "doctor run run" "$(paste -sd ' ' wrapped.txt)"
ended bad 2
ended doctor 0 "2 ranks"
ended words 0
same "[it's][][*][2]" "$(cat words.log)"
same "5 name 7:00 a b" "$(squeue --noheader --states=all --name=5 --format='%j %a %l %k')"
ended plain 0 "the far site" "2 ranks" "not to lab of"
ended charged 0
ended chosen 0
is_empty "$(grep -h 'is charged to' charged.log chosen.log)"

# Ranks are spread evenly and without a warning, though this cluster packs its nodes. With PMIx, a step on
# two of these nodes fails to start.
{ cat site.sh && echo 'ranks_per_node=4 partition=both; launch() { srun --mpi=none printenv SLURMD_NODENAME; }'; } >both.sh
OXBOW_SITE=both.sh begin five "$submit" --exclusive 5 "$project/slurm/run.sbatch"
OXBOW_SITE=both.sh begin six "$submit" --exclusive 6 "$project/slurm/run.sbatch"
ended five 0
same "one one one two two" "$(sort five.log | paste -sd ' ')"
ended six 0
same "one one one two two two" "$(sort six.log | paste -sd ' ')"

# The example sites give each rank all the GPUs, in the order of its cores. This cluster has no Cray's plug-in.
cat >gpus.sbatch <<'END'
#!/usr/bin/env bash
module() { :; }
source "$OXBOW_SLURM/job.sh"
SLURM_MPI_TYPE=none launch sh -c 'echo "$SLURM_CPUS_PER_TASK:$CUDA_VISIBLE_DEVICES:${NCCL_NET:-}"'
END
OXBOW_SITE=$project/slurm/sites/perlmutter.sh begin perlmutter "$submit" -p wide 4 gpus.sbatch
OXBOW_SITE=$project/slurm/sites/dgx.sh begin dgx "$submit" -p wide 8 gpus.sbatch
# The plug-in for Oxbow's MPI gives way to one that the user has chosen.
{ cat site.sh && echo 'launch() { printenv SLURM_MPI_TYPE; }'; } >plugin.sh
OXBOW_SITE=plugin.sh SLURM_MPI_TYPE=none begin plugin "$submit" 1 "$project/slurm/doctor.sbatch"
ended perlmutter 0
same "4 32:3,2,1,0:AWS Libfabric" "$(grep ^32: perlmutter.log | uniq -c | xargs)"
ended dgx 0
same "8 14:0,1,2,3,4,5,6,7:" "$(grep ^14: dgx.log | uniq -c | xargs)"
ended plugin 0
same none "$(cat plugin.log)"

# A job that was given GPUs runs on the CPU only if it is told to.
{ cat site.sh && echo use_gpus=yes; } >gpus.sh
printf 'graph: %s\ncycles: 3\n' "$project/configs/town.edges" >any.yaml
{ cat any.yaml && echo "backend: 'cpu' # not cuda"; } >cpu.yaml

# needs_gpu LOG
needs_gpu() {
    contains "needs a GPU" "$(cat "$1")"
}

{ cat any.yaml && echo 'sweep: {ranks: 1, repeats: 1}'; } >swept.yaml
OXBOW_SITE=gpus.sh begin given "$submit" -p both 1 "$project/slurm/run.sbatch" any.yaml
begin asked "$submit" -p both --gres=gpu:1 1 "$project/slurm/doctor.sbatch"
OXBOW_SITE=gpus.sh begin by-study "$submit" -p both 1 "$project/slurm/run.sbatch" --verify cpu.yaml
OXBOW_SITE=gpus.sh begin by-option "$submit" -p both 1 "$project/slurm/run.sbatch" any.yaml --backend cpu
begin unasked "$submit" -p both --exclusive 1 "$project/slurm/run.sbatch" any.yaml
OXBOW_SITE=gpus.sh oxbow-study swept.yaml 2>/dev/null
ended given 1 "needs a GPU"
ended asked 1 "needs a GPU"
ended by-study 0
ended by-option 0
ended unasked 0
eventually "the study" is_through
needs_gpu swept/ranks-1/measure.log

# Nor is a job requeued after --stop-after, or when it is cancelled.
mkfifo feed
exec 3<>feed
begin limited "$submit" 2 "$project/slurm/run.sbatch" road.yaml --updates road.updates --checkpoint limited.h5 --stop-after 2
queue cancelled --updates first.updates --updates feed
eventually "batch 4" has_logged cancelled 1 'batch 4:'
scancel "$job"
eventually "the job" is_through
contains "CANCELLED 0" "$(fate)"
same 4 "$(batch_of cancelled.h5)"
same "FAILED 0 75:0 2" "$(job=${ids[limited]} fate) $(batch_of limited.h5)"
exec 3>&-

# Submitting that again without --resume is refused at once, wherever the checkpoint is named.
mkdir saved
echo 'checkpoint: "../cancelled.h5"' >saved/study.yaml
for words in 'road.yaml --checkpoint cancelled.h5' '--checkpoint=cancelled.h5 --resume=no' saved/study.yaml; do
    # shellcheck disable=SC2086
    ends_with 2 "$submit" 2 "$project/slurm/run.sbatch" $words
    contains "cancelled.h5 exists. Add --resume" "$(cat stderr.txt)"
done
for folder in '-D saved' -Dsaved --chdir=saved; do
    # shellcheck disable=SC2086
    ends_with 2 "$submit" $folder 2 "$project/slurm/run.sbatch" study.yaml
done
is_empty "$(squeue --noheader)"
# Plain sbatch cannot tell before it queues. Its job is refused, and leaves the checkpoint alone.
kept=$(cksum cancelled.h5)
begin again sbatch "$project/slurm/run.sbatch" road.yaml --checkpoint cancelled.h5
ended again 2 cancelled.h5 --resume
same "$kept" "$(cksum cancelled.h5)"
echo 'resume: true' >>saved/study.yaml
ends_with 0 "$submit" --test-only 2 "$project/slurm/run.sbatch" saved/study.yaml
queue cancelled --updates road.updates --updates-are continued --resume
eventually "the job" is_through
same "COMPLETED 0 0:0" "$(fate)"
is_whole out.h5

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
OXBOW_SITE=paused.sh oxbow-study study.yaml --no-figures 2>/dev/null
same 5 "$(squeue --noheader | wc -l)"
same 4 "$(OXBOW_SITE=paused.sh oxbow-study study.yaml --no-figures 2>&1 | grep -c 'is already job')"
scontrol update PartitionName=paused State=UP
eventually "the study" is_through

# cores_of TASK: how many each job of that name had. A timed one has its whole node.
cores_of() {
    squeue --noheader --states=all --sort=i --format='%j %C' | awk -v task="$1" '$1 ~ task { print $2 }' | paste -sd ' '
}
same "8 8" "$(cores_of 'measure-[24]')"
! grep -q error study/collect.log || fail "$(tail -n 30 study/collect.log study/*/*.log)"
contains "3 runs of strong scaling; all have the same results" "$(cat study/collect.log)"
same scaling.csv "$(ls study/figures)"
same "ranks 1 2 4" "$(cut -d, -f1 study/figures/scaling.csv | paste -sd ' ')"

# One sbatch command does what is missing, under the account of site.sh, or else its own.
rm -r study/ranks-2/run-1.h5 study/figures
kept=$(cksum study/ranks-4/run-1.h5)
OXBOW_SITE='' begin dry sbatch 'far away/slurm/study.sbatch' study.yaml --dry-run
ended dry 0
same 2 "$(grep -c '^sbatch .* --account=lab ' dry.log)"
begin rest sbatch --account=ours "$project/slurm/study.sbatch" study.yaml
ended rest 0
same 3 "$(squeue --noheader --states=all --format=%a | grep -c ours)"
eventually "the rest of the study" is_through
same "ranks 1 2 4" "$(cut -d, -f1 study/figures/scaling.csv | paste -sd ' ')"
[[ -s study/figures/speed_up.png ]] || fail "no figure"
same "$kept" "$(cksum study/ranks-4/run-1.h5)"

# A paper's study reads its graphs first, and its cases are one job.
mkdir data
printf '1, 2\n2, 3\n3, 1\n' >data/ring_A.txt
echo "ring: {publisher: P, citation: C, address: 'http://127.0.0.1:1/ring.zip', vertices: 3, edges: 3}" >manifest.yaml
echo '{paper: P, published-by: B, published-on: G, manifest: manifest.yaml, cases: [{graph: ring, cycles: 3}]}' >paper.yaml
contains "reading $PWD/data/ring_A.txt" "$(oxbow-study paper.yaml --backend cpu --ranks 2 --no-figures 2>&1)"
eventually "the paper's job" is_through
contains "Oxbow: cpu backend, 2 ranks" "$(cat data/paper/study.log)"
same "ring/K3/static,real,1" "$(sed 1d data/paper/paper.csv | cut -d, -f1,2,8)"
same 8 "$(cores_of paper)"
OXBOW_SITE=gpus.sh oxbow-study paper.yaml --no-figures 2>/dev/null
eventually "the paper's job" is_through
needs_gpu data/paper/study.log

wait "$aside" || fail "the job near its limit"
checks=$((checks + $(<aside/checks)))
finish

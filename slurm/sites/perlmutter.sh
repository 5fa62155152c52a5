# shellcheck shell=bash disable=SC2034
# An example of site.sh for a Cray EX with four GPUs a node, after NERSC's Perlmutter. It has not run on one.
# docs/references.md says where its settings are from, and docs/clusters.md how to stripe a folder on Lustre.

account=''        # required there: your project
partition=''
time_limit=1:00:00
ranks_per_node=4  # an A100 each
cores_per_rank=32 # Slurm counts hardware threads: a quarter of the 64 cores
use_gpus=yes
sbatch_options=(--constraint=gpu --qos=regular)

# Build with the same modules, and with CC=cc.
load_software() {
    module load PrgEnv-gnu cudatoolkit cray-hdf5-parallel nccl
    # Add oxbow and python3 here, for example: module use ~/opt/oxbow/share/modulefiles; module load oxbow

    export SLURM_MPI_TYPE=cray_shasta OMP_NUM_THREADS=16
    # MPI carries only host memory. One that is aware of GPUs can deadlock with NCCL.
    export MPICH_GPU_SUPPORT_ENABLED=0
    # NCCL reaches Slingshot through the plug-in aws-ofi-nccl, which the module nccl brings. With its name
    # given, a job without it fails, and does not fall back to TCP.
    export NCCL_NET='AWS Libfabric' NCCL_SOCKET_IFNAME=hsn NCCL_CROSS_NIC=1 NCCL_NET_GDR_LEVEL=PHB
    export FI_CXI_DISABLE_HOST_REGISTER=1
}

# The first cores are nearest to the last GPU. So every rank sees all the node's GPUs, in reverse.
launch() {
    # shellcheck disable=SC2016 # each rank's shell expands it, once srun has set the variable
    srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --cpu-bind=cores --kill-on-bad-exit \
        sh -c 'gpus=$(echo "$CUDA_VISIBLE_DEVICES" | tr , "\n" | tac | paste -sd ,)
               exec env ${gpus:+CUDA_VISIBLE_DEVICES=$gpus} "$@"' sh "$@"
}

# shellcheck shell=bash disable=SC2034
# An example of site.sh for DGX H100 or H200 nodes on InfiniBand. It has not run on one.
# docs/references.md says where its settings are from, and docs/clusters.md how to stripe a folder on Lustre.

account=''
partition=''
time_limit=1:00:00
ranks_per_node=8
cores_per_rank=14 # of two sockets with 56 each
use_gpus=yes
sbatch_options=(--threads-per-core=1)

# The names of modules differ from site to site. HDF5 must be one that was built for HPC-X's Open MPI.
load_software() {
    # HPC-X also brings NCCL's plug-in for InfiniBand, which NCCL then loads by itself.
    module load hpcx hdf5 cuda nccl
    # Add oxbow and python3 here, for example: module use ~/opt/oxbow/share/modulefiles; module load oxbow
}

# Slurm would deal a node's ranks to the sockets in turn. In blocks, ranks 0 to 3 of a full node are on the first,
# and so are their GPUs if `nvidia-smi topo -m` says so. Every rank sees all the node's GPUs.
launch() {
    srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --cpu-bind=cores --distribution=block:block,NoPack \
        --kill-on-bad-exit "$@"
}

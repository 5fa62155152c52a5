#!/usr/bin/env bash
# One run. The arguments are those of `oxbow run`:
#
#   slurm/submit 4 slurm/run.sbatch configs/road.yaml --cycles 3
#
#SBATCH --job-name=oxbow
#SBATCH --open-mode=append
set -eo pipefail
# Slurm runs a copy of this script, so `submit` says where the original lies.
# shellcheck source=slurm/site.sh
source "${OXBOW_SITE:-slurm/site.sh}"
load_software
launch oxbow run "$@"

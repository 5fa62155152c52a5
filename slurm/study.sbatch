#!/usr/bin/env bash
# One job of a study. The arguments are those of oxbow-study, which submits this script for each
# rank count. To have a job do the submitting too, add any account and partition to:
#
#   sbatch slurm/study.sbatch configs/road-strong.yaml
#
#SBATCH --job-name=oxbow-study
#SBATCH --open-mode=append
set -eo pipefail
# Slurm runs a copy of this script, so `submit` says where the original lies.
# shellcheck source=slurm/site.sh
source "${OXBOW_SITE:-slurm/site.sh}"
load_software
exec "${OXBOW_SLURM:-slurm}/oxbow-study" "$@"

#!/usr/bin/env bash
# One job of a study. The arguments are those of oxbow-study, which submits this script for each
# rank count. To have a job do the submitting too:
#
#   slurm/submit 0 slurm/study.sbatch configs/road-strong.yaml
#
#SBATCH --job-name=oxbow-study
#SBATCH --open-mode=append
set -eo pipefail
# Slurm runs a copy of this script. It knows the original's path, to which it may add the arguments.
if [[ -z ${OXBOW_SLURM:-} ]]; then
    script=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
    OXBOW_SLURM=$(dirname "$(realpath "${script%%.sbatch*}.sbatch")")
fi
# shellcheck source=slurm/job.sh
source "$OXBOW_SLURM/job.sh"
# That of the same checkout or prefix, unless this folder was copied by itself.
study=$OXBOW_SLURM/../src/python/oxbow-study
[[ -x $study ]] || study=oxbow-study
exec "$study" "$@"

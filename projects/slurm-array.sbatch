#!/bin/bash
#SBATCH --job-name=ballast
#SBATCH --array=1-4
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G
#SBATCH --time=04:00:00
#SBATCH --output=ballast-%A-%a.log

# Splits one run over a job array. Every node must see the run folder. From the checkout:
#
#   sbatch projects/slurm-array.sbatch projects/thesis-full/all-tables.toml runs/thesis
#
# Further arguments go to `ballast-cli run`. Submitting it again does only what is missing.
set -euo pipefail
cli=${BALLAST_CLI:-build/bin/ballast-cli}
run=("$cli" run "$1" --out "$2" --threads "${SLURM_CPUS_PER_TASK:-1}" "${@:3}")

# Without an array, this is the last job: it does whatever the shards left, and writes the tables.
if [[ -z ${SLURM_ARRAY_TASK_ID:-} || -n ${BALLAST_FINISH:-} ]]; then
  exec "${run[@]}"
fi

# The first shard queues that job, to start when all the shards have ended.
if ((SLURM_ARRAY_TASK_ID == SLURM_ARRAY_TASK_MIN)); then
  BALLAST_FINISH=1 sbatch --array=0 --dependency="afterany:$SLURM_ARRAY_JOB_ID" "$0" "$@"
fi
exec "${run[@]}" --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT"

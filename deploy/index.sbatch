#!/bin/sh
# Fills a shared cache, one share of the shards to each task of an array:
#
#   sbatch --array=0-31 deploy/index.sbatch --cache-dir /shared/cache /shared/tokens
#
# The arguments are those of "laltweb index". Give the server the same ones.
# To redo only some tasks, say how many there were at first:
#
#   PARTS=32 sbatch --array=5,17 deploy/index.sbatch --cache-dir /shared/cache /shared/tokens
#
#SBATCH --job-name=laltweb-index
#SBATCH --output=laltweb-index-%A_%a.out
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=4:00:00
#SBATCH --requeue
set -eu

: "${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=0-LAST}"
if [ -z "${PARTS:-}" ] && [ "$SLURM_ARRAY_TASK_COUNT" -ne $((SLURM_ARRAY_TASK_MAX + 1)) ]; then
  echo "the array must be 0-LAST with no gaps, unless PARTS gives the number of parts" >&2
  exit 2
fi

# By default laltweb sizes itself for the whole node.
export GOMAXPROCS="$SLURM_CPUS_PER_TASK"
if [ "${SLURM_MEM_PER_NODE:-0}" -gt 0 ]; then
  export LALTWEB_MEMORY="${LALTWEB_MEMORY:-$((SLURM_MEM_PER_NODE / 4))MiB}"
fi

exec laltweb index --part "$SLURM_ARRAY_TASK_ID/${PARTS:-$SLURM_ARRAY_TASK_COUNT}" "$@"

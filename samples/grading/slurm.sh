#!/usr/bin/env bash
# Grades a class as a Slurm job array, and joins the shards in a job that waits for it.
#
#   slurm.sh ASSIGNMENT SUBMISSIONS OUTPUT SHARDS [sbatch options]
#
# cuemu must be on the PATH, and the folders on a file system that all nodes share. If a shard is
# cut short, run this again: it grades only what is left.
set -euo pipefail

case ${1:-} in
--shard)
  exec cuemu grade "$2" "$3" -o "$4" --shard="$SLURM_ARRAY_TASK_ID/$5" --jobs="${SLURM_CPUS_PER_TASK:-1}"
  ;;
--merge)
  exec cuemu merge "$2"
  ;;
esac

if [ $# -lt 4 ]; then
  echo "usage: $0 ASSIGNMENT SUBMISSIONS OUTPUT SHARDS [sbatch options]" >&2
  exit 2
fi
mkdir -p "$3/logs"
array=$(sbatch --parsable --job-name=cuemu-grade --array="1-$4" --output="$3/logs/shard-%a.log" \
  "${@:5}" "$0" --shard "${@:1:4}")
sbatch --job-name=cuemu-merge --dependency="afterany:${array%%;*}" --output="$3/logs/merge.log" \
  "${@:5}" "$0" --merge "$3"

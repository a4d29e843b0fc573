#!/usr/bin/env bash
# measure.sh FILE.cu [ARGUMENT...]: prints Nsight Compute's counts for each launch, in the columns
# of the tables here. Needs a GPU, nvcc and ncu.
set -euo pipefail
metrics=()
for op in ld st; do
  metrics+=("smsp__inst_executed_op_shared_${op}_pred_on_any.sum"
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_$op.sum"
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_$op.sum")
done
for op in ld st; do
  metrics+=("l1tex__t_requests_pipe_lsu_mem_global_op_$op.sum"
    "l1tex__t_sectors_pipe_lsu_mem_global_op_$op.sum")
done
program=$(mktemp)
trap 'rm -f "$program"' EXIT
nvcc -arch=sm_90 "$1" -o "$program"
wanted=$(IFS=, && echo "${metrics[*]}")
ncu --csv --replay-mode application --cache-control none --clock-control none \
  --metrics "$wanted" "$program" "${@:2}" | tr -d '\r' | awk -F '","' -v wanted="$wanted" '
  /^"[0-9]/ { id = substr($1, 2); kernel[id] = $5; gsub(/[",]/, "", $NF); count[id, $(NF - 2)] = $NF }
  END {
    metrics = split(wanted, metric, ",")
    for (id = 0; id in kernel; id++) {
      sub(/^void /, "", kernel[id]); sub(/\([^(]*$/, "", kernel[id]); row = kernel[id]
      for (i = 1; i <= metrics; i++) row = row (i == 1 ? "\t" : " ") count[id, metric[i]]
      print row
    }
  }'

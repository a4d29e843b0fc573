#!/bin/sh
# Stands in for __nvcc_device_query, from lib/cuemu/toolkit/bin. Build scripts ask it for the GPU's architecture.
"$(dirname "$(readlink -f "$0")")/nvidia-smi" --id=0 --query-gpu=compute_cap --format=csv,noheader | tr -d '.\n'

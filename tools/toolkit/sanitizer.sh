#!/bin/sh
# Stands in for compute-sanitizer and cuda-memcheck, from lib/cuemu/toolkit/bin.
exec "$(dirname "$(readlink -f "$0")")/../../../../bin/cuemu" sanitize "$@"

#!/bin/sh
# Stands in for cuda-gdb, from lib/cuemu/toolkit/bin. Its command line is gdb's.
script=$("$(dirname "$(readlink -f "$0")")/../../../../bin/cuemu" debug --script) || exit
export CUEMU_OPTIONS="--debugger ${CUEMU_OPTIONS-}"
exec gdb -x "$script" "$@"

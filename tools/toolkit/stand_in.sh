#!/bin/sh
# Stands in for NVIDIA's @name@, from lib/cuemu/toolkit/bin.
exec "$(dirname "$(readlink -f "$0")")/../../../../bin/cuemu" @command@ "$@"

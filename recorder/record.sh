#!/bin/sh
# Builds a CUDA program with NVIDIA's nvcc, runs it on the GPU, and saves what each launch did.
#
# usage: record.sh RECORDING FOLDER NVCC_WORD... -- ARGUMENT...
# The program is built and run in FOLDER.
# NVCC and CC can name the compilers. ADVICE is what to say if there is no nvcc or no GPU.
set -eu

die() {
  printf 'cuemu: error: %s\n' "$*" >&2
  exit 2
}

# 'cuemu env' makes the name nvcc mean the emulator's compiler.
is_real_nvcc() { "$1" --version >"$work/version" 2>&1 && ! grep -q cuemu "$work/version"; }

without_cuemu() { printf '%s' "$1" | tr : '\n' | grep -v lib/cuemu/toolkit | paste -s -d : -; }

find_nvcc() {
  case ${CPATH:-} in *lib/cuemu/toolkit*) CPATH=$(without_cuemu "$CPATH") ;; esac
  case ${LIBRARY_PATH:-} in *lib/cuemu/toolkit*) LIBRARY_PATH=$(without_cuemu "$LIBRARY_PATH") ;; esac
  if [ -n "${NVCC:-}" ]; then
    is_real_nvcc "$NVCC" || die "NVCC names '$NVCC', which is not NVIDIA's nvcc${ADVICE:-}"
    return
  fi
  folders=$PATH:${CUDA_HOME:-/nowhere}/bin:${CUEMU_NVIDIA_HEADERS:-/nowhere}/bin:/usr/local/cuda/bin:
  while [ -n "$folders" ]; do
    NVCC=${folders%%:*}/nvcc folders=${folders#*:}
    if [ -x "$NVCC" ] && is_real_nvcc "$NVCC"; then return; fi
  done
  die "NVIDIA's nvcc was not found${ADVICE:-}"
}

find_gpu() {
  "$NVCC" -w -x c++ "$here/recorder/probe.cu" -o "$work/probe" 2>"$work/errors" ||
    die "'$NVCC' cannot build a program ($(head -n 1 "$work/errors"))${ADVICE:-}"
  "$work/probe" >"$work/gpu" || die "no usable GPU ($(cat "$work/gpu"))${ADVICE:-}"
}

# The linker sends the program's CUDA calls through the recorder.
build_recorder() {
  "${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -O2 -fPIC -r -nostdlib -I"$here" "$here"/recorder/*.c \
    "$here/base/formats/record_stream.c" -o "$work/recorder.o" || die "cannot build the recorder"
  # Its other names must not clash with the program's.
  objcopy -w -G '__wrap_*' "$work/recorder.o" || die "cannot build the recorder"
  wraps=$(nm -g "$work/recorder.o" | sed -n 's/.* T __wrap_/,--wrap=/p' | tr -d '\n')
  [ -n "$wraps" ] || die "cannot list the recorder's functions with nm"
}

# The recorder's references are weak, which the linker would not take as a need for -lcuda.
build_program() (
  architecture=-arch=$(head -n 1 "$work/gpu")
  in_arguments=
  for word; do
    shift
    [ "$word" = -- ] && in_arguments=yes
    [ -n "$in_arguments" ] && continue
    case $word in -arch* | --gpu-architecture* | -gencode* | --generate-code*) architecture= ;; esac
    set -- "$@" "$word"
  done
  cd "$folder"
  "$NVCC" "$@" ${architecture:+"$architecture"} -Xlinker "$work/recorder.o,--no-as-needed$wraps" \
    -lpthread -o "$work/program" >&2
)

# Its payload is the file of the same name.
write_record() {
  printf '{"record":"%s","bytes":%d}\n' "$1" "$(wc -c <"$work/$1")"
  cat "$work/$1"
}

# The program's output goes to descriptor 4, and its recorder writes to 3.
write_records() {
  while [ "$1" != -- ]; do shift; done
  shift
  echo "cuemu-recording 1"
  tail -n 1 "$work/gpu"
  for word; do printf '%s\0' "$word"; done >"$work/arguments"
  write_record arguments
  printf %s "$work/program" >"$work/executable"
  write_record executable
  {
    cd "$folder"
    status=0
    CUEMU_RECORD_FD=3 "$work/program" "$@" 4>&- || status=$?
    echo "$status" >"$work/status"
  } | tee "$work/output" >&4 || true
  write_record output
  printf '{"record":"end","exit":%d}\n' "$(cat "$work/status")"
  : >"$work/complete"
}

here=$(cd "$(dirname "$0")/.." && pwd)
recording=$1 folder=$2
shift 2
case $recording in -*) recording=./$recording ;; esac
work=$(mktemp -d)
draft=$recording.$$.part
trap 'rm -rf "$work" "$draft"' EXIT
trap 'exit 2' HUP INT TERM
[ -f "$recording" ] || [ ! -e "$recording" ] || die "cannot write '$recording': it is not an ordinary file"
(: >"$draft") 2>/dev/null || die "cannot write '$recording': its folder is missing or read-only"

find_nvcc
case $NVCC in /*) ;; */*) NVCC=$PWD/$NVCC ;; esac
find_gpu
build_recorder
build_program "$@" || die "nvcc could not build the program"
exec 4>&1
write_records "$@" 3>&1 | gzip -1 >"$draft" || die "cannot write '$recording'"
[ -e "$work/complete" ] || die "the recording was cut short"
sync "$draft" 2>/dev/null || true # not every sync takes a file
mv -f "$draft" "$recording"
status=$(cat "$work/status")
[ "$status" = 0 ] || echo "cuemu: the program ended with status $status, which is recorded too" >&2

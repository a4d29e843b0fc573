#!/bin/sh
# man-pages.sh BIN OUT: writes cuemu.1 and cuemu-nvcc.1 from what the programs say about themselves.
set -eu
bin=$1
mkdir -p "$2"

verbatim() {
  echo .nf
  sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
  echo .fi
}

begin() {
  printf '.TH %s 1 "" "%s"\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n' "$1" "$("$bin/cuemu" --version)" "$1" "$2"
  "$bin/$1" --help | verbatim
}

{
  begin cuemu "run CUDA programs on the CPU, and name their faults"
  for command in $("$bin/cuemu" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    echo ".SS cuemu $command"
    "$bin/cuemu" "$command" --help | sed '/^Run options:/,$d' | verbatim
  done
  echo '.SH "RUN OPTIONS"'
  echo 'A program from cuemu\-nvcc reads these from CUEMU_OPTIONS too.'
  "$bin/cuemu" run --help | sed '1,/^Run options:/d' | verbatim
  printf '%s\n' '.SH "EXIT STATUS"' "66 if an error was found, 2 if cuemu itself failed, and else the program's own." \
    '.SH "SEE ALSO"' 'cuemu\-nvcc(1), and the manual in share/doc/cuemu.'
} >"$2/cuemu.1"

{
  begin cuemu-nvcc "build CUDA programs for the CPU"
  printf '%s\n' '.SH "SEE ALSO"' 'cuemu(1)'
} >"$2/cuemu-nvcc.1"

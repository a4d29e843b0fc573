# shellcheck shell=bash
# Finding and installing what cuemu needs: with apt where that is allowed, else from conda-forge.
# The including script sets $root.

conda_prefix=${root:?}/.deps/env
read -ra cmake_options <<<"${CUEMU_CMAKE_OPTIONS:-}"

# A way to tell that it is there, its Debian package, and its conda-forge package ("-" for none).
build_needs='
command:cc         build-essential  c-compiler
command:c++        build-essential  cxx-compiler
command:make       make             make
command:cmake      cmake            cmake
command:pkg-config pkg-config       pkg-config
library:glib-2.0   libglib2.0-dev   glib
library:jansson    libjansson-dev   jansson
library:libffi     libffi-dev       libffi
library:libdw      libdw-dev        elfutils
library:libzstd    libzstd-dev      zstd
library:zlib       zlib1g-dev       zlib
library:libxxhash  libxxhash-dev    xxhash
library:openblas   libopenblas-dev  openblas
library:eigen3     libeigen3-dev    eigen
'
test_needs='
python:pytest      python3-pytest        pytest
python:xdist       python3-pytest-xdist  pytest-xdist
library:criterion  libcriterion-dev      -
command:gdb        gdb                   gdb
command:patch      patch                 patch
'

say() { echo "quickstart: $*" >&2; }

die() {
  say "$*"
  exit 2
}

find_llvm_config() {
  local version path
  for version in ${CUEMU_LLVM:-22 21 20 19} ""; do
    path=$(command -v "llvm-config${version:+-$version}") || continue
    version=$("$path" --version)
    [ "${version%%.*}" -ge 19 ] && [ "${CUEMU_LLVM:-${version%%.*}}" = "${version%%.*}" ] &&
      [ -x "$("$path" --bindir)/clang" ] && [ -d "$("$path" --includedir)/llvm-c" ] &&
      echo "$path" && return
  done
  return 1
}

find_test_python() {
  local python
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import pytest, xdist' 2>/dev/null && echo "$python" && return
  done
  return 1
}

is_present() {
  case $1 in
  command:*) command -v "${1#*:}" >/dev/null ;;
  library:*) pkg-config --exists "${1#*:}" 2>/dev/null ;;
  python:*) find_test_python >/dev/null ;;
  esac
}

# Prints the package in column $2 for each of the needs $1 that is not met.
missing() {
  local -a row
  while read -ra row; do
    [ ${#row[@]} -eq 0 ] || [ "${row[$2]}" = - ] || is_present "${row[0]}" || echo "${row[$2]}"
  done <<<"$1" | sort -u
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

can_use_apt() {
  [ "${CUEMU_PACKAGES:-apt}" = apt ] && [ ! -d "$conda_prefix" ] && command -v apt-get >/dev/null &&
    { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null || id -nG | grep -qwE 'sudo|admin|wheel'; }
}

apt_install() {
  say "installing with apt: $*"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove --no-install-recommends "$@" >&2
}

# Fails if this release of the system has no LLVM that is new enough.
install_with_apt() {
  local -a packages
  local version=
  mapfile -t packages < <(missing "$1" 1)
  say "some packages are missing; asking apt for its lists"
  as_root apt-get update -qq >&2
  if ! find_llvm_config >/dev/null; then
    for version in ${CUEMU_LLVM:-22 21 20 19} ""; do
      [ -n "$version" ] || return 1
      apt-cache show "llvm-$version-dev" >/dev/null 2>&1 && break
    done
    packages+=("clang-$version" "llvm-$version-dev")
  fi
  apt_install "${packages[@]}" || die "apt could not install them, or not without removing other packages"
  # Debian lets only one version of it be installed, and only programs with -fopenmp need it.
  [ -z "$version" ] || apt_install "libomp-$version-dev" ||
    say "going on without OpenMP; a program that uses -fopenmp needs libomp-$version-dev"
}

use_conda_prefix() {
  export PATH=$conda_prefix/bin:$PATH
  export PKG_CONFIG_PATH=$conda_prefix/lib/pkgconfig:$conda_prefix/share/pkgconfig
  cmake_options+=("-DCMAKE_PREFIX_PATH=$conda_prefix" "-DCMAKE_BUILD_RPATH=$conda_prefix/lib")
}

install_with_conda() {
  local tool version=${CUEMU_LLVM:-22} verb=create
  local -a packages
  tool=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "without root and apt, this needs micromamba, mamba or conda; install one and try again"
  mapfile -t packages < <(awk 'NF && $3 != "-" { print $3 }' <<<"$1")
  packages+=("clang=$version" "clangxx=$version" "llvmdev=$version" llvm-openmp expat xz bzip2 liblzma-devel)
  [ -d "$conda_prefix" ] && verb=install
  say "installing from conda-forge into $conda_prefix: ${packages[*]}"
  "$tool" "$verb" -y -q -p "$conda_prefix" --override-channels -c conda-forge "${packages[@]}" >&2
}

# $1 is "build" or "test".
install_packages() {
  local needs=$build_needs column=1
  [ "$1" = test ] && needs+=$test_needs
  if [ -d "$conda_prefix" ]; then
    use_conda_prefix
    column=2
  fi
  if [ -d "$conda_prefix" ] || [ "${CUEMU_PACKAGES:-}" != conda ]; then
    [ -z "$(missing "$needs" $column)" ] && find_llvm_config >/dev/null && return
  fi
  can_use_apt && install_with_apt "$needs" && return
  install_with_conda "$needs"
  use_conda_prefix
}

#!/usr/bin/env python3
"""Times cuemu and its peers side by side, verifies the checksums against an H100's, and prints the
tables of docs/measurements.md."""

import argparse
import os
import platform
import re
from pathlib import Path

from runners import BUILD, SIZES
from suites import SUITES
from tables import print_verdicts


def describe_machine() -> str:
    text = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", text, re.MULTILINE)
    vectors = "AVX-512" if " avx512f " in text else "AVX2" if " avx2 " in text else "no AVX2"
    cores = len(os.sched_getaffinity(0))
    level = os.environ.get("CUEMU_CPU")
    built = f", cuemu built for {level}" if level else ""
    return f"{cores} cores of {model[1] if model else platform.machine()} ({vectors}){built}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--only", nargs="+", choices=list(SIZES), default=list(SIZES))
    parser.add_argument("--intel", type=Path, help="a conda environment with intel-opencl-rt")
    parser.add_argument("--nvcc", default="/usr/local/cuda/bin/nvcc", help="NVIDIA's compiler")
    parser.add_argument("--baseline", type=Path, help="the build folder of release 0.1.0")
    parser.add_argument("--jobs", type=int, default=2, help="workers to compare with one")
    options = parser.parse_args()
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"there is no suite called '{unknown[0]}'")
    if options.jobs < 2:
        parser.error("--jobs has to be 2 or more")
    if not (BUILD / "bin/cuemu-nvcc").exists():
        parser.error(f"there is no cuemu in {BUILD}; build it, or set CUEMU_BUILD")
    print(f"Measured on {describe_machine()}, at a load of {os.getloadavg()[0]:.1f} beforehand.")
    print_verdicts([v for name in options.suites or SUITES for v in SUITES[name](options)])


if __name__ == "__main__":
    main()

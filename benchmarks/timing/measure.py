#!/usr/bin/env python3
"""Writes SET.tsv on a machine with a GPU, nvcc and Nsight Compute.

benchmarks/timing/measure.py SET ...
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPEATS = "11"
# Each column's metric, and what its value is divided by.
METRICS = {
    "ncu_us": ("gpu__time_duration.sum", 1000),
    "instructions": ("smsp__inst_executed.sum", 1),
    "l2_read_sectors": ("lts__t_sectors_srcunit_tex_op_read.sum", 1),
    "dram_read_bytes": ("dram__bytes_read.sum", 1),
    "occupancy": ("sm__warps_active.avg.pct_of_peak_sustained_active", 1),
    "fp64_instructions": ("sm__inst_executed_pipe_fp64.sum", 1),
    "sfu_instructions": ("sm__inst_executed_pipe_xu.sum", 1),
}
# The other rows of calibrate.cu have no launch, or several, or add nothing under a profiler.
PROFILED = {"calibrate": ["launch/one", "rate/", "once", "dram_", "gather", "resident_"]}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def write_table(name: str, timed: str, profiled: str) -> None:
    """`timed` is the program's output, and `profiled` that of Nsight Compute running it."""
    lines = profiled.splitlines()
    kernels = [line.split("\t")[0] for line in lines if "\t" in line]
    _units, *rows = csv.DictReader(line for line in lines if line.startswith('"'))
    counted = dict(zip(kernels, rows, strict=True))
    with (HERE / f"{name}.tsv").open("w") as file:
        print("name", "events_us", *METRICS, sep="\t", file=file)
        for line in timed.splitlines():
            row = counted.get(line.split("\t")[0], {})
            cells = (
                f"{float(row[metric].replace(',', '')) / unit:.12g}" if metric in row else ""
                for metric, unit in METRICS.values()
            )
            print(line, *cells, sep="\t", file=file)


def measure(name: str, program: Path) -> None:
    source = HERE / f"{name}.cu"
    output_of("nvcc", "-O3", "-arch=sm_90", "--extended-lambda", source, "-o", program)
    ncu = ["ncu", "--clock-control=none", "--csv", "--print-units=base", "--page=raw"]
    metrics = "--metrics=" + ",".join(metric for metric, _ in METRICS.values())
    profiled = output_of(*ncu, metrics, program, "0", *PROFILED.get(name, []))
    write_table(name, output_of(program, REPEATS), profiled)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[1:]:
            measure(chosen, Path(folder) / chosen)

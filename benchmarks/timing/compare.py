#!/usr/bin/env python3
"""Compares cuemu's modelled times with an H100's, and prints the error.

    benchmarks/timing/compare.py [--verbose] [--only PREFIX] [SET ...]

A set is a program in this folder. Its .tsv file has what measure.py found on the GPU. Each set
takes about a minute. The exit status is 1 if a mean error is above 30%, or a pair is out of order.
"""

import argparse
import csv
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CUEMU = HERE.parent.parent / "build" / "bin" / "cuemu"
SETS = ["textbook", "variety", "held_out"]
LARGEST_ERROR = 0.3
CLEAR_DIFFERENCE = 1.3
# The columns of a .tsv file. The first two are times, and decide the exit status.
TIMES = ["events_us", "ncu_us"]
COLUMNS = [*TIMES, "instructions", "l2_read_sectors", "dram_read_bytes", "occupancy"]

Figures = dict[str, dict[str, float]]  # by kernel, then by column


def measured(name: str) -> Figures:
    with (HERE / f"{name}.tsv").open() as file:
        return {
            row["name"]: {column: float(row[column]) for column in COLUMNS if row[column]}
            for row in csv.DictReader(file, delimiter="\t")
        }


def modelled(name: str, prefixes: list[str]) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command: list[str | Path] = [
            CUEMU,
            "run",
            "--gpu-time",
            f"--json={report}",
            HERE / f"{name}.cu",
        ]
        done = subprocess.run(
            [*command, "--", "1", *prefixes], capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(done.stderr)
        launches = json.loads(report.read_text())["launches"]
    figures = {}
    # Each kernel is launched twice, and the second launch is timed.
    for line, launch in zip(done.stdout.splitlines(), launches[1::2], strict=True):
        kernel, events = line.split("\t")
        profile, cold = launch["profile"], launch["profile"]["modelled_cold"]
        values = [
            float(events),
            cold["time_ns"] / 1000,
            profile["instructions"]["total"],
            profile["l2"]["read_sectors"],
            cold["dram_read_bytes"],
            100 * cold["achieved_occupancy"],
        ]
        figures[kernel] = dict(zip(COLUMNS, values, strict=True))
    return figures


def clear_pairs(gpu: Figures, column: str) -> list[tuple[str, str]]:
    """The variants of one job that clearly differ on the GPU, with the faster one first."""
    return [
        (a, b)
        for a, b in itertools.permutations(gpu, 2)
        if a.split("/")[0] == b.split("/")[0]
        and gpu[b][column] >= CLEAR_DIFFERENCE * gpu[a][column]
    ]


def report_column(gpu: Figures, ours: Figures, column: str) -> bool:
    """Prints the error of one column, and returns whether it is good enough."""
    # A kernel that reads nothing still fetches its own code, which is not modelled.
    errors = {
        kernel: abs(ours[kernel][column] / gpu[kernel][column] - 1)
        for kernel in gpu
        if ours[kernel][column] and gpu[kernel][column]
    }
    mean, worst = statistics.mean(errors.values()), max(errors, key=errors.__getitem__)
    print(
        f"  {column:16} mean error {mean:4.0%}, median {statistics.median(errors.values()):4.0%},"
        f" worst {errors[worst]:4.0%} ({worst})"
    )
    if column not in TIMES:
        return True
    pairs = clear_pairs(gpu, column)
    wrong = [(a, b) for a, b in pairs if ours[a][column] >= ours[b][column]]
    if pairs:
        print(f"  {'':16} {len(pairs) - len(wrong)} of {len(pairs)} pairs in the right order")
    for a, b in wrong:
        print(f"  {'':16} {a} should be faster than {b}")
    return mean <= LARGEST_ERROR and not wrong


def report_kernels(gpu: Figures, ours: Figures) -> None:
    print(f"{'the GPU, and the model over it':30}", *(f"{column:>17}" for column in COLUMNS))
    for kernel, real in gpu.items():
        cells = (f"{real[c]:11.4g} {ours[kernel][c] / (real[c] or 1):5.2f}" for c in COLUMNS)
        print(f"{kernel:30}", *cells)


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares modelled times with an H100's.")
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET", help=", ".join(SETS))
    parser.add_argument("--only", action="append", default=[], metavar="PREFIX")
    parser.add_argument("--verbose", action="store_true", help="prints a row for each kernel")
    arguments = parser.parse_args()
    if unknown := set(arguments.sets) - set(SETS):
        parser.error(f"there is no set {unknown.pop()}")
    passed = True
    for name in arguments.sets:
        ours = modelled(name, arguments.only or list(measured(name)))
        gpu = {kernel: real for kernel, real in measured(name).items() if kernel in ours}
        print(f"{name}: {len(gpu)} kernels")
        if arguments.verbose:
            report_kernels(gpu, ours)
        for column in COLUMNS if gpu else []:
            passed &= report_column(gpu, ours, column)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

"""The suites for what only some runs pay: counting banks, asynchronous copies and many streams.
They measure whole processes on one worker, by processor time."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from resource import struct_rusage

from runners import BUILD, OUTPUT, SIZES, WORKLOADS, missing
from tables import Table, Verdict

ONCE = {"BENCH_REPEAT": "1", "BENCH_NO_WARMUP": "1"}


def built(name: str, *flags: str, build: Path = BUILD) -> Path:
    OUTPUT.mkdir(exist_ok=True)
    path = OUTPUT / (name if build == BUILD else f"{name}-baseline")
    source = WORKLOADS / f"{name}.cu"
    subprocess.run([build / "bin/cuemu-nvcc", "-O2", *flags, source, "-o", path], check=True)
    return path


def usage_of(program: Path, options: str, *arguments: str) -> struct_rusage:
    environment = {**os.environ, **ONCE, "CUEMU_OPTIONS": f"--jobs=1 {options}"}
    with subprocess.Popen(
        [program, *arguments], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as child:
        assert child.stdout
        output = child.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{program} failed with '{options}':\n{output}")
    return usage


def milliseconds(program: Path, options: str, *arguments: str, tries: int = 1) -> float:
    usages = (usage_of(program, options, *arguments) for _ in range(tries))
    return 1000 * min(usage.ru_utime + usage.ru_stime for usage in usages)


def banks(options: argparse.Namespace) -> Iterator[Verdict]:
    if not options.baseline:
        missing("`--banks`", "pass --baseline with the build folder of release 0.1.0")
        return
    ratio = "now / 0.1.0"
    table = Table("`--banks`, small sizes (ms of processor time)", ["0.1.0", "now", ratio])
    for name in options.only:
        before, now = (
            milliseconds(built(name, build=build), "--banks", SIZES[name]["small"])
            for build in (options.baseline, BUILD)
        )
        table.add(name, [before, now, now / before])
    table.add_means()
    yield Verdict(f"`--banks`, {ratio}", table.mean(ratio), at_most=0.2)


def copies(_: argparse.Namespace) -> Iterator[Verdict]:
    ratio = "default / fast"
    table = Table("Asynchronous copies (ms of processor time)", ["default", "`--fast`", ratio])
    program = built("staged_copies", "-arch=sm_90")
    checked, fast = (milliseconds(program, option, tries=3) for option in ("", "--fast"))
    table.add("staged_copies", [checked, fast, checked / fast])
    yield Verdict(f"asynchronous copies, {ratio}", checked / fast, at_most=10)


def streams(_: argparse.Namespace) -> Iterator[Verdict]:
    table = Table("Live streams", ["peak MB"])
    program = built("streams")
    peaks = {n: usage_of(program, "", str(n)).ru_maxrss * 1024 / 1e6 for n in (500, 5000)}
    for count, peak in peaks.items():
        table.add(f"{count:,} streams", [peak])
    yield Verdict("memory for ten times the streams", peaks[5000] / peaks[500], at_most=10)

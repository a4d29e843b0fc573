#!/usr/bin/env python3
"""Times cuemu and its peers side by side, and verifies the checksums against an H100's."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean

from runners import BUILD, HERE, SIZES, Runner, cuemu, intel, oclgrind, pocl

MEGABYTE = 1e6
EMPTY_LAUNCHES = 5000
# The power of SIZE that the work grows with, where it is not 1.
WORK_EXPONENTS = {"matmul": 3, "transpose": 2, "stencil": 2, "nbody": 2}
# Bytes of device memory for each unit of SIZE, or of its square for a matrix.
DEVICE_BYTES = {
    "saxpy": 8,
    "reduce": 4 + 4 / 256,
    "scan": 8,
    "histogram": 4,
    "nbody": 32,
    "bitonic": 8,
    "warpsum": 4 + 4 / 32,
    "matmul": 12,
    "transpose": 8,
    "stencil": 8,
}
MATRICES = {"matmul", "transpose", "stencil"}

Options = argparse.Namespace


def print_row(label: str, cells: Sequence[str | float]) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells]
    print(f"| {label:<14} |" + "".join(f" {text:>18} |" for text in texts), flush=True)


def print_head(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row("", columns)
    print_row("---", ["--:"] * len(columns))


def compare(
    options: Options,
    scale: str,
    candidates: Sequence[Runner | None],
    ratios: Sequence[tuple[Runner | None, Runner | None]],
) -> None:
    runners = [runner for runner in candidates if runner]
    pairs = [(runners.index(a), runners.index(b)) for a, b in ratios if a and b]
    labels = [runner.label for runner in runners]
    print_head(
        f"Milliseconds at the {scale} sizes",
        labels + [f"{labels[a]} / {labels[b]}" for a, b in pairs],
    )
    rows = []
    for name in options.only:
        times = [1000 * runner.verified(name, scale).seconds for runner in runners]
        rows.append(times + [times[a] / times[b] for a, b in pairs])
        print_row(name, rows[-1])
    print_row("geometric mean", [geometric_mean(column) for column in zip(*rows, strict=True)])


def large(options: Options) -> None:
    checked, fast, peer, best = cuemu(), cuemu("--fast"), pocl(), intel(options.intel)
    ratios = [(checked, peer), (peer, fast), (best, fast)]
    compare(options, "large", [checked, fast, peer, best], ratios)


def checked(options: Options) -> None:
    compare(options, "large", [cuemu()], [])


def fast(options: Options) -> None:
    compare(options, "large", [cuemu("--fast")], [])


def small(options: Options) -> None:
    ours, peer = cuemu(), oclgrind()
    compare(options, "small", [ours, peer], [(peer, ours)])


def random(options: Options) -> None:
    default, shuffled = cuemu("--jobs=1"), cuemu("--schedule=random --seed=1")
    shuffled.label = "random"
    compare(options, "small", [default, shuffled], [(shuffled, default)])


def jobs(options: Options) -> None:
    for engine in ("", "--fast "):
        one, many = cuemu(f"{engine}--jobs=1"), cuemu(f"{engine}--jobs={options.jobs}")
        compare(options, "large", [one, many], [(one, many)])


def memory(options: Options) -> None:
    print_head(
        "Peak megabytes at the large sizes",
        ["on the device", "--fast", "default", "shadow per byte"],
    )
    for name in options.only:
        size = int(SIZES[name]["large"])
        device = DEVICE_BYTES[name] * size ** (2 if name in MATRICES else 1)
        runners = cuemu("--fast"), cuemu()
        for runner in runners:
            runner.environment["BENCH_REPEAT"] = "1"
        bare, full = (runner.verified(name, "large").peak_bytes for runner in runners)
        peaks = [device / MEGABYTE, bare / MEGABYTE, full / MEGABYTE]
        print_row(name, [*peaks, (full - bare) / device])


def growth(options: Options) -> None:
    print_head("Time for ten times the work, up to the large sizes", ["default", "--fast"])
    for name in options.only:
        exponent, size = WORK_EXPONENTS.get(name, 1), int(SIZES[name]["large"])
        step = 4096 if exponent == 1 else 128 if name == "nbody" else 32
        less = round(size / 10 ** (1 / exponent) / step) * step
        scale = 10 / (size / less) ** exponent
        print_row(
            name,
            [
                scale * runner.verified(name, "large").seconds / runner.run(name, less).seconds
                for runner in (cuemu(), cuemu("--fast"))
            ],
        )


def launch(options: Options) -> None:
    runners = [r for r in (cuemu(), cuemu("--fast"), pocl(), intel(options.intel)) if r]
    print_head("Microseconds to launch and synchronise", [runner.label for runner in runners])
    seconds = [runner.run("empty", EMPTY_LAUNCHES).seconds for runner in runners]
    print_row("empty", [1e6 * total / EMPTY_LAUNCHES for total in seconds])


def wall_seconds(command: Sequence[str | Path], cache: Path) -> float:
    environment = {**os.environ, "CUEMU_CACHE": str(cache)}
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def compile_time(options: Options) -> None:
    source = HERE.parent / "samples/forum3_particles_ok.cu"
    print_head(f"Seconds for {source.name}, best of 3", ["seconds"])
    with tempfile.TemporaryDirectory() as name:
        caches = [Path(name) / str(attempt) for attempt in range(3)]
        for label in ("cuemu run", "again, cached"):
            command = [BUILD / "bin/cuemu", "run", source]
            print_row(label, [min(wall_seconds(command, cache) for cache in caches)])
        if nvcc := shutil.which(options.nvcc):
            command = [nvcc, source, "-o", Path(name) / "program"]
            print_row("nvcc", [min(wall_seconds(command, cache) for cache in caches)])
        else:
            print(f"(nvcc is left out: there is no {options.nvcc})")


SUITES: dict[str, Callable[[Options], None]] = {
    "large": large,
    "small": small,
    "random": random,
    "jobs": jobs,
    "memory": memory,
    "growth": growth,
    "launch": launch,
    "compile": compile_time,
}
# Single columns of `large`, for tuning.
PARTS = {"checked": checked, "fast": fast}


def main() -> None:
    known = SUITES | PARTS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--only", nargs="+", choices=list(SIZES), default=list(SIZES))
    parser.add_argument("--intel", type=Path, help="a conda environment with intel-opencl-rt")
    parser.add_argument("--nvcc", default="/usr/local/cuda/bin/nvcc", help="NVIDIA's compiler")
    parser.add_argument("--jobs", type=int, default=2, help="workers to compare with one")
    options = parser.parse_args()
    if unknown := [name for name in options.suites if name not in known]:
        parser.error(f"there is no suite called '{unknown[0]}'")
    for name in options.suites or SUITES:
        known[name](options)


if __name__ == "__main__":
    main()

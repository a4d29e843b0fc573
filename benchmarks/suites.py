"""One function for each table. It prints the table, and yields its verdicts."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from runners import (
    BUILD,
    HERE,
    KERNEL_SETS,
    SIZES,
    Runner,
    cuemu,
    intel,
    missing,
    oclgrind,
    pocl,
)
from special_costs import banks, copies, streams
from tables import Table, Verdict

MEGABYTE = 1e6
EMPTY_LAUNCHES = 2000
# The power of SIZE that the work grows with, where it is not 1.
WORK_EXPONENTS = {"matmul": 3, "transpose": 2, "stencil": 2, "nbody": 2}
MATRICES = {"matmul", "transpose", "stencil"}
# Bytes on the device and on the host for each unit of SIZE, or of its square for a matrix.
BYTES = {
    "saxpy": (8, 4),
    "matmul": (12, 4),
    "reduce": (4 + 4 / 256, 4),
    "scan": (8, 4),
    "transpose": (8, 4),
    "stencil": (8, 4),
    "histogram": (4, 4),
    "nbody": (32, 16),
    "bitonic": (8, 4),
    "warpsum": (4 + 4 / 32, 4),
}

Options = argparse.Namespace
Verdicts = Iterator[Verdict]
# Its title, what is timed, and the runners whose best time that is divided by.
Ratio = tuple[str, Runner | None, Sequence[Runner | None]]


def compare(title: str, names: Sequence[str], scale: str, wanted: Sequence[Ratio]) -> Table:
    """Leaves out the peers that are missing, and their ratios."""
    candidates = (runner for _, above, below in wanted for runner in (above, *below))
    runners = list(dict.fromkeys(filter(None, candidates)))
    ratios = [(label, above, below) for label, above, below in wanted if above and any(below)]
    table = Table(title, [runner.label for runner in runners] + [ratio[0] for ratio in ratios])
    for name in names:
        times = {runner: runner.verified(name, scale).milliseconds for runner in runners}
        shares = [times[a] / min(times[r] for r in below if r) for _, a, below in ratios]
        table.add(name, [*times.values(), *shares])
    table.add_means()
    return table


def against_pocl(title: str, names: Sequence[str], scale: str) -> Verdicts:
    ratio = "default / PoCL"
    table = compare(f"Every check on, {title} (ms)", names, scale, [(ratio, cuemu(), [pocl()])])
    if ratio in table.columns:
        name, worst = table.worst(ratio)
        yield Verdict(f"{ratio}, {title}", table.mean(ratio), at_most=2)
        yield Verdict(f"{ratio}, worst of the {title} ({name})", worst, at_most=4)


def checked(options: Options) -> Verdicts:
    return against_pocl("large sizes", options.only, "large")


def checked_variety(_: Options) -> Verdicts:
    return against_pocl("other kernels", list(KERNEL_SETS["variety"]), "variety")


def small(options: Options) -> Verdicts:
    ratio = "Oclgrind / default"
    title = "Every check on, small sizes (ms)"
    table = compare(title, options.only, "small", [(ratio, oclgrind(), [cuemu()])])
    if ratio in table.columns:
        yield Verdict(ratio, table.mean(ratio), at_least=1500)


def against_peers(options: Options, title: str, names: Sequence[str], scale: str) -> Verdicts:
    ours, peers = cuemu("--fast"), [intel(options.intel), pocl()]
    ratios: list[Ratio] = [
        ("Intel / fast", peers[0], [ours]),
        ("PoCL / fast", peers[1], [ours]),
        ("fast / best peer", ours, peers),
    ]
    table = compare(f"No checks, {title} (ms)", names, scale, ratios)
    for ratio, least in ("Intel / fast", 1), ("PoCL / fast", 1.5):
        if ratio in table.columns:
            yield Verdict(f"{ratio}, {title}", table.mean(ratio), at_least=least)
    if any(peers):
        name, worst = table.worst("fast / best peer")
        yield Verdict(f"fast / best peer, worst of the {title} ({name})", worst, at_most=1.5)


def fast(options: Options) -> Verdicts:
    return against_peers(options, "large sizes", options.only, "large")


def variety(options: Options) -> Verdicts:
    return against_peers(options, "other kernels", list(KERNEL_SETS["variety"]), "variety")


def fresh(options: Options) -> Verdicts:
    ours, peers = cuemu("--fast"), [intel(options.intel), pocl()]
    if not any(peers):
        return
    ratio, inverse, names = "best peer / fast", "fast / best peer", list(KERNEL_SETS["fresh"])
    table = compare("No checks, fresh kernels (ms)", names, "fresh", [(inverse, ours, peers)])
    name, worst = table.worst(inverse)
    yield Verdict(f"{ratio}, fresh kernels", 1 / table.mean(inverse), at_least=2)
    yield Verdict(f"{ratio}, worst of the fresh kernels ({name})", 1 / worst, at_least=1)
    yield from against_pocl("fresh kernels", names, "fresh")


def random(options: Options) -> Verdicts:
    ratio = "random / fibers on one worker"
    runners = cuemu("--schedule=random --seed=1"), [cuemu("--fibers --jobs=1")]
    table = compare(
        "A random schedule, small sizes (ms)", options.only, "small", [(ratio, *runners)]
    )
    yield Verdict(ratio, table.mean(ratio), at_most=5)


def cores(options: Options) -> Verdicts:
    ratios = [
        (f"{name} speed-up", cuemu(f"{flag}--jobs=1"), [cuemu(f"{flag}--jobs={options.jobs}")])
        for name, flag in (("checked", ""), ("fast", "--fast "))
    ]
    table = compare("Workers, large sizes (ms)", options.only, "large", ratios)
    for ratio, _, _ in ratios:
        yield Verdict(f"{ratio} with {options.jobs} workers", table.mean(ratio), at_least=1.7)


def memory(options: Options) -> Verdicts:
    extra, shadow = "fast, beyond the program's", "shadow bytes per device byte"
    columns = ["device", "host", "peak, fast", "peak, default", extra, shadow]
    table = Table("Memory, large sizes (MB)", columns)
    beyond = {}
    for name in options.only:
        units = int(SIZES[name]["large"]) ** (2 if name in MATRICES else 1)
        device, host = (each * units / MEGABYTE for each in BYTES[name])
        bare, full = (
            cuemu(o).verified(name, "large").peak_bytes / MEGABYTE for o in ("--fast", "")
        )
        own = device + host
        table.add(name, [device, host, bare, full, bare - own, (full - bare) / device])
        beyond[name] = full - own - 4 * device
    name = max(beyond, key=beyond.__getitem__)
    yield Verdict(f"default, MB beyond 4 bytes of shadow ({name})", beyond[name], at_most=100)
    name, worst = table.worst(extra)
    yield Verdict(f"fast, MB beyond the program's ({name})", worst, at_most=50)


def growth_of(runner: Runner, name: str) -> float:
    exponent, size = WORK_EXPONENTS.get(name, 1), int(SIZES[name]["large"])
    step = 4096 if exponent == 1 else 128 if name == "nbody" else 32
    less: int = round(size / 10 ** (1 / exponent) / step) * step
    times = runner.verified(name, "large").milliseconds / runner.run(name, less).milliseconds
    return times * 10 / pow(size / less, exponent)


def growth(options: Options) -> Verdicts:
    runners = {"default": cuemu(), "fast": cuemu("--fast")}
    table = Table("Time at the large size over time for a tenth of the work", list(runners))
    for name in options.only:
        table.add(name, [growth_of(runner, name) for runner in runners.values()])
    table.add_means()
    for label in runners:
        yield Verdict(f"{label}, ten times the work", table.mean(label), at_most=12)


def launch(options: Options) -> Verdicts:
    runners = [r for r in (cuemu(), cuemu("--fast"), pocl(), intel(options.intel)) if r]
    table = Table("An empty launch and a synchronisation (µs)", [r.label for r in runners])
    times = [1000 * r.run("empty", EMPTY_LAUNCHES).milliseconds / EMPTY_LAUNCHES for r in runners]
    table.add("empty", times)
    if pocl():
        yield Verdict("empty launch / PoCL's", max(times[:2]) / table.mean("PoCL"), at_most=1)


def wall_seconds(command: Sequence[str | Path], cache: Path) -> float:
    environment = {**os.environ, "CUEMU_CACHE": str(cache)}
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def compile_time(options: Options) -> Verdicts:
    sample = HERE.parent / "samples/particle_tiles_ok.cu"
    lines = len(sample.read_text().splitlines())
    table = Table(f"`{sample.name}`, {lines} lines, best of 3", ["seconds"])
    with tempfile.TemporaryDirectory() as name:
        caches = [Path(name) / str(attempt) for attempt in range(3)]
        source = Path(name) / sample.name
        # The second build also precompiles cuemu's headers.
        builds = {"first ever": "", "second": "\n", "later edits": "\n\n", "cached": "\n\n"}
        for label, edit in builds.items():
            if not source.exists() or source.read_text() != sample.read_text() + edit:
                source.write_text(sample.read_text() + edit)
            command: list[str | Path] = [BUILD / "bin/cuemu", "run", source]
            table.add(f"`cuemu run`, {label}", [min(wall_seconds(command, c) for c in caches)])
        nvcc = shutil.which(options.nvcc)
        if not nvcc:
            missing("nvcc", f"there is no {options.nvcc}")
            return
        ours = dict(table.columns["seconds"])
        theirs = min(
            wall_seconds([Path(nvcc), source, "-o", Path(name) / "a.out"], c) for c in caches
        )
    table.add("nvcc, building alone", [theirs])
    for label, seconds in ours.items():
        target = {"later edits": 0.2, "cached": 0.1}.get(label.split(", ")[1], 1)
        yield Verdict(f"{label} / nvcc", seconds / theirs, at_most=target)


def long_function(statements: int) -> str:
    body = "".join(f"  s = s * p[t + {i} * 32] + {i};\n" for i in range(statements))
    return (
        "__global__ void chain(const float *p, float *out) {\n"
        f"  int t = threadIdx.x;\n  float s = 0;\n{body}  out[t] = s;\n}}\n"
        "int main() { chain<<<1, 32>>>(nullptr, nullptr); }\n"
    )


def cpu_seconds(command: Sequence[str | Path], cache: Path) -> float:
    before = os.times()
    wall_seconds(command, cache)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def long_functions(options: Options) -> Verdicts:
    nvcc = shutil.which(options.nvcc)
    if not nvcc:
        missing("nvcc", f"there is no {options.nvcc}")
        return
    table = Table("Building a long function, CPU seconds", ["cuemu-nvcc", "nvcc", "ratio"])
    with tempfile.TemporaryDirectory() as name:
        cache, source = Path(name) / "cache", Path(name) / "long.cu"
        words: list[str | Path] = [source, "-o", Path(name) / "a.out"]
        source.write_text(long_function(1))
        for _ in range(2):  # The second build precompiles cuemu's headers.
            cpu_seconds([BUILD / "bin/cuemu-nvcc", *words], cache)
        for statements in (250, 1000, 4000):
            source.write_text(long_function(statements))
            ours = cpu_seconds([BUILD / "bin/cuemu-nvcc", *words], cache)
            theirs = cpu_seconds([nvcc, *words], cache)
            table.add(f"{statements:,} statements", [ours, theirs, ours / theirs])
    times = table.columns["cuemu-nvcc"]
    yield Verdict("1,000 statements / nvcc", table.columns["ratio"]["1,000 statements"], at_most=1)
    growth = times["4,000 statements"] / times["1,000 statements"]
    yield Verdict("4,000 statements / 1,000", growth, at_most=4)


SUITES: dict[str, Callable[[Options], Verdicts]] = {
    "checked": checked,
    "checked-variety": checked_variety,
    "small": small,
    "fast": fast,
    "variety": variety,
    "fresh": fresh,
    "random": random,
    "cores": cores,
    "memory": memory,
    "growth": growth,
    "launch": launch,
    "banks": banks,
    "copies": copies,
    "streams": streams,
    "compile": compile_time,
    "long": long_functions,
}

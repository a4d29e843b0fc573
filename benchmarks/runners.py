"""Building the workloads, and timing one of them on cuemu or on a peer."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORKLOADS = HERE / "workloads"
VARIETY = HERE / "variety"
BUILD = Path(os.environ.get("CUEMU_BUILD", HERE.parent / "build")).resolve()
OUTPUT = BUILD / "benchmarks"
RESULT = re.compile(r"(\w+) size=\d+ seconds=(\S+) checksum=(\d+)")
# Launches that take milliseconds are timed more often than the default of three.
MANY_REPEATS = ("BENCH_REPEAT", "10")

Environment = tuple[tuple[str, str], ...]


def read_table(path: Path) -> dict[str, dict[str, str]]:
    with path.open() as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}


SIZES = read_table(HERE / "sizes.tsv")
H100 = read_table(HERE / "h100.tsv")
# The checksums of the fresh kernels are those on which PoCL and Intel's runtime agree.
KERNEL_SETS = {
    "variety": read_table(VARIETY / "gpu.tsv"),
    "fresh": read_table(VARIETY / "fresh.tsv"),
}


@cache
def executable(source: Path) -> str:
    OUTPUT.mkdir(exist_ok=True)
    path = OUTPUT / source.stem
    subprocess.run([BUILD / "bin/cuemu-nvcc", "-O2", source, "-o", path], check=True)
    return str(path)


@cache
def opencl_program(source: Path) -> str | None:
    OUTPUT.mkdir(exist_ok=True)
    path = str(OUTPUT / source.stem)
    command = ["cc", "-O2", str(source), "-o", path, "-lOpenCL"]
    return None if subprocess.run(command, capture_output=True, check=False).returncode else path


@dataclass(frozen=True)
class Measurement:
    milliseconds: float
    checksum: int
    peak_bytes: int


@cache
def measure(command: tuple[str, ...], environment: Environment) -> dict[str, Measurement]:
    with subprocess.Popen(
        command,
        cwd=VARIETY,
        env={**os.environ, "BENCH_DIR": str(WORKLOADS), **dict(environment)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    results = RESULT.findall(output)
    if status or not results:
        sys.exit(f"{' '.join(command)} failed with {dict(environment)}:\n{output}")
    return {
        name: Measurement(1000 * float(seconds), int(checksum), usage.ru_maxrss * 1024)
        for name, seconds, checksum in results
    }


@dataclass(frozen=True)
class Runner:
    """One way to run a workload: cuemu with some options, or an OpenCL runtime."""

    label: str
    environment: Environment
    is_opencl: bool = False
    wrapper: tuple[str, ...] = ()

    def opencl_command(self, source: Path) -> tuple[str, ...]:
        program = opencl_program(source)
        if not program:
            sys.exit(f"{source} does not compile")
        return (*self.wrapper, program)

    def run(self, name: str, size: int) -> Measurement:
        if self.is_opencl:
            command = (*self.opencl_command(WORKLOADS / "opencl_host.c"), name)
        else:
            command = (executable(WORKLOADS / f"{name}.cu"),)
        return measure((*command, str(size)), self.environment)[name]

    def verified(self, name: str, scale: str) -> Measurement:
        if scale in KERNEL_SETS:
            return self.verified_from_set(name, KERNEL_SETS[scale])
        measured = self.run(name, int(SIZES[name][scale]))
        return self.verify(name, measured, int(H100[name][f"checksum_{scale}"]), 0)

    def verified_from_set(self, name: str, kernels: dict[str, dict[str, str]]) -> Measurement:
        if self.is_opencl:
            command = self.opencl_command(VARIETY / "variety_opencl.c")
        else:
            command = (executable(VARIETY / "variety.cu"),)
        wanted = int(kernels[name]["checksum"])
        # These are four digits of an inexact sum, of which the last may round either way.
        return self.verify(name, measure((*command, *kernels), self.environment)[name], wanted, 1)

    def verify(self, name: str, measured: Measurement, wanted: int, slack: int) -> Measurement:
        if abs(measured.checksum - wanted) > slack:
            sys.exit(f"{name} on {self.label}: checksum {measured.checksum}, not {wanted}")
        return measured


def cuemu(options: str = "") -> Runner:
    repeats = (MANY_REPEATS,) if "--fast" in options else ()
    return Runner(f"`{options}`" if options else "default", (("CUEMU_OPTIONS", options), *repeats))


def missing(label: str, remedy: str) -> None:
    print(f"{label} is left out: {remedy}", file=sys.stderr)


def has_opencl() -> bool:
    return opencl_program(WORKLOADS / "opencl_host.c") is not None


def opencl(label: str, icd: Path, remedy: str) -> Runner | None:
    if has_opencl() and icd.is_file():
        return Runner(label, (("OCL_ICD_VENDORS", str(icd)), MANY_REPEATS), True)
    missing(label, remedy if has_opencl() else "install ocl-icd-opencl-dev")
    return None


@cache
def pocl() -> Runner | None:
    return opencl("PoCL", Path("/etc/OpenCL/vendors/pocl.icd"), "install pocl-opencl-icd")


@cache
def intel(prefix: Path | None) -> Runner | None:
    icds = sorted(prefix.resolve().glob("etc/OpenCL/vendors/intel*.icd")) if prefix else []
    remedy = "pass --intel with a conda environment that holds intel-opencl-rt"
    return opencl("Intel", icds[0] if icds else Path(), remedy)


def oclgrind() -> Runner | None:
    if has_opencl() and shutil.which("oclgrind"):
        once = (("BENCH_REPEAT", "1"), ("BENCH_NO_WARMUP", "1"))
        return Runner("Oclgrind", once, True, ("oclgrind", "--data-races", "--uninitialized"))
    missing("Oclgrind", "install oclgrind and ocl-icd-opencl-dev")
    return None

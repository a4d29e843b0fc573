"""Building the workloads, and timing one of them on cuemu or on a peer."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORKLOADS = HERE / "workloads"
BUILD = Path(os.environ.get("CUEMU_BUILD", HERE.parent / "build")).resolve()
OUTPUT = BUILD / "benchmarks"
RESULT = re.compile(r"seconds=(\S+) checksum=(\d+)")


def read_table(name: str) -> dict[str, dict[str, str]]:
    with (HERE / name).open() as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}


SIZES = read_table("sizes.tsv")
H100 = read_table("h100.tsv")


@cache
def executable(name: str) -> Path:
    path, source = OUTPUT / name, WORKLOADS / f"{name}.cu"
    inputs = [source, WORKLOADS / "bench.h", *BUILD.glob("bin/*"), *BUILD.glob("lib*/cuemu/*")]
    if not path.exists() or any(file.stat().st_mtime > path.stat().st_mtime for file in inputs):
        OUTPUT.mkdir(exist_ok=True)
        subprocess.run([BUILD / "bin/cuemu-nvcc", "-O2", source, "-o", path], check=True)
    return path


@cache
def opencl_host() -> Path | None:
    OUTPUT.mkdir(exist_ok=True)
    path = OUTPUT / "opencl_host"
    command = ["cc", "-O2", str(WORKLOADS / "opencl_host.c"), "-o", str(path), "-lOpenCL"]
    return None if subprocess.run(command, capture_output=True, check=False).returncode else path


@dataclass(frozen=True)
class Measurement:
    seconds: float
    checksum: str
    peak_bytes: int


@dataclass
class Runner:
    """One way to run a workload: cuemu with some options, or an OpenCL runtime."""

    label: str
    environment: dict[str, str] = field(default_factory=dict)
    opencl_command: list[str] | None = None

    def command(self, name: str) -> list[str]:
        return [*self.opencl_command, name] if self.opencl_command else [str(executable(name))]

    def run(self, name: str, size: int) -> Measurement:
        with subprocess.Popen(
            [*self.command(name), str(size)],
            env={**os.environ, "BENCH_DIR": str(WORKLOADS), **self.environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as child:
            assert child.stdout
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        result = RESULT.search(output)
        if status or not result:
            sys.exit(f"{name} {size} failed on {self.label}:\n{output}")
        return Measurement(float(result[1]), result[2], usage.ru_maxrss * 1024)

    def verified(self, name: str, scale: str) -> Measurement:
        measured = self.run(name, int(SIZES[name][scale]))
        wanted = H100[name][f"checksum_{scale}"]
        if measured.checksum != wanted:
            sys.exit(
                f"{name} ({scale}) on {self.label}: checksum {measured.checksum}, not {wanted}"
            )
        return measured


def cuemu(options: str = "") -> Runner:
    return Runner(options or "default", {"CUEMU_OPTIONS": options})


def missing(label: str, remedy: str) -> None:
    print(f"({label} is left out: {remedy})")


def opencl(label: str, icd: Path, remedy: str) -> Runner | None:
    host = opencl_host()
    if host and icd.is_file():
        return Runner(label, {"OCL_ICD_VENDORS": str(icd)}, [str(host)])
    missing(label, remedy if host else "install ocl-icd-opencl-dev")
    return None


@cache
def pocl() -> Runner | None:
    return opencl("PoCL", Path("/etc/OpenCL/vendors/pocl.icd"), "install pocl-opencl-icd")


@cache
def intel(prefix: Path | None) -> Runner | None:
    icds = sorted(prefix.glob("etc/OpenCL/vendors/intel*.icd")) if prefix else []
    remedy = "pass --intel with a conda environment that holds intel-opencl-rt"
    return opencl("Intel", icds[0] if icds else Path(), remedy)


def oclgrind() -> Runner | None:
    host = opencl_host()
    if host and shutil.which("oclgrind"):
        once = {"BENCH_REPEAT": "1", "BENCH_NO_WARMUP": "1"}
        return Runner("Oclgrind", once, ["oclgrind", "--data-races", "--uninitialized", str(host)])
    missing("Oclgrind", "install oclgrind and ocl-icd-opencl-dev")
    return None

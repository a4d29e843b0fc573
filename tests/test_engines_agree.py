"""The engines against each other and against a GPU, on generated kernels.

CUEMU_SEEDS=FIRST:END tries other seeds."""

import os
from pathlib import Path

import pytest
from harness import build
from kernel_generator import generate

KERNELS = 8
SEEDS = range(*map(int, os.environ.get("CUEMU_SEEDS", "0:8").split(":")))
# Masks, gathers and the number of lanes all depend on the processor.
IS_EMULATED = "CUEMU_TEST_QEMU" in os.environ
HAS_AVX2 = not IS_EMULATED and " avx2 " in Path("/proc/cpuinfo").read_text()
PROCESSORS = ["native", "x86-64-v3", "native", "x86-64-v3", "x86-64-v2"] if HAS_AVX2 else ["native"]


@pytest.mark.parametrize(
    "seed", [*SEEDS[:4], *(pytest.param(seed, marks=pytest.mark.slow) for seed in SEEDS[4:])]
)
def test_same_bits(seed, tmp_path, monkeypatch):
    monkeypatch.setenv("CUEMU_CPU", PROCESSORS[seed % len(PROCESSORS)])
    program = build(tmp_path, generate(seed, KERNELS), "-arch=sm_90")
    checked, fast = program.run(), program.run("--fast", "--verbose")
    assert checked.status == 0, checked.stderr
    assert fast.status == 0, fast.stderr
    assert fast.stdout.splitlines() == checked.stdout.splitlines()
    assert fast.stderr.count("in vectors") > fast.stderr.count("on fibers"), fast.stderr


# Each file is what an H200 printed for `kernel_generator.py SEED 8`, built by nvcc 13.0 with
# -arch=sm_90 -fmad=false, with and without -G. A change to the generator needs them recorded again.
@pytest.mark.parametrize(("seed", "flags"), [(1, []), (2, []), (2, ["-G"])])
def test_same_bits_as_a_gpu(seed, flags, tmp_path):
    expected = (Path(__file__).parent / "gpu_checksums" / f"seed_{seed}.txt").read_text()
    source = generate(seed, KERNELS, steady=True)
    program = build(tmp_path, source, "-arch=sm_90", "-fmad=false", *flags)
    for options in ([], ["--fast"]):
        run = program.run(*options)
        assert run.status == 0, run.stderr
        assert run.stdout.splitlines() == expected.splitlines()

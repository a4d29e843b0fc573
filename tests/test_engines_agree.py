"""The fast engine against the checked one, on generated kernels.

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


@pytest.mark.parametrize("seed", SEEDS)
def test_same_bits(seed, tmp_path, monkeypatch):
    monkeypatch.setenv("CUEMU_CPU", PROCESSORS[seed % len(PROCESSORS)])
    program = build(tmp_path, generate(seed, KERNELS), "-arch=sm_90")
    checked, fast = program.run(), program.run("--fast", "--verbose")
    assert checked.status == 0, checked.stderr
    assert fast.status == 0, fast.stderr
    assert fast.stdout.splitlines() == checked.stdout.splitlines()
    assert fast.stderr.count("in vectors") > fast.stderr.count("on fibers"), fast.stderr

"""The fast engine against the checked one, on generated kernels.

CUEMU_SEEDS=FIRST:END tries other seeds."""

import os

import pytest
from harness import build
from kernel_generator import generate

KERNELS = 6
SEEDS = range(*map(int, os.environ.get("CUEMU_SEEDS", "0:4").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_same_bits(seed, tmp_path):
    program = build(tmp_path, generate(seed, KERNELS), "-arch=sm_90")
    checked, fast = program.run(), program.run("--fast", "--verbose")
    assert checked.status == 0, checked.stderr
    assert fast.status == 0, fast.stderr
    assert fast.stdout.splitlines() == checked.stdout.splitlines()
    assert fast.stderr.count("in vectors") > fast.stderr.count("on fibers"), fast.stderr

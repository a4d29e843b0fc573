"""What a run that takes long says about it, and what --banks says of launches that it cut short."""

import os
import re
import signal
import subprocess

import pytest
from harness import build

SOURCE = r"""
#include <cstdlib>
#include <cstring>
__global__ void work(unsigned *out, unsigned long long steps) {
  __shared__ unsigned tile[32][32];
  unsigned x = tile[threadIdx.x][0] = threadIdx.x;
  for (unsigned long long i = 0; i < steps; i++) x = x * x + blockIdx.x + (unsigned)i;
  if (blockIdx.x < 101) out[blockIdx.x * 32 + threadIdx.x] = x;
}
int main(int argc, char **argv) {
  unsigned *out;
  cudaMalloc(&out, 101 * 32 * sizeof *out);
  work<<<101, 32>>>(out, 1);
  if (!strcmp(argv[1], "blocks")) work<<<2000000000, 32>>>(out, 1000);
  if (!strcmp(argv[1], "block")) work<<<1, 32>>>(out, 1ull << 60);
  if (!strcmp(argv[1], "fault")) work<<<101, 32>>>(nullptr, 1);
  while (!strcmp(argv[1], "launches")) work<<<1, 32>>>(out, 1000), cudaDeviceSynchronize();
  cudaFree(out);
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("long"), SOURCE)


def interrupted_after_note(program, mode, options=""):
    environment = {**os.environ, "CUEMU_OPTIONS": f"{options} --jobs=1"}
    command = [program.path, mode]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment, text=True) as child:
        note = child.stderr.readline() + child.stderr.readline()
        child.send_signal(signal.SIGINT)
        return note + child.stderr.read()


def test_long_launch_gets_an_estimate_and_no_counts_if_interrupted(program):
    said = interrupted_after_note(program, "blocks", "--banks")
    assert re.match(r"cuemu: note: work has run for \d+ s, and needs about \d+ \w+ more", said)
    assert "help: --sample-blocks=4 counts and checks only 4 blocks" in said
    assert "launch 1: did not finish, so it has no counts" in said
    assert re.search(r"store tile +101 +3232 +3131", said)


@pytest.mark.parametrize(
    ("mode", "note"),
    [
        ("block", r"work has run for \d+ s and no block has ended"),
        ("launches", r"\d+ launches have taken \d+ s so far, which is about \d+ s for each 10+"),
    ],
)
def test_run_that_sampling_cannot_shorten_is_not_told_to_sample(program, mode, note):
    said = interrupted_after_note(program, mode)
    assert re.match(f"cuemu: note: {note}", said)
    assert "--fast is quicker, but finds no faults" in said


def test_sampled_counts_are_scaled_and_labelled(program):
    whole = program.run("--banks", arguments=["once"])
    sampled = program.run("--banks", "--sample-blocks=3", arguments=["once"])
    (exact,), (estimate,) = whole.report["launches"], sampled.report["launches"]
    assert (exact["scaled"], exact["counted_blocks"]) == (False, 101)
    assert estimate == {**exact, "scaled": True, "counted_blocks": 3}
    assert "(estimated from 3 of 101 blocks)" in sampled.stderr
    assert "estimate" not in whole.stderr


def test_launch_that_faults_has_no_counts(program):
    good, bad = program.run("--banks", arguments=["fault"]).report["launches"]
    assert (good["finished"], bad["finished"]) == (True, False)
    assert (bad["shared_stores"], bad["lines"]) == (None, [])

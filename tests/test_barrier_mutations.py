"""Takes each barrier out of a correct program in turn, and expects a race wherever it was needed."""

import itertools
import re

import pytest
from harness import ROOT, build

BARRIER = re.compile(r"^[^/\n]*?(__sync(?:threads|warp)\(\);)", re.MULTILINE)
# Each program, its arguments, and the barriers that it can do without, counted from 1.
PROGRAMS = [
    ("samples/carved_overlap_ok.cu", [], set()),
    ("samples/particle_tiles_ok.cu", [], set()),
    ("samples/rank_sort_ok.cu", [], set()),
    ("samples/tile_loop_ok.cu", [], set()),
    ("samples/warp_tail_ok.cu", [], set()),
    ("benchmarks/workloads/bitonic.cu", [2048], set()),
    ("benchmarks/workloads/histogram.cu", [8192], set()),
    ("benchmarks/workloads/matmul.cu", [48], set()),
    ("benchmarks/workloads/scan.cu", [1024], {3}),
]


def with_optional_barriers(text):
    """One build serves all mutants: $DROPPED names the barrier to skip."""
    numbers = itertools.count(1)
    text, count = BARRIER.subn(
        lambda line: line[0].replace(line[1], f"{{ if (dropped != {next(numbers)}) {line[1]} }}"),
        text,
    )
    choose = 'int chosen = atoi(getenv("DROPPED")); cudaMemcpyToSymbol(dropped, &chosen, 4);'
    text = re.sub(r"(int main\(.*\)\s*\{)", rf"\1 {choose}", text)
    return f"#include <stdlib.h>\n__constant__ int dropped;\n{text}", count


@pytest.mark.parametrize(("name", "arguments", "spare"), PROGRAMS, ids=[p[0] for p in PROGRAMS])
def test_each_needed_barrier_is_missed(name, arguments, spare, tmp_path, monkeypatch):
    text, count = with_optional_barriers((ROOT / name).read_text())
    program = build(tmp_path, text, f"-I{(ROOT / name).parent}")
    assert count > len(spare)
    races = set()
    for dropped in range(count + 1):
        monkeypatch.setenv("DROPPED", str(dropped))
        if "shared-race" in program.run(arguments=arguments).kinds():
            races.add(dropped)
    assert races == set(range(1, count + 1)) - spare

"""Doubtful code that gets a warning, and leaves the exit status alone."""

import re
from pathlib import Path

import pytest
from harness import build

PROGRAMS = Path(__file__).parent / "programs"


def test_flag_from_the_host_is_called_a_flag(tmp_path):
    source = """\
        __global__ void wait(volatile int *flag, int *seen) {
          while (!*flag) {}
          *seen = *flag;
        }
        int main() {
          int *words;
          cudaMallocHost(&words, 8);
          words[0] = 0;
          wait<<<1, 1>>>(words, words + 1);
          *(FLAG *)words = 1;
          cudaFreeHost(words);
        }
    """
    findings = build(tmp_path, source, "-DFLAG=volatile int").run().report["findings"]
    assert {f["message"] for f in findings} == {
        "a volatile flag in global memory is used to synchronise"
    }
    errors = build(tmp_path, source, "-DFLAG=int").run().findings("error")
    assert "make the host's access volatile" in errors[0]["help"]


@pytest.mark.parametrize("flags", [[], ["-G"]])
@pytest.mark.parametrize("name", ["warnings.cu", "uninit_warnings.cu"])
def test_marked_lines_get_warnings(name, flags, tmp_path):
    source = PROGRAMS / name
    wanted = {
        (marker[1], number)
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (marker := re.search(r"  // ([a-z-]+)$", line))
        if not (flags and "void meet()" in line)  # calls are told apart only where inlined
    }
    run = build(tmp_path, source, *flags).run()
    found = {(f["kind"], f["sites"][0]["line"]) for f in run.report["findings"]}
    assert (found, run.status) == (wanted, 0), run.stderr


def test_an_index_that_wraps_only_in_optimised_code_is_warned_of_in_a_debug_build(tmp_path):
    source = PROGRAMS.parent / "cases" / "checks" / "wrapping_index_ok.cu"
    assert build(tmp_path, source).run().report["findings"] == []
    run = build(tmp_path, source, "-G").run()
    assert {f["cause"] for f in run.findings("warning")} == {"negative-index"}
    assert (run.status, run.stdout) == (0, source.with_suffix(".out").read_text())

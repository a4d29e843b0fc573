"""cuemu fix. A program here is written as a diff: the repair's lines start with - and +."""

import json
import subprocess

import pytest
from harness import CUEMU, FINDINGS_STATUS, ROOT, TIMEOUT, execute
from test_barrier_mutations import BARRIER

REPAIRS = sorted((ROOT / "tests" / "fix").glob("*.diff"))


def sides(text):
    lines = text.splitlines(keepends=True)
    return ["".join(line[1:] or "\n" for line in lines if line[0] != sign) for sign in "+-"]


def fix(folder, *words):
    return execute(CUEMU, "fix", "--seeds=1", *words, cwd=folder)


@pytest.mark.parametrize("case", REPAIRS, ids=[case.stem for case in REPAIRS])
def test_repairs(case, tmp_path):
    before, after = sides(case.read_text())
    (tmp_path / "a.cu").write_text(before)
    done = fix(tmp_path, "--write", "a.cu")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "a.cu").read_text() == after


def test_a_deleted_barrier_comes_back_and_sarif_carries_it(tmp_path):
    text = (ROOT / "samples" / "tile_loop_ok.cu").read_text()
    barrier = list(BARRIER.finditer(text))[-1]
    mutant = text[: barrier.start()] + text[barrier.end() + 1 :]
    (tmp_path / "a.cu").write_text(mutant)
    assert fix(tmp_path, "--sarif=a.sarif", "a.cu").returncode == 0
    assert (tmp_path / "a.cu").read_text() == mutant
    result = json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"][0]
    (change,) = result["fixes"][0]["artifactChanges"]
    (replacement,) = change["replacements"]
    assert change["artifactLocation"]["uri"] == "a.cu"
    lines, region = mutant.splitlines(keepends=True), replacement["deletedRegion"]
    lines[region["startLine"] - 1 : region["endLine"] - 1] = [
        replacement["insertedContent"]["text"]
    ]
    assert "".join(lines) == text


GUESSES = {
    "a strided update in place": "for (int i = t + 1; i < 129; i += 32) a[i] += a[i - 1];",
    "an index without its block": "a[t] += t;",
    "a stride of one block": "for (int i = blockIdx.x * 32 + t; i < 129; i += 32) a[i] += i;",
    "an index without the block's size": "a[blockIdx.x + t] += 1;",
    "a block's result from all its threads": "a[0] += a[blockIdx.x + 1];",
}


@pytest.mark.parametrize(("blocks", "guess"), enumerate(GUESSES, 1))
def test_no_fix_would_leave_the_answer_wrong(blocks, guess, tmp_path):
    text = f"__global__ void k(int *a) {{\n  int t = threadIdx.x;\n  {GUESSES[guess]}\n}}\n"
    (tmp_path / "a.cu").write_text(text)
    done = fix(tmp_path, "--write", "a.cu", f"--launch=k<<<{blocks}, 32>>>(int[129])")
    assert (done.returncode, done.stdout) == (FINDINGS_STATUS, "")
    assert "a.cu:3: data race" in done.stderr
    assert (tmp_path / "a.cu").read_text() == text


HEADER = """\
 __global__ void shift(int *a) { // caf\xe9
 \tint next = a[(threadIdx.x + 1) % 64];
+\t__syncthreads();
 \ta[threadIdx.x] = next;
 }"""
MAIN = """\
#include "the kernel.cuh"
#include <stdio.h>
#include <time.h>
int main() {
  int *a, step = 0, kept = 0;
  FILE *log = fopen("log.txt", "a+");
  if (scanf("%d", &step) != 1 || fscanf(log, "%d", &kept) != 1 || step + kept != 12) return 1;
  fputs("0", log);
  if (fclose(log) || rename("log.txt", "old.txt") || remove("main.cu")) return 1;
  cudaMallocManaged(&a, 256);
  for (int i = 0; i < 64; i++) a[i] = step * i;
  shift<<<1, 64>>>(a);
  cudaDeviceSynchronize();
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("%d at %ld\\n", a[0], now.tv_nsec);
  cudaFree(a);
}
"""


def test_files_as_users_have_them(tmp_path):
    """The kernel is in a linked header; the program reads a pipe, prints a time and writes files."""
    before, after = (
        b"\xef\xbb\xbf" + side.replace("\n", "\r\n").encode("latin-1") for side in sides(HEADER)
    )
    header = tmp_path / "real kernel.cuh"
    header.write_bytes(before)
    header.chmod(0o640)
    (tmp_path / "the kernel.cuh").symlink_to(header.name)
    (tmp_path / "main.cu").write_text(MAIN)
    (tmp_path / "log.txt").write_text("7")
    names = sorted(tmp_path.iterdir())

    def run(*command, given):
        done = subprocess.run(
            command, cwd=tmp_path, input=given, capture_output=True, timeout=TIMEOUT, check=False
        )
        assert done.returncode == 0, done.stderr
        return done

    done = run(CUEMU, "fix", "--seeds=1", "--write", "main.cu", given=b"5\n")
    assert b"such as timings" in done.stderr
    assert (header.read_bytes(), header.stat().st_mode & 0o777) == (after, 0o640)
    assert (tmp_path / "the kernel.cuh").is_symlink()
    assert (sorted(tmp_path.iterdir()), (tmp_path / "log.txt").read_text()) == (names, "7")
    run("patch", "-p1", "-R", "--binary", given=done.stdout)
    assert header.read_bytes() == before


def test_a_read_only_file_is_not_replaced(tmp_path):
    before, _ = sides(HEADER)
    (tmp_path / "a.cu").write_text(before)
    (tmp_path / "a.cu").chmod(0o444)
    done = fix(tmp_path, "--write", "a.cu", "--launch=shift<<<1, 64>>>(int[64])")
    assert (done.returncode, (tmp_path / "a.cu").read_text()) == (2, before)
    assert "+\t__syncthreads();" in done.stdout
    assert "no file was changed" in done.stderr

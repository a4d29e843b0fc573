"""Scripted runs of `cuemu debug`."""

import re
import shutil
import subprocess

import pytest
from harness import CUEMU, ROOT, build, execute

pytestmark = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")

FORUM = ROOT / "samples" / "forum0_template_extern_shared_ok.cu"
TYPES = """\
    struct Pair { int key; float weight; };
    __device__ unsigned total = 7;
    __constant__ float scale[2] = {0.5f, 2.0f};
    template <typename T> __device__ T first(T value) {
      extern __shared__ T cells[];
      cells[threadIdx.x] = value;
      __syncthreads();
      return cells[0];
    }
    __global__ void fill(int *out) {
      __shared__ unsigned counts[2][3];
      int mine = 10 * blockIdx.x + threadIdx.x;
      if (threadIdx.x < 3) counts[0][threadIdx.x] = total + mine;
      Pair pair = first(Pair{mine, scale[1]});
      out[mine] = pair.key;
      if (blockIdx.x == 1 && threadIdx.x == 2) counts[1][mine] = 0;
    }
    int main() {
      int *out;
      cudaMalloc(&out, 400);
      fill<<<2, 4, 6 * sizeof(Pair)>>>(out);
      return cudaFree(out);
    }
"""


def debug(program, *commands):
    """What each command printed."""
    words = [word for command in commands for word in ("--ex=echo @@\\n", f"--ex={command}")]
    done = execute("sh", "-c", '"$@" 2>&1', "sh", CUEMU, "debug", "--batch", *words, program)
    assert "Traceback" not in done.stdout and "Python Exception" not in done.stdout, done.stdout
    answers = done.stdout.split("@@\n")[1:]
    assert len(answers) == len(commands), done.stdout
    return answers


def expect(program, *steps):
    """Each step is a command, then patterns that its output has to match."""
    answers = debug(program, *(command for command, *_ in steps))
    for (command, *patterns), answer in zip(steps, answers, strict=True):
        for pattern in patterns:
            assert re.search(pattern, answer, re.MULTILINE), f"{command}\n{answer}"


@pytest.fixture(scope="module")
def forum(tmp_path_factory):
    return build(tmp_path_factory.mktemp("forum"), FORUM, "-g", "-G").path


def test_next_crosses_a_barrier_in_one_step_and_shows_the_template_array():
    expect(
        FORUM,
        ("break 11",),
        ("run", r"block \(0,0,0\), thread \(0,0,0\)"),
        ("whatis samples", r"float \[512\]"),
        ("info cuda shared", "1 of 512 written", r"\[0\] +0 +-- ", r"to \[511\] never written"),
        ("next", r"\A12\s+return active[^\n]*\n\Z"),
        ("print threadIdx", r"\{x = 0, y = 0, z = 0\}"),
        ("print samples", r"\{0, 0.5, 1, 1.5, "),
        ("info cuda shared samples", r"extern float samples\[512\]: 64 of 512 written"),
        ("continue", r"Breakpoint 1", r"block \(1,0,0\), thread \(0,0,0\)"),
    )


def test_parked_and_future_threads(forum):
    expect(
        forum,
        ("break 11 if blockIdx.y == 0 && threadIdx.y == 2 && threadIdx.x == 8",),
        ("run", r"slot=40"),
        ("info cuda kernels", r"\* +0 +running +\(101,101,1\) +\(16,16,1\) +2048 +sample<float>"),
        ("info cuda blocks", "40 at barrier, 1 running, 215 not started", "10200 not started"),
        ("info cuda warps", r"^ +0 +0xffffffff .* 32 at barrier", r"^\* +1 "),
        ("info cuda threads", r"\(0,0,0\) +\(7,2,0\) +40 +at barrier .*:11"),
        ("info cuda barriers", r":11 +40 of 256"),
        ("cuda thread 3", r"thread \(3,0,0\)", r"^11\s+__syncthreads"),
        ("bt", r"\A#\d+ .*mirrored<float>.*slot=3,.*\n#\d+ .*sample<float>.*:19\n\Z"),
        ("print threadIdx.x", r"= 3$"),
        ("up",),
        ("info locals", "slot = 3$", "active = true"),
        ("print samples[3]", "= 1.5$"),
        ("next", r"^12\s"),
        ("print slot", "= 3$"),
        ("cuda block 1 thread 3", r"block \(1,0,0\), thread \(3,0,0\)"),
        ("print active", "= false"),
        ("cuda thread (0,1,0)",),
        ("print slot", "= 16$"),
        ("cuda block 0", "has ended"),
        ("cuda thread 256", "no thread 256"),
        ("continue", r"slot=40, active=false"),
        ("print threadIdx", r"\{x = 8, y = 2, z = 0\}"),
    )


def test_watchpoint_on_a_shared_cell(forum):
    expect(
        forum,
        ("tbreak 10",),
        ("run",),
        ("watch samples[37]",),
        ("continue", "New value = 18.5", r"thread \(5,2,0\)", r"^10\s+if \(active\)"),
        ("print slot", "= 37$"),
    )


def test_types_of_variables_and_a_stop_at_a_finding(tmp_path):
    expect(
        build(tmp_path, TYPES, "-g", "-G").path,
        ("run", r"\[shared-oob\]", r"block \(1,0,0\), thread \(2,0,0\)", r"^16\s+if \(blockIdx"),
        ("print mine", "= 12$"),
        ("print counts[0]", r"\{17, 18, 19\}"),
        ("whatis cells", r"Pair \[6\]"),
        ("print cells[3]", r"\{key = 13, weight = 2\}"),
        ("print total", "= 7$"),
        ("print scale", r"\{0.5, 2\}"),
        ("info cuda shared counts", r"\[0\]\[0\] 17 18 19$", r"\[1\]\[0\] -- -- --$"),
        ("continue", "exited with code 0102"),
    )


def test_a_missing_gdb_is_named():
    done = execute(CUEMU, "debug", "--gdb=no-such-gdb", FORUM)
    assert done.returncode == 2
    assert "cannot find 'no-such-gdb'" in done.stderr


def test_the_script_works_through_the_machine_interface(forum):
    """As VS Code drives gdb. Its steps bypass the script's hooks."""
    script = execute(CUEMU, "debug", "--script").stdout.strip()
    gdb = subprocess.Popen(
        ["gdb", "-nx", "--interpreter=mi", forum],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    def ask(command, until=("^done", "^error")):
        print(command, file=gdb.stdin, flush=True)
        return next(line for line in gdb.stdout if line.startswith(until))

    with gdb:
        ask(f'-interpreter-exec console "source {script}"')
        ask(f'-break-insert -c "threadIdx.x == 3 && threadIdx.y == 0" {FORUM.name}:11')
        assert 'line="11"' in ask("-exec-run", ("*stopped", "^error"))
        assert 'line="12"' in ask("-exec-next", ("*stopped", "^error"))
        assert 'value="31.5"' in ask("-data-evaluate-expression samples[63]")
        ask('-interpreter-exec console "cuda thread 7"')
        assert 'value="7"' in ask("-data-evaluate-expression threadIdx.x")
        assert 'name="slot",value="3"' in ask("-exec-continue", ("*stopped", "^error"))
        assert 'value="1"' in ask("-data-evaluate-expression blockIdx.x")

"""Scripted runs of `cuemu debug`."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from subprocess import PIPE, STDOUT

import pytest
from harness import CUEMU, NVCC, ROOT, TIMEOUT, build, execute

pytestmark = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")

SAMPLE = ROOT / "samples" / "template_extern_shared_ok.cu"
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
STUCK = """\
    __device__ int flag;
    __global__ void stuck() {
      int mine = 10 * threadIdx.x;
      if (mine == 0) __syncthreads();
      else __syncthreads();
      while (atomicAdd(&flag, 0) == 0) {}
    }
    int main() { stuck<<<1, 4>>>(); }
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
def sample(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sample"), SAMPLE, "-g", "-G").path


def test_next_crosses_a_barrier_in_one_step_and_shows_the_template_array():
    expect(
        SAMPLE,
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


def test_parked_and_future_threads(sample):
    expect(
        sample,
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


def test_watchpoint_on_a_shared_cell(sample):
    expect(
        sample,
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


def test_carved_arrays_are_shown_under_their_names():
    expect(
        ROOT / "tests" / "cases" / "faults" / "carve_clobber_bug.cu",
        ("run", r"'tile\[64\]' is where 'weights\[0\]' starts"),
        ("info cuda shared", r"extern int pool\[136\]", r"^int tile\[64\] at byte 0 of pool: 64 "),
        ("info cuda shared weights", r"\Aint weights\[72\] at byte 256 of pool: 64 of 72"),
    )


def test_a_missing_gdb_is_named():
    done = execute(CUEMU, "debug", "--gdb=no-such-gdb", SAMPLE)
    assert done.returncode == 2
    assert "cannot find 'no-such-gdb'" in done.stderr


def test_watchpoints_pass_over_fresh_memory_and_end_with_the_run(sample):
    expect(
        sample,
        ("tbreak 10",),
        ("run",),
        ("watch samples[5] if threadIdx.x == 5",),
        ("continue", "New value = 2.5"),
        ("continue", "New value = 3$", r"block \(0,1,0\), thread \(5,0,0\)"),
        ("tbreak 10",),
        ("run", "Watchpoint 2 deleted", "Temporary breakpoint 3"),
        ("print warpSize", "= 32$"),
    )


def test_stuck_threads_can_be_inspected(tmp_path):
    expect(
        build(tmp_path, STUCK, "-g", "-G").path,
        ("run", r"\[barrier-divergence\]"),
        ("info cuda barriers", r":4 +1 of 4 +\(0,0,0\)", r":5 +3 of 4 +\(1,0,0\)\n\Z"),
        ("continue", r"\[deadlock\]", r"^6\s+while"),
        ("cuda thread 2",),
        ("print mine", "= 20$"),
    )


def test_halves_padding_and_a_dynamic_array_of_rows(tmp_path):
    source = """\
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        struct Padded { double value; int tag; };
        extern __shared__ unsigned short rows[][2];
        __global__ void fill() {
          __shared__ Padded cells[2];
          __shared__ __half half;
          __shared__ __nv_bfloat16 brain;
          cells[0].value = cells[1].value = 0.5, cells[0].tag = 1;
          half = 1.5f, brain = -3.0f, rows[1][0] = 65000;
          __syncthreads();
        }
        int main() { fill<<<1, 1, 12>>>(); }
    """
    expect(
        build(tmp_path, source, "-g", "-G").path,
        ("break 11",),
        ("run",),
        ("print half", "= 1.5$"),
        ("print brain", "= -3$"),
        ("info cuda shared cells", r"tag = 1\} \{value = 0.5, tag = -?\d+\}\?$"),
        ("info cuda shared rows", r"unsigned short rows\[3\]\[2\]", r"\[1\]\[0\] 65000 +--$"),
    )


def test_a_build_without_variables_says_so(tmp_path):
    expect(
        build(tmp_path, TYPES).path,
        ("run", r"\[shared-oob\]", "Not built as CUDA C.. with -g -G"),
        ("info cuda shared counts", r"\[0\]\[0\] 17 18 19$"),
    )


def test_shared_arrays_of_plain_c():
    expect(
        ROOT / "samples" / "plain_c_reverse.c",
        ("break 14",),
        ("run",),
        ("info cuda shared", r"int tile\[64\]: 64 of 64 written", r"\[56\] 56 57 "),
    )


@contextmanager
def vs_code(program):
    """Starts gdb as VS Code does with the manual's launch.json. Gives a function that asks it."""
    manual = (ROOT / "docs" / "debugging.md").read_text()
    (launch,) = json.loads(re.search("```json(.*?)```", manual, re.DOTALL)[1])["configurations"]
    script = execute(CUEMU, "debug", "--script").stdout.strip()
    command = ["timeout", str(TIMEOUT), "gdb", "-nx", "--interpreter=mi"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True) as gdb:

        def ask(request):
            if not request.startswith("-"):
                request = f'-interpreter-exec console "{request}"'
            print(request, file=gdb.stdin, flush=True)
            end = "*stopped," if request.startswith("-exec") else "^done"
            answer = next(line for line in gdb.stdout if line.startswith((end, "^error")))
            assert answer.startswith(end), (request, answer)
            return answer

        ask("-gdb-set mi-async on")
        for setup in launch["setupCommands"]:
            ask(re.sub(r"/\S+/cuemu_gdb.py", script, setup["text"]))
        ask(f"-file-exec-and-symbols {program}")
        yield ask


def test_vs_codes_buttons_stay_in_the_thread(sample):
    with vs_code(sample) as ask:
        ask(f"-break-insert -f {SAMPLE.name}:11")
        assert 'line="11"' in ask("-exec-run")
        assert 'type="float [512]"' in ask('-var-create tile * "samples"')
        assert re.search('"slot",value="0".*line="12"', ask("-exec-next --thread 2"))
        assert 'value="31.5"' in ask("-var-list-children --simple-values tile 63 64")
        ask("cuda thread 7")
        assert re.search('"slot",value="7".*line="12"', ask("-exec-next --thread 2"))
        assert 'value="0"' in ask("-data-evaluate-expression blockIdx.x")
        assert 'line="11"' in ask("-exec-continue")
        assert 'value="1"' in ask("-data-evaluate-expression blockIdx.x")


def test_vs_code_shows_a_finding_at_its_line(tmp_path):
    source = tmp_path / "types.cu"
    source.write_text(TYPES)
    assert execute(NVCC, "-g", "-G", source.name, "-o", "app", cwd=tmp_path).returncode == 0
    with vs_code(tmp_path / "app") as ask:
        assert 'thread-id="2"' in ask("-exec-run")
        stack = ask("-stack-list-frames --thread 2 0 1000")
        top = re.search(r'level="(\d+)".*?file="(.*?)",line="(\d+)"', stack)
        assert top.groups()[1:] == (str(source), "16")
        variables = ask(f"-stack-list-variables --thread 2 --frame {top[1]} 1")
        assert '{name="mine",value="12"}' in variables


def test_break_on_launch_lanes_and_devices(tmp_path):
    source = TYPES.replace("fill<<<2,", "for (int i = 0; i < 3; i++) fill<<<2,").replace(
        "counts[1][mine]", "counts[1][0]"
    )
    source = source.replace("__global__", "template <int = 1> __global__")
    first_thread = r"kernel {} fill<1>\(int\*\), block \(0,0,0\), thread \(0,0,0\)"
    expect(
        build(tmp_path, source, "-g", "-G").path,
        ("info cuda devices", "No CUDA devices"),
        ("set cuda break_on_launch application",),
        ("show cuda break_on_launch", "'application'"),
        ("run", first_thread.format(0), r"^12\s+int mine"),
        ("info cuda devices", r"0 +cuemu CPU emulator +sm_90 +4 +64 +32$"),
        ("cuda thread 2",),
        (
            "info cuda lanes",
            r"0 +\(0,0,0\) +at barrier +\S+:7$",
            r"^\* +2 +\(2,0,0\) +running",
            r"3 +\(3,0,0\) +not started\n\Z",
        ),
        ("continue", first_thread.format(1)),
        ("set cuda break_on_launch none",),
        ("continue", "exited normally"),
    )


def test_a_switch_builds_for_the_debugger(tmp_path):
    source = """
        __device__ int result;
        __global__ void pick(int which) {
          switch (which) {
          case 0: { int doubled = which; result = 2 * doubled; break; }
          case 1: { int kept = which; result = kept; break; }
          }
        }
        int main() { pick<<<1, 1>>>(1); return cudaDeviceSynchronize(); }
    """
    assert build(tmp_path, source, "-G").run().status == 0

"""Making recordings and bundles.

The GPU side runs here too: behind another name, cuemu-nvcc stands in for NVIDIA's nvcc, so the
real recorder is built and wraps the emulator's API.
"""

import os
import shutil
import signal
import subprocess

import pytest
from comparing import DATA, compare, of_kind, read_records, record_on_cpu, refusal
from harness import CUEMU, NVCC, ROOT, TIMEOUT, build, execute

SMALL = ROOT / "samples/left_neighbour_bug.cu"
# It says when it has launched, and then waits for its input to end.
OLD = (ROOT / "tests/recordings/order.rec").read_bytes()
PATIENT = """\
    __global__ void fill(int *out) { *out = 1; }
    int main() {
      int *out;
      cudaMallocManaged(&out, 4);
      fill<<<1, 1>>>(out);
      puts("launched");
      fflush(stdout);
      getchar();
    }
"""


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def gpu(tmp_path):
    """The environment of a machine with a GPU."""
    nvcc = script(tmp_path / "mock-nvcc", f'[ "$1" = --version ] || exec "{NVCC}" "$@"')
    return {"NVCC": nvcc, "CUEMU_OPTIONS": "--fast", "CUEMU_PATIENCE": "1"}


def record_on_gpu(folder, environment, *words):
    done = execute(CUEMU, "record", "--gpu", "-o", "gpu.rec", *words, cwd=folder, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout, read_records(folder / "gpu.rec")


def test_recorder_waits_neither_in_a_capture_nor_for_ever(tmp_path, gpu):
    output, records = record_on_gpu(tmp_path, gpu, DATA / "streams.cu")
    assert output == "115, cudaSuccess\n"
    launches = [(r["state"], "graph" in r) for r in of_kind(records, "launch")]
    assert launches == [("waiting", False), ("done", False), ("capturing", False), ("done", True)]


def test_only_changed_chunks_are_stored(tmp_path, gpu):
    (tmp_path / "a.cu").write_text("""
        extern "C" int readable_name() { return 3; }  // as the recorder names a function of its own
        __global__ void bump(int *out, const int *table) { out[20000] += table[5]; }
        int main() {
          int *table, *out;
          cudaMalloc(&table, 1 << 18);
          cudaMalloc(&out, 1 << 18);
          cudaMemset(table, 1, 1 << 18);
          for (int i = 0; i < 3; i++) bump<<<1, dim3(1, 1, 1), 16>>>(out, table);
          return readable_name();
        }""")
    _, records = record_on_gpu(tmp_path, gpu, "a.cu", "--", "two words", "")
    chunks = [(r["id"], r["offset"] >> 16) for r in of_kind(records, "data")]
    assert chunks == [(0, 0), (0, 1), (0, 2), (0, 3), (1, 1), (1, 1), (1, 1)]
    assert [r["shared"] for r in of_kind(records, "kernel")] == [16] * 3
    assert of_kind(records, "arguments")[0]["payload"] == b"two words\0\0"
    assert records[-1] == {"record": "end", "exit": 3}


def test_emulator_stores_an_unchanged_buffer_once(tmp_path):
    source = """\
        __global__ void peek(int *out, const int *noise) { *out += noise[0] & 1; }
        int main(int, char **argv) {
          int *noise, *out;
          cudaMallocManaged(&noise, 4 << 20);
          cudaMallocManaged(&out, 4);
          for (int i = 0; i < 1 << 20; i++) noise[i] = rand();
          *out = 0;
          for (int i = atoi(argv[1]); i--;) peek<<<1, 1>>>(out, noise);
          cudaDeviceSynchronize();
        }
    """
    program = build(tmp_path, source).path
    once, often = (record_on_cpu(tmp_path / f"{n}.rec", program, "--", n) for n in (1, 10))
    assert often.stat().st_size - once.stat().st_size < 10_000 < 3 << 20 < once.stat().st_size


def test_both_sides_in_one_command_read_the_same_input(tmp_path, gpu):
    (tmp_path / "a.cu").write_text("""
        __global__ void twice(int *value) { *value *= 2; }
        int main() {
          int *value;
          cudaMallocManaged(&value, 4);
          if (scanf("%d", value) != 1) return 1;
          twice<<<1, 1>>>(value);
          cudaDeviceSynchronize();
          printf("%d\\n", *value);
        }""")
    done = subprocess.run(
        [CUEMU, "compare", "a.cu"],
        cwd=tmp_path,
        env={**os.environ, **gpu},
        input="21\n",
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    assert (done.returncode, done.stdout) == (0, "42\n"), done.stderr
    assert "are alike; 1 launch compared" in done.stderr


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_bundle_carries_odd_files_exactly(tmp_path, gpu, shell):
    mine, theirs = tmp_path / "my work", tmp_path / "friend"
    odd = "d\u00e9j\u00e0 'vu' $(touch made); #1"
    files = {
        f"app/{odd}.cu": b'#include "../up.h"\n#include <far.h>\nint main() {}',
        "up.h": b"// gr\xf6\xdfe\r\n #  include <dash.h>\n",
        "in clude/far.h": 'END_OF_FILE\n\u0101 `x` $y \\\n#include "empty.h"\n\n'.encode(),
        "in clude/dash.h": "E\u0101\n".encode(),
        "in clude/empty.h": b"",
        "app/-data\n.bin": bytes(range(256)),
    }
    for name, contents in {**files, "app/private.h": b"secret"}.items():
        (mine / name).parent.mkdir(parents=True, exist_ok=True)
        (mine / name).write_bytes(contents)
    words = [f"{odd}.cu", f"-I{mine}/in clude", '-DA="$b c"', "--", "-data\n.bin", "*"]
    done = execute(CUEMU, "record", "--bundle", tmp_path / "ask.sh", *words, cwd=mine / "app")
    assert done.returncode == 0 and "in clude/far.h" in done.stderr, done.stderr
    assert b"int main() {}" in (tmp_path / "ask.sh").read_bytes()
    shutil.rmtree(mine)
    theirs.mkdir()

    # For the program itself, this nvcc keeps what it was given and builds one that reads the data.
    (tmp_path / "cat.cu").write_text("""
        int main(int, char **argv) { printf("%d %s", fgetc(fopen(argv[1], "r")), argv[2]); }""")
    spy = f"""
        case $* in *-DA=*)
          cp -R .. "{tmp_path}/seen"
          printf '%s\\n' "$1" "$4" >"{tmp_path}/words"
          test -f "$3/far.h" || exit 1
          shift 4
          set -- "{tmp_path}/cat.cu" "$@"
        esac
        exec "{gpu["NVCC"]}" "$@"
    """
    environment = {**gpu, "NVCC": script(tmp_path / "spy", spy)}
    done = execute(shell, tmp_path / "ask.sh", cwd=theirs, env=environment)
    assert (done.returncode, done.stdout) == (0, "0 *"), done.stderr
    seen = tmp_path / "seen"
    assert {str(p.relative_to(seen)): p.read_bytes() for p in seen.rglob("*.*")} == files
    assert (tmp_path / "words").read_text() == f'{odd}.cu\n-DA="$b c"\n'
    assert os.listdir(theirs) == ["gpu.rec"]
    assert not list(tmp_path.rglob("made"))


@pytest.mark.parametrize("command", [("record", "--gpu", "-o", "gpu.rec"), ("compare",)])
def test_no_nvcc_or_no_gpu_points_to_the_bundle(tmp_path, gpu, command):
    (tmp_path / "out").mkdir()
    without_gpu = """
        [ "$1" = --version ] && exit
        for last; do :; done
        printf '#!/bin/sh\\necho no CUDA-capable device is detected; exit 1' >"$last"
        chmod +x "$last"
    """
    for nvcc, cause in [
        (str(tmp_path / "missing"), "not NVIDIA's nvcc"),
        (str(NVCC), "not NVIDIA's nvcc"),
        (script(tmp_path / "nvcc", without_gpu), "no usable GPU (no CUDA-capable device"),
    ]:
        message = refusal(*command, SMALL, cwd=tmp_path / "out", env={"NVCC": nvcc})
        assert cause in message and f"cuemu record --bundle ask.sh {SMALL}" in message
    assert not os.listdir(tmp_path / "out")


@pytest.mark.parametrize("side", ["--cpu", "--gpu"])
def test_an_interrupted_recording_leaves_the_old_one(tmp_path, gpu, side):
    out = tmp_path / "out"
    out.mkdir()
    (out / "a.rec").write_bytes(OLD)
    (tmp_path / "a.cu").write_text(PATIENT)
    with subprocess.Popen(
        [CUEMU, "record", side, "-o", out / "a.rec", tmp_path / "a.cu"],
        env={**os.environ, **gpu},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        assert process.stdout.readline() == b"launched\n"
        assert (out / "a.rec").read_bytes() == OLD
        os.killpg(process.pid, signal.SIGTERM)
        process.stdout.read()
    assert os.listdir(out) == ["a.rec"] and (out / "a.rec").read_bytes() == OLD


def test_a_failed_build_leaves_the_old_recording(tmp_path, gpu):
    (tmp_path / "a.rec").write_bytes(OLD)
    (tmp_path / "a.cu").write_text("int main() { return missing; }")
    for side in ("--cpu", "--gpu"):
        assert "missing" in refusal("record", side, "-o", "a.rec", "a.cu", cwd=tmp_path, env=gpu)
    assert [p.read_bytes() for p in tmp_path.glob("a.rec*")] == [OLD]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o a.rec a.cu", "say one of"),
        ("--cpu --gpu -o a.rec a.cu", "say one of"),
        ("--gpu a.cu", "-o FILE"),
        ("--gpu -o a.rec --seed=1 a.cu", "needs --cpu"),
        ("--gpu -o a.rec missing.cu", "cannot read 'missing.cu'"),
        ("--gpu -o a.rec ./app", "source files"),
        ("--gpu -o a.cu a.cu", "would overwrite"),
        ("--gpu -o no/a.rec a.cu", "cannot write 'no/a.rec'"),
        ("--gpu -o pipe a.cu", "not an ordinary file"),
        ("--bundle pipe a.cu", "not an ordinary file"),
        ("--bundle a.h a.cu", "would overwrite"),
        ("--cpu -o a.h a.cu", "would overwrite"),
        ("--bundle -o ask.sh a.cu", "'-o' is no name"),
        ("--bundle ask.sh a.cu lib.o", "compiled already"),
    ],
)
def test_bad_usage(tmp_path, words, cause):
    (tmp_path / "a.cu").write_text('#include "a.h"')
    (tmp_path / "a.h").write_text("kept")
    os.mkfifo(tmp_path / "pipe")
    assert cause in refusal("record", *words.split(), cwd=tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["a.cu", "a.h", "pipe"]
    assert (tmp_path / "a.h").read_text() == "kept"


def has_gpu():
    listed = execute("nvidia-smi", "-L").stdout if shutil.which("nvidia-smi") else ""
    return "GPU 0" in listed and "cuemu" not in listed


def test_on_a_real_gpu(tmp_path):
    if not has_gpu():
        pytest.skip("there is no NVIDIA GPU")
    verdict = compare(tmp_path, DATA / "kinds.cu")
    assert verdict.is_alike() and verdict.report["launches_compared"] == 7

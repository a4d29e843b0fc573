"""No output replaces a file of the user's."""

import json
import shutil

import pytest
from harness import BUILD, ROOT, build, execute

FILES = {
    "main.cu": "int main() { cudaFree(0); }\n",
    "kernels.cu": "__global__ void k() {}\n",
    "empty.cuh": "",
    "numbers.txt": "1 2 3\n",
    "data.json": '{"size": 3}\n',
    "lines.json": "not quite JSON\n",
    "grades.csv": "name,mark\n",
    "index.html": "<!doctype html>\n<title>My page on cuemu replay</title>\n",
    "notes.txt": "========= My notes\n",
    "train.log": "epoch 1\n",
    "takes.rec": "take 1\n",
    "table.def": "// note: a header\n",
    "table": "// note: a header\n",
    "tables.cu": '#include "table.def"\n#include "table"\nint main() {}\n',
    "tables.c": '#include <cuda_runtime.h>\n#include "table"\n__global__ void k(void) {}\n',
    "flags.txt": "-O2\n",
    "old.json": '{"format": 1, "findings": []}\n',
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("outputs"), FILES["main.cu"])


@pytest.fixture
def shell(program, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    shutil.copy(program.path, tmp_path / "app")
    (tmp_path / "link.html").symlink_to("kernels.cu")
    return lambda line: execute("bash", "-c", f"PATH={BUILD}/bin:$PATH; {line}", cwd=tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "cuemu run --json kernels.cu main.cu",
        "cuemu run --sarif empty.cuh main.cu",
        "cuemu run --trace link.html main.cu",
        "cuemu run --json app app",
        "cuemu run --json numbers.txt app",
        "cuemu run --json data.json app",
        "cuemu run --json lines.json app -- --input=lines.json",
        "cuemu run --json lines.json app <lines.json",
        "cuemu explore --json lines.json --input lines.json app",
        "cuemu explore --sarif kernels.cu main.cu",
        "cuemu compare --json kernels.cu --against=a.rec main.cu",
        "cuemu record --cpu -o numbers.txt app",
        "cuemu record --bundle app main.cu",
        f"cuemu grade -o . {ROOT}/samples/grading/assignment.ini {ROOT}/samples/grading/submissions",
        "cuemu debug --json kernels.cu main.cu",
        "cuemu merge -o kernels.cu old.json",
        "cuemu merge --sarif old.json old.json",
        "cuemu sanitize --log-file app ./app",
        "cuemu sanitize --log-file numbers.txt ./app",
        "CUEMU_OPTIONS=--json=kernels.cu ./app",
        "CUEMU_OPTIONS=--sarif=app ./app",
        "CUEMU_OPTIONS=--trace=link.html ./app",
        "cuemu run --trace=index.html app",
        "cuemu run --json=lines.json app",
        "cuemu sanitize --log-file notes.txt ./app",
        "cuemu sanitize --log-file train.log ./app",
        "cuemu record --cpu -o takes.rec app",
        "cuemu-nvcc -c tables.cu -o table.def",
        "cuemu-nvcc -c tables.c -o table",
        "cuemu-nvcc -M tables.cu -MF table",
        "cuemu-nvcc -c main.cu --options-file flags.txt -o flags.txt",
        "cuemu-nvcc -c main.cu -MD -MF app",
        "cuemu-nvcc -c main.cu -Xcompiler -MD,-MF,kernels.cu",
        "cuemu-nvcc -c main.cu -Xcompiler '\"-Wp,-MD,kernels.cu\"'",
        "cuemu-nvcc main.cu -Xlinker -Map=kernels.cu",
        "cuemu-nvcc main.cu -Xlinker -Map,app",
        "cuemu-nvcc -o kernels.cu main.cu",
        "cuemu-nvcc -E -o kernels.cu main.cu",
        "cuemu-nvcc -c -MD -MF main.cu main.cu",
        "cuemu-nvcc -M -MF empty.cuh main.cu",
    ],
)
def test_refused(shell, tmp_path, line):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = shell(line)
    assert done.returncode and "would overwrite" in done.stderr, done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "line",
    [
        "cuemu run --json out --sarif other app",
        "CUEMU_OPTIONS=--json=out ./app",
        "cuemu record --cpu -o out app",
        "cuemu record --bundle out main.cu",
        "cuemu sanitize --log-file out ./app",
        "cuemu merge -o out old.json",
        "cuemu-nvcc -c main.cu -Xcompiler -MD,-MF,out && grep -q main.cu out",
        "cuemu-nvcc main.cu -Xlinker -Map=out",
        "cuemu-nvcc -E -o out.cu main.cu && cp out.cu out",
        "cuemu-nvcc -cuda -o out.cpp main.cu && cp out.cpp out",
    ],
)
def test_an_earlier_output_is_replaced(shell, tmp_path, line):
    done = shell(f"touch out && {line} && {line}")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out").read_bytes()


def test_a_page_and_a_quiet_log_are_replaced(tmp_path):
    racy = "__global__ void k(int *p) { *p = threadIdx.x; }\n"
    main = "int main() { int *p; cudaMalloc(&p, 4); k<<<1, 2>>>(p); cudaFree(p); }\n"
    app = build(tmp_path, racy + main).path
    for words in ["run", "--trace=page.html"], ["sanitize", "--quiet", "--log-file=log"]:
        for _ in range(2):
            done = execute(BUILD / "bin/cuemu", *words, app, cwd=tmp_path)
            assert done.returncode == 66, done.stderr
    assert (tmp_path / "page.html").stat().st_size and (tmp_path / "log").stat().st_size


def test_standard_output_and_pipes_get_one_report(shell):
    for line in "cuemu run --json=/dev/stdout app", "cuemu run --json >(cat) app | cat":
        assert json.loads(shell(line).stdout)["complete"]
    done = shell("{ echo first; CUEMU_OPTIONS=--json=/dev/stdout ./app; } >out; cat out")
    assert json.loads(done.stdout.removeprefix("first\n"))["complete"]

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
        "cuemu-nvcc -E -o out.cu main.cu && cp out.cu out",
        "cuemu-nvcc -cuda -o out.cpp main.cu && cp out.cpp out",
    ],
)
def test_an_earlier_output_is_replaced(shell, tmp_path, line):
    done = shell(f"touch out && {line} && {line}")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out").read_bytes()


def test_standard_output_and_pipes_get_one_report(shell):
    for line in "cuemu run --json=/dev/stdout app", "cuemu run --json >(cat) app | cat":
        assert json.loads(shell(line).stdout)["complete"]
    done = shell("{ echo first; CUEMU_OPTIONS=--json=/dev/stdout ./app; } >out; cat out")
    assert json.loads(done.stdout.removeprefix("first\n"))["complete"]

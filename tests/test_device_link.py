"""With -rdc=true, the device link finds device code wherever the linker finds objects."""

import pytest
from harness import NVCC, Program, execute

SOURCES = {
    "one": "__device__ int one() { return 1; }",
    "two": "__device__ int two() { return 2; }",
    "main": """
        #include <cstdio>
        __device__ int one(), two();
        __global__ void k() { printf("%d\\n", one() + two()); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }
    """,
}


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    for name, text in SOURCES.items():
        (folder / f"{name}.cu").write_text(text)
        assert execute(NVCC, "-dc", f"{name}.cu", cwd=folder).returncode == 0
    (folder / "odd.txt").write_text("odd")
    return folder


@pytest.mark.parametrize(
    ("command", "joined"),
    [(["ar", "rcs", "both.a", "odd.txt"], "both.a"), (["ld", "-r", "-o", "both.o"], "both.o")],
)
def test_objects_that_were_joined(objects, command, joined):
    assert execute(*command, "one.o", "two.o", cwd=objects).returncode == 0
    done = execute(NVCC, "main.o", joined, "-o", "program", cwd=objects)
    assert done.returncode == 0, done.stderr
    assert Program(objects / "program").run().stdout == "3\n"


def test_device_code_of_another_version_is_named(objects):
    magic = b"\x7fcuemu-rdc\1\2\3\4\5\0"
    other = (objects / "one.o").read_bytes().replace(magic + b"\2", magic + b"\1")
    (objects / "other.o").write_bytes(other)
    done = execute(NVCC, "main.o", "other.o", "two.o", "-o", "program", cwd=objects)
    assert "'other.o' is damaged, or from another version of cuemu" in done.stderr

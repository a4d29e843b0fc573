"""The Python package, with nothing but ctypes. test_python_packages.py has the real packages."""

import json
import os
import sys
import textwrap

import pytest
from harness import BUILD, CUEMU, FINDINGS_STATUS, NVCC, execute

IMPORTABLE = {"PYTHONPATH": str(BUILD / "lib/cuemu/python"), "PYTHONDONTWRITEBYTECODE": "1"}
KERNEL = """
extern "C" __global__ void reverse(int *out, int waits) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (waits) __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
"""
DRIVER = """
from ctypes import CDLL, addressof, byref, c_int, c_size_t, c_void_p
cuda = CDLL("libcuda.so.1")
context, module, kernel, memory = c_void_p(), c_void_p(), c_void_p(), c_void_p()
assert not cuda.cuInit(0) and not cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
assert not cuda.cuCtxSetCurrent(context) and not cuda.cuModuleLoad(byref(module), b"k.cubin")
assert not cuda.cuModuleGetFunction(byref(kernel), module, b"reverse")
assert not cuda.cuMemAlloc(byref(memory), c_size_t(256))
def reverse(waits, threads=64):
    waits, out = c_int(waits), (c_int * 64)()
    arguments = (c_void_p * 2)(addressof(memory), addressof(waits))
    assert not cuda.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, None, arguments, None)
    assert not cuda.cuMemcpyDtoH(out, memory, c_size_t(256))
    return out[0]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The kernel's source is gone, so a report can only have it from the module."""
    folder = tmp_path_factory.mktemp("python")
    (folder / "k.cu").write_text(KERNEL)
    assert execute(NVCC, "-cubin", "k.cu", cwd=folder).returncode == 0
    (folder / "k.cu").unlink()
    (folder / "driver.py").write_text(DRIVER)
    return folder


def script(folder, name, text):
    (folder / name).write_text(textwrap.dedent(text))
    return name


def run(folder, *words):
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    return execute(CUEMU, "run", *words, cwd=folder, env={"PATH": path})


def test_a_clean_script_keeps_its_arguments_output_and_status(folder):
    text = "import sys, driver\nprint(__name__, sys.argv, driver.reverse(1))\nsys.exit(3)"
    done = run(folder, script(folder, "clean.py", text), "--", "a b")
    assert (done.returncode, done.stderr) == (3, "")
    assert done.stdout == "__main__ ['clean.py', 'a b'] 63\n"


def test_a_finding_follows_its_launch_with_the_embedded_source(folder):
    text = "import sys, driver\ndriver.reverse(0)\nprint('later', file=sys.stderr)"
    done = run(folder, script(folder, "race.py", text))
    assert done.returncode == FINDINGS_STATUS
    assert "    4 |   tile[threadIdx.x] = threadIdx.x;" in done.stderr.split("later")[0]


def test_an_allocation_has_its_python_line(folder):
    name = script(folder, "past.py", "import driver\ndriver.reverse(1, threads=65)")
    run(folder, "--json=past.json", name)
    findings = json.loads((folder / "past.json").read_text())["findings"]
    sites = [site for f in findings if f["kind"] == "global-oob" for site in f["sites"]]
    assert ("driver.py", 8) in [(site["file"], site["line"]) for site in sites]


def test_a_child_process_is_checked_too(folder):
    text = """
        import subprocess, sys
        subprocess.run([sys.executable, "-c", "import driver; driver.reverse(0)"])"""
    assert run(folder, script(folder, "parent.py", text)).returncode == FINDINGS_STATUS
    done = execute(sys.executable, "-c", "import cuemu, parent", cwd=folder, env=IMPORTABLE)
    assert done.returncode == FINDINGS_STATUS


@pytest.mark.parametrize(
    ("words", "message"),
    [(["none.py"], "cannot read 'none.py'"), (["driver.py", "-O2"], "go after --")],
)
def test_bad_command_lines(folder, words, message):
    done = run(folder, *words)
    assert done.returncode == 2
    assert message in done.stderr


def test_only_findings_that_are_never_taken_decide_the_status(folder):
    text = """
        import sys, cuemu, driver
        for _ in range(2):
            driver.reverse(0)
            print("shared-race" in [f["kind"] for f in cuemu.take_findings()], cuemu.take_findings())
        driver.reverse(int(sys.argv[1]))"""
    name = script(folder, "taking.py", text)
    for waits, status in [(1, 0), (0, FINDINGS_STATUS)]:
        done = execute(sys.executable, name, waits, cwd=folder, env=IMPORTABLE)
        assert (done.returncode, done.stdout) == (status, "True []\n" * 2)


def test_pytest_fails_each_test_that_has_an_error(folder):
    text = """
        from driver import reverse
        def test_clean(): assert reverse(1) == 63
        def test_race(): reverse(0)
        def test_same_race(): reverse(0)
        def test_expected(cuemu_findings):
            reverse(0)
            assert cuemu_findings()"""
    words = ["-m", "pytest", "-p", "cuemu", "-rf", script(folder, "test_kernels.py", text)]
    done = execute(sys.executable, *words, cwd=folder, env=IMPORTABLE)
    assert done.returncode == 1
    assert "2 failed, 2 passed" in done.stdout
    assert "FAILED test_kernels.py::test_same_race" in done.stdout
    assert "error: data race on shared memory" in done.stdout


@pytest.mark.parametrize(("package", "title"), [("cupy", "CuPy"), ("triton", "Triton")])
def test_packages_that_are_out_of_scope_say_so(tmp_path, package, title):
    (tmp_path / f"{package}.py").write_text("print('ran')")
    done = run(tmp_path, script(tmp_path, "user.py", f"import {package}"))
    assert (done.returncode, done.stdout) == (1, "")
    assert f"ImportError: cuemu does not support {title}" in done.stderr

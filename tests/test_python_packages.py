"""Python with the real packages, which .ci/python installs. Each test skips without its own."""

import importlib.util
import json
import os
import re
import sys
import textwrap

import pytest
from harness import BUILD, CUEMU, FINDINGS_STATUS, ROOT, execute

SCRIPTS = ROOT / "tests" / "python"
ENVIRONMENT = {
    "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
    "PYTHONPATH": str(BUILD / "lib/cuemu/python"),
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONWARNINGS": "ignore",
    "PYCUDA_DISABLE_CACHE": "1",
}
REVERSE = """
template <class T> __device__ void reverse(T *values, int waits) {
  __shared__ T tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
  if (waits) __syncthreads();
  values[threadIdx.x] = tile[63 - threadIdx.x];
}
"""
NUMBA_REVERSE = """
import numpy as np
from numba import cuda
@cuda.jit(cache=CACHE)
def reverse(values):
    tile = cuda.shared.array(64, np.int32)
    tile[cuda.grid(1)] = values[cuda.grid(1)]
    values[cuda.grid(1)] = tile[63 - cuda.grid(1)]
"""


def needs(*packages):
    """CUEMU_TEST_PACKAGES names those that have to be there."""
    promised = os.environ.get("CUEMU_TEST_PACKAGES", "").split()
    missing = [p for p in packages if p not in promised and not importlib.util.find_spec(p)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}; .ci/python installs them")


def run(folder, script, *arguments):
    if isinstance(script, str):
        (folder / "script.py").write_text(textwrap.dedent(script))
        script = "script.py"
    words = ["run", "--json=report.json", script, "--", *arguments]
    done = execute(CUEMU, *words, cwd=folder, env=ENVIRONMENT)
    return done, json.loads((folder / "report.json").read_text())["findings"]


def sources(findings, kind):
    return {s["source"].strip() for f in findings if f["kind"] == kind for s in f["sites"]}


@needs("numba_cuda")
def test_correct_numba_kernels(tmp_path):
    words = ["-p", "cuemu", "-p", "no:cacheprovider", "--noconftest"]
    words += ["-W", "error::cuemu._pytest_plugin.CuemuWarning", SCRIPTS / "numba_correct.py"]
    done = execute(sys.executable, "-m", "pytest", *words, cwd=tmp_path, env=ENVIRONMENT)
    assert done.returncode == 0, done.stdout + done.stderr


@needs("numba_cuda")
def test_faulty_numba_kernels(tmp_path):
    script = SCRIPTS / "numba_faulty.py"
    done, findings = run(tmp_path, script)
    assert done.returncode == FINDINGS_STATUS, done.stderr
    errors = [f for f in findings if f["severity"] == "error" and not f["follows"]]
    lines = enumerate(script.read_text().splitlines(), 1)
    marks = [(n, *m.groups()) for n, line in lines if (m := re.search(r"<- (\S+): (.*)", line))]
    for line, kind, words in marks:
        found = [f for f in errors if f["kind"] == kind and f["sites"][0]["line"] == line]
        assert found, (line, done.stderr)
        for site in found[0]["sites"]:
            del site["source"]
        assert words in json.dumps(found[0]), found[0]
    assert len(errors) == len(marks), done.stderr


@needs("numba_cuda")
def test_a_cached_kernel_is_checked_as_the_options_of_each_run_ask(tmp_path):
    text = NUMBA_REVERSE.replace("CACHE", "True") + "reverse[1, 64](np.arange(64))"
    (tmp_path / "script.py").write_text(text)
    words = [CUEMU, "run", "script.py"]
    assert execute(*words, "--fast", cwd=tmp_path, env=ENVIRONMENT).returncode == 0
    assert execute(*words, cwd=tmp_path, env=ENVIRONMENT).returncode == FINDINGS_STATUS


@needs("numba_cuda", "IPython")
def test_a_notebook_shows_findings_under_each_cell(tmp_path):
    launch = "reverse[1, 64](cuda.to_device(np.arange(64)))"
    cells = ["%load_ext cuemu", NUMBA_REVERSE.replace("CACHE", "False"), launch, "1", launch]
    text = f"""
        import contextlib, io, IPython
        shell = IPython.InteractiveShell.instance()
        for cell in {cells!r}:
            with contextlib.redirect_stderr(io.StringIO()) as shown:
                shell.run_cell(cell + "\\npass", store_history=True).raise_error()
            print("tile[cuda.grid(1)] = values" in shown.getvalue())"""
    environment = {**ENVIRONMENT, "IPYTHONDIR": str(tmp_path)}
    done = execute(sys.executable, "-c", textwrap.dedent(text), cwd=tmp_path, env=environment)
    assert done.stdout.split() == ["False", "False", "True", "False", "True"], done.stderr
    assert "data race" not in done.stderr


@needs("numba_cuda")
def test_numbas_simulator_is_refused(tmp_path):
    environment = {**ENVIRONMENT, "NUMBA_ENABLE_CUDASIM": "1"}
    done = execute(sys.executable, "-c", "import cuemu, numba.cuda", env=environment)
    assert "would run the kernels without cuemu" in done.stderr


@needs("cuda")
def test_cuda_core(tmp_path):
    source = REVERSE + "template <class T> __global__ void k(T *v, int w) { reverse(v, w); }"
    text = f"""
        import numpy as np
        from cuda import core
        device = core.Device()
        device.set_current()
        stream = device.create_stream()
        code = core.Program({source!r}, "c++").compile("cubin", name_expressions=["k<int>"])
        memory = core.LegacyPinnedMemoryResource().allocate(256)
        values = np.from_dlpack(memory).view(np.int32)
        values[:] = range(64)
        for waits in (1, 0):
            shape = core.LaunchConfig(grid=1, block=64)
            core.launch(stream, shape, code.get_kernel("k<int>"), memory, np.int32(waits))
            stream.sync()
            print(values[0])"""
    done, findings = run(tmp_path, text)
    assert (done.returncode, done.stdout.split()[0]) == (FINDINGS_STATUS, "63"), done.stderr
    assert "tile[threadIdx.x] = values[threadIdx.x];" in sources(findings, "shared-race")


@needs("pycuda")
def test_pycuda(tmp_path):
    source = REVERSE + 'extern "C" __global__ void k(float *v, int w) { reverse(v, w); }'
    text = f"""
        import numpy as np, pycuda.autoinit
        from pycuda import compiler, gpuarray
        kernel = compiler.SourceModule({source!r}, no_extern_c=True).get_function("k")
        values = gpuarray.to_gpu(np.arange(64, dtype=np.float32))
        kernel.prepare("Pi").prepared_call((1, 1), (64, 1, 1), values.gpudata, 1)
        print((2 * values).get()[0])
        kernel(values, np.int32(0), block=(64, 1, 1))"""
    done, findings = run(tmp_path, text)
    assert (done.returncode, done.stdout) == (FINDINGS_STATUS, "126.0\n"), done.stderr
    assert "tile[threadIdx.x] = values[threadIdx.x];" in sources(findings, "shared-race")
    assert "leak" not in {f["kind"] for f in findings}

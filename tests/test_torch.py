"""PyTorch extensions. .ci/torch runs this file with the real package."""

import importlib.util
import sys

import pytest
from harness import BUILD, ROOT, build, execute

IMPORTABLE = {"PYTHONPATH": str(BUILD / "lib/cuemu/python"), "PYTHONDONTWRITEBYTECODE": "1"}
HEADER = """
#pragma once
#ifndef TORCH_VALUE
#define TORCH_VALUE 1
#endif
enum { VALUE = TORCH_VALUE };
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_with_pytorch(tmp_path):
    found = importlib.util.find_spec("torch")
    if not found or list(ROOT.joinpath(found.origin).parent.glob("lib/libtorch_cuda*")):
        pytest.skip("needs a CPU build of PyTorch; .ci/torch installs one")
    options = "-q", "--noconftest", "-p", "cuemu", "-p", "no:cacheprovider"
    environment = {**IMPORTABLE, "TORCH_EXTENSIONS_DIR": str(tmp_path)}
    checks = ROOT / "tests/pytorch/checks.py"
    done = execute(sys.executable, "-m", "pytest", *options, checks, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_build_for_gpus_is_refused(tmp_path):
    version = "import types\nversion = types.SimpleNamespace(cuda='13.0', hip=None)\n"
    write(tmp_path, {"torch.py": version + "__version__ = '2.9.0'\ncuda = types.SimpleNamespace()"})
    script = "import cuemu, torch\nif torch.cuda.is_available(): torch.cuda._lazy_init()"
    done = execute(sys.executable, "-c", script, cwd=tmp_path, env=IMPORTABLE)
    assert done.returncode == 1 and "cuemu needs a CPU build of PyTorch" in done.stderr


def test_programs_share_a_precompiled_header_unless_they_configure_it(tmp_path, monkeypatch):
    monkeypatch.setenv("CUEMU_CACHE", str(tmp_path / "cache"))
    write(tmp_path, {"system/torch/types.h": HEADER})

    def value(start, name):
        source = tmp_path / "case.cpp"
        source.write_text(start + "#include <torch/types.h>\nint main() { return VALUE + NAME; }")
        return execute(build(tmp_path, source, "-isystem=system", f"-DNAME={name}").path).returncode

    assert [value("", 10), value("", 20), value("#define TORCH_VALUE 2\n", 30)] == [11, 21, 32]
    assert len(list(tmp_path.glob("cache/headers/*.pch"))) == 1

"""The samples are CUDA, and not a dialect of ours."""

import shutil

import pytest
from harness import ROOT, execute


@pytest.mark.slow
def test_samples_build_with_the_real_nvcc(tmp_path):
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc or "cuemu" in execute(nvcc, "--version").stdout:
        pytest.skip("needs the CUDA Toolkit")
    done = execute(
        nvcc, "-ptx", *ROOT.glob("samples/*.cu"), *ROOT.glob("samples/lessons/*.cu"), cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr

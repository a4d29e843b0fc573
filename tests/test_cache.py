"""`cuemu run` on sources: the compile cache, and what it says about bad input."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import CUEMU, execute


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("CUEMU_CACHE", str(tmp_path / "cache"))


def programs(tmp_path):
    return {p: p.stat().st_ino for p in tmp_path.glob("cache/*/" + "?" * 32)}


def test_cache_is_used_and_never_stale(tmp_path):
    header = tmp_path / "a b.h"
    header.write_text("#define VALUE 1\n")
    (tmp_path / "a.cu").write_text('#include "a b.h"\nint main() { printf("%d", VALUE + MORE); }\n')

    def run(*flags):
        return execute(CUEMU, "run", "a.cu", *flags, cwd=tmp_path).stdout

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, ["-DMORE=10"] * 3)) == ["11"] * 3
    built = programs(tmp_path)
    assert built and run("-DMORE=10") == "11" and programs(tmp_path) == built
    assert stat.S_IMODE((tmp_path / "cache").stat().st_mode) == 0o700

    before = header.stat()
    header.write_text("#define VALUE 2\n")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("-DMORE=10") == "12"
    assert run("-DMORE=20") == "22"


def test_cache_is_bounded(tmp_path):
    for number in range(230):
        entry = tmp_path / "cache" / f"{number:032x}"
        entry.mkdir(parents=True, mode=0o700)
        (entry / "files").touch()
        for path in (entry / "files", entry):
            os.utime(path, (number, number))
    (tmp_path / "a.cu").write_text("int main() {}")
    assert execute(CUEMU, "run", "a.cu", cwd=tmp_path).returncode == 0
    left = sorted(p.name for p in tmp_path.glob("cache/" + "?" * 32))
    assert len(left) == 200 and f"{0:032x}" not in left and f"{229:032x}" in left


def test_cache_that_others_can_write_is_refused(tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o777)
    (tmp_path / "a.cu").write_text("int main() {}")
    done = execute(CUEMU, "run", "a.cu", cwd=tmp_path)
    assert done.returncode == 2 and "other users" in done.stderr


def test_bad_sources(tmp_path):
    (tmp_path / "typo.cu").write_text(
        "\n__global__ void k() { __device__ __shared__ int x; x = y; }\n"
    )
    (tmp_path / "big.cu").write_text("__global__ void k() { __shared__ char a[49153]; a[0] = 0; }")
    for name, complaint in [
        ("missing.cu", "'missing.cu': No such file"),
        ("typo.cu", "typo.cu:2:56: error: use of undeclared identifier 'y'"),
        ("big.cu", "too much shared memory"),
    ]:
        done = execute(CUEMU, "run", name, cwd=tmp_path)
        assert done.returncode == 2 and complaint in done.stderr

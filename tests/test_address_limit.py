"""Clusters and autograders limit a process's addresses with ulimit."""

import pytest
from harness import FINDINGS_STATUS, ROOT, build, execute

CASES = ROOT / "tests/cases"


def under(limit, program, options=""):
    script = f'ulimit {limit} && exec "$0"'
    return execute("bash", "-c", script, program.path, env={"CUEMU_OPTIONS": options})


@pytest.mark.parametrize("name", ["core_device_heap", "api_memory_kinds"])
def test_results_are_the_same(name, tmp_path):
    program = build(tmp_path, CASES / f"conform/{name}.cu")
    for limit, options in [("-v 16000000", ""), ("-v 2000000", "--fast"), ("-d 2000000", "")]:
        done = under(limit, program, options)
        assert (done.returncode, done.stdout) == (0, (CASES / f"conform/{name}.out").read_text())


def test_findings_are_the_same(tmp_path):
    source = """
        __global__ void bytes(char *p) { p[threadIdx.x / 2] = p[4000 + threadIdx.x] ? 1 : threadIdx.x; }
        int main() { char *p; cudaMalloc(&p, 4016); bytes<<<1, 32>>>(p); cudaFree(p); }"""
    program = build(tmp_path, source)
    free, limited = under("-v unlimited", program), under("-v 2000000", program)
    assert limited.returncode == FINDINGS_STATUS and limited.stderr == free.stderr
    assert all(f"[global-{kind}]" in limited.stderr for kind in ("race", "oob", "uninit"))


def test_what_does_not_fit_names_the_limit(tmp_path):
    program = build(tmp_path, "int main() { void *p; cudaMalloc(&p, 900 << 20); }")
    done = under("-v 2000000", program)
    assert done.returncode == 2 and "ulimit -v" in done.stderr

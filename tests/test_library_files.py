"""Which files count as a library's. Only there is a volatile access taken for an atomic."""

import pytest
from harness import build

# Each is a file that only a copy of that library has.
LANDMARKS = ["cub/util_type.cuh", "thrust/detail/config.h", "cuda/std/version"]
HEADER = """\
__device__ void signal_{number}(volatile int *flag) {{ *flag = threadIdx.x; }}
"""


def racy_headers(folder, headers, *flags):
    """Those of the headers in which two threads' volatile stores are reported."""
    source, calls = "", ""
    for number, name in enumerate(headers):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(HEADER.format(number=number))
        source += f'#include "{name}"\n'
        calls += f"signal_{number}(flags + {number});\n"
    source += f"""
        __global__ void k() {{ __shared__ int flags[16]; {calls} }}
        int main() {{ k<<<1, 64>>>(); }}
    """
    findings = build(folder, source, *flags).run().findings("error")
    files = {site["file"] for finding in findings for site in finding["sites"]}
    return [name for name in headers if any(file.endswith(name) for file in files)]


def test_the_name_of_a_folder_hides_no_race(tmp_path):
    folders = ["include/cuda", "include/cub", "include/thrust", "include/cccl", "include/c++"]
    headers = [f"{name}/k.cuh" for name in [*folders, "lib/clang"]] + ["include/curand_mine.h"]
    assert racy_headers(tmp_path, headers, "-isystem", "include") == headers


@pytest.mark.parametrize("flags", [[], ["-rdc=true"]])
def test_a_copy_of_a_library_is_one_wherever_it_lies(tmp_path, flags):
    for name in LANDMARKS:
        (tmp_path / "deps" / name).parent.mkdir(parents=True)
        (tmp_path / "deps" / name).touch()
    theirs = ["deps/cub/agent/a.cuh", "deps/thrust/b.h", "deps/cuda/std/__atomic/c.h"]
    ours = ["deps/mine.cuh", "deps/cuda/kernels.cuh"]
    assert racy_headers(tmp_path, theirs + ours, *flags) == ours

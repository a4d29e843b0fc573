"""The rows of compiler/compat/libraries.c, on small stand-ins for the libraries.

test_library_files.py covers the rows that find a library's files, and test_libraries.py runs
NVIDIA's own code.
"""

import pytest
from harness import NVCC, build, execute

LANDMARKS = ["cub/util_type.cuh", "thrust/detail/config.h"]
NO_TOOLKIT = {"CUEMU_NVIDIA_HEADERS": "none"}


def write(folder, files):
    for name, text in {**dict.fromkeys(LANDMARKS, ""), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(("name", "is_clean"), [("set_operations.h", True), ("merge.h", False)])
def test_only_set_operations_may_read_ahead(tmp_path, name, is_clean):
    header = f"thrust/system/cuda/detail/{name}"
    write(tmp_path, {header: "__device__ void peek(int *key, int *out) { if (*key) *out = 1; }"})
    source = f"""
        #include "{header}"
        __device__ int out;
        __global__ void k() {{ __shared__ int tile[2]; tile[0] = 1; peek(tile + 1, &out); }}
        int main() {{ k<<<1, 1>>>(); }}
    """
    assert (not build(tmp_path, source).run().kinds()) == is_clean


def test_a_move_as_words_keeps_padding_apart(tmp_path):
    """CUB moves objects this way. The general rule for pure copies covers it."""
    source = """
        __device__ int out;
        __device__ void move(void *to, void *from) { *(long *)to = *(long *)from; }
        __global__ void k(int member) {
          __shared__ __align__(8) int from[2], to[2];
          from[0] = 1;
          move(to, from);
          if (to[member]) out = 1;
        }
        int main(int count, char **) { k<<<1, 1>>>(count - 1); }
    """
    program = build(tmp_path, source)
    assert program.run().kinds() == set()
    assert program.run(arguments=["padding"]).kinds() == {"shared-uninit"}


def test_a_look_back_orders_only_kernels_that_compact(tmp_path):
    header = "cub/agent/single_pass_scan_operators.cuh"
    look_back = """
        __device__ void publish(volatile int *count) { *count = 1; }
        __device__ void await(volatile int *count) { while (!*count) {} }
    """
    write(tmp_path, {header: look_back})
    names = ["DeviceSelectSweep", "UniqueAgent", "UniqueByKey", "Scan"]
    source = f'#include "{header}"\n__device__ int data[4], counts[4], kept[4];\n'
    for i, name in enumerate(names):
        source += (
            f"__global__ void {name}() {{ "
            f"if (blockIdx.x == 0) kept[{i}] = data[{i}], publish(counts + {i}); "
            f"else await(counts + {i}), data[{i}] = 1; }}\n"
        )
    source += "int main() { " + "".join(f"{name}<<<2, 1>>>(); " for name in names) + "}\n"
    assert {line for _, line in build(tmp_path, source).run().lines()} == {6}


def test_linking_names_each_unsupported_library():
    titles = {
        "nvblas": "NVBLAS",
        "cufftw": "cuFFTW",
        "cusparse": "cuSPARSE",
        "cusolver": "cuSOLVER",
        "cudnn": "cuDNN",
        "nppc": "NPP",
        "nccl": "NCCL",
        "nvjpeg": "nvJPEG",
        "cupti": "CUPTI",
        "nvidia-ml": "NVML",
    }
    stderr = execute(NVCC, "-dryrun", *(f"-l{name}" for name in titles)).stderr
    for name, title in titles.items():
        assert f"{title} is not supported, so -l{name} is left out" in stderr


def test_the_runtime_stands_in_for_nvidias(tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }")
    done = execute(NVCC, "a.c", "-lcuda", "-lcudart", "-lculibos", "-lnvToolsExt", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_librarys_macros_come_before_our_headers(tmp_path):
    (tmp_path / "a.cu").write_text("")
    macros = ["-DCCCL_A", "-DTHRUST_A", "-DCUB_A", "-DMINE"]
    words = execute(NVCC, "-v", "-E", *macros, "a.cu", cwd=tmp_path).stderr.split()
    assert [macro for macro in macros if macro in words] == macros[:3]


@pytest.mark.parametrize(("header", "warns"), [("cub/a.cuh", False), ("mine/a.cuh", True)])
def test_a_librarys_header_brings_the_standard_ones(tmp_path, header, warns):
    write(tmp_path, {header: "", "a.cu": f'#include "{header}"\nuint8_t byte;\n'})
    done = execute(NVCC, "-c", "a.cu", cwd=tmp_path)
    assert ("add #include <cstdint>" in done.stderr) == warns


def test_a_library_that_needs_cxx17_gets_it(tmp_path):
    text = "#if __cplusplus < 201703\n#error CUB requires at least C++17\n#endif\n"
    (tmp_path / "a.cpp").write_text(text)
    done = execute(NVCC, "-std=c++14", "-c", "a.cpp", cwd=tmp_path)
    assert done.returncode == 0
    assert "is compiled as C++17" in done.stderr


@pytest.mark.parametrize(
    ("header", "note"),
    [
        ("cub/absent.cuh", "pip install nvidia-cuda-cccl"),
        ("curand_absent.h", "pip install nvidia-curand"),
        ("helper_math.h", "NVIDIA's cuda-samples"),
        ("cutil.h", "until CUDA 4.2"),
    ],
)
def test_a_missing_header_says_where_to_get_it(tmp_path, header, note):
    (tmp_path / "a.cpp").write_text(f"#include <{header}>\n")
    assert note in execute(NVCC, "-E", "a.cpp", cwd=tmp_path, env=NO_TOOLKIT).stderr

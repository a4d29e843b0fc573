"""Linking cuBLAS, and what it refuses. The cases tests/cases/libraries/blas_* have its results."""

import shutil

import pytest
from harness import BUILD, NVCC, build, execute

SCALE = """
    #include <cublas_v2.h>
    #include <cuda_runtime.h>
    #include <stdio.h>
    int main(void) {
      float *x, value = 21, two = 2;
      cublasHandle_t handle;
      cublasCreate(&handle);
      cudaMalloc((void **)&x, 2 * sizeof value);
      cublasSetVector(1, sizeof value, &value, 1, x, 1);
      cublasSgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, &two, x, 1, &two, x, 1, x + 1, 1);
      cublasSgemv(handle, CUBLAS_OP_N, 1, 1, &two, x, 1, x, 1, &two, x + 1, 1);
      cublasGetVector(1, sizeof value, x + 1, 1, &value, 1);
      printf("%g\\n", value);
    }
"""


def needed_by(program):
    return execute("readelf", "-d", program).stdout


def test_only_programs_that_compute_need_openblas(tmp_path):
    (tmp_path / "uses.c").write_text(SCALE)
    (tmp_path / "sets_up.c").write_text(
        "#include <cublas_v2.h>\nint main(void) { cublasHandle_t h; return cublasCreate(&h); }"
    )
    for name in ("uses", "sets_up"):
        assert execute(NVCC, "-lcublas", f"{name}.c", "-o", name, cwd=tmp_path).returncode == 0
    assert execute(tmp_path / "uses").stdout == "1050\n"
    timed = execute(tmp_path / "uses", env={"CUEMU_OPTIONS": "--gpu-time"})
    assert "the modelled times leave out the work of 2 library calls" in timed.stderr
    assert "openblas" in needed_by(tmp_path / "uses")
    assert "openblas" not in needed_by(tmp_path / "sets_up")
    forgotten = execute(NVCC, "sets_up.c", cwd=tmp_path)
    assert forgotten.returncode != 0 and "add -lcublas" in forgotten.stderr


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_cmake_finds_the_targets(tmp_path):
    (tmp_path / "a.c").write_text(SCALE)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(scale C)
        find_package(CUDAToolkit REQUIRED)
        add_executable(scale a.c)
        target_link_libraries(scale CUDA::cublas CUDA::cublasLt CUDA::cudart)
    """)
    toolkit = BUILD / "lib/cuemu/toolkit"
    for command in (["-B", "b", f"-DCUDAToolkit_ROOT={toolkit}"], ["--build", "b"]):
        done = execute("cmake", *command, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert execute(tmp_path / "b/scale").stdout == "1050\n"


def test_what_is_refused_is_named(tmp_path):
    source = """
        #include <cublas.h>
        #include <cstdio>
        int main(int, char **words) {
          float *x, host[1] = {};
          cublasAlloc(4, sizeof(float), (void **)&x);
          cublasHandle_t handle;
          cublasCreate_v2(&handle);
          switch (*words[1]) {
          case 'b': cublasSgbmv(handle); break;
          case '8':
            cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 1, host, x, CUDA_R_8F_E4M3, 1, x,
                         CUDA_R_8F_E4M3, 1, host, x, CUDA_R_32F, 1, CUDA_R_32F, CUBLAS_GEMM_DEFAULT);
            break;
          case 'u': cublasSger(2, 2, 1, x, 1, x, 1, x, 1); break;
          case 'o': cublasScopy(5, x, 0, x + 1, 1); break;
          case 'h':
            cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE);
            cublasSscal_v2(handle, 1, host, x, 1);
          }
          printf("%d\\n", cudaDeviceSynchronize());
        }
    """
    program = build(tmp_path, source, "-lcublas", "-w")

    def says(choice, *options):
        run = program.run(*options, arguments=[choice])
        assert run.status != 0
        return run.stdout + run.stderr

    assert ":10: cublasSgbmv: cuemu does not support banded matrices" in says("b")
    assert "cublasGemmEx: cuemu does not support CUDA_R_8F_E4M3 in cuBLAS" in says("8")
    assert "call cublasGetError() after it" in says("u")
    assert "cublasScopy writes 'y' with n = 5, incy = 1" in says("o", "--fast")
    on_host = says("h")
    assert (
        on_host.startswith("700\n") and "the pointer mode is CUBLAS_POINTER_MODE_DEVICE" in on_host
    )

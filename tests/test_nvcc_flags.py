"""cuemu-nvcc's command line."""

import pytest
from harness import BUILD, NVCC, build, execute

SHOW_MACROS = """\
    #include <cstdio>
    #define TEXT(...) #__VA_ARGS__
    #define SHOW(...) TEXT(__VA_ARGS__)
    __global__ void show() {
    #ifdef __CUDA_ARCH__
      printf("%d %s\\n", __CUDA_ARCH__, SHOW(T N PAIR TWICE(3, 4) GONE FIRST LAST HOST));
    #endif
    }
    int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%ld\\n", __cplusplus); }
"""


def nvcc(folder, *words, env=None):
    return execute(NVCC, *words, cwd=folder, env=env)


def test_flags_in_all_their_forms(tmp_path):
    (tmp_path / "show.cu").write_text(SHOW_MACROS)
    (tmp_path / "options").write_text('-DGONE --undefine-macro GONE\r\n"-DTWICE(a,b)=a+b"\r\n')
    done = nvcc(
        tmp_path,
        *["show.cu", "--run", "-oshow", "-DT=float,N=64", "-DPAIR=1,2", "-optf", "options"],
        *["-gencode", "arch=compute_120,code=sm_120", "-gencode=arch=compute_80,code=sm_80"],
        *["--generate-code=arch=compute_75,code=[sm_75,compute_75]", "--std", "c++11", "-m64"],
        *["-Xcompiler", "-Wall,-DHOST=7 -fopt-info", "-Xptxas=-v", "-maxrregcount", "32", "-t0"],
        *["-ccbin", "g++", "--use_fast_math", "-Xlinker", "-z,now", "-lcudart", "-lcublas", "-O3"],
        env={"NVCC_PREPEND_FLAGS": "-DFIRST=1 -DLAST=1", "NVCC_APPEND_FLAGS": "-DLAST=2"},
    )
    assert done.stdout == "800 float 64 1,2 3+4 GONE 1 2 7\n201103\n", done.stderr
    assert "cuBLAS is not supported" in done.stderr
    assert "does not know -fopt-info" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-Wall"], "unknown option '-Wall'"),
        (["-arch=fermi"], "'fermi' is not a GPU architecture"),
        (["-rdc=maybe"], "not 'maybe'"),
        (["-optf", "loop"], "includes itself"),
        (["-optf", "absent"], "cannot read the options file 'absent'"),
        (["\N{EN DASH}o", "x"], "typographic dash"),
        (["-ltoir"], "-ltoir is not supported"),
        (["-o", "a.cu"], "would overwrite the input"),
    ],
)
def test_bad_flags_are_named(tmp_path, words, message):
    (tmp_path / "a.cu").write_text("int main() {}\n")
    (tmp_path / "loop").write_text("-optf loop\n")
    done = nvcc(tmp_path, "a.cu", *words)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_rules_and_preprocessed_text(tmp_path):
    (tmp_path / "a b.h").write_text("#define VALUE 41\n")
    (tmp_path / "device.h").write_text("")
    (tmp_path / "a.cu").write_text(
        '#include "a b.h"\n#ifdef __CUDA_ARCH__\n#include "device.h"\n#endif\nint x = VALUE;\n'
    )
    done = nvcc(tmp_path, "-c", "a.cu", "-MMD", "-MP", "-MT", "goal", "-arch=sm_10")
    assert "current nvcc refuses" in done.stderr
    rule = (tmp_path / "a.d").read_text().replace(" \\\n   ", "").replace("./", "")
    assert rule == "goal : a.cu a\\ b.h device.h\n\na\\ b.h:\n\ndevice.h:\n"
    assert nvcc(tmp_path, "-M", "a.cu").stdout.startswith("a.o : a.cu")
    assert "int x = 41;" in nvcc(tmp_path, "-E", "a.cu").stdout


def test_features_specific_to_an_architecture(tmp_path):
    (tmp_path / "a.cu").write_text("int specific = __CUDA_ARCH_SPECIFIC__;\n")
    assert "specific = 900;" in nvcc(tmp_path, "-E", "a.cu", "-arch=sm_90a").stdout
    assert "specific = 900;" not in nvcc(tmp_path, "-E", "a.cu", "-arch=sm_90").stdout


def test_mpi_wrapper_gives_its_flags(tmp_path):
    (tmp_path / "mpicxx").write_text('#!/bin/sh\n[ "$1" = -show ] && echo g++ -DRANK=5 -lm\n')
    (tmp_path / "mpicxx").chmod(0o755)
    (tmp_path / "a.cu").write_text("int main() { return RANK; }\n")
    assert nvcc(tmp_path, "-ccbin=./mpicxx", "a.cu", "-run").returncode == 5
    assert "cannot ask './mpi-absent'" in nvcc(tmp_path, "-ccbin=./mpi-absent", "a.cu").stderr


def test_host_source_fails_only_when_used(tmp_path):
    (tmp_path / "a.cu").write_text("int main() {}\n")
    done = nvcc(tmp_path, "-cuda", "a.cu")
    assert (done.returncode, "-cuda is not supported" in done.stderr) == (0, True)
    assert "does not support nvcc -cuda" in nvcc(tmp_path, "-x", "c++", "a.cu.cpp.ii").stderr


@pytest.mark.parametrize(
    ("source", "note"),
    [
        ("#include <cublas_v2.h>\ncublasHandle_t handle;", "this file uses cuBLAS"),
        ("int x = cudaFromTheFuture();", "if cudaFromTheFuture is part of CUDA"),
        ("#include <helper_absent.h>", "add the folder Common"),
    ],
)
def test_last_line_says_what_is_missing(tmp_path, source, note):
    (tmp_path / "a.cpp").write_text(source)
    assert note in nvcc(tmp_path, "a.cpp").stderr.splitlines()[-1]


def test_our_headers_win_over_a_toolkit(tmp_path):
    toolkit = tmp_path / "toolkit"
    (toolkit / "thrust").mkdir(parents=True)
    for name in ("cuda_runtime_api.h", "driver_types.h", "cufft.h"):
        (toolkit / name).write_text("#error not ours\n")
    (toolkit / "thrust" / "version.h").write_text("#define THEIRS 1\n")
    (tmp_path / "a.cpp").write_text(
        "#include <cuda_runtime_api.h>\n#include <cufft.h>\n#include <thrust/version.h>\n"
        "int x = THEIRS;\n"
    )
    found = nvcc(tmp_path, "-c", "a.cpp", "-Itoolkit", env={"CUEMU_NVIDIA_HEADERS": ""})
    assert found.returncode == 0, found.stderr
    assert "does not support cuFFT" in found.stderr
    missing = nvcc(tmp_path, "-c", "a.cpp", "-Itoolkit", env={"CUEMU_NVIDIA_HEADERS": "none"})
    assert missing.returncode == 2
    assert "pip install nvidia-cuda-cccl" in missing.stderr


def test_precompiled_prelude_follows_the_flags_and_survives_damage(tmp_path):
    (tmp_path / "a.cu").write_text("int main() { assert(WRONG == 0); return WRONG; }\n")

    def status(*flags):
        done = nvcc(tmp_path, "a.cu", "-run", *flags, env={"CUEMU_CACHE": str(tmp_path / "cache")})
        return done.returncode

    assert [status("-DWRONG=0"), status("-DWRONG=0")] == [0, 0]
    preludes = list((tmp_path / "cache" / "preludes").iterdir())
    assert len(preludes) == 2
    assert all(path.stat().st_size for path in preludes)
    assert status("-DWRONG=3") == 134
    assert status("-DWRONG=3", "-DNDEBUG") == 3
    for path in preludes:
        path.write_bytes(path.read_bytes()[:1000])
    assert status("-DWRONG=0") == 0


def test_openmp(tmp_path):
    if not (BUILD / "lib" / "cuemu" / "libcuemu-openmp.a").exists():
        pytest.skip("LLVM's OpenMP library is not installed")
    source = """\
        #include <omp.h>
        int main() {
          int sum = 0;
        #pragma omp parallel num_threads(4) reduction(+ : sum)
          sum += omp_get_thread_num();
          printf("%d\\n", sum);
        }
    """
    assert build(tmp_path, source, "-Xcompiler", "-fopenmp", "-lgomp").run().stdout == "6\n"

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
        *["-ccbin", "g++", "--use_fast_math", "-Xlinker", "-z,now", "-lcudart", "-lcudnn", "-O3"],
        env={"NVCC_PREPEND_FLAGS": "-DFIRST=1 -DLAST=1", "NVCC_APPEND_FLAGS": "-DLAST=2"},
    )
    assert done.stdout == "800 float 64 1,2 3+4 GONE 1 2 7\n201103\n", done.stderr
    assert "cuDNN is not supported" in done.stderr
    assert "does not know -fopt-info" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-Wall"], "unknown option '-Wall'"),
        (["-arch=fermi"], "'fermi' is not a GPU architecture"),
        (["-gencode", "code=sm_80"], "such as arch=compute_90,code=sm_90"),
        (["-Xcompiler", "-include"], "-include needs a value"),
        (["-rdc=maybe"], "not 'maybe'"),
        (["-optf", "loop"], "includes itself"),
        (["-optf", "absent"], "cannot read the options file 'absent'"),
        (["\N{EN DASH}o", "x"], "typographic dash"),
        (["-optix-ir"], "-optix-ir is not supported"),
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
        ("#include <cudnn.h>\ncudnnHandle_t handle;", "this file uses cuDNN"),
        ("int x = cudaFromTheFuture();", "if cudaFromTheFuture is part of CUDA"),
        ("#include <helper_absent.h>", "add the folder Common"),
    ],
)
def test_last_line_says_what_is_missing(tmp_path, source, note):
    (tmp_path / "a.cpp").write_text(source)
    assert note in nvcc(tmp_path, "a.cpp").stderr.splitlines()[-1]


def test_our_headers_win_over_a_toolkit(tmp_path):
    toolkit = tmp_path / "toolkit"
    (toolkit / "thrust" / "detail").mkdir(parents=True)
    (toolkit / "thrust" / "detail" / "config.h").touch()
    for name in ("cuda_runtime_api.h", "driver_types.h", "cudnn.h"):
        (toolkit / name).write_text("#error not ours\n")
    (toolkit / "thrust" / "version.h").write_text("#define THEIRS 1\n")
    (tmp_path / "a.cpp").write_text(
        "#include <cuda_runtime_api.h>\n#include <cudnn.h>\n#include <thrust/version.h>\n"
        "int x = THEIRS;\n"
    )
    found = nvcc(tmp_path, "-c", "a.cpp", "-Itoolkit", env={"CUEMU_NVIDIA_HEADERS": ""})
    assert found.returncode == 0, found.stderr
    assert "does not support cuDNN" in found.stderr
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
    if not (BUILD / "lib" / "cuemu" / "libcuemu-openmp.a").read_text().startswith("INPUT"):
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


def expand(folder, text, *flags):
    """What the device's side makes of `text`."""
    (folder / "a.cu").write_text(f"BEGIN {text} END\n")
    done = nvcc(folder, "-E", "a.cu", *flags)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split("BEGIN")[-1].split()[:-1])


# The expected values here and below are those of nvcc 13.0.
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-arch=sm_90 -arch=sm_80", "800 800"),
        ("-gencode code=sm_86,arch=compute_80", "800 800"),
        ('-gencode code="sm_90,sm_86",arch="compute_75"', "750 750"),
        ("-gencode arch=compute_100,code=sm_100 -arch=sm_86 -arch=sm_80", "800 800,1000"),
        ("-arch=all-major", "900 750,800,900,1000,1100,1200"),
    ],
)
def test_architectures(tmp_path, flags, expected):
    assert expand(tmp_path, "__CUDA_ARCH__ __CUDA_ARCH_LIST__", *flags.split()) == expected


def test_macros_mean_what_they_mean_to_nvcc(tmp_path):
    flags = [r"-DA=\"hi\"", '-DB="x, y"', r"-DC=1\,2", '-DD=1,E="e",F(x)=[x]', r'-DG="\\n"']
    assert expand(tmp_path, "A B C D E F(3) G", *flags) == r'"hi" "x, y" 1,2 1 "e" [3] "\n"'


def test_host_options_are_one_line_before_nvccs_own(tmp_path):
    for name in ("first", "second", "quoted"):
        (tmp_path / name).mkdir()
    for name, text in [
        ("x.h", "#define X 1"),
        ("y.h", '#define Y 2\n#include <w.h>\n#include "q.h"'),
        ("first/w.h", "#define W first"),
        ("second/w.h", "#define W second"),
        ("quoted/q.h", "#define Q 3"),
    ]:
        (tmp_path / name).write_text(text)
    flags = [
        *["-Isecond", "-DOWN=1", "-Xcompiler", "-include x.h", "-Xcompiler", "-D,B=0,-I,first"],
        *["-Xcompiler", "-include", "-Xcompiler", "y.h", "-Xcompiler=-DOWN=2,-iquote,quoted"],
        *["-Xcompiler", r'"-DP=1,2",-Wp\,-DR=4', "-Xcompiler", r"-DS=\\\"s\\\""],
    ]
    assert expand(tmp_path, "X Y B W OWN Q P R S", *flags) == '1 2 0 first 1 3 1,2 4 "s"'


def test_last_default_stream_wins(tmp_path):
    macro, flags = "CUDA_API_PER_THREAD_DEFAULT_STREAM", ["-default-stream=per-thread"]
    assert expand(tmp_path, macro, "-default-stream=legacy", *flags) == "1"
    assert expand(tmp_path, macro, *flags, "-default-stream=legacy") == macro


@pytest.mark.parametrize(
    ("flags", "flushes"),
    [("--ftz=false --use_fast_math", 0), ("--use_fast_math --ftz=false", 0), ("-use_fast_math", 1)],
)
def test_ftz_beats_fast_math(tmp_path, flags, flushes):
    source = """\
        __global__ void halve(float x) { printf("%d", __float_as_int(x * 0.5f) == 0); }
        int main() { halve<<<1, 1>>>(1.5e-38f); cudaDeviceSynchronize(); }
    """
    assert build(tmp_path, source, *flags.split()).run().stdout == str(flushes)


def test_rule_lists_only_files_with_a_precompiled_prelude_too(tmp_path):
    (tmp_path / "a.cu").write_text("__global__ void k() {}\n")
    for _ in range(2):
        assert nvcc(tmp_path, "-c", "a.cu", "-MMD").returncode == 0
        assert (tmp_path / "a.d").read_text() == "a.o : a.cu\n"


def test_kernels_report_the_architecture_that_was_compiled(tmp_path):
    (tmp_path / "a.cu").write_text("""\
        #include <cuda.h>
        __global__ void k() {}
        int main() {
          cudaFuncAttributes all;
          cudaFuncGetAttributes(&all, k);
          CUfunction handle;
          cudaGetFuncBySymbol(&handle, (void *)k);
          int by_driver;
          cuFuncGetAttribute(&by_driver, CU_FUNC_ATTRIBUTE_PTX_VERSION, handle);
          printf("%d %d %d", all.ptxVersion, by_driver, all.binaryVersion);
        }
    """)
    assert nvcc(tmp_path, "a.cu", "-run", "-arch=sm_80").stdout == "80 80 90"
    assert nvcc(tmp_path, "a.cu", "-dc", "-arch=sm_86").returncode == 0
    assert nvcc(tmp_path, "a.o", "-run").stdout == "86 86 90"

"""cuRAND and cuFFT: what they refuse, and how programs link them. cases/libraries/ has their results."""

import shutil

import pytest
from harness import CUEMU, build, execute

USER = """\
#include <cufft.h>
#include <curand.h>
#include <stdio.h>
int main(void) {
  cufftComplex *values, sum;
  curandGenerator_t generator;
  cufftHandle plan;
  cudaMalloc((void **)&values, 2 * sizeof sum);
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetPseudoRandomGeneratorSeed(generator, 1234);
  curandGenerateUniform(generator, (float *)values, 4);
  cufftPlan1d(&plan, 2, CUFFT_C2C, 1);
  cufftExecC2C(plan, values, values, CUFFT_FORWARD);
  cudaMemcpy(&sum, values, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%.4f %.4f\\n", sum.x, sum.y);
}
"""


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_a_c_project_links_cmakes_targets(tmp_path):
    (tmp_path / "user.c").write_text(USER)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(example C)\nfind_package(CUDAToolkit REQUIRED)\n"
        "add_executable(user user.c)\ntarget_link_libraries(user CUDA::cufft CUDA::curand_static)\n"
    )
    script = 'eval "$("$1" env)" && { cmake -B out && cmake --build out; } >&2 && out/user'
    done = execute("bash", "-c", script, "bash", CUEMU, cwd=tmp_path)
    # A GPU's first four numbers are 0.145468, 0.820181, 0.550399 and 0.294830.
    assert done.stdout == "0.6959 1.1150\n", done.stderr


def test_what_is_lacking_stops_the_run_by_name(tmp_path):
    generator = "curandCreateGenerator(&generator, CURAND_RNG_QUASI_{})"
    on_two = "cufftCreate(&plan), cufftXtSetGPUs(plan, 2, ids), "
    calls = {
        generator.format("SCRAMBLED_SOBOL32"): "scrambled Sobol sequences",
        generator.format("SOBOL32")
        + ", curandGeneratePoisson(generator, 0, 1, 1)": "Poisson values",
        "curandGenerateBinomial(generator, 0, 1, 1, 0.5)": "the binomial distribution",
        "cufftXtSetWorkAreaPolicy(1, CUFFT_WORKAREA_MINIMAL, 0)": "policies for the work area",
        on_two + "cufftMakePlanMany(plan, 1, n, n, 2, 128, n, 2, 128, CUFFT_C2C, 2, work)": (
            "advanced data layouts on several GPUs"
        ),
        on_two + "cufftMakePlan1d(plan, 1 << 28, CUFFT_C2C, 1, work)": "a transform of more than",
        "cufftPlan1d(&plan, 64, CUFFT_C2C, 1), cufftXtMalloc(plan, 0, CUFFT_XT_FORMAT_INPLACE)": (
            "descriptors for a plan without cufftXtSetGPUs"
        ),
        "cufftXtMakePlanMany(1, 1, 0, 0, 1, 1, CUDA_C_16F, 0, 1, 1, CUDA_C_16F, 1, 0, CUDA_C_16F)": (
            "transforms in half precision"
        ),
    }
    source = "#include <cufftXt.h>\n#include <curand.h>\n"
    source += "cufftHandle plan; int ids[2], n[] = {64}; size_t work[2]; "
    source += "curandGenerator_t generator; int main(int count, char **) {\n"
    source += "".join(f"if (count == {i + 1}) {call};\n" for i, call in enumerate(calls)) + "}\n"
    program = build(tmp_path, source, "-lcufft", "-lcurand")
    for i, feature in enumerate(calls.values()):
        done = execute(program.path, *"x" * i)
        assert done.returncode == 2
        assert f"case.cu:{i + 4}: cu" in done.stderr
        assert f"cuemu does not support {feature}" in done.stderr


def test_the_twisters_follow_their_published_algorithms(tmp_path):
    source = """\
        #include <cstdio>
        #include <curand.h>
        void print_last(curandRngType_t type, int seed, int count) {
          static unsigned words[10000];
          curandGenerator_t generator;
          curandCreateGeneratorHost(&generator, type);
          curandSetPseudoRandomGeneratorSeed(generator, seed);
          curandGenerate(generator, words, 3), curandGenerate(generator, words + 3, count - 3);
          printf("%u\\n", words[count - 1]);
        }
        int main() {
          print_last(CURAND_RNG_PSEUDO_MT19937, 5489, 10000);
          print_last(CURAND_RNG_PSEUDO_MTGP32, 1234, 256);
        }
    """
    run = build(tmp_path, source, "-lcurand").run()
    # The C++ standard requires the first. The second is from NVIDIA's host generator, which begins
    # with this sequence.
    assert run.stdout.split() == ["4123659995", "695822533"]
    assert run.kinds("warning") == {"api-error"}

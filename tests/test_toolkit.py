"""Standing in for the toolkit: other build tools, separate compilation, libraries and modules."""

import re
import shutil
import sys
import textwrap

import pytest
from harness import BUILD, CUEMU, FINDINGS_STATUS, ROOT, execute

# Each file has a variable and a kernel of its own under the same name.
FILES = {
    "part.cu": """\
        __device__ int shared_total = 100;
        __managed__ int managed;
        static __device__ int own = 5;
        template <class T> __device__ T twice(T x) { return 2 * x; }
        template __device__ int twice(int);
        static __global__ void add() { shared_total += own; }
        void run_part() {
          int one = 1;
          cudaMemcpyToSymbol(own, &one, sizeof one);
          add<<<1, 1>>>();
        }
    """,
    "main.cu": """\
        extern __device__ int shared_total;
        extern __managed__ int managed;
        static __device__ int own = 20;
        template <class T> __device__ T twice(T x);
        static __global__ void add() { managed = shared_total += twice(own); }
        void run_part();
        int main() {
          run_part();
          add<<<1, 1>>>();
          int total = 0;
          cudaMemcpyFromSymbol(&total, shared_total, sizeof total);
          printf("%d %d\\n", total, managed);
        }
    """,
    "library.cu": """\
        __global__ void fill(int *p) { *p = 7; }
        extern "C" void fill_on_device(int *p) { fill<<<1, 1>>>(p); }
    """,
    "user.cpp": """\
        #include <cstdio>
        #include <cuda_runtime.h>
        #include <sm_20_atomic_functions.h>
        extern "C" void fill_on_device(int *);
        int main() {
          int *p, value;
          cudaMalloc(&p, sizeof value);
          fill_on_device(p);
          cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
          printf("%d\\n", value);
        }
    """,
}


@pytest.fixture
def shell(tmp_path):
    """Runs a script after `cuemu env`, in a folder with FILES."""

    def run(script, status=0, files=FILES):
        for name, text in files.items():
            (tmp_path / name).write_text(textwrap.dedent(text))
        done = execute("sh", "-ec", f'eval "$("$0" env)"\n{script}', CUEMU, cwd=tmp_path)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def test_separate_compilation_by_every_route(shell):
    done = shell("""
        nvcc -dc part.cu main.cu
        nvcc part.o main.o -run
        nvcc -lib part.o -o libpart.a
        nvcc main.o -L. -lpart -run
        nvcc -dlink part.o main.o -o link.o
        nvcc part.o main.o link.o -run
        c++ part.o main.o link.o -L"$CUDA_HOME/lib64" -lcudadevrt -lcudart_static
        env -i ./a.out
    """)
    assert done.stdout == "141 141\n" * 4
    assert "needs_device_link" in shell("c++ part.o main.o -lcudart", status=1).stderr


def test_a_process_has_one_runtime(shell):
    done = shell("""
        nvcc -shared -Xcompiler -fPIC library.cu -o libfill.so
        nvcc user.cpp -L. -lfill -Xlinker -rpath,. -run
        c++ user.cpp ./libfill.so -lcudart -o other
        ./other
    """)
    assert done.stdout == "7\n7\n"
    assert done.stderr.count("[leak]") == 2
    load = "import ctypes; ctypes.CDLL('./libfill.so').fill_on_device(None)"
    assert "fill" in shell(f'"{sys.executable}" -c "{load}"', status=FINDINGS_STATUS).stderr


def test_the_library_loads_into_a_plain_python():
    count = "import ctypes, sys; n = ctypes.c_int(); ctypes.CDLL(sys.argv[1]).cudaGetDeviceCount(ctypes.byref(n)); print(n.value)"
    library = BUILD / "lib/cuemu/libcuemu.so"
    done = execute("env", "-i", sys.executable, "-c", count, library)
    assert (done.returncode, done.stdout) == (0, "1\n"), done.stderr


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_cmake_project(shell):
    project = """\
        cmake_minimum_required(VERSION 3.20)
        project(example CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_executable(separate main.cu part.cu)
        set_target_properties(separate PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
        add_library(fill SHARED library.cu)
        add_executable(user user.cpp)
        target_link_libraries(user fill CUDA::cudart CUDA::curand)
    """
    script = "{ cmake -B out && cmake --build out -j1; } >&2; out/separate; out/user"
    assert shell(script, files={**FILES, "CMakeLists.txt": project}).stdout == "141 141\n7\n"


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_debugger_stand_in(shell):
    done = shell(f"""
        nvcc -g -G '{ROOT}/samples/left_neighbour_bug.cu' -o app
        cuda-gdb -nx -batch -ex 'break left_neighbour_bug.cu:13' -ex run -ex 'info cuda kernels' --args ./app
    """)
    assert re.search(r"running .* rises", done.stdout)


def test_sanitizer_stand_ins(shell):
    shell(f"nvcc '{ROOT}/samples/left_neighbour_bug.cu' -o app")
    races = shell("compute-sanitizer --tool racecheck --print-limit 5 ./app", FINDINGS_STATUS)
    assert "[shared-race]" in races.stdout
    assert "========= RACECHECK SUMMARY: 1 hazard" in races.stdout
    logged = shell("cuda-memcheck --leak-check full --error-exitcode=3 --log-file log app", 3)
    assert not logged.stderr
    assert "========= ERROR SUMMARY: 1 error\n" in shell("cat log").stdout
    assert "did cuemu-nvcc build it?" in shell("compute-sanitizer true", 2).stderr


MODULE = {
    "kernel.cu": """\
        __device__ int calls = 10;
        extern "C" __global__ void scale(char factor, int *values) {
          values[threadIdx.x] = threadIdx.x * factor + calls;
          __syncthreads();
          if (threadIdx.x == 0) calls++;
        }
    """,
    "loader.cpp": """\
        #include <cstdio>
        #include <cuda.h>
        int main(int, char **argv) {
          CUcontext context;
          CUmodule module;
          CUfunction scale;
          CUdeviceptr values, calls;
          cuInit(0);
          cuDevicePrimaryCtxRetain(&context, 0);
          cuCtxSetCurrent(context);
          cuMemAlloc(&values, 4 * sizeof(int));
          printf("%d %d\\n", cuModuleLoad(&module, "absent"), cuModuleLoadData(&module, "text"));
          for (int round = 0; round < 2; round++) {
            cuModuleLoad(&module, argv[1]);
            int absent = cuModuleGetFunction(&scale, module, "absent"), last, count;
            cuModuleGetFunction(&scale, module, "scale");
            struct { char factor; CUdeviceptr values; } packed = {3, values};
            size_t size = sizeof packed;
            void *arguments[] = {&packed.factor, &values};
            void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
                             &size, CU_LAUNCH_PARAM_END};
            cuLaunchKernel(scale, 1, 1, 1, 4 + round, 1, 1, 0, 0, arguments, 0);
            cuLaunchKernel(scale, 1, 1, 1, 4, 1, 1, 0, 0, 0, extra);
            cuModuleGetGlobal(&calls, &size, module, "calls");
            cuMemcpyDtoH(&last, values + 3 * sizeof(int), sizeof last);
            cuMemcpyDtoH(&count, calls, size);
            printf("%d %d %d\\n", absent, last, count);
            cuModuleUnload(module);
          }
        }
    """,
}


def test_modules_load_afresh_and_are_checked(shell):
    shell("nvcc -ptx kernel.cu; nvcc loader.cpp -lcuda", files=MODULE)
    for script in ("./a.out kernel.ptx", "c++ loader.cpp -lcuda; ./a.out kernel.ptx"):
        done = shell(script, FINDINGS_STATUS, files={})
        assert done.stdout == "301 200\n500 20 12\n500 20 12\n"
        assert "kernel.cu:3:" in done.stderr
        assert "[global-oob]" in done.stderr
    real = shell("printf '.version 9.0\\n.target sm_90\\n' > real.ptx; ./a.out real.ptx", 2)
    assert "PTX text and NVIDIA's binaries are not supported" in real.stderr


def test_libcudacxx_in_a_release_build(shell):
    source = """\
        #if __has_include(<cuda/std/utility>)
        #include <cuda/std/utility>
        int main() { return cuda::std::make_pair(0, 1).first; }
        #else
        int main() { puts("absent"); }
        #endif
    """
    if shell("nvcc -DNDEBUG a.cu -run", files={"a.cu": source}).stdout:
        pytest.skip("libcu++ is not installed")


def test_link_against_another_runtime_gives_one_message_whose_fix_works(shell):
    done = shell("""
        nvcc -c library.cu
        g++ -c user.cpp
        mkdir other
        nm -u library.o user.o | awk '$2 ~ /^(__)?cuda/ { print "void", $2 "() {}" }' >other.c
        sort -u other.c | cc -shared -x c - -o other/libcudart.so
        if g++ user.o library.o -Wl,--gc-sections -Lother -lcudart; then exit 1; fi
        g++ user.o library.o -L$CUDA_HOME/lib64 -Lother -lcudart
        ./a.out
    """)
    assert done.stderr.count("undefined") == 1, done.stderr
    assert "link it with cuemu-nvcc, or put -L$CUDA_HOME/lib64" in done.stderr
    assert done.stdout == "7\n"

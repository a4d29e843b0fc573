"""The order between host threads, where it takes more than one file or a library."""

import pytest
from harness import BUILD, ROOT, build, execute

USE = """\
    __global__ void add_one(int *to) { to[threadIdx.x]++; }
    void use(int *data) {
      add_one<<<1, 4, 0, cudaStreamPerThread>>>(data);
      cudaStreamSynchronize(cudaStreamPerThread);
    }
"""
MAIN = """\
    #include <mutex>
    #include <thread>
    void use_under_lock(int *data), start_and_join(int *data);
    extern std::mutex lock;
    int main() {
      int *data;
      cudaMalloc(&data, 16);
      cudaMemset(data, 0, 16);
      cudaDeviceSynchronize();
      std::thread there(use_under_lock, data), here([=] {
        std::lock_guard<std::mutex> hold(lock);
        use(data);
      });
      there.join();
      here.join();
      start_and_join(data);
      use(data);
      cudaFree(data);
    }
"""
OTHER = """\
#include <mutex>
#include <thread>
std::mutex lock;
void use(int *data);
void use_under_lock(int *data) {
  std::lock_guard<std::mutex> hold(lock);
  use(data);
}
void start_and_join(int *data) {
  std::thread first([=] { use_under_lock(data); }), second([=] { use_under_lock(data); });
  first.join();
  second.join();
}
"""


def test_synchronisation_in_another_compilers_code_is_no_race(tmp_path):
    (tmp_path / "other.cpp").write_text(OTHER)
    assert execute("c++", "-c", "other.cpp", cwd=tmp_path).returncode == 0
    run = build(tmp_path, USE + MAIN, tmp_path / "other.o").run()
    assert run.status == 0 and not run.kinds(), run.stderr


BEFORE_LAUNCH = """\
    #include <atomic>
    #include <cstdlib>
    #include <thread>
    __global__ void add_one(int *to) { to[threadIdx.x]++; }
    bool plain_flag;
    std::atomic<bool> atomic_flag;
    int main(int, char **arguments) {
      bool is_ordered = atoi(arguments[1]);
      int *data;
      cudaMallocManaged(&data, 16);
      data[0] = 1;
      std::thread launcher([=] {
        while (is_ordered ? !atomic_flag : !plain_flag) {}
        add_one<<<1, 4>>>(data);
        cudaDeviceSynchronize();
      });
      data[1] = 2;
      if (is_ordered) atomic_flag = true; else plain_flag = true;
      launcher.join();
      cudaFree(data);
    }
"""


def test_an_access_before_another_threads_launch_needs_an_order(tmp_path):
    program = build(tmp_path, BEFORE_LAUNCH, "-O0")
    assert program.run(arguments=["0"]).kinds() == {"stream-race"}
    assert not program.run(arguments=["1"]).kinds()


def test_openmp_orders_its_threads(tmp_path):
    if not (BUILD / "lib" / "cuemu" / "libcuemu-openmp.a").read_text().startswith("INPUT"):
        pytest.skip("LLVM's OpenMP library is not installed")
    program = build(tmp_path, ROOT / "tests/programs/host_openmp.cu", "-Xcompiler", "-fopenmp")
    run = program.run()
    assert run.stdout == "9\n" and not run.kinds(), run.stderr
    assert program.run(arguments=["together"]).kinds() == {"stream-race"}

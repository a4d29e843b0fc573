"""The API where a case cannot go: other options, several files, warnings, and strain."""

import re

import pytest
from harness import NVCC, ROOT, Program, build, execute

PROGRAMS = ROOT / "tests" / "programs"


def compile_text(folder, name, text, *flags):
    (folder / name).write_text(text)
    done = execute(NVCC, *flags, name, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stderr


# ---- Strain ----


@pytest.fixture(scope="module")
def strain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("strain"), PROGRAMS / "api_strain.cu")


def kib(strain, kind, rounds, *options):
    run = strain.run(*options, arguments=[kind, rounds])
    assert (run.status, run.report["findings"]) == (0, []), run.stdout + run.stderr
    return int(run.stdout)


# Keeping the smallest block of malloc for each launch, or 2 KiB for each round, would exceed it.
MOST_GROWTH_KIB = 3000


@pytest.mark.parametrize("options", [[], ["--fast"]])
def test_launches_keep_no_memory(strain, options):
    assert kib(strain, "launches", 100_000, *options) < MOST_GROWTH_KIB


@pytest.mark.parametrize("options", [["--jobs=4"], ["--jobs=4", "--fast"]])
@pytest.mark.slow
def test_host_threads_keep_no_memory(strain, options):
    assert kib(strain, "host_threads", 400, *options) < MOST_GROWTH_KIB


@pytest.mark.parametrize("options", [["--jobs=4"], ["--jobs=4", "--fast"], ["--schedule=random"]])
def test_workers_and_streams_serve_host_threads(strain, options):
    """Short, and with no bound on memory, so that it suits the sanitizers."""
    kib(strain, "host_threads", 25, *options)


@pytest.mark.parametrize("option", ["--jobs=4", "--schedule=random"])
def test_an_event_that_host_threads_share_keeps_its_latest_recording(strain, option):
    kib(strain, "one_event", 200, option)


@pytest.mark.parametrize("kind", ["brief_streams", "wide_graph"])
@pytest.mark.slow
def test_thousands_of_streams_or_branches_keep_no_memory(strain, kind):
    assert kib(strain, kind, 6000) < MOST_GROWTH_KIB


def test_a_large_allocation_is_committed_lazily(strain):
    run = strain.run(arguments=["far_ends", 4])
    if "cudaErrorMemoryAllocation" in run.stdout:
        pytest.skip("this computer has less than 4 GiB")
    assert run.status == 0 and int(run.stdout) < 100 << 10


def test_memory_runs_out_and_comes_back(tmp_path):
    program = build(
        tmp_path,
        r"""
        #include <cstdio>
        #include <vector>
        int main() {
          size_t left, total;
          void *p, *pinned;
          std::vector<void *> taken;
          cudaMemGetInfo(&left, &total);
          cudaMallocHost(&pinned, total / 100);
          while (cudaMalloc(&p, total / 10) == cudaSuccess) taken.push_back(p);
          printf("%zu MiB\n%zu %s", total >> 20, taken.size(), cudaGetErrorName(cudaGetLastError()));
          printf(" %d %d", !p, cudaMallocAsync(&p, total / 10, 0));
          for (void *memory : taken) cudaFreeAsync(memory, 0);
          printf(" %d", cudaMalloc(&p, total / 10 * 9));
          cudaFree(p), cudaFreeHost(pinned), cudaMemGetInfo(&left, &total);
          printf(" %d\n", left == total);
        }""",
    )
    assert program.run("--device-memory=50").stdout == (
        "50 MiB\n10 cudaErrorMemoryAllocation 1 2 0 1\n"
    )
    # The computer's own memory also has to hold what is pinned.
    assert program.run().stdout.endswith(" MiB\n9 cudaErrorMemoryAllocation 1 2 0 1\n")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("for (;;) cuCtxPushCurrent(context);", "64 contexts"),
        ('cuModuleLoadData(&module, ".target sm_90");', "PTX text"),
        ("cudaIpcMemHandle_t h; cudaIpcGetMemHandle(&h, p);", "case.cu:8: cudaIpcGetMemHandle: "),
        ("cuStreamWaitValue32(0, 0, 0, 0);", "does not support memory operations in streams"),
    ],
)
def test_a_limit_or_a_gap_stops_the_run_by_name(tmp_path, statement, message):
    source = f"""#include <cstdio>
        #include <cuda.h>
        int main() {{
          CUcontext context; CUmodule module; void *p = nullptr;
          cudaFree(nullptr);
          cuCtxGetCurrent(&context);
          puts("so far");
          {statement}
        }}"""
    run = build(tmp_path, source).run()
    assert (run.status, run.stdout) == (2, "so far\n") and message in run.stderr


# ---- Order ----


def test_two_devices(tmp_path):
    source = PROGRAMS / "api_devices.cu"
    program = build(tmp_path, source)
    for options in ([], ["--fast"], ["--schedule=random", "--seed=1"]):
        run = program.run("--devices=2", *options)
        assert run.report["findings"] == []
        assert run.stdout == "counters 11 12\n21\n31\n22\n32\n41\ncudaErrorInvalidResourceHandle\n"
    lines = enumerate(source.read_text().splitlines(), 1)
    marked = {("stream-race", number) for number, line in lines if "// <-" in line}
    run = program.run("--devices=2", arguments=["without the event"])
    assert len(run.report["findings"]) == 1 and marked <= run.lines()


def test_each_file_has_its_own_kind_of_default_stream(tmp_path):
    compile_text(
        tmp_path,
        "own.cu",
        """__global__ void first(int *v) { *v = 1; }
        void in_own_stream(int *v) { first<<<1, 1>>>(v); }""",
        *("-c", "--default-stream", "per-thread"),
    )
    main = """#include <thread>
        void in_own_stream(int *);
        __global__ void second(int *v) { *v += 1; }
        int main() {
          int *d, value;
          cudaMalloc(&d, sizeof value);
          std::thread(in_own_stream, d).join();
          second<<<1, 1>>>(d);
          cudaMemcpy(&value, d, sizeof value, cudaMemcpyDeviceToHost);
          return value;
        }"""
    run = build(tmp_path, main, "own.o").run()
    assert (run.status, run.kinds()) == (2, set())
    assert build(tmp_path, main, "own.o", "--default-stream=per-thread").run().kinds() == {
        "stream-race"
    }


def test_an_array_keeps_its_size_in_another_file(tmp_path):
    upload = """void upload(int *to, const int *from, int n) {
          cudaMemcpy(to, from, n * sizeof(int), cudaMemcpyHostToDevice);
        }"""
    compile_text(tmp_path, "upload.cu", upload, "-c")
    main = """#include <vector>
        void upload(int *to, const int *from, int n);
        int main(int count, char **) {
          int *device, few[4] = {};
          cudaMalloc(&device, 400);
          upload(device, few + 1, count + 2);
          upload(device, std::vector<int>(100).data(), 100);
          return cudaFree(device);
        }"""
    program = build(tmp_path, main, "upload.o")
    assert program.run().report["findings"] == []
    assert program.run(arguments=["one more"]).lines() == {("global-oob", 2)}


def test_blocking_launches_fail_at_once_and_hide_no_race(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_LAUNCH_BLOCKING", "1")
    source = r"""
        #include <cstdio>
        __managed__ int value;
        __global__ void store() { value = 7; }
        __global__ void stop() { __trap(); }
        int main() {
          store<<<1, 1>>>();
          printf("%d ", value);
          stop<<<1, 1>>>();
          puts(cudaGetErrorName(cudaGetLastError()));
        }"""
    run = build(tmp_path, source).run("--schedule=random")
    assert run.stdout == "7 cudaErrorLaunchFailure\n"
    assert run.kinds() == {"stream-race", "trap"}


# ---- Names ----


def test_removed_api_works_and_warns(tmp_path):
    text = """#include <cuda.h>
        int main() {
          int *m, failed = cudaMallocManaged(&m, 4);
          cudaDeviceProp about;
          cudaPointerAttributes pointer;
          CUcontext context;
          failed |= cudaGetDeviceProperties(&about, 0) | cudaPointerGetAttributes(&pointer, m);
          failed |= cudaMemPrefetchAsync(m, 4, cudaMemLocation{cudaMemLocationTypeHost}, 0);
          failed |= cudaThreadSynchronize(); // old
          failed |= about.clockRate <= 0; // old
          failed |= !about.deviceOverlap; // old
          failed |= !pointer.isManaged; // old
          failed |= cudaMemPrefetchAsync(m, 4, cudaCpuDeviceId); // old
          failed |= cudaMemPrefetchAsync(m, 4, 0, NULL); // old
          failed |= cudaMemPrefetchAsync(m, 4, 5, 0) != cudaErrorInvalidDevice; // old
          failed |= cudaMemAdvise(m, 4, cudaMemAdviseSetPreferredLocation, 0); // old
          failed |= cuMemPrefetchAsync((CUdeviceptr)m, 4, CU_DEVICE_CPU, 0); // old
          failed |= cuCtxCreate(&context, 0, 0); // old
          return failed | cudaThreadExit(); // old
        }"""
    messages = compile_text(tmp_path, "old.cu", text)
    warned = re.findall(r"old.cu:(\d+):\d+: warning: .*current nvcc refuses this", messages)
    assert set(map(int, warned)) == {
        number for number, line in enumerate(text.splitlines(), 1) if "// old" in line
    }
    assert Program(tmp_path / "a.out").run().status == 0


def test_c_takes_old_and_new_signatures(tmp_path):
    text = """#include <cuda.h>
        #include <cuda_runtime.h>
        int main(void) {
          void *m;
          CUcontext context;
          cudaMemLocation host = {cudaMemLocationTypeHost, 0};
          return cudaMallocManaged(&m, 4, cudaMemAttachGlobal) || cudaMemPrefetchAsync(m, 4, 0, 0) ||
                 cudaMemPrefetchAsync(m, 4, host, 0, 0) || cuCtxCreate(&context, 0, 0) ||
                 cuCtxCreate(&context, 0, 0, 0);
        }"""
    assert compile_text(tmp_path, "old.c", text).count("current nvcc refuses this") >= 2
    assert Program(tmp_path / "a.out").run().status == 0


def test_an_unsupported_call_warns_and_harms_no_run_that_avoids_it(tmp_path):
    text = "int main(int count, char **) { return count > 1 ? cudaGLSetGLDevice(0) : 0; }"
    assert "does not support graphics interop" in compile_text(tmp_path, "gl.cu", text)
    assert Program(tmp_path / "a.out").run().status == 0


@pytest.mark.parametrize("flags", [[], ["-cudart", "shared"]])
def test_a_program_may_use_the_names_of_the_runtimes_insides(tmp_path, flags):
    source = """
        int device_count = 3, queues, current_task;
        __global__ void idle() {}
        extern "C" void launch_kernel() { idle<<<1, 1>>>(); }
        int main() {
          launch_kernel();
          cudaGetDeviceCount(&queues);
          return cudaDeviceSynchronize() + device_count + queues;
        }"""
    assert build(tmp_path, source, *flags).run().status == 4


def test_a_forked_child_is_refused_and_does_not_hang(tmp_path):
    source = """
        #include <sys/wait.h>
        #include <unistd.h>
        __global__ void idle() {}
        int main() {
          int status;
          idle<<<1, 1>>>();
          cudaDeviceSynchronize();
          if (!fork()) idle<<<1, 1>>>(), _exit(cudaDeviceSynchronize());
          wait(&status);
          return WEXITSTATUS(status);
        }"""
    initialization_error = 3
    assert build(tmp_path, source).run().status == initialization_error


def test_a_single_conflict_between_streams_is_found_every_time(tmp_path):
    program = build(
        tmp_path,
        """
        __global__ void store(int *word, int value) { *word = value; }
        int main() {
          cudaStream_t first, second;
          cudaStreamCreate(&first), cudaStreamCreate(&second);
          for (int round = 0; round < 1000; round++) {
            int *word;
            cudaMalloc(&word, 4);
            cudaMemsetAsync(word, 0, 4);  // releases both kernels at the same moment
            store<<<1, 1, 0, first>>>(word, 1);
            store<<<1, 1, 0, second>>>(word, 2);
            cudaFree(word);
          }
        }
        """,
    )
    (finding,) = program.run("--jobs=4").findings("error")
    assert finding["kind"] == "stream-race" and finding["count"] == 1000

"""Dynamic parallelism."""

from harness import build

SOURCE = """\
    struct Pair { char tag; double value; };
    template <class T> __global__ void add(T *values, Pair pair) {
      values[threadIdx.x] += pair.value;
    }
    __global__ void middle(int *values) { add<<<1, 4>>>(values, Pair{'a', 100}); }
    __global__ void parent(int *values) {
      values[threadIdx.x] = threadIdx.x;
      __syncthreads();
      if (threadIdx.x == 0) {
        middle<<<1, 1>>>(values);
        cudaDeviceSynchronize();
      }
      __syncthreads();
      values[threadIdx.x] *= 2;
      __syncthreads();
      if (threadIdx.x) return;
      cudaMemcpyAsync(values + 4, values, 4 * sizeof(int), cudaMemcpyDeviceToDevice);
      add<<<1, 2000>>>(values, Pair{});
      printf("%s, ", cudaGetErrorName(cudaGetLastError()));
      printf("%s\\n", cudaGetErrorString(cudaGetLastError()));
    }
    __global__ void careless(int *values) {
      add<<<0, 1>>>(values, Pair{});
      add<<<1, 9>>>(values, Pair{});
    }
    int main(int argc, char **) {
      int *values, host[8];
      cudaMalloc(&values, sizeof host);
      parent<<<1, 4>>>(values);
      if (argc > 1) careless<<<1, 1>>>(values);
      cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
      printf("%d %d\\n", host[1], host[7]);
      cudaFree(values);
    }
"""


def test_children_are_ordered_and_checked(tmp_path):
    program = build(tmp_path, SOURCE, "-rdc=true")
    for options in ([], ["--fast"], ["--schedule=random", "--seed=1"]):
        run = program.run(*options)
        assert run.stdout == "cudaErrorInvalidConfiguration, no error\n202 206\n"
        assert not run.report["findings"], run.stderr
    assert program.run(arguments=["careless"]).lines() >= {("api-error", 23), ("global-oob", 3)}

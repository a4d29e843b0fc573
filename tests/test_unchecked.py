"""Faults and near-faults in code that runs without checks."""

from harness import build, execute


def test_crash_without_checks_says_how_to_find_it(tmp_path):
    source = """\
        __global__ void fill(int *values) { values[threadIdx.x] = 1; }
        int main() { fill<<<1, 32>>>(nullptr); cudaDeviceSynchronize(); }
    """
    done = execute(build(tmp_path, source).path, env={"CUEMU_OPTIONS": "--fast"})
    assert "run without --fast" in done.stderr


def test_unchecked_blocks_use_a_texture_that_is_destroyed_in_time(tmp_path):
    source = """\
        __global__ void hold(volatile int *go) { while (!*go) {} }
        __global__ void fetch(cudaTextureObject_t from, int *to) {
          to[blockIdx.x] = tex1Dfetch<int>(from, 0);
        }
        int main() {
          int *words;
          cudaMallocManaged(&words, 64);
          words[0] = 7, words[1] = 0;
          cudaResourceDesc resource = {cudaResourceTypeLinear};
          resource.res.linear = {words, cudaCreateChannelDesc<int>(), 4};
          cudaTextureDesc sampling = {};
          cudaTextureObject_t texture;
          cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
          hold<<<1, 1>>>(words + 1);
          fetch<<<8, 1>>>(texture, words + 8);
          cudaDestroyTextureObject(texture);
          *(volatile int *)(words + 1) = 1;
          cudaDeviceSynchronize();
          printf("%d\\n", words[11]);
        }
    """
    program = build(tmp_path, source)
    for option in ("--sample-blocks=2", "--kernels=hold*"):
        run = program.run(option)
        assert (run.stdout, run.status) == ("7\n", 0), run.stderr

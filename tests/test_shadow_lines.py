"""The lines in which workers share the shadow of global memory: holding them, and their summaries."""

import json
import os
import random
from collections import Counter

from harness import build, execute

CASES = 100 * int(os.environ.get("CUEMU_ENGINE_SEEDS", "1"))

# The count is the same however the blocks interleave. The meetings, which order nothing, only make
# it likely that their accesses come at the same instant.
AT_THE_SAME_INSTANT = """
    const int ROUNDS = 3000;
    __global__ void collide(int *words, int *arrived, int *sink) {
      int sum = 0;
      for (int i = 0; i < 4000000; i++) sum = sum * 3 + i;  // time for a second worker to join
      for (int round = 0; round < ROUNDS; round++) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < 2 * round + 2) {}
        if (blockIdx.x) words[round] = round + 1;
        else sum += words[round];
      }
      sink[blockIdx.x] = sum;
    }
    int main() {
      int *words;
      cudaMalloc(&words, (ROUNDS + 3) * sizeof(int));
      cudaMemset(words, 0, (ROUNDS + 3) * sizeof(int));
      collide<<<2, 1>>>(words, words + ROUNDS, words + ROUNDS + 1);
      cudaFree(words);
    }"""


def test_no_race_is_missed_between_accesses_at_the_same_instant(tmp_path):
    run = build(tmp_path, AT_THE_SAME_INSTANT).run("--jobs=2")
    assert run.kinds() == {"global-race"}
    assert sum(finding["count"] for finding in run.findings("error")) == 3000


STEPS = """
    #include <cstdio>
    #include <cstdlib>
    enum { WORDS = 1024 };
    struct Step { int stream, blocks, threads, reads, writes, start, stride, lanes, wide, fails; };
    __global__ void step(int *words, int *sums, Step s) {
      __shared__ int unset[1];
      int t = blockIdx.x * blockDim.x + threadIdx.x, sum = t, pairs = s.start / 2 + t;
      if (s.lanes >> threadIdx.x % 8 & 1) {
        if (s.reads && s.wide) sum += ((int2 *)words)[pairs].y;
        if (s.reads && !s.wide) sum += words[s.start + t * s.stride];
        if (s.writes && s.wide) ((int2 *)words)[pairs] = {sum + 1000, t + 2000};
        if (s.writes && !s.wide) words[s.start + t * s.stride] = sum + 3000;
      }
      __syncthreads();
      if (blockIdx.x + 1 == s.fails) sum += unset[0];
      if (s.fails < 0) sums[t] = sum;
    }
    int main(int argc, char **argv) {
      int *words, *sums, host[WORDS] = {}, set = atoi(argv[1]);
      cudaStream_t streams[2];
      for (auto &stream : streams) cudaStreamCreate(&stream);
      cudaMalloc(&words, sizeof host), cudaMalloc(&sums, sizeof host);
      cudaMemcpy(words, host, set * sizeof(int), cudaMemcpyHostToDevice);
      for (int at = 2; at < argc; at += 10) {
        Step s;
        for (int i = 0; i < 10; i++) ((int *)&s)[i] = atoi(argv[at + i]);
        step<<<s.blocks, s.threads, 0, streams[s.stream]>>>(words, sums, s);
      }
      cudaMemcpy(host, words, 128 * sizeof(int), cudaMemcpyDeviceToHost);
      unsigned hash = 0;
      for (int i = 0; i < set && i < 128; i++) hash = hash * 31 + host[i];
      printf("%u\\n", hash);
      cudaFree(words), cudaFree(sums);
    }"""


def random_step(rng, stream):
    reads, writes = rng.choice([(1, 0), (0, 1), (0, 1), (1, 1)])
    shape = rng.choice([(1, 128), (2, 64), (3, 20), (9, 5), (4, 8)])
    stride = rng.choice([1, 1, 1, 1, 3, 7])
    lanes = rng.choice([255, 255, 255, 15, 0x5A])
    start, is_wide, fails = (
        rng.choice([0, 0, 2, 16, 37]),
        rng.random() < 0.2,
        rng.choice([0, 0, 1, 2]),
    )
    return [stream, *shape, reads, writes, start, stride, lanes, int(is_wide), fails]


def outcome(program, arguments, options):
    report = program.path.with_suffix(".json")
    environment = {"CUEMU_OPTIONS": f"--jobs=1 --verbose --json={report} {options}"}
    done = execute(program.path, *arguments, env=environment)
    return (done.stdout, json.loads(report.read_text())["findings"]), done.stderr


def test_summaries_name_the_same_threads_as_cells_do(tmp_path):
    program, rng, seen = build(tmp_path, STEPS), random.Random(0), Counter()
    for _ in range(CASES):
        streams = [0] * rng.randint(1, 5) + [rng.randint(0, 1)]
        arguments = [rng.choice([0, 50, 1024, 1024])]
        arguments += [number for stream in streams for number in random_step(rng, stream)]
        in_vectors, messages = outcome(program, arguments, "")
        assert in_vectors == outcome(program, arguments, "--fibers")[0], arguments
        assert "checked, in vectors" in messages
        seen.update({finding["kind"] for finding in in_vectors[1]} or ["clean"])
    assert min(seen["clean"], seen["stream-race"], seen["global-uninit"]) > CASES // 10, seen

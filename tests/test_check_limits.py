"""A run that reaches a bound of the checks says so, and one that stays below it does not."""

import pytest
from harness import build

NAMES = "".join(f"int *p{n} = pool + {n}; if (count > {n}) p{n}[0] = {n};\n" for n in range(40))
SOURCE = f"""
#include <cstdlib>
#include <string>
__global__ void nothing() {{}}
__global__ void carve(int count) {{ extern __shared__ int pool[]; {NAMES} }}
int main(int, char **argv) {{
  std::string scene = argv[1];
  int count = atoi(argv[2]);
  cudaStream_t streams[2];
  for (auto &stream : streams) cudaStreamCreate(&stream);
  if (scene == "names" && count) carve<<<1, 1, 160>>>(count);
  if (scene == "tasks") {{
    nothing<<<1, 1, 0, streams[0]>>>();
    for (int i = 0; i < count; i++) nothing<<<1, 1, 0, streams[1]>>>();
  }}
  for (int i = 0; scene == "turns" && i < count; i++) {{
    nothing<<<1, 1, 0, streams[i % 2]>>>();
    if (i % 100 < 2) cudaStreamSynchronize(streams[i % 2]);
  }}
  for (int i = 0; scene == "streams" && i < count; i++) {{
    nothing<<<1, 1, 0, streams[0]>>>();
    cudaStreamDestroy(streams[0]);
    cudaStreamCreate(&streams[0]);
  }}
  if (scene == "branches") {{
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t exec;
    cudaKernelNodeParams kernel = {{(void *)nothing, 1, 1}};
    cudaGraphCreate(&graph, 0);
    for (int i = 0; i < count; i++) cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
    cudaGraphInstantiate(&exec, graph);
    cudaGraphLaunch(exec, 0);
  }}
  return cudaDeviceSynchronize();
}}"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("limits"), SOURCE, "--cuemu-engines=checked")


@pytest.mark.parametrize(
    ("scene", "below", "above", "note"),
    [
        ("names", 0, 40, "too many names"),
        ("tasks", 1000, 17000, "streams ran too long"),
        ("streams", 200, 300, "too many streams"),
        ("branches", 128, 129, "too many parallel branches"),
    ],
)
def test_a_bound_that_is_reached_is_said_once(program, scene, below, above, note):
    assert "not checked" not in program.run(arguments=[scene, below]).stderr
    run = program.run(arguments=[scene, above])
    assert (run.status, run.stderr.count(note)) == (0, 1), run.stderr


def test_streams_that_are_waited_for_can_run_for_ever(program):
    assert "not checked" not in program.run(arguments=["turns", 20000]).stderr

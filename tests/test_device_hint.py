"""A program that wants a second device is told how to get one."""

from harness import build

SOURCE = """
    #include <cstring>
    int main(int, char **words) {
      int count;
      cudaDeviceProp properties;
      cudaGetDeviceCount(&count);
      if (strstr(words[1], "look")) cudaGetDeviceProperties(&properties, 0);
      if (strstr(words[1], "select") && cudaSetDevice(1) != cudaSuccess) return 1;
      if (strstr(words[1], "work")) cudaFree(0);
      return strstr(words[1], "fail") != nullptr;
    }
"""


def test_only_a_program_that_gives_up_is_told(tmp_path):
    program = build(tmp_path, SOURCE)
    ways = ["count", "look", "look fail", "select", "work", "work fail"]
    told = [way for way in ways if "--devices" in program.run(arguments=[way]).stderr]
    assert told == ["count", "look fail", "select"]
    assert program.run("--devices=2", arguments=["count"]).stderr == ""

"""The stand-ins for nvidia-smi and __nvcc_device_query."""

import pytest
from harness import BUILD, build, execute

TOOLS = BUILD / "lib/cuemu/toolkit/bin"
TWO_DEVICES = {"CUEMU_OPTIONS": "--devices=2 --device-memory=512"}


def smi(*words):
    return execute(TOOLS / "nvidia-smi", *words, env=TWO_DEVICES)


def test_it_describes_what_a_program_finds(tmp_path):
    program = build(
        tmp_path,
        """
        #include <cstdio>
        int main() {
          cudaDeviceProp p;
          cudaGetDeviceProperties(&p, 1);
          printf("%s, %d.%d, %zu, 00000000:%02X:00.0, GPU", p.name, p.major, p.minor,
                 p.totalGlobalMem >> 20, p.pciBusID);
          for (char byte : p.uuid.bytes) printf("%02x", byte);
        }
        """,
    )
    fields = "--query-gpu=name,compute_cap,memory.total,pci.bus_id,uuid"
    listed = smi("-i", "1", fields, "--format=csv,noheader,nounits").stdout
    assert listed.strip().replace("-", "") == execute(program.path, env=TWO_DEVICES).stdout


def test_layouts():
    assert smi("--query-gpu=index,memory.free,power.draw", "--format=csv").stdout.splitlines() == [
        "index, memory.free [MiB], power.draw [W]",
        "0, 512 MiB, [N/A]",
        "1, 512 MiB, [N/A]",
    ]
    assert [line[:6] for line in smi("-L").stdout.splitlines()] == ["GPU 0:", "GPU 1:"]
    table = [line for line in smi().stdout.splitlines()[1:] if line]
    assert {len(line) for line in table} == {91} and "CUDA Version: 13.0" in table[1]
    assert smi("-q").stdout.count("Product Name") == 2
    assert execute(TOOLS / "__nvcc_device_query", env=TWO_DEVICES).stdout == "90"


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ("-i 2", 6, "No devices were found"),
        ("--query-gpu=colour --format=csv", 2, "no field 'colour'"),
        ("topo -m", 2, "does not support 'nvidia-smi topo'"),
        ("-l 1", 0, "does not support nvidia-smi's --loop"),
    ],
)
def test_what_it_cannot_do(words, status, text):
    done = smi(*words.split())
    assert done.returncode == status and text in done.stdout + done.stderr

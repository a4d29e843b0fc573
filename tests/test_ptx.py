"""Inline PTX that cannot be compiled is an error at the user's line."""

import pytest
from harness import NVCC, execute

REFUSED = {
    "tcgen05.fence::before_thread_sync;": "'tcgen05.fence::before_thread_sync' is not supported",
    "addc.u32 %0, %0, 0;": "'addc.u32' needs a carry",
    "add.u32 %0, %0.b1, 1;": "takes no selector such as '.b1'",
    "vadd4.u32.u32.u32 %0, %0.b0128, %0, %0;": "cannot select '.b0128'",
    "mma.sync.aligned.m16n8k64.row.col.f32.f16.f16.f32 %0, %0, %0, %0;": "not supported in this shape",
    "add.wrong.u32 %0, %0, 1;": "'add.wrong.u32' is not supported with '.wrong'",
    "add.u32 %0, %0;": "'add.u32' has too few operands",
    "mov.u32 %0, %%nowhere;": "names '%nowhere'",
    "bra AWAY;": "label 'AWAY' is not in this asm statement",
    "mov.u32 %0, 1": "expected ';' at the end, in 'mov.u32'",
}


@pytest.mark.parametrize("text", REFUSED)
def test_refusal_names_its_cause(text, tmp_path):
    (tmp_path / "a.cu").write_text(
        f'__global__ void kernel(int *out) {{\n  asm volatile("{text}" : "+r"(*out));\n}}\n'
    )
    done = execute(NVCC, "-arch=sm_90", "-c", "a.cu", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith("a.cu:2:3: error:")
    assert REFUSED[text] in done.stderr

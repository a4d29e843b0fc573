"""test_torch.py runs these in a process that has cuemu, where any finding that is left fails."""

import copy
import ctypes
import io
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.utils.cpp_extension import load_inline

HERE = Path(__file__).parent
SOURCE = (HERE / "kernels.cu").read_text()
DECLARATIONS = {
    "scale": "torch::Tensor scale(torch::Tensor, int, int, bool);",
    "scale_aside": "torch::Tensor scale_aside(torch::Tensor);",
    "reverse": "void reverse(torch::Tensor, int, bool);",
    "first_on_host": "float first_on_host(torch::Tensor);",
    "add_twice": "void add_twice(torch::Tensor, torch::Tensor);",
}


@pytest.fixture(scope="module")
def kernels():
    return load_inline("kernels", list(DECLARATIONS.values()), SOURCE, functions=list(DECLARATIONS))


def ramp(length=8, **options):
    return torch.arange(float(length), device="cuda", **options)


def only(findings):
    """The kind of the one finding, and the comments on the lines of the kernels that it names."""
    (finding,) = findings
    sites = [site for site in finding["sites"] if site["file"].endswith("cuda.cu")]
    lines = [Path(site["path"]).read_text().splitlines()[site["line"] - 1] for site in sites]
    return finding["kind"], {line.split("// ")[1] for line in lines if "// " in line}


@pytest.mark.parametrize("dtype", [torch.half, torch.float, torch.double])
def test_operators_and_kernels_take_turns(kernels, dtype):
    x = ramp(dtype=dtype)
    for _ in range(3):
        x = kernels.scale(x + 1, 8, 8, True)
    assert x.is_cuda and x.tolist() == [8 * i + 14 for i in range(8)]


def test_a_missing_barrier(kernels, cuemu_findings):
    x = ramp(64)
    kernels.reverse(x, 64, True)
    assert torch.equal(x, ramp(64).flip(0)) and not cuemu_findings()
    kernels.reverse(x, 64, False)
    assert only(cuemu_findings()) == ("shared-race", {"fill", "drain"})


def test_a_tensor_has_exact_bounds(kernels, cuemu_findings):
    kernels.reverse(ramp(7), 8, True)
    found = sorted((kind, *lines) for kind, lines in (only([each]) for each in cuemu_findings()))
    assert found == [("global-oob", "drain"), ("global-oob", "fill")]


def test_only_used_elements_of_empty_must_be_written(kernels, cuemu_findings):
    out = kernels.scale(ramp(), 4, 8, True)
    assert out[:4].sum().item() == 12 and out[torch.tensor([1])].item() == 2
    assert torch.where(ramp() < 4, out, 0).sum().item() == 12 and not cuemu_findings()
    out.clone().cpu()
    assert only(cuemu_findings())[0] == "global-uninit"


def test_a_view_writes_only_its_own_elements(kernels, cuemu_findings):
    x = torch.empty(4, 8, device="cuda")
    x[:, :4] = 1
    assert x[:, :4].sum().item() == 16 and not cuemu_findings()
    x.sum()
    assert only(cuemu_findings())[0] == "global-uninit"


def test_the_host_may_not_read_a_tensor(kernels, cuemu_findings):
    kernels.first_on_host(ramp())
    assert only(cuemu_findings())[1] == {"peek"}


def test_mistakes_raise_as_on_a_gpu(kernels):
    with pytest.raises(RuntimeError, match="x must be a CUDA tensor"):
        kernels.reverse(torch.ones(8), 8, True)
    with pytest.raises(RuntimeError, match="CUDA error: invalid"):
        kernels.scale(ramp(), 8, 2000, True)
    with pytest.raises(RuntimeError, match="same device"):
        ramp() + torch.ones(8)
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        torch.ones(1, device="cuda:1")


def test_streams_and_events(kernels):
    side, x = torch.cuda.Stream(), ramp()
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        start.record()
        out = kernels.scale(x + 1, 8, 8, True)
        end.record()
    torch.cuda.current_stream().wait_event(end)
    assert torch.equal(out, kernels.scale_aside(x)) and out[7] == 16
    assert end.query() and start.elapsed_time(end) >= 0


def test_a_launch_that_ignores_the_current_stream(kernels, cuemu_findings):
    with torch.cuda.stream(torch.cuda.Stream()):
        kernels.scale(ramp(), 8, 8, False)
    assert only(cuemu_findings()) == ("stream-race", {"scale"})


def test_pytorchs_cublas_handle_follows_the_current_stream(kernels):
    for stream in torch.cuda.current_stream(), torch.cuda.Stream():
        with torch.cuda.stream(stream):
            total = ramp(3)
            kernels.add_twice(ramp(3), total)
            assert total.tolist() == [0, 3, 6]
        stream.synchronize()


def test_the_older_tensor_types():
    x = torch.cuda.FloatTensor([1, 2])
    assert x.is_cuda and x.tolist() == [1, 2] and isinstance(x, torch.cuda.FloatTensor)
    assert not isinstance(x.cpu(), torch.cuda.FloatTensor)
    assert torch.cuda.LongTensor(2, 3).shape == (2, 3)
    assert x.cpu().type(torch.cuda.HalfTensor).type() == "torch.cuda.HalfTensor"
    torch.set_default_tensor_type("torch.cuda.DoubleTensor")
    made = torch.ones(1)
    torch.set_default_tensor_type(torch.FloatTensor)
    assert (made.type(), torch.ones(1).type()) == ("torch.cuda.DoubleTensor", "torch.FloatTensor")


def test_training_gives_what_the_cpu_gives():
    layers = torch.nn.Conv2d(2, 2, 3, groups=2), torch.nn.Flatten(), torch.nn.LayerNorm(8)
    host, x = torch.nn.Sequential(*layers), torch.randn(3, 2, 4, 4)
    device = copy.deepcopy(host).cuda()
    for model, given in (host, x), (device, x.cuda()):
        model(given).softmax(-1)[:, 0].sum().backward()
        torch.optim.SGD(model.parameters(), lr=0.5).step()
    torch.testing.assert_close(device[0].weight.cpu(), host[0].weight)


def test_tensors_are_resized_saved_and_copied():
    x, file = ramp(6).reshape(2, 3), io.BytesIO()
    assert torch.mm(x, x.T, out=x.new_empty(0)).tolist() == [[5, 14], [14, 50]]
    assert torch.equal(x.clone().resize_(3, 3)[:2], x)
    assert x.half().softmax(-1, dtype=torch.float).dtype == torch.float
    torch.save(x, file)
    file.seek(0)
    assert torch.equal(torch.load(file), copy.deepcopy(x))


def test_memory_is_counted():
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    torch.empty(1000, device="cuda")
    assert torch.cuda.max_memory_allocated() == before + 4000


def test_what_is_out_of_scope_says_so():
    with pytest.raises(NotImplementedError, match="cuemu does not support aten::_thnn_fused_lstm"):
        torch.nn.LSTMCell(8, 2).cuda()(ramp())
    with pytest.raises(NotImplementedError, match="cuemu does not support CUDA graphs"):
        torch.cuda.CUDAGraph()
    with pytest.warns(UserWarning, match="torch.compile leaves"):
        assert torch.compile(lambda x: x + 1)(ramp())[0] == 1


def test_setuptools_builds_an_extension(tmp_path):
    folder = shutil.copytree(HERE / "package", tmp_path / "package")
    setup = "import cuemu, runpy; runpy.run_path('setup.py')"
    subprocess.run([sys.executable, "-c", setup, "build_ext", "--inplace"], cwd=folder, check=True)
    out = torch.empty(3, dtype=torch.int32, device="cuda")
    (library,) = folder.glob("counting*.so")
    ctypes.CDLL(library).count(ctypes.c_void_p(out.data_ptr()), 3)
    assert out.tolist() == [10, 13, 16] and ctypes.CDLL(library).start_cublas() == 0
    (build,) = folder.glob("build/temp*")
    assert b"start.h" in subprocess.check_output(["ninja", "-t", "deps"], cwd=build)

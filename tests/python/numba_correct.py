"""Correct Numba kernels. Each result is compared with NumPy's, and nothing may be reported."""

import math

import numpy as np
from llvmlite import ir
from numba import cuda, float32, int32, void
from numba.cuda import cgutils, extending, libdevice, libdevicefuncs, random
from numba.cuda._internal.cuda_fp8 import fp8_e8m0

TILE = 8


@cuda.jit
def multiply(a, b, product):
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    x, y = cuda.grid(2)
    column, row = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[row, column] = a[y, start + column]
        right[row, column] = b[start + row, x]
        cuda.syncthreads()
        for k in range(TILE):
            total += left[row, k] * right[k, column]
        cuda.syncthreads()
    product[y, x] = total


def test_tiles_with_a_transposed_operand():
    a = np.arange(256, dtype=np.float32).reshape(16, 16) % 7
    product = cuda.device_array((16, 16), np.float32)
    multiply[(2, 2), (TILE, TILE)](cuda.to_device(a), cuda.to_device(a.T), product)
    assert (product.copy_to_host() == a @ a.T).all()


@cuda.jit(device=True)
def warp_sum(value):
    for gap in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(0xFFFFFFFF, value, gap)
    return value


@cuda.jit
def together(counts, extremes, lanes):
    i = cuda.grid(1)
    cuda.atomic.add(counts, i % 4, 1)
    cuda.atomic.max(extremes, 0, i)
    cuda.atomic.sub(extremes, 1, 1)
    cuda.atomic.add(extremes, 2, 0.5)
    lanes[i, 0] = warp_sum(i)
    lanes[i, 1] = cuda.ballot_sync(0xFFFFFFFF, i % 32 < 3)
    lanes[i, 2] = cuda.all_sync(0xFFFFFFFF, i < 40)
    lanes[i, 3] = cuda.match_all_sync(0xFFFFFFFF, cuda.blockIdx.x)[1]
    lanes[i, 4] = cuda.syncthreads_count(i % 2)
    cuda.cg.this_grid().sync()
    lanes[i, 5] = counts[0]


def test_atomics_warps_and_the_grid():
    counts, extremes, lanes = np.zeros(4, np.int32), np.zeros(3), np.zeros((64, 6), np.int64)
    together[2, 32](counts, extremes, lanes)
    assert (counts.tolist(), extremes.tolist()) == ([16] * 4, [63, -64, 32])
    assert lanes[[0, 63]].tolist() == [[496, 7, 1, 1, 16, 16], [1520, 7, 0, 1, 16, 16]]


@cuda.jit
def views(values, out):
    pool = cuda.shared.array(0, int32)
    first, second = pool[:4], pool[4:]
    own = cuda.local.array((2, 2), int32)
    t = cuda.threadIdx.x
    first[t], second[t] = values[::2][t], values[-1 - t]
    beyond = out[t + 4]
    empty = values[8:]
    cuda.syncthreads()
    own[t % 2, -1] = first[t - 1] + second[3 - t]
    out[t, 0] = own[t % 2, 1] + (beyond[0] if empty.size else 0)


def test_slices_and_negative_indices():
    out = np.zeros((4, 1), np.int32)
    views[1, 4, 0, 32](np.arange(8, dtype=np.int32), out)
    assert out.ravel().tolist() == [10, 5, 8, 11]


RECORD = np.dtype([("weight", "f8"), ("label", "i2")], align=True)


@cuda.jit
def copy_record(out):
    staged = cuda.shared.array(1, RECORD)
    staged[0].weight, staged[0].label = 1.5, 7
    out[0] = staged[0]


def test_the_padding_of_a_record_is_not_uninitialised():
    out = cuda.device_array(1, RECORD)
    copy_record[1, 1](out)
    assert out.copy_to_host().tolist() == [(1.5, 7)]


def test_numbas_own_kernels():
    values = cuda.to_device(np.arange(300.0))
    values[0] = 150
    assert cuda.reduce(lambda a, b: a + b)(values) == 45000


@cuda.jit
def arithmetic(x, halves, states, out):
    i = cuda.grid(1)
    out[i, 0] = math.sin(x[i]) + math.erf(x[i]) * x[i] ** 3
    out[i, 1] = libdevice.sincos(x[i])[1] + math.frexp(x[i])[1]
    out[i, 2] = abs(complex(x[i], 1) ** 2)
    out[i, 3] = halves[i] * halves[i]
    out[i, 4] = random.xoroshiro128p_uniform_float64(states, i)


def test_math_halves_and_random_numbers():
    x, out = np.linspace(0.25, 2, 8), np.zeros((8, 5))
    arithmetic[1, 8](x, x.astype(np.float16), random.create_xoroshiro128p_states(8, seed=1), out)
    erf = np.array([math.erf(value) for value in x])
    expected = [np.sin(x) + erf * x**3, np.cos(x) + np.frexp(x)[1], x**2 + 1, x**2]
    np.testing.assert_allclose(out.T[:4], expected, rtol=1e-12)
    assert len(set(out[:, 4])) == 8


@extending.intrinsic
def call_libdevice(_, out):
    """Calls every function with ones. Numba would take long over as many lines of Python."""

    def generate(context, builder, signature, arguments):
        data = context.make_array(out)(context, builder, arguments[0]).data
        for number, (name, (result, parameters)) in enumerate(libdevicefuncs.functions.items()):
            ones = [context.get_constant(p.ty, 1) for p in parameters]
            ones = [
                cgutils.alloca_once_value(builder, one) if p.is_ptr else one
                for p, one in zip(parameters, ones, strict=True)
            ]
            returned = ir.VoidType() if result == void else context.get_value_type(result)
            kind = ir.FunctionType(returned, [one.type for one in ones])
            value = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), ones)
            if result != void:
                value = context.cast(builder, value, result, out.dtype)
                builder.store(value, builder.gep(data, [ir.IntType(32)(number)]))

    return void(out), generate


def test_every_function_of_libdevice_is_defined():
    out = np.zeros(len(libdevicefuncs.functions))
    cuda.jit(lambda out: call_libdevice(out))[1, 1](out)
    results = dict(zip(libdevicefuncs.functions, out, strict=True))
    for name, value in {"exp": math.e, "fadd_rn": 2, "clz": 31, "isnand": 0, "tgammaf": 1}.items():
        assert math.isclose(results[f"__nv_{name}"], value), name


@cuda.jit(debug=True, opt=False)
def refuse(values):
    first = values[0]
    if first:
        raise ValueError("not zero")


def test_an_exception_reaches_python():
    with np.testing.assert_raises_regex(ValueError, "not zero"):
        refuse[1, 1](np.ones(1))


def test_ptx_is_made_when_it_is_asked_for():
    def rotate(values):
        tile = cuda.shared.array(32, float32)
        tile[cuda.laneid] = cuda.shfl_xor_sync(-1, values[cuda.laneid], 1)
        cuda.syncthreads()
        values[cuda.laneid] = tile[31 - cuda.laneid]

    kernel = cuda.jit(rotate)
    kernel[1, 32](np.zeros(32, np.float32))
    assert not any(each.library._ptx_cache for each in kernel.overloads.values())
    (ptx,) = kernel.inspect_asm().values()
    for words in "LLVM's NVPTX", ".entry", "shfl.sync.bfly", "st.shared", "st.global":
        assert words in ptx
    assert ".loc" not in ptx and "cuemu runs this IR" not in ptx
    assert ".loc" in cuda.compile_ptx(rotate, (float32[::1],), lineinfo=True)[0]


def test_the_ptx_of_a_function_can_be_linked():
    def triple(x):
        return 3 * x

    ptx, _ = cuda.compile_ptx(triple, float32(float32), device=True, abi="c")
    declared = cuda.declare_device(
        "triple", float32(float32), cuda.PTXSource(ptx.encode()), abi="c"
    )

    @cuda.jit
    def apply(values):
        values[0] = declared(values[0])

    values = np.array([2], np.float32)
    apply[1, 1](values)
    assert values[0] == 6


def test_ir_that_gives_no_ptx_says_so():
    text = "declare void @llvm.x86.sse2.pause()\n"
    text += "define void @f() { call void @llvm.x86.sse2.pause() ret void }"
    result = cuda.cudadrv.nvvm.compile_ir(text).decode()
    assert "// No PTX could be made" in result and "Cannot select" in result and text in result


def test_a_scale_factor_is_the_next_power_of_two():
    @cuda.jit
    def scale(values):
        values[cuda.grid(1)] = float32(fp8_e8m0(values[cuda.grid(1)]))

    values = np.array([3, -4, 0.3, 0, np.inf, np.nan], np.float32)
    scale[1, 6](values)
    np.testing.assert_equal(values, [4, 4, 0.5, 2.0**-127, 2.0**127, np.nan])


def test_no_library_is_nvidias():
    with open("/proc/self/maps") as maps:
        paths = {line.split()[-1] for line in maps if "libnv" in line or "libcuda" in line}
    assert paths
    assert [path for path in paths if "/stand-ins/" not in path] == []

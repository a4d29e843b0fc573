"""Faulty Numba kernels, all of one name. Each marked line must get an error of that kind."""

import numpy as np
from numba import cuda, float32


def launch(configuration, *arrays):
    return lambda function: cuda.jit(function)[configuration](*map(cuda.to_device, arrays))


@launch((1, 64), np.ones(64), np.zeros(1))
def kernel(values, total):
    part = cuda.shared.array(64, float32)
    t = cuda.threadIdx.x
    part[t] = values[t]
    cuda.syncthreads()
    gap = 32
    while gap:
        if t < gap:
            part[t] += part[t + gap]  # <- shared-race: add cuda.syncthreads() after the 'if' at
        gap //= 2
    if t == 0:
        total[0] = part[0]


@launch((1, (8, 8)), np.ones((8, 8)))
def kernel(out):  # noqa: F811
    tile = cuda.shared.array((8, 8), float32)
    x, y = cuda.grid(2)
    for _ in range(2):
        tile[y, x] = out[y, x]
        cuda.syncthreads()
        for k in range(8):
            out[y, x] += tile[k, x]  # <- shared-race: 'tile[0][0]'


@launch((2, 32), np.arange(64) % 4, np.zeros(4))
def kernel(data, bins):  # noqa: F811
    bins[data[cuda.grid(1)]] += 1  # <- global-race: with cuda.atomic.add


@launch((1, 8), np.zeros(5))
def kernel(out):  # noqa: F811
    out[cuda.grid(1)] = 1  # <- global-oob: less than 'out.size'


@launch((1, 8), np.zeros(5))
def kernel(out):  # noqa: F811
    out[cuda.grid(1)] = 2  # <- global-oob: behind 'out'


@launch((1, 5), np.zeros((3, 4)))
def kernel(grid):  # noqa: F811
    grid[0, cuda.grid(1)] = 1  # <- global-oob: at index 4 of axis 1


@cuda.jit(device=True)
def element(row, i):
    return row[i]  # <- global-oob: at index -3 of axis 0


@launch((1, 1), np.zeros(8), np.zeros(1))
def kernel(values, out):  # noqa: F811
    out[0] = element(values[4:8:2], -3)


@launch((1, 1), np.zeros(1))
def kernel(out):  # noqa: F811
    own = cuda.local.array(4, float32)
    for k in range(5):
        own[k] = k  # <- local-oob: local array 'own'
    out[0] = own[3]


@launch((1, 64, 0, 64), np.zeros(1))
def kernel(_):  # noqa: F811
    pool = cuda.shared.array(0, float32)
    pool[cuda.grid(1)] = 1  # <- shared-oob: the fourth value in kernel[...]


@launch((1, 64), np.zeros(64))
def kernel(out):  # noqa: F811
    if cuda.grid(1) < 20:
        cuda.syncthreads()  # <- barrier-divergence: 20 of 64 threads
        out[cuda.grid(1)] = 1
    cuda.syncthreads()

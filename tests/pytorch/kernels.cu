// The extension of checks.py. A comment at the end of a line names it for a test.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>

template <typename T> __global__ void scale_kernel(const T *in, T *out, int n) {
  int i = threadIdx.x;
  if (i < n) out[i] = in[i] * 2; // scale
}

torch::Tensor scale(torch::Tensor x, int n, int threads, bool in_current_stream) {
  const at::cuda::OptionalCUDAGuard guard(x.is_cuda() ? device_of(x) : std::nullopt);
  auto out = torch::empty(x.sizes(), x.options().device(torch::kCUDA));
  cudaStream_t stream = in_current_stream ? at::cuda::getCurrentCUDAStream().stream() : nullptr;
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "scale", [&] {
    scale_kernel<<<1, threads, 0, stream>>>(x.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), n);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return out;
}

torch::Tensor scale_aside(torch::Tensor x) {
  at::cuda::CUDAStream main = at::cuda::getCurrentCUDAStream(), side = at::cuda::getStreamFromPool();
  at::cuda::CUDAEvent ready, done;
  ready.record();
  ready.block(side);
  at::cuda::CUDAStreamGuard guard(side);
  auto out = scale(x + 1, x.numel(), at::cuda::warp_size(), true);
  done.record();
  done.block(main);
  return out;
}

__global__ void reverse_kernel(torch::PackedTensorAccessor32<float, 1> x, int n, bool waits) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x]; // fill
  if (waits) __syncthreads();
  x[threadIdx.x] = tile[n - 1 - threadIdx.x]; // drain
}

void reverse(torch::Tensor x, int n, bool waits) {
  TORCH_CHECK(x.is_cuda(), "x must be a CUDA tensor");
  reverse_kernel<<<1, n>>>(x.packed_accessor32<float, 1>(), n, waits);
}

float first_on_host(torch::Tensor x) { return *x.data_ptr<float>(); } // peek

void add_twice(torch::Tensor x, torch::Tensor sum) {
  const float two = 2;
  TORCH_CHECK(at::cuda::getCurrentCUDABlasLtHandle());
  TORCH_CUDABLAS_CHECK(cublasSaxpy(at::cuda::getCurrentCUDABlasHandle(), x.numel(), &two,
                                   x.data_ptr<float>(), 1, sum.data_ptr<float>(), 1));
}

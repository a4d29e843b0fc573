// An atomic on a byte or a short is still checked for its own bytes.
// needs: cuda/atomic
#include <cuda/atomic>

template <class T> using Ref = cuda::atomic_ref<T, cuda::thread_scope_device>;

__global__ void work(unsigned char *bytes, unsigned short *shorts, unsigned char *unwritten) {
  if (threadIdx.x == 0) {
    ((char *)shorts)[3] = 1;  // <- global-race
    return;
  }
  Ref<unsigned short>(shorts[1]).fetch_add(1);  // <- global-race
  Ref<unsigned char>(bytes[5]).fetch_add(1);  // <- global-oob
  Ref<unsigned char>(unwritten[1]).fetch_add(1);  // <- global-uninit
}

int main() {
  unsigned char *bytes, *unwritten;
  unsigned short *shorts;
  cudaMalloc(&bytes, 5);
  cudaMalloc(&shorts, 4);
  cudaMalloc(&unwritten, 4);
  cudaMemset(bytes, 0, 5);
  cudaMemset(shorts, 0, 4);
  work<<<1, 2>>>(bytes, shorts, unwritten);
}

// An unsigned index that goes below the start of the array, and one into global memory, whose
// addresses have 64 bits.
__global__ void shift(int *out) {
  __shared__ int cells[32];
  cells[threadIdx.x] = 1;
  __syncthreads();
  int *middle = cells + 1, *rest = out + 1;
  int left = middle[threadIdx.x - 2]; // <- shared-oob
  rest[threadIdx.x - 1] = left;       // <- global-oob
}

int main() {
  int *out;
  cudaMalloc(&out, 32 * sizeof(int));
  shift<<<1, 32>>>(out);
  cudaFree(out);
}

// Texture and surface references as books use them, with a mode that changes after binding.
#include <cstdio>

texture<float> line;
texture<float, 2> plane;
texture<uchar2, cudaTextureType2D, cudaReadModeNormalizedFloat> pitched;
surface<void, 2> canvas;

__global__ void paint() { surf2Dwrite(float(10 * threadIdx.y + threadIdx.x), canvas, 4 * threadIdx.x, threadIdx.y); }

__device__ float element(texture<float> from, int at) { return tex1Dfetch(from, at); }

__global__ void fetch(int at) {
  float2 pair = tex2D(pitched, 1, 1);
  printf("%g %g %g %g\n", element(line, at), tex2D(plane, 1.0f, 1.25f), pair.x, tex2Dgather(plane, 1, 2).y);
}

int main() {
  float values[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}}, *rows[2];
  for (int i = 0; i < 2; i++) {
    cudaMalloc(&rows[i], sizeof values[i]);
    cudaMemcpy(rows[i], values[i], sizeof values[i], cudaMemcpyHostToDevice);
  }
  uchar2 *pairs;
  size_t pitch;
  cudaMallocPitch(&pairs, &pitch, 2 * sizeof *pairs, 2);
  cudaMemset2D(pairs, pitch, 51, 2 * sizeof *pairs, 2);
  cudaArray *array;
  cudaMallocArray(&array, &plane.channelDesc, 4, 4, cudaArraySurfaceLoadStore);

  cudaBindSurfaceToArray(canvas, array);
  paint<<<1, dim3(4, 4)>>>();
  cudaBindTexture(NULL, line, rows[0]);
  cudaBindTextureToArray(plane, array);
  cudaBindTexture2D(NULL, pitched, pairs, cudaCreateChannelDesc<uchar2>(), 2, 2, pitch);
  fetch<<<1, 1>>>(3);
  plane.filterMode = cudaFilterModeLinear;
  cudaBindTexture(NULL, line, rows[1], 2 * sizeof(float));
  fetch<<<1, 1>>>(1);
  fetch<<<1, 1>>>(2);
  cudaUnbindTexture(line);
  cudaDeviceSynchronize();
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
  cudaDeviceReset();
}

// Each line that ends in a kind must get a warning of that kind, and no other line any finding.
#include <cooperative_groups.h>
#include <cstdio>
#include <initializer_list>

__device__ int counter;
__managed__ int common;

__device__ void meet() { __syncthreads(); }  // barrier-divergence
__device__ __noinline__ void set(int *target) { *target = 1; }

__global__ void unsetLocals(int *out) {
  int sum, bins[4], chosen, given;
  float3 force;
  for (int i = 0; i < 4; i++) sum += i;
  out[0] = sum;  // local-uninit
  bins[0] = 0;
  bins[threadIdx.x + 1]++;
  out[1] = bins[0];
  out[2] = bins[1];  // local-uninit
  force.x = 1;
  if (force.x > 0) out[3] = 1;
  if (force.y > 0) out[3] = 2;  // local-uninit
  if (threadIdx.x == 0) chosen = 1;
  set(&given);
  out[4] = chosen + given;
}

__global__ void setByOneLane(int4 *out) {
  int value;
  int4 partly;
  if (threadIdx.x == 0) value = 7;
  partly.x = __shfl_sync(~0u, value, 0);
  out[threadIdx.x] = partly;
}

__global__ void twoWaysToABarrier() {
  if (threadIdx.x < 32)
    meet();
  else
    meet();
}

__global__ void twoGridBarriers() {
  auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < 3; round++) grid.sync();
  if (blockIdx.x == 0) grid.sync(); else grid.sync();  // barrier-divergence
  if (blockIdx.x == 0)
    grid.barrier_wait(grid.barrier_arrive());
  else
    grid.sync();
}

__global__ void rowPointers(int *out, int one, int four) {
  __shared__ int tile[4][4];
  int *flat = tile[0], *row = tile[one], *onward = &tile[one][0], *moving = tile[one];
  for (int i = 0; i < 16; i++) flat[i] = i;
  moving++;
  out[0] = row[four - 1] + onward[four] + moving[-one] + *(row + four) + (&row[four] != row);
  out[1] = row[four];  // shared-oob
}

struct Cursor {
  int *at, *next, counts[3];
  char text[4];
  union {
    int whole;
    short halves[2];
  };
};

__global__ void structWithPointer(int *out, int one) {
  Cursor cursor;
  cursor.at = out;
  cursor.counts[0] = 1;
  cursor.text[0] = 'a';
  if (!one) cursor.next = out;
  if (one) cursor.halves[0] = 2;
  cursor.at[0] = cursor.counts[0] + cursor.text[0] + cursor.halves[0];
  cursor.at[1] = cursor.counts[1] + 1;  // local-uninit
  cursor.at[2] = cursor.text[1] + 1;  // local-uninit
  if (cursor.next) cursor.at[3] = 1;  // local-uninit
  Cursor other;
  other.at = out;
  other.at[4] = other.whole + 1;  // local-uninit
}

__global__ void storeFarPointer(char *from, long distance, char **slots) {
  slots[0] = from - 1;
  slots[1] = from + distance;  // global-oob
}

__global__ void fill(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}

static double results[1000];
static double *filled(int blocks, int n) {
  double *out;
  cudaMalloc(&out, sizeof results);
  fill<<<blocks, 256>>>(out, n);
  return out;
}

void gridSizes() {
  double *roundedDown = filled(1000 / 256, 1000);
  cudaMemcpy(results, roundedDown, sizeof results, cudaMemcpyDeviceToHost);  // global-uninit
  double *roundedUp = filled(4, 1000);
  cudaMemcpy(results, roundedUp, sizeof results, cudaMemcpyDeviceToHost);
  double *withRoomToSpare = filled(2, 512);
  cudaMemcpy(results, withRoomToSpare, 512 * sizeof(double), cudaMemcpyDeviceToHost);
  double *guarded = filled(3, 700);
  cudaMemcpy(results, guarded, sizeof results, cudaMemcpyDeviceToHost);  // global-uninit
  for (double *out : {roundedDown, roundedUp, withRoomToSpare, guarded}) cudaFree(out);
}

int main() {
  gridSizes();
  int *used, *unused, host[128];
  cudaMalloc(&used, sizeof host);
  cudaMalloc(&unused, sizeof host);
  unsetLocals<<<1, 1>>>(used);
  cudaMemcpy(host, used, 5 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(host, unused, sizeof host, cudaMemcpyDeviceToHost);  // global-uninit
  setByOneLane<<<1, 32>>>((int4 *)used);
  twoWaysToABarrier<<<1, 64>>>();
  cudaLaunchCooperativeKernel((void *)twoGridBarriers, 2, 32, nullptr);
  rowPointers<<<1, 1>>>(used, 1, 4);
  structWithPointer<<<1, 1>>>(used, 1);
  storeFarPointer<<<1, 1>>>((char *)used, (char *)unused - (char *)used, (char **)used);
  cudaDeviceSynchronize();
  counter = common;  // device-pointer
  common = 1;
  cudaFree(used);
  cudaFree(unused);
}

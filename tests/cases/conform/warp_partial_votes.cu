// match.all in a warp whose last lanes have returned, and bar.red among some of a block's warps.
#include <cstdio>

__global__ void match(unsigned *out) {
  if (threadIdx.x >= 20) return;
  int all;
  unsigned lanes = __match_all_sync(0xffffffff, 7, &all);
  if (threadIdx.x == 0) out[0] = lanes, out[1] = all;
}

__global__ void count(unsigned *out) {
  unsigned t = threadIdx.x, votes, any, all;
  if (t >= 64) return;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, 1, 64, p; }"
               : "=r"(votes)
               : "r"(t % 3));
  asm volatile("{ .reg .pred p, q; setp.eq.u32 p, %1, 40; bar.red.or.pred q, 2, 64, p;"
               "selp.u32 %0, 1, 0, q; }"
               : "=r"(any)
               : "r"(t));
  asm volatile("{ .reg .pred p, q; setp.ne.u32 p, %1, 40; barrier.red.and.pred q, 1, 64, p;"
               "selp.u32 %0, 1, 0, q; }"
               : "=r"(all)
               : "r"(t));
  if (t == 5) out[2] = votes, out[3] = any, out[4] = all;
}

int main() {
  unsigned *out;
  cudaMallocManaged(&out, 5 * sizeof *out);
  match<<<1, 32>>>(out);
  count<<<1, 128>>>(out);
  cudaDeviceSynchronize();
  printf("match %x %u\nred %u %u %u\n", out[0], out[1], out[2], out[3], out[4]);
  cudaFree(out);
}

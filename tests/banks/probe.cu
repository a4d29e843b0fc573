// One launch for each row of the table in argv[1]: a name, an element size, and the element that
// each lane touches (-1 for none). A launch makes one request of each of the four kinds.
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

constexpr int kWarp = 32, kElements = 2048;

struct Lanes {
  int at[kWarp];
};

template <typename T> __global__ void probe(Lanes lanes, const T *in, T *out) {
  __shared__ T tile[kElements];
  int at = lanes.at[threadIdx.x];
  if (at >= 0) tile[at] = in[at];
  __syncthreads();
  if (at >= 0) out[at] = tile[at];
}

template <typename T> void launch(const Lanes &lanes, void *in, void *out) {
  probe<<<1, kWarp>>>(lanes, (const T *)in, (T *)out);
}

int main(int, char **argv) {
  void *in, *out;
  cudaMalloc(&in, kElements * sizeof(float4));
  cudaMalloc(&out, kElements * sizeof(float4));
  cudaMemset(in, 0, kElements * sizeof(float4));
  std::ifstream table(argv[1]);
  for (std::string line, name; std::getline(table, line);) {
    std::istringstream row(line);
    int size;
    Lanes lanes;
    if (line[0] == '#' || !(row >> name >> size)) continue;
    for (int &at : lanes.at) row >> at;
    if (size == 1) launch<char>(lanes, in, out);
    if (size == 2) launch<short>(lanes, in, out);
    if (size == 4) launch<float>(lanes, in, out);
    if (size == 8) launch<double>(lanes, in, out);
    if (size == 16) launch<float4>(lanes, in, out);
  }
  cudaFree(in);
  return cudaFree(out);
}

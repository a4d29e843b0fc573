// cuFFT forward and back, in every rank, type and kind of layout. The .out is an H200's.
// flags: -lcufft
#include <cmath>
#include <cstdio>
#include <cufft.h>
#include <vector>

struct Side {
  std::vector<int> embed;
  int stride, distance;
  int *nembed() { return embed.empty() ? nullptr : embed.data(); }
};
struct Shape {
  std::vector<int> n;
  int batch;
  Side in, out;
};

constexpr int REALS = 5000;

static cufftResult execute(cufftHandle plan, cufftType type, void *in, void *out, int direction) {
  switch (type) {
  case CUFFT_C2C: return cufftExecC2C(plan, (cufftComplex *)in, (cufftComplex *)out, direction);
  case CUFFT_R2C: return cufftExecR2C(plan, (cufftReal *)in, (cufftComplex *)out);
  case CUFFT_C2R: return cufftExecC2R(plan, (cufftComplex *)in, (cufftReal *)out);
  case CUFFT_Z2Z: return cufftExecZ2Z(plan, (double2 *)in, (double2 *)out, direction);
  case CUFFT_D2Z: return cufftExecD2Z(plan, (double *)in, (double2 *)out);
  default: return cufftExecZ2D(plan, (double2 *)in, (double *)out);
  }
}

static void transform(Shape s, cufftType type, void *in, void *out, int direction) {
  cufftHandle plan;
  if (direction == CUFFT_INVERSE) std::swap(s.in, s.out);
  bool is_plain = s.in.stride == 0;
  cufftResult status =
      is_plain && s.n.size() == 1                   ? cufftPlan1d(&plan, s.n[0], type, s.batch)
      : is_plain && s.n.size() == 2 && s.batch == 1 ? cufftPlan2d(&plan, s.n[0], s.n[1], type)
      : is_plain && s.batch == 1 ? cufftPlan3d(&plan, s.n[0], s.n[1], s.n[2], type)
                                 : cufftPlanMany(&plan, s.n.size(), s.n.data(), s.in.nembed(), s.in.stride,
                                                 s.in.distance, s.out.nembed(), s.out.stride,
                                                 s.out.distance, type, s.batch);
  if (status) return (void)printf(" plan=%d", status);
  if ((status = execute(plan, type, in, out, direction))) printf(" exec=%d", status);
  cudaDeviceSynchronize();
  cufftDestroy(plan);
}

// Prints a sum over the whole output, gaps included, and which inputs the way back restores.
template <class T> static void there_and_back(Shape s, cufftType there, cufftType back, bool in_place) {
  T *signal, *spectrum;
  cudaMallocManaged(&signal, REALS * sizeof(T));
  cudaMallocManaged(&spectrum, REALS * sizeof(T));
  auto value = [](int i) { return (i * i % 23 + i % 5 + 1) / 8.0; };
  for (int i = 0; i < REALS; i++) signal[i] = value(i), spectrum[i] = 1;
  T *out = in_place ? signal : spectrum;
  transform(s, there, signal, out, CUFFT_FORWARD);
  double sum = 0, size = 1;
  for (int n : s.n) size *= n;
  for (int i = 0; i < REALS; i++) sum += out[i] * (i % 11 - 4.5);
  printf(sizeof(T) == 4 ? " %.2f" : " %.8f", sum / size);
  transform(s, back, out, signal, CUFFT_INVERSE);
  int restored = 0, places = 0;
  for (int i = 0; i < REALS; i++)
    if (fabs(signal[i] / size - value(i)) < (sizeof(T) == 4 ? 1e-5 : 1e-12)) restored++, places += i;
  printf(" %d@%d", restored, places);
  cudaFree(signal);
  cudaFree(spectrum);
}

static void run(const char *name, Shape s, bool complex, bool in_place) {
  printf("%s, %s%s:", name, complex ? "complex" : "real", in_place ? ", in place" : "");
  there_and_back<float>(s, complex ? CUFFT_C2C : CUFFT_R2C, complex ? CUFFT_C2C : CUFFT_C2R, in_place);
  there_and_back<double>(s, complex ? CUFFT_Z2Z : CUFFT_D2Z, complex ? CUFFT_Z2Z : CUFFT_Z2D, in_place);
  printf("\n");
}

static void run_all(const char *name, Shape s) {
  for (int i = 0; i < 4; i++) run(name, s, i & 1, i & 2);
}

static void run_apart(const char *name, Shape s) {
  run(name, s, false, false);
  run(name, s, true, false);
}

int main() {
  run_all("1", {{1}, 3});
  run_all("2", {{2}, 3});
  run_all("15", {{15}, 3});
  run_all("256", {{256}, 2});
  run_all("a prime", {{1009}, 2});
  run_all("6x10", {{6, 10}, 1});
  run_all("7x9", {{7, 9}, 3});
  run_all("5x1", {{5, 1}, 1});
  run_all("1x6", {{1, 6}, 1});
  run_all("131x4", {{131, 4}, 1});
  run_all("3x4x5", {{3, 4, 5}, 1});
  run_all("4x3x8", {{4, 3, 8}, 2});
  run_all("strides without nembed", {{12}, 3, {{}, 2, 40}, {{}, 3, 50}});
  run_apart("only inembed", {{12}, 3, {{12}, 2, 40}, {{}, 3, 50}});
  run_apart("strides", {{9}, 3, {{9}, 2, 40}, {{9}, 3, 50}});
  run_apart("columns", {{10}, 7, {{10}, 7, 1}, {{10}, 7, 1}});
  run_apart("transposed", {{10}, 7, {{10}, 7, 1}, {{10}, 1, 10}});
  run_apart("padded 2D", {{5, 6}, 2, {{6, 8}, 2, 100}, {{5, 7}, 1, 41}});
  run_apart("padded 3D", {{3, 4, 5}, 2, {{3, 5, 7}, 1, 110}, {{4, 6, 5}, 3, 400}});
  run("columns", {{10}, 7, {{10}, 7, 1}, {{10}, 7, 1}}, true, true);
  run("padded 2D", {{5, 6}, 2, {{5, 8}, 1, 44}, {{5, 4}, 1, 22}}, false, true);
}

// Each typed routine of cuBLAS, with odd sizes, strides and bad arguments. The .out is an H200's.
// flags: -lcublas
// seeds: no
// slow: yes
#include "blas_trials.h"

template <int At, class First, class... Rest> auto pick(First first, Rest... rest) {
  if constexpr (At == 0) return first;
  else return pick<At - 1>(rest...);
}
#define FOUR(s, d, c, z) pick<Kind>(cublas##s, cublas##d, cublas##c, cublas##z)
#define ANY(name) FOUR(S##name, D##name, C##name, Z##name)
#define EITHER(real, complex) FOUR(S##real, D##real, C##complex, Z##complex)
#define REAL(name) pick<Kind>(cublasS##name, cublasD##name)

template <int Kind, class E, class Real> void routines(const char *label) {
  Trials<E, E, E, Real> t(label);
  E *A = t.device->a, *B = t.device->b, *C = t.device->c;
  E **As = t.device->as, **Bs = t.device->bs, **Cs = t.device->cs;
  E *alpha = &t.host.alpha, *beta = &t.host.beta, *zero = &t.host.zero, *result = &t.host.result;
  Real *real = t.host.real;
  const char *all = "-017", *no_zero = "-1";

  t("amax", all, FOUR(Isamax, Idamax, Icamax, Izamax), 9, A + 2, 3, &t.host.index);
  t("amin", all, FOUR(Isamin, Idamin, Icamin, Izamin), 9, A + 1, 2, &t.host.index);
  t("amax_64", "", FOUR(Isamax_64, Idamax_64, Icamax_64, Izamax_64), 9, B, 2, &t.host.wide_index);
  t("asum", all, FOUR(Sasum, Dasum, Scasum, Dzasum), 9, A, 3, real);
  t("axpy", no_zero, ANY(axpy), 9, alpha, A, 3, B, 2);
  t("axpy of one", "", ANY(axpy), 9, alpha, A, 0, B, 2);
  t("axpy to itself", "", ANY(axpy), 9, alpha, A, 2, A, 2);
  t("copy", no_zero, ANY(copy), 9, A, 3, B, 2);
  t("copy of one", "", ANY(copy), 9, A, 0, B, 2);
  t("dot", all, EITHER(dot, dotu), 9, A, 3, B, 2, result);
  t("dotc", "", EITHER(dot, dotc), 9, A, -3, B, 2, result);
  t("scal", all, ANY(scal), 9, alpha, A, 3);
  t("scal by a real", "", FOUR(Sscal, Dscal, Csscal, Zdscal), 9, real, A, 3);
  t("swap", no_zero, ANY(swap), 9, A, 3, B, 2);
  t("rot", no_zero, ANY(rot), 9, A, 3, B, 2, real, beta);
  t("rot by a real", "", FOUR(Srot, Drot, Csrot, Zdrot), 9, A, 3, B, 2, real, real + 1);

  t("gemv", "1", ANY(gemv), N, 5, 3, alpha, A, 7, B, 2, beta, C, 3);
  t("gemv H", "", ANY(gemv), H, 5, 3, alpha, A, 7, B, -2, zero, C, 1);
  t("gemv of one", "", ANY(gemv), N, 5, 3, alpha, A, 7, B, 0, beta, C, -3);
  t("gemv, no columns", "", ANY(gemv), N, 5, 0, alpha, A, 7, B, 2, beta, C, 3);
  t("gemv, negative m", "", ANY(gemv), T, -1, 3, alpha, A, 7, B, 2, beta, C, 3);
  t("gemvBatched", "1", ANY(gemvBatched), T, 5, 3, alpha, As, 7, Bs, 2, beta, Cs, 3, BATCH);
  t("gemvBatched, negative batch", "", ANY(gemvBatched), T, 5, 3, alpha, As, 7, Bs, 2, beta, Cs, 3, -1);
  t("gemvStridedBatched", "1", ANY(gemvStridedBatched), N, 5, 3, alpha, A, 7, 30, B, 2, 0, beta, C, 3, STRIDE, BATCH);
  t("ger", all, EITHER(ger, geru), 5, 3, alpha, A, 3, B, 2, C, 7);
  t("gerc", "", EITHER(ger, gerc), 5, 3, alpha, A, -3, B, 2, C, 7);
  t("symv", all, EITHER(symv, hemv), UPPER, 5, alpha, A, 7, B, 2, beta, C, 3);
  t("syr", all, EITHER(syr, her), UPPER, 5, real, A, 2, C, 7);
  t("syr2", all, EITHER(syr2, her2), LOWER, 5, alpha, A, 2, B, 3, C, 7);
  t("trmv", all, ANY(trmv), UPPER, H, STORED, 5, A, 7, B, 2);
  t("trsv", all, ANY(trsv), LOWER, H, STORED, 5, A, 7, B, 2);

  t("gemm", all, ANY(gemm), N, N, 5, 3, 6, alpha, A, 7, B, 9, beta, C, 8);
  t("gemm H T", all, ANY(gemm), H, T, 5, 3, 6, alpha, A, 6, B, 3, zero, C, 5);
  t("gemm without A", "", ANY(gemm), N, N, 5, 3, 6, zero, A, 7, B, 9, beta, C, 8);
  t("gemm, null A", "", ANY(gemm), N, N, 5, 3, 6, alpha, nullptr, 7, B, 9, beta, C, 8);
  t("gemm, null beta", "", ANY(gemm), N, N, 5, 3, 6, alpha, A, 7, B, 9, nullptr, C, 8);
  t("gemm_64", "", ANY(gemm_64), T, H, 5, 3, 6, alpha, A, 7, B, 9, beta, C, 8);
  t("gemmBatched", "-01", ANY(gemmBatched), N, T, 5, 3, 6, alpha, As, 7, Bs, 4, beta, Cs, 8, BATCH);
  t("gemmStridedBatched", "-01", ANY(gemmStridedBatched), T, N, 5, 3, 6, alpha, A, 7, 41, B, 9, 0, beta, C, 8, STRIDE, BATCH);
  t("geam", all, ANY(geam), H, N, 5, 3, alpha, A, 4, beta, B, 9, C, 8);
  t("geam in place", "1", ANY(geam), N, T, 5, 5, alpha, C, 8, beta, B, 9, C, 8);
  t("geam in place, other ld", "", ANY(geam), N, T, 5, 5, alpha, A, 8, beta, C, 9, C, 8);
  t("geam without B", "", ANY(geam), T, N, 5, 3, alpha, A, 4, zero, B, 9, C, 8);
  t("dgmm", all, ANY(dgmm), LEFT, 5, 3, A, 7, B, 2, C, 8);
  t("symm", all, ANY(symm), LEFT, UPPER, 5, 3, alpha, A, 7, B, 9, beta, C, 8);
  t("hemm", "", EITHER(symm, hemm), RIGHT, LOWER, 5, 3, alpha, A, 3, B, 9, beta, C, 8);
  t("syrk", "-0127", ANY(syrk), UPPER, N, 5, 3, alpha, A, 7, beta, C, 8);
  t("herk", all, EITHER(syrk, herk), LOWER, H, 5, 3, real, A, 4, real + 1, C, 8);
  t("syr2k", all, ANY(syr2k), LOWER, T, 5, 3, alpha, A, 7, B, 6, beta, C, 8);
  t("her2k", all, EITHER(syr2k, her2k), UPPER, N, 5, 3, alpha, A, 7, B, 6, real, C, 8);
  t("trmm", all, ANY(trmm), LEFT, UPPER, H, STORED, 5, 3, alpha, A, 7, B, 6, C, 8);
  t("trmm in place", "", ANY(trmm), RIGHT, LOWER, N, UNIT, 5, 3, alpha, A, 7, B, 6, B, 6);
  t("trsm", all, ANY(trsm), LEFT, UPPER, H, STORED, 5, 3, alpha, A, 7, B, 6);
  t("trsmBatched", "-01", ANY(trsmBatched), RIGHT, LOWER, T, STORED, 5, 3, alpha, As, 7, Cs, 6, BATCH);

  // These results are rounded.
  t.digits = 4;
  t("nrm2", all, FOUR(Snrm2, Dnrm2, Scnrm2, Dznrm2), 9, A, 3, real);
  if constexpr (Kind < 2) {
    t("rotg", "", REAL(rotg), real, real + 1, real + 2, real + 3);
    t("rotg of a larger a", "", REAL(rotg), real + 3, real + 1, real + 2, real);
  }
  int *pivots = t.device->pivots, *info = t.device->info;
  for (int i = 0; i < 16; i++) t.start.pivots[i] = i % 4 == 1 ? 4 : i % 4 + 1;
  for (int i = 0; i < BATCH; i++)
    for (int j = 0; j < 4; j++) set(t.start.a[48 * i + 5 * j + (j + i) % 4], 16 + j, 3);
  t("getrfBatched", "-01", ANY(getrfBatched), 4, As, 5, pivots, info, BATCH);
  t("getrfBatched without pivots", "", ANY(getrfBatched), 4, As + 2, 5, nullptr, info, 1);
  t("getriBatched", "-0", ANY(getriBatched), 4, As + 2, 5, pivots, Cs, 6, info, 1);
  static int refused;
  t("getrsBatched", "", ANY(getrsBatched), N, 4, 3, As + 2, 5, pivots, Cs, 6, &refused, 1);
  t("getrsBatched H", "", ANY(getrsBatched), H, 4, 3, As + 2, 5, pivots, Cs, 6, &refused, 1);
  t("getrsBatched, short ldb", "", ANY(getrsBatched), N, 4, 3, As, 5, pivots, Cs, 3, &refused, 1);
  printf("argument %d\n", refused);
  for (int i = 0; i < 4; i++) set(t.start.a[96 + 5 * 3 + i], 0, 0);
  t("getrfBatched, singular", "", ANY(getrfBatched), 4, As, 5, pivots, info, 1);
}

int main(int count, char **) {
  begin_trials(count);
  routines<0, float, float>("S");
  routines<1, double, double>("D");
  routines<2, cuComplex, float>("C");
  routines<3, cuDoubleComplex, double>("Z");
  end_trials();
}

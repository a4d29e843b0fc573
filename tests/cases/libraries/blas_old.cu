// The calls of cublas.h, which have no handle. The .out is an H200's.
// flags: -lcublas
#include <cstdio>
#include <cublas.h>

constexpr int COUNT = 40;
static float *a, *b, *c;

static void show(const char *name, double result = 0) {
  cublasStatus status = cublasGetError();
  float values[COUNT];
  cublasGetVector(COUNT, sizeof(float), c, 1, values, 1);
  for (int i = 0; i < COUNT; i++) result += 100 * (i + 1) * values[i];
  printf("%s: %d %.2f\n", name, status, result);
  for (int i = 0; i < COUNT; i++) values[i] = i % 3 - 1;
  cublasSetVector(COUNT, sizeof(float), values, 1, c, 1);
}
#define VOID(call) (call, show(#call))
#define VALUE(call) show(#call, call)

int main() {
  printf("%d\n", cublasInit());
  float values[COUNT], **buffers[] = {&a, &b, &c};
  for (int which = 0; which < 3; which++) {
    for (int i = 0; i < COUNT; i++) values[i] = (i * (which + 2) % 7 < 3 ? 2 : -1) * (i % 5 ? 1 : -1);
    cublasAlloc(COUNT, sizeof(float), (void **)buffers[which]);
    cublasSetMatrix(8, 5, sizeof(float), values, 8, *buffers[which], 8);
  }
  VOID(cublasSetKernelStream(0));
  VOID(cublasSscal(5, 3, c, 2));
  VOID(cublasSaxpy(5, 3, a, 3, c, 2));
  VOID(cublasScopy(5, a, 3, c, -2));
  VOID(cublasSrot(5, b, 3, c, 2, 2, -1));
  VOID(cublasSswap(5, b, 3, c, 2));
  VALUE(cublasSdot(7, a, 3, b, 2));
  VALUE(cublasSasum(7, a, 3));
  VALUE(cublasSnrm2(7, a, 3));
  VALUE(cublasIsamax(7, a + 2, 3));
  VALUE(cublasIsamin(7, a, 3));
  VALUE(cublasCdotc(5, (cuComplex *)a, 1, (cuComplex *)b, 2).y);
  VOID(cublasCscal(5, make_cuComplex(1, 2), (cuComplex *)c, 2));
  VOID(cublasSgemv('t', 5, 3, 2, a, 7, b, 2, -1, c, 3));
  VOID(cublasSger(5, 3, 2, a, 1, b, 2, c, 7));
  VOID(cublasSsymv('U', 5, 2, a, 7, b, 2, -1, c, 3));
  VOID(cublasStrsv('l', 'N', 'u', 5, a, 7, c, 2));
  VOID(cublasSgemm('N', 'C', 5, 3, 4, 2, a, 7, b, 3, -1, c, 6));
  VOID(cublasSgemm('x', 'n', 5, 3, 4, 2, a, 7, b, 4, -1, c, 6));
  VOID(cublasSgemm('n', 'n', 5, 3, 4, 2, a, 4, b, 4, -1, c, 6));
  VOID(cublasSsyrk('L', 'T', 5, 3, 2, a, 4, -1, c, 6));
  VOID(cublasSsymm('R', 'u', 5, 3, 2, a, 4, b, 5, -1, c, 6));
  VOID(cublasStrsm('L', 'U', 'T', 'n', 5, 3, 2, a, 7, c, 6));
  VOID(cublasStrmm('r', 'L', 'N', 'U', 5, 3, 2, a, 7, c, 6));
  void *none;
  printf("%d ", cublasAlloc(0, 4, &none));
  printf("%d\n", cublasGetError());
  for (float **buffer : buffers) printf("%d\n", cublasFree(*buffer));
  printf("%d\n", cublasShutdown());
}

// cuBLAS's handles and transfers, its routines of mixed types, and cuBLASLt. The .out is an H200's.
// flags: -lcublas -lcublasLt
// seeds: no
#include "blas_trials.h"
#include <cublasLt.h>
#include <cublasXt.h>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))
constexpr auto F16 = CUDA_R_16F, BF16 = CUDA_R_16BF, F32 = CUDA_R_32F, F64 = CUDA_R_64F;
constexpr auto ALGO = CUBLAS_GEMM_DEFAULT;

static void settings() {
  cublasHandle_t own;
  cublasPointerMode_t pointers;
  cublasAtomicsMode_t atomics;
  cublasMath_t math;
  cudaStream_t given;
  int number;
  SHOW(cublasCreate(&own));
  SHOW(cublasGetStream(own, &given) || given);
  SHOW(cublasGetStream(handle, &given) || given != stream);
  SHOW(cublasGetPointerMode(own, &pointers) || pointers);
  SHOW(cublasSetPointerMode(own, (cublasPointerMode_t)2));
  SHOW(cublasSetAtomicsMode(own, CUBLAS_ATOMICS_ALLOWED) || cublasGetAtomicsMode(own, &atomics) || atomics != 1);
  SHOW(cublasSetAtomicsMode(own, (cublasAtomicsMode_t)2));
  for (int mode : {0, 1, 2, 3, 4, 5, 8, 16, 19, 32}) {
    int status = cublasSetMathMode(own, (cublasMath_t)mode);
    printf("math mode %d: %d %d\n", mode, status, cublasGetMathMode(own, &math) ? -1 : math);
  }
  SHOW(cublasSetSmCountTarget(own, 2) || cublasGetSmCountTarget(own, &number) || number != 2);
  SHOW(cublasSetSmCountTarget(own, -1));
  SHOW(cublasSetWorkspace(own, nullptr, 0));
  SHOW(cublasSetWorkspace(own, (void *)4, 1024));
  SHOW(cublasGetVersion(own, &number) || number / 10000 != 13);
  SHOW(cublasGetProperty(MAJOR_VERSION, &number) || number != 13);
  SHOW(cublasGetProperty((libraryPropertyType)3, &number));
  SHOW(cublasDestroy(own));
  SHOW(cublasDestroy(nullptr));
  SHOW(cublasSetStream(nullptr, stream));
  SHOW(cublasSscal(nullptr, 1, nullptr, nullptr, 1));
  for (int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
    printf("%s: %s\n", cublasGetStatusName((cublasStatus_t)status), cublasGetStatusString((cublasStatus_t)status));
  SHOW(cudaGetLastError());
}

static void transfers() {
  Trials<float> t("transfer");
  float *A = t.device->a, *host = t.start.c, back[64];
  auto show = [&](const char *name, auto copy, bool hides_first_status = false) {
    printf("%s:", name);
    for (int at = -1; at < 5; at++)
      for (int value = at < 0 ? 1 : -1; value < 2; value++) {
        int n[] = {3, 5, 4, 7, 6};
        if (at >= 0) n[at] = value;
        for (float &x : back) x = 0;
        cudaGetLastError();
        t.begin();
        int status = copy(n);
        double sum = t.end(false);
        for (int i = 0; i < 64; i++) sum += back[i] * i;
        if (at < 0 && hides_first_status) printf(" %g", sum);
        // Elements of one byte make no numbers.
        else printf(at == 2 && value == 1 ? " %x" : " %x:%g", status, sum);
      }
    printf("\n");
  };
  show("SetVector", [&](int *n) { return cublasSetVector(n[1], n[2], host, n[3], A, n[4]); });
  show("GetVector", [&](int *n) { return cublasGetVector(n[1], n[2], A, n[3], back, n[4]); });
  show("SetMatrix", [&](int *n) { return cublasSetMatrix(n[0], n[1], n[2], host, n[3], A, n[4]); });
  show("GetMatrix", [&](int *n) { return cublasGetMatrix(n[0], n[1], n[2], A, n[3], back, n[4]); });
  show("SetVectorAsync", [&](int *n) { return cublasSetVectorAsync(n[1], n[2], host, n[3], A, n[4], stream); });
  show("GetVectorAsync", [&](int *n) { return cublasGetVectorAsync(n[1], n[2], A, n[3], back, n[4], stream); });
  // cuBLAS 13.1 makes the first of these copies, and yet returns CUBLAS_STATUS_MAPPING_ERROR.
  show("SetMatrixAsync", [&](int *n) { return cublasSetMatrixAsync(n[0], n[1], n[2], host, n[3], A, n[4], stream); }, true);
  show("GetMatrixAsync", [&](int *n) { return cublasGetMatrixAsync(n[0], n[1], n[2], A, n[3], back, n[4], stream); });
  cudaGetLastError();
}

template <class In, class Out, class Scale>
void products(const char *label, cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  Trials<In, Out, Scale> t(label);
  auto &d = *t.device;
  void *alpha = &t.host.alpha, *beta = &t.host.beta;
  using Ex = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void *, const void *, cudaDataType, int, const void *, cudaDataType, int, const void *, void *, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
  t("GemmEx", std::is_same_v<In, Scale> ? "-0" : "", (Ex *)cublasGemmEx, T, N, 4, 3, 8, alpha, d.a, in, 8, d.b, in, 12, beta, d.c, out, 8, compute, ALGO);
  t("GemmEx, odd", "", (Ex *)cublasGemmEx, N, T, 5, 3, 7, alpha, d.a, in, 7, d.b, in, 3, beta, d.c, out, 5, compute, ALGO);
  t("GemmBatchedEx", "", cublasGemmBatchedEx_64, T, N, 4, 3, 8, alpha, d.as, in, 8, d.bs, in, 12, beta, d.cs, out, 8, BATCH, compute, ALGO);
  t("GemmStridedBatchedEx", "", cublasGemmStridedBatchedEx_64, T, N, 4, 3, 8, alpha, d.a, in, 8, 32, d.b, in, 12, 0, beta, d.c, out, 8, STRIDE, BATCH, compute, ALGO);
  if constexpr (std::is_same_v<Scale, float>)
    t("SgemmEx", "", cublasSgemmEx, T, N, 4, 3, 8, alpha, d.a, in, 8, d.b, in, 12, beta, d.c, out, 8);
  if constexpr (std::is_same_v<Scale, __half>) {
    t("Hgemm", "-0", cublasHgemm, N, T, 5, 3, 7, alpha, d.a, 7, d.b, 3, beta, d.c, 5);
    t("HgemmBatched", "", cublasHgemmBatched, N, T, 5, 3, 6, alpha, d.as, 7, d.bs, 3, beta, d.cs, 5, BATCH);
    t("HgemmStridedBatched", "", cublasHgemmStridedBatched, N, T, 5, 3, 6, alpha, d.a, 7, 1, d.b, 3, 9, beta, d.c, 5, 17, BATCH);
  }
}

// Which types go together. All memory is zero.
static void combinations() {
  const cudaDataType types[] = {F16, BF16, F32, F64, CUDA_C_32F, CUDA_C_64F, CUDA_R_8I, CUDA_R_32I};
  char *zeros;
  double2 zero = {}, result;
  cudaMalloc(&zeros, 3 << 12);
  cudaMemset(zeros, 0, 3 << 12);
  void *A = zeros, *B = zeros + 4096, *C = zeros + 8192;
  auto table = [&](const char *name, int number, auto call) {
    printf("%s %d:", name, number);
    for (cudaDataType first : types) {
      printf(" ");
      for (cudaDataType second : types) printf("%x", call(first, second));
    }
    printf("\n");
  };
  using Type = cudaDataType;
  for (int compute : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 99})
    table("GemmEx", compute, [&](Type in, Type out) { return cublasGemmEx(handle, T, N, 8, 8, 8, &zero, A, in, 8, B, in, 8, &zero, C, out, 8, (cublasComputeType_t)compute, ALGO); });
  table("GemmEx of two types", 0, [&](Type a, Type b) { return cublasGemmEx(handle, T, N, 8, 8, 8, &zero, A, a, 8, B, b, 8, &zero, C, F32, 8, CUBLAS_COMPUTE_32F, ALGO); });
  table("GemmEx with a data type", 0, [&](Type in, Type compute) { return cublasGemmEx(handle, T, N, 8, 8, 8, &zero, A, in, 8, B, in, 8, &zero, C, in, 8, compute, ALGO); });
  for (int algo : {-2, 0, 23, 24, 99, 115, 116})
    printf("algorithm %d: %d\n", algo, cublasGemmEx(handle, T, N, 8, 8, 8, &zero, A, F32, 8, B, F32, 8, &zero, C, F32, 8, CUBLAS_COMPUTE_32F, (cublasGemmAlgo_t)algo));
  table("AxpyEx", 0, [&](Type data, Type compute) { return cublasAxpyEx(handle, 8, &zero, compute, A, data, 1, B, data, 1, compute); });
  table("ScalEx", 0, [&](Type data, Type compute) { return cublasScalEx(handle, 8, &zero, compute, A, data, 1, compute); });
  table("ScalEx by", 0, [&](Type data, Type alpha) { return cublasScalEx(handle, 8, &zero, alpha, A, data, 1, data == F16 || data == BF16 ? F32 : data); });
  table("DotEx", 0, [&](Type data, Type compute) { return cublasDotEx(handle, 8, A, data, 1, B, data, 1, &result, data, compute); });
  table("DotEx to", 0, [&](Type data, Type to) { return cublasDotEx(handle, 8, A, data, 1, B, data, 1, &result, to, data == F16 || data == BF16 ? F32 : data); });
  table("Nrm2Ex", 0, [&](Type data, Type compute) { return cublasNrm2Ex(handle, 8, A, data, 1, &result, data == F16 || data == BF16 ? data : compute, compute); });
  cudaFree(zeros);
}

template <class E> void vectors(const char *label, cudaDataType type) {
  Trials<E, E, float, E> t(label);
  auto &d = *t.device;
  t("AxpyEx", "-1", cublasAxpyEx, 9, &t.host.alpha, F32, d.a, type, 3, d.b, type, 2, F32);
  t("ScalEx", "-01", cublasScalEx, 9, &t.host.alpha, F32, d.a, type, 3, F32);
  t("DotEx", "-01", cublasDotEx, 9, d.a, type, 3, d.b, type, 2, t.host.real, type, F32);
  t("DotcEx", "", cublasDotcEx, 9, d.a, type, 3, d.b, type, 2, t.host.real, type, F32);
  t.digits = 4;
  t("Nrm2Ex", "", cublasNrm2Ex, 9, d.a, type, 3, t.host.real, type, F32);
}

// D = epilogue(alpha * op(A) * op(B) + beta * C), with m = 8, n = 3 and k = 4.
struct Matmul {
  const char *name;
  int epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  cublasOperation_t transa = N, transb = N;
  int order = CUBLASLT_ORDER_COL, batch = 1, ld = 8, columns_of_d = 3, aux_ld = 8;
  bool is_in_place = false, is_mismatched = false;
};

template <class E> void matmul(const char *label, cudaDataType type, Matmul given) {
  Trials<E, E, float> t(label);
  E *A = t.device->a, *B = t.device->b, *C = t.device->c, *D = given.is_in_place ? C : C + 80;
  E *bias = given.epilogue & (4 | 256 | 512) && !given.is_mismatched ? A + 96 : nullptr;
  E *aux = given.epilogue & 128 ? B + 96 : nullptr;
  if (given.is_mismatched && given.epilogue == 1) bias = A;
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t layouts[4];
  cublasLtMatmulPreference_t preference;
  int64_t shapes[4][2] = {{8, 4}, {4, 3}, {8, 3}, {8, given.columns_of_d}}, stride = 32, aux_ld = aux ? given.aux_ld : 0;
  if (given.transa) std::swap(shapes[0][0], shapes[0][1]);
  if (given.transb) std::swap(shapes[1][0], shapes[1][1]);
  int status = cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, F32) | cublasLtMatmulPreferenceCreate(&preference);
  auto put = [&](cublasLtMatmulDescAttributes_t attribute, auto value) { status |= cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value); };
  put(CUBLASLT_MATMUL_DESC_TRANSA, given.transa);
  put(CUBLASLT_MATMUL_DESC_TRANSB, given.transb);
  put(CUBLASLT_MATMUL_DESC_EPILOGUE, given.epilogue);
  put(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  put(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux);
  put(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, aux_ld);
  for (int i = 0; i < 4; i++) {
    status |= cublasLtMatrixLayoutCreate(layouts + i, type, shapes[i][0], shapes[i][1], given.order ? shapes[i][1] : given.ld);
    status |= cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &given.order, sizeof(int));
    status |= cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &given.batch, sizeof(int));
    status |= cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride);
  }
  cublasLtHandle_t light = (cublasLtHandle_t)handle;
  cublasLtMatmulHeuristicResult_t best;
  int found = 0, search = cublasLtMatmulAlgoGetHeuristic(light, operation, layouts[0], layouts[1], layouts[2], layouts[3], preference, 1, &best, &found);
  printf("%x %x %d ", status, search, found);
  // GELU is rounded, and so only its sum over many elements is compared.
  if (given.epilogue & (32 | 64)) t.digits = 3;
  t.run(given.name, "", 0, [&](auto &change) {
    put(CUBLASLT_MATMUL_DESC_POINTER_MODE, (int)change.on_device);
    auto &scalars = change.on_device ? t.device->scalars : t.host;
    return cublasLtMatmul(light, operation, &scalars.alpha, A, layouts[0], B, layouts[1], &scalars.beta, C, layouts[2], D, layouts[3], found && !change.on_device ? &best.algo : nullptr, nullptr, 0, stream);
  });
  for (auto layout : layouts) cublasLtMatrixLayoutDestroy(layout);
  cublasLtMatmulPreferenceDestroy(preference);
  cublasLtMatmulDescDestroy(operation);
}

static void light() {
  const Matmul cases[] = {
      {"plain"},
      {"transposed", 1, T, T},
      {"by rows", 1, N, T, CUBLASLT_ORDER_ROW},
      {"by rows, plain", 1, N, N, CUBLASLT_ORDER_ROW},
      {"batch", 1, T, N, 0, 2, 8, 3, 8, true},
      {"short ld", 1, N, N, 0, 1, 7},
      {"other D", 1, N, N, 0, 1, 8, 2},
      {"no such epilogue", 3},
      {"bias", CUBLASLT_EPILOGUE_BIAS},
      {"bias of a batch", CUBLASLT_EPILOGUE_BIAS, N, N, 0, 2},
      {"bias by rows", CUBLASLT_EPILOGUE_BIAS, N, N, CUBLASLT_ORDER_ROW},
      {"relu", CUBLASLT_EPILOGUE_RELU},
      {"relu and bias", CUBLASLT_EPILOGUE_RELU_BIAS},
      {"gelu", CUBLASLT_EPILOGUE_GELU},
      {"gelu and bias", CUBLASLT_EPILOGUE_GELU_BIAS},
      {"gelu with its input", CUBLASLT_EPILOGUE_GELU_AUX_BIAS, T},
      {"short aux ld", CUBLASLT_EPILOGUE_GELU_AUX, T, N, 0, 1, 8, 3, 4},
      {"gelu's gradient", CUBLASLT_EPILOGUE_DGELU},
      {"gradient of A", CUBLASLT_EPILOGUE_BGRADA},
      {"gradient of B", CUBLASLT_EPILOGUE_BGRADB, N, T},
  };
  for (const Matmul &given : cases) {
    matmul<float>("Lt f32", F32, given);
    matmul<__nv_bfloat16>("Lt bf16", BF16, given);
  }
  cublasLtHandle_t own;
  cublasLtMatrixLayoutOpaque_t layout;
  cublasLtMatmulDescOpaque_t operation;
  cublasLtMatmulPreferenceOpaque_t preference;
  size_t size = 0;
  int64_t value = 0;
  SHOW(cublasLtCreate(&own) || cublasLtDestroy(own));
  SHOW(cublasLtMatrixLayoutInit(&layout, F16, 3, 5, 7) || cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, F32) || cublasLtMatmulPreferenceInit(&preference));
  auto attributes = [&](const char *name, int count, auto get) {
    printf("%s:", name);
    for (int at = 0; at < count; at++)
      if (value = 0, get(at, nullptr, 0) == 0 && get(at, &value, size) == 0) printf(" %d=%lld/%zu", at, (long long)value, size);
    printf("\n");
  };
  attributes("layout", 10, [&](int at, void *to, size_t room) { return cublasLtMatrixLayoutGetAttribute(&layout, (cublasLtMatrixLayoutAttribute_t)at, to, room, &size); });
  attributes("operation", 27, [&](int at, void *to, size_t room) { return at == 9 || at == 16 ? 7 : cublasLtMatmulDescGetAttribute(&operation, (cublasLtMatmulDescAttributes_t)at, to, room, &size); });
  attributes("preference", 13, [&](int at, void *to, size_t room) { return cublasLtMatmulPreferenceGetAttribute(&preference, (cublasLtMatmulPreferenceAttributes_t)at, to, room, &size); });
  SHOW(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_LD, &value, 4));
  SHOW(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &value, 8));
  SHOW(cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 8));
  SHOW(cublasLtMatrixLayoutGetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &value, 8, &size));
  SHOW(cublasLtMatrixLayoutGetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_LD, &value, 8, nullptr));
  SHOW(cublasLtMatmulDescSetAttribute(&operation, (cublasLtMatmulDescAttributes_t)60, &value, 4));
  SHOW(cublasLtMatmulDescDestroy(nullptr));
}

static void on_the_host() {
  cublasXtHandle_t xt;
  int device = 0, block = 0;
  double a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, -1, 2}, c[] = {1, 1}, two = 2;
  SHOW(cublasXtCreate(&xt) || cublasXtDeviceSelect(xt, 1, &device) || cublasXtSetBlockDim(xt, 64));
  SHOW(cublasXtGetBlockDim(xt, &block) || block != 64);
  SHOW(cublasXtDgemm(xt, N, N, 2, 1, 3, &two, a, 2, b, 3, &two, c, 2));
  SHOW(cublasXtDgemm(xt, N, N, 2, 1, 3, &two, a, 1, b, 3, &two, c, 2));
  printf("%g %g\n", c[0], c[1]);
  SHOW(cublasXtDestroy(xt));
}

int main(int count, char **) {
  begin_trials(count);
  settings();
  transfers();
  products<__half, __half, __half>("f16", F16, F16, CUBLAS_COMPUTE_16F);
  products<__half, __half, float>("f16 in f32", F16, F16, CUBLAS_COMPUTE_32F);
  products<__half, float, float>("f16 to f32", F16, F32, CUBLAS_COMPUTE_32F);
  products<__nv_bfloat16, __nv_bfloat16, float>("bf16", BF16, BF16, CUBLAS_COMPUTE_32F);
  products<__nv_bfloat16, float, float>("bf16 to f32", BF16, F32, CUBLAS_COMPUTE_32F);
  products<float, float, float>("tf32", F32, F32, CUBLAS_COMPUTE_32F_FAST_TF32);
  products<signed char, int, int>("i8", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  products<signed char, float, float>("i8 to f32", CUDA_R_8I, F32, CUBLAS_COMPUTE_32F);
  combinations();
  vectors<__half>("f16", F16);
  vectors<__nv_bfloat16>("bf16", BF16);
  light();
  on_the_host();
  matmul<float>("Lt f32", F32, {"no bias", CUBLASLT_EPILOGUE_BIAS, N, N, 0, 1, 8, 3, 8, false, true});
  matmul<float>("Lt f32", F32, {"needless bias", 1, N, N, 0, 1, 8, 3, 8, false, true});
  end_trials();
}

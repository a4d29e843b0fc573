/* The calls of cublas.h. They share one context, and cublasGetError tells of their failures. */
#include "cublas.h"
#include "libraries/blas/call.h"
#include <ctype.h>
#include <string.h>

static _Atomic(cudaStream_t) stream;
static _Atomic cublasStatus_t last_status;

static void enter(const char *name, BlasFunction *function, BlasCall *call) {
  LIBRARY_SCOPE(name);
  library_expect_work();
  api_call.keeps_status = true;
  call->context.stream = stream;
  last_status = function(call);
}

/* The place of a letter among those of an enum's values. Any other gives a value that it lacks. */
static int place_of_letter(char letter, const char *letters) {
  const char *found = letter ? strchr(letters, toupper((unsigned char)letter)) : NULL;
  return found ? (int)(found - letters) : -1;
}
#define LETTERS_OF_cublasOperation_t "NTC"
#define LETTERS_OF_cublasFillMode_t "LU"
#define LETTERS_OF_cublasSideMode_t "LR"
#define LETTERS_OF_cublasDiagType_t "NU"

#define TAKE_PLAIN(type, name) call.name = name;
#define TAKE_CHOICE(type, name) call.name = place_of_letter(name, LETTERS_OF_##type);
#define TAKE_SCALAR(type, name) call.name = &name;

#define CUEMU_BLAS_OLD
#define CUEMU_I int
#define CUEMU_CLASSIC(name, function, ...)                                                         \
  void name(CUEMU_BLAS_OLD_LIST(__VA_ARGS__)) {                                                    \
    DECLARE_CALL(TAKE, __VA_ARGS__)                                                                \
    enter(__func__, blas_##function, &call);                                                       \
  }
#define CUEMU_REDUCTION(name, function, Result, ...)                                               \
  Result name(CUEMU_BLAS_OLD_LIST(__VA_ARGS__)) {                                                  \
    DECLARE_CALL(TAKE, __VA_ARGS__)                                                                \
    Result result = {0};                                                                           \
    call.result = &result;                                                                         \
    enter(__func__, blas_##function, &call);                                                       \
    return result;                                                                                 \
  }
#define CUEMU_EXTENSION(...)
#define CUEMU_ABSENT(...)
#include "cuemu/blas/routines.def"

cublasStatus cublasGetError(void) {
  api_see_kept_statuses();
  return atomic_exchange(&last_status, CUBLAS_STATUS_SUCCESS);
}

cublasStatus cublasInit(void) {
  LIBRARY_SCOPE(__func__);
  return api_check_caller() ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus cublasShutdown(void) { return cublasSetKernelStream(NULL); }
cublasStatus cublasGetVersion(int *version) { return cublasGetVersion_v2(NULL, version); }

cublasStatus cublasSetKernelStream(cudaStream_t given) {
  LIBRARY_SCOPE(__func__);
  stream = given;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus cublasAlloc(int n, int size, void **pointer) {
  LIBRARY_SCOPE(__func__);
  REQUIRE_VALUE(n > 0 && size > 0, "the count and the size of the elements must be positive");
  return cudaMalloc(pointer, (size_t)n * size) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus cublasFree(void *pointer) {
  LIBRARY_SCOPE(__func__);
  return cudaFree(pointer) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

/* The functions that cuemu lacks. Calling one ends the run with a message that names it. */
#include "libraries/common/call.h"

static _Noreturn void stop(const char *name, const char *feature) {
  api_enter(name, false);
  library_unsupported("%s", feature);
}

#define CUEMU_BLAS_ROUTINE "this routine of cuBLAS"
#define DEFINE(symbol, name, feature)                                                              \
  void symbol(void) { stop(#name, feature); }
#define CUEMU_UNSUPPORTED(name, feature) DEFINE(name, name, feature)
#include "cuemu/blas/lt_unsupported.def"
#include "cuemu/blas/xt_unsupported.def"

/* Objects that were compiled with NVIDIA's headers call some of these by a symbol with _v2. */
#define DEFINE_ALL(name, feature)                                                                  \
  DEFINE(name, name, feature)                                                                      \
  DEFINE(name##_v2, name, feature)                                                                 \
  DEFINE(name##_64, name##_64, feature)                                                            \
  DEFINE(name##_v2_64, name##_64, feature)
#define CUEMU_ABSENT(name, feature) DEFINE_ALL(name, feature)
#define CUEMU_CLASSIC(...)
#define CUEMU_REDUCTION(...)
#define CUEMU_EXTENSION(...)
#include "cuemu/blas/routines.def"

/* cublasXt.h: see cublas_v2.h. */
#include "cublas_v2.h"

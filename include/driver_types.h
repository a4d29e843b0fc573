/* driver_types.h: the types that all parts of the runtime API share. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__
#include "cuemu/api_common.h"
#include "vector_types.h"
#include <limits.h> /* programs rely on getting it from here */
#include <stddef.h>

#define CUDART_VERSION 13000
#define __CUDART_API_VERSION CUDART_VERSION

typedef enum cudaError {
#define CUEMU_ERROR(name, value, text) name = (value),
#include "cuemu/errors.def"
#undef CUEMU_ERROR
} cudaError_t;

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef const struct cudaArray *cudaArray_const_t;
typedef void (*cudaHostFn_t)(void *data);

#endif

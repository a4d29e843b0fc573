/* api_unsupported.h: the parts of the runtime API that cuemu lacks. A program that mentions them
 * builds with a warning, and runs until it calls one. */
#ifndef CUEMU_API_UNSUPPORTED_H
#define CUEMU_API_UNSUPPORTED_H
#include "../driver_types.h"

#define CUDA_IPC_HANDLE_SIZE 64
#define cudaIpcMemLazyEnablePeerAccess 0x01

typedef struct cudaIpcEventHandle_st {
  char reserved[CUDA_IPC_HANDLE_SIZE];
} cudaIpcEventHandle_t;

typedef struct cudaIpcMemHandle_st {
  char reserved[CUDA_IPC_HANDLE_SIZE];
} cudaIpcMemHandle_t;

typedef struct cudaGraphicsResource *cudaGraphicsResource_t;

enum cudaGraphicsMapFlags {
  cudaGraphicsMapFlagsNone,
  cudaGraphicsMapFlagsReadOnly,
  cudaGraphicsMapFlagsWriteDiscard
};

enum cudaGraphicsRegisterFlags {
  cudaGraphicsRegisterFlagsNone,
  cudaGraphicsRegisterFlagsReadOnly,
  cudaGraphicsRegisterFlagsWriteDiscard,
  cudaGraphicsRegisterFlagsSurfaceLoadStore = 4
};

CUEMU_BEGIN_C
#define CUEMU_UNSUPPORTED(name, feature) cudaError_t CUEMU_LACKING(name, feature);
#include "api_unsupported.def"
#undef CUEMU_UNSUPPORTED
CUEMU_END_C

#endif

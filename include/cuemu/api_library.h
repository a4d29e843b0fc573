/* api_library.h: the runtime API for loading code; see driver_modules.h. */
#ifndef CUEMU_API_LIBRARY_H
#define CUEMU_API_LIBRARY_H
#include "api_launch.h"

typedef struct CUlib_st *cudaLibrary_t;

typedef enum cudaJitOption {
  cudaJitMaxRegisters,
  cudaJitThreadsPerBlock,
  cudaJitWallTime,
  cudaJitInfoLogBuffer,
  cudaJitInfoLogBufferSizeBytes,
  cudaJitErrorLogBuffer,
  cudaJitErrorLogBufferSizeBytes,
  cudaJitOptimizationLevel
} cudaJitOption;

typedef enum cudaLibraryOption {
  cudaLibraryHostUniversalFunctionAndDataTable,
  cudaLibraryBinaryIsPreserved
} cudaLibraryOption;

enum cudaGetDriverEntryPointFlags {
  cudaEnableDefault,
  cudaEnableLegacyStream,
  cudaEnablePerThreadDefaultStream
};

typedef enum cudaDriverEntryPointQueryResult {
  cudaDriverEntryPointSuccess,
  cudaDriverEntryPointSymbolNotFound,
  cudaDriverEntryPointVersionNotSufficent
} cudaDriverEntryPointQueryResult;

CUEMU_BEGIN_C
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image, cudaJitOption *options,
                                void **values, unsigned option_count,
                                cudaLibraryOption *library_options, void **library_values,
                                unsigned library_option_count);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    cudaJitOption *options, void **values, unsigned option_count,
                                    cudaLibraryOption *library_options, void **library_values,
                                    unsigned library_option_count);
cudaError_t cudaLibraryUnload(cudaLibrary_t library);
cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name);
cudaError_t cudaLibraryGetGlobal(void **address, size_t *bytes, cudaLibrary_t library,
                                 const char *name);
cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult *outcome CUEMU_DEFAULT(0));
cudaError_t
cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                 unsigned long long flags,
                                 cudaDriverEntryPointQueryResult *outcome CUEMU_DEFAULT(0));
CUEMU_END_C

#endif

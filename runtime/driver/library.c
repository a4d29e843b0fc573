/* The runtime API for loading code, which is the driver's under other names. */
#include "runtime/driver/driver.h"

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image, cudaJitOption *options,
                                void **values, unsigned option_count,
                                cudaLibraryOption *library_options, void **library_values,
                                unsigned library_option_count) {
  API_BEGIN();
  return (cudaError_t)cuLibraryLoadData(library, image, (CUjit_option *)options, values,
                                        option_count, (CUlibraryOption *)library_options,
                                        library_values, library_option_count);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    cudaJitOption *options, void **values, unsigned option_count,
                                    cudaLibraryOption *library_options, void **library_values,
                                    unsigned library_option_count) {
  API_BEGIN();
  return (cudaError_t)cuLibraryLoadFromFile(library, path, (CUjit_option *)options, values,
                                            option_count, (CUlibraryOption *)library_options,
                                            library_values, library_option_count);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  API_BEGIN();
  return (cudaError_t)cuLibraryUnload(library);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name) {
  API_BEGIN();
  return (cudaError_t)cuLibraryGetKernel(kernel, library, name);
}

cudaError_t cudaLibraryGetGlobal(void **address, size_t *bytes, cudaLibrary_t library,
                                 const char *name) {
  API_BEGIN();
  return (cudaError_t)cuLibraryGetGlobal((CUdeviceptr *)address, bytes, library, name);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult *outcome) {
  API_BEGIN();
  return (cudaError_t)cuGetProcAddress(name, function, (int)version, flags,
                                       (CUdriverProcAddressQueryResult *)outcome);
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult *outcome) {
  API_BEGIN();
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}

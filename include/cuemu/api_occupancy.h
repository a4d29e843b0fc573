/* api_occupancy.h: how many blocks fit a multiprocessor. */
#ifndef CUEMU_API_OCCUPANCY_H
#define CUEMU_API_OCCUPANCY_H
#include "api_launch.h"

#define cudaOccupancyDefault 0x00
#define cudaOccupancyDisableCachingOverride 0x01

CUEMU_BEGIN_C
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel,
                                                      int blocks, int threads);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *kernel,
                                                 const cudaLaunchConfig_t *config);
cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel,
                                           const cudaLaunchConfig_t *config);
/* The largest block size that keeps most threads resident, and the blocks that then fill the
 * device. */
cudaError_t cuemuBestBlockSize(int *blocks, int *threads, const void *kernel,
                               size_t (*shared_bytes_for)(int threads, void *context),
                               void *context, int most_threads);
CUEMU_END_C

#ifdef __cplusplus
namespace __cuemu {
template <class Function> size_t shared_bytes_by(int threads, void *function) {
  return (*(Function *)function)(threads);
}
inline size_t fixed_shared_bytes(int, void *bytes) { return *(size_t *)bytes; }
} // namespace __cuemu

CUEMU_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                          size_t shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads,
                                                         shared_bytes);
}
CUEMU_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                  threads, shared_bytes, flags);
}
CUEMU_TYPED cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, T *kernel, int blocks,
                                                      int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void *)kernel, blocks,
                                                     threads);
}
CUEMU_TYPED cudaOccupancyMaxPotentialClusterSize(int *blocks, T *kernel,
                                                 const cudaLaunchConfig_t *config) {
  return ::cudaOccupancyMaxPotentialClusterSize(blocks, (const void *)kernel, config);
}
CUEMU_TYPED cudaOccupancyMaxActiveClusters(int *clusters, T *kernel,
                                           const cudaLaunchConfig_t *config) {
  return ::cudaOccupancyMaxActiveClusters(clusters, (const void *)kernel, config);
}
CUEMU_TYPED cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, T kernel,
                                               size_t shared_bytes = 0, int most_threads = 0) {
  return cuemuBestBlockSize(blocks, threads, (const void *)kernel, __cuemu::fixed_shared_bytes,
                            &shared_bytes, most_threads);
}
CUEMU_TYPED cudaOccupancyMaxPotentialBlockSizeWithFlags(int *blocks, int *threads, T kernel,
                                                        size_t shared_bytes = 0,
                                                        int most_threads = 0, unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSize(blocks, threads, kernel, shared_bytes, most_threads);
}
template <class Function, class T>
CUEMU_OVERLOAD cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *blocks, int *threads, T kernel,
                                                              Function shared_bytes_for,
                                                              int most_threads = 0) {
  return cuemuBestBlockSize(blocks, threads, (const void *)kernel,
                            __cuemu::shared_bytes_by<Function>, &shared_bytes_for, most_threads);
}
template <class Function, class T>
CUEMU_OVERLOAD
cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *blocks, int *threads, T kernel,
                                                        Function shared_bytes_for,
                                                        int most_threads = 0, unsigned = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(blocks, threads, kernel, shared_bytes_for,
                                                        most_threads);
}
#endif

#endif
